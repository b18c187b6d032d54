/* The passes that listing_analyze runs, in their order. Each is in the file of its name. One that
 * runs out of memory returns false, or sets the listing's `arena.failed`. */
#pragma once

#include "analysis/graph.h"
#include "analysis/loops/scopes.h"
#include "base/map.h"
#include "isa/abi/convention.h"

/* What the passes share from one function to the next. */
typedef struct {
    Listing *listing;
    Convention convention;
    bool has_convention;
    Map noreturn_names; /* whether each callee never returns, by its name's address */
    ScopeTree scopes;
    size_t next_remark;
    Buffer scratch;
} Analyzer;

/* The calling convention and tokenizer for decoding instructions, made on first use. The listing's
 * syntax must have registers. NULL when memory runs out. */
const Convention *analyzer_convention(Analyzer *analyzer);

/* Appends the function's blocks to the listing's. */
bool find_blocks(Analyzer *analyzer, const FunctionExtent *function, Graph *graph);
bool find_loops(Listing *listing, Graph graph);
void find_scalar_idioms(Listing *listing, const FunctionExtent *function);
/* The function's loops are those from `first_loop` on. */
void summarize_function(Listing *listing, const FunctionExtent *function, Graph graph,
                        size_t first_loop);
/* loops/function.c: their kinds, statements and roles, and the remarks on them. */
bool analyze_loops(Analyzer *analyzer, const FunctionExtent *function, Graph graph,
                   size_t first_loop);
bool explain_constants(Listing *listing, const FunctionExtent *function);
