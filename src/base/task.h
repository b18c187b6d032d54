/* The library's side of a strata_task. Use these functions and not the members, which an older
 * caller's task may lack. Each accepts a NULL task. */
#pragma once

#include "base/error.h"
#include "base/sized.h"

typedef strata_task Task;

bool task_cancelled(const Task *task);
/* Fails with STRATA_CANCELLED if the caller has given up. */
bool task_continue(const Task *task, Error *error);
void task_progress(const Task *task, const char *activity, uint64_t done, uint64_t total);
/* False if nobody listens, so that the work of finding problems can be saved. */
bool task_wants_warnings(const Task *task);
void task_warn(const Task *task, const char *format, ...) PRINTF_LIKE(2);
