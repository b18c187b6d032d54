/* Works out a Computation from a row's kind of arithmetic and the operands. */
#include "base/text/word_set.h"
#include "isa/syntax/scanner.h"

/* A register that is always zero adds nothing. */
static Register unless_zero(const DecodedInstruction *decoded, Register family) {
    return family == decoded->tokenizer->dialect->zero_register ? NO_REGISTER : family;
}

static bool is_plain_register(const Operand *operand) {
    return operand->kind == OPERAND_REGISTER && !operand->has_lane && !operand->mask &&
           operand->modifier != MODIFIER_OTHER;
}

static bool is_integer_register(const Operand *operand) {
    return is_plain_register(operand) && operand->roles & ROLES_INTEGER;
}

static bool is_number(const Operand *operand) {
    return operand->kind == OPERAND_IMMEDIATE && operand->has_number && !operand->symbol.size &&
           !operand->modifier;
}

void computation_take(Computation *computation, const DecodedInstruction *decoded, Action action,
                      Register to, const Operand *operand) {
    bool is_immediate = operand->kind == OPERAND_IMMEDIATE;
    computation->action = action;
    computation->to = unless_zero(decoded, to);
    computation->base = unless_zero(decoded, operand->base);
    computation->operand = (uint8_t)(operand - decoded->operands);
    computation->symbol = operand->symbol;
    if (operand->write_back == WRITE_BACK_AFTER) return;
    if (operand->modifier == MODIFIER_OTHER && !is_immediate) {
        computation->index = REGISTER_UNKNOWN;
        computation->symbol = (Str){0};
        return;
    }
    computation->index = unless_zero(decoded, operand->index);
    computation->shift = is_immediate ? 0 : operand->shift;
    computation->offset =
        (int64_t)((uint64_t)operand->number << (is_immediate ? operand->shift : 0));
}

void computation_take_relative(Computation *computation, const DecodedInstruction *decoded,
                               Action action, Register to, const Operand *operand) {
    computation_take(computation, decoded, action, to, operand);
    if (operand->kind == OPERAND_IMMEDIATE && !operand->symbol.size)
        computation->base = REGISTER_PC;
}

Condition condition_named(Str word, const char *const names[4]) {
    for (Condition condition = WHEN_ABOVE; condition <= WHEN_BELOW; condition++)
        if (word_matches(word, names[condition - WHEN_ABOVE])) return condition;
    return WHEN_OTHER;
}

static void compute_branch(const DecodedInstruction *decoded, Computation *computation) {
    const Operand *target = &decoded->operands[decoded->operand_count - 1];
    if (target->kind != OPERAND_IMMEDIATE && decoded->operands[0].access == ACCESS_READ)
        target = decoded->operands;
    bool loads = target->kind == OPERAND_MEMORY && target->access;
    Action action = loads                              ? ACTION_LOAD
                    : target->kind == OPERAND_REGISTER ? ACTION_COPY
                                                       : ACTION_SUM;
    computation_take_relative(computation, decoded, action, REGISTER_PC, target);
    if (loads) computation->size = target->size;
}

static bool moves(const DecodedInstruction *decoded) {
    return decoded->row->computes == COMPUTES_MOVE ||
           decoded->row->computes == COMPUTES_SIGNED_MOVE;
}

/* A load or a store of one whole register or of two, or x86's store of a constant. */
static void compute_transfer(const DecodedInstruction *decoded, const Operand *memory,
                             Computation *computation) {
    bool loads = memory->access == ACCESS_READ;
    const Operand *data = memory == decoded->operands ? memory + 1 : decoded->operands;
    bool is_pair = memory == data + 2 && data[1].access == data->access;
    if (memory->mask || decoded->merges ||
        (memory == data + 2 && !(is_pair && decoded->row->flags & (LOADS | STORES))))
        return;
    if (loads ? !is_plain_register(data) || data->access != ACCESS_WRITE : data->has_lane) return;
    computation->action = loads ? ACTION_LOAD : ACTION_STORE;
    *(loads ? &computation->to : &computation->stored) = unless_zero(decoded, data->base);
    if (is_pair) computation->second = unless_zero(decoded, data[1].base);
    computation->is_signed = loads && decoded->row->computes == COMPUTES_SIGNED_MOVE;
}

static void compute_with_memory(const DecodedInstruction *decoded, const Operand *memory,
                                Computation *computation) {
    const Operand *first = &decoded->operands[0];
    if (decoded->row->operation == OP_NOP) return;
    if (decoded->row->computes == COMPUTES_ADDRESS) {
        if (is_integer_register(first))
            computation_take(computation, decoded, ACTION_SUM, first->base, memory);
        return;
    }
    computation_take(computation, decoded, ACTION_ACCESS, NO_REGISTER, memory);
    computation->size = memory->size;
    if (memory->write_back && !memory->index && !memory->modifier)
        computation->base_change = (int32_t)memory->number;
    if (moves(decoded) && decoded->operand_count >= 2) {
        compute_transfer(decoded, memory, computation);
    } else if (decoded->row->computes == COMPUTES_ADD && decoded->operand_count == 2 &&
               is_integer_register(first)) {
        computation->action = ACTION_LOAD;
        computation->to = computation->plus = first->base;
    }
}

/* Its operands are registers or lists of them, or x86's immediate. */
static void compute_push_or_pop(const DecodedInstruction *decoded, Computation *computation) {
    bool pushes = decoded->row->flags & PUSHES;
    int32_t size = 0;
    for (size_t i = 0; i < decoded->operand_count; i++) {
        const Operand *operand = &decoded->operands[i];
        bool is_word =
            operand->kind == OPERAND_IMMEDIATE || !operand->size || operand->roles & ROLE_OTHER;
        size += (is_word ? decoded->word_size : operand->size) * MAX(operand->count, 1);
    }
    if (decoded->operand_count == 0 && !decoded->writes)
        size = decoded->word_size; /* not `leave` */
    computation->stack_growth = pushes ? size : -size;
    if (size == 0 || decoded_memory(decoded)) return;
    bool is_single = decoded->operand_count == 1 && decoded->operands[0].count <= 1;
    computation->action = !is_single ? ACTION_ACCESS : pushes ? ACTION_STORE : ACTION_LOAD;
    if (is_single) *(pushes ? &computation->stored : &computation->to) = decoded->operands[0].base;
    computation->base = decoded->tokenizer->dialect->stack_pointer;
    computation->offset = pushes ? -size : 0;
    computation->base_change = -computation->stack_growth;
    computation->size = (uint16_t)size;
}

static void compute_move(const DecodedInstruction *decoded, const Operand *to, const Operand *from,
                         Computation *computation) {
    if (decoded->operand_count != 2 || to->access != ACCESS_WRITE) return;
    bool is_zero = is_plain_register(from) && from->roles & ROLE_ZERO;
    if (is_zero ||
        (from->kind == OPERAND_IMMEDIATE && !from->modifier && is_integer_register(to))) {
        computation_take(computation, decoded, from->symbol.size ? ACTION_SUM : ACTION_NUMBER,
                         to->base, from);
    } else if (is_plain_register(from)) {
        computation_take(computation, decoded, from->shift ? ACTION_SCALE : ACTION_COPY, to->base,
                         from);
        computation->size = MIN(to->size, from->size);
        computation->is_signed = decoded->row->computes == COMPUTES_SIGNED_MOVE;
    }
}

/* `right` is NULL for x86's inc and dec. */
static void compute_sum(const DecodedInstruction *decoded, const Operand *left,
                        const Operand *right, Computation *computation) {
    bool subtracts = decoded->row->computes == COMPUTES_SUBTRACT;
    Register to = decoded->operands[0].base;
    if (!right) {
        computation->action = ACTION_SUM;
        computation->to = to;
        computation->offset = 1;
    } else if (subtracts ? is_number(right)
                         : right->kind == OPERAND_IMMEDIATE && !right->modifier) {
        computation_take(computation, decoded, ACTION_SUM, to, right);
    } else if (is_integer_register(right)) {
        computation_take(computation, decoded, subtracts ? ACTION_DIFFERENCE : ACTION_SUM, to,
                         right);
        computation->index = computation->base;
        computation->is_signed = right->modifier == MODIFIER_SIGN_EXTEND;
    } else if (!subtracts && right->kind == OPERAND_REGISTER) {
        computation_take(computation, decoded, ACTION_SUM, to, right);
        computation->index = REGISTER_UNKNOWN;
    } else {
        return;
    }
    computation->base = unless_zero(decoded, left->base);
    computation->is_difference = subtracts;
    if (subtracts) computation->offset = (int64_t)-(uint64_t)computation->offset;
}

static void compute_with_number(const DecodedInstruction *decoded, const Operand *left,
                                const Operand *right, Computation *computation) {
    Arithmetic arithmetic = decoded->row->computes;
    if (right && !is_number(right)) return;
    if ((arithmetic == COMPUTES_AND || arithmetic == COMPUTES_AND_NOT) && right) {
        computation_take(computation, decoded, ACTION_MASK, decoded->operands[0].base, right);
        if (arithmetic == COMPUTES_AND_NOT) computation->offset = ~computation->offset;
    } else if (arithmetic == COMPUTES_SHIFT_LEFT || arithmetic == COMPUTES_SHIFT_RIGHT) {
        computation->action = ACTION_SCALE;
        computation->to = decoded->operands[0].base;
        computation->shift = right ? right->number & 63 : 1;
        computation->shifts_right = arithmetic == COMPUTES_SHIFT_RIGHT;
    } else {
        return;
    }
    computation->base = unless_zero(decoded, left->base);
}

static void compute_product(const DecodedInstruction *decoded, const Operand *left,
                            const Operand *right, Computation *computation) {
    if (!right || !(is_number(right) || is_integer_register(right))) return;
    computation_take(computation, decoded, ACTION_PRODUCT, decoded->operands[0].base, right);
    computation->index = computation->base;
    computation->base = unless_zero(decoded, left->base);
    if (decoded->operand_count == 4) computation->plus = unless_zero(decoded, right[1].base);
}

static void compute_comparison(const DecodedInstruction *decoded, Computation *computation) {
    const Operand *left = &decoded->operands[0], *right = left + 1;
    if (!is_integer_register(left) || !(is_number(right) || is_integer_register(right))) return;
    computation_take(computation, decoded, ACTION_COMPARE, NO_REGISTER, right);
    computation->index = computation->base;
    computation->base = unless_zero(decoded, left->base);
}

static void compute_in_registers(const DecodedInstruction *decoded, Computation *computation) {
    const Operand *to = &decoded->operands[0];
    /* A destination that is read is the first source too. */
    const Operand *left = to->letter == 'u' ? to : to + 1, *end = to + decoded->operand_count;
    const Operand *right = left + 1 < end ? left + 1 : NULL;
    Arithmetic arithmetic = decoded->row->computes;
    if (!is_plain_register(to) || left >= end) return;
    if (moves(decoded)) {
        compute_move(decoded, to, left, computation);
    } else if (arithmetic == COMPUTES_COMPARISON) {
        compute_comparison(decoded, computation);
    } else if (arithmetic == COMPUTES_ADDRESS) {
        if (left->kind == OPERAND_IMMEDIATE)
            computation_take_relative(computation, decoded, ACTION_SUM, to->base, left);
    } else if (!is_integer_register(to) || !is_integer_register(left)) {
        return;
    } else if (decoded->cancels) {
        computation->action = ACTION_NUMBER;
        computation->to = to->base;
    } else if (arithmetic == COMPUTES_ADD || arithmetic == COMPUTES_SUBTRACT) {
        compute_sum(decoded, left, right, computation);
    } else if (arithmetic == COMPUTES_PRODUCT) {
        compute_product(decoded, left, right, computation);
    } else {
        compute_with_number(decoded, left, right, computation);
    }
}

static void find_stack_growth(const DecodedInstruction *decoded, Computation *computation) {
    Register stack = decoded->tokenizer->dialect->stack_pointer;
    if (computation->base != stack) return;
    if (computation->base_change)
        computation->stack_growth = (int32_t)-(int64_t)computation->base_change;
    else if (computation->action == ACTION_SUM && computation->to == stack && !computation->index &&
             !computation->symbol.size)
        computation->stack_growth = (int32_t)-(uint64_t)computation->offset;
}

void instruction_compute(const DecodedInstruction *decoded, Computation *computation) {
    *computation = (Computation){.operand = NO_OPERAND, .is_conditional = decoded->is_conditional};
    const Operand *memory = decoded_memory(decoded);
    if (!decoded->is_known) {
        if (!memory) return;
        computation_take(computation, decoded, ACTION_ACCESS, NO_REGISTER, memory);
        computation->size = memory->size;
        return;
    }
    if (decoded->is_branch) compute_branch(decoded, computation);
    else if (memory) compute_with_memory(decoded, memory, computation);
    else if (decoded->row->computes && !(decoded->row->flags & (PUSHES | POPS)))
        compute_in_registers(decoded, computation);
    if (decoded->row->flags & (PUSHES | POPS)) compute_push_or_pop(decoded, computation);
    decoded->tokenizer->dialect->refine_computation(decoded, computation);
    find_stack_growth(decoded, computation);
}
