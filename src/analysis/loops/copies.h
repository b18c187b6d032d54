/* The loops that a compiler may mean by the place that it gives for a verdict. */
#pragma once

#include "analysis/loops/function.h"
#include "listing/remarks.h"

/* One inlined copy of a loop statement, which may have no machine loop left. */
typedef struct {
    uint32_t scope;
    uint32_t first_line, first_vector_line; /* of its code outside its loops, or STRATA_NONE */
} StatementCopy;

typedef struct {
    FunctionLoops *loops;
    ARRAY(StatementCopy) all; /* for the last remark that was asked about */
    Map lines_of_scopes;
    bool failed; /* memory ran out */
} StatementCopies;

void statement_copies_init(StatementCopies *copies, FunctionLoops *loops);
void statement_copies_deinit(StatementCopies *copies);
void statement_copies_find(StatementCopies *copies, const Remark *remark);
/* A weaker search, for a place that has no code. gcc knows a loop with several exits by its first
 * statement, which may be a declaration in a function that was inlined there. This finds the loops
 * that have code from that function, and no remark yet. */
void statement_copies_find_by_function(StatementCopies *copies, const Remark *remark);
