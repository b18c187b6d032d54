/* Markup as text: taking a line apart, and writing the result in LLVM's colours. */
#pragma once

#include "base/buffer.h"

#define MAX_MARKUP_FIELDS 6

/* {{{TAG:FIELD:…}}}, or the plain text between two of those. */
typedef struct {
    Str text;
    Str tag; /* empty for plain text */
    Str fields[MAX_MARKUP_FIELDS];
    size_t field_count; /* which may be more than are kept */
} MarkupNode;

bool markup_next_node(Str *line, MarkupNode *node);

typedef struct {
    Buffer text;
    bool has_colors;
    char color; /* the digit of the colour that the log has set, or 0 */
    bool is_bold;
} MarkupOutput;

/* Copies plain text. The colours that it sets are noted, and dropped if there are to be none. */
void markup_put_plain(MarkupOutput *out, Str text);
/* What replaces an element stands between these two. */
void markup_begin_element(MarkupOutput *out);
void markup_end_element(MarkupOutput *out);
void markup_put_value(MarkupOutput *out, const char *format, ...) PRINTF_LIKE(2);
/* Colours last for one line. */
void markup_reset_color(MarkupOutput *out);
