/* From an address in a unit to its innermost scope and its line. */
#include "debuginfo/dwarf/describe.h"
#include "debuginfo/dwarf/format.h"
#include "debuginfo/dwarf/line/line.h"
#include "debuginfo/dwarf/split.h"

/* How far below a function's declaration a position is; UINT32_MAX if it is not below it. */
static uint32_t lines_below(DwarfUnit *unit, const Scope *function, uint32_t file, uint32_t line,
                            DwarfParser *parser) {
    bool is_below =
        line >= function->declaration_line &&
        str_equal(str_of(line_file_path(unit, file, parser)), str_of(function->declaration_file));
    return is_below ? line - function->declaration_line : UINT32_MAX;
}

/* The first address from `start` on whose code is the function's own, and no inlined call's. */
static uint64_t first_own_address(DwarfUnit *unit, uint64_t start, DwarfParser *parser) {
    const DwarfFunction *function =
        function_at(split_unit_or_self(unit, parser), start, parser, NULL);
    while (function && range_map_find(&function->inlined, start) != RANGE_NONE) {
        uint64_t next = UINT64_MAX;
        range_map_limit(&function->inlined, start, &next);
        start = next;
    }
    return start;
}

/* Picks among the sequences that identical code folding left at one address, so that a frame's name
 * and lines belong to one function. The winner has the line soonest after the function's
 * declaration. A sequence may open in an inlined call, so the first line of the function's own code
 * is tried too. */
static const LineSequence *choose_sequence(DwarfUnit *unit, const LineTable *table,
                                           const LineSequence *first, const Scope *function,
                                           DwarfParser *parser) {
    uint64_t own = first_own_address(unit, first->start, parser);
    const LineSequence *best = first;
    uint32_t least = UINT32_MAX;
    for (const LineSequence *sequence = first;;
         sequence = &table->sequences[sequence->alternative]) {
        uint32_t distance =
            lines_below(unit, function, sequence->opening_file, sequence->opening_line, parser);
        if (own < sequence->end) {
            const LineRow *row = line_sequence_find(sequence, own);
            uint32_t own_distance =
                lines_below(unit, function, line_row_detail(table, row).file, row->line, parser);
            distance = MIN(distance, own_distance);
        }
        if (distance < least) best = sequence, least = distance;
        if (sequence->alternative == RANGE_NONE) return best;
    }
}

/* As line_sequence_find, for a walk, whose next row is nearly always just after its last. */
static const LineRow *find_row_near(const LineSequence *sequence, uint64_t address, size_t *hint) {
    enum { MOST_STEPS = 8 };
    uint64_t offset = address - sequence->start;
    const LineRow *rows = sequence->rows;
    size_t at = *hint, end = MIN(at + MOST_STEPS, sequence->row_count);
    while (at < end && rows[at].offset <= offset) at++;
    *hint =
        at > *hint && at < end ? at - 1 : (size_t)(line_sequence_find(sequence, address) - rows);
    return &rows[*hint];
}

static const LineRow *find_row(DwarfUnit *unit, const LineTable *table, uint64_t address,
                               const Scope *scope, DwarfParser *parser, uint64_t *until) {
    uint32_t index = range_map_find_near(&table->by_address, address, &parser->sequence_hint);
    if (until) range_map_limit_near(&table->by_address, parser->sequence_hint, until);
    if (index == RANGE_NONE) return NULL;

    const LineSequence *sequence = &table->sequences[index];
    if (UNLIKELY(sequence->alternative != RANGE_NONE) && scope) {
        while (scope->caller) scope = scope->caller;
        sequence = choose_sequence(unit, table, sequence, scope, parser);
    }
    if (!until) return line_sequence_find(sequence, address);
    const LineRow *row = find_row_near(sequence, address, &parser->row_hint);
    if (row + 1 < sequence->rows + sequence->row_count)
        *until = MIN(*until, sequence->start + row[1].offset);
    return row;
}

static const Scope *find_scope(DwarfUnit *unit, uint64_t address, DwarfParser *parser,
                               uint64_t *until) {
    const DwarfFunction *function = function_at(unit, address, parser, until);
    if (!function) return NULL;
    if (until) range_map_limit(&function->inlined, address, until);
    return scope_describe(unit, function, function_scope_at(function, address), parser);
}

static bool find_position(DwarfUnit *unit, uint64_t address, const Scope *scope,
                          DwarfParser *parser, uint64_t *until, LinePosition *position) {
    if (UNLIKELY(!unit->base.is_asked_often) && !until && !once_is_done(&unit->line_table.once)) {
        unit->base.is_asked_often = true;
        if (line_scan(unit, address, parser, position)) return true;
    }
    const LineTable *table = line_table(unit, parser);
    const LineRow *row = find_row(unit, table, address, scope, parser, until);
    if (row) *position = (LinePosition){row->line, line_row_detail(table, row)};
    return row != NULL;
}

DebugLocation dwarf_locate(DebugUnit *debug_unit, uint64_t address, void *parser, uint64_t *until) {
    DwarfUnit *unit = (DwarfUnit *)debug_unit;
    const Scope *scope = find_scope(split_unit_or_self(unit, parser), address, parser, until);
    LinePosition found;
    if (!find_position(unit, address, scope, parser, until, &found))
        return (DebugLocation){.scope = scope};
    return (DebugLocation){scope, line_file_path(unit, found.detail.file, parser), found.line,
                           found.detail.column, .discriminator = found.detail.discriminator};
}
