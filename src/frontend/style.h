/* A terminal's styles, for text that is not a listing. */
#pragma once

#include "base/buffer.h"

#define STYLE_BOLD "\033[1m"
#define STYLE_DIM "\033[2m"
#define STYLE_END "\033[m"

/* Appends the style if the output is coloured. */
static inline void output_style(Buffer *out, bool color, const char *style) {
    if (color) buffer_puts(out, style);
}
