/* Carries samples from the code that ran to a fresh compile of it, instruction by instruction. */
#include "analysis/samples.h"

/* The next instruction at or after `index` that does something, or `end`. */
static uint32_t next_instruction(const Listing *listing, uint32_t index, uint32_t end) {
    for (; index < end; index++) {
        const Line *line = &listing->lines.items[index];
        if (line->flags & LINE_MACHINE && !(line->traits & TRAIT_PADDING)) break;
    }
    return index;
}

static uint32_t function_end(const Listing *listing, size_t section) {
    const Section *last = &listing->sections.items[listing_next_function(listing, section) - 1];
    return last->first_line + last->line_count;
}

/* What of an instruction's text is the same in every syntax. */
typedef struct {
    uint64_t registers; /* a bit for each family */
    bool is_avx;
} InstructionTraits;

static InstructionTraits traits_of(const Listing *listing, const Line *line) {
    InstructionTraits traits = {0};
    uint32_t number = 0;
    for (Token token = {0}; listing_next_token(listing, line, &number, &token);) {
        if (token.family) traits.registers |= 1ULL << token.family % 64;
        if (kind_is_mnemonic(token.kind))
            traits.is_avx |= str_starts_with(token_text(listing_text(listing, line), token), "v");
    }
    return traits;
}

/* A compiler and a disassembler spell one instruction differently, so these go by what it does. */
static bool is_same_instruction(const Listing *ours, const Line *a, const Listing *ran,
                                const Line *b) {
    InstructionTraits left = traits_of(ours, a), right = traits_of(ran, b);
    /* One may spell out a register that the other implies. */
    uint64_t common = left.registers & right.registers;
    return (common == left.registers || common == right.registers) && left.is_avx == right.is_avx &&
           a->flow == b->flow && a->simd == b->simd && a->vector_bits == b->vector_bits;
}

bool samples_copy_if_same_code(Listing *ours, size_t section, const Listing *ran) {
    uint32_t first = ours->sections.items[section].first_line, end = function_end(ours, section);
    uint32_t at = next_instruction(ours, first, end), ran_at = 0,
             ran_end = (uint32_t)ran->lines.count;
    double *shares = ours->shares[STRATA_PART_LINE];
    for (; at < end; at = next_instruction(ours, at + 1, end)) {
        uint32_t match = next_instruction(ran, ran_at, ran_end);
        if (match == ran_end ||
            !is_same_instruction(ours, &ours->lines.items[at], ran, &ran->lines.items[match]))
            break;
        shares[at] = samples_of_lines(ran, ran_at, match + 1 - ran_at);
        ran_at = match + 1;
    }
    if (at == end && next_instruction(ran, ran_at, ran_end) == ran_end) return true;
    memset(shares + first, 0, (end - first) * sizeof *shares);
    return false;
}
