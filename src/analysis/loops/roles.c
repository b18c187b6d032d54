/* Finds the part that each of a statement's loops plays.
 *
 * A remainder does less in a pass than another loop of its statement, and runs straight after that
 * one, or straight before it as some unrollers have it. A scalar version is on a path of its own.
 */
#include "analysis/loops/function.h"
#include "analysis/loops/loops.h"

/* A remainder is never further than this many blocks from its loop. */
#define MAX_SEARCHED_BLOCKS 1024
/* Each pair of them is compared. Only generated code has more. */
#define MAX_LOOPS_OF_STATEMENT 256

const char *loop_role_name(strata_loop_role role) {
    static const char *const names[] = {NULL, "vector body", "remainder", "scalar version"};
    return names[role];
}

/* The narrowest that a vectoriser tries first. */
#define FULL_VECTOR_BITS 128

typedef enum { VECTORS_NONE, VECTORS_PARTLY_FILLED, VECTORS_FULL } VectorUse;

/* How much one pass through a loop does. */
typedef struct {
    uint32_t loop;
    VectorUse vectors;
    uint64_t vector_bits; /* of all its vector instructions together */
    uint32_t instructions, positions;
} PassSize;

typedef struct {
    FunctionLoops *loops;
    ARRAY(PassSize) sizes; /* of the loops of one statement, the largest first */
    Map seen;              /* positions or blocks */
    ARRAY(uint32_t) blocks;
    ARRAY(uint32_t) followers;
    bool failed;
} RoleFinder;

static bool is_new(RoleFinder *finder, uint32_t key) {
    bool added = false;
    finder->failed |= !map_insert(&finder->seen, key, &added);
    return added;
}

static VectorUse vector_use_of(const FunctionLoops *loops, uint32_t loop) {
    if (!loop_is_vector(&loops->listing->loops.items[loop])) return VECTORS_NONE;
    return loop_moves_less_than(loops, loop, FULL_VECTOR_BITS) ? VECTORS_PARTLY_FILLED
                                                               : VECTORS_FULL;
}

static PassSize measure(RoleFinder *finder, uint32_t loop) {
    const Listing *listing = finder->loops->listing;
    PassSize size = {loop, .vectors = vector_use_of(finder->loops, loop)};
    map_clear(&finder->seen);
    for (LoopLines own = loop_lines(finder->loops, loop); loop_lines_next(&own);) {
        if (!line_is_counted(own.line)) continue;
        size.instructions++;
        size.positions += is_new(finder, own.line->position);
        if (line_does_vector_work(listing, own.line)) size.vector_bits += own.line->vector_bits;
    }
    return size;
}

static int compare_sizes(const void *left, const void *right) {
    const PassSize *a = left, *b = right;
    if (a->vectors != b->vectors) return COMPARE(b->vectors, a->vectors);
    if (a->vectors && a->vector_bits != b->vector_bits)
        return COMPARE(b->vector_bits, a->vector_bits);
    return a->instructions != b->instructions ? COMPARE(b->instructions, a->instructions)
                                              : COMPARE(a->loop, b->loop);
}

/* An unrolled loop has more instructions from no more of the source. One that was split at some
 * iteration has different code in each part. */
static bool does_less(const PassSize *less, const PassSize *more) {
    if (less->vectors != more->vectors) return less->vectors < more->vectors;
    if (more->vectors) return 4 * less->vector_bits <= 3 * more->vector_bits;
    return 4 * (uint64_t)less->instructions <= 3 * (uint64_t)more->instructions &&
           2 * (uint64_t)more->positions <= 3 * (uint64_t)less->positions + 2;
}

static void add_successors(RoleFinder *finder, uint32_t block) {
    const Block *from = &finder->loops->graph.blocks[block];
    for (uint32_t i = 0; i < from->successor_count; i++)
        if (is_new(finder, from->successors[i].block))
            finder->failed |= !array_push(&finder->blocks, from->successors[i].block);
}

/* Finds the loops of the same statement that control goes on to, before any other loop of that
 * statement and before the loop around them repeats. */
static void find_followers(RoleFinder *finder, uint32_t loop) {
    const FunctionLoops *loops = finder->loops;
    const Listing *listing = loops->listing;
    const Loop *all = listing->loops.items;
    uint32_t parent = all[loop].parent;
    map_clear(&finder->seen);
    finder->blocks.count = finder->followers.count = 0;
    add_successors(finder, listing_block_at(listing, all[loop].header));
    for (size_t i = 0; i < MIN(finder->blocks.count, MAX_SEARCHED_BLOCKS); i++) {
        const Block *block = &loops->graph.blocks[finder->blocks.items[i]];
        if (parent != STRATA_NONE &&
            (block->first_line == all[parent].header || !loop_holds(listing, parent, block->loop)))
            continue;
        if (block->loop == parent || loop_holds(listing, loop, block->loop))
            add_successors(finder, finder->blocks.items[i]);
        else if (all[block->loop].statement == all[loop].statement)
            finder->failed |= !array_push(&finder->followers, block->loop);
    }
}

static bool follows(const RoleFinder *finder, uint32_t loop) {
    for (size_t i = 0; i < finder->followers.count; i++)
        if (finder->followers.items[i] == loop) return true;
    return false;
}

static void make_remainder(Loop *all, uint32_t loop, uint32_t of) {
    all[loop].role = STRATA_ROLE_REMAINDER;
    all[loop].remainder_of = all[of].remainder_of == STRATA_NONE ? of : all[of].remainder_of;
}

/* Those that run after a larger loop are found first, since one of them may also lead on to the
 * next copy of that loop. */
static void find_remainders(RoleFinder *finder) {
    Loop *all = finder->loops->listing->loops.items;
    const PassSize *sizes = finder->sizes.items;
    for (size_t i = 0; i < finder->sizes.count; i++) {
        find_followers(finder, sizes[i].loop);
        uint32_t root = all[sizes[i].loop].remainder_of;
        for (size_t j = i + 1; j < finder->sizes.count && finder->followers.count; j++)
            if (all[sizes[j].loop].role != STRATA_ROLE_REMAINDER && sizes[j].loop != root &&
                does_less(&sizes[j], &sizes[i]) && follows(finder, sizes[j].loop))
                make_remainder(all, sizes[j].loop, sizes[i].loop);
    }
}

/* LLVM runs the odd iterations of an unrolled loop first, and gcc may run some to align a vector
 * loop. A loop that follows one of those is in the same case. */
static void find_prologues(RoleFinder *finder) {
    Loop *all = finder->loops->listing->loops.items;
    const PassSize *sizes = finder->sizes.items;
    for (size_t i = 1; i < finder->sizes.count; i++) {
        find_followers(finder, sizes[i].loop);
        for (size_t j = 0; j < i && finder->followers.count; j++) {
            Loop *first = &all[sizes[i].loop], *second = &all[sizes[j].loop];
            if (!does_less(&sizes[i], &sizes[j]) || !follows(finder, sizes[j].loop)) continue;
            if (first->role != STRATA_ROLE_REMAINDER)
                make_remainder(all, sizes[i].loop, sizes[j].loop);
            else if (second->role == STRATA_ROLE_PLAIN && loop_is_vector(&all[first->remainder_of]))
                make_remainder(all, sizes[j].loop, sizes[i].loop);
        }
    }
}

/* Whether a loop is beside one that makes more use of vectors, and not around it or in it. A scalar
 * version may use vectors within one iteration, but then has no remainder. */
static bool is_scalar_version(const RoleFinder *finder, const PassSize *size) {
    const Listing *listing = finder->loops->listing;
    const PassSize *sizes = finder->sizes.items;
    uint32_t loop = size->loop;
    for (size_t i = 0; size->vectors && i < finder->sizes.count; i++)
        if (listing->loops.items[sizes[i].loop].remainder_of == loop) return false;
    for (size_t i = 0; i < finder->sizes.count && sizes[i].vectors > size->vectors; i++) {
        uint32_t other = sizes[i].loop;
        if (size->vectors && !details_of(finder->loops, other)->has_vector_data) continue;
        if (!loop_holds(listing, loop, other) && !loop_holds(listing, other, loop)) return true;
    }
    return false;
}

static void assign_roles(RoleFinder *finder, uint32_t first) {
    FunctionLoops *loops = finder->loops;
    finder->sizes.count = 0;
    for (uint32_t at = first; at != STRATA_NONE; at = details_of(loops, at)->next_of_scope)
        finder->failed |= !array_push(&finder->sizes, measure(finder, at));
    if (finder->sizes.count > MAX_LOOPS_OF_STATEMENT) {
        listing_add_late_note(
            loops->listing, first, NULL,
            "its statement has over %d loops, so remainders and scalar versions are not marked",
            MAX_LOOPS_OF_STATEMENT);
        return;
    }
    array_sort(&finder->sizes, compare_sizes);
    find_remainders(finder);
    find_prologues(finder);
    Loop *all = loops->listing->loops.items;
    for (size_t i = 0; i < finder->sizes.count; i++) {
        Loop *loop = &all[finder->sizes.items[i].loop];
        if (loop->role != STRATA_ROLE_REMAINDER &&
            is_scalar_version(finder, &finder->sizes.items[i]))
            loop->role = STRATA_ROLE_SCALAR_VERSION;
        while (loop->remainder_of != STRATA_NONE &&
               all[loop->remainder_of].remainder_of != STRATA_NONE)
            loop->remainder_of = all[loop->remainder_of].remainder_of;
    }
}

bool find_loop_roles(FunctionLoops *loops) {
    Loop *all = loops->listing->loops.items;
    for (uint32_t i = loops->first; i < loops->end; i++)
        if (loop_is_vector(&all[i])) all[i].role = STRATA_ROLE_VECTOR_BODY;
    RoleFinder finder = {.loops = loops};
    for (uint32_t i = loops->first; i < loops->end && !finder.failed; i++) {
        const LoopDetails *details = details_of(loops, i);
        if (all[i].summary && details->next_of_scope != STRATA_NONE &&
            first_loop_of_scope(loops, details->scope) == i)
            assign_roles(&finder, i);
    }
    array_deinit(&finder.sizes);
    map_deinit(&finder.seen);
    array_deinit(&finder.blocks);
    array_deinit(&finder.followers);
    return !finder.failed;
}
