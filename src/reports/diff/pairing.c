#include "reports/diff/pairing.h"

#include "base/hash.h"
#include "names/identity.h"
#include "names/names.h"

/* What two functions must share. Each round pairs what the earlier ones have left. */
enum {
    SAME_IDENTITY = 1 << 0, /* to the letter */
    SAME_SYMBOL = 1 << 1,
    SAME_FAMILY = 1 << 2,
    SAME_PLACE = 1 << 3, /* by identity_place_fit */
    ANY_UNIT = 1 << 4,   /* but the copies of a header's function count as one */
    SAME_CODE = 1 << 5,
};

static const unsigned rounds[] = {
    SAME_IDENTITY | SAME_CODE,
    SAME_IDENTITY,
    SAME_SYMBOL | SAME_PLACE,
    SAME_SYMBOL | SAME_PLACE | ANY_UNIT,
    SAME_SYMBOL | SAME_CODE,
    SAME_SYMBOL,
    SAME_FAMILY | SAME_PLACE | SAME_CODE,
    SAME_FAMILY | SAME_PLACE,
    SAME_FAMILY | SAME_CODE,
    SAME_FAMILY,
};

/* How many with one key are weighed for each function, lest the work grow with their square. */
#define MAX_WEIGHED 4096

typedef struct {
    Identity identity;
    Str scope; /* the MLIR modules around it */
    /* Its file, or its module, is on the other side too, and so was not renamed. */
    bool file_remains, scope_remains;
} PairingFacts;

typedef struct {
    const Candidates *sides;
    PairingFacts *facts[SIDE_COUNT];
    uint32_t *partners[SIDE_COUNT]; /* 1 + an index of the other side, or 0 */
    /* The earlier side's free candidates, in a chain for each key; likewise 1 + an index. */
    Map first;
    uint32_t *next;
} Pairing;

static bool gather_facts(Pairing *pairing, size_t side, Map *places, Arena *arena) {
    const Candidates *candidates = &pairing->sides[side];
    PairingFacts *facts = pairing->facts[side] = arena_new(arena, PairingFacts, candidates->count);
    for (size_t i = 0; facts && i < candidates->count; i++) {
        const Candidate *candidate = &candidates->items[i];
        Identity identity = identity_parse(str_of(candidate->identity), arena);
        Str scope = identity_scope(&identity, candidate->linkage_name);
        facts[i] = (PairingFacts){identity, .scope = scope};
        if (!map_insert(places, hash_str(identity_source_name(&identity)), NULL) ||
            (facts[i].scope.size && !map_insert(places, hash_str(scope), NULL)))
            return false;
    }
    return facts != NULL;
}

static bool prepare_facts(Pairing *pairing, Arena *arena) {
    Map places[SIDE_COUNT] = {0};
    bool whole = gather_facts(pairing, BEFORE, &places[BEFORE], arena) &&
                 gather_facts(pairing, AFTER, &places[AFTER], arena);
    for (size_t side = 0; whole && side < SIDE_COUNT; side++) {
        const Map *others = &places[side == BEFORE ? AFTER : BEFORE];
        for (size_t i = 0; i < pairing->sides[side].count; i++) {
            PairingFacts *facts = &pairing->facts[side][i];
            facts->file_remains =
                map_find(others, hash_str(identity_source_name(&facts->identity)));
            facts->scope_remains = facts->scope.size && map_find(others, hash_str(facts->scope));
        }
    }
    for (size_t side = 0; side < SIDE_COUNT; side++) map_deinit(&places[side]);
    return whole && !arena->failed;
}

/* A function with no name is known by its code, or else by the last one before it that has been
 * paired, which is `neighbour`. */
static uint64_t key_of(const Candidate *candidate, unsigned round, uint32_t neighbour) {
    if (name_is_an_address(str_of(candidate->linkage_name)))
        return hash_combine(round & SAME_CODE ? candidate->digest : 0,
                            round & SAME_CODE ? 0 : neighbour);
    Str text = str_of(round & SAME_IDENTITY && candidate->identity ? candidate->identity
                                                                   : candidate->linkage_name);
    uint64_t key = hash_str(round & SAME_FAMILY ? name_original(str_of(candidate->name)) : text);
    return round & SAME_CODE ? hash_combine(key, candidate->digest) : key;
}

/* Whether a function of its name in another file would be another function. */
static bool is_tied_to_file(const PairingFacts *facts) {
    const Identity *identity = &facts->identity;
    return facts->file_remains && !identity->serial.size &&
           (identity->is_local || identity->file.significant);
}

/* How well two functions with one key go together in a round; 0 for not at all. */
static unsigned weigh(const PairingFacts *a, const PairingFacts *b, unsigned round) {
    bool scopes_differ = !str_equal(a->scope, b->scope);
    if (round & SAME_PLACE) {
        Identity first = a->identity, second = b->identity;
        if (round & ANY_UNIT && first.file.path.size && second.file.path.size)
            first.unit = second.unit = (IdentityPath){0};
        return scopes_differ ? 0 : identity_place_fit(&first, &second);
    }
    if (scopes_differ && (a->scope_remains || b->scope_remains)) return 0;
    bool are_placed =
        identity_source_name(&a->identity).size && identity_source_name(&b->identity).size;
    return round & (SAME_IDENTITY | SAME_CODE) || !are_placed ||
           !(is_tied_to_file(a) || is_tied_to_file(b));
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

/* Unlinks and returns the best partner in a chain, as 1 + its index, or 0. */
static uint32_t take_partner(Pairing *pairing, MapValue *chain, uint32_t after, unsigned round) {
    bool is_nameless = name_is_an_address(str_of(pairing->sides[AFTER].items[after].linkage_name));
    uint32_t head = (uint32_t)chain->number, *best = NULL, *link = &head;
    for (unsigned best_fit = 0, count = 0; *link && count < MAX_WEIGHED; count++) {
        unsigned fit = is_nameless ? 1
                                   : weigh(&pairing->facts[BEFORE][*link - 1],
                                           &pairing->facts[AFTER][after], round);
        if (fit > best_fit) best = link, best_fit = fit;
        if (fit && (is_nameless || !(round & SAME_PLACE))) break;
        link = &pairing->next[*link - 1];
    }
    if (!best) return 0;
    uint32_t partner = *best;
    *best = pairing->next[partner - 1];
    chain->number = head;
    return partner;
}

static void take_partners(Pairing *pairing, unsigned round) {
    const Candidates *after = &pairing->sides[AFTER];
    for (uint32_t i = 0, neighbour = 0; i < after->count; i++) {
        if (pairing->partners[AFTER][i]) {
            neighbour = pairing->partners[AFTER][i];
            continue;
        }
        /* A function with no name is not paired by its neighbour in the early rounds, since that
         * means little until those with names have been paired. */
        bool is_early = round & (SAME_IDENTITY | SAME_PLACE) && !(round & SAME_CODE);
        if (is_early && name_is_an_address(str_of(after->items[i].linkage_name))) continue;
        MapValue *chain = map_find(&pairing->first, key_of(&after->items[i], round, neighbour));
        uint32_t partner = chain ? take_partner(pairing, chain, i, round) : 0;
        if (!partner) continue;
        pairing->partners[AFTER][i] = partner;
        pairing->partners[BEFORE][partner - 1] = i + 1;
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
                 prepare_facts(&pairing, &arena) && find_pairs(&pairing, pairs);
    map_deinit(&pairing.first);
    arena_deinit(&arena);
    return found;
}
