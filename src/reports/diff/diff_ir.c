/* The rows for two functions of an SSA program. The structural diff reads their text and says which
 * lines it keeps; the lines between those are laid side by side. */
#include "reports/diff/diff.h"

#include <limits.h>
#include <strata/ir.h>

/* In place of the line of the other side that a line is the same as. */
enum { FATE_IGNORED = 0, FATE_DIFFERENT = UINT32_MAX };

typedef struct {
    Part part;
    strata_ir_program *program;
    uint32_t *fates; /* by line number, from 1 */
    uint32_t count, next;
} Side;

static bool side_init(Side *side, Part part, Error *error) {
    uint32_t count = part.end_line - part.first_line;
    *side = (Side){part, NULL, calloc((size_t)count + 1, sizeof *side->fates), count, 1};
    Buffer text = {0};
    for (uint32_t i = part.first_line; i < part.end_line; i++) {
        buffer_str(&text, listing_text(part.listing, &part.listing->lines.items[i]));
        buffer_char(&text, '\n');
    }
    /* With no task, nothing is said of the names that only the rest of the module defines. */
    if (!side->fates || text.failed) error_set_no_memory(error);
    else side->program = strata_ir_read("the listing", text.data, text.size, NULL, error);
    buffer_deinit(&text);
    return side->program != NULL;
}

static void side_deinit(Side *side) {
    strata_ir_program_destroy(side->program);
    free(side->fates);
}

static void note_fates(Side sides[SIDE_COUNT], const strata_ir_diff *diff) {
    const strata_ir_diff_line *line;
    for (size_t i = 0; (line = strata_ir_diff_line_at(diff, i)); i++) {
        uint32_t numbers[] = {line->before_line, line->after_line};
        for (size_t side = 0; side < SIDE_COUNT && line->sign != '@'; side++)
            if (numbers[side] && numbers[side] <= sides[side].count)
                sides[side].fates[numbers[side]] =
                    line->sign == ' ' ? numbers[!side] : FATE_DIFFERENT;
    }
}

static bool next_differs(const Side *side, uint32_t end) {
    return side->next < end && side->fates[side->next] == FATE_DIFFERENT;
}

static uint32_t take_if(Side *side, bool is_wanted) {
    return is_wanted ? side->part.first_line + side->next++ - 1 : STRATA_NONE;
}

/* Adds the lines before the two given ones. */
static void add_rows_up_to(Diff *diff, Side sides[SIDE_COUNT], uint32_t before, uint32_t after) {
    while (sides[BEFORE].next < before || sides[AFTER].next < after) {
        bool removes = next_differs(&sides[BEFORE], before);
        bool adds = next_differs(&sides[AFTER], after);
        bool keeps_before = sides[BEFORE].next < before && !removes;
        bool keeps_after = sides[AFTER].next < after && !adds;
        if (keeps_before || keeps_after)
            diff_add_row(diff, STRATA_ROW_SAME, take_if(&sides[BEFORE], keeps_before),
                         take_if(&sides[AFTER], keeps_after), NULL);
        else
            diff_add_row(diff,
                         !adds      ? STRATA_ROW_REMOVED
                         : !removes ? STRATA_ROW_ADDED
                                    : STRATA_ROW_CHANGED,
                         take_if(&sides[BEFORE], removes), take_if(&sides[AFTER], adds), NULL);
    }
}

static void add_rows(Diff *diff, Side sides[SIDE_COUNT]) {
    for (uint32_t line = 1; line <= sides[BEFORE].count; line++) {
        uint32_t partner = sides[BEFORE].fates[line];
        if (partner < sides[AFTER].next || partner > sides[AFTER].count) continue;
        add_rows_up_to(diff, sides, line, partner);
        diff_add_row(diff, STRATA_ROW_SAME, take_if(&sides[BEFORE], true),
                     take_if(&sides[AFTER], true), NULL);
    }
    add_rows_up_to(diff, sides, sides[BEFORE].count + 1, sides[AFTER].count + 1);
}

bool diff_add_ssa_rows(Diff *diff, const Part parts[SIDE_COUNT], const Task *task, Error *error) {
    Side sides[SIDE_COUNT] = {0};
    strata_ir_diff_options options = {.size = sizeof options, .context = &(unsigned){INT_MAX}};
    strata_ir_diff *found = side_init(&sides[BEFORE], parts[BEFORE], error) &&
                                    side_init(&sides[AFTER], parts[AFTER], error)
                                ? strata_ir_diff_create(sides[BEFORE].program, sides[AFTER].program,
                                                        &options, task, error)
                                : NULL;
    if (found) {
        note_fates(sides, found);
        add_rows(diff, sides);
    }
    strata_ir_diff_destroy(found);
    for (size_t side = 0; side < SIDE_COUNT; side++) side_deinit(&sides[side]);
    return found != NULL;
}
