/* Decides which rows a listing takes, for the terminal and the page alike: its lines, and the
 * headings, source lines and notes between them. spans.h gives what each row says.
 *
 * A row is a few bytes that refer to the listing, so the terminal can write each as it comes, and
 * the server can keep a million and write only those that are asked for. */
#pragma once

#include "render/arrows.h"

#include <strata/compare.h>

/* Each comment says what a row's `index` is, and then its `detail` if it has one. */
typedef enum {
    ROW_LINE,         /* a line; on a side of a diff its strata_row_kind, and else SourceParts */
    ROW_BLANK,        /* nothing; no arrow passes it */
    ROW_SEPARATOR,    /* nothing; it stands between two parts of one function */
    ROW_HEADING,      /* a section */
    ROW_SUMMARY,      /* a section */
    ROW_LOOP,         /* a loop */
    ROW_BLOCK,        /* a block that has samples */
    ROW_SOURCE,       /* the position that the lines below came from; how many calls deep it lies */
    ROW_OWN_SOURCE,   /* a position, of which it gives the user's own step; SourceParts */
    ROW_SOURCE_CHAIN, /* a position, with all the calls that it was inlined through */
    ROW_NOTE,         /* a note; where in its text this row starts */
    ROW_ELISION,      /* the first of the lines that are left out; how many they are */
} ListingRowKind;

/* What a row says of the position of a line; see own_source.h. These bits lie above those of a
 * strata_row_kind. */
typedef unsigned SourceParts;
enum {
    SOURCE_OUTERMOST = 1 << 2, /* the place in the function itself */
    SOURCE_OWN = 1 << 3,       /* the place of the user's own line */
    SOURCE_CALLEE = 1 << 4,    /* the library function that it called */
};

#define MAX_ROW_DETAIL ((1U << 28) - 1)

typedef struct {
    uint32_t index;
    uint32_t kind : 4, detail : 28;
} ListingRow;

/* All in which the front ends' layouts differ. */
typedef struct {
    bool whole;           /* leave no line out */
    bool hot_only;        /* leave out the blocks that are not hot */
    bool has_source_pane; /* which shows the calls and their shares, so a chain takes one row */
    bool omits_source;    /* it has no rows of source at all */
    bool full_names;      /* and not short ones */
    unsigned note_width;  /* notes wrap between words at this many bytes; 0 for never */
    const char *folder;   /* headings show paths from here; with NULL, only files' names */
} RowOptions;

/* Receives the layout. Each returns false to stop it. */
typedef struct {
    /* Before a function's rows. What it is given lasts until they have all come. */
    bool (*begin_function)(void *context, const FunctionLines *lines, const ArrowLayout *arrows);
    bool (*add_row)(void *context, ListingRow row);
    void *context;
} RowSink;

/* False when memory runs out. */
bool rows_lay_out(const Listing *listing, const RowOptions *options, const RowSink *sink);

/* Whether a row stands among a function's lines, and so has their gutters beside it. */
bool row_has_gutter(const Listing *listing, ListingRow row);
/* Whether a row is about the line that comes next, and so belongs with it. */
static inline bool row_introduces_line(ListingRow row) {
    return row.kind == ROW_LOOP || row.kind == ROW_BLOCK || row.kind == ROW_SOURCE ||
           row.kind == ROW_OWN_SOURCE || row.kind == ROW_SOURCE_CHAIN;
}

/* The source position that a row belongs to, or STRATA_NONE. */
uint32_t row_position(const Listing *listing, ListingRow row);
/* In the passes view, whether a pass added or removed a row's line; else STRATA_ROW_SAME. */
strata_row_kind row_change(const Listing *listing, ListingRow row);

/* A row's percentage of a profile's samples. */
typedef struct {
    double percent;
    bool is_total; /* it sums up other rows, so it is no part of what adds up to the whole */
} RowShare;

RowShare row_share(const Listing *listing, ListingRow row);

/* A note's text as it is shown, which may be in `scratch`. */
Str note_shown_text(const Note *note, const RowOptions *options, Buffer *scratch);
/* Takes from `rest` what the next row of a note has. False at its end. */
bool note_next_row(Str *rest, const RowOptions *options, Str *text);
