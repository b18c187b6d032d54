/* A listing that has been laid out for the page, and is kept while the page fetches its rows.
 *
 * The page fetches the outline and the text whole, but the colours and links of a row only when
 * that comes into sight. So a million rows cost little more than their text. */
#pragma once

#include "base/error.h"
#include "render/spans.h"
#include "render/token_diff.h"

#include <pthread.h>
#include <stdatomic.h>

/* A row in which the sides of a diff differ, or that a pass added or removed. */
typedef struct {
    uint32_t row;
    strata_row_kind kind;
    const char *reason; /* or NULL */
} RowChange;

/* A line's row, and the first of the source lines and headings that lead up to it. A line that has
 * no row, such as a label that would repeat its heading, shares those of the next. */
typedef struct {
    uint32_t own, first;
} LineRows;

typedef struct ServedListing {
    Listing *listing;
    /* For a side of a diff, it holds the two that were compared; else these are NULL. */
    struct ServedListing *compared[2];
    bool is_after; /* which of them owns this listing, and has its arrows */
    ARRAY(ListingRow) rows;
    LineRows *lines;
    ARRAY(RowChange) changes;
    ARRAY(Arrow) arrows;
    ARRAY(ArrowBranch) branches;
    RowOptions options;
    EncodingColumns columns;

    /* Writing a row changes the members below, so the writer must hold the lock. */
    pthread_mutex_t lock;
    SpanWriter spans;
    SourceFiles sources;
    TokenDiff token_diff;
    strata_tokenizer *tokenizer; /* for the names of registers' families */
    Map definitions;             /* the places that links point to */
    Arena arena;

    uint64_t id;
    atomic_uint holders;
} ServedListing;

/* Where the page will put a listing. */
typedef struct {
    bool is_beside_source; /* its rows then don't repeat that */
    bool is_narrow;        /* its remarks then wrap sooner */
} PaneLayout;

/* Takes over the listing, even on failure. Release the result. */
ServedListing *served_listing_create(Listing *listing, PaneLayout pane, Error *error);
/* One side of the diff of two listings: each row is level with its fellow on the other side. */
ServedListing *served_listing_create_side(ServedListing *const compared[2], const strata_diff *diff,
                                          bool is_after, Error *error);
void served_listing_release(ServedListing *served);

/* The one that owns the listing, which is itself unless it is a side of a diff. */
static inline ServedListing *served_listing_owner(ServedListing *served) {
    return served->compared[0] ? served->compared[served->is_after] : served;
}

/* Where in a row of a note its text starts, in UTF-16 units. The caller holds the lock. */
size_t served_listing_remark_column(ServedListing *served, ListingRow row);

/* These take the lock, and append to `out`. web/src/api/types.ts gives the formats. */
void served_listing_write_outline(ServedListing *served, Buffer *out);
void served_listing_write_text(ServedListing *served, size_t first, size_t count, Buffer *out);
void served_listing_write_spans(ServedListing *served, size_t first, size_t count, Buffer *out);
