#include "cli/command.h"

#include "frontend/choices.h"

#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>

#define HELP_COLUMN 26

static const Option implied_options[] = {
    {"json", NULL, "print JSON"},
    {"help", NULL, "show this help"},
    {0},
};

static size_t append_options(const Option **all, size_t count, const Option *list) {
    for (; list && list->name && count < MAX_OPTIONS; list++) all[count++] = list;
    return count;
}

size_t command_options(const Command *command, const Option *all[MAX_OPTIONS]) {
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(command->options); i++)
        count = append_options(all, count, command->options[i]);
    return append_options(all, count, implied_options);
}

static bool parse_options(Arguments *arguments, int argc, char **argv, Error *error) {
    const Option *all[MAX_OPTIONS];
    struct option table[MAX_OPTIONS + 1] = {0};
    size_t count = command_options(arguments->command, all);
    enum { OPERAND = 1, FIRST_OPTION = 256 };
    for (size_t i = 0; i < count; i++)
        table[i] = (struct option){all[i]->name, all[i]->value ? required_argument : no_argument,
                                   NULL, FIRST_OPTION + (int)i};

    /* "-" keeps operands in their place, and ":" leaves the complaining to us. */
    for (int word = 1, code; (code = getopt_long(argc, argv, "-:h", table, NULL)) != -1;
         word = optind) {
        if (code == ':') return FAIL(error, STRATA_BAD_INPUT, "%s needs a value", argv[word]);
        if (code == '?' && optopt >= FIRST_OPTION)
            return FAIL(error, STRATA_BAD_INPUT, "--%s takes no value",
                        table[optopt - FIRST_OPTION].name);
        if (code == '?') return FAIL(error, STRATA_BAD_INPUT, "unknown option %s", argv[word]);
        const char *name = code >= FIRST_OPTION ? table[code - FIRST_OPTION].name : "help";
        bool kept = code == OPERAND ? array_push(&arguments->operands, optarg)
                                    : array_push(&arguments->options, (GivenOption){name, optarg});
        if (!kept) return FAIL_NO_MEMORY(error);
    }
    return true;
}

bool arguments_init(Arguments *arguments, const Command *command, int argc, char **argv,
                    Error *error) {
    *arguments = (Arguments){.command = command};
    if (!parse_options(arguments, argc, argv, error)) return false;
    if (command->takes_extra) {
        arguments->extra = (const char *const *)argv + optind;
        arguments->extra_count = (size_t)(argc - optind);
    } else {
        for (int i = optind; i < argc; i++)
            if (!array_push(&arguments->operands, argv[i])) return FAIL_NO_MEMORY(error);
    }

    if (arguments_has(arguments, "help")) return true;
    const char *surplus = arguments_operand(arguments, command->most_operands);
    if (surplus) return FAIL(error, STRATA_BAD_INPUT, "unexpected argument '%s'", surplus);
    if (arguments->operands.count < command->least_operands)
        return FAIL(error, STRATA_BAD_INPUT, "usage: strata %s %s", command->name, command->usage);
    return true;
}

void arguments_deinit(Arguments *arguments) {
    array_deinit(&arguments->operands);
    array_deinit(&arguments->options);
}

static const GivenOption *last_given(const Arguments *arguments, const char *name) {
    for (size_t i = arguments->options.count; i-- > 0;)
        if (strcmp(arguments->options.items[i].name, name) == 0)
            return &arguments->options.items[i];
    return NULL;
}

bool arguments_has(const Arguments *arguments, const char *name) {
    return last_given(arguments, name) != NULL;
}

const char *arguments_value(const Arguments *arguments, const char *name) {
    const GivenOption *given = last_given(arguments, name);
    return given ? given->value : NULL;
}

const char **arguments_values(const Arguments *arguments, const char *name, Arena *arena) {
    const char **values = arena_new(arena, const char *, arguments->options.count + 1);
    for (size_t i = 0, count = 0; values && i < arguments->options.count; i++)
        if (strcmp(arguments->options.items[i].name, name) == 0)
            values[count++] = arguments->options.items[i].value;
    return values;
}

const char *arguments_operand(const Arguments *arguments, size_t index) {
    return index < arguments->operands.count ? arguments->operands.items[index] : NULL;
}

bool arguments_number(const Arguments *arguments, const char *name, uint64_t most, uint64_t *number,
                      Error *error) {
    const char *value = arguments_value(arguments, name);
    if (!value || (str_to_decimal(str_of(value), number) && *number <= most)) return true;
    return FAIL(error, STRATA_BAD_INPUT, "--%s takes a number from 0 to %" PRIu64 ", not '%s'",
                name, most, value);
}

bool arguments_choice(const Arguments *arguments, const char *name, const char *const *choices,
                      int *choice, Error *error) {
    char option[64];
    snprintf(option, sizeof option, "--%s", name);
    return choice_read(option, arguments_value(arguments, name), choices, choice, error);
}

void command_help(const Command *command, Buffer *out) {
    buffer_printf(out, "usage: strata %s%s%s\n\n%s.\n", command->name, *command->usage ? " " : "",
                  command->usage, command->summary);
    if (command->description) buffer_printf(out, "\n%s\n", command->description);

    buffer_puts(out, "\nOptions:\n");
    const Option *all[MAX_OPTIONS];
    for (size_t i = 0, count = command_options(command, all); i < count; i++) {
        size_t start = out->size;
        buffer_printf(out, "  --%s %s", all[i]->name, all[i]->value ? all[i]->value : "");
        size_t width = out->size - start;
        buffer_repeat(out, ' ', width < HELP_COLUMN ? HELP_COLUMN - width : 1);
        buffer_printf(out, "%s\n", all[i]->help);
    }
    buffer_printf(out, "\nExample:\n  %s\n", command->example);
}
