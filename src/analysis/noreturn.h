/* Which calls never return. Without this, such a call would seem to fall into whatever block the
 * compiler put next, and that makes false loops. */
#pragma once

#include "analysis/passes.h"

/* Sets LINE_NEVER_RETURNS on the calls that the listing itself shows never to return. Producers set
 * it where they know more: from debug information, or the callee's code. False when memory runs
 * out. */
bool mark_noreturn_calls(Analyzer *analyzer, const FunctionExtent *function);
