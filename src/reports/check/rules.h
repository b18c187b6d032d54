/* A rules file, read. docs/rules.md defines the format, which must never change what an
 * existing file means. */
#pragma once

#include "base/arena.h"
#include "base/array.h"
#include "base/buffer.h"
#include "base/error.h"

#include <regex.h>
#include <strata/compare.h>

typedef enum {
    RULE_VECTORIZED,
    RULE_VECTOR_WIDTH,
    RULE_NO_CALLS,
    RULE_INLINED,
    RULE_INSTRUCTIONS,
    RULE_CONTAINS,
    RULE_LACKS,
    RULE_LOOPS_VECTORIZED,
    RULE_BYTES,
    RULE_STACK_LOADS,
    RULE_STACK_STORES,
    RULE_STACK_FRAME,
} RuleKind;

typedef struct {
    RuleKind kind;
    uint32_t line;
    const char *pattern, *text; /* the two halves of the line, as written */
    Str file;                   /* of FILE:NAME or FILE:LINE; else empty */
    Str name;                   /* from name_pattern_compile */
    uint32_t loop_line;         /* of FILE:LINE; 0 in a rule for functions */
    uint32_t number;
    regex_t *expression;
} Rule;

struct strata_rules {
    ARRAY(Rule) rules;
    uint64_t added; /* see expression_compile */
    Arena arena;
};

/* ---- name_pattern.c ---- */

/* Appends the form of a pattern that name_pattern_match takes. */
void name_pattern_compile(Buffer *out, Str pattern);

bool name_pattern_has_wildcard(Str pattern);

typedef enum {
    NAME_UNMATCHED,
    NAME_UNQUALIFIED, /* it matches once some of its leading scopes are left off */
    NAME_WHOLE,
} NameMatch;

/* `scratch` is any buffer; its `failed` says that memory ran out. */
NameMatch name_pattern_match(Str pattern, const strata_function *function, Buffer *scratch);

/* ---- expression.c ---- */

/* Fails with STRATA_BAD_INPUT or STRATA_OVER_LIMIT if `text` is not an expression of the format's.
 * `added` counts what repetitions have added to the file's expressions. After success, call
 * regfree.
 */
bool expression_compile(regex_t *expression, Str text, uint64_t *added, Error *error);

/* Appends text less its outer blanks, with one space for each run of the others. */
void append_squeezed(Buffer *out, Str text);
