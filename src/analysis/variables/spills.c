/* Names what each loop spills and reloads, its inner loops included. */
#include "analysis/variables/facts.h"

typedef ARRAY(const char *) NameArray;

/* Equal texts of a listing's accesses are one pointer. A loop has few enough slots to search. */
static bool add_name(NameArray *names, const char *name) {
    for (size_t i = 0; i < names->count; i++)
        if (names->items[i] == name) return true;
    return array_push(names, name);
}

static const char *const *keep(Arena *arena, NameArray *names) {
    const char *const *kept = NULL;
    if (names->count && array_push(names, NULL))
        kept = arena_copy(arena, names->items, names->count);
    arena->failed |= names->count && !kept;
    array_deinit(names);
    return kept;
}

bool name_loop_spills(Listing *listing) {
    struct {
        NameArray spills, reloads;
    } *names = calloc(listing->loops.count + 1, sizeof *names);
    bool has_memory = names;
    for (size_t i = 0; has_memory && i < listing->accesses.count; i++) {
        const MemoryAccess *access = &listing->accesses.items[i];
        if (access->kind != STRATA_ACCESS_SPILL && access->kind != STRATA_ACCESS_RELOAD) continue;
        for (uint32_t loop = listing_loop_at(listing, access->line); loop != STRATA_NONE;
             loop = listing->loops.items[loop].parent)
            has_memory &= add_name(access->kind == STRATA_ACCESS_SPILL ? &names[loop].spills
                                                                       : &names[loop].reloads,
                                   access->variable);
    }
    for (size_t i = 0; names && i < listing->loops.count; i++) {
        listing->loops.items[i].spills = keep(&listing->arena, &names[i].spills);
        listing->loops.items[i].reloads = keep(&listing->arena, &names[i].reloads);
    }
    free(names);
    return has_memory;
}
