/* Finds the table that an indirect jump goes through, where the producer did not know it. Assembly
 * text has the tables, but nothing in it says which jump uses which. */
#pragma once

#include "analysis/passes.h"

/* Adds a branch for each case of each such jump. The builder must have the rest of the graph. */
void add_jump_tables(GraphBuilder *builder, Analyzer *analyzer, const FunctionExtent *function);
