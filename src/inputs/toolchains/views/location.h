/* A place in the source, as a compiler's output spells it. */
#pragma once

#include "base/str.h"

typedef struct {
    Str file;
    uint32_t line, column;
} PrintedLocation;

static inline bool printed_locations_equal(PrintedLocation a, PrintedLocation b) {
    return a.line == b.line && a.column == b.column && str_equal(a.file, b.file);
}

/* Takes "FILE:LINE:COLUMN" from the front of `text`. False leaves both as they were. */
bool printed_location_take(Str *text, PrintedLocation *location);
