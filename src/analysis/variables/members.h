/* Which members of which structs an access touches, for the reports that add samples up by them. */
#pragma once

#include "analysis/variables/accesses.h"

/* Adds to the listing's `member_accesses`, if the access is to a struct. */
void add_member_access(NamedFunction *function, uint32_t line, const ResolvedAccess *access);
