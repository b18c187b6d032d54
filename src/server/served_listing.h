/* A listing laid out for the page, as rows: its lines, and the asides between them.
 *
 * The page fetches a listing's outline and its text whole, but the colours and links of a row only
 * when that comes into sight. So a million rows cost little more than their text. */
#pragma once

#include "base/array.h"
#include "base/error.h"
#include "base/source.h"

#include <pthread.h>
#include <stdatomic.h>
#include <strata/compare.h>

/* Each comment says what a row's `index` is. */
typedef enum {
    ROW_LINE,    /* a line */
    ROW_BLANK,   /* nothing */
    ROW_HEADING, /* a section */
    ROW_SUMMARY, /* a section */
    ROW_LOOP,    /* a loop */
    ROW_SOURCE,  /* a position: where the lines below came from */
    ROW_NOTE,    /* a note, of whose text the row has a part */
} RowKind;

typedef struct {
    uint32_t index;
    uint16_t kind;
    uint16_t part; /* which row of a note */
} Row;

/* A row in which the sides of a diff differ, or that a pass added or removed. */
typedef struct {
    uint32_t row;
    strata_row_kind kind;
    const char *reason; /* or NULL */
} RowChange;

typedef struct ServedListing {
    strata_listing *listing;
    struct ServedListing
        *original; /* for a side of a diff, the listing that owns the listing; else NULL */
    ARRAY(RowChange) changes;
    strata_view view;
    bool plain;
    ARRAY(Row) rows;
    /* For each line, its row, and the first of the asides that lead up to it. */
    struct LineRows {
        uint32_t own, first;
    } *lines;
    unsigned address_digits, most_bytes; /* 0 where there is no such column */

    /* Writing a row fills these in, so it holds the lock. */
    pthread_mutex_t lock;
    SourceFiles sources;
    strata_tokenizer *tokenizer;
    Map short_names; /* by a linkage name's address */
    Map definitions; /* the places that links point to, by definition_key */
    Arena arena;

    uint64_t id;
    atomic_uint holders;
} ServedListing;

/* Takes over the listing, even on failure. Release the result. */
ServedListing *served_listing_create(strata_listing *listing, const strata_view_options *options,
                                     Error *error);
/* The same listing as one side of a diff: each row is level with its fellow on the other side. */
ServedListing *served_listing_create_side(ServedListing *original, const strata_diff *diff,
                                          bool is_after, Error *error);
void served_listing_release(ServedListing *served);

static inline strata_line served_listing_line(const ServedListing *served, uint32_t index) {
    strata_line line = {.size = sizeof line};
    strata_listing_line(served->listing, index, &line);
    return line;
}

/* STRATA_NONE for STRATA_NONE. */
static inline uint32_t served_listing_row_of(const ServedListing *served, uint32_t line) {
    return line == STRATA_NONE ? STRATA_NONE : served->lines[line].own;
}

/* Takes what the next row has of a note, which is wrapped between words. False at its end. */
bool note_next_row(Str *rest, Str *text);
/* The source position that a row belongs to, or STRATA_NONE. */
uint32_t served_listing_position_of(const ServedListing *served, Row row);
/* A function's qualified name alone, which lasts as long as the listing. Hold the lock. */
const char *served_listing_short_name(ServedListing *served, const char *symbol);

/* These take the lock, and append to `out`. web/src/api/types.ts gives the formats. */
void served_listing_write_outline(ServedListing *served, Buffer *out);
void served_listing_write_text(ServedListing *served, size_t first, size_t count, Buffer *out);
void served_listing_write_spans(ServedListing *served, size_t first, size_t count, Buffer *out);
