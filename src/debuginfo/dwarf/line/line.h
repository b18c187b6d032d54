/* .debug_line (section 6.2): a unit's files, and the source position of each address. */
#pragma once

#include "debuginfo/dwarf/unit.h"

typedef struct LineFile {
    DwarfValue name;
    uint64_t folder;
    const uint8_t *md5;         /* or NULL */
    _Atomic(const char *) path; /* joined on first use */
} LineFile;

typedef struct LineHeader {
    DwarfEncoding encoding;
    uint8_t instruction_size, operations_per_instruction, line_range, opcode_base;
    int8_t line_base;
    const uint8_t *operand_counts; /* of the standard opcodes, from 1 */
    /* Both are indexed as the program does: before DWARF 5, entry 0 is a placeholder. */
    LineFile *folders, *files;
    size_t folder_count, file_count;
    Cursor program;
} LineHeader;

typedef struct LineDetail {
    uint32_t file, column, discriminator;
} LineDetail;

typedef struct {
    uint32_t line;
    LineDetail detail;
} LinePosition;

/* Rows are most of the symbolizer's memory, so a row's detail is packed into one word. A detail
 * that doesn't fit goes into the table's `wide_details`, and the word has its index and the top
 * bit. */
typedef struct LineRow {
    uint32_t offset; /* from the start of its sequence */
    uint32_t line, detail;
} LineRow;

enum { DETAIL_FILE_BITS = 12, DETAIL_COLUMN_BITS = 10, DETAIL_DISCRIMINATOR_BITS = 9 };
#define DETAIL_IS_WIDE 0x80000000U

typedef struct LineSequence {
    uint64_t start, end;
    const LineRow *rows; /* one for each address, ascending, the first at `start` */
    uint32_t row_count;
    /* Identical code folding leaves several sequences at one address, linked by `alternative` (an
     * index, or RANGE_NONE). Where each one opens tells which function it belongs to. */
    uint32_t alternative, opening_file, opening_line;
} LineSequence;

typedef struct LineTable {
    LineSequence *sequences; /* of live code only */
    size_t sequence_count;
    RangeMap by_address;
    const LineDetail *wide_details;
    LineFile *defined_files; /* by DW_LNE_define_file; they follow the header's */
    size_t defined_count;
} LineTable;

/* NULL if the unit has no line program, or its header is damaged. */
const LineHeader *line_header(DwarfUnit *unit, DwarfParser *parser);
/* Reads a file entry in the form used before DWARF 5. False at the end of a list of them. */
bool line_read_old_file(Cursor *cursor, LineFile *file);

/* Never NULL: a damaged program gives the rows before the damage. */
const LineTable *line_table(DwarfUnit *unit, DwarfParser *parser);

/* What the table would say of one address, without building it. False if only the table can
 * tell. */
bool line_scan(DwarfUnit *unit, uint64_t address, DwarfParser *parser, LinePosition *position);

/* The path of a file that the unit names by number, or NULL. */
const char *line_file_path(DwarfUnit *unit, uint64_t file, DwarfParser *parser);

static inline LineDetail line_row_detail(const LineTable *table, const LineRow *row) {
    uint32_t word = row->detail;
    if (UNLIKELY(word & DETAIL_IS_WIDE)) return table->wide_details[word - DETAIL_IS_WIDE];
    return (LineDetail){word & ((1U << DETAIL_FILE_BITS) - 1),
                        word >> DETAIL_FILE_BITS & ((1U << DETAIL_COLUMN_BITS) - 1),
                        word >> (DETAIL_FILE_BITS + DETAIL_COLUMN_BITS)};
}

/* The row for an address inside the sequence. */
static inline const LineRow *line_sequence_find(const LineSequence *sequence, uint64_t address) {
    uint64_t offset = address - sequence->start;
    const LineRow *row = sequence->rows;
    for (uint32_t count = sequence->row_count; count > 1; count -= count / 2) {
        __builtin_prefetch(&row[count / 4]);
        __builtin_prefetch(&row[count / 2 + count / 4]);
        row += row[count / 2].offset <= offset ? count / 2 : 0;
    }
    return row;
}
