/* A parser that knows only brackets and the statements that have bodies, so that it reads any text
 * of the language, with its macros unexpanded. */
#include "analysis/loops/statements.h"

#include "base/system/file.h"
#include "base/text/encoding.h"
#include "base/text/path.h"
#include "base/text/source.h"
#include "base/text/word_set.h"

typedef struct {
    SourceLexer lexer;
    LoopStatements *statements;
    uint32_t open; /* the statement that is being read, or STRATA_NONE */
    SourcePlace last_goto;
    unsigned nesting;
    StatementsResult result;
} StatementParser;

static char peek(const StatementParser *parser) {
    return parser->result == STATEMENTS_READ ? parser->lexer.next.kind : LEXEME_END;
}

static void advance(StatementParser *parser) {
    if (str_is(parser->lexer.next.text, "goto")) parser->last_goto = parser->lexer.next.place;
    source_lexer_advance(&parser->lexer);
}

static inline bool sees(const StatementParser *parser, const char *word) {
    return peek(parser) == LEXEME_WORD && str_is(parser->lexer.next.text, word);
}

static bool sees_end_of_block(const StatementParser *parser) {
    return peek(parser) == LEXEME_END || peek(parser) == '}';
}

static bool go_deeper(StatementParser *parser) {
    if (++parser->nesting > MAX_STATEMENT_NESTING) parser->result = STATEMENTS_UNKNOWN;
    return parser->result == STATEMENTS_READ;
}

/* Starts a statement at the next lexeme, and takes that. It goes in the array at once, to keep the
 * order, and the caller fills in its copy. */
static LoopStatement begin_statement(StatementParser *parser, StatementKind kind, uint32_t *index) {
    SourcePlace start = parser->lexer.next.place;
    LoopStatement statement = {kind, parser->open, start, start, start, start, .has_goto = false};
    *index = (uint32_t)parser->statements->count;
    if (array_push(parser->statements, statement)) parser->open = *index;
    else parser->result = STATEMENTS_NO_MEMORY;
    advance(parser);
    return statement;
}

static void end_statement(StatementParser *parser, LoopStatement statement, uint32_t index) {
    statement.last = parser->lexer.previous.place;
    statement.has_goto = parser->last_goto > statement.start;
    if (parser->result == STATEMENTS_READ) parser->statements->items[index] = statement;
    parser->open = statement.parent;
}

/* ---- C's family ---- */

static void parse_statement(StatementParser *parser);

/* block = "{" { statement } "}" */
static void parse_block(StatementParser *parser) {
    for (advance(parser); !sees_end_of_block(parser);) parse_statement(parser);
    if (peek(parser) == '}') advance(parser);
}

/* What the parentheses of a loop say of when it ends. */
typedef struct {
    Str text; /* the condition's last lexeme */
    size_t lexemes;
    SourcePlace setup_last;
} LoopCondition;

/* parentheses = "(" { block | anything } ")", where blocks are those of lambdas and the like */
static LoopCondition parse_parentheses(StatementParser *parser) {
    LoopCondition condition = {0};
    if (peek(parser) != '(') return condition;
    size_t depth = 0, semicolons = 0;
    do {
        SourceLexeme next = parser->lexer.next;
        if (next.kind == '{') parse_block(parser);
        else advance(parser);
        depth = depth + (next.kind == '(') - (next.kind == ')');
        if (next.kind == ';' && depth == 1 && ++semicolons == 1) {
            condition = (LoopCondition){.setup_last = next.place};
        } else if (semicolons < 2 && next.kind != '(' && next.kind != ')') {
            condition.text = next.text;
            condition.lexemes++;
        }
    } while (depth && !sees_end_of_block(parser));
    return condition;
}

static StatementKind kind_by_condition(LoopCondition condition) {
    bool is_endless = condition.lexemes == 0 ||
                      (condition.lexemes == 1 && word_matches(condition.text, "1 true"));
    return is_endless ? STATEMENT_ENDLESS : STATEMENT_LOOP;
}

/* loop = ( "for" | "while" ) parentheses statement */
static void parse_loop(StatementParser *parser) {
    uint32_t index;
    LoopStatement loop = begin_statement(parser, STATEMENT_LOOP, &index);
    if (sees(parser, "co_await")) advance(parser);
    LoopCondition condition = parse_parentheses(parser);
    loop.kind = kind_by_condition(condition);
    loop.setup_last = condition.setup_last;
    loop.head_last = parser->lexer.previous.place;
    parse_statement(parser);
    end_statement(parser, loop, index);
}

/* do = "do" statement "while" parentheses ";" */
static void parse_do(StatementParser *parser) {
    uint32_t index;
    LoopStatement loop = begin_statement(parser, STATEMENT_LOOP, &index);
    parse_statement(parser);
    if (sees(parser, "while")) {
        loop.head_start = parser->lexer.next.place;
        advance(parser);
        LoopCondition condition = parse_parentheses(parser);
        bool runs_once = condition.lexemes == 1 && word_matches(condition.text, "0 false");
        loop.kind = runs_once ? STATEMENT_CALL : kind_by_condition(condition);
        loop.head_last = parser->lexer.previous.place;
        if (peek(parser) == ';') advance(parser);
    }
    end_statement(parser, loop, index);
}

/* if = ( "if" | "switch" ) parentheses statement [ "else" statement ] */
static void parse_if(StatementParser *parser) {
    bool is_if = sees(parser, "if");
    do {
        advance(parser);
        if (sees(parser, "constexpr")) advance(parser);
        parse_parentheses(parser);
        parse_statement(parser);
        if (!is_if || !sees(parser, "else")) return;
        advance(parser);
    } while (sees(parser, "if"));
    parse_statement(parser);
}

/* try = "try" block { "catch" parentheses block } */
static void parse_try(StatementParser *parser) {
    do {
        advance(parser);
        parse_parentheses(parser);
        parse_statement(parser);
    } while (sees(parser, "catch"));
}

static bool parse_keyword_statement(StatementParser *parser) {
    if (peek(parser) != LEXEME_WORD) return false;
    if (sees(parser, "for") || sees(parser, "while")) parse_loop(parser);
    else if (sees(parser, "do")) parse_do(parser);
    else if (sees(parser, "if") || sees(parser, "switch")) parse_if(parser);
    else if (sees(parser, "try")) parse_try(parser);
    else return false;
    return true;
}

/* Whether a block that has just closed was part of an expression or a declaration. */
static bool continues_after_block(const StatementParser *parser) {
    return peek(parser) && strchr(";,.)?:/|=<>", peek(parser));
}

/* rest = { anything } ( ";" | block | a statement with a keyword )
 * What comes before a keyword is a label, an attribute or a macro. */
static void parse_rest(StatementParser *parser) {
    while (!sees_end_of_block(parser) && !parse_keyword_statement(parser)) {
        char kind = peek(parser);
        if (kind == '(') parse_parentheses(parser);
        else if (kind == '{') parse_block(parser);
        else advance(parser);
        if (kind == ';' || (kind == '{' && !continues_after_block(parser))) return;
    }
}

/* call = NAME parentheses ( statement | rest ) */
static void parse_call(StatementParser *parser) {
    uint32_t index;
    LoopStatement call = begin_statement(parser, STATEMENT_CALL, &index);
    parse_parentheses(parser);
    call.head_last = parser->lexer.previous.place;
    if (peek(parser) == '{' || peek(parser) == LEXEME_WORD || peek(parser) == '*') {
        call.kind = STATEMENT_MACRO_BLOCK;
        /* Macros that need no semicolon may come by the thousand, and are not within each other. */
        if (peek(parser) == '{' || parser->nesting < MAX_STATEMENT_NESTING / 4)
            parse_statement(parser);
    } else {
        parse_rest(parser);
    }
    end_statement(parser, call, index);
}

static bool sees_call(const StatementParser *parser) {
    const char *after = parser->lexer.at;
    return peek(parser) == LEXEME_WORD && after[*after == ' '] == '(' && !sees(parser, "return");
}

static void parse_statement(StatementParser *parser) {
    if (go_deeper(parser) && !parse_keyword_statement(parser)) {
        if (peek(parser) == '{') parse_block(parser);
        else if (sees_call(parser)) parse_call(parser);
        else parse_rest(parser);
    }
    parser->nesting--;
}

/* ---- Rust and Go, where every body has braces and no condition has parentheses ---- */

static void parse_group(StatementParser *parser);

static bool sees_opener(const StatementParser *parser) {
    return peek(parser) == '{' || peek(parser) == '(' || peek(parser) == '[';
}

static bool sees_closer(const StatementParser *parser) {
    return sees_end_of_block(parser) || peek(parser) == ')' || peek(parser) == ']';
}

static bool sees_braced_loop(const StatementParser *parser) {
    const SourceLexer *lexer = &parser->lexer;
    if (lexer->grammar == GRAMMAR_GO) return sees(parser, "for");
    if (!sees(parser, "for")) return sees(parser, "while") || sees(parser, "loop");
    /* Not `impl Trait for`, `impl Trait<T> for` or `for<'a>`. */
    SourceLexeme before = lexer->previous;
    bool is_arrow = before.kind == '>' && (uint32_t)before.place > 1 && before.text.data[-1] == '=';
    bool follows_type = before.kind == LEXEME_WORD || (before.kind == '>' && !is_arrow);
    return !follows_type && *lexer->at != '<';
}

/* Whether braces that have just closed were a pattern or a literal, and not the body. */
static bool head_continues(const StatementParser *parser) {
    const SourceLexer *lexer = &parser->lexer;
    if (lexer->grammar == GRAMMAR_RUST) return sees(parser, "in") || peek(parser) == '=';
    return source_place_line(lexer->previous.place) == source_place_line(lexer->next.place) &&
           (peek(parser) == '{' || peek(parser) == '(' || peek(parser) == '.');
}

/* braced loop = ( "for" | "while" | "loop" ) { anything } "{" ... "}" */
static void parse_braced_loop(StatementParser *parser) {
    uint32_t index;
    LoopStatement loop = begin_statement(parser, STATEMENT_LOOP, &index);
    if (peek(parser) == '{') loop.kind = STATEMENT_ENDLESS;
    while (!sees_closer(parser)) {
        bool may_be_body = peek(parser) == '{';
        loop.head_last = parser->lexer.next.place;
        if (sees_opener(parser)) parse_group(parser);
        else advance(parser);
        if (may_be_body && !head_continues(parser)) break;
    }
    end_statement(parser, loop, index);
}

static void parse_items(StatementParser *parser) {
    while (!sees_closer(parser)) {
        if (sees_opener(parser)) parse_group(parser);
        else if (sees_braced_loop(parser)) parse_braced_loop(parser);
        else advance(parser);
    }
}

/* group = an opening bracket, { group | braced loop | anything }, a closing bracket */
static void parse_group(StatementParser *parser) {
    if (go_deeper(parser)) {
        advance(parser);
        parse_items(parser);
        advance(parser);
    }
    parser->nesting--;
}

/* ---- Files ---- */

#define C_EXTENSIONS                                                                            \
    ".c .h .cc .hh .cpp .hpp .cxx .hxx .c++ .h++ .C .H .cp .tcc .tpp .txx .ipp .inl .inc .def " \
    ".cppm .ixx .m .mm .cu .cuh .cl .hip .ino"
#define FIXED_FORM_EXTENSIONS ".f .F .for .FOR .ftn .f77"
#define FREE_FORM_EXTENSIONS ".f90 .F90 .f95 .F95 .f03 .F03 .f08 .F08"

/* C++'s standard headers have no extension. */
static bool is_in_known_language(Str path) {
    Str extension = path_extension(path);
    return !extension.size || word_matches(extension, C_EXTENSIONS " .rs .go " FIXED_FORM_EXTENSIONS
                                                                   " " FREE_FORM_EXTENSIONS);
}

StatementsResult loop_statements_parse(LoopStatements *statements, Str path, Str text) {
    if (!is_in_known_language(path)) return STATEMENTS_UNKNOWN;
    Str extension = path_extension(path);
    text = str_skip_bom(text);
    if (word_matches(extension, FIXED_FORM_EXTENSIONS " " FREE_FORM_EXTENSIONS))
        return fortran_loops_parse(statements, text,
                                   word_matches(extension, FIXED_FORM_EXTENSIONS));
    Grammar grammar = str_is(extension, ".rs")   ? GRAMMAR_RUST
                      : str_is(extension, ".go") ? GRAMMAR_GO
                                                 : GRAMMAR_C;
    StatementParser parser = {.statements = statements, .open = STRATA_NONE};
    source_lexer_init(&parser.lexer, grammar, text);
    while (peek(&parser) != LEXEME_END) {
        if (sees_closer(&parser)) advance(&parser);
        else if (grammar == GRAMMAR_C) parse_statement(&parser);
        else parse_items(&parser);
    }
    return parser.result;
}

StatementsResult loop_statements_read(LoopStatements *statements, const char *path) {
    if (!is_in_known_language(str_of(path)) || !file_is_regular(path)) return STATEMENTS_UNKNOWN;
    Buffer text = {0};
    bool was_read = text_read_file(path, SOURCE_MAX_SIZE, &text, NULL) && text.size;
    Str terminated = {buffer_text(&text), text.size};
    StatementsResult result = text.failed ? STATEMENTS_NO_MEMORY
                              : was_read
                                  ? loop_statements_parse(statements, str_of(path), terminated)
                                  : STATEMENTS_UNKNOWN;
    buffer_deinit(&text);
    return result;
}

uint32_t loop_statement_at(const LoopStatements *statements, uint32_t line, uint32_t column) {
    size_t low = 0, high = statements->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (statements->items[middle].start <= source_place(line, column ? column : UINT32_MAX))
            low = middle + 1;
        else high = middle;
    }
    uint32_t index = low ? (uint32_t)low - 1 : STRATA_NONE;
    while (index != STRATA_NONE && statements->items[index].last < source_place(line, column))
        index = statements->items[index].parent;
    return index;
}
