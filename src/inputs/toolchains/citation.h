/* A place in the source, as a compiler's output spells it. */
#pragma once

#include "base/str.h"

typedef struct {
    Str file;
    uint32_t line, column;
} Citation;

/* Takes "FILE:LINE:COLUMN" from the front of `text`. False leaves both as they were. */
bool citation_take(Str *text, Citation *citation);
