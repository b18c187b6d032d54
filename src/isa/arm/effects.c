/* What ARM's table can't say of an instruction's effects. */
#include "isa/arm/arm.h"

#include "base/text/word_set.h"

/* The size that ends a mnemonic such as ldrb, strexh, ldrsbt or uxtb; else a word's. */
static uint16_t size_in_mnemonic(Str stem) {
    stem.size -= to_lower(stem.data[stem.size - 1]) == 't';
    switch (to_lower(stem.data[stem.size - 1])) {
    case 'b': return 1;
    case 'h': return 2;
    case 'd': return 8;
    default: return 4;
    }
}

/* vldrh.s32 reads a halfword for each of four lanes. A gather, and one beat of an interleaving
 * load, have no one run of bytes. */
static uint16_t size_of_lanes(const DecodedInstruction *decoded, const Operand *memory) {
    if (decoded->operands[0].kind == OPERAND_LIST || memory->roles & ROLE_VECTOR || memory->index)
        return 0;
    Str name = decoded->mnemonic;
    unsigned lanes = str_ends_with(name, "8") ? 16 : str_ends_with(name, "16") ? 8 : 4;
    return (uint16_t)MIN(lanes * size_in_mnemonic(decoded->stem), 16U);
}

static uint16_t memory_size(const DecodedInstruction *decoded, const Operand *memory) {
    const Operand *first = &decoded->operands[0];
    if (decoded->row->flags & NO_ACCESS) return 0;
    if (decoded->row->flags & TYPED_LANES) return size_of_lanes(decoded, memory);
    if (first->kind == OPERAND_LIST) /* an element's size is in the mnemonic */
        return first->has_lane || str_contains(first->text, "[")
                   ? 0
                   : (uint16_t)(first->count * first->size);
    if (first->roles & (ROLE_VECTOR | ROLE_ELEMENT))
        return str_ends_with(decoded->mnemonic, ".16") ? 2 : first->size;
    return size_in_mnemonic(decoded->stem);
}

/* Makes the base register of ldm or stm the memory operand that it is. */
static void refine_multiple(DecodedInstruction *decoded) {
    Operand *memory = &decoded->operands[0];
    const Operand *list = memory + 1;
    unsigned flags = decoded->row->flags;
    memory->kind = OPERAND_MEMORY;
    memory->access = flags & LOADS ? ACCESS_READ : ACCESS_WRITE;
    memory->size = (uint16_t)(list->count * list->size);
    memory->number = flags & DESCENDS ? -memory->size : 0;
    if (memory->write_back && !(flags & DESCENDS)) {
        memory->write_back = WRITE_BACK_AFTER;
        memory->number = memory->size;
    }
    /* These start one word off, and fldmiax moves one word more than it lists. */
    if (word_matches(str_skip(decoded->stem, 3), flags & LOADS ? "ib ed da fa" : "ib fa da ed") ||
        str_ends_with(decoded->stem, "x"))
        memory->modifier = MODIFIER_OTHER;
}

/* Adds the second register of a pair if the text leaves it out: gcc writes `ldrd r0, [r2]` for r0
 * and r1. */
static void complete_pair(DecodedInstruction *decoded) {
    Operand *memory = &decoded->operands[decoded->operand_count - 1];
    if (decoded->operand_count >= 3 && memory[-1].letter == memory[-2].letter) return;
    memory[1] = *memory;
    *memory = memory[-1];
    memory->base++;
    memory->text = memory->name = (Str){0};
    decoded->operand_count++;
}

/* `add r0, pc, #1, #12` adds 1 rotated right by 12. */
static void rotate_immediate(DecodedInstruction *decoded) {
    Operand *rotation = &decoded->operands[decoded->operand_count - 1], *immediate = rotation - 1;
    if (decoded->operand_count < 3 || !decoded->row->computes ||
        rotation->kind != OPERAND_IMMEDIATE || immediate->kind != OPERAND_IMMEDIATE)
        return;
    uint32_t number = (uint32_t)immediate->number, count = rotation->number & 31;
    immediate->number = count ? number >> count | number << (32 - count) : number;
    decoded->operand_count--;
}

void arm_refine_decoded(DecodedInstruction *decoded) {
    decoded->is_conditional = arm_condition(decoded->mnemonic, decoded->stem).size;
    if (decoded->operand_count == 0) return;
    Operand *operands = decoded->operands;
    if (decoded->row->flags & PAIR) complete_pair(decoded);
    rotate_immediate(decoded);
    if (decoded->operand_count == 3 && str_is(decoded->stem, "vmov") &&
        operands[0].roles & ROLES_INTEGER)
        operands[1].access = ACCESS_WRITE;
    if (decoded->operand_count == 2 && decoded->row->computes &&
        word_matches(decoded->stem, "uxt* sxt*"))
        operands[1].size = size_in_mnemonic(decoded->stem);
    for (Operand *operand = operands; operand < operands + decoded->operand_count; operand++) {
        if (operand->kind == OPERAND_MEMORY) operand->size = memory_size(decoded, operand);
        else
            operand->is_partial = operand->roles & ROLE_GROUPED && operand->size < 16 &&
                                  operand->access & ACCESS_WRITE;
    }
    if (decoded->row->flags & MULTIPLE) refine_multiple(decoded);
}

void arm_refine_computation(const DecodedInstruction *decoded, Computation *computation) {
    static const char *const conditions[] = {"hi", "hs cs", "ls", "lo cc"};
    if (decoded->is_conditional)
        computation->condition =
            condition_named(arm_condition(decoded->mnemonic, decoded->stem), conditions);
    if (decoded->is_branch && computation->action == ACTION_LOAD) { /* tbb and tbh */
        computation->plus = REGISTER_PC;
        computation->plus_shift = 1;
    } else if (decoded->operand_count == 2 && word_matches(decoded->stem, "movw movt")) {
        computation_take(computation, decoded,
                         str_is(decoded->stem, "movw") ? ACTION_PART : ACTION_UPPER_HALF,
                         decoded->operands[0].base, &decoded->operands[1]);
        computation->form = FORM_LOW;
    }
}
