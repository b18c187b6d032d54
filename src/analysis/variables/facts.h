/* Puts what has been found of each instruction into the listing. */
#pragma once

#include "analysis/variables/accesses.h"

/* Takes what has gathered in `text`, as the listing's one copy of it. NULL if it is empty. */
const char *take_text(NamedFunction *function);
/* Operations must come in order. */
void add_facts(NamedFunction *function, uint32_t operation);
/* Gives each loop the names that its accesses spill and reload. False when memory runs out. */
bool name_loop_spills(Listing *listing);

/* lives.c */

/* `location` may be NULL, and `register_name` is NULL for the stack. */
void add_use(NamedFunction *function, const VariableLocation *location, uint32_t operation,
             const char *register_name);
void add_struct_use(NamedFunction *function, const DataType *type, uint32_t operation);
/* After a function's facts. */
void add_lives(NamedFunction *function);
/* After the last function, hands them all to the listing. */
void keep_lives(NamedFunction *function);
