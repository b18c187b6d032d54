#include "reports/diff/pairing.h"

#include "base/hash.h"
#include "base/path.h"
#include "names/names.h"

/* What two functions must share. Each round pairs what the earlier ones have left. */
enum { SAME_SYMBOL = 1, SAME_FAMILY = 2, SAME_FILE = 4, SAME_CODE = 8 };

static const unsigned rounds[] = {
    SAME_SYMBOL | SAME_FILE | SAME_CODE,
    SAME_SYMBOL | SAME_FILE,
    SAME_SYMBOL | SAME_CODE,
    SAME_SYMBOL,
    SAME_FAMILY | SAME_CODE,
    SAME_FAMILY,
};

typedef struct {
    const Candidates *sides;
    uint32_t *partners[SIDE_COUNT]; /* 1 + an index of the other side, or 0 */
    /* The earlier side's free candidates, in a chain for each key; likewise 1 + an index. */
    Map first;
    uint32_t *next;
} Pairing;

Str function_family(Str name) {
    return name_original(str_take(name, str_find(name, STR(" [clone "))));
}

/* A function with no name is known by its code, or else by the last one before it that has been
 * paired, which is `neighbour`. */
static uint64_t key_of(const Candidate *candidate, unsigned round, uint32_t neighbour) {
    if (name_is_an_address(str_of(candidate->linkage_name)))
        return hash_combine(round & SAME_CODE ? candidate->digest : 0,
                            round & SAME_CODE ? 0 : neighbour);
    uint64_t key = hash_str(round & SAME_SYMBOL ? str_of(candidate->linkage_name)
                                                : function_family(str_of(candidate->name)));
    if (round & SAME_FILE) key = hash_combine(key, hash_str(path_name(str_of(candidate->file))));
    return round & SAME_CODE ? hash_combine(key, candidate->digest) : key;
}

static bool chain_candidates(Pairing *pairing, unsigned round) {
    const Candidates *before = &pairing->sides[BEFORE];
    const uint32_t *partners = pairing->partners[BEFORE];
    map_clear(&pairing->first);
    for (uint32_t i = (uint32_t)before->count, neighbour = i; i-- > 0;) {
        if (partners[i]) continue;
        for (neighbour = MIN(neighbour, i); neighbour && !partners[neighbour - 1];) neighbour--;
        MapValue *first =
            map_insert(&pairing->first, key_of(&before->items[i], round, neighbour), NULL);
        if (!first) return false;
        pairing->next[i] = (uint32_t)first->number;
        first->number = i + 1;
    }
    return true;
}

static void take_partners(Pairing *pairing, unsigned round) {
    const Candidates *after = &pairing->sides[AFTER];
    for (uint32_t i = 0, neighbour = 0; i < after->count; i++) {
        if (pairing->partners[AFTER][i]) {
            neighbour = pairing->partners[AFTER][i];
            continue;
        }
        MapValue *first = map_find(&pairing->first, key_of(&after->items[i], round, neighbour));
        if (!first || first->number == 0) continue;
        uint32_t partner = (uint32_t)first->number - 1;
        pairing->partners[AFTER][i] = partner + 1;
        pairing->partners[BEFORE][partner] = i + 1;
        first->number = pairing->next[partner];
    }
}

static bool find_pairs(Pairing *pairing, Pairs *pairs) {
    for (size_t i = 0; i < COUNT_OF(rounds); i++) {
        if (!chain_candidates(pairing, rounds[i])) return false;
        take_partners(pairing, rounds[i]);
    }
    for (uint32_t i = 0; i < pairing->sides[AFTER].count; i++) {
        uint32_t partner = pairing->partners[AFTER][i];
        if (!array_push(pairs, (Pair){{partner ? partner - 1 : STRATA_NONE, i}})) return false;
    }
    for (uint32_t i = 0; i < pairing->sides[BEFORE].count; i++)
        if (!pairing->partners[BEFORE][i] && !array_push(pairs, (Pair){{i, STRATA_NONE}}))
            return false;
    return true;
}

bool pair_functions(const Candidates sides[SIDE_COUNT], Pairs *pairs) {
    Arena arena = {0};
    Pairing pairing = {.sides = sides, .next = arena_new(&arena, uint32_t, sides[BEFORE].count)};
    for (size_t side = 0; side < SIDE_COUNT; side++)
        pairing.partners[side] = arena_new(&arena, uint32_t, sides[side].count);
    bool found = pairing.next && pairing.partners[BEFORE] && pairing.partners[AFTER] &&
                 find_pairs(&pairing, pairs);
    map_deinit(&pairing.first);
    arena_deinit(&arena);
    return found;
}
