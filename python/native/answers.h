/* A batch's answers as Python's objects. */
#pragma once

#include <Python.h>

#include "base/task.h"

#include <strata/symbolize.h>

/* A list with a list of frames for each of the batch's `count` requests. It releases the
 * interpreter's lock while the library works. */
PyObject *frames_of_batch(const strata_batch *batch, size_t count, const Task *task);
