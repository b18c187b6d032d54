/* From an address in a unit to its innermost scope and its line. */
#include "debuginfo/dwarf/describe.h"
#include "debuginfo/dwarf/format.h"
#include "debuginfo/dwarf/line.h"
#include "debuginfo/dwarf/split.h"

/* Of the sequences that folding left at one address, the one that opens soonest after the
 * function's declaration, so that its name and its lines are those of one function. */
static const LineSequence *choose_sequence(DwarfUnit *unit, const LineTable *table,
                                           const LineSequence *first, const Scope *function,
                                           DwarfParser *parser) {
    const LineSequence *best = NULL;
    for (const LineSequence *alternative = first;;
         alternative = &table->sequences[alternative->alternative]) {
        const char *file = line_file_path(unit, alternative->opening_file, parser);
        if (str_equal(str_of(file), str_of(function->declaration_file)) &&
            alternative->opening_line >= function->declaration_line &&
            (!best || alternative->opening_line < best->opening_line))
            best = alternative;
        if (alternative->alternative == RANGE_NONE) return best ? best : first;
    }
}

static const LineRow *find_row(DwarfUnit *unit, const LineTable *table, uint64_t address,
                               const Scope *scope, DwarfParser *parser, uint64_t *until) {
    if (until) range_map_limit(&table->by_address, address, until);
    uint32_t index = range_map_find_near(&table->by_address, address, &parser->sequence_hint);
    if (index == RANGE_NONE) return NULL;

    const LineSequence *sequence = &table->sequences[index];
    if (UNLIKELY(sequence->alternative != RANGE_NONE) && scope) {
        while (scope->caller) scope = scope->caller;
        sequence = choose_sequence(unit, table, sequence, scope, parser);
    }
    const LineRow *row = line_sequence_find(sequence, address);
    if (until && row + 1 < sequence->rows + sequence->row_count)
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
                           found.detail.column, found.detail.discriminator};
}
