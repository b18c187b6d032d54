/* What the searches for a name, a line and an identity share. */
#include "inputs/project/search/search.h"

#include "base/arena_text.h"
#include "names/names.h"

void search_init(ProjectSearch *search, const Project *project, BuildRequest *request,
                 const Target *target) {
    *search = (ProjectSearch){.project = project,
                              .request = request,
                              .target = *target,
                              .lock = PTHREAD_MUTEX_INITIALIZER};
}

void search_deinit(ProjectSearch *search) {
    for (size_t i = 0; i < search->build_count; i++) build_destroy(search->builds[i]);
    unit_pool_deinit(&search->pool);
    array_deinit(&search->hits);
    str_map_deinit(&search->seen);
    arena_deinit(&search->arena);
}

void search_choose_objects(ProjectSearch *search, bool is_unlikely) {
    BuildRequest *request = search->request;
    if (!search->may_choose_objects) return;
    /* Symbols alone don't say which file a function is in. */
    if (is_unlikely && !search->target.file.size) request->objects->use = OBJECTS_ALL;
    else if (is_unlikely || view_lists_as_object(request->options->view))
        request->objects->use = OBJECTS_WITH_DEBUG_INFO;
}

void search_add(ProjectSearch *search, SearchHit hit, MatchRank rank) {
    pthread_mutex_lock(&search->lock);
    if (rank > search->best) search->best_has_code = false;
    if (rank >= search->best) search->best_has_code |= !hit.is_inlined_away;
    search->best = MAX(search->best, rank);
    if (rank > MATCH_NONE || !str_map_find(&search->seen, hit.key)) {
        hit.function = function_copy(&search->arena, &hit.function);
        hit.key = arena_str(&search->arena, hit.key);
        hit.sequence = search->hits.count;
        search->arena.failed |=
            !array_push(&search->hits, hit) || !str_map_insert(&search->seen, hit.key, NULL);
    }
    pthread_mutex_unlock(&search->lock);
}

bool search_keep_build(ProjectSearch *search, Build **build, Error *error) {
    if (!build_conclude(*build, true, error)) return false;
    pthread_mutex_lock(&search->lock);
    if ((*build)->built)
        search->objects_used = MAX(search->objects_used, search->request->objects->use);
    if (search->build_count < MAX_KEPT_BUILDS) {
        search->builds[search->build_count++] = *build;
        *build = NULL;
    }
    pthread_mutex_unlock(&search->lock);
    return true;
}

static int by_unit(const void *left, const void *right) {
    const SearchHit *a = left, *b = right;
    return a->unit != b->unit ? COMPARE(a->unit, b->unit) : COMPARE(a->sequence, b->sequence);
}

void search_sort(ProjectSearch *search) {
    array_sort(&search->hits, by_unit);
}

Str search_readable_name(Str symbol, Arena *arena) {
    Buffer name = {0};
    name_append_readable(&name, name_original(symbol));
    return arena_take_str(arena, &name);
}
