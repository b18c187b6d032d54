#include "listing/arrows.h"

#include "listing/palette.h"

/* Rows, from the function's first. */
typedef struct {
    uint32_t top, bottom;
    uint8_t lane; /* its bit, or 0 */
    bool repeats_loop;
} Arrow;

typedef struct {
    uint32_t length, target;
} Span;

static int compare_spans(const void *left, const void *right) {
    const Span *a = left, *b = right;
    return a->length != b->length ? COMPARE(a->length, b->length) : COMPARE(a->target, b->target);
}

/* The row that a row's branch goes to, or STRATA_NONE. */
static uint32_t target_row(const Listing *listing, uint32_t first, uint32_t count, uint32_t row) {
    uint32_t target = listing->lines.items[first + row].target;
    return target != STRATA_NONE && target - first < count ? target - first : STRATA_NONE;
}

static void find_lane(Arrow *arrow, ArrowRow *rows, uint32_t target) {
    unsigned taken = 0;
    for (uint32_t i = arrow->top; i <= arrow->bottom && taken != UINT8_MAX; i++)
        taken |= rows[i].below | rows[i].joined;
    arrow->lane = (uint8_t)(~taken & (taken + 1));
    if (!arrow->lane) return;
    for (uint32_t i = arrow->top; i <= arrow->bottom; i++) {
        if (i < arrow->bottom) rows[i].below |= arrow->lane;
        if (arrow->repeats_loop) rows[i].looping |= arrow->lane;
    }
    rows[arrow->top].joined |= arrow->lane;
    rows[arrow->bottom].joined |= arrow->lane;
    rows[target].joined |= arrow->lane;
    rows[target].is_target = true;
}

/* `arrows` has a zeroed one for each row, which is the arrow to that row. */
static size_t gather(const Listing *listing, uint32_t first, uint32_t count, const ArrowRow *rows,
                     Arrow *arrows, Span *spans) {
    size_t span_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t target = target_row(listing, first, count, i);
        if (target == STRATA_NONE || target == i || rows[i].hidden || rows[target].hidden) continue;
        Arrow *arrow = &arrows[target];
        if (arrow->bottom == 0) {
            *arrow = (Arrow){.top = MIN(i, target)};
            spans[span_count++].target = target;
        }
        arrow->bottom = MAX(i, target);
        arrow->repeats_loop |= target < i && listing_is_in_loop(listing, first + i, first + target);
    }
    for (size_t i = 0; i < span_count; i++)
        spans[i].length = arrows[spans[i].target].bottom - arrows[spans[i].target].top;
    qsort(spans, span_count, sizeof *spans, compare_spans);
    return span_count;
}

bool arrows_lay_out(const Listing *listing, uint32_t first, uint32_t count, ArrowRow *rows,
                    unsigned *lanes) {
    Arrow *arrows = calloc(count + 1, sizeof *arrows);
    Span *spans = calloc(count + 1, sizeof *spans);
    bool whole = arrows && spans;
    size_t span_count = whole ? gather(listing, first, count, rows, arrows, spans) : 0;
    for (size_t i = 0; i < span_count; i++)
        find_lane(&arrows[spans[i].target], rows, spans[i].target);

    unsigned used = 0;
    for (uint32_t i = 0; whole && i < count; i++) {
        uint32_t target = target_row(listing, first, count, i);
        if (target == STRATA_NONE || rows[i].hidden) continue;
        rows[i].joined |= arrows[target].lane;
        if (!arrows[target].lane) rows[i].stray = (int8_t)(target > i ? 1 : -1);
        used |= arrows[target].lane | 1U;
    }
    for (*lanes = 0; used >> *lanes;) ++*lanes;
    free(arrows);
    free(spans);
    return whole;
}

typedef struct {
    Buffer *out;
    bool color;
    const char *current;
} Pen;

static void draw(Pen *pen, const char *glyph, bool looping) {
    const char *wanted = looping ? COLOR_LOOP : COLOR_FAINT;
    if (pen->color && glyph[0] != ' ' && (!pen->current || strcmp(wanted, pen->current) != 0)) {
        if (pen->current) buffer_puts(pen->out, COLOR_RESET);
        buffer_puts(pen->out, pen->current = wanted);
    }
    buffer_puts(pen->out, glyph);
}

void arrows_draw(const ArrowRow *above, const ArrowRow *row, unsigned lanes, bool color,
                 Buffer *out) {
    /* By whether the lane goes up and down from here, and whether a line comes from its left. */
    static const char *const joints[2][2][2] = {{{"─", "─"}, {"╭", "┬"}}, {{"╰", "┴"}, {"├", "┼"}}};
    if (lanes == 0) return;
    const ArrowRow gap = {.below = above->below, .looping = above->looping};
    if (!row) row = &gap;
    Pen pen = {out, color, NULL};
    bool crossing = false, crossing_loops = false;
    for (unsigned lane = 1U << (lanes - 1); lane; lane >>= 1) {
        bool up = above->below & lane, down = row->below & lane, loops = row->looping & lane;
        if (row->joined & lane) {
            draw(&pen, joints[up][down][crossing], loops);
            crossing = true;
            crossing_loops = loops;
        } else if (down) {
            draw(&pen, "│", loops);
        } else {
            draw(&pen, crossing ? "─" : " ", crossing_loops);
        }
    }
    const char *tip = row->is_target ? "►" : crossing ? "─" : " ";
    draw(&pen, row->stray ? row->stray > 0 ? "↓" : "↑" : tip, crossing_loops);
    if (pen.current) buffer_puts(out, COLOR_RESET);
    buffer_char(out, ' ');
}
