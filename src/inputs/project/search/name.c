/* Finds a function by name as a person types it. */
#include "inputs/project/search/search.h"

#include "inputs/project/scan/crates.h"
#include "inputs/toolchains/build/functions.h"
#include "inputs/toolchains/crate.h"
#include "names/names.h"
#include "names/parts.h"

typedef struct {
    ProjectSearch *search;
    Str symbol;   /* the name as it was typed, in case it is one */
    Str readable; /* the same, demangled */
    bool is_csharp;
    /* A Cargo project defines the name itself, so it does not mean a library's `sum` or `new`. */
    bool means_own;
} NameSearch;

static Str key_of(const NameSearch *names, const Function *function, bool may_lack_scope) {
    Str symbol = str_of(function->linkage_name), wanted = names->search->target.name;
    if (str_equal(symbol, names->symbol)) return wanted;
    /* gcc gives a static function that was inlined away no linkage name, and so no scope
     * to check. */
    if (may_lack_scope && str_equal(symbol, name_own_identifier(names->readable))) return wanted;
    /* In assembly for Mach-O and for i386 Windows, the symbol of `f` is `_f` or `@f`. */
    if (function->name && (str_starts_with(symbol, "_") || str_starts_with(symbol, "@")) &&
        str_is(str_skip(symbol, 1), function->name))
        return str_skip(symbol, 1);
    /* The types of a Rust instance are only in its name. */
    if (function->name && !names->is_csharp && str_ends_with(wanted, ">"))
        return str_of(function->name);
    if (!names->is_csharp) return symbol;
    /* Mono's symbols don't demangle. Parameters count only when some are asked for. */
    Str name = str_of(function->name);
    NameParts parts = name_parse(name);
    return str_contains(wanted, "(") ? name : name_without_signature(&parts);
}

/* Nothing says where an alias is from, nor a function that is only in MIR or in cargo's output. */
static bool is_foreign(const NameSearch *names, const Function *function) {
    const ProjectSearch *search = names->search;
    const ViewOptions *options = search->request->options;
    bool may_lack_file = function_is_alias(function) || options->view == STRATA_VIEW_IL;
    return names->means_own && !options->built &&
           (function->file ? !crates_own_file(search->project, str_of(function->file))
                           : !may_lack_file);
}

/* Adds what a lister gives, and raises `best` to the best rank of it. */
static bool add_listed(const NameSearch *names, Build *build, size_t unit, FunctionLister *list,
                       MatchRank *best, Error *error) {
    ProjectSearch *search = names->search;
    bool is_inlined_away = list == list_inlined_away;
    bool may_lack_scope = is_inlined_away && *best < MATCH_UNQUALIFIED;
    NameMatcher matcher;
    name_matcher_init(&matcher, search->target.name);
    ListedFunctions all = {0};
    bool listed = listed_functions_fill(&all, build, list, error);
    for (size_t i = 0; listed && i < all.functions.count; i++) {
        const Function *function = &all.functions.items[i];
        SearchHit hit = {*function, key_of(names, function, may_lack_scope), unit,
                         .is_inlined_away = is_inlined_away};
        MatchRank rank = name_matcher_rank(&matcher, hit.key);
        /* One in another file than the target's must not end the search. */
        Str file = search->target.file;
        if (rank > MATCH_NONE && file.size && !file_answers_to(str_of(function->file), file))
            rank = MATCH_NONE;
        if (rank > MATCH_NONE && is_foreign(names, function)) continue;
        search_add(search, hit, rank);
        *best = MAX(*best, rank);
    }
    array_deinit(&all.functions);
    return (name_matcher_deinit(&matcher) || FAIL_NO_MEMORY(error)) && listed;
}

static bool search_unit(void *context, size_t unit, Build **build, Error *error) {
    const NameSearch *names = context;
    const View *view = build_view(*build);
    MatchRank best = MATCH_NONE;
    if (!add_listed(names, *build, unit, view->list, &best, error) ||
        (best < MATCH_CLONE && !view->precedes_inlining &&
         !add_listed(names, *build, unit, list_inlined_away, &best, error)))
        return false;
    return best == MATCH_NONE || search_keep_build(names->search, build, error);
}

static Str key_at(const void *context, size_t index) {
    return ((const ProjectSearch *)context)->hits.items[index].key;
}

static void place_at(const void *context, size_t index, Buffer *out) {
    const Function *function = &((const ProjectSearch *)context)->hits.items[index].function;
    if (function->file) buffer_printf(out, "%s:%u", function->file, function->line);
}

/* Copies that were inlined away are left out if another has code, and so are the other symbols of a
 * function if one of them is the very name that was typed. */
static void keep_matches(const NameSearch *names, const Matches *matches) {
    ProjectSearch *search = names->search;
    bool any_has_code = false, any_is_typed = false;
    for (size_t i = 0; i < matches->indexes.count; i++) {
        SearchHit *hit = &search->hits.items[matches->indexes.items[i]];
        hit->is_chosen = true;
        any_has_code |= !hit->is_inlined_away;
        any_is_typed |= !str_equal(names->symbol, names->readable) &&
                        str_is(names->symbol, hit->function.linkage_name);
    }
    size_t kept = 0;
    for (size_t i = 0; i < search->hits.count; i++) {
        const SearchHit *hit = &search->hits.items[i];
        bool is_lesser = any_is_typed ? !str_is(names->symbol, hit->function.linkage_name)
                                      : any_has_code && hit->is_inlined_away;
        if (hit->is_chosen && !is_lesser) search->hits.items[kept++] = *hit;
    }
    search->hits.count = kept;
}

static bool match(const NameSearch *names, Error *error) {
    ProjectSearch *search = names->search;
    Names all = {search->project->name, search->hits.count, key_at, place_at, search};
    Matches matches;
    if (!target_find(&search->target, &all, &matches, error)) return false;
    keep_matches(names, &matches);
    array_deinit(&matches.indexes);
    return true;
}

static bool is_early(strata_view view) {
    return view == STRATA_VIEW_IL || view == STRATA_VIEW_IR || view == STRATA_VIEW_PASSES;
}

static bool choose(const NameSearch *names, Error *error) {
    ProjectSearch *search = names->search;
    const char *input = search->project->name;
    bool is_missing = search->best < MATCH_UNQUALIFIED;
    if (is_missing && search->pool.failed &&
        (search->is_defined || unit_pool_all_failed(&search->pool)))
        return unit_pool_blame_failure(&search->pool, error);
    search_sort(search);
    Error problem = {0};
    bool found = match(names, &problem);
    /* With their parameters back, C#'s overloads are told apart, and are ambiguous. */
    if (found && names->is_csharp && search->hits.count > 1) {
        for (size_t i = 0; i < search->hits.count; i++)
            search->hits.items[i].key = str_of(search->hits.items[i].function.name);
        found = match(names, &problem);
    }
    /* If a source seems to define the name, a match on part of another function's name is not what
     * was meant. */
    if (is_missing && search->is_defined && !names->is_csharp && problem.status != STRATA_NO_MEMORY)
        found = FAIL(&problem, STRATA_NOT_FOUND,
                     "%s: '%.*s' has no code: it is unused or switched off%s", input,
                     STR_ARG(search->target.name),
                     is_early(search->request->options->view)
                         ? ""
                         : ", or was folded into its callers; try --view ir or --opt 0");
    error_move(found ? NULL : error, &problem);
    return found;
}

/* C# writes Type.Method where IL writes Type::Method. */
static Str il_name(Str name, Arena *arena) {
    NameParts parts = name_parse(name);
    if (parts.scopes.size == 0 || str_contains(name, "::")) return name;
    return str_of(
        arena_printf(arena, "%.*s::%.*s", STR_ARG(parts.scopes), STR_ARG(parts.own.text)));
}

/* Rust writes sum::<f32> where a demangler writes sum<f32>. */
static Str without_turbofish(Str name, Arena *arena) {
    size_t at = str_find(name, STR("::<"));
    if (at == STR_NONE || !str_ends_with(name, ">")) return name;
    return str_of(arena_printf(arena, "%.*s%.*s", STR_ARG(str_take(name, at)),
                               STR_ARG(str_skip(name, at + strlen("::")))));
}

/* Decides how to spell the name that is searched for. A symbol is replaced by its readable name,
 * since a view may have only another of a constructor's symbols. A clone's symbol is kept, except
 * in the early views, which have no clones yet. */
static void choose_spelling(NameSearch *names) {
    ProjectSearch *search = names->search;
    Str *name = &search->target.name;
    names->symbol = *name;
    names->is_csharp = search->project->units.items[0].language == LANGUAGE_CSHARP;
    if (names->is_csharp) {
        names->readable = *name = il_name(*name, &search->arena);
        return;
    }
    if (project_has_crates(search->project)) *name = without_turbofish(*name, &search->arena);
    bool is_symbol = !str_contains(*name, "(") && !str_contains(*name, "::");
    names->readable = is_symbol ? search_readable_name(*name, &search->arena) : *name;
    if (is_early(search->request->options->view) || name_original(*name).size == name->size)
        *name = names->readable;
}

bool search_for_name(ProjectSearch *search, Error *error) {
    NameSearch names = {.search = search};
    choose_spelling(&names);
    const Crate *crate = search->project->units.items[0].crate;
    if (crate && crate_has_elf(crate) && !search->target.file.size)
        search->arena.failed |=
            !crates_own_function(search->project, names.readable, &names.means_own);
    if (search->arena.failed) return FAIL_NO_MEMORY(error);
    unit_pool_init(&search->pool, search->project, search->request, search_unit, &names);
    return search_likeliest_units(search, names.readable, search->target.file, error) &&
           choose(&names, error);
}
