/* The text ends in a NUL, so it is always safe to look one character ahead. */
#include "analysis/loops/lexer.h"

#include "base/text/word_set.h"

static bool is_in_word(char c) {
    return is_letter(c) || is_digit(c) || c == '_' || c == '$' || c & 0x80;
}

static Str rest_of(const SourceLexer *lexer) {
    return str_between(lexer->at, lexer->end);
}

/* Passes one character, and says whether it ended a line. */
static inline bool step(SourceLexer *lexer) {
    if (lexer->at == lexer->end) return true;
    char c = *lexer->at++;
    if (c != '\n' && (c != '\r' || *lexer->at == '\n')) return false;
    lexer->line++;
    lexer->line_start = lexer->at;
    return true;
}

/* Passes everything up to `closer`, and that too. */
static void skip_past(SourceLexer *lexer, Str closer) {
    size_t found = str_find(rest_of(lexer), closer);
    const char *end = found == STR_NONE ? lexer->end : lexer->at + found + closer.size;
    while (lexer->at < end) step(lexer);
}

static void skip_escaped(SourceLexer *lexer) {
    lexer->at++;
    lexer->at += lexer->at[0] == '\r' && lexer->at[1] == '\n';
    step(lexer);
}

static void skip_line_comment(SourceLexer *lexer) {
    while (lexer->at < lexer->end && *lexer->at != '\n' && *lexer->at != '\r')
        if (*lexer->at == '\\' && lexer->grammar == GRAMMAR_C) skip_escaped(lexer);
        else lexer->at++;
}

/* Rust's comments nest. */
static void skip_block_comment(SourceLexer *lexer) {
    lexer->at += 2;
    for (size_t depth = 1; depth && lexer->at < lexer->end;) {
        bool closes = lexer->at[0] == '*' && lexer->at[1] == '/';
        bool opens = lexer->at[0] == '/' && lexer->at[1] == '*' && lexer->grammar == GRAMMAR_RUST;
        depth = depth + opens - closes;
        if (opens || closes) lexer->at += 2;
        else step(lexer);
    }
}

static bool skip_comment(SourceLexer *lexer) {
    if (lexer->at[0] != '/' || (lexer->at[1] != '/' && lexer->at[1] != '*')) return false;
    if (lexer->at[1] == '/') skip_line_comment(lexer);
    else skip_block_comment(lexer);
    return true;
}

/* A quote that is never closed, as in prose under #if 0, ends with its line. */
static void skip_quoted(SourceLexer *lexer) {
    char quote = *lexer->at++;
    bool spans_lines = lexer->grammar == GRAMMAR_RUST && quote == '"';
    while (lexer->at < lexer->end && *lexer->at != quote) {
        if (!spans_lines && (*lexer->at == '\n' || *lexer->at == '\r')) return;
        if (*lexer->at == '\\') skip_escaped(lexer);
        else step(lexer);
    }
    step(lexer);
}

/* ---- The preprocessor ---- */

static Str take_word(SourceLexer *lexer) {
    const char *start = lexer->at;
    while (is_in_word(*lexer->at)) lexer->at++;
    return str_between(start, lexer->at);
}

static void skip_blanks(SourceLexer *lexer) {
    while (*lexer->at == ' ' || *lexer->at == '\t') lexer->at++;
}

static void skip_rest_of_line(SourceLexer *lexer) {
    while (lexer->at < lexer->end) {
        if (*lexer->at == '\\') skip_escaped(lexer);
        else if (*lexer->at == '"' || *lexer->at == '\'') skip_quoted(lexer);
        else if (!skip_comment(lexer) && step(lexer)) return;
    }
}

/* The name of the directive on a line, if it has one. */
static Str take_directive(SourceLexer *lexer) {
    skip_blanks(lexer);
    if (*lexer->at != '#') return (Str){0};
    lexer->at++;
    skip_blanks(lexer);
    return take_word(lexer);
}

/* Passes lines up to the #endif of the conditional that it is in, or with `stops_at_else` up to its
 * next branch. False if it was the #endif. */
static bool skip_branch(SourceLexer *lexer, bool stops_at_else) {
    for (size_t depth = 0; lexer->at < lexer->end;) {
        skip_rest_of_line(lexer);
        Str name = take_directive(lexer);
        if (str_starts_with(name, "if")) depth++;
        else if (str_is(name, "endif") && depth-- == 0) return false;
        else if (stops_at_else && depth == 0 && str_starts_with(name, "el")) return true;
    }
    return false;
}

/* We don't know which branch of a conditional was compiled, so all are read. But branches that each
 * open a bracket for what follows them would open it twice, so of those only the first is. */
static void skip_directive(SourceLexer *lexer) {
    Str name = take_directive(lexer);
    skip_blanks(lexer);
    uint32_t open = lexer->conditionals;
    if (str_starts_with(name, "if")) {
        bool is_off = str_is(name, "if") && lexer->at[0] == '0' && is_space(lexer->at[1]);
        if (open < MOST_CONDITIONALS) lexer->depth_at_if[open] = lexer->depth;
        if (!is_off || skip_branch(lexer, true)) lexer->conditionals++;
    } else if (open && str_is(name, "endif")) {
        lexer->conditionals--;
    } else if (open && open <= MOST_CONDITIONALS && word_matches(name, "else elif*") &&
               lexer->depth != lexer->depth_at_if[open - 1]) {
        skip_branch(lexer, false);
        lexer->conditionals--;
    }
    skip_rest_of_line(lexer);
}

/* ---- Lexemes ---- */

static void skip_space(SourceLexer *lexer) {
    for (;;) {
        skip_blanks(lexer);
        char c = *lexer->at;
        if (lexer->at == lexer->end) return;
        if (is_space(c) || c == '\\' || c == '\0') step(lexer);
        else if (c == '#' && lexer->grammar == GRAMMAR_C) skip_directive(lexer);
        else if (!skip_comment(lexer)) return;
    }
}

/* C++'s R"x(...)x" and Rust's r#"..."#, from just after the letters. */
static bool skip_raw_string(SourceLexer *lexer, Str prefix) {
    enum { LONGEST_DELIMITER = 16 };
    char closer[LONGEST_DELIMITER + 2];
    Str rest = str_take(rest_of(lexer), sizeof closer);
    size_t size;
    if (lexer->grammar == GRAMMAR_C && *lexer->at == '"' &&
        word_matches(prefix, "R LR uR UR u8R")) {
        size = str_find_char(rest, '(');
        if (size == STR_NONE) return false;
        closer[0] = ')';
        memcpy(closer + 1, rest.data + 1, size - 1);
        closer[size] = '"';
    } else if (lexer->grammar == GRAMMAR_RUST && word_matches(prefix, "r br cr")) {
        size = str_find_char(rest, '"');
        if (size == STR_NONE || strspn(rest.data, "#") != size) return false;
        closer[0] = '"';
        memset(closer + 1, '#', size);
    } else {
        return false;
    }
    lexer->at += size + 1;
    skip_past(lexer, (Str){closer, size + 1});
    return true;
}

static char read_word(SourceLexer *lexer) {
    Str word = take_word(lexer);
    if (is_digit(word.data[0])) {
        /* 1'000 */
        while (lexer->at[0] == '\'' && is_in_word(lexer->at[1])) lexer->at++, take_word(lexer);
        return LEXEME_LITERAL;
    }
    bool may_be_prefix = *lexer->at == '"' || *lexer->at == '#';
    return may_be_prefix && skip_raw_string(lexer, word) ? LEXEME_LITERAL : LEXEME_WORD;
}

/* Rust's 'a and 'outer have no closing quote. */
static bool is_lifetime(const SourceLexer *lexer) {
    Str rest = str_skip(rest_of(lexer), 1);
    return lexer->grammar == GRAMMAR_RUST && !str_starts_with(rest, "\\") &&
           !str_starts_with(str_skip(rest, utf8_sequence_size(rest)), "'");
}

static char read_lexeme(SourceLexer *lexer) {
    char c = *lexer->at;
    if (lexer->at == lexer->end) return LEXEME_END;
    if (is_in_word(c)) return read_word(lexer);
    if (c == '"' || (c == '\'' && !is_lifetime(lexer))) {
        skip_quoted(lexer);
        return LEXEME_LITERAL;
    }
    lexer->at++;
    if (c == '`' && lexer->grammar == GRAMMAR_GO) {
        skip_past(lexer, STR("`"));
        return LEXEME_LITERAL;
    }
    lexer->depth += (c == '{' || c == '(') - (c == '}' || c == ')');
    return c;
}

void source_lexer_advance(SourceLexer *lexer) {
    lexer->previous = lexer->next;
    skip_space(lexer);
    const char *start = lexer->at;
    lexer->next.place = source_place(lexer->line, (uint32_t)(start - lexer->line_start) + 1);
    lexer->next.kind = read_lexeme(lexer);
    lexer->next.text = str_between(start, lexer->at);
}

void source_lexer_init(SourceLexer *lexer, Grammar grammar, Str text) {
    *lexer = (SourceLexer){grammar, text.data, text.data + text.size, text.data, .line = 1};
    source_lexer_advance(lexer);
}
