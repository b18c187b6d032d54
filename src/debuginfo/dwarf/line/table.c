/* All the rows of a line program, by address. */
#include "debuginfo/dwarf/line/machine.h"

/* Where rows go. The open sequence is the rows from sequence.rows up to `next`. */
typedef struct {
    DwarfUnit *unit;
    DwarfParser *parser;
    LineSequence sequence;
    LineRow *next;
    bool out_of_memory;
} LineRecorder;

/* Keeps the open sequence if its code is live, and opens the next. */
static bool close_sequence(void *context, uint64_t end) {
    LineRecorder *recorder = context;
    LineSequence *sequence = &recorder->sequence;
    sequence->row_count = (uint32_t)(recorder->next - sequence->rows);
    if (sequence->row_count == 0) return true;
    /* The sequence reaches at least its last row, even if damage gives it an earlier end. That
     * agrees with line_scan, which looks no further than the next row. */
    sequence->end = MAX(end, sequence->start + recorder->next[-1].offset);
    if (dwarf_is_live(recorder->unit->dwarf, sequence->start, sequence->end))
        recorder->out_of_memory |= !array_push(&recorder->parser->sequences, *sequence);
    else recorder->next -= sequence->row_count;
    sequence->rows = recorder->next;
    return true;
}

/* Opens a sequence, and closes any that is open. It is called for a sequence's first row, and for a
 * row whose address no offset can express: hand-written assembly can step backwards. */
static void start_sequence(LineRecorder *recorder, LineRegisters registers) {
    LineSequence *sequence = &recorder->sequence;
    if (recorder->next > sequence->rows)
        close_sequence(recorder, sequence->start + recorder->next[-1].offset + 1);
    sequence->start = registers.address;
    sequence->alternative = RANGE_NONE;
    sequence->opening_file = registers.detail.file;
    sequence->opening_line = registers.line;
    (recorder->next++)->offset = 0;
}

static uint32_t add_wide_detail(LineRecorder *recorder, LineDetail detail) {
    DwarfParser *parser = recorder->parser;
    recorder->out_of_memory |=
        parser->wide_details.count >= DETAIL_IS_WIDE || !array_push(&parser->wide_details, detail);
    return DETAIL_IS_WIDE | (uint32_t)(parser->wide_details.count - 1);
}

ALWAYS_INLINE uint32_t pack_detail(LineRecorder *recorder, LineDetail detail) {
    if (UNLIKELY(detail.file >> DETAIL_FILE_BITS | detail.column >> DETAIL_COLUMN_BITS |
                 detail.discriminator >> DETAIL_DISCRIMINATOR_BITS))
        return add_wide_detail(recorder, detail);
    return detail.file | detail.column << DETAIL_FILE_BITS |
           detail.discriminator << (DETAIL_FILE_BITS + DETAIL_COLUMN_BITS);
}

/* Of several rows at one address, the last is kept. */
ALWAYS_INLINE bool record_row(void *context, LineRegisters row) {
    LineRecorder *recorder = context;
    uint64_t offset = row.address - recorder->sequence.start;
    if (UNLIKELY(recorder->next == recorder->sequence.rows || offset > UINT32_MAX ||
                 offset < recorder->next[-1].offset)) {
        start_sequence(recorder, row);
        offset = 0;
    }
    recorder->next += offset != recorder->next[-1].offset;
    recorder->next[-1] = (LineRow){(uint32_t)offset, row.line, pack_detail(recorder, row.detail)};
    return true;
}

static void define_file(void *context, Cursor operands) {
    LineRecorder *recorder = context;
    LineFile file;
    if (line_read_old_file(&operands, &file))
        recorder->out_of_memory |= !array_push(&recorder->parser->files, file);
}

static bool index_sequences(LineTable *table, DwarfParser *parser) {
    for (uint32_t i = 0; i < table->sequence_count; i++) {
        const LineSequence *sequence = &table->sequences[i];
        range_builder_add(&parser->ranges, (Range){sequence->start, sequence->end, i,
                                                   dwarf_rank(sequence->start, i)});
    }
    if (!range_builder_finish(&parser->ranges, &parser->arena, &table->by_address)) return false;
    for (uint32_t i = 0; i < table->sequence_count; i++) {
        LineSequence *sequence = &table->sequences[i];
        LineSequence *winner =
            &table->sequences[range_map_find(&table->by_address, sequence->start)];
        if (winner == sequence || winner->start != sequence->start || winner->end != sequence->end)
            continue;
        sequence->alternative = winner->alternative;
        winner->alternative = i;
    }
    return true;
}

/* Copies what was recorded out of the scratch space. NULL when memory runs out. */
static LineTable *keep_table(DwarfParser *parser, size_t row_count) {
    Arena *arena = &parser->arena;
    LineRow *rows = parser->rows.items;
    const LineRow *kept_rows = arena_copy(arena, rows, row_count);
    if (!kept_rows) return NULL;
    for (size_t i = 0; i < parser->sequences.count; i++) {
        LineSequence *sequence = &parser->sequences.items[i];
        sequence->rows = kept_rows + (sequence->rows - rows);
    }

    LineTable table = {.sequence_count = parser->sequences.count,
                       .defined_count = parser->files.count};
    table.sequences = arena_copy(arena, parser->sequences.items, table.sequence_count);
    table.defined_files = arena_copy(arena, parser->files.items, table.defined_count);
    table.wide_details = arena_copy(arena, parser->wide_details.items, parser->wide_details.count);
    bool built = table.sequences && table.wide_details && table.defined_files &&
                 index_sequences(&table, parser);
    return built ? arena_copy(arena, &table, 1) : NULL;
}

static LineTable *build_table(DwarfUnit *unit, const LineHeader *header, DwarfParser *parser) {
    /* A row takes at least a byte of program. The room that is not used is never touched. */
    if (!array_reserve(&parser->rows, cursor_left(&header->program) + 1)) return NULL;
    LineRow *rows = parser->rows.items;
    parser->sequences.count = parser->files.count = parser->wide_details.count = 0;
    LineRecorder recorder = {unit, parser, .sequence.rows = rows, .next = rows};
    LineListener listener = {&recorder, record_row, close_sequence, define_file};
    if (line_machine_run(header, listener).failed)
        unit_fail(unit, DEBUG_LINE, unit->line_offset, "the line program is cut short");
    close_sequence(&recorder, 0);
    return recorder.out_of_memory ? NULL : keep_table(parser, (size_t)(recorder.next - rows));
}

const LineTable *line_table(DwarfUnit *unit, DwarfParser *parser) {
    static const LineTable empty = {0};
    if (once_begin(&unit->line_table.once)) {
        const LineHeader *header = line_header(unit, parser);
        if (header && !(unit->line_table.table = build_table(unit, header, parser)))
            unit_fail_no_memory(unit);
        once_end(&unit->line_table.once);
    }
    return unit->line_table.table ? unit->line_table.table : &empty;
}
