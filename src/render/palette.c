#include "render/palette.h"

const char *palette_token(Token token) {
    static const char *const simd[] = {
        [STRATA_SIMD_PACKED] = "\033[1;32m",
        [STRATA_SIMD_SCALAR] = "\033[1;33m",
        [STRATA_SIMD_INFRASTRUCTURE] = "\033[1;36m",
    };
    static const char *const kinds[STRATA_TOKEN_NEWLINE + 1] = {
        [STRATA_TOKEN_DIRECTIVE] = COLOR_FAINT,    [STRATA_TOKEN_DATA_DIRECTIVE] = "\033[34m",
        [STRATA_TOKEN_SOURCE_FILE] = COLOR_FAINT,  [STRATA_TOKEN_SOURCE_LOCATION] = COLOR_FAINT,
        [STRATA_TOKEN_LABEL] = "\033[33m",         [STRATA_TOKEN_FUNCTION_BEGIN] = COLOR_FAINT,
        [STRATA_TOKEN_FUNCTION_END] = COLOR_FAINT, [STRATA_TOKEN_QUALIFIER] = COLOR_FAINT,
        [STRATA_TOKEN_INSTRUCTION] = "\033[94m",   [STRATA_TOKEN_CALL] = "\033[1;35m",
        [STRATA_TOKEN_BRANCH] = "\033[91m",        [STRATA_TOKEN_JUMP] = "\033[31m",
        [STRATA_TOKEN_RETURN] = "\033[1;31m",      [STRATA_TOKEN_REGISTER] = "\033[36m",
        [STRATA_TOKEN_NUMBER] = "\033[35m",        [STRATA_TOKEN_STRING] = "\033[32m",
        [STRATA_TOKEN_COMMENT] = COLOR_FAINT,
    };
    return token.kind == STRATA_TOKEN_SIMD ? simd[token.simd] : kinds[token.kind];
}

const char *palette_note(strata_note_kind kind) {
    static const char *const colors[] = {
        [STRATA_NOTE_PLAIN] = "\033[36m",
        [STRATA_NOTE_PASSED] = "\033[32m",
        [STRATA_NOTE_MISSED] = "\033[31m",
        [STRATA_NOTE_ANALYSIS] = "\033[33m",
    };
    return colors[kind];
}

void paint_line(Buffer *out, const Listing *listing, const Line *line) {
    Str text = listing_text(listing, line);
    bool is_added = str_starts_with(text, "+");
    if (listing->view == STRATA_VIEW_PASSES && (is_added || str_starts_with(text, "-"))) {
        paint(out, is_added ? "\033[32m" : "\033[31m", text);
        return;
    }
    uint32_t index = 0;
    for (Token token = {0}; listing_next_token(listing, line, &index, &token);)
        paint(out, palette_token(token), token_text(text, token));
}
