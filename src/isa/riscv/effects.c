/* What RISC-V's table can't say of an instruction's effects. */
#include "isa/riscv/riscv.h"

#include "base/text/word_set.h"

static uint16_t size_by_letter(char letter) {
    static const char letters[] = "bhwdq";
    const char *found = memchr(letters, letter, sizeof letters - 1);
    return found ? (uint16_t)(1 << (found - letters)) : 0;
}

/* The letter after the stem's dot: amoadd.w, sext.b. */
static uint16_t size_after_dot(const DecodedInstruction *decoded) {
    Str rest = str_between(decoded->stem.data + decoded->stem.size,
                           decoded->mnemonic.data + decoded->mnemonic.size);
    return rest.size > 1 ? size_by_letter(rest.data[1]) : 0;
}

static uint16_t memory_size(const DecodedInstruction *decoded) {
    Str stem = decoded->stem;
    if (!(decoded->row->flags & (LOADS | STORES)) || stem.data[0] == 'v') return 0;
    uint16_t size = size_after_dot(decoded);
    str_consume(&stem, "f");
    return size ? size : size_by_letter(stem.data[1]);
}

void riscv_refine_decoded(DecodedInstruction *decoded) {
    if (decoded->operand_count == 0) return;
    Operand *to = &decoded->operands[0], *last = to + decoded->operand_count - 1;
    for (Operand *operand = to; operand <= last; operand++)
        if (operand->kind == OPERAND_MEMORY) operand->size = memory_size(decoded);
    if (decoded->operand_count == 2 && word_matches(decoded->stem, "sext zext"))
        last->size = size_after_dot(decoded);
    /* When they move two words, ld, sd and amocas use a pair of registers but name only the first,
     * so their effects are not known. */
    unsigned word_size = decoded->word_size ? decoded->word_size : 8;
    if (to->roles & ROLES_INTEGER && last->kind == OPERAND_MEMORY && last->size > word_size)
        decoded->is_known = false;
    /* Zdinx, which keeps doubles in the integer registers, also uses such pairs when those are 32
     * bits. */
    bool has_floats = to->roles & ROLE_ELEMENT || (to < last && to[1].roles & ROLE_ELEMENT);
    if (word_size == 4 && decoded->row->operation == OP_SCALAR && !has_floats &&
        str_contains(decoded->mnemonic, ".d"))
        decoded->is_known = false;
    if (!(to->roles & ROLE_VECTOR) || !(to->access & ACCESS_WRITE)) return;
    to->is_partial = true;
    if (str_is(last->name, "v0.t")) to->access = ACCESS_UPDATE;
}

static void refine_branch(const DecodedInstruction *decoded, Computation *computation) {
    static const char *const conditions[] = {"bgtu", "bgeu", "bleu", "bltu"};
    const Operand *operands = decoded->operands, *last = &operands[decoded->operand_count - 1];
    if (decoded->row->flags & INDIRECT && decoded->operand_count > 1 &&
        last->kind == OPERAND_IMMEDIATE) {
        computation_take(computation, decoded, ACTION_SUM, REGISTER_PC, last); /* jalr ra, a0, 4 */
        computation->base = last[-1].base;
    } else if (str_is(decoded->stem, "jump")) {
        computation_take(computation, decoded, ACTION_SUM, REGISTER_PC, operands);
    } else if (decoded->operand_count == 3) {
        computation->condition = condition_named(decoded->stem, conditions);
        for (size_t i = 0; i < 2 && computation->condition; i++)
            computation->compared[i] = operands[i].base;
    }
}

void riscv_refine_computation(const DecodedInstruction *decoded, Computation *computation) {
    const Operand *operands = decoded->operands;
    Str stem = decoded->stem;
    if (decoded->is_branch) {
        refine_branch(decoded, computation);
    } else if (word_matches(stem, "auipc lui")) {
        computation_take(computation, decoded, ACTION_PART, operands[0].base, &operands[1]);
        if (!computation->symbol.size)
            computation->offset = (int32_t)((uint32_t)operands[1].number << 12);
        computation->base = stem.size > 3 && !computation->symbol.size ? REGISTER_PC : NO_REGISTER;
        computation->form = stem.size > 3 ? FORM_PC_HIGH : FORM_HIGH;
    } else if (decoded->operand_count == 3 && word_matches(stem, "sh1add sh2add sh3add")) {
        computation_take(computation, decoded, ACTION_SUM, operands[0].base, &operands[2]);
        computation->index = operands[1].base;
        computation->shift = (uint8_t)(stem.data[2] - '0');
    }
}
