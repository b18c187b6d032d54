/* Scalar code uses a few packed instructions on single numbers, for fabs, negation, copysign and
 * popcount. They are told from vector code in that no whole vector of data is loaded or stored
 * near them, and no other packed arithmetic uses their result. They are then counted as scalar. */
#include "analysis/passes.h"
#include "base/text/patterns.h"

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

static bool has_idiom_mnemonic(const Listing *listing, const Line *line) {
    return pattern_matches(IDIOM_MNEMONICS, listing_split_line(listing, line, &(Str){0}));
}

static bool share_register(const Listing *listing, const Line *line, const Line *other) {
    uint32_t i = 0;
    for (Token own = {0}; listing_next_token(listing, line, &i, &own);) {
        uint32_t k = 0;
        for (Token token = {0}; own.family && listing_next_token(listing, other, &k, &token);)
            if (token.family == own.family) return true;
    }
    return false;
}

/* Vectors may be filled from narrow loads, or from no memory at all. */
static bool feeds_packed_arithmetic(const Listing *listing, uint32_t index, uint32_t end) {
    const Line *line = &listing->lines.items[index];
    for (const Line *next = line + 1; next < listing->lines.items + end; next++) {
        if (next->kind != STRATA_LINE_INSTRUCTION) continue;
        if (next->flow != FLOW_NEXT || next->flags & LINE_CALLS) break;
        if (!next->simd || !share_register(listing, line, next)) continue;
        if (next->simd == STRATA_SIMD_SCALAR) break;
        if (next->simd == STRATA_SIMD_PACKED && !has_idiom_mnemonic(listing, next)) return true;
    }
    return false;
}

static bool is_scalar_idiom(const Listing *listing, const FunctionExtent *function,
                            uint32_t index) {
    const Line *line = &listing->lines.items[index];
    if (line->simd != STRATA_SIMD_PACKED || line->vector_bits > 128) return false;
    uint32_t first = index - MIN(index - function->first_line, FEEDING_DISTANCE);
    uint32_t end = MIN(index + FEEDING_DISTANCE, function->end_line);
    for (uint32_t i = first; i < end; i++)
        if (moves_vector_data(listing, i)) return false;
    return has_idiom_mnemonic(listing, line) && !feeds_packed_arithmetic(listing, index, end);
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
