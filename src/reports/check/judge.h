/* Holds a function's code to a rule. The code decides; remarks only explain. */
#pragma once

#include "inputs/function.h"

#include "reports/check/verdicts.h"
#include "reports/part.h"

/* The most offending lines that one verdict lists. The rest are only counted. */
#define MAX_OFFENDING_LINES 8

/* Gets a function's remarks view, which may take a compilation. NULL if there is none. The result
 * lasts until the next call. */
typedef struct {
    const Listing *(*fetch)(void *context, const char *identity);
    void *context;
} RemarkSource;

/* Adds a verdict for each function among the sections from `first` up to `end`. If `function` was
 * inlined away, they are its hosts, and only their marked lines are judged. For any rule but
 * `inlined`. */
void judge_sections(VerdictList *list, const Rule *rule, const strata_function *function,
                    const Listing *listing, uint32_t first, uint32_t end, RemarkSource remarks);

/* Adds a verdict for each copy of the loop that the rule names, in a listing from input_view_loop.
 */
void judge_loop(VerdictList *list, const Rule *rule, const Listing *listing, RemarkSource remarks);

/* For a rule about every call to a function: what the whole of an input calls, and what it has
 * inlined. A zeroed one is empty. The arena's `failed` says that memory ran out. */
typedef struct {
    StrMap callees; /* by name_original */
    Map places;     /* by host, callee and line: how many calls, in the build that has most */
    bool has_positions;
    Buffer scratch;
    Arena arena;
} CallIndex;

void call_index_deinit(CallIndex *index);
/* Adds every function of the listing. */
void call_index_add(CallIndex *index, const Listing *listing);

/* Adds the verdict of `inlined`. */
void judge_inlined(VerdictList *list, const Rule *rule, const strata_function *function,
                   const strata_function_list *functions, const CallIndex *index,
                   RemarkSource remarks);

/* ---- judged.c ---- */

/* Appends a line as rules see it: with no comment, and single spaces. */
void append_line_for_rules(Buffer *out, const Listing *listing, const Line *line);
/* Adds the inliner's reasons for leaving a call in `host`. */
void add_inlining_remarks(VerdictList *list, RemarkSource remarks, const char *host,
                          const Position *call);
