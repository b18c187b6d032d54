/* Finds a function by its identity. That mostly names the unit, so that only one is compiled. */
#include "inputs/project/search/search.h"

#include "base/text/path.h"
#include "inputs/project/scan/crates.h"
#include "inputs/toolchains/build/functions.h"

typedef struct {
    ProjectSearch *search;
    const Identity *wanted;
} IdentityQuery;

typedef struct {
    const Build *build;
    ListedFunctions listed;
} UnitFunctions;

static Str listed_symbol(const void *context, size_t index) {
    return str_of(((const UnitFunctions *)context)->listed.functions.items[index].linkage_name);
}

static void listed_identity(const void *context, size_t index, Buffer *out) {
    const UnitFunctions *unit = context;
    build_append_identity(unit->build, &unit->listed.functions.items[index], out);
}

static void add_match(ProjectSearch *search, Build *build, size_t unit, const Function *function) {
    Buffer identity = {0};
    build_append_identity(build, function, &identity);
    SearchHit hit = {*function, buffer_view(&identity), unit,
                     .is_inlined_away = function_is_inlined_away(function)};
    search_add(search, hit, MATCH_EXACT);
    build->arena.failed |= identity.failed;
    buffer_deinit(&identity);
}

static bool find_listed(const Identity *wanted, Build *build, FunctionLister *list,
                        UnitFunctions *unit, IdentityMatches *matches, Error *error) {
    array_deinit(&matches->indexes);
    if (!listed_functions_fill(&unit->listed, build, list, error)) return false;
    IdentityCandidates candidates = {unit->listed.functions.count, listed_symbol, listed_identity,
                                     unit, .likeliest = SIZE_MAX};
    return identity_find(wanted, &candidates, matches) || FAIL_NO_MEMORY(error);
}

static bool search_unit(void *context, size_t number, Build **build, Error *error) {
    const IdentityQuery *query = context;
    const View *view = build_view(*build);
    UnitFunctions unit = {.build = *build};
    IdentityMatches matches = {0};
    bool searched = find_listed(query->wanted, *build, view->list, &unit, &matches, error) &&
                    (matches.is_exact || view->precedes_inlining ||
                     find_listed(query->wanted, *build, list_inlined_away, &unit, &matches, error));
    bool is_found = searched && matches.indexes.count;
    for (size_t i = 0; is_found && i < matches.indexes.count; i++)
        add_match(query->search, *build, number,
                  &unit.listed.functions.items[matches.indexes.items[i]]);
    array_deinit(&matches.indexes);
    array_deinit(&unit.listed.functions);
    return is_found ? search_keep_build(query->search, build, error) : searched;
}

/* Compiles the units whose sources fit `path` best, and says whether there are any. */
static bool search_units_at(ProjectSearch *search, IdentityPath path, bool *has_unit,
                            Error *error) {
    const TranslationUnits *units = &search->project->units;
    UnitNumbers numbers = {0};
    bool whole = true;
    for (size_t i = 0, best = 1; whole && i < units->count; i++) {
        unsigned fit = identity_path_fit(path, units->items[i].identity);
        if (fit > best) numbers.count = 0, best = fit;
        if (fit == best) whole = array_push(&numbers, i);
    }
    *has_unit = numbers.count > 0;
    bool searched =
        (whole || FAIL_NO_MEMORY(error)) &&
        (!*has_unit || unit_pool_run(&search->pool, numbers.items, numbers.count, error));
    array_deinit(&numbers);
    return searched;
}

static bool search_by_symbol(ProjectSearch *search, const Identity *wanted, Error *error) {
    return search_likeliest_units(search, search_readable_name(wanted->symbol, &search->arena),
                                  path_name(wanted->file.path), error);
}

static bool search_units(ProjectSearch *search, const Identity *wanted, Error *error) {
    bool has_unit;
    if (!search_units_at(search, wanted->unit, &has_unit, error)) return false;
    if (search->hits.count) return true;
    /* A file does not tell which crate has a function's code. */
    if (project_has_crates(search->project)) return search_by_symbol(search, wanted, error);
    if (wanted->unit.significant ||
        (has_unit && (search->project->units.count == 1 || !wanted->file.path.size ||
                      str_equal(wanted->unit.path, wanted->file.path))))
        return true;
    if (!search_units_at(search, wanted->file, &has_unit, error)) return false;
    if (has_unit) return true;
    /* What is left is a header's function, or one of which only the symbol is known. */
    return search_by_symbol(search, wanted, error);
}

static Str hit_symbol(const void *context, size_t index) {
    return str_of(((const ProjectSearch *)context)->hits.items[index].function.linkage_name);
}

static void hit_identity(const void *context, size_t index, Buffer *out) {
    buffer_str(out, ((const ProjectSearch *)context)->hits.items[index].key);
}

/* Keeps the best hits overall, out of each unit's best. Copies that were inlined away are left out
 * if another has code. */
static bool keep_best(ProjectSearch *search, const Identity *wanted, Error *error) {
    search_sort(search);
    IdentityCandidates candidates = {search->hits.count, hit_symbol, hit_identity, search,
                                     .likeliest = SIZE_MAX};
    IdentityMatches matches;
    bool found = identity_require(wanted, &candidates, search->project->name, &matches, error);
    bool any_has_code = false;
    for (size_t i = 0; i < matches.indexes.count; i++)
        any_has_code |= !search->hits.items[matches.indexes.items[i]].is_inlined_away;
    size_t kept = 0;
    for (size_t i = 0; i < matches.indexes.count; i++) {
        const SearchHit *hit = &search->hits.items[matches.indexes.items[i]];
        if (!any_has_code || !hit->is_inlined_away) search->hits.items[kept++] = *hit;
    }
    search->hits.count = kept;
    array_deinit(&matches.indexes);
    return found;
}

bool search_for_identity(ProjectSearch *search, const Identity *wanted, Error *error) {
    IdentityQuery query = {search, wanted};
    unit_pool_init(&search->pool, search->project, search->request, search_unit, &query);
    search_choose_objects(search, false);
    if (!search_units(search, wanted, error)) return false;
    if (search->arena.failed) return FAIL_NO_MEMORY(error);
    if (!search->hits.count && search->pool.failed &&
        (search->is_defined || unit_pool_all_failed(&search->pool)))
        return unit_pool_blame_failure(&search->pool, error);
    return keep_best(search, wanted, error);
}
