/* The fields of a line that white space separates. */
#pragma once

#include "base/str.h"

/* Takes the first from `line`. It is empty if none is left. */
static inline Str next_field(Str *line) {
    *line = str_trim_left(*line);
    size_t size = 0;
    while (size < line->size && !is_space(line->data[size])) size++;
    Str field = str_take(*line, size);
    *line = str_skip(*line, size);
    return field;
}

/* The same for the last. */
static inline Str last_field(Str *line) {
    *line = str_trim_right(*line);
    size_t start = line->size;
    while (start && !is_space(line->data[start - 1])) start--;
    Str field = str_skip(*line, start);
    line->size = start;
    return field;
}
