/* Where the loop statements of a source file begin and end. Debug information does not say, so this
 * reads the text. It knows the languages of C's family, Rust, Go and Fortran. */
#pragma once

#include "analysis/loops/lexer.h"
#include "base/array.h"

#include <strata/listing.h>

/* Of brackets and statements within each other. A file that goes deeper counts as unknown. */
#define MAX_STATEMENT_NESTING 200

typedef enum {
    STATEMENT_LOOP,
    STATEMENT_ENDLESS,     /* a loop with no condition: for (;;), while (1), Rust's `loop` */
    STATEMENT_MACRO_BLOCK, /* NAME(...) and then a body, which may be a loop */
    STATEMENT_CALL,        /* NAME(...) alone, which may be a macro with a loop in it */
} StatementKind;

typedef struct {
    StatementKind kind;
    uint32_t parent;         /* the statement around it, or STRATA_NONE */
    SourcePlace start, last; /* its keyword, and its last character */
    /* What steers it: `for (...)`, or the `while (...)` that ends a `do`. */
    SourcePlace head_start, head_last;
    SourcePlace setup_last; /* the first `;` of a `for`, up to which nothing is repeated; or 0 */
    bool has_goto;
} LoopStatement;

/* In the order in which they start. */
typedef ARRAY(LoopStatement) LoopStatements;

typedef enum { STATEMENTS_READ, STATEMENTS_UNKNOWN, STATEMENTS_NO_MEMORY } StatementsResult;

/* They are unknown if the file can't be read, or is in another language. Deinit the array whatever
 * the result. */
StatementsResult loop_statements_read(LoopStatements *statements, const char *path);
/* The same from a file's text, which must be followed by a NUL. */
StatementsResult loop_statements_parse(LoopStatements *statements, Str path, Str text);
/* fortran.c */
StatementsResult fortran_loops_parse(LoopStatements *statements, Str text, bool is_fixed_form);

/* The innermost statement around a place, or STRATA_NONE. Column 0 is anywhere on the line. */
uint32_t loop_statement_at(const LoopStatements *statements, uint32_t line, uint32_t column);

static inline bool statement_is_loop(const LoopStatement *statement) {
    return statement->kind == STATEMENT_LOOP || statement->kind == STATEMENT_ENDLESS;
}

static inline bool statement_head_holds(const LoopStatement *statement, uint32_t line,
                                        uint32_t column) {
    return statement->head_start <= source_place(line, column ? column : UINT32_MAX) &&
           source_place(line, column) <= statement->head_last;
}
