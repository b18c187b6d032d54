/* Finds the places in LLVM's text where names can go. */
#include "inputs/binary/disassembly/addressing.h"

Slot slot_of_text(Str text, Str part, const char *lead) {
    size_t start = (size_t)(part.data - text.data);
    return (Slot){(uint8_t)start, (uint8_t)(start + part.size), lead};
}

/* In `[rax - 8]` and `[x0, #8]`, the slot takes in all that follows the last register. */
static Slot slot_in_brackets(Str text, const Operand *operand, const char *separator) {
    if (!operand->has_number) {
        size_t close = str_find_last_char(operand->text, ']');
        return close == STR_NONE
                   ? (Slot){0}
                   : slot_of_text(text, (Str){operand->text.data + close, 0}, separator);
    }
    Slot slot = slot_of_text(text, operand->digits, separator);
    while (strchr(" +,#", text.data[slot.start - 1])) slot.start--;
    return slot;
}

Slot slot_of_operand(Str text, const Operand *operand, Syntax syntax) {
    bool has_register = operand->kind == OPERAND_MEMORY && (operand->index || operand->name.size);
    if (operand->write_back == WRITE_BACK_AFTER) return (Slot){0};
    if (has_register && syntax != STRATA_SYNTAX_ATT && syntax != STRATA_SYNTAX_RISCV)
        return slot_in_brackets(text, operand, syntax == STRATA_SYNTAX_INTEL ? " + " : ", ");
    if (operand->has_number) {
        Slot slot = slot_of_text(text, operand->digits, "");
        if (text.data[slot.start - 1] == '#') slot.start--;
        return slot;
    }
    if (!has_register || syntax != STRATA_SYNTAX_ATT) return (Slot){0};
    return slot_of_text(
        text, str_take(str_skip(operand->text, str_find_char(operand->text, '(')), 0), "");
}

void addressing_add_written(Addressing *addressing, Register written) {
    Register *unused = memchr(addressing->written, NO_REGISTER, MAX_WRITTEN);
    if (unused) *unused = written;
}

void addressing_init(Addressing *addressing, const BinaryInstruction *instruction,
                     const Computation *computation) {
    const DecodedInstruction *decoded = &instruction->decoded;
    *addressing = (Addressing){.pc = instruction->address};
    /* What a conditional return pops is not popped for the code that follows it. */
    for (size_t i = 0; instruction->flow != FLOW_RETURN && i < decoded->use_count; i++)
        if (decoded->uses[i].access & ACCESS_WRITE)
            addressing_add_written(addressing, decoded->uses[i].family);
    if (computation->operand == NO_OPERAND || computation->is_difference) return;
    addressing->slot = slot_of_operand(instruction->text, &decoded->operands[computation->operand],
                                       tokenizer_syntax(decoded->tokenizer));
}

bool addressing_writes(const Addressing *addressing, Register wanted) {
    return wanted && memchr(addressing->written, wanted, MAX_WRITTEN);
}
