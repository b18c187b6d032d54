/* Puts what has been found of each instruction into the listing. */
#pragma once

#include "analysis/variables/accesses.h"

/* Operations must come in order. */
void add_facts(NamedFunction *function, uint32_t operation);
/* Gives each loop the names that its accesses spill and reload. False when memory runs out. */
bool name_loop_spills(Listing *listing);
