/* What each row of a listing says, as spans of text that each have a style. The terminal gives a
 * style its colour, and the server its name. */
#pragma once

#include "base/text/source.h"
#include "render/rows.h"
#include "render/spelling.h"

typedef enum {
    SPAN_PLAIN,
    SPAN_TOKEN,
    SPAN_ADDRESS,
    SPAN_BYTES,
    SPAN_HEADING,
    SPAN_SUMMARY,
    SPAN_SHARE,
    SPAN_ASIDE, /* the renderer's own words and punctuation */
    SPAN_PLACE,
    SPAN_QUOTE,          /* a line of source that is itself a line of the listing */
    SPAN_SOURCE,         /* the function's own source, above the code that came from it */
    SPAN_INLINED_SOURCE, /* likewise, an inlined function's */
    SPAN_INLINED,        /* that function's name */
    SPAN_VARIABLES,      /* the comment beside an instruction */
    SPAN_LOOP,
    SPAN_LOOP_SUMMARY,
    SPAN_PASS,
    SPAN_REMARK, /* a note's text */
    SPAN_NOTE,   /* a note's kind: these four are in the order of strata_note_kind */
    SPAN_PASSED,
    SPAN_MISSED,
    SPAN_ANALYSIS,
    SPAN_STYLE_COUNT,
} SpanStyle;

typedef struct {
    Str text; /* never empty, and with no control character; it lasts only for the call */
    SpanStyle style;
    uint32_t position; /* the place in the source that it leads to, or STRATA_NONE */
    Token token;       /* for SPAN_TOKEN, of the row's line */
} RowSpan;

typedef struct {
    void (*put)(void *context, const RowSpan *span);
    void *context;
    bool wants_tokens; /* if not, a line is one plain span, which is much faster */
} SpanOutput;

/* Start from a zeroed one that has its first four members. For one thread at a time. */
typedef struct {
    const Listing *listing;
    const RowOptions *options;
    SourceFiles *sources;
    SpanOutput output;

    ShortNames names; /* filled in by the first row */
    bool has_names;
    Map inlined_names; /* by a linkage name's address */
    LineSpelling spelling;
    Buffer scratch, comment;
    Arena arena;
} SpanWriter;

void span_writer_deinit(SpanWriter *writer);

/* Whether memory has run out. */
static inline bool span_writer_failed(const SpanWriter *writer) {
    return writer->scratch.failed || writer->comment.failed || writer->arena.failed ||
           writer->names.arena.failed || writer->spelling.buffer.failed ||
           writer->sources->arena.failed;
}

void spans_write_row(SpanWriter *writer, ListingRow row);
/* Ends a row's text, with no spaces before its newline. */
static inline void row_end_text(Buffer *out) {
    while (out->size && out->data[out->size - 1] == ' ') out->size--;
    buffer_char(out, '\n');
}

/* An inlined function's name as rows give it. It lasts as long as the writer. */
const char *spans_short_name(SpanWriter *writer, const char *linkage_name);

/* The widths of the columns of addresses and of machine code; 0 where there is none. */
typedef struct {
    unsigned address_digits, most_bytes;
} EncodingColumns;

EncodingColumns encoding_columns_measure(const Listing *listing, uint32_t first, uint32_t count);
/* Those columns of a row, which are blank unless it is a line that has an address. They are apart
 * from the rest because the terminal draws its arrows between the two. */
void spans_write_encoding(SpanWriter *writer, EncodingColumns columns, ListingRow row);
