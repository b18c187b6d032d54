#include "reports/diff/shape/shared_constants.h"

#include "base/text/word_set.h"

/* Whether its memory operand is the label itself, with no offset or index. */
static bool names_label_alone(const Listing *listing, const Line *line) {
    Str text = listing_text(listing, line);
    bool is_from_pc = false;
    uint32_t index = 0;
    for (Token token = {0}; listing_next_token(listing, line, &index, &token);) {
        if (token.kind == STRATA_TOKEN_NUMBER) return false;
        is_from_pc |= word_matches(token_text(text, token), "rip %rip");
    }
    return is_from_pc;
}

uint8_t line_words_read(const Listing *listing, const Line *line) {
    if (!syntax_is_x86(listing->syntax) || line->kind != STRATA_LINE_INSTRUCTION ||
        line->encoding != STRATA_NONE)
        return READS_ANY_WORDS;
    Str operands, mnemonic = listing_split_line(listing, line, &operands);
    /* These end as a scalar operation does, but are packed, or read another type. */
    if (word_matches(mnemonic, "p* vp* cvt* vcvt*") || !names_label_alone(listing, line))
        return READS_ANY_WORDS;
    return str_ends_with(mnemonic, "ss") ? 1 : str_ends_with(mnemonic, "sd") ? 2 : READS_ANY_WORDS;
}
