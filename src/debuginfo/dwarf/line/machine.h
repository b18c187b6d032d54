/* The line-number machine (section 6.2.5). It is inlined, with its listener, into each caller, so
 * that its registers stay in registers. */
#pragma once

#include "debuginfo/dwarf/line/line.h"

#define LINE_OPCODE_COUNT 256

typedef struct {
    uint64_t address;
    uint32_t operation; /* within an instruction, on machines that pack several */
    uint32_t line;
    LineDetail detail;
} LineRegisters;

#define LINE_FIRST_REGISTERS ((LineRegisters){.line = 1, .detail.file = 1})

/* The first two return false to stop the machine. */
typedef struct {
    void *context;
    bool (*add_row)(void *context, LineRegisters row);
    bool (*end_sequence)(void *context, uint64_t end);
    void (*define_file)(void *context, Cursor operands); /* may be NULL */
} LineListener;

/* What a special opcode adds. */
typedef struct {
    uint8_t operations;
    uint32_t lines; /* modulo 2^32 */
} LineSpecial;

static inline void line_work_out_specials(const LineHeader *header, LineSpecial *specials) {
    for (int opcode = header->opcode_base, operations = 0; opcode < LINE_OPCODE_COUNT; operations++)
        for (int i = 0; i < header->line_range && opcode < LINE_OPCODE_COUNT; i++, opcode++)
            specials[opcode] =
                (LineSpecial){(uint8_t)operations, (uint32_t)(header->line_base + i)};
}

ALWAYS_INLINE void line_advance(LineRegisters *registers, const LineHeader *header,
                                uint64_t operations) {
    if (UNLIKELY(header->operations_per_instruction > 1)) {
        operations += registers->operation;
        registers->operation = (uint32_t)(operations % header->operations_per_instruction);
        operations /= header->operations_per_instruction;
    }
    registers->address += operations * header->instruction_size;
}

ALWAYS_INLINE bool line_add_row(LineRegisters *registers, LineListener listener) {
    bool going = listener.add_row(listener.context, *registers);
    registers->detail.discriminator = 0;
    return going;
}

ALWAYS_INLINE bool line_run_extended(Cursor operands, LineRegisters *registers,
                                     LineListener listener) {
    switch (cursor_u8(&operands)) {
    case DW_LNE_set_discriminator:
        registers->detail.discriminator = (uint32_t)cursor_uleb(&operands);
        break;
    case DW_LNE_set_address:
        registers->address = cursor_unsigned(&operands, cursor_left(&operands));
        registers->operation = 0;
        break;
    case DW_LNE_end_sequence:
        if (!listener.end_sequence(listener.context, registers->address)) return false;
        *registers = LINE_FIRST_REGISTERS;
        break;
    case DW_LNE_define_file:
        if (listener.define_file) listener.define_file(listener.context, operands);
        break;
    default: break;
    }
    return true;
}

/* Returns what is left of the program, failed if it is cut short. */
ALWAYS_INLINE Cursor line_machine_run(const LineHeader *header, LineListener listener) {
    LineSpecial specials[LINE_OPCODE_COUNT];
    line_work_out_specials(header, specials);
    uint64_t constant_step = specials[LINE_OPCODE_COUNT - 1].operations;

    LineRegisters registers = LINE_FIRST_REGISTERS;
    Cursor cursor = header->program;
    while (cursor_left(&cursor)) {
        uint8_t opcode = cursor_u8(&cursor);
        if (opcode >= header->opcode_base) {
            line_advance(&registers, header, specials[opcode].operations);
            registers.line += specials[opcode].lines;
            if (!line_add_row(&registers, listener)) return cursor;
            continue;
        }
        switch (opcode) {
        case 0:
            if (!line_run_extended(cursor_take(&cursor, cursor_uleb(&cursor)), &registers,
                                   listener))
                return cursor;
            break;
        case DW_LNS_copy:
            if (!line_add_row(&registers, listener)) return cursor;
            break;
        case DW_LNS_advance_pc: line_advance(&registers, header, cursor_uleb(&cursor)); break;
        case DW_LNS_advance_line: registers.line += (uint32_t)cursor_sleb(&cursor); break;
        case DW_LNS_set_file: registers.detail.file = (uint32_t)cursor_uleb(&cursor); break;
        case DW_LNS_set_column: registers.detail.column = (uint32_t)cursor_uleb(&cursor); break;
        case DW_LNS_negate_stmt:
        case DW_LNS_set_basic_block: break;
        case DW_LNS_const_add_pc: line_advance(&registers, header, constant_step); break;
        case DW_LNS_fixed_advance_pc:
            registers.address += cursor_u16(&cursor);
            registers.operation = 0;
            break;
        default:
            for (uint8_t left = header->operand_counts[opcode - 1]; left; left--)
                cursor_uleb(&cursor);
        }
    }
    return cursor;
}
