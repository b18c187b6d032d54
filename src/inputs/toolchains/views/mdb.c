/* The format is that of Mono.CompilerServices.SymbolWriter, version 50. */
#include "inputs/toolchains/views/mdb.h"

#include "base/cursor.h"

#define MAGIC 0x45e82623fd7fa614U
#define METHOD_COUNT_OFFSET 0x44
#define LINE_BASE_OFFSET 0x60
#define METHOD_TOKEN_BASE 0x06000000U

/* A method's lines are a program much like DWARF's. */
enum { EXTENDED, COPY, ADVANCE_OFFSET, ADVANCE_LINE, SET_FILE, ADVANCE_OFFSET_FAR = 8 };
enum { END_OF_SEQUENCE = 1 };

static Cursor cursor_at(Str file, uint32_t offset) {
    Cursor cursor = cursor_over(file.data, file.size, false);
    cursor_skip(&cursor, offset);
    return cursor;
}

static bool run_program(Str file, Cursor program, MdbRows *rows) {
    Cursor header = cursor_at(file, LINE_BASE_OFFSET);
    uint32_t line_base = cursor_u32(&header), line_range = cursor_u32(&header);
    uint32_t first_special = cursor_u32(&header);
    for (MdbRow row = {0, 1}; line_range && cursor_left(&program);) {
        uint32_t opcode = cursor_u8(&program);
        if (opcode >= first_special) {
            row.offset += (opcode - first_special) / line_range;
            row.line += line_base + (opcode - first_special) % line_range;
        } else if (opcode == EXTENDED) {
            Cursor operands = cursor_take(&program, cursor_u8(&program));
            if (cursor_u8(&operands) == END_OF_SEQUENCE) break;
        } else if (opcode == ADVANCE_OFFSET_FAR) {
            row.offset += (UINT8_MAX - first_special) / line_range;
        } else if (opcode != COPY) {
            uint32_t operand = (uint32_t)cursor_uleb(&program);
            if (opcode == ADVANCE_OFFSET) row.offset += operand;
            if (opcode == ADVANCE_LINE) row.line += operand;
        }
        if ((opcode >= first_special || opcode == COPY) && !array_push(rows, row)) return false;
    }
    return true;
}

bool mdb_read_rows(Str file, uint32_t method, MdbRows *rows) {
    Cursor start = cursor_at(file, 0), header = cursor_at(file, METHOD_COUNT_OFFSET);
    if (cursor_u64(&start) != MAGIC) return true;
    uint32_t count = cursor_u32(&header);
    Cursor table = cursor_at(file, cursor_u32(&header));
    for (uint32_t i = 0; i < count && !table.failed; i++) {
        uint32_t token = cursor_u32(&table);
        cursor_skip(&table, sizeof(uint32_t));
        uint32_t program = cursor_u32(&table);
        if (token == METHOD_TOKEN_BASE + method)
            return run_program(file, cursor_at(file, program), rows);
    }
    return true;
}
