/* Scalar code uses a few packed instructions on single numbers, for fabs, negation, copysign and
 * popcount. They are told from vector code in that no whole vector of data is loaded or stored
 * near them, and are then counted as scalar. */
#include "analysis/passes.h"
#include "base/text/word_list.h"

#define IDIOM_MNEMONICS                                                                           \
    "{,v}{and,andn,or,xor,blendv}p{s,d} vp{and,andn,or,xor}{d,q} vpternlog{d,q} b{if,it,sl} cnt " \
    "addv uaddlv"
/* The loads and stores that feed an instruction are not far from it. */
#define FEEDING_DISTANCE 12

/* Whether a line loads or stores a whole vector that is neither a constant nor a spill. */
static bool moves_vector_data(const Listing *listing, uint32_t index) {
    const Line *line = &listing->lines.items[index];
    if (line->vector_bits < 128 || line->traits & (TRAIT_STACK_LOAD | TRAIT_STACK_STORE))
        return false;
    Str text = listing_text(listing, line);
    if (!str_contains(text, "[") && !str_contains(text, "(%")) return false;
    const Link *link =
        strata_listing_link(listing, (uint32_t)listing_first_link_from(listing, 0, index));
    return !link || link->line != index || link->definition_line == STRATA_NONE;
}

static bool is_scalar_idiom(const Listing *listing, const FunctionExtent *function,
                            uint32_t index) {
    const Line *line = &listing->lines.items[index];
    if (line->simd != STRATA_SIMD_PACKED || line->vector_bits > 128) return false;
    uint32_t first = index - MIN(index - function->first_line, FEEDING_DISTANCE);
    for (uint32_t i = first; i < MIN(index + FEEDING_DISTANCE, function->end_line); i++)
        if (moves_vector_data(listing, i)) return false;
    return pattern_matches(IDIOM_MNEMONICS, listing_split_line(listing, line, &(Str){0}));
}

static void make_scalar(Listing *listing, Line *line) {
    line->simd = STRATA_SIMD_SCALAR;
    line->vector_bits = 0;
    uint32_t count = 0;
    for (Token token = {0}; listing_next_token(listing, line, &count, &token);)
        if (token.simd)
            listing->tokens.items[line->first_token + count - 1].simd = STRATA_SIMD_SCALAR;
}

void find_scalar_idioms(Listing *listing, const FunctionExtent *function) {
    for (uint32_t i = function->first_line; i < function->end_line; i++)
        if (is_scalar_idiom(listing, function, i)) make_scalar(listing, &listing->lines.items[i]);
}
