/* Reads the lines after a frame for what it takes to place it: the list of modules that ends its
 * report, or the other addresses of its stack. No line is read twice for the same purpose. */
#pragma once

#include "stacktrace/locate/resolver.h"

/* Set `line_number` and the texts for each line, and zero the rest at the start. */
typedef struct {
    uint64_t line_number;         /* counts the lines that escaped newlines make, too */
    Str line;                     /* the frame's own */
    Str cleaned;                  /* the lines that those newlines put after it */
    Str following;                /* the log's later lines, as they came */
    uint64_t list_end, stack_end; /* the numbers of the last lines read for each */
    Buffer scratch;
} LookAhead;

void look_ahead_for(LookAhead *ahead, const LoggedFrame *logged, FrameResolver *resolver);
