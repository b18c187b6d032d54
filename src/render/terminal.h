/* Writes text for a terminal, in colour or without. */
#pragma once

#include "render/palette.h"
#include "render/render.h"

typedef struct {
    Renderer *renderer;
    Buffer *out; /* the renderer's */
    bool color;
} Terminal;

static inline void terminal_set_color(Terminal *terminal, const char *color) {
    if (terminal->color) buffer_puts(terminal->out, color);
}

/* `color` is NULL for the terminal's own. */
static inline void terminal_paint(Terminal *terminal, const char *color, Str text) {
    paint(terminal->out, terminal->color ? color : NULL, text);
}

static inline void terminal_end_row(Terminal *terminal) {
    row_end_text(terminal->out);
}

/* For text from the user's files, which may hold control characters. */
static inline void terminal_put_escaped(Terminal *terminal, const char *color, Str text) {
    terminal_set_color(terminal, color);
    source_append_shown(terminal->out, text, 0);
    terminal_set_color(terminal, COLOR_RESET);
}

/* A percentage, such as "7.25%". */
static inline void terminal_put_share(Terminal *terminal, double share) {
    buffer_fixed(terminal->out, share, 2);
    buffer_char(terminal->out, '%');
}
