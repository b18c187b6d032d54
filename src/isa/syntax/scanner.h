/* A position in one line, and the pieces that every syntax spells alike. */
#pragma once

#include "isa/syntax/vocabulary.h"

enum {
    CLASS_BLANK = 1 << 0,
    CLASS_NAME = 1 << 1,
    CLASS_COMMENT = 1 << 2, /* starts a comment, or may, as a slash does */
};

struct strata_tokenizer {
    Syntax syntax;
    const Dialect *dialect;
    Vocabulary vocabulary;
    uint8_t classes[256];
};

/* When memory runs out, `failed` is set and scanning goes on without recording tokens. */
struct Scanner {
    const Tokenizer *tokenizer;
    const char *line, *at, *end;
    Tokens *tokens;
    size_t first;    /* the line's first token */
    bool in_comment; /* a C comment is open */
    bool failed;
    Token spare;
};

/* A register's name or a keyword among an instruction's operands, with no mark such as `%`. */
struct BareWord {
    const Word *word;
    Str name, mnemonic;
    Str before, after; /* the rest of the line, on each side */
    unsigned depth;    /* of brackets */
    /* The registers so far in those brackets: how many, and the size of the first. */
    unsigned register_count, register_size;
};

/* The byte at `at`, or NUL at the end of the line. */
static inline char scanner_peek(const Scanner *scanner, const char *at) {
    return (char)(at < scanner->end ? *at : '\0');
}

static inline bool scanner_is(const Scanner *scanner, const char *at, unsigned class) {
    return at < scanner->end && scanner->tokenizer->classes[(uint8_t)*at] & class;
}

/* Where the run of bytes of a class that starts at `at` ends. */
static inline const char *scanner_skip(const Scanner *scanner, const char *at, unsigned class) {
    while (scanner_is(scanner, at, class)) at++;
    return at;
}

/* The name that starts at `at`, which may be empty. */
static inline Str scanner_name(const Scanner *scanner, const char *at) {
    return str_between(at, scanner_skip(scanner, at, CLASS_NAME));
}

static inline const char *str_end(Str s) {
    return s.data + s.size;
}

/* As scanner_name, but takes all of i386 Windows' `_f@8` and `@f@8`, which count their arguments.
 */
static inline Str scanner_symbol(const Scanner *scanner, const char *at) {
    Str name = scanner_name(scanner, at);
    if (LIKELY(scanner_peek(scanner, str_end(name)) != '@')) return name;
    const char *sign = name.size ? str_end(name) : str_end(scanner_name(scanner, at + 1));
    bool is_decorated = (*at == '_' || (*at == '@' && sign > at + 1)) &&
                        scanner_peek(scanner, sign) == '@' &&
                        is_digit(scanner_peek(scanner, sign + 1));
    return is_decorated ? str_between(at, str_end(scanner_name(scanner, sign + 1))) : name;
}

static inline const Word *scanner_find(const Scanner *scanner, WordPlace place, Str spelling) {
    return vocabulary_find(&scanner->tokenizer->vocabulary, place, spelling);
}

/* The number that the next token will have. */
static inline uint32_t scanner_count(const Scanner *scanner) {
    return (uint32_t)(scanner->tokens->count - scanner->first);
}

static inline Token *scanner_token(Scanner *scanner, uint32_t number) {
    return scanner->failed ? &scanner->spare : &scanner->tokens->items[scanner->first + number];
}

/* Makes a token of the text up to `until`, and moves there. */
static inline Token *scanner_emit(Scanner *scanner, TokenKind kind, const char *until) {
    Token token = {.offset = (uint32_t)(scanner->at - scanner->line),
                   .size = (uint32_t)(until - scanner->at),
                   .kind = (uint8_t)kind};
    scanner->at = until;
    if (LIKELY(array_push(scanner->tokens, token))) return array_last(scanner->tokens);
    scanner->failed = true;
    return &scanner->spare;
}

/* Emits a comment if one starts here. */
bool scan_comment(Scanner *scanner);
/* Emits what the line holds of a C comment that is open at `at`. */
void scan_open_comment(Scanner *scanner, const char *at);

/* Emits blanks and comments. False if nothing follows them. */
static inline bool scan_space(Scanner *scanner) {
    do {
        const char *end = scanner_skip(scanner, scanner->at, CLASS_BLANK);
        if (end > scanner->at) scanner_emit(scanner, STRATA_TOKEN_MISC, end)->blank = true;
    } while (scanner_is(scanner, scanner->at, CLASS_COMMENT) && scan_comment(scanner));
    return scanner->at < scanner->end;
}

/* Where the quotation that opens at `at` ends. One that is not closed takes the line. */
const char *scanner_quoted_end(const Scanner *scanner, const char *at, bool backslash_escapes);
/* Where the number at `at` ends, or NULL if none is there. A minus is a sign unless
 * it subtracts. */
const char *scanner_number_end(const Scanner *scanner, const char *at);
/* Emits the name that ends at `name_end` and the colon after it, if there is one. */
bool scan_label(Scanner *scanner, const char *name_end);
/* The colon that makes a label of the name before `name_end`, or NULL. */
const char *scanner_label_colon(const Scanner *scanner, const char *name_end);

/* The kind of a `.L` name, or `otherwise`. */
TokenKind local_label_kind(Str name, TokenKind otherwise);
/* The kind of directive that `name` is, or STRATA_TOKEN_MISC. */
TokenKind scanner_directive_kind(const Scanner *scanner, Str name);

/* The word for a register's token, such as `%eax` or `v0.4s`; NULL if it is no register. */
const Word *find_register(const Tokenizer *tokenizer, Str text);
/* The word for a mnemonic, or NULL if the tables lack it. `stem` gets the part of the name that
 * they have. */
const Word *find_mnemonic(const Tokenizer *tokenizer, Str name, Str *stem);

/* The `scan_line` of every dialect that GNU's assembler would take, and of .NET IL. */
void scan_assembly(Scanner *scanner, Instruction *instruction);
