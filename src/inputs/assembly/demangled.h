/* Listings that went through c++filt, or were copied from Compiler Explorer, have readable names
 * where an assembler wants symbols: `call ns::f(int, int)@PLT`. Putting each in quotes makes the
 * text valid assembly again, so nothing else need know. */
#pragma once

#include "base/array.h"
#include "base/buffer.h"

/* A copy of assembly text with its demangled names in quotes. A zeroed one means that the text was
 * not changed. */
typedef struct {
    Buffer text;
    ARRAY(struct QuotedLine {
        size_t offset; /* in `text` */
        Str original;
    })
    lines; /* those that differ, in order */
} QuotedText;

/* Returns `text` itself if it has no demangled names, else the copy in `quoted`, line for line.
 * `quoted->text.failed` says that memory ran out. */
Str quote_demangled_names(QuotedText *quoted, Str text);
void quoted_text_deinit(QuotedText *quoted);

/* A line of what quote_demangled_names returned, as the file has it. */
Str quoted_original_line(const QuotedText *quoted, Str line);
