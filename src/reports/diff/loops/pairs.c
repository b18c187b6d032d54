#include "reports/diff/loops/pairs.h"

#include "base/hash.h"
#include "base/sequence.h"

/* Each loop is weighed against this many on either side of its own place in the other function. */
#define MAX_DISTANCE 256

/* One function's source loops, which lie together in `all`. */
typedef struct {
    const Listing *listing;
    const SourceLoop *loops;
    uint32_t first, count;
    uint32_t *partners; /* 1 + an index on the other side, or 0 */
} LoopSide;

typedef struct {
    uint32_t indexes[SIDE_COUNT];
    unsigned fit;
} LoopMatch;

static LoopSide side_of(const SourceLoops *loops, uint32_t section, Arena *arena) {
    const SourceLoop *all = loops->all.items;
    uint32_t first = 0, end;
    while (first < loops->all.count && all[first].section != section) first++;
    for (end = first; end < loops->all.count && all[end].section == section;) end++;
    return (LoopSide){loops->listing, end > first ? all + first : NULL, first, end - first,
                      arena_new(arena, uint32_t, end - first)};
}

static const Position *statement_of(const LoopSide *side, uint32_t index) {
    return strata_listing_position(side->listing, side->loops[index].statement);
}

static void join(LoopSide sides[SIDE_COUNT], uint32_t before, uint32_t after) {
    if (sides[BEFORE].partners[before] || sides[AFTER].partners[after]) return;
    sides[BEFORE].partners[before] = after + 1;
    sides[AFTER].partners[after] = before + 1;
}

/* ---- Loops that have a statement ---- */

static size_t depth_of(const Listing *listing, const Position *position) {
    size_t depth = 0;
    for (; position; position = strata_listing_position(listing, position->caller)) depth++;
    return depth;
}

/* The statements must be the same, and so must each call on the way to them. Columns only tell
 * apart those that share a line, since compilers differ in the column that they give. */
static unsigned fit_of(LineMap *map, const Position *before, const Position *after) {
    if (!before || !after ||
        depth_of(map->listings[BEFORE], before) != depth_of(map->listings[AFTER], after))
        return 0;
    unsigned total = 0;
    while (before && after) {
        unsigned fit = line_map_fit(map, before, after);
        if (fit == 0) return 0;
        total += 2 * fit + (before->column == after->column);
        before = strata_listing_position(map->listings[BEFORE], before->caller);
        after = strata_listing_position(map->listings[AFTER], after->caller);
    }
    return total;
}

static int by_best_fit(const void *left, const void *right) {
    const LoopMatch *a = left, *b = right;
    int order = COMPARE(b->fit, a->fit);
    if (!order) order = COMPARE(a->indexes[BEFORE], b->indexes[BEFORE]);
    return order ? order : COMPARE(a->indexes[AFTER], b->indexes[AFTER]);
}

static bool pair_by_statement(LoopSide sides[SIDE_COUNT], LineMap *map) {
    ARRAY(LoopMatch) matches = {0};
    bool whole = true;
    for (uint32_t i = 0; whole && i < sides[BEFORE].count; i++) {
        uint32_t place = (uint32_t)((uint64_t)i * sides[AFTER].count / sides[BEFORE].count);
        uint32_t end = MIN(sides[AFTER].count, place + MAX_DISTANCE);
        for (uint32_t k = place - MIN(place, MAX_DISTANCE); whole && k < end; k++) {
            unsigned fit =
                fit_of(map, statement_of(&sides[BEFORE], i), statement_of(&sides[AFTER], k));
            bool are_akin =
                sides[BEFORE].loops[i].has_vector_body == sides[AFTER].loops[k].has_vector_body;
            whole = fit == 0 || array_push(&matches, (LoopMatch){{i, k}, 2 * fit + are_akin});
        }
    }
    array_sort(&matches, by_best_fit);
    for (size_t i = 0; i < matches.count; i++)
        join(sides, matches.items[i].indexes[BEFORE], matches.items[i].indexes[AFTER]);
    array_deinit(&matches);
    return whole;
}

/* ---- Loops with no source lines ---- */

static bool has_statements(const LoopSide *side) {
    for (uint32_t i = 0; i < side->count; i++)
        if (statement_of(side, i)) return true;
    return false;
}

/* A hash of the mnemonics of each source loop's main loop. */
static Sequence digest_loops(const LoopSide *side, Arena *arena) {
    const Listing *listing = side->listing;
    uint64_t *digests = arena_new(arena, uint64_t, side->count);
    for (uint32_t i = 0; digests && i < side->count; i++) {
        const Loop *loop = &listing->loops.items[side->loops[i].main];
        for (uint32_t k = loop->first_line; k <= loop->last_line; k++) {
            const Line *line = &listing->lines.items[k];
            Str operands;
            if (line_is_counted(line))
                digests[i] = hash_combine(digests[i],
                                          hash_str(listing_split_line(listing, line, &operands)));
        }
    }
    return (Sequence){digests, digests ? side->count : 0};
}

/* Loops with the same instructions are paired, and so is one loop with one, if on each side it is
 * all that lies between two such pairs. */
static bool pair_by_code(LoopSide sides[SIDE_COUNT], Arena *arena) {
    Sequence before = digest_loops(&sides[BEFORE], arena);
    Sequence after = digest_loops(&sides[AFTER], arena);
    uint32_t *partners = arena_new(arena, uint32_t, before.count);
    if (arena->failed || !sequence_match(before, after, partners)) return false;
    for (uint32_t i = 0, gap = 0, other_gap = 0; i <= before.count; i++) {
        uint32_t partner = i < before.count ? partners[i] : after.count;
        if (partner == SEQUENCE_UNMATCHED) continue;
        if (i == gap + 1 && partner == other_gap + 1) join(sides, gap, other_gap);
        if (i < before.count) join(sides, i, partner);
        gap = i + 1, other_gap = partner + 1;
    }
    return true;
}

static bool find_partners(LoopSide sides[SIDE_COUNT], const uint32_t sections[SIDE_COUNT],
                          TextAlignments *texts, Arena *arena) {
    if (!sides[BEFORE].count || !sides[AFTER].count) return true;
    if (!has_statements(&sides[BEFORE]) || !has_statements(&sides[AFTER]))
        return pair_by_code(sides, arena);
    LineMap map;
    const Listing *listings[] = {sides[BEFORE].listing, sides[AFTER].listing};
    bool whole = line_map_init(&map, texts, listings, sections) && pair_by_statement(sides, &map);
    line_map_deinit(&map);
    return whole && !texts->arena.failed;
}

bool pair_source_loops(const SourceLoops loops[SIDE_COUNT], const uint32_t sections[SIDE_COUNT],
                       TextAlignments *texts, Pairs *pairs) {
    Arena arena = {0};
    LoopSide sides[] = {side_of(&loops[BEFORE], sections[BEFORE], &arena),
                        side_of(&loops[AFTER], sections[AFTER], &arena)};
    const LoopSide *before = &sides[BEFORE], *after = &sides[AFTER];
    bool whole = !arena.failed && find_partners(sides, sections, texts, &arena);
    for (uint32_t i = 0; whole && i < after->count; i++) {
        uint32_t partner =
            after->partners[i] ? before->first + after->partners[i] - 1 : STRATA_NONE;
        whole = array_push(pairs, (Pair){{partner, after->first + i}});
    }
    for (uint32_t i = 0; whole && i < before->count; i++)
        whole = before->partners[i] || array_push(pairs, (Pair){{before->first + i, STRATA_NONE}});
    arena_deinit(&arena);
    return whole;
}
