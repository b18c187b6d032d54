/* A strata_task for Python. It only keeps warnings, so the library's threads never run Python. */
#pragma once

#include "native/handle.h"

#include "base/task.h"

/* Raises an exception unless the capsule holds a task. */
const Task *task_of(PyObject *capsule);
/* A list of the warnings after the first `given`, which is brought up to date. */
PyObject *list_new_warnings(const char *(*warning_at)(void *source, size_t index), void *source,
                            size_t *given);

extern PyMethodDef task_functions[];
