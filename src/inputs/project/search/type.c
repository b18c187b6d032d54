/* Finds a type in a project. Each file that seems to define it is compiled once, as part of the
 * first unit that includes it. The other units are compiled only if that does not find it. */
#include "inputs/project/search/search.h"

#include "base/system/parallel.h"
#include "inputs/project/scan/crates.h"

typedef struct {
    const TypeSeeker *seeker;
    pthread_mutex_t lock;
    bool is_found;
} ProjectTypeSearch;

static bool search_unit(void *context, size_t unit, Build **build, Error *error) {
    (void)unit;
    ProjectTypeSearch *search = context;
    Binary *object;
    if (!build_object(*build, PRODUCT_OBJECT, &object, error)) return false;
    if (!object) return true;
    pthread_mutex_lock(&search->lock);
    bool searched = search->seeker->search(search->seeker->context, binary_module(object),
                                           &search->is_found, error);
    pthread_mutex_unlock(&search->lock);
    return searched;
}

static bool sort_units(const Project *project, const TypeSeeker *seeker, UnitNumbers *likely,
                       UnitNumbers *others) {
    if (project_has_crates(project))
        return crates_find_units(project, (CrateQuery){seeker->name, seeker->file, true}, likely,
                                 others);
    Prescan prescan;
    prescan_init(&prescan, seeker->name, seeker->file, project->session.watch);
    prescan.seeks_type = true;
    bool whole = true;
    for (size_t i = 0; whole && i < project->units.count; i++) {
        UnitNumbers *tier =
            prescan_has_new_definition(&prescan, &project->units.items[i]) ? likely : others;
        whole = array_push(tier, i);
    }
    return prescan_deinit(&prescan) && whole;
}

static bool search_units(UnitPool *pool, const UnitNumbers *likely, const UnitNumbers *others,
                         Error *error) {
    const ProjectTypeSearch *search = pool->context;
    if (!unit_pool_run(pool, likely->items, likely->count, error)) return false;
    bool is_definer_broken = pool->failed > 0;
    for (size_t done = 0, batch; !search->is_found && done < others->count; done += batch) {
        batch = MIN(parallel_core_count(), others->count - done);
        if (!unit_pool_run(pool, others->items + done, batch, error)) return false;
    }
    return search->is_found || !(is_definer_broken || unit_pool_all_failed(pool)) ||
           unit_pool_blame_failure(pool, error);
}

bool search_for_type(const Project *project, BuildRequest *request, const TypeSeeker *seeker,
                     Error *error) {
    if (project->units.items[0].language == LANGUAGE_CSHARP)
        return FAIL(error, STRATA_UNSUPPORTED, "%s: C#'s types are laid out as the program runs",
                    project->name);
    ProjectTypeSearch search = {seeker, .lock = PTHREAD_MUTEX_INITIALIZER};
    UnitNumbers likely = {0}, others = {0};
    UnitPool pool;
    request->wants_all_types = true;
    unit_pool_init(&pool, project, request, search_unit, &search);
    bool searched = sort_units(project, seeker, &likely, &others)
                        ? search_units(&pool, &likely, &others, error)
                        : FAIL_NO_MEMORY(error);
    unit_pool_deinit(&pool);
    array_deinit(&likely);
    array_deinit(&others);
    return searched;
}
