#include "render/palette.h"

static const char *token_color(Token token) {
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

const char *palette_span(const RowSpan *span) {
    static const char *const colors[SPAN_NOTE] = {
        [SPAN_ADDRESS] = COLOR_FAINT,   [SPAN_BYTES] = COLOR_FAINT,
        [SPAN_HEADING] = COLOR_HEADING, [SPAN_SUMMARY] = COLOR_FAINT,
        [SPAN_ASIDE] = COLOR_FAINT,     [SPAN_VARIABLES] = COLOR_FAINT,
        [SPAN_PLACE] = COLOR_PLACE,     [SPAN_QUOTE] = COLOR_SOURCE,
        [SPAN_SOURCE] = COLOR_SOURCE,   [SPAN_INLINED] = COLOR_INLINED,
        [SPAN_LOOP] = COLOR_LOOP,       [SPAN_LOOP_SUMMARY] = COLOR_LOOP,
        [SPAN_PASS] = COLOR_HEADING,
    };
    if (span->style == SPAN_TOKEN) return token_color(span->token);
    return span->style >= SPAN_NOTE ? palette_note((strata_note_kind)(span->style - SPAN_NOTE))
                                    : colors[span->style];
}

const char *palette_change(strata_row_kind kind) {
    return kind == STRATA_ROW_ADDED     ? COLOR_ADDED
           : kind == STRATA_ROW_REMOVED ? COLOR_REMOVED
                                        : NULL;
}
