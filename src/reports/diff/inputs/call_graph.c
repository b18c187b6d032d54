/* A function whose code is unique on both sides is matched at once. Those that are alike are told
 * apart by their callees, then by their callers, and last by their order. */
#include "reports/diff/inputs/call_graph.h"

#include "base/hash.h"

/* How many calls deep functions that are alike are followed, in search of a difference. */
#define MAX_DEPTH 6

typedef struct {
    const CallGraph *graphs;
    Map by_address[SIDE_COUNT];     /* each unnamed function's index */
    uint32_t *partners[SIDE_COUNT]; /* STRATA_NONE while it has none */
    uint64_t *keys[SIDE_COUNT], *next_keys[SIDE_COUNT];
    ARRAY(uint32_t) matched; /* the earlier side's functions, in the order of their matching */
    size_t followed;         /* how many of those have had their callees matched */
    Arena arena;             /* its `failed` stands for all of this */
} GraphMatcher;

static uint32_t count_of(const GraphMatcher *matcher, size_t side) {
    return (uint32_t)matcher->graphs[side].candidates.count;
}

static uint64_t digest_of(const GraphMatcher *matcher, size_t side, uint32_t index) {
    return matcher->graphs[side].candidates.items[index].digest;
}

static bool is_free(const GraphMatcher *matcher, size_t side, uint32_t index) {
    return index != STRATA_NONE && matcher->graphs[side].nodes[index].is_unnamed &&
           matcher->partners[side][index] == STRATA_NONE;
}

static uint32_t function_at(const GraphMatcher *matcher, size_t side, uint64_t address) {
    const MapValue *index = map_find(&matcher->by_address[side], address);
    return index ? (uint32_t)index->number : STRATA_NONE;
}

static void match(GraphMatcher *matcher, uint32_t before, uint32_t after) {
    matcher->partners[BEFORE][before] = after;
    matcher->partners[AFTER][after] = before;
    matcher->arena.failed |= !array_push(&matcher->matched, before);
}

static void put(GraphMatcher *matcher, Map *map, uint64_t key, uint64_t number) {
    MapValue *value = map_insert(map, key, NULL);
    if (value) value->number = number;
    else matcher->arena.failed = true;
}

static void match_unique_keys(GraphMatcher *matcher) {
    Map holders[SIDE_COUNT] = {0}; /* of each key, or STRATA_NONE if there are several */
    for (size_t side = 0; side < SIDE_COUNT; side++)
        for (uint32_t i = 0; i < count_of(matcher, side); i++)
            if (is_free(matcher, side, i))
                put(matcher, &holders[side], matcher->keys[side][i],
                    map_find(&holders[side], matcher->keys[side][i]) ? STRATA_NONE : i);
    for (uint32_t i = 0; !matcher->arena.failed && i < count_of(matcher, BEFORE); i++) {
        if (!is_free(matcher, BEFORE, i)) continue;
        uint64_t key = matcher->keys[BEFORE][i];
        const MapValue *after = map_find(&holders[AFTER], key);
        if (after && after->number != STRATA_NONE && map_find(&holders[BEFORE], key)->number == i)
            match(matcher, i, (uint32_t)after->number);
    }
    for (size_t side = 0; side < SIDE_COUNT; side++) map_deinit(&holders[side]);
}

/* A key for what a function refers to. It is equal on the two sides for callees that are matched,
 * or that are alike so far. */
static uint64_t key_of_target(const GraphMatcher *matcher, size_t side, uint64_t address) {
    uint32_t callee = function_at(matcher, side, address);
    if (callee == STRATA_NONE) return 0;
    if (is_free(matcher, side, callee)) return matcher->keys[side][callee];
    return 1 + (uint64_t)(side == BEFORE ? callee : matcher->partners[AFTER][callee]);
}

static void deepen_keys(GraphMatcher *matcher, size_t side) {
    uint64_t *next = matcher->next_keys[side];
    for (uint32_t i = 0; i < count_of(matcher, side); i++) {
        const CallGraphNode *node = &matcher->graphs[side].nodes[i];
        next[i] = digest_of(matcher, side, i);
        for (uint32_t t = 0; is_free(matcher, side, i) && t < node->target_count; t++)
            next[i] = hash_combine(next[i], key_of_target(matcher, side, node->targets[t]));
    }
    matcher->next_keys[side] = matcher->keys[side];
    matcher->keys[side] = next;
}

static void match_by_callees(GraphMatcher *matcher) {
    for (size_t side = 0; side < SIDE_COUNT; side++)
        for (uint32_t i = 0; i < count_of(matcher, side); i++)
            matcher->keys[side][i] = digest_of(matcher, side, i);
    match_unique_keys(matcher);
    for (int depth = 0; depth < MAX_DEPTH; depth++) {
        for (size_t side = 0; side < SIDE_COUNT; side++) deepen_keys(matcher, side);
        match_unique_keys(matcher);
    }
}

/* How many targets a matched pair has in step: none, unless their code is the same. */
static uint32_t common_targets(const GraphMatcher *matcher, uint32_t before,
                               const uint64_t *targets[SIDE_COUNT]) {
    uint32_t after = matcher->partners[BEFORE][before];
    if (after == STRATA_NONE ||
        digest_of(matcher, BEFORE, before) != digest_of(matcher, AFTER, after))
        return 0;
    const CallGraphNode *first = &matcher->graphs[BEFORE].nodes[before];
    const CallGraphNode *second = &matcher->graphs[AFTER].nodes[after];
    targets[BEFORE] = first->targets;
    targets[AFTER] = second->targets;
    return MIN(first->target_count, second->target_count);
}

/* Matches what the same instruction of two matched functions calls, and so on down. */
static void match_by_callers(GraphMatcher *matcher, bool even_if_changed) {
    while (matcher->followed < matcher->matched.count) {
        const uint64_t *targets[SIDE_COUNT];
        uint32_t count =
            common_targets(matcher, matcher->matched.items[matcher->followed++], targets);
        for (uint32_t t = 0; t < count; t++) {
            uint32_t before = function_at(matcher, BEFORE, targets[BEFORE][t]);
            uint32_t after = function_at(matcher, AFTER, targets[AFTER][t]);
            if (is_free(matcher, BEFORE, before) && is_free(matcher, AFTER, after) &&
                (even_if_changed ||
                 digest_of(matcher, BEFORE, before) == digest_of(matcher, AFTER, after)))
                match(matcher, before, after);
        }
    }
}

static void match_by_order(GraphMatcher *matcher) {
    Map firsts = {0}; /* of a chain for each key, through `next` */
    uint64_t *next = matcher->next_keys[BEFORE];
    for (uint32_t i = count_of(matcher, BEFORE); i-- > 0;) {
        if (!is_free(matcher, BEFORE, i)) continue;
        const MapValue *first = map_find(&firsts, matcher->keys[BEFORE][i]);
        next[i] = first ? first->number : STRATA_NONE;
        put(matcher, &firsts, matcher->keys[BEFORE][i], i);
    }
    for (uint32_t i = 0; i < count_of(matcher, AFTER); i++) {
        MapValue *first =
            is_free(matcher, AFTER, i) ? map_find(&firsts, matcher->keys[AFTER][i]) : NULL;
        if (!first) continue;
        while (first->number != STRATA_NONE && !is_free(matcher, BEFORE, (uint32_t)first->number))
            first->number = next[first->number];
        if (first->number != STRATA_NONE) match(matcher, (uint32_t)first->number, i);
        match_by_callers(matcher, false);
    }
    map_deinit(&firsts);
}

/* `pairs` come from pair_functions, which is right about the functions that have names. */
static void match_functions(GraphMatcher *matcher, const Pairs *pairs) {
    for (size_t i = 0; i < pairs->count; i++) {
        const uint32_t *indexes = pairs->items[i].indexes;
        if (indexes[BEFORE] != STRATA_NONE && indexes[AFTER] != STRATA_NONE &&
            !matcher->graphs[BEFORE].nodes[indexes[BEFORE]].is_unnamed)
            match(matcher, indexes[BEFORE], indexes[AFTER]);
    }
    match_by_callees(matcher);
    match_by_callers(matcher, false);
    matcher->followed = 0;
    match_by_callers(matcher, true);
    /* The callers of a changed function are alike again, now that it is matched. */
    match_by_callees(matcher);
    match_by_callers(matcher, false);
    match_by_order(matcher);
}

/* Runs pair_functions again, to pair what is still unmatched. Each match is given a digest that
 * only its two functions have, so that it is kept. */
static void pair_again(GraphMatcher *matcher, Pairs *pairs) {
    Candidates sides[SIDE_COUNT];
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        uint32_t count = count_of(matcher, side);
        Candidate *copies = arena_new(&matcher->arena, Candidate, count);
        if (!copies) return;
        for (uint32_t i = 0; i < count; i++) {
            copies[i] = matcher->graphs[side].candidates.items[i];
            if (matcher->graphs[side].nodes[i].is_unnamed && !is_free(matcher, side, i))
                copies[i].digest = side == BEFORE ? i : matcher->partners[AFTER][i];
        }
        sides[side] = (Candidates){copies, count};
    }
    pairs->count = 0;
    matcher->arena.failed |= !pair_functions(sides, pairs);
}

static void classify_functions(GraphMatcher *matcher, const Pairs *pairs, AddressClasses *classes) {
    for (size_t i = 0; i < pairs->count; i++) {
        const uint32_t *indexes = pairs->items[i].indexes;
        for (size_t side = 0; side < SIDE_COUNT; side++) {
            if (indexes[side] == STRATA_NONE) continue;
            const CallGraphNode *node = &matcher->graphs[side].nodes[indexes[side]];
            matcher->partners[side][indexes[side]] = indexes[!side];
            if (node->is_unnamed) put(matcher, &classes->by_address[side], node->address, i);
        }
    }
}

/* Two addresses, and how many instructions have the one where their partners have the other. */
typedef struct {
    uint64_t addresses[SIDE_COUNT];
    size_t count, order;
} AddressVote;

static int compare_votes(const void *left, const void *right) {
    const AddressVote *a = left, *b = right;
    return a->count != b->count ? COMPARE(b->count, a->count) : COMPARE(a->order, b->order);
}

typedef ARRAY(AddressVote) AddressVotes;

static void count_votes(GraphMatcher *matcher, AddressVotes *votes) {
    Map indexes = {0};
    for (uint32_t i = 0; i < count_of(matcher, BEFORE); i++) {
        const uint64_t *targets[SIDE_COUNT];
        for (uint32_t t = 0, count = common_targets(matcher, i, targets); t < count; t++) {
            AddressVote vote = {{targets[BEFORE][t], targets[AFTER][t]}, 1, votes->count};
            uint64_t key = hash_combine(targets[BEFORE][t], targets[AFTER][t]);
            const MapValue *index = map_find(&indexes, key);
            if (index && index->number < votes->count) votes->items[index->number].count++;
            else if (array_push(votes, vote)) put(matcher, &indexes, key, vote.order);
            else matcher->arena.failed = true;
        }
    }
    map_deinit(&indexes);
}

/* Pairs the two sides' unnamed variables: each goes with the one that most of the matching
 * instructions refer to. */
static void classify_variables(GraphMatcher *matcher, size_t first_class, AddressClasses *classes) {
    AddressVotes votes = {0};
    count_votes(matcher, &votes);
    array_sort(&votes, compare_votes);
    for (size_t i = 0; i < votes.count; i++) {
        const uint64_t *addresses = votes.items[i].addresses;
        if (map_find(&classes->by_address[BEFORE], addresses[BEFORE]) ||
            map_find(&classes->by_address[AFTER], addresses[AFTER]))
            continue;
        for (size_t side = 0; side < SIDE_COUNT; side++)
            put(matcher, &classes->by_address[side], addresses[side], first_class + i);
    }
    array_deinit(&votes);
}

static void index_side(GraphMatcher *matcher, size_t side) {
    uint32_t count = count_of(matcher, side);
    matcher->partners[side] = arena_new(&matcher->arena, uint32_t, count);
    matcher->keys[side] = arena_new(&matcher->arena, uint64_t, count);
    matcher->next_keys[side] = arena_new(&matcher->arena, uint64_t, count);
    for (uint32_t i = 0; !matcher->arena.failed && i < count; i++) {
        const CallGraphNode *node = &matcher->graphs[side].nodes[i];
        matcher->partners[side][i] = STRATA_NONE;
        if (node->is_unnamed) put(matcher, &matcher->by_address[side], node->address, i);
    }
}

bool call_graphs_match(const CallGraph graphs[SIDE_COUNT], Pairs *pairs, AddressClasses *classes) {
    Candidates sides[] = {graphs[BEFORE].candidates, graphs[AFTER].candidates};
    GraphMatcher matcher = {.graphs = graphs};
    matcher.arena.failed = !pair_functions(sides, pairs);
    for (size_t side = 0; side < SIDE_COUNT; side++) index_side(&matcher, side);
    if (!matcher.arena.failed && matcher.by_address[BEFORE].count &&
        matcher.by_address[AFTER].count) {
        match_functions(&matcher, pairs);
        pair_again(&matcher, pairs);
    }
    if (!matcher.arena.failed) {
        classify_functions(&matcher, pairs, classes);
        classify_variables(&matcher, pairs->count, classes);
    }
    classes->reason = "refers to something else";
    bool whole = !matcher.arena.failed;
    for (size_t side = 0; side < SIDE_COUNT; side++) map_deinit(&matcher.by_address[side]);
    array_deinit(&matcher.matched);
    arena_deinit(&matcher.arena);
    return whole;
}

bool call_graph_targets_agree(const CallGraph graphs[SIDE_COUNT], Pair pair,
                              const AddressClasses *classes) {
    const CallGraphNode *before = &graphs[BEFORE].nodes[pair.indexes[BEFORE]];
    const CallGraphNode *after = &graphs[AFTER].nodes[pair.indexes[AFTER]];
    if (before->target_count != after->target_count) return false;
    for (uint32_t t = 0; t < before->target_count; t++)
        if (!address_classes_agree(classes, before->targets[t], after->targets[t])) return false;
    return true;
}
