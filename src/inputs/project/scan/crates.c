#include "inputs/project/scan/crates.h"

#include "inputs/toolchains/crate.h"
#include "names/parts.h"

/* A name that more dependencies than this define, as they do `new`, needs its crate before it. */
#define MAX_DEFINING_DEPENDENCIES 8

typedef struct {
    CrateQuery query;
    Str word, scope; /* the name's own identifier, and the one before it */
    Str crate;       /* the first, if it is a crate's */
    Map definitions; /* a RustDefinition for each crate that counts, by its sources */
    size_t definers; /* how many of those are not RUST_UNDEFINED */
    Buffer text;     /* its `failed` stands for the whole */
} CrateScan;

typedef void CrateVisitor(CrateScan *scan, const Crate *crate);

/* Link-time optimisation leaves some crates no unit. A crate may be visited twice. */
static void visit_crates(CrateScan *scan, const Project *project, bool own, CrateVisitor *visit) {
    for (size_t i = 0; i < project->units.count; i++) {
        const Crate *crate = project->units.items[i].crate;
        if (crate->is_own == own) visit(scan, crate);
        for (const Crate *const *other = crate->upstream; *other; other++)
            if ((*other)->is_own == own) visit(scan, *other);
    }
}

static void match_crate_name(CrateScan *scan, const Crate *crate) {
    Str path = scan->query.name;
    str_consume(&path, "<");
    if (str_consume(&path, crate->name) && str_starts_with(path, "::"))
        scan->crate = str_of(crate->name);
}

/* The code of any line of a file may be wherever a generic function's is. */
static RustDefinition scan_file(CrateScan *scan, const Crate *crate, const char *path) {
    if (scan->query.file.size && !file_answers_to(str_of(path), scan->query.file))
        return RUST_UNDEFINED;
    if (!scan->query.name.size) return RUST_DEFINED_GENERIC;
    scan->text.size = 0;
    read_source(path, &scan->text);
    Str text = buffer_view(&scan->text);
    bool has_scope = !scan->scope.size || str_is(scan->scope, crate->name) ||
                     str_find(str_of(path), scan->scope) != STR_NONE ||
                     str_find(text, scan->scope) != STR_NONE;
    if (!has_scope) return RUST_UNDEFINED;
    return (scan->query.seeks_type ? rust_find_type : rust_find_function)(text, scan->word);
}

static void scan_crate(CrateScan *scan, const Crate *crate) {
    if (scan->crate.size && !str_is(scan->crate, crate->name)) return;
    bool is_new;
    MapValue *slot = map_insert(&scan->definitions, (uintptr_t)crate->sources, &is_new);
    scan->text.failed |= !slot;
    if (!slot || !is_new) return;
    for (const char *const *path = crate->sources; *path; path++) {
        RustDefinition found = scan_file(scan, crate, *path);
        slot->number = MAX(slot->number, found);
    }
    scan->definers += slot->number != RUST_UNDEFINED;
}

/* A closure goes by the function that it is in. */
static void split_name(CrateScan *scan) {
    Str path = name_parse(scan->query.name).path;
    NameSegment own = name_take_last_segment(&path);
    while (own.kind == SEGMENT_CLOSURE && path.size) own = name_take_last_segment(&path);
    NameSegment scope = name_take_last_segment(&path);
    scan->word = segment_identifier(&own);
    if (scope.kind == SEGMENT_IDENTIFIER) scan->scope = segment_identifier(&scope);
}

/* Dependencies count only if none of the project's own crates has a definition. */
static void scan_project(CrateScan *scan, const Project *project) {
    split_name(scan);
    visit_crates(scan, project, true, match_crate_name);
    visit_crates(scan, project, false, match_crate_name);
    visit_crates(scan, project, true, scan_crate);
    if (scan->definers) return;
    visit_crates(scan, project, false, scan_crate);
    if (scan->definers > MAX_DEFINING_DEPENDENCIES) map_clear(&scan->definitions);
}

static RustDefinition definition_in(const CrateScan *scan, const Crate *crate) {
    const MapValue *slot = map_find(&scan->definitions, (uintptr_t)crate->sources);
    return slot ? (RustDefinition)slot->number : RUST_UNDEFINED;
}

static RustDefinition definition_upstream(const CrateScan *scan, const Crate *crate) {
    RustDefinition greatest = RUST_UNDEFINED;
    for (const Crate *const *other = crate->upstream; *other; other++)
        greatest = MAX(greatest, definition_in(scan, *other));
    return greatest;
}

static Likelihood rate(const CrateScan *scan, const Crate *crate) {
    RustDefinition upstream = definition_upstream(scan, crate);
    if (definition_in(scan, crate) || upstream > RUST_DEFINED || (upstream && crate->has_lto))
        return LIKELY_SOURCE_DEFINES;
    /* rustc treats a small function as if it were marked inline. */
    if (upstream) return LIKELY_HEADER_DEFINES;
    /* A macro may define it. */
    return str_is(scan->crate, crate->name) ? LIKELY_MENTIONS : LIKELY_NOT;
}

static bool scan_deinit(CrateScan *scan) {
    bool whole = !scan->text.failed;
    map_deinit(&scan->definitions);
    buffer_deinit(&scan->text);
    return whole;
}

/* `tiers` may have NULLs, and the same list twice. */
static bool sort_units(const Project *project, CrateQuery query, UnitNumbers *const *tiers) {
    CrateScan scan = {.query = query};
    scan_project(&scan, project);
    for (size_t i = 0; i < project->units.count; i++) {
        const Crate *crate = project->units.items[i].crate;
        Likelihood tier = rate(&scan, crate);
        if (tiers[tier] && (tier != LIKELY_NOT || crate->is_own))
            scan.text.failed |= !array_push(tiers[tier], i);
    }
    return scan_deinit(&scan);
}

bool crates_rate_units(const Project *project, CrateQuery query, UnitNumbers *tiers) {
    UnitNumbers *lists[LIKELY_SOURCE_DEFINES + 1];
    for (size_t i = 0; i < COUNT_OF(lists); i++) lists[i] = &tiers[i];
    return sort_units(project, query, lists);
}

bool crates_find_units(const Project *project, CrateQuery query, UnitNumbers *likely,
                       UnitNumbers *others) {
    UnitNumbers *lists[LIKELY_SOURCE_DEFINES + 1];
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        lists[i] = i == LIKELY_SOURCE_DEFINES ? likely : others;
    return sort_units(project, query, lists);
}

bool crates_find_definition(const Project *project, CrateQuery query, RustDefinition *definition) {
    CrateScan scan = {.query = query};
    scan_project(&scan, project);
    *definition = RUST_UNDEFINED;
    for (size_t i = 0; i < project->units.count; i++) {
        const Crate *crate = project->units.items[i].crate;
        RustDefinition own = definition_in(&scan, crate),
                       upstream = definition_upstream(&scan, crate);
        *definition = MAX(*definition, MAX(own, upstream));
    }
    return scan_deinit(&scan);
}

static void match_own_file(CrateScan *scan, const Crate *crate) {
    for (const char *const *path = crate->sources; *path; path++)
        scan->definers += str_is(scan->query.file, *path);
}

bool crates_own_file(const Project *project, Str path) {
    CrateScan scan = {.query.file = path};
    visit_crates(&scan, project, true, match_own_file);
    return scan.definers > 0;
}

bool crates_own_function(const Project *project, Str identifier, bool *defines) {
    CrateScan scan = {{.name = identifier}, .word = identifier};
    visit_crates(&scan, project, true, scan_crate);
    *defines = scan.definers > 0;
    return scan_deinit(&scan);
}
