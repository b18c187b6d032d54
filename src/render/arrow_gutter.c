#include "render/arrow_gutter.h"

static ArrowCell *cell_of(const ArrowGutter *gutter, uint32_t line) {
    return &gutter->cells.items[line - gutter->first_line];
}

static uint8_t lane_bit(const Arrow *arrow) {
    return arrow->lane == NO_LANE ? 0 : (uint8_t)(1U << arrow->lane);
}

static void mark_arrow(const ArrowGutter *gutter, const Arrow *arrow) {
    uint8_t lane = lane_bit(arrow);
    for (uint32_t line = arrow->top; lane && line <= arrow->bottom; line++) {
        if (line < arrow->bottom) cell_of(gutter, line)->below |= lane;
        if (arrow->repeats_loop && line >= arrow->target) cell_of(gutter, line)->looping |= lane;
    }
    cell_of(gutter, arrow->target)->joined |= lane;
    cell_of(gutter, arrow->target)->is_target = true;
}

bool arrow_gutter_begin(ArrowGutter *gutter, const FunctionLines *lines,
                        const ArrowLayout *layout) {
    gutter->first_line = lines->first;
    gutter->above = (ArrowCell){0};
    gutter->lane_count = 0;
    if (layout->lane_count == 0) return true;
    if (!array_reserve(&gutter->cells, lines->count)) return false;
    gutter->lane_count = layout->lane_count;
    memset(gutter->cells.items, 0, lines->count * sizeof *gutter->cells.items);
    for (size_t i = 0; i < layout->arrows.count; i++) mark_arrow(gutter, &layout->arrows.items[i]);
    for (size_t i = 0; i < layout->branches.count; i++) {
        const ArrowBranch *branch = &layout->branches.items[i];
        uint8_t lane =
            branch->arrow == STRATA_NONE ? 0 : lane_bit(&layout->arrows.items[branch->arrow]);
        cell_of(gutter, branch->from)->joined |= lane;
        if (!lane) cell_of(gutter, branch->from)->stub = branch->to > branch->from ? 1 : -1;
    }
    return true;
}

/* Changes the colour only where it has to. `*color` is the one in force, or NULL. */
static void set_color(Terminal *terminal, const char **color, const char *wanted) {
    if (*color && strcmp(wanted, *color) == 0) return;
    if (*color) buffer_puts(terminal->out, COLOR_RESET);
    buffer_puts(terminal->out, *color = wanted);
}

/* Inlined, so that the length of a constant glyph is known. */
ALWAYS_INLINE void put_glyph(Terminal *terminal, const char **color, const char *glyph,
                             bool looping) {
    if (terminal->color && glyph[0] != ' ')
        set_color(terminal, color, looping ? COLOR_LOOP : COLOR_FAINT);
    buffer_puts(terminal->out, glyph);
}

void arrow_gutter_draw(ArrowGutter *gutter, uint32_t line, Terminal *terminal) {
    /* By whether the lane goes up and down from here, and whether a line comes from its left. */
    static const char *const joints[2][2][2] = {{{"─", "─"}, {"╭", "┬"}}, {{"╰", "┴"}, {"├", "┼"}}};
    if (gutter->lane_count == 0) return;
    ArrowCell cell = {.below = gutter->above.below, .looping = gutter->above.looping};
    if (line != STRATA_NONE) cell = *cell_of(gutter, line);
    const char *color = NULL;
    bool crossing = false, crossing_loops = false;
    for (unsigned lane = 1U << (gutter->lane_count - 1); lane; lane >>= 1) {
        bool up = gutter->above.below & lane, down = cell.below & lane, loops = cell.looping & lane;
        if (cell.joined & lane) {
            put_glyph(terminal, &color, joints[up][down][crossing], loops);
            crossing = true;
            crossing_loops = loops;
        } else if (down) {
            put_glyph(terminal, &color, "│", loops);
        } else if (crossing) {
            put_glyph(terminal, &color, "─", crossing_loops);
        } else {
            buffer_char(terminal->out, ' ');
        }
    }
    const char *tip = cell.is_target ? "►" : crossing ? "─" : " ";
    put_glyph(terminal, &color, cell.stub ? cell.stub > 0 ? "↓" : "↑" : tip, crossing_loops);
    if (color) buffer_puts(terminal->out, COLOR_RESET);
    buffer_char(terminal->out, ' ');
    gutter->above = cell;
}

void arrow_gutter_deinit(ArrowGutter *gutter) {
    array_deinit(&gutter->cells);
}
