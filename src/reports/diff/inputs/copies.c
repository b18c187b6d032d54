#include "reports/diff/inputs/copies.h"

#include "names/identity.h"

/* A side's functions, in a chain for each symbol. A link is 1 + an index, or 0 at the end. */
typedef struct {
    const Candidates *candidates;
    StrMap first;
    uint32_t *next;
} SymbolChains;

static bool chains_init(SymbolChains *chains, const Candidates *candidates, Arena *arena) {
    *chains = (SymbolChains){candidates, .next = arena_new(arena, uint32_t, candidates->count)};
    for (uint32_t i = (uint32_t)candidates->count; chains->next && i-- > 0;) {
        MapValue *first =
            str_map_insert(&chains->first, str_of(candidates->items[i].linkage_name), NULL);
        if (!first) return false;
        chains->next[i] = (uint32_t)first->number;
        first->number = i + 1;
    }
    return chains->next != NULL;
}

/* Prefers a copy with the same code. */
static uint32_t find_copy(const SymbolChains *chains, const Candidate *wanted, Arena *arena) {
    const MapValue *first = str_map_find(&chains->first, str_of(wanted->linkage_name));
    IdentityPath file = identity_parse(str_of(wanted->identity), arena).file;
    uint32_t found = STRATA_NONE;
    for (uint32_t link = first ? (uint32_t)first->number : 0; link; link = chains->next[link - 1]) {
        const Candidate *copy = &chains->candidates->items[link - 1];
        if (!identity_path_fit(file, identity_parse(str_of(copy->identity), arena).file)) continue;
        if (copy->digest == wanted->digest) return link - 1;
        if (found == STRATA_NONE) found = link - 1;
    }
    return found;
}

bool pair_spare_copies(const Candidates sides[SIDE_COUNT], Pairs *pairs) {
    Arena arena = {0};
    bool whole = true;
    for (size_t side = 0; whole && side < SIDE_COUNT; side++) {
        size_t other = side == BEFORE ? AFTER : BEFORE;
        SymbolChains chains;
        whole = chains_init(&chains, &sides[side], &arena);
        for (size_t i = 0; whole && i < pairs->count; i++) {
            uint32_t *indexes = pairs->items[i].indexes;
            if (indexes[side] == STRATA_NONE)
                indexes[side] = find_copy(&chains, &sides[other].items[indexes[other]], &arena);
        }
        str_map_deinit(&chains.first);
    }
    whole &= !arena.failed;
    arena_deinit(&arena);
    return whole;
}
