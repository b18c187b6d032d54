/* Turns what a search found into a listing. */
#include "inputs/project/search/search.h"

#include "inputs/project/built/comparison.h"
#include "inputs/project/search/code_digest.h"
#include "inputs/toolchains/build/functions.h"
#include "names/names.h"

/* A note names this many of the functions that another was inlined into. */
#define MAX_NAMED_HOSTS 6

typedef struct {
    ProjectSearch *search;
    Listing *listing;
    Map shown;    /* a hash of each function's symbol and code */
    Buffer hosts; /* names for the note */
    size_t host_count;
} HitWriter;

/* An object that was not asked for leaves the plain style as a compile would. */
static void note_object(const Build *build, Listing *listing) {
    const char *name = binary_name(build->built);
    if (build->options->built && build->options->plain)
        task_warn(build->request->task, "note: read from %s", name);
    else if (build->options->built) listing_add_note(listing, STRATA_NONE, "read from %s", name);
    else if (!build->options->plain)
        listing_add_note(listing, STRATA_NONE,
                         "read from %s, which is up to date; --no-built compiles it for remarks",
                         name);
}

static void add_build_notes(const Build *build, Listing *listing) {
    for (const char *const *note = words_of(&build->notes); *note; note++)
        request_note(build->request, listing, *note);
}

/* Notes where the functions from section `first` on came from: the project's object, or a compile
 * that differs from it. A report shows no notes, so it is warned. */
static void add_origin_notes(Build *build, Listing *listing, size_t first, bool is_for_report) {
    if (build->built && listing->sections.count > first) note_object(build, listing);
    if (!build->request->objects->is_allowed) return;
    const char *difference = describe_unlike_built(build, listing, first);
    if (difference) request_note(build->request, listing, difference);
    if (difference && is_for_report && !build->options->plain)
        task_warn(build->request->task, "%s", difference);
}

/* Whether this symbol has yet to be shown with this code. Many units have a copy of an inline
 * function, and a project may list a file twice. */
static bool is_new(HitWriter *writer, Build *build, const char *symbol) {
    const SearchHit *first = writer->search->hits.items, *last = array_last(&writer->search->hits);
    Digest code = first->unit == last->unit ? (Digest){0} : build_digest_code(build, symbol);
    bool added = true;
    digest_add_str(&code, str_of(symbol));
    if (!map_insert(&writer->shown, code.low, &added)) listing_fail(writer->listing);
    return added;
}

static bool add_function(Build *build, const Function *function, Listing *listing, Error *error) {
    size_t first = listing->sections.count;
    if (!build_view(build)->add(build, function, listing, error)) return false;
    build_identify_sections(build, function, listing, first);
    return true;
}

static bool add_hit(HitWriter *writer, Build *build, const SearchHit *hit, Error *error) {
    if (!is_new(writer, build, hit->function.linkage_name)) return true;
    const Target *target = &writer->search->target;
    uint32_t first = (uint32_t)writer->listing->lines.count;
    if (!add_function(build, &hit->function, writer->listing, error)) return false;
    if (target->kind == TARGET_LINE)
        listing_mark_source_line(writer->listing, first, target->file, target->line);
    return true;
}

static bool add_host(HitWriter *writer, Build *build, const char *host, const SearchHit *hit,
                     Error *error) {
    bool is_defined = build_view(build)->reads_object ||
                      assembly_find_symbol(build->assembly, str_of(host)) != STRATA_NONE;
    if (!is_defined || !is_new(writer, build, host)) return true;
    if (writer->host_count++ < MAX_NAMED_HOSTS) {
        buffer_puts(&writer->hosts, writer->hosts.size ? ", " : "");
        name_append_bare(&writer->hosts, str_of(host));
    }
    uint32_t first = (uint32_t)writer->listing->lines.count;
    size_t section = writer->listing->sections.count;
    const View *view = build_view(build);
    const Function function = {.linkage_name = host};
    if (view->add_inlined
            ? !view->add_inlined(build, &function, &hit->function, writer->listing, error)
            : !view->add(build, &function, writer->listing, error))
        return false;
    build_identify_sections(build, &function, writer->listing, section);
    listing_mark_inlined(writer->listing, first, str_of(hit->function.linkage_name));
    return true;
}

static bool add_hosts(HitWriter *writer, Build *build, const SearchHit *hit, Error *error) {
    Binary *object;
    Hosts hosts = {0};
    bool added = open_code(build, &object, error) &&
                 (!object ||
                  binary_find_inlined(object, &hit->function, &hosts, build->request->task, error));
    for (size_t i = 0; added && i < hosts.count; i++)
        added = add_host(writer, build, hosts.items[i], hit, error);
    array_deinit(&hosts);
    return added;
}

static void note_hosts(HitWriter *writer) {
    Buffer name = {0};
    name_append_readable(&name, str_of(writer->search->hits.items[0].function.linkage_name));
    if (writer->host_count > MAX_NAMED_HOSTS)
        buffer_printf(&writer->hosts, " and %zu more", writer->host_count - MAX_NAMED_HOSTS);
    listing_add_note(writer->listing, STRATA_NONE,
                     "%s has no code of its own: it was inlined into %s", buffer_text(&name),
                     buffer_text(&writer->hosts));
    if (name.failed || writer->hosts.failed) listing_fail(writer->listing);
    buffer_deinit(&name);
}

/* The caller destroys the result. */
static Build *take_build(ProjectSearch *search, size_t number, Error *error) {
    const TranslationUnit *unit = &search->project->units.items[number];
    for (size_t i = 0; i < search->build_count; i++) {
        Build *build = search->builds[i];
        if (build->unit != unit) continue;
        search->builds[i] = search->builds[--search->build_count];
        return build;
    }
    return build_create(search->request, unit, error);
}

bool search_show(ProjectSearch *search, Listing *listing, Error *error) {
    HitWriter writer = {.search = search, .listing = listing};
    const SearchHit *hit = search->hits.items, *end = hit + search->hits.count;
    bool shown = true, is_by_identity = !search->target.text.size;
    while (shown && hit < end) {
        Build *build = take_build(search, hit->unit, error);
        shown = build != NULL;
        size_t first = listing->sections.count;
        for (size_t unit = hit->unit; shown && hit < end && hit->unit == unit; hit++)
            shown = (hit->is_inlined_away ? add_hosts : add_hit)(&writer, build, hit, error);
        if (shown) add_origin_notes(build, listing, first, is_by_identity);
        if (build) shown = build_conclude(build, shown, error);
        if (shown) add_build_notes(build, listing);
        build_destroy(build);
    }
    if (writer.host_count) note_hosts(&writer);
    map_deinit(&writer.shown);
    buffer_deinit(&writer.hosts);
    return shown;
}

static bool add_everything(Build *build, Listing *listing, Error *error) {
    const View *view = build_view(build);
    if (view->needs_target)
        return FAIL(error, STRATA_BAD_INPUT,
                    "clang's %s view shows one function at a time; name one",
                    strata_view_name(build->options->view));
    if (view->add_all) {
        size_t first = listing->sections.count;
        if (!view->add_all(build, listing, error)) return false;
        build_identify_sections(build, NULL, listing, first);
        return true;
    }
    ListedFunctions all = {0};
    bool added = listed_functions_fill(&all, build, view->list, error);
    for (size_t i = 0; added && i < all.functions.count; i++)
        if (!all.functions.items[i].absence_kind)
            added = add_function(build, &all.functions.items[i], listing, error);
    array_deinit(&all.functions);
    return added;
}

static bool show_whole(void *listing, size_t unit, Build **build, Error *error) {
    (void)unit;
    if (!add_everything(*build, listing, error)) return false;
    add_origin_notes(*build, listing, 0, false);
    add_build_notes(*build, listing);
    return true;
}

bool show_only_unit(const Project *project, BuildRequest *request, Listing *listing, Error *error) {
    UnitPool pool;
    unit_pool_init(&pool, project, request, show_whole, listing);
    bool shown = unit_pool_run(&pool, NULL, 1, error);
    unit_pool_deinit(&pool);
    return shown;
}
