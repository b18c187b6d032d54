/* What a function does about an exception, as its table in .gcc_except_table says. The table has a
 * row for each range of calls, with a landing pad and the start of a chain of actions. Each action
 * is a filter, which if positive is the number of a type, and the distance to the next action. */
#pragma once

#include "base/buffer.h"

/* For a call that no row covers, in a function that has a table. */
#define EXCEPTION_TERMINATES "terminates"

/* Appends the symbol of a type's typeinfo, or nothing for `catch (...)`. Numbers start at 1. */
typedef void CaughtTypeNamer(const void *table, uint64_t number, Buffer *out);

typedef struct {
    Str bytes;
    CaughtTypeNamer *name_type;
    const void *table;
} ExceptionActions;

/* Appends what a row with a landing pad does, such as "catches std::bad_alloc, catches int".
 * `first` is the row's: 1 + an offset in the actions, or 0 for none. */
void exception_actions_describe(const ExceptionActions *actions, uint64_t first, Buffer *out);
