/* Draws a function's arrows on a terminal, with box-drawing characters. */
#pragma once

#include "render/arrows.h"
#include "render/terminal.h"

/* What is drawn beside one line. A mask has a bit for each lane. */
typedef struct {
    uint8_t below;   /* lanes that go on to the next line */
    uint8_t joined;  /* lanes that this line leaves by, or is reached by */
    uint8_t looping; /* of all those, the ones that repeat a loop */
    bool is_target;
    int8_t stub; /* -1 or 1 for a branch up or down that has no lane */
} ArrowCell;

/* A zeroed one draws nothing. */
typedef struct {
    ARRAY(ArrowCell) cells; /* for each line of the function */
    uint32_t first_line;
    unsigned lane_count;
    ArrowCell above; /* the last line's that was drawn */
} ArrowGutter;

/* Gets ready for a function's rows. False when memory runs out. */
bool arrow_gutter_begin(ArrowGutter *gutter, const FunctionLines *lines, const ArrowLayout *layout);
/* Draws the gutter of the next row, which is a line's or, for STRATA_NONE, lies between lines. */
void arrow_gutter_draw(ArrowGutter *gutter, uint32_t line, Terminal *terminal);
void arrow_gutter_deinit(ArrowGutter *gutter);
