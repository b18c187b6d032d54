#include "render/arrows.h"

/* The order in which arrows choose. The first get the lanes next to the text, and the last may find
 * none left. */
static int compare_priorities(const void *left, const void *right) {
    const Arrow *a = *(Arrow *const *)left, *b = *(Arrow *const *)right;
    int order = COMPARE(a->bottom - a->top, b->bottom - b->top);
    return order ? order : COMPARE(a->target, b->target);
}

static bool find_branches(ArrowLayout *layout, const FunctionLines *lines) {
    const Listing *listing = lines->listing;
    for (size_t i = listing_first_branch_from(listing, lines->first); i < listing->branches.count;
         i++) {
        uint32_t from = listing->branches.items[i].from, to = listing->branches.items[i].to;
        if (from - lines->first >= lines->count) break;
        if (to - lines->first >= lines->count || to == from || line_is_hidden(lines, from))
            continue;
        if (!array_push(&layout->branches, (ArrowBranch){from, to, STRATA_NONE})) return false;
    }
    return true;
}

static bool is_back_edge(const Listing *listing, const ArrowBranch *branch) {
    if (branch->to > branch->from) return false;
    const Loop *loop = strata_listing_loop(listing, listing_loop_at(listing, branch->to));
    return loop && branch->from <= loop->last_line;
}

/* Makes one arrow of all the branches to a line. */
static bool join_branches(ArrowLayout *layout, const FunctionLines *lines) {
    uint32_t *arrow_to = calloc(lines->count, sizeof *arrow_to); /* an index plus 1 */
    bool has_room = arrow_to && array_reserve(&layout->arrows, layout->branches.count);
    for (size_t i = 0; has_room && i < layout->branches.count; i++) {
        ArrowBranch *branch = &layout->branches.items[i];
        if (line_is_hidden(lines, branch->to)) continue;
        uint32_t *known = &arrow_to[branch->to - lines->first];
        if (*known == 0) {
            layout->arrows.items[layout->arrows.count++] =
                (Arrow){branch->to, MIN(branch->from, branch->to), .lane = NO_LANE};
            *known = (uint32_t)layout->arrows.count;
        }
        branch->arrow = *known - 1;
        Arrow *arrow = &layout->arrows.items[branch->arrow];
        arrow->bottom = MAX(branch->from, branch->to);
        arrow->repeats_loop |= is_back_edge(lines->listing, branch);
    }
    free(arrow_to);
    return has_room;
}

/* The lanes in use, a bit for each, as a segment tree: node `count + i` has those beside the
 * function's line i, and each node below `count` those of its two children. So an arrow that finds
 * no lane has not had to read all its lines. */
typedef struct {
    uint8_t *nodes;
    size_t first_line, count;
} LaneTree;

static size_t leaf_of(LaneTree tree, uint32_t line) {
    return tree.count + line - tree.first_line;
}

static unsigned lanes_taken(LaneTree tree, const Arrow *arrow) {
    unsigned taken = 0;
    for (size_t low = leaf_of(tree, arrow->top), end = leaf_of(tree, arrow->bottom) + 1; low < end;
         low /= 2, end /= 2) {
        if (low % 2) taken |= tree.nodes[low++];
        if (end % 2) taken |= tree.nodes[--end];
    }
    return taken;
}

static void take_innermost_lane(LaneTree tree, Arrow *arrow) {
    unsigned lane = (unsigned)__builtin_ctz(~lanes_taken(tree, arrow));
    if (lane >= MAX_LANES) return;
    arrow->lane = (uint8_t)lane;
    uint8_t bit = (uint8_t)(1U << lane);
    for (uint32_t line = arrow->top; line <= arrow->bottom; line++)
        for (size_t node = leaf_of(tree, line); node && !(tree.nodes[node] & bit); node /= 2)
            tree.nodes[node] |= bit;
}

/* False if a loop's arrow found no lane. */
static bool place_shortest_first(LaneTree tree, Arrow *const *order, size_t count) {
    bool loops_fit = true;
    for (size_t i = 0; i < count; i++) {
        if (order[i]->lane == NO_LANE) take_innermost_lane(tree, order[i]);
        loops_fit &= order[i]->lane != NO_LANE || !order[i]->repeats_loop;
    }
    return loops_fit;
}

/* Starts again with the loops' arrows alone, and moves them to the outermost lanes, so that the
 * shorter arrows which they enclose need not cross them. */
static void reserve_lanes_for_loops(LaneTree tree, Arrow *const *order, size_t count) {
    memset(tree.nodes, 0, 2 * tree.count);
    unsigned spare = MAX_LANES - 1;
    for (size_t i = 0; i < count; i++) {
        order[i]->lane = NO_LANE;
        if (order[i]->repeats_loop) take_innermost_lane(tree, order[i]);
        if (order[i]->lane != NO_LANE) spare = MIN(spare, MAX_LANES - 1U - order[i]->lane);
    }
    for (size_t i = 0; i < count; i++)
        if (order[i]->lane != NO_LANE) order[i]->lane = (uint8_t)(order[i]->lane + spare);
    for (size_t i = 0; i < 2 * tree.count; i++) tree.nodes[i] = (uint8_t)(tree.nodes[i] << spare);
}

static bool assign_lanes(ArrowLayout *layout, const FunctionLines *lines) {
    size_t count = layout->arrows.count;
    Arrow **order = (Arrow **)calloc(count + 1, sizeof *order);
    LaneTree tree = {calloc(lines->count, 2), lines->first, lines->count};
    bool has_room = order && tree.nodes;
    if (has_room) {
        for (size_t i = 0; i < count; i++) order[i] = &layout->arrows.items[i];
        qsort((void *)order, count, sizeof *order, compare_priorities);
    }
    if (has_room && !place_shortest_first(tree, order, count)) {
        reserve_lanes_for_loops(tree, order, count);
        place_shortest_first(tree, order, count);
    }
    layout->lane_count = 1;
    for (size_t i = 0; has_room && i < count; i++)
        if (order[i]->lane != NO_LANE)
            layout->lane_count = MAX(layout->lane_count, order[i]->lane + 1U);
    free((void *)order);
    free(tree.nodes);
    return has_room;
}

bool arrow_layout_find(ArrowLayout *layout, const FunctionLines *lines) {
    layout->arrows.count = layout->branches.count = layout->lane_count = 0;
    if (!find_branches(layout, lines)) return false;
    return layout->branches.count == 0 ||
           (join_branches(layout, lines) && assign_lanes(layout, lines));
}

void arrow_layout_deinit(ArrowLayout *layout) {
    array_deinit(&layout->arrows);
    array_deinit(&layout->branches);
}
