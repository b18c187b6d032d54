/* The tree of the loop statements and inlined calls that a function's code came from. Each position
 * lies in one scope of it, so each inlined copy of a statement is a scope of its own. The tree has
 * only the scopes that were asked about. */
#pragma once

#include "analysis/loops/statements.h"
#include "base/map.h"
#include "listing/listing.h"

typedef enum {
    SCOPE_FUNCTION,  /* the function itself, or an inlined call */
    SCOPE_STATEMENT, /* one of those of statements.h */
    SCOPE_UNREAD,    /* a function's lines in a file that can't be read, so may have any loops */
    SCOPE_UNWRITTEN, /* a loop that no statement accounts for, known by its first line */
} ScopeKind;

typedef struct {
    ScopeKind kind;
    uint32_t parent, depth;
    const LoopStatement *statement; /* of SCOPE_STATEMENT */
    uint32_t sample;                /* a position in it, which has its file and its callers */
    uint32_t position;     /* where it starts, once a loop has needed that; or STRATA_NONE */
    uint32_t votes, voter; /* for identify.c: how many instructions, and of which loop */
} SourceScope;

/* Running out of memory sets `arena.failed`, and gives the root for every question. */
typedef struct {
    const Listing *listing;
    ARRAY(SourceScope) all;
    Map by_key, by_position;
    Map files; /* their statements, by the address of the name; kept from function to function */
    ARRAY(uint32_t) chain;
    Arena arena;
} ScopeTree;

enum { ROOT_SCOPE = 0 };

/* Empties a tree, which at first is zeroed, for another function. False when memory runs out. */
bool scope_tree_begin(ScopeTree *tree, const Listing *listing);
void scope_tree_deinit(ScopeTree *tree);

/* The innermost scope that holds a position. */
uint32_t scope_of_position(ScopeTree *tree, uint32_t position);
/* The SCOPE_UNWRITTEN in `parent` that starts at a position. */
uint32_t scope_add_unwritten(ScopeTree *tree, uint32_t parent, uint32_t position);

/* The innermost loop statement of its own function that a position lies in, or NULL. */
const LoopStatement *scope_loop_statement_at(ScopeTree *tree, const Position *position);
/* The call or macro whose name a position is at, if that is a whole statement; or NULL. */
const LoopStatement *scope_call_at(ScopeTree *tree, const Position *position);
/* Whether a scope is a copy of a statement of the file that `position` is in. */
bool scope_is_of(ScopeTree *tree, uint32_t scope, const LoopStatement *statement,
                 const Position *position);

bool scope_holds(const ScopeTree *tree, uint32_t outer, uint32_t inner);
/* The innermost scope that holds both. */
uint32_t scope_around_both(const ScopeTree *tree, uint32_t a, uint32_t b);
/* The innermost loop statement around a scope, which may be that one; or STRATA_NONE. */
uint32_t scope_enclosing_loop(const ScopeTree *tree, uint32_t scope);

static inline bool scope_is_loop_statement(const SourceScope *scope) {
    return scope->statement && statement_is_loop(scope->statement);
}

/* The innermost step of an instruction's position that has a line, or STRATA_NONE. */
uint32_t line_known_position(const Listing *listing, const Line *line);
