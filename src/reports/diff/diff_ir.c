/* The rows for two functions of an SSA program. The structural diff of the excerpts that their
 * listings keep says which lines belong together; the lines between those are laid side by side. */
#include "ir/diff/rows.h"
#include "reports/diff/diff.h"

/* What the structural diff says of a line. It says nothing of a comment or a blank line. */
typedef struct {
    uint32_t partner; /* the other side's line of the same operation, from 1; or 0 */
    bool differs;
} IrLineMatch;

/* Its lines are numbered from 1, as they are in the excerpt. */
typedef struct {
    IrProgram *program; /* its excerpt */
    uint32_t first_line, count;
    IrLineMatch *matches;
    uint32_t next; /* the first that has no row yet */
} IrListingSide;

bool parts_have_comparable_ir(const Part parts[SIDE_COUNT]) {
    const IrExcerptEntry *before = part_ir_excerpt(&parts[BEFORE]),
                         *after = part_ir_excerpt(&parts[AFTER]);
    if (!before || !after) return false;
    IrForm old = ir_excerpt_entry_program(before)->form,
           new = ir_excerpt_entry_program(after)->form;
    return old == new || (ir_is_paddle(old) && ir_is_paddle(new));
}

/* Where one side has an operation on more lines than the other, the rest have no partner. */
static void match_lines(IrListingSide sides[SIDE_COUNT], const IrDiffRow *row) {
    IrPiece pieces[] = {row->before, row->after};
    uint32_t firsts[SIDE_COUNT], counts[SIDE_COUNT];
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        firsts[side] = ir_piece_line(sides[side].program, pieces[side]);
        counts[side] = ir_piece_line_count(sides[side].program, pieces[side]);
    }
    for (size_t side = 0; side < SIDE_COUNT; side++)
        for (uint32_t i = 0; i < counts[side] && firsts[side] + i <= sides[side].count; i++)
            sides[side].matches[firsts[side] + i] =
                (IrLineMatch){i < counts[!side] ? firsts[!side] + i : 0, row->kind != IR_ROW_SAME};
}

static bool next_differs(const IrListingSide *side, uint32_t end) {
    return side->next < end && side->matches[side->next].differs;
}

static uint32_t take_if(IrListingSide *side, bool is_wanted) {
    return is_wanted ? side->first_line + side->next++ - 1 : STRATA_NONE;
}

/* Adds the lines before the two given ones. */
static void add_rows_up_to(Diff *diff, IrListingSide sides[SIDE_COUNT], uint32_t before,
                           uint32_t after) {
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

static bool lines_read_alike(const Diff *diff, uint32_t before, uint32_t after) {
    const Listing *old = diff->listings[BEFORE], *new = diff->listings[AFTER];
    return str_equal(listing_text(old, &old->lines.items[before]),
                     listing_text(new, &new->lines.items[after]));
}

/* Partners share a row unless that would put either side out of order. */
static void add_rows(Diff *diff, IrListingSide sides[SIDE_COUNT]) {
    for (uint32_t line = 1; line <= sides[BEFORE].count; line++) {
        IrLineMatch match = sides[BEFORE].matches[line];
        if (match.partner < sides[AFTER].next || match.partner > sides[AFTER].count) continue;
        add_rows_up_to(diff, sides, line, match.partner);
        bool differs = match.differs || sides[AFTER].matches[match.partner].differs;
        uint32_t before = take_if(&sides[BEFORE], true), after = take_if(&sides[AFTER], true);
        bool is_puzzling = differs && lines_read_alike(diff, before, after);
        diff_add_row(diff, differs ? STRATA_ROW_CHANGED : STRATA_ROW_SAME, before, after,
                     is_puzzling ? "what it refers to differs" : NULL);
    }
    add_rows_up_to(diff, sides, sides[BEFORE].count + 1, sides[AFTER].count + 1);
}

static bool add_comparison(Diff *diff, IrListingSide sides[SIDE_COUNT],
                           const IrComparison *comparison) {
    IrDiffRows rows;
    bool has_room = ir_diff_rows_init(&rows, comparison);
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        sides[side].matches = calloc((size_t)sides[side].count + 1, sizeof *sides[side].matches);
        has_room &= sides[side].matches != NULL;
    }
    for (size_t i = 0; has_room && i < rows.rows.count; i++)
        match_lines(sides, &rows.rows.items[i]);
    if (has_room) add_rows(diff, sides);
    for (size_t side = 0; side < SIDE_COUNT; side++) free(sides[side].matches);
    ir_diff_rows_deinit(&rows);
    return has_room;
}

static bool compare_sides(Diff *diff, IrListingSide sides[SIDE_COUNT], const Task *task,
                          Error *error) {
    IrComparison comparison;
    bool added =
        ir_comparison_init(&comparison, (IrPart){sides[BEFORE].program, 0},
                           (IrPart){sides[AFTER].program, 0}, (IrCompareOptions){0}, task, error) &&
        (add_comparison(diff, sides, &comparison) || FAIL_NO_MEMORY(error));
    ir_comparison_deinit(&comparison);
    return added;
}

bool diff_add_ir_rows(Diff *diff, const Part parts[SIDE_COUNT], const Task *task, Error *error) {
    IrListingSide sides[SIDE_COUNT];
    for (size_t side = 0; side < SIDE_COUNT; side++)
        sides[side] = (IrListingSide){ir_excerpt_entry_open(part_ir_excerpt(&parts[side])),
                                      parts[side].first_line,
                                      parts[side].end_line - parts[side].first_line, .next = 1};
    bool added = sides[BEFORE].program && sides[AFTER].program
                     ? compare_sides(diff, sides, task, error)
                     : FAIL_NO_MEMORY(error);
    for (size_t side = 0; side < SIDE_COUNT; side++) strata_ir_program_destroy(sides[side].program);
    return added;
}
