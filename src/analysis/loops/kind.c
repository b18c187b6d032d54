/* Tells a vector loop from a scalar one by its instructions. */
#include "analysis/graph.h"
#include "analysis/loops/loops.h"

const char *loop_kind_name(strata_loop_kind kind) {
    static const char *const names[] = {"scalar", "packed", "vector moves"};
    return names[kind];
}

strata_loop_kind loop_kind_of_blocks(const Listing *listing, uint32_t loop, const bool *is_chosen,
                                     uint32_t *vector_bits) {
    const Loop *whole = &listing->loops.items[loop];
    uint32_t instructions = 0, packed = 0, scalar = 0, moves = 0, bits = 0;
    for (uint32_t b = listing_block_at(listing, whole->first_line);
         b < listing->blocks.count && listing->blocks.items[b].first_line <= whole->last_line;
         b++) {
        const Block *block = &listing->blocks.items[b];
        if (block->loop != loop || (is_chosen && !is_chosen[b])) continue;
        for (uint32_t i = block->first_line; i < block_end(block); i++) {
            const Line *line = &listing->lines.items[i];
            if (!line_is_counted(line)) continue;
            instructions++;
            packed += line->simd == STRATA_SIMD_PACKED;
            scalar += line->simd == STRATA_SIMD_SCALAR;
            moves += line->vector_bits != 0;
            bits = MAX(bits, line->vector_bits);
        }
    }
    strata_loop_kind kind = packed ? STRATA_LOOP_PACKED
                            : moves && 4 * moves >= instructions && !scalar
                                ? STRATA_LOOP_VECTOR_MOVES
                                : STRATA_LOOP_SCALAR;
    if (vector_bits) *vector_bits = kind == STRATA_LOOP_SCALAR ? 0 : bits;
    return kind;
}
