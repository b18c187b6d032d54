#include "analysis/shares.h"

#include "analysis/graph.h"

/* The part of the samples that the blocks that are not hot may have between them. */
#define COLD_PART 0.01

double samples_of_lines(const Listing *listing, uint32_t first, uint32_t count) {
    double share = 0;
    for (uint32_t i = first; i < first + count; i++) share += listing->shares[STRATA_PART_LINE][i];
    return share;
}

/* Where the instructions have no shares, a block is as hot as its hottest source line. */
static double heat_of(const Listing *listing, uint32_t index, bool by_source) {
    if (!by_source) return listing->shares[STRATA_PART_BLOCK][index];
    const Block *block = &listing->blocks.items[index];
    double heat = 0;
    for (uint32_t i = block->first_line; i < block_end(block); i++)
        heat = MAX(heat, strata_listing_share(listing, STRATA_PART_POSITION,
                                              listing->lines.items[i].position));
    return heat;
}

static void find_heats(const Listing *listing, double *heats) {
    uint32_t block = 0;
    for (size_t i = 0; i < listing->sections.count; i = listing_next_function(listing, i)) {
        FunctionExtent function = listing_function_extent(listing, i);
        bool by_source = samples_of_lines(listing, function.first_line,
                                          function.end_line - function.first_line) <= 0;
        for (; block < listing->blocks.count &&
               listing->blocks.items[block].first_line < function.end_line;
             block++)
            heats[block] = heat_of(listing, block, by_source);
    }
}

static int compare_heats(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* Sorts `heats`. Blocks that are equally hot are all kept, or none is. */
static double least_hot(double *heats, size_t count) {
    qsort(heats, count, sizeof *heats, compare_heats);
    double total = 0, cold = 0;
    for (size_t i = 0; i < count; i++) total += heats[i];
    for (size_t i = 0; i < count; i++) {
        cold += heats[i];
        if (cold > COLD_PART * total) return heats[i];
    }
    return 0;
}

static void mark_with_loop_heads(Listing *listing, Block *block) {
    block->is_hot = true;
    for (uint32_t at = block->loop; at != STRATA_NONE; at = listing->loops.items[at].parent)
        listing->blocks.items[listing_block_at(listing, listing->loops.items[at].header)].is_hot =
            true;
}

bool samples_mark_hot_blocks(Listing *listing) {
    size_t count = listing->blocks.count;
    double *heats = calloc(2 * count + 1, sizeof *heats);
    if (!heats) return false;
    find_heats(listing, heats);
    double least = least_hot(memcpy(heats + count, heats, count * sizeof *heats), count);
    for (size_t i = 0; i < count; i++)
        if (heats[i] > 0 && heats[i] >= least)
            mark_with_loop_heads(listing, &listing->blocks.items[i]);
    free(heats);
    return true;
}
