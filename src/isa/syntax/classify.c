/* What the tokenizer can tell of an instruction without decoding it. */
#include "isa/syntax/classify.h"

void instruction_note_access(Instruction *instruction, const ScannedOperand *address,
                             unsigned access) {
    bool stack = address->roles & ROLE_STACK;
    if (!stack && !(address->roles & ROLE_FRAME)) return;
    if (access & LOADS) instruction->traits |= stack ? TRAIT_STACK_LOAD : TRAIT_FRAME_LOAD;
    if (access & STORES) instruction->traits |= stack ? TRAIT_STACK_STORE : TRAIT_FRAME_STORE;
}

void instruction_note_width(Instruction *instruction, const ScannedInstruction *scanned,
                            unsigned bits) {
    if (scanned->operation == OP_COMPUTE)
        instruction->simd = bits ? STRATA_SIMD_PACKED : STRATA_SIMD_SCALAR;
    if (scanned->operation == OP_MOVE) instruction->simd = STRATA_SIMD_INFRASTRUCTURE;
    bool several = instruction->simd != STRATA_SIMD_NONE &&
                   instruction->simd != STRATA_SIMD_SCALAR && !(scanned->flags & ONE_ELEMENT);
    instruction->vector_bits = several ? (uint16_t)MIN(bits, UINT16_MAX) : 0;
}

void instruction_note_indirect(Instruction *instruction, Flow flow) {
    instruction->flow = (uint8_t)flow;
    instruction->traits |= TRAIT_INDIRECT;
    instruction->target = NO_TOKEN;
}

/* Whether it CANCELS or COPIES, and its last two operands are one register. */
static bool is_idiom(const ScannedInstruction *scanned) {
    if (!(scanned->flags & (CANCELS | COPIES)) || scanned->count < 2) return false;
    const ScannedOperand *last = &scanned->operands[scanned->count - 1], *before = last - 1;
    return !last->memory && !before->memory && last->register_text.size &&
           str_equal(last->register_text, before->register_text);
}

static void find_target(const ScannedInstruction *scanned, Instruction *instruction) {
    if (scanned->flags & INDIRECT) {
        instruction->traits |= TRAIT_INDIRECT;
    } else if (scanned->count) {
        const ScannedOperand *last = &scanned->operands[scanned->count - 1];
        instruction->target = MIN(last->symbol, last->number);
    }
}

static bool sets_frame(const ScannedInstruction *scanned) {
    const ScannedOperand *to = &scanned->operands[0], *from = &scanned->operands[1];
    return scanned->flags & MAKES_FRAME && scanned->count >= 2 && !to->memory && !from->memory &&
           to->roles & ROLE_FRAME && from->roles & ROLE_STACK;
}

void instruction_analyze(const Dialect *dialect, const ScannedInstruction *scanned,
                         Instruction *instruction) {
    *instruction = NO_INSTRUCTION;
    switch (scanned->operation) {
    case OP_CALL:
    case OP_BRANCH:
    case OP_JUMP: find_target(scanned, instruction); /* fall through */
    case OP_RETURN:
    case OP_TRAP: instruction->flow = (uint8_t)scanned->operation; break;
    case OP_NOP: instruction->traits |= TRAIT_PADDING; break;
    case OP_PACKED: instruction->simd = STRATA_SIMD_PACKED; break;
    case OP_SCALAR: instruction->simd = STRATA_SIMD_SCALAR; break;
    case OP_INFRASTRUCTURE: instruction->simd = STRATA_SIMD_INFRASTRUCTURE; break;
    default: break;
    }
    if (scanned->flags & PUSHES) instruction->traits |= TRAIT_STACK_STORE;
    if (scanned->flags & POPS) instruction->traits |= TRAIT_STACK_LOAD;
    if (sets_frame(scanned)) instruction->traits |= TRAIT_SETS_FRAME;
    if (dialect->refine) dialect->refine(scanned, instruction);
    if (instruction->simd && is_idiom(scanned)) instruction->simd = STRATA_SIMD_INFRASTRUCTURE;
}

void instruction_mark(const Instruction *instruction, Token *mnemonic) {
    static const uint8_t kinds[] = {
        [FLOW_NEXT] = STRATA_TOKEN_INSTRUCTION, [FLOW_CALL] = STRATA_TOKEN_CALL,
        [FLOW_BRANCH] = STRATA_TOKEN_BRANCH,    [FLOW_JUMP] = STRATA_TOKEN_JUMP,
        [FLOW_RETURN] = STRATA_TOKEN_RETURN,    [FLOW_TRAP] = STRATA_TOKEN_INSTRUCTION,
    };
    mnemonic->kind = instruction->simd ? STRATA_TOKEN_SIMD : kinds[instruction->flow];
    mnemonic->simd = instruction->simd;
}

const char *row_form(const MnemonicRow *row, size_t operand_count) {
    for (const char *form = row->forms; form;) {
        size_t size = 0;
        while (form[size] && form[size] != '|') size++;
        bool is_open = size && form[size - 1] == '*';
        if (is_open ? operand_count >= size - 1 : operand_count == size) return form;
        form = form[size] ? form + size + 1 : NULL;
    }
    return NULL;
}

char form_letter(const char *form, size_t operand) {
    while (operand-- && *form != '*') form++;
    return (char)(*form == '*' ? 'r' : *form);
}
