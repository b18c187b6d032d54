/* The colours of a listing on a terminal. They are from the basic sixteen, which follow the user's
 * theme, be it light or dark. */
#pragma once

#include "render/spans.h"

#define COLOR_RESET "\033[m"
#define COLOR_HEADING "\033[1m"
#define COLOR_FAINT "\033[2m"
#define COLOR_PLACE "\033[2m"
#define COLOR_SOURCE "\033[1m"
#define COLOR_INLINED "\033[35m"
#define COLOR_LOOP "\033[36m"
#define COLOR_HOT "\033[1;31m"
#define COLOR_MARK "\033[1;33m"
#define COLOR_REMOVED "\033[31m"
#define COLOR_ADDED "\033[32m"
#define COLOR_REMOVED_TOKEN "\033[1;4;31m"
#define COLOR_ADDED_TOKEN "\033[1;4;32m"

/* NULL for the terminal's own colour. */
const char *palette_span(const RowSpan *span);
const char *palette_change(strata_row_kind kind);
const char *palette_note(strata_note_kind kind);

/* Appends text, in a colour unless that is NULL. */
static inline void paint(Buffer *out, const char *color, Str text) {
    if (color) buffer_puts(out, color);
    buffer_str(out, text);
    if (color) buffer_puts(out, COLOR_RESET);
}
