#include "debuginfo/dwarf/variables/expression.h"

/* What is on the stack: base + offset, perhaps loaded from, and perhaps a constant above that. */
typedef struct {
    bool has_term, has_constant, is_register, is_entry_value, is_loaded, is_value, is_unknown;
    int base;
    int64_t offset, constant;
} Evaluation;

static void push_register(Evaluation *state, int base, int64_t offset) {
    state->is_unknown |= state->has_term || state->has_constant;
    state->has_term = true;
    state->base = base;
    state->offset = offset;
}

static void push_constant(Evaluation *state, uint64_t constant) {
    state->is_unknown |= state->has_constant;
    state->has_constant = true;
    state->constant = (int64_t)constant;
}

static void add_constant(Evaluation *state, bool subtracts) {
    state->is_unknown |= !state->has_term || !state->has_constant || state->is_loaded;
    uint64_t constant = (uint64_t)state->constant;
    state->offset = (int64_t)((uint64_t)state->offset + (subtracts ? -constant : constant));
    state->has_constant = false;
}

static int register_number(uint64_t number) {
    return (int)MIN(number, UINT16_MAX);
}

static void push_entry_value(Evaluation *state, Cursor block) {
    uint8_t operation = cursor_u8(&block);
    bool is_short = operation >= DW_OP_reg0 && operation <= DW_OP_reg31;
    push_register(state, is_short ? operation - DW_OP_reg0 : register_number(cursor_uleb(&block)),
                  0);
    state->is_entry_value = true;
    state->is_unknown |= (!is_short && operation != DW_OP_regx) || cursor_left(&block);
}

/* Steps over the operands of an operation that is not evaluated. Section 7.7.1. */
static void skip_operands(const DwarfUnit *unit, Cursor *cursor, uint8_t operation) {
    switch (operation) {
    case DW_OP_addr: cursor_skip(cursor, unit->encoding.address_size); break;
    case DW_OP_pick:
    case DW_OP_deref_size: cursor_u8(cursor); break;
    case DW_OP_bra:
    case DW_OP_skip: cursor_u16(cursor); break;
    case DW_OP_GNU_parameter_ref: cursor_u32(cursor); break;
    case DW_OP_implicit_pointer:
    case DW_OP_GNU_implicit_pointer:
        cursor_skip(cursor, unit->encoding.offset_size);
        cursor_sleb(cursor);
        break;
    case DW_OP_implicit_value: cursor_skip(cursor, cursor_uleb(cursor)); break;
    case DW_OP_regval_type:
    case DW_OP_GNU_regval_type:
    case DW_OP_deref_type:
    case DW_OP_GNU_deref_type: cursor_uleb(cursor); __attribute__((fallthrough));
    case DW_OP_addrx:
    case DW_OP_GNU_addr_index:
    case DW_OP_convert:
    case DW_OP_GNU_convert:
    case DW_OP_reinterpret:
    case DW_OP_GNU_reinterpret: cursor_uleb(cursor); break;
    /* The stack, arithmetic and comparison operations have none. After any other, the next
     * operation can't be found. */
    default:
        if (operation < DW_OP_dup || operation >= DW_OP_skip) cursor_fail(cursor);
    }
}

static uint64_t read_fixed_constant(Cursor *cursor, uint8_t operation) {
    unsigned form = operation - DW_OP_const1u, bits = 8U << form / 2;
    uint64_t value = cursor_unsigned(cursor, bits / 8);
    return form % 2 ? (uint64_t)((int64_t)(value << (64 - bits)) >> (64 - bits)) : value;
}

static void evaluate(const DwarfUnit *unit, Cursor *cursor, uint8_t operation, Evaluation *state) {
    switch (operation) {
    case DW_OP_reg0 ... DW_OP_reg31:
    case DW_OP_regx:
        push_register(state,
                      operation == DW_OP_regx ? register_number(cursor_uleb(cursor))
                                              : operation - DW_OP_reg0,
                      0);
        state->is_register = true;
        break;
    case DW_OP_breg0 ... DW_OP_breg31:
    case DW_OP_bregx: {
        int base = operation == DW_OP_bregx ? register_number(cursor_uleb(cursor))
                                            : operation - DW_OP_breg0;
        push_register(state, base, cursor_sleb(cursor));
        break;
    }
    case DW_OP_fbreg: push_register(state, BASE_FRAME, cursor_sleb(cursor)); break;
    case DW_OP_call_frame_cfa: push_register(state, BASE_CFA, 0); break;
    case DW_OP_entry_value:
    case DW_OP_GNU_entry_value:
        push_entry_value(state, cursor_take(cursor, cursor_uleb(cursor)));
        break;
    case DW_OP_lit0 ... DW_OP_lit31: push_constant(state, operation - DW_OP_lit0); break;
    case DW_OP_const1u ... DW_OP_const8s:
        push_constant(state, read_fixed_constant(cursor, operation));
        break;
    case DW_OP_constu: push_constant(state, cursor_uleb(cursor)); break;
    case DW_OP_consts: push_constant(state, (uint64_t)cursor_sleb(cursor)); break;
    case DW_OP_plus_uconst: push_constant(state, cursor_uleb(cursor)); __attribute__((fallthrough));
    case DW_OP_plus:
    case DW_OP_minus: add_constant(state, operation == DW_OP_minus); break;
    case DW_OP_deref:
        state->is_unknown |= state->is_loaded || state->has_constant || state->is_entry_value;
        state->is_loaded = true;
        break;
    case DW_OP_stack_value: state->is_value = true; break;
    /* gcc marks a variable that has no value yet. */
    case DW_OP_GNU_uninit: state->is_unknown = true; break;
    default: state->is_unknown = true; skip_operands(unit, cursor, operation);
    }
}

static bool conclude(const Evaluation *state, LocationPiece *piece) {
    if (state->is_unknown || state->has_term == state->has_constant) return false;
    piece->base = state->has_term ? state->base : BASE_NONE;
    piece->offset = state->has_term ? state->offset : state->constant;
    if (state->has_constant) piece->kind = STORAGE_CONSTANT;
    else if (state->is_register) piece->kind = STORAGE_REGISTER;
    else if (state->is_entry_value) piece->kind = STORAGE_ENTRY_VALUE;
    else if (state->is_loaded) piece->kind = state->is_value ? STORAGE_MEMORY : STORAGE_INDIRECT;
    else if (!state->is_value) piece->kind = STORAGE_MEMORY;
    else piece->kind = state->offset || state->base < 0 ? STORAGE_SUM : STORAGE_REGISTER;
    return state->is_value || (state->has_term && !state->is_entry_value);
}

bool expression_next_piece(const DwarfUnit *unit, Cursor *expression, LocationPiece *piece) {
    Evaluation state = {0};
    piece->piece_offset += piece->piece_size;
    piece->piece_size = 0;
    while (cursor_left(expression)) {
        uint8_t operation = cursor_u8(expression);
        if (operation != DW_OP_piece) {
            evaluate(unit, expression, operation, &state);
            continue;
        }
        piece->piece_size = (uint32_t)cursor_uleb(expression);
        if (piece->piece_size && conclude(&state, piece)) return true;
        piece->piece_offset += piece->piece_size;
        piece->piece_size = 0;
        state = (Evaluation){0};
    }
    return !expression->failed && piece->piece_offset == 0 && conclude(&state, piece);
}
