/* The library's side of a strata_task. Every function here accepts a NULL task. */
#pragma once

#include "base/error.h"

typedef strata_task Task;

bool task_cancelled(const Task *task);
/* Fails with STRATA_CANCELLED if the caller has given up. */
bool task_continue(const Task *task, Error *error);
void task_progress(const Task *task, const char *activity, uint64_t done, uint64_t total);
void task_warn(const Task *task, const char *format, ...) PRINTF_LIKE(2);

/* Copies a caller's struct that begins with its size, which may be an older release's or NULL.
 * Members that it lacks become zero. */
void copy_sized_struct(void *ours, size_t our_size, const void *theirs);
