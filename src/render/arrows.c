#include "render/arrows.h"

#include "render/palette.h"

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

/* A function's branches, in the order of their lines. One line may have several. */
typedef struct {
    const Listing *listing;
    uint32_t first, count;
    size_t next_link;
    uint32_t from, to; /* rows */
} Branches;

static Branches branches_of(const Listing *listing, uint32_t first, uint32_t count) {
    return (Branches){listing, first, count, listing_first_link_from(listing, 0, first), 0, 0};
}

static bool next_branch(Branches *branches) {
    const Listing *listing = branches->listing;
    while (branches->next_link < listing->links.count) {
        const Link *link = &listing->links.items[branches->next_link++];
        branches->from = link->line - branches->first;
        branches->to = link->definition_line - branches->first;
        if (branches->from >= branches->count) break;
        if (branches->to >= branches->count || branches->to == branches->from ||
            listing->lines.items[link->line].target == STRATA_NONE)
            continue;
        /* In IR, a branch also names the value that it tests. */
        if (listing->syntax != STRATA_SYNTAX_LLVM ||
            listing->lines.items[link->definition_line].kind == STRATA_LINE_LABEL)
            return true;
    }
    return false;
}

/* The lanes in use, as a tree: node `count + i` has those of row i, and each node below `count`
 * those of its two children. So an arrow that finds no lane has not had to read all its rows. */
typedef struct {
    uint8_t *nodes;
    size_t count;
} LaneTree;

static unsigned lanes_taken(LaneTree tree, const Arrow *arrow) {
    unsigned taken = 0;
    for (size_t low = tree.count + arrow->top, end = tree.count + arrow->bottom + 1; low < end;
         low /= 2, end /= 2) {
        if (low % 2) taken |= tree.nodes[low++];
        if (end % 2) taken |= tree.nodes[--end];
    }
    return taken;
}

static void take_lane(LaneTree tree, uint32_t row, uint8_t lane) {
    for (size_t node = tree.count + row; node && !(tree.nodes[node] & lane); node /= 2)
        tree.nodes[node] |= lane;
}

static void find_lane(Arrow *arrow, ArrowRow *rows, uint32_t target, LaneTree tree) {
    unsigned taken = lanes_taken(tree, arrow);
    arrow->lane = (uint8_t)(~taken & (taken + 1));
    if (!arrow->lane) return;
    for (uint32_t i = arrow->top; i <= arrow->bottom; i++) {
        take_lane(tree, i, arrow->lane);
        if (i < arrow->bottom) rows[i].below |= arrow->lane;
        if (arrow->repeats_loop && i >= target) rows[i].looping |= arrow->lane;
    }
    rows[arrow->top].joined |= arrow->lane;
    rows[arrow->bottom].joined |= arrow->lane;
    rows[target].joined |= arrow->lane;
}

/* `arrows` has a zeroed one for each row, which is the arrow to that row. */
static size_t gather(const Listing *listing, uint32_t first, uint32_t count, const ArrowRow *rows,
                     Arrow *arrows, Span *spans) {
    size_t span_count = 0;
    for (Branches branches = branches_of(listing, first, count); next_branch(&branches);) {
        uint32_t i = branches.from, target = branches.to;
        if (rows[i].hidden || rows[target].hidden) continue;
        Arrow *arrow = &arrows[target];
        if (arrow->bottom == 0) {
            *arrow = (Arrow){.top = MIN(i, target)};
            spans[span_count++].target = target;
        }
        arrow->bottom = MAX(i, target);
        const Loop *loop = strata_listing_loop(listing, listing_loop_at(listing, first + target));
        arrow->repeats_loop |= target < i && loop && first + i <= loop->last_line;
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
    LaneTree tree = {calloc(count + 1, 2), count};
    bool whole = arrows && spans && tree.nodes;
    size_t span_count = whole ? gather(listing, first, count, rows, arrows, spans) : 0;
    for (size_t i = 0; i < span_count; i++)
        find_lane(&arrows[spans[i].target], rows, spans[i].target, tree);

    unsigned used = 0;
    for (Branches branches = branches_of(listing, first, count); whole && next_branch(&branches);) {
        uint32_t i = branches.from, target = branches.to;
        if (rows[i].hidden) continue;
        rows[i].joined |= arrows[target].lane;
        rows[target].is_target = true;
        if (!arrows[target].lane) rows[i].stray = (int8_t)(target > i ? 1 : -1);
        used |= arrows[target].lane | 1U;
    }
    for (*lanes = 0; used >> *lanes;) ++*lanes;
    free(arrows);
    free(spans);
    free(tree.nodes);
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
