/* Says what the instruction that a stack trace was stopped at was reading or writing. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "base/map.h"
#include "base/task.h"

#include <strata/inspect.h>
#include <strata/trace.h>

typedef struct {
    const char *verb; /* "reading", "writing" or "updating"; NULL if nothing is known */
    strata_access access;
} FaultedAccess;

/* Keeps its answers, and the last binary open. For one thread. Start it zeroed, but for the first
 * two members, which may be NULL. */
typedef struct {
    const strata_input_options *options;
    strata_input *given; /* an input that is open already */
    strata_input *opened;
    Map known; /* by a hash of the file and the address, to a FaultedAccess */
    Arena arena;
} FaultReader;

void fault_reader_deinit(FaultReader *reader);

/* Does no work unless the entry is an interrupted instruction with debug information. Fails only if
 * memory runs out or the task is cancelled. The strings last as long as the reader. */
bool fault_reader_describe(FaultReader *reader, const strata_trace_entry *entry,
                           FaultedAccess *fault, const Task *task, Error *error);
/* An object's "access" member, if anything is known. */
void fault_write_json(const FaultedAccess *fault, Buffer *out);
