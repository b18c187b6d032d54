/* The text renderer's state. Each row is a gutter (mark, samples, address, bytes, arrows) and then
 * a line of the listing, or an aside about the lines that follow: their source, their loop,
 * a note. */
#pragma once

#include "render/arrows.h"
#include "render/palette.h"
#include "render/render.h"

#include <limits.h>

typedef struct {
    Renderer *renderer;
    const Listing *listing;
    Buffer *out;
    bool color, has_marks;
    char folder[PATH_MAX]; /* the current one, which paths are shown from */
    size_t next_note;
    uint32_t next_block;
    Map short_names; /* a linkage name's address, to its short form */
    Arena arena;
    Buffer scratch;

    /* For the function being written: */
    uint32_t first_line;
    ARRAY(ArrowRow) rows;
    ArrowRow above;
    unsigned lanes, address_digits, most_bytes;
    ARRAY(const Position *) shown_chain, chain; /* outermost first */
} Page;

/* These leave colour out if the page has none. */
void page_begin_color(Page *page, const char *color);
void page_end_color(Page *page);
void page_paint(Page *page, const char *color, Str text);
/* For text from the user's files. */
void page_put_escaped(Page *page, const char *color, Str text);

/* A percentage, such as "7.25%". */
void page_put_share(Page *page, double share);
void page_put_place(Page *page, Str path, uint32_t line);
void page_put_full_place(Page *page, const Position *position);

/* Sizes the gutter for the lines from `first_line` to `end`. */
void page_measure_gutter(Page *page, uint32_t end);
/* Begins the row of a line, or for STRATA_NONE a row between lines. */
void page_put_gutter(Page *page, uint32_t index);
/* `share` is that of what the aside is about, in a profile. */
void page_begin_aside(Page *page, double share);
void page_end_row(Page *page);

/* page_source.c: shows the steps in which a line's chain of inlined calls differs from the last one
 * shown. */
void page_put_source(Page *page, const Line *line);
