#include "server/choices.h"

#include "base/system/process.h"

#include <stdio.h>

#define OLDEST_VERSION 7
#define NEWEST_VERSION 40

/* Stands for the project's own setting. */
static const char automatic[] = "auto";

static const char *find_choice(const char *const *names, const char *name) {
    while (*names && strcmp(*names, name) != 0) names++;
    return *names;
}

static void add_choice(ChoiceList *list, const char *name) {
    if (name && list->count < MAX_CHOICES && !find_choice(list->names, name))
        list->names[list->count++] = name;
}

static void add_compiler_if_installed(OptionChoices *choices, const char *name) {
    Buffer path = {0};
    if (process_find_program(name, &path))
        add_choice(&choices->compilers, arena_text(&choices->arena, str_of(name)));
    buffer_deinit(&path);
}

static void add_compilers(OptionChoices *choices, const char *family) {
    add_compiler_if_installed(choices, family);
    for (int version = NEWEST_VERSION; version >= OLDEST_VERSION; version--) {
        char name[32];
        snprintf(name, sizeof name, "%s-%d", family, version);
        add_compiler_if_installed(choices, name);
    }
}

bool choices_init(OptionChoices *choices, const strata_view_options *defaults, Error *error) {
    static const char *const levels[] = {automatic, "0", "1", "2", "3", "s", "z", "g", "fast"};
    *choices = (OptionChoices){.defaults = *defaults};
    for (strata_view view = 0; strata_view_name(view); view++)
        add_choice(&choices->views, strata_view_name(view));
    for (size_t i = 0; i < COUNT_OF(levels); i++) add_choice(&choices->levels, levels[i]);

    add_choice(&choices->compilers, automatic);
    add_choice(&choices->compilers, defaults->compiler);
    add_compilers(choices, "gcc");
    add_compilers(choices, "clang");

    add_choice(&choices->cpus, automatic);
    strata_cpu cpu = {.size = sizeof cpu};
    for (size_t i = 0; strata_cpu_at(i, &cpu); i++) add_choice(&choices->cpus, cpu.name);
    add_choice(&choices->cpus, defaults->cpu);
    return !choices->arena.failed || FAIL_NO_MEMORY(error);
}

void choices_deinit(OptionChoices *choices) {
    arena_deinit(&choices->arena);
}

/* Leaves `choice` alone if the parameter is absent. */
static bool read_choice(HttpExchange *exchange, const char *name, const char *const *names,
                        const char **choice, Error *error) {
    const char *given = exchange_parameter(exchange, name);
    if (!given) return !exchange->arena.failed || FAIL_NO_MEMORY(error);
    const char *known = find_choice(names, given);
    *choice = known == automatic ? NULL : known;
    return known || FAIL(error, STRATA_BAD_INPUT, "'%s' is not a choice for '%s'", given, name);
}

bool choices_read_switch(HttpExchange *exchange, const char *name, const char *off, const char *on,
                         bool *is_on, Error *error) {
    const char *choice = *is_on ? on : off;
    bool valid = read_choice(exchange, name, (const char *[]){off, on, NULL}, &choice, error);
    *is_on = choice == on;
    return valid;
}

static bool read_view(HttpExchange *exchange, const ChoiceList *views, strata_view *view,
                      Error *error) {
    const char *name = views->names[*view];
    if (!read_choice(exchange, "view", views->names, &name, error)) return false;
    for (*view = 0; views->names[*view] != name;) ++*view;
    return true;
}

/* Whether a project's code is to come from its own objects. */
static bool read_objects(HttpExchange *exchange, strata_view_options *options, Error *error) {
    static const char only[] = "only", never[] = "never";
    const char *choice = NULL;
    if (!read_choice(exchange, "objects", (const char *[]){only, never, NULL}, &choice, error))
        return false;
    options->built |= choice == only;
    if (choice == never) options->omissions |= STRATA_OMIT_BUILT_OBJECTS;
    return true;
}

bool choices_read(const OptionChoices *choices, HttpExchange *exchange,
                  strata_view_options *options, Error *error) {
    *options = choices->defaults;
    const struct {
        const char *name, *off, *on;
        bool *is_on;
    } switches[] = {
        {"safety", "off", "on", &options->safety_checks},
        {"syntax", "intel", "att", &options->att_syntax},
        {"style", "enhanced", "plain", &options->plain},
        {"debug", "minimal", "full", &options->full_debug_info},
        {"mca", "off", "on", &options->mca},
    };
    for (size_t i = 0; i < COUNT_OF(switches); i++)
        if (!choices_read_switch(exchange, switches[i].name, switches[i].off, switches[i].on,
                                 switches[i].is_on, error))
            return false;
    return read_view(exchange, &choices->views, &options->view, error) &&
           read_objects(exchange, options, error) &&
           read_choice(exchange, "compiler", choices->compilers.names, &options->compiler, error) &&
           read_choice(exchange, "cpu", choices->cpus.names, &options->cpu, error) &&
           read_choice(exchange, "opt", choices->levels.names, &options->optimization, error);
}
