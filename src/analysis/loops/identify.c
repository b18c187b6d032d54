/* Gives each loop of a function its kind, its statement and its role. */
#include "analysis/loops/loops.h"
#include "analysis/passes.h"

const char *loop_role_name(strata_loop_role role) {
    static const char *const names[] = {NULL, "vector body", "remainder", "scalar version"};
    return names[role];
}

/* Nothing is used as evidence yet. */
uint32_t loop_elements(const Listing *listing, uint32_t loop) {
    (void)listing;
    (void)loop;
    return 0;
}

static bool share_a_line(const Position *a, const Position *b) {
    return a && b && a->file == b->file && a->line == b->line && a->caller == b->caller;
}

bool identify_loops(Analyzer *analyzer, Graph graph, size_t first_loop) {
    (void)graph;
    Listing *listing = analyzer->listing;
    Loop *loops = listing->loops.items;
    for (uint32_t i = (uint32_t)first_loop; i < listing->loops.count; i++) {
        Loop *loop = &loops[i];
        loop->kind = loop_kind_of_blocks(listing, i, NULL, NULL);
        loop->statement = loop->position;
        if (loop_is_vector(loop)) loop->role = STRATA_ROLE_VECTOR_BODY;
        if (i == first_loop || !share_a_line(strata_listing_position(listing, loop->position),
                                             strata_listing_position(listing, loop[-1].statement)))
            continue;
        loop->statement = loop[-1].statement;
        if (loop[-1].role != STRATA_ROLE_VECTOR_BODY) continue;
        loop->role = STRATA_ROLE_REMAINDER;
        loop->remainder_of = i - 1;
    }
    return true;
}
