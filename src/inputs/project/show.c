/* Turns what a search found into a listing. */
#include "inputs/project/search.h"

#include "inputs/project/build/functions.h"
#include "names/names.h"

/* A note names this many of the functions that another was inlined into. */
#define MAX_NAMED_HOSTS 6

typedef struct {
    Search *search;
    Listing *listing;
    Map shown;    /* a hash of each function's symbol and code */
    Buffer hosts; /* names for the note */
    size_t host_count;
} Showing;

static void add_build_notes(const Build *build, Listing *listing) {
    for (const char *const *note = words_of(&build->notes); *note; note++)
        if (build->options->plain) task_warn(build->request->task, "%s", *note);
        else listing_add_note(listing, STRATA_NONE, "%s", *note);
}

/* Many units have a copy of an inline function, and a file may be listed twice. */
static bool is_new(Showing *showing, const char *symbol, Digest code) {
    bool added = true;
    digest_add_str(&code, str_of(symbol));
    if (!map_insert(&showing->shown, code.low, &added)) listing_fail(showing->listing);
    return added;
}

static bool add_find(Showing *showing, Build *build, const Find *find, Error *error) {
    if (!is_new(showing, find->function.linkage_name, find->code)) return true;
    const Target *target = &showing->search->target;
    uint32_t first = (uint32_t)showing->listing->lines.count;
    if (!build_view(build)->add(build, &find->function, showing->listing, error)) return false;
    if (target->kind == TARGET_LINE)
        listing_mark_source_line(showing->listing, first, target->file, target->line);
    return true;
}

static bool add_host(Showing *showing, Build *build, const char *host, const Find *find,
                     Error *error) {
    const Assembly *assembly = build->assembly;
    uint32_t index = assembly_find_symbol(assembly, str_of(host));
    if (index == STRATA_NONE || !is_new(showing, host, build_digest_code(build, host))) return true;
    if (showing->host_count++ < MAX_NAMED_HOSTS) {
        buffer_puts(&showing->hosts, showing->hosts.size ? ", " : "");
        name_append_short(&showing->hosts, str_of(host));
    }
    uint32_t first = (uint32_t)showing->listing->lines.count;
    if (!build_view(build)->add(build, &(Function){.linkage_name = host}, showing->listing, error))
        return false;
    listing_mark_inlined(showing->listing, first, str_of(find->function.linkage_name));
    return true;
}

static bool add_hosts(Showing *showing, Build *build, const Find *find, Error *error) {
    Binary *object;
    Hosts hosts = {0};
    bool added = open_assembly(build, &object, error) &&
                 (!object || binary_find_inlined(object, &find->function, &hosts,
                                                 build->request->task, error));
    for (size_t i = 0; added && i < hosts.count; i++)
        added = add_host(showing, build, hosts.items[i], find, error);
    array_deinit(&hosts);
    return added;
}

static void note_hosts(Showing *showing) {
    Buffer name = {0};
    name_append_readable(&name, str_of(showing->search->finds.items[0].function.linkage_name));
    if (showing->host_count > MAX_NAMED_HOSTS)
        buffer_printf(&showing->hosts, " and %zu more", showing->host_count - MAX_NAMED_HOSTS);
    listing_add_note(showing->listing, STRATA_NONE,
                     "%s has no code of its own: it was inlined into %s", buffer_text(&name),
                     buffer_text(&showing->hosts));
    if (name.failed || showing->hosts.failed) listing_fail(showing->listing);
    buffer_deinit(&name);
}

/* The caller destroys the result. */
static Build *take_build(Search *search, size_t number, Error *error) {
    const Unit *unit = &search->request->project->units.items[number];
    for (size_t i = 0; i < search->build_count; i++) {
        Build *build = search->builds[i];
        if (build->unit != unit) continue;
        search->builds[i] = search->builds[--search->build_count];
        return build;
    }
    return build_create(search->request, unit, error);
}

bool search_show(Search *search, Listing *listing, Error *error) {
    Showing showing = {.search = search, .listing = listing};
    const Find *find = search->finds.items, *end = find + search->finds.count;
    bool shown = true;
    while (shown && find < end) {
        Build *build = take_build(search, find->unit, error);
        shown = build != NULL;
        for (size_t unit = find->unit; shown && find < end && find->unit == unit; find++)
            shown = (find->is_inlined_away ? add_hosts : add_find)(&showing, build, find, error);
        if (build) shown = build_conclude(build, shown, error);
        if (shown) add_build_notes(build, listing);
        build_destroy(build);
    }
    if (showing.host_count) note_hosts(&showing);
    map_deinit(&showing.shown);
    buffer_deinit(&showing.hosts);
    return shown;
}

static bool add_everything(Build *build, Listing *listing, Error *error) {
    const View *view = build_view(build);
    if (view->needs_target)
        return FAIL(error, STRATA_BAD_INPUT,
                    "clang's %s view shows one function at a time; name one",
                    strata_view_name(build->options->view));
    if (view->add_all) return view->add_all(build, listing, error);
    Catalog catalog = {0};
    bool added = catalog_fill(&catalog, build, view->list, error);
    for (size_t i = 0; added && i < catalog.functions.count; i++)
        if (!catalog.functions.items[i].absence)
            added = view->add(build, &catalog.functions.items[i], listing, error);
    array_deinit(&catalog.functions);
    return added;
}

static bool show_whole(void *listing, size_t unit, Build **build, Error *error) {
    (void)unit;
    if (!add_everything(*build, listing, error)) return false;
    add_build_notes(*build, listing);
    return true;
}

bool show_only_unit(Request *request, Listing *listing, Error *error) {
    Survey survey;
    survey_init(&survey, request, show_whole, listing);
    bool shown = survey_run(&survey, NULL, 1, error);
    survey_deinit(&survey);
    return shown;
}
