#include "debuginfo/dwarf/locate.h"

#include "debuginfo/dwarf/describe.h"
#include "debuginfo/dwarf/line.h"
#include "debuginfo/dwarf/split.h"

/* Of the sequences that folding left at one address, the one that opens soonest after the
 * function's declaration, so that its name and its lines are those of one function. */
static const LineSequence *choose_twin(Unit *unit, const LineTable *table,
                                       const LineSequence *first, const Scope *function,
                                       Workspace *workspace) {
    const LineSequence *best = NULL;
    for (const LineSequence *twin = first;; twin = &table->sequences[twin->twin]) {
        const char *file = line_file_path(unit, twin->opening_file, workspace);
        if (str_equal(str_of(file), str_of(function->declaration_file)) &&
            twin->opening_line >= function->declaration_line &&
            (!best || twin->opening_line < best->opening_line))
            best = twin;
        if (twin->twin == RANGE_NONE) return best ? best : first;
    }
}

static const LineRow *find_row(Unit *unit, const LineTable *table, uint64_t address,
                               const Scope *scope, Workspace *workspace, uint64_t *until) {
    if (until) range_map_limit(&table->by_address, address, until);
    uint32_t index = range_map_find_near(&table->by_address, address, &workspace->sequence_hint);
    if (index == RANGE_NONE) return NULL;

    const LineSequence *sequence = &table->sequences[index];
    if (UNLIKELY(sequence->twin != RANGE_NONE) && scope) {
        while (scope->caller) scope = scope->caller;
        sequence = choose_twin(unit, table, sequence, scope, workspace);
    }
    const LineRow *row = line_sequence_find(sequence, address);
    if (until && row + 1 < sequence->rows + sequence->row_count)
        *until = MIN(*until, sequence->start + row[1].offset);
    return row;
}

static const Scope *find_scope(Unit *unit, uint64_t address, Workspace *workspace,
                               uint64_t *until) {
    const Function *function = function_at(unit, address, workspace, until);
    if (!function) return NULL;
    if (until) range_map_limit(&function->inlined, address, until);
    uint32_t index = range_map_find(&function->inlined, address);
    return scope_describe(unit, function, index == RANGE_NONE ? 0 : index, workspace);
}

static bool find_position(Unit *unit, uint64_t address, const Scope *scope, Workspace *workspace,
                          uint64_t *until, LinePosition *position) {
    if (UNLIKELY(!unit->was_asked) && !until && !once_is_done(&unit->line_table.once)) {
        unit->was_asked = true;
        if (line_scan(unit, address, workspace, position)) return true;
    }
    const LineTable *table = line_table(unit, workspace);
    const LineRow *row = find_row(unit, table, address, scope, workspace, until);
    if (row) *position = (LinePosition){row->line, line_row_detail(table, row)};
    return row != NULL;
}

Location dwarf_locate(Unit *unit, uint64_t address, Workspace *workspace, uint64_t *until) {
    const Scope *scope = find_scope(split_unit_or_self(unit, workspace), address, workspace, until);
    LinePosition found;
    if (!find_position(unit, address, scope, workspace, until, &found))
        return (Location){.scope = scope};
    return (Location){scope, line_file_path(unit, found.detail.file, workspace), found.line,
                      found.detail.column, found.detail.discriminator};
}
