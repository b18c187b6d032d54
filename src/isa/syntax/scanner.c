/* Comments, quotations, numbers and labels. */
#include "isa/syntax/scanner.h"

void scan_open_comment(Scanner *scanner, const char *at) {
    size_t close = str_find(str_between(at, scanner->end), STR("*/"));
    scanner->in_comment = close == STR_NONE;
    const char *end = scanner->in_comment ? scanner->end : at + close + 2;
    if (end > scanner->at) scanner_emit(scanner, STRATA_TOKEN_COMMENT, end);
}

bool scan_comment(Scanner *scanner) {
    char next = scanner_peek(scanner, scanner->at + 1);
    if (*scanner->at != '/' || next == '/')
        scanner_emit(scanner, STRATA_TOKEN_COMMENT, scanner->end);
    else if (next == '*') scan_open_comment(scanner, scanner->at + 2);
    else return false;
    return true;
}

const char *scanner_quoted_end(const Scanner *scanner, const char *at, bool backslash_escapes) {
    char quote = *at++;
    while (at < scanner->end) {
        char c = *at++;
        if (c == quote) break;
        if (c == '\\' && backslash_escapes && at < scanner->end) at++;
    }
    return at;
}

static bool follows_value(const Scanner *scanner, const char *at) {
    return at > scanner->line &&
           (scanner_is(scanner, at - 1, CLASS_NAME) || at[-1] == ')' || at[-1] == ']') &&
           at[-1] != '$';
}

/* number = [ "-" ] digit { letter | digit | "_" | "." | exponent-sign } */
const char *scanner_number_end(const Scanner *scanner, const char *at) {
    if (scanner_peek(scanner, at) == '-' && !follows_value(scanner, at)) at++;
    if (!is_digit(scanner_peek(scanner, at))) return NULL;
    char exponent = to_lower(scanner_peek(scanner, at + 1)) == 'x' ? 'p' : 'e';
    for (at++; at < scanner->end; at++) {
        char c = *at;
        bool sign = (c == '+' || c == '-') && to_lower(at[-1]) == exponent;
        if (!is_digit(c) && !is_letter(c) && c != '_' && c != '.' && !sign) break;
    }
    return at;
}

const char *scanner_label_colon(const Scanner *scanner, const char *name_end) {
    const char *colon = scanner_skip(scanner, name_end, CLASS_BLANK);
    if (scanner_peek(scanner, colon) != ':') return NULL;
    /* A colon after a blank may open an operand, as in `.word :lower16:x`. Nor does `::` end a
     * label: it marks a scope. */
    if (colon > name_end && scanner_is(scanner, colon + 1, CLASS_NAME)) return NULL;
    return scanner_peek(scanner, colon + 1) == ':' ? NULL : colon;
}

bool scan_label(Scanner *scanner, const char *name_end) {
    const char *colon = scanner_label_colon(scanner, name_end);
    if (!colon || name_end == scanner->at) return false;
    Str name = str_between(scanner->at, name_end);
    scanner_emit(scanner, local_label_kind(name, STRATA_TOKEN_LABEL), name_end);
    scan_space(scanner);
    scanner_emit(scanner, STRATA_TOKEN_MISC, colon + 1);
    return true;
}

static bool is_numbered(Str name, const char *prefix) {
    if (!str_consume(&name, prefix)) return false;
    for (size_t i = 0; i < name.size; i++)
        if (!is_digit(name.data[i])) return false;
    return true;
}

TokenKind local_label_kind(Str name, TokenKind otherwise) {
    if (name.size < 2 || name.data[0] != '.' || name.data[1] != 'L') return otherwise;
    if (name.size == 2 || to_lower(name.data[2]) != 'f') return STRATA_TOKEN_LABEL;
    if (is_numbered(name, ".Lfunc_begin") || is_numbered(name, ".LFB"))
        return STRATA_TOKEN_FUNCTION_BEGIN;
    if (is_numbered(name, ".Lfunc_end") || is_numbered(name, ".LFE"))
        return STRATA_TOKEN_FUNCTION_END;
    return STRATA_TOKEN_LABEL;
}

TokenKind scanner_directive_kind(const Scanner *scanner, Str name) {
    if (name.size < 2 || name.data[0] != '.') return STRATA_TOKEN_MISC;
    const Word *word = scanner_find(scanner, PLACE_DIRECTIVE, name);
    if (word) return word->kind;
    return name.data[1] == 'L' ? STRATA_TOKEN_MISC : STRATA_TOKEN_DIRECTIVE;
}
