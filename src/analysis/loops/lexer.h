/* Just enough of a lexer to find the statements of languages that have braces. It passes over
 * comments and the preprocessor's lines, and takes a literal as one lexeme. */
#pragma once

#include "base/str.h"

/* A line and a column in bytes, both from 1, in one number so that places compare. */
typedef uint64_t SourcePlace;

static inline SourcePlace source_place(uint32_t line, uint32_t column) {
    return (uint64_t)line << 32 | column;
}

static inline uint32_t source_place_line(SourcePlace place) {
    return (uint32_t)(place >> 32);
}

typedef enum { GRAMMAR_C, GRAMMAR_RUST, GRAMMAR_GO } Grammar;

/* A lexeme's kind is one of these, or else its character. */
enum { LEXEME_END = 0, LEXEME_WORD = 'a', LEXEME_LITERAL = '"' };

typedef struct {
    char kind;
    Str text;
    SourcePlace place;
} SourceLexeme;

enum { MOST_CONDITIONALS = 64 };

typedef struct {
    Grammar grammar;
    const char *at, *end, *line_start;
    uint32_t line;
    SourceLexeme next, previous;
    /* How deep in brackets it is, and how deep it was at each #if that is open. */
    int64_t depth, depth_at_if[MOST_CONDITIONALS];
    uint32_t conditionals;
} SourceLexer;

/* `text` must be followed by a NUL. */
void source_lexer_init(SourceLexer *lexer, Grammar grammar, Str text);
/* Makes `next` the previous lexeme, and reads another. */
void source_lexer_advance(SourceLexer *lexer);
