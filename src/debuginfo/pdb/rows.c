#include "debuginfo/pdb/rows.h"

enum { LINES_HAVE_COLUMNS = 1, LINE_MASK = 0xffffff, BLOCK_HEADER_SIZE = 12 };

/* Microsoft's compiler gives these numbers to code that is on no line. They tell a debugger whether
 * to step into it. */
static uint32_t real_line(uint32_t line) {
    return line == 0xfeefee || line == 0xf00f00 ? 0 : line;
}

static int compare_rows(const void *left, const void *right) {
    const PdbRow *a = left, *b = right;
    return a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(a->end, b->end);
}

static void sort_rows(PdbRowList *rows) {
    size_t sorted = 1;
    while (sorted < rows->count && rows->items[sorted - 1].start <= rows->items[sorted].start)
        sorted++;
    if (sorted < rows->count) array_sort(rows, compare_rows);
}

/* Ends each of the parser's rows no later than the next starts, and keeps those that have code. */
static PdbRows keep_rows(PdbParser *parser) {
    PdbRow *rows = parser->rows.items;
    size_t kept = 0;
    for (size_t i = 0; i < parser->rows.count; i++) {
        if (i + 1 < parser->rows.count) rows[i].end = MIN(rows[i].end, rows[i + 1].start);
        if (rows[i].start < rows[i].end) rows[kept++] = rows[i];
    }
    rows = arena_copy(&parser->arena, rows, kept);
    return (PdbRows){rows, rows ? kept : 0};
}

/* block = file count size (offset line)... [(column end_column)...]
 * Until the rows are sorted, each one's `end` is its number, which keeps equals in order. */
static bool add_block(Cursor *blocks, uint64_t start, bool has_columns, PdbParser *parser) {
    uint32_t file = cursor_u32(blocks), count = cursor_u32(blocks);
    Cursor columns = cursor_take(blocks, (uint64_t)cursor_u32(blocks) - BLOCK_HEADER_SIZE);
    Cursor lines = cursor_take(&columns, 8 * (uint64_t)count);
    if (lines.failed) return false;
    if (!array_reserve(&parser->rows, count)) parser->arena.failed = true;
    while (cursor_left(&lines) && !parser->arena.failed) {
        PdbRow row = {start + cursor_u32(&lines), parser->rows.count, .file = file};
        row.line = real_line(cursor_u32(&lines) & LINE_MASK);
        if (has_columns) row.column = (uint16_t)cursor_u32(&columns);
        parser->rows.items[parser->rows.count++] = row;
    }
    return true;
}

/* Where lines share an address, all but the last have no code. Still, debuggers and LLVM give the
 * first for that very address, which makes a function's entry its opening line. */
static void give_first_byte_to_first_row(PdbRowList *rows) {
    PdbRow *end = rows->items + rows->count;
    for (PdbRow *first = rows->items, *next; first < end; first = next) {
        for (next = first + 1; next < end && next->start == first->start; next++) next->start++;
    }
}

static PdbRows read_lines(PdbUnit *unit, Cursor subsection, PdbParser *parser) {
    uint64_t start = pdb_take_address(unit->pdb, &subsection);
    bool has_columns = cursor_u16(&subsection) & LINES_HAVE_COLUMNS, whole = true;
    uint64_t end = start + cursor_u32(&subsection);
    parser->rows.count = 0;
    while (whole && cursor_left(&subsection))
        whole = add_block(&subsection, start, has_columns, parser);
    if (!whole) pdb_unit_fail(unit, "its lines are damaged", parser);
    if (!parser->rows.count) return (PdbRows){0};
    sort_rows(&parser->rows);
    give_first_byte_to_first_row(&parser->rows);
    for (size_t i = 0; i < parser->rows.count; i++) parser->rows.items[i].end = end;
    return keep_rows(parser);
}

PdbRows pdb_lines_rows(PdbUnit *unit, PdbLines *lines, PdbParser *parser) {
    if (once_begin(&lines->once)) {
        lines->rows = read_lines(unit, lines->subsection, parser);
        once_end(&lines->once);
    }
    return lines->rows;
}

/* ---- Binary annotations ---- */

enum {
    BA_PADDING,
    BA_CODE_OFFSET,
    BA_CHANGE_CODE_OFFSET_BASE,
    BA_CHANGE_CODE_OFFSET,
    BA_CHANGE_CODE_LENGTH,
    BA_CHANGE_FILE,
    BA_CHANGE_LINE_OFFSET,
    BA_CHANGE_LINE_END_DELTA,
    BA_CHANGE_RANGE_KIND,
    BA_CHANGE_COLUMN_START,
    BA_CHANGE_COLUMN_END_DELTA,
    BA_CHANGE_CODE_OFFSET_AND_LINE_OFFSET,
    BA_CHANGE_CODE_LENGTH_AND_CODE_OFFSET,
    BA_CHANGE_COLUMN_END,
};

typedef struct {
    PdbParser *parser;
    uint64_t piece_start, piece_end;
    uint32_t offset, file, line, column;
    bool is_open; /* the last row has not been given a length */
} AnnotationMachine;

/* One, two or four bytes, big-endian; the first bits say how many. */
static uint32_t take_operand(Cursor *cursor) {
    uint32_t value = cursor_u8(cursor);
    if (value < 0x80) return value;
    if (value >= 0xe0) cursor_fail(cursor);
    int more = value < 0xc0 ? 1 : 3;
    for (value &= 0x3f; more; more--) value = value << 8 | cursor_u8(cursor);
    return value;
}

/* The low bit is the sign. */
static uint32_t signed_operand(uint32_t value) {
    return value & 1 ? 0 - (value >> 1) : value >> 1;
}

static void enter_piece(AnnotationMachine *machine, size_t index) {
    bool exists = index < machine->parser->pieces.count / 2;
    machine->piece_start = exists ? machine->parser->pieces.items[2 * index] : 0;
    machine->piece_end = exists ? machine->parser->pieces.items[2 * index + 1] : 0;
    machine->offset = 0;
    machine->is_open = false;
}

/* The row runs to the end of its piece, until a length or the next row ends it sooner. */
static void start_row(AnnotationMachine *machine, uint32_t advance) {
    machine->offset += advance;
    PdbRow row = {machine->piece_start + machine->offset, machine->piece_end, machine->file,
                  machine->file == PDB_NO_FILE ? 0 : real_line(machine->line), machine->column};
    PdbRowList *rows = &machine->parser->rows;
    if (machine->is_open) array_last(rows)->end = MIN(array_last(rows)->end, row.start);
    machine->is_open = array_push(rows, row);
    machine->parser->arena.failed |= !machine->is_open;
}

static void end_row(AnnotationMachine *machine, uint32_t length) {
    if (!machine->is_open) return;
    PdbRow *row = array_last(&machine->parser->rows);
    row->end = MIN(row->end, row->start + length);
    machine->is_open = false;
}

static void run_annotation(AnnotationMachine *machine, uint32_t opcode, Cursor *annotations) {
    uint32_t operand = take_operand(annotations);
    switch (opcode) {
    case BA_CODE_OFFSET: machine->offset = operand; break;
    case BA_CHANGE_CODE_OFFSET_BASE: enter_piece(machine, operand); break;
    case BA_CHANGE_CODE_OFFSET: start_row(machine, operand); break;
    case BA_CHANGE_CODE_LENGTH:
        end_row(machine, operand);
        machine->offset += operand;
        break;
    case BA_CHANGE_FILE:
        /* Lines count from where the function is defined, so without that they mean nothing. */
        if (machine->file != PDB_NO_FILE) machine->file = operand;
        break;
    case BA_CHANGE_LINE_OFFSET: machine->line += signed_operand(operand); break;
    case BA_CHANGE_COLUMN_START: machine->column = operand; break;
    case BA_CHANGE_CODE_OFFSET_AND_LINE_OFFSET:
        machine->line += signed_operand(operand >> 4);
        start_row(machine, operand & 15);
        break;
    case BA_CHANGE_CODE_LENGTH_AND_CODE_OFFSET:
        /* Unlike a length on its own, this one does not advance the offset. */
        start_row(machine, take_operand(annotations));
        end_row(machine, operand);
        break;
    default:
        if (opcode > BA_CHANGE_COLUMN_END) cursor_fail(annotations);
    }
}

PdbRows pdb_annotation_rows(PdbUnit *unit, uint32_t inlinee, Cursor annotations,
                            PdbParser *parser) {
    const PdbInlinee *definition = pdb_inlinee(unit, inlinee);
    AnnotationMachine machine = {parser, .file = definition ? definition->file : PDB_NO_FILE,
                                 .line = definition ? definition->line : 0};
    enter_piece(&machine, 0);
    parser->rows.count = 0;
    for (uint32_t opcode; cursor_left(&annotations) && (opcode = take_operand(&annotations));)
        run_annotation(&machine, opcode, &annotations);
    if (annotations.failed) {
        pdb_unit_fail(unit, "the lines of an inlined call are damaged", parser);
        return (PdbRows){0};
    }
    sort_rows(&parser->rows);
    return keep_rows(parser);
}

const PdbRow *pdb_rows_find(PdbRows rows, uint64_t address, uint64_t *until) {
    size_t low = 0;
    for (size_t high = rows.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (rows.items[middle].end <= address) low = middle + 1;
        else high = middle;
    }
    if (low == rows.count) return NULL;
    const PdbRow *row = &rows.items[low];
    *until = MIN(*until, row->start <= address ? row->end : row->start);
    return row->start <= address ? row : NULL;
}
