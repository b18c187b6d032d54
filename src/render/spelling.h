/* A line as people are shown it: with short names, and with masks and addresses in hexadecimal.
 * The listing keeps its own text, which rules, JSON and the C API see. */
#pragma once

#include "listing/listing.h"
#include "names/short.h"

/* Where a token that is spelled anew ends, in the listing's text and in what is shown. */
typedef struct {
    uint32_t old_end, new_end;
} Respelling;

/* A zeroed one is ready, and may be used for many lines in turn. */
typedef struct {
    /* If set, operands that start in the first column are moved right to the second. */
    uint32_t operand_column, new_operand_column;
    Str text;
    ARRAY(Respelling) changes;
    Buffer buffer; /* `failed` is set when memory runs out */
} LineSpelling;

void line_spelling_deinit(LineSpelling *spelling);
/* Sets `text`, which lasts until the next call. The plain style is left as it is. */
void line_spelling_find(LineSpelling *spelling, const Listing *listing, const Line *line,
                        const ShortNames *names);
/* Where one of the line's tokens is in `text`. */
Token line_spelling_place(const LineSpelling *spelling, Token token);

/* Adds the names in a listing's headings and operands. */
void spelling_add_names(ShortNames *names, const Listing *listing);
