/* Settles the loops that have no counterpart in their own function's other build. Mostly one build
 * inlined them where the other did not, and then only the sum of all their copies compares. */
#include "reports/hot/compare/compare.h"

/* The rows of all the loops that are written in one function. */
typedef struct {
    ProfileDiff *diff;
    const LoopCopy *first, *end;
} LoopGroup;

static CostChange *row_of(const LoopGroup *group, const LoopCopy *copy) {
    return &group->diff->loops.items[copy->row];
}

/* Whether a row has samples on one side, and lacks the other. */
static bool is_lone(const CostChange *row, size_t side) {
    return row->sides[side] && row->sides[side]->weight > 0 && !row->sides[opposite_side(side)];
}

/* The line of the lone rows of a side; 0 if there are none, or they have several. */
static uint32_t only_lone_line(const LoopGroup *group, size_t side) {
    uint32_t line = 0;
    for (const LoopCopy *copy = group->first; copy < group->end; copy++) {
        const CostChange *row = row_of(group, copy);
        if (!is_lone(row, side)) continue;
        if (line && line != row->sides[side]->line) return 0;
        line = row->sides[side]->line;
    }
    return line;
}

static bool is_edited(const LoopGroup *group) {
    for (const LoopCopy *copy = group->first; copy < group->end; copy++)
        if (copy->is_edited) return true;
    return false;
}

/* The line that a lone loop has in the other build, or 0. A copy that was paired tells best.
 * Otherwise, if the file was edited and each build has just one lone loop, the one was rewritten
 * into the other. Last comes a loop at the same line that has no counterpart either. */
static uint32_t find_other_line(const LoopGroup *group, const strata_cost *lone, size_t side) {
    size_t other = opposite_side(side);
    uint32_t line =
        is_edited(group) && only_lone_line(group, side) ? only_lone_line(group, other) : 0;
    for (const LoopCopy *copy = group->first; copy < group->end; copy++) {
        const CostChange *row = row_of(group, copy);
        const strata_cost *own = row->sides[side], *found = row->sides[other];
        if (own && found && own->line == lone->line) return found->line;
        if (!line && !own && found && found->line == lone->line) line = found->line;
    }
    return line;
}

/* Moves each copy of a loop into one row, which is described by the hottest. The emptied rows have
 * no samples, and so will be dropped. */
static void sum_copies(const LoopGroup *group, CostChange *into, const uint32_t lines[SIDE_COUNT]) {
    strata_cost *hottest[SIDE_COUNT] = {0};
    double weights[SIDE_COUNT] = {0};
    size_t sampled[SIDE_COUNT] = {0};
    for (const LoopCopy *copy = group->first; copy < group->end; copy++)
        for (size_t side = 0; side < SIDE_COUNT; side++) {
            strata_cost **cost = &row_of(group, copy)->sides[side];
            if (!*cost || (*cost)->line != lines[side]) continue;
            weights[side] += (*cost)->weight;
            sampled[side] += (*cost)->weight > 0;
            if (!hottest[side] || (*cost)->weight > hottest[side]->weight) hottest[side] = *cost;
            *cost = NULL;
        }
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        into->sides[side] = hottest[side];
        if (!hottest[side]) continue;
        hottest[side]->weight = weights[side];
        into->public.name = hottest[side]->function->name;
        if (sampled[side] > 1) into->public.note = "with its other copies";
    }
}

static bool has_function(HotFunction *const *functions, size_t count, uint64_t key) {
    for (size_t i = 0; i < count; i++)
        if (source_function_key(functions[i]->public.linkage_name, functions[i]->public.file) ==
            key)
            return true;
    return false;
}

/* A loop took nothing in the other recording only if that has no samples in its function at all. */
static void leave_alone(const LoopGroup *group, const LoopCopy *copy, size_t side) {
    const Profile *other = group->diff->profiles[opposite_side(side)];
    if (copy->has_no_code &&
        !has_function(other->functions.items, other->functions.count, copy->function_key) &&
        !has_function(other->inlined.items, other->inlined.count, copy->function_key))
        return;
    strata_cost_change *change = &row_of(group, copy)->public;
    change->trend = STRATA_TREND_UNKNOWN;
    change->note =
        side == BEFORE ? "no such loop was found after" : "no such loop was found before";
}

static void settle_group(const LoopGroup *group) {
    for (const LoopCopy *copy = group->first; copy < group->end; copy++)
        for (size_t side = 0; side < SIDE_COUNT; side++) {
            CostChange *row = row_of(group, copy);
            if (!is_lone(row, side) || !row->sides[side]->line) continue;
            uint32_t lines[SIDE_COUNT];
            lines[side] = row->sides[side]->line;
            lines[opposite_side(side)] = find_other_line(group, row->sides[side], side);
            if (lines[opposite_side(side)]) sum_copies(group, row, lines);
        }
    for (const LoopCopy *copy = group->first; copy < group->end; copy++)
        for (size_t side = 0; side < SIDE_COUNT; side++)
            if (is_lone(row_of(group, copy), side)) leave_alone(group, copy, side);
}

static int compare_copies(const void *left, const void *right) {
    const LoopCopy *a = left, *b = right;
    return a->function_key != b->function_key ? COMPARE(a->function_key, b->function_key)
                                              : COMPARE(a->row, b->row);
}

void profile_diff_settle_loops(ProfileDiff *diff, LoopCopies *copies) {
    array_sort(copies, compare_copies);
    const LoopCopy *all = copies->items;
    for (size_t first = 0, end = 0; first < copies->count; first = end) {
        while (end < copies->count && all[end].function_key == all[first].function_key) end++;
        settle_group(&(LoopGroup){diff, all + first, all + end});
    }
}
