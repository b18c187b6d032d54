/* Collects what producers know of the flow of control. */
#include "listing/internal.h"

/* The cases grow as the number of jumps times the number of entries, so they have a limit. */
#define MAX_TABLE_CASES ((size_t)1 << 22)

void listing_flag_line(Listing *listing, uint32_t line, unsigned flags) {
    if (line < listing->lines.count) listing->lines.items[line].flags |= (uint8_t)flags;
}

void listing_start_block(Listing *listing, uint32_t line, bool is_fallen_into) {
    listing_flag_line(listing, line, LINE_STARTS_BLOCK | (is_fallen_into ? LINE_FALLEN_INTO : 0));
}

void listing_add_branch(Listing *listing, uint32_t from, uint32_t to, strata_edge_kind kind) {
    if (from >= listing->lines.count) return;
    Line *line = &listing->lines.items[from];
    if (to >= listing->lines.count) line->flags |= LINE_UNKNOWN_TARGETS;
    else if (builder_push(listing->builder, &listing->branches, (Branch){from, to, kind}) &&
             line->target == STRATA_NONE)
        line->target = to;
}

bool listing_add_table_case(Listing *listing, uint32_t jump, uint32_t target) {
    if (jump >= listing->lines.count || target >= listing->lines.count) return true;
    if (listing->table_cases.count < MAX_TABLE_CASES)
        return builder_push(listing->builder, &listing->table_cases,
                            (Branch){jump, target, STRATA_EDGE_CASE});
    listing_flag_line(listing, jump, LINE_UNKNOWN_TARGETS);
    return false;
}

void listing_add_handler(Listing *listing, uint32_t line, uint32_t landing_pad, Str action) {
    if (line >= listing->lines.count) return;
    const char *last = listing->handlers.count ? array_last(&listing->handlers)->action : NULL;
    CallHandler handler = {line, landing_pad, NULL};
    if (action.size)
        handler.action =
            str_equal(str_of(last), action) ? last : arena_text(&listing->arena, action);
    builder_check(listing->builder,
                  !listing->arena.failed && array_push(&listing->handlers, handler));
}

static int compare_branches(const void *left, const void *right) {
    const Branch *a = left, *b = right;
    if (a->from != b->from) return COMPARE(a->from, b->from);
    return a->to != b->to ? COMPARE(a->to, b->to) : COMPARE(b->kind, a->kind);
}

/* Most producers add their branches in order, so there is seldom anything to do. */
static void sort_branches(BranchArray *branches) {
    size_t sorted = 1;
    while (sorted < branches->count &&
           branches->items[sorted - 1].from <= branches->items[sorted].from)
        sorted++;
    if (sorted < branches->count) array_sort(branches, compare_branches);
}

void builder_finish_branches(ListingBuilder *builder) {
    sort_branches(&builder->listing->branches);
    sort_branches(&builder->listing->table_cases);
}
