/* What the name of one of perf's events says. perf-list(1) has the syntax. */
#pragma once

#include "base/str.h"

typedef struct {
    Str name;      /* `cycles`, for cycles:u, cycles/freq=99/ and cpu_core/cycles/ */
    Str modifiers; /* the letters at its end */
} EventName;

EventName event_name_parse(Str text);

/* Whether its periods are nanoseconds. */
static inline bool event_is_clock(EventName event) {
    return str_is(event.name, "cpu-clock") || str_is(event.name, "task-clock");
}

/* Whether it is counted in user space ('u') or in the kernel ('k'). */
bool event_counts_in(EventName event, char mode);
