/* Lays a function's branches out as arrows in a gutter. */
#pragma once

#include "listing/listing.h"

#define MAX_LANES 8

/* One line of the gutter. A mask has a bit for each lane, the lowest being next to the text. */
typedef struct {
    uint8_t below;   /* lanes that go on to the next line */
    uint8_t joined;  /* lanes that this line leaves by, or is reached by */
    uint8_t looping; /* of all those, the ones that repeat a loop */
    bool is_target;
    int8_t stray; /* -1 or 1 for a branch up or down for which there was no lane */
    bool hidden;  /* set by the caller, for a line that will not be shown */
} ArrowRow;

/* `rows` has a zeroed row for each of the lines from `first` on. All branches to a line share a
 * lane, and short arrows get the inner ones. False when memory runs out. */
bool arrows_lay_out(const Listing *listing, uint32_t first, uint32_t count, ArrowRow *rows,
                    unsigned *lanes);

/* Draws the gutter beside a line, or the gap between `above` and the next if `row` is NULL. */
void arrows_draw(const ArrowRow *above, const ArrowRow *row, unsigned lanes, bool color,
                 Buffer *out);
