/* Addresses from Python, as a batch's requests. */
#pragma once

#include "native/handle.h"

#include "base/arena.h"
#include "base/array.h"

#include <strata/symbolize.h>

typedef struct {
    ARRAY(strata_request) list;
    Arena arena; /* for the libraries' names */
} PythonRequests;

extern const HandleKind requests_kind;
extern PyMethodDef request_functions[];
