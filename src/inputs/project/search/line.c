/* Finds every function that has code from a source line. */
#include "inputs/project/search/search.h"

#include "inputs/project/scan/crates.h"
#include "inputs/toolchains/build/functions.h"

/* How many definitions above the line to try: lambdas and local classes may come between. */
#define MAX_DEFINITIONS_TRIED 16

static void add_host(ProjectSearch *search, size_t unit, const Function *function) {
    search_add(search, (SearchHit){*function, str_of(function->linkage_name), .unit = unit},
               MATCH_EXACT);
}

/* The assembly knows where a line's own instructions are. `hosts` have the calls on that line that
 * were inlined. */
static size_t add_hosts_in_assembly(ProjectSearch *search, Build *build, size_t unit,
                                    const Hosts *hosts) {
    const Target *target = &search->target;
    const Assembly *assembly = build->assembly;
    size_t count = 0;
    for (size_t i = 0; i < assembly_function_count(assembly); i++) {
        const AssemblyFunction *found = assembly_function(assembly, i);
        bool is_host = found->merged_into == STRATA_NONE &&
                       assembly_function_has_line(assembly, i, target->file, target->line);
        for (size_t j = 0; j < hosts->count && !is_host; j++)
            is_host = str_is(found->symbol, hosts->items[j]);
        if (!is_host) continue;
        Function host = function_in_assembly(build, i);
        if (host.linkage_name) add_host(search, unit, &host);
        count++;
    }
    return count;
}

static size_t add_hosts_in_object(ProjectSearch *search, Build *build, size_t unit,
                                  const Hosts *hosts) {
    for (size_t i = 0; i < hosts->count; i++) {
        Function host = function_with_code_of(build, str_of(hosts->items[i]));
        if (host.linkage_name) add_host(search, unit, &host);
    }
    return hosts->count;
}

static bool search_code(ProjectSearch *search, Build *build, size_t unit, size_t *count,
                        Error *error) {
    const Target *target = &search->target;
    Binary *object;
    Hosts hosts = {0};
    bool searched = open_code(build, &object, error) &&
                    (!object || binary_find_line(object, target->file, target->line, &hosts,
                                                 search->request->task, error));
    if (searched)
        *count = (build_view(build)->reads_object ? add_hosts_in_object : add_hosts_in_assembly)(
            search, build, unit, &hosts);
    array_deinit(&hosts);
    return searched;
}

/* Whether a function has code from the line, which takes a trial listing of it. In a view that has
 * no positions, any function may have. */
static bool holds_line(const ProjectSearch *search, Build *build, const Function *function,
                       bool *holds, Error *error) {
    Listing *trial = listing_create(build->options, error);
    bool listed = trial && build_view(build)->add(build, function, trial, error);
    if (listed) {
        bool has_positions = false;
        for (size_t i = 0; i < trial->lines.count; i++)
            has_positions |= trial->lines.items[i].position != STRATA_NONE;
        *holds = !has_positions || function->line == search->target.line ||
                 listing_mark_source_line(trial, 0, search->target.file, search->target.line) > 0;
    }
    listed = listed && listing_finish(trial, error);
    strata_listing_destroy(trial);
    return listed;
}

static int by_last_line(const void *left, const void *right) {
    const Function *a = left, *b = right;
    return a->line != b->line ? COMPARE(b->line, a->line)
                              : strcmp(a->linkage_name, b->linkage_name);
}

/* Searches a view from before inlining. There a line belongs to the function around it, or to each
 * instance if that is a template. */
static bool search_definitions(ProjectSearch *search, Build *build, size_t unit, size_t *count,
                               Error *error) {
    ListedFunctions all = {0};
    bool searched = listed_functions_fill(&all, build, build_view(build)->list, error);
    if (searched) array_sort(&all.functions, by_last_line);
    uint32_t last_line = 0, tried = 0;
    for (size_t i = 0; searched && i < all.functions.count; i++) {
        const Function *function = &all.functions.items[i];
        if (function->line > search->target.line ||
            !file_answers_to(str_of(function->file), search->target.file))
            continue;
        if (function->line != last_line && (*count || ++tried > MAX_DEFINITIONS_TRIED)) break;
        last_line = function->line;
        bool holds = false;
        searched = holds_line(search, build, function, &holds, error);
        if (holds) add_host(search, unit, function);
        *count += holds;
    }
    array_deinit(&all.functions);
    return searched;
}

static bool search_unit(void *context, size_t unit, Build **build, Error *error) {
    ProjectSearch *search = context;
    size_t count = 0;
    if (!(build_view(*build)->precedes_inlining ? search_definitions
                                                : search_code)(search, *build, unit, &count, error))
        return false;
    return count == 0 || search_keep_build(search, build, error);
}

static bool find_units(const ProjectSearch *search, UnitNumbers *numbers) {
    const Project *project = search->project;
    if (project_has_crates(project))
        return crates_find_units(project, (CrateQuery){.file = search->target.file}, numbers, NULL);
    Prescan prescan;
    prescan_init(&prescan, (Str){0}, search->target.file, project->session.watch);
    bool whole = true;
    for (size_t i = 0; whole && i < project->units.count; i++) {
        bool has_file;
        prescan_rate_unit(&prescan, &project->units.items[i], &has_file);
        if (has_file) whole = array_push(numbers, i);
    }
    return prescan_deinit(&prescan) && whole;
}

bool search_for_line(ProjectSearch *search, Error *error) {
    const Project *project = search->project;
    unit_pool_init(&search->pool, search->project, search->request, search_unit, search);
    UnitNumbers numbers = {0};
    bool searched = find_units(search, &numbers) || FAIL_NO_MEMORY(error);
    /* A file that no unit is seen to include may be a system header, and then any may have it. */
    if (numbers.count == 0) search_choose_objects(search, true);
    searched = searched &&
               unit_pool_run(&search->pool, numbers.items,
                             numbers.count ? numbers.count : project_own_count(project), error);
    array_deinit(&numbers);
    if (!searched) return false;
    if (search->arena.failed) return FAIL_NO_MEMORY(error);
    search_sort(search);
    if (search->hits.count) return true;
    if (unit_pool_all_failed(&search->pool)) return unit_pool_blame_failure(&search->pool, error);
    return FAIL(error, STRATA_NOT_FOUND, "%s: no code comes from %.*s", project->name,
                STR_ARG(search->target.text));
}
