/* ShortNames: the short names of one table or listing, kept apart from each other. */
#include "base/system/parallel.h"
#include "names/short.h"

#include <stdlib.h>

/* A short name, which several names may turn out to have. */
typedef struct {
    Str text;
    bool is_shared;
} ShortName;

void short_names_deinit(ShortNames *names) {
    str_map_deinit(&names->by_name);
    str_map_deinit(&names->by_short_name);
    buffer_deinit(&names->scratch);
    for (size_t i = 0; i < names->thread_arena_count; i++) arena_deinit(&names->thread_arenas[i]);
    arena_deinit(&names->arena);
}

/* Its data is NULL when memory runs out. */
static Str shorten(Str name, Buffer *scratch, Arena *arena) {
    scratch->size = 0;
    short_name_append(scratch, name);
    if (scratch->failed) return (Str){0};
    return str_equal(buffer_view(scratch), name) ? name : arena_str(arena, buffer_view(scratch));
}

/* NULL when memory runs out. */
static ShortName *claim_short_name(ShortNames *names, Str text) {
    if (!text.data) return NULL;
    MapValue *entry = str_map_insert(&names->by_short_name, text, NULL);
    if (!entry) return NULL;
    ShortName *claimed = entry->pointer;
    if (claimed) claimed->is_shared = true;
    else if ((claimed = arena_new(&names->arena, ShortName, 1))) claimed->text = text;
    return entry->pointer = claimed;
}

/* `known` is the name's short one, or NULL. */
static void add_name(ShortNames *names, Str name, const Str *known) {
    bool added;
    MapValue *entry = str_map_insert(&names->by_name, name, &added);
    if (entry && added)
        entry->pointer =
            claim_short_name(names, known ? *known : shorten(name, &names->scratch, &names->arena));
    names->arena.failed |= !entry || !entry->pointer;
}

void short_names_add(ShortNames *names, Str name) {
    if (short_name_may_matter(name)) add_name(names, name, NULL);
}

#define NAMES_PER_JOB 512

typedef struct {
    const Str *list;
    Str *shortened; /* for those that need an entry */
    size_t count;
    Arena *arenas; /* by worker */
} NameBatch;

static void shorten_some(void *context, size_t job, unsigned worker) {
    const NameBatch *batch = context;
    Arena arena = batch->arenas[worker];
    Buffer scratch = {0};
    for (size_t i = job * NAMES_PER_JOB; i < MIN((job + 1) * NAMES_PER_JOB, batch->count); i++)
        if (short_name_may_matter(batch->list[i]))
            batch->shortened[i] = shorten(batch->list[i], &scratch, &arena);
    arena.failed |= scratch.failed;
    batch->arenas[worker] = arena;
    buffer_deinit(&scratch);
}

void short_names_add_all(ShortNames *names, const Str *list, size_t count) {
    unsigned workers = parallel_core_count();
    NameBatch batch = {list, calloc(count + 1, sizeof(Str)), count,
                       arena_new(&names->arena, Arena, workers)};
    names->arena.failed |= !batch.shortened;
    if (!names->arena.failed) {
        names->thread_arenas = batch.arenas;
        names->thread_arena_count = workers;
        parallel_for((count + NAMES_PER_JOB - 1) / NAMES_PER_JOB, workers, shorten_some, &batch);
        for (size_t i = 0; i < workers; i++) names->arena.failed |= batch.arenas[i].failed;
        for (size_t i = 0; i < count; i++)
            if (batch.shortened[i].data) add_name(names, list[i], &batch.shortened[i]);
    }
    free(batch.shortened);
}

Str short_names_get(const ShortNames *names, Str name) {
    const MapValue *entry = names->by_name.count ? str_map_find(&names->by_name, name) : NULL;
    const ShortName *found = entry ? entry->pointer : NULL;
    return found && !found->is_shared ? found->text : name;
}
