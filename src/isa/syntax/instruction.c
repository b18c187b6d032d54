#include "isa/syntax/instruction.h"

void instruction_note_access(Instruction *instruction, const Operand *address, unsigned access) {
    bool stack = address->roles & ROLE_STACK;
    if (!stack && !(address->roles & ROLE_FRAME)) return;
    if (access & LOADS) instruction->traits |= stack ? TRAIT_STACK_LOAD : TRAIT_FRAME_LOAD;
    if (access & STORES) instruction->traits |= stack ? TRAIT_STACK_STORE : TRAIT_FRAME_STORE;
}

void instruction_note_width(Instruction *instruction, const Statement *statement, unsigned bits) {
    if (statement->operation == OP_COMPUTE)
        instruction->simd = bits ? STRATA_SIMD_PACKED : STRATA_SIMD_SCALAR;
    if (statement->operation == OP_MOVE) instruction->simd = STRATA_SIMD_INFRASTRUCTURE;
    bool several = instruction->simd != STRATA_SIMD_NONE &&
                   instruction->simd != STRATA_SIMD_SCALAR && !(statement->flags & ONE_ELEMENT);
    instruction->vector_bits = several ? (uint16_t)MIN(bits, UINT16_MAX) : 0;
}

void instruction_note_indirect(Instruction *instruction, Flow flow) {
    instruction->flow = (uint8_t)flow;
    instruction->traits |= TRAIT_INDIRECT;
    instruction->target = NO_TOKEN;
}

bool statement_is_idiom(const Statement *statement) {
    if (!(statement->flags & IDIOM) || statement->count < 2) return false;
    const Operand *last = &statement->operands[statement->count - 1], *before = last - 1;
    return !last->memory && !before->memory && last->register_text.size &&
           str_equal(last->register_text, before->register_text);
}

static void find_target(const Statement *statement, Instruction *instruction) {
    if (statement->flags & INDIRECT) {
        instruction->traits |= TRAIT_INDIRECT;
    } else if (statement->count) {
        const Operand *last = &statement->operands[statement->count - 1];
        instruction->target = MIN(last->symbol, last->number);
    }
}

static bool sets_frame(const Statement *statement) {
    const Operand *to = &statement->operands[0], *from = &statement->operands[1];
    return statement->flags & MAKES_FRAME && statement->count >= 2 && !to->memory &&
           !from->memory && to->roles & ROLE_FRAME && from->roles & ROLE_STACK;
}

void instruction_analyze(const Dialect *dialect, const Statement *statement,
                         Instruction *instruction) {
    *instruction = NO_INSTRUCTION;
    switch (statement->operation) {
    case OP_CALL:
    case OP_BRANCH:
    case OP_JUMP: find_target(statement, instruction); /* fall through */
    case OP_RETURN:
    case OP_TRAP: instruction->flow = (uint8_t)statement->operation; break;
    case OP_NOP: instruction->traits |= TRAIT_PADDING; break;
    case OP_PACKED: instruction->simd = STRATA_SIMD_PACKED; break;
    case OP_SCALAR: instruction->simd = STRATA_SIMD_SCALAR; break;
    case OP_INFRASTRUCTURE: instruction->simd = STRATA_SIMD_INFRASTRUCTURE; break;
    default: break;
    }
    if (statement->flags & PUSHES) instruction->traits |= TRAIT_STACK_STORE;
    if (statement->flags & POPS) instruction->traits |= TRAIT_STACK_LOAD;
    if (sets_frame(statement)) instruction->traits |= TRAIT_SETS_FRAME;
    if (dialect->refine) dialect->refine(statement, instruction);
    if (instruction->simd && statement_is_idiom(statement))
        instruction->simd = STRATA_SIMD_INFRASTRUCTURE;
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
