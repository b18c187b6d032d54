#include "ir/print/renumber.h"

enum { PLAIN, PADDLE_ARGUMENT, MLIR_LABEL };

static const char *const spellings[] = {"%", "%arg_", "^bb"};

static uint64_t key_of(unsigned series, uint64_t number) {
    return number << 2 | series;
}

static bool is_undefined(const IrProgram *program, const IrMark *mark) {
    if (mark->kind == IR_MARK_USE) return ir_value(program, mark->target)->kind == IR_UNDEFINED;
    return (mark->kind == IR_MARK_SUCCESSOR || mark->kind == IR_MARK_LABEL) && !mark->target;
}

static bool reserve_undefined_names(IrNumbering *numbering) {
    const IrProgram *program = numbering->program;
    for (uint32_t index = 1; index < program->marks.count; index++) {
        if (!is_undefined(program, ir_mark(program, index))) continue;
        for (unsigned series = 0; series < COUNT_OF(spellings); series++) {
            Str name = ir_mark_text(program, ir_mark(program, index));
            uint64_t number;
            if (str_consume(&name, spellings[series]) && str_consume_decimal(&name, &number) &&
                !map_insert(&numbering->taken, key_of(series, number), NULL))
                return false;
        }
    }
    return true;
}

bool ir_numbering_init(IrNumbering *numbering, const IrProgram *program, Error *error) {
    *numbering = (IrNumbering){
        .program = program,
        .values = calloc(program->values.count, sizeof(uint32_t)),
        .blocks = calloc(program->blocks.count, sizeof(uint32_t)),
    };
    return (numbering->values && numbering->blocks && reserve_undefined_names(numbering)) ||
           FAIL_NO_MEMORY(error);
}

void ir_numbering_deinit(IrNumbering *numbering) {
    free(numbering->values);
    free(numbering->blocks);
    map_deinit(&numbering->taken);
}

/* Returns the number plus 1. */
static uint32_t take_number(const IrNumbering *numbering, unsigned series, uint32_t *next) {
    while (map_find(&numbering->taken, key_of(series, *next))) ++*next;
    return ++*next;
}

/* LLVM counts a function's arguments, blocks and results together, in the order of definition. */
static void number_llvm_function(IrNumbering *numbering, IrId region) {
    const IrProgram *program = numbering->program;
    uint32_t next = 0;
    IR_EACH_BLOCK (block, program, region) {
        IrRange arguments = ir_block(program, block)->arguments;
        for (uint32_t i = 0; i < arguments.count; i++)
            numbering->values[arguments.first + i] = take_number(numbering, PLAIN, &next);
        numbering->blocks[block] = take_number(numbering, PLAIN, &next);
        IR_EACH_OP (op, program, block) {
            IrId result = ir_op(program, op)->results.first;
            if (result) numbering->values[result] = take_number(numbering, PLAIN, &next);
        }
    }
}

static void number_mlir_blocks(IrNumbering *numbering, IrId region) {
    uint32_t next = 0;
    IR_EACH_BLOCK (block, numbering->program, region)
        numbering->blocks[block] = take_number(numbering, MLIR_LABEL, &next);
}

/* Each of Paddle's programs in a file counts from 0. */
static void enter_paddle_program(IrNumbering *numbering, IrId block) {
    const IrProgram *program = numbering->program;
    IrId module = ir_region(program, ir_block(program, block)->region)->op;
    while (ir_parent(program, module)) module = ir_parent(program, module);
    if (module == numbering->module || !(ir_op(program, module)->flags & IR_MODULE)) return;
    if (numbering->module) numbering->next[PLAIN] = numbering->next[PADDLE_ARGUMENT] = 0;
    numbering->module = module;
}

static void append_value(IrNumbering *numbering, IrId id, Buffer *out) {
    const IrProgram *program = numbering->program;
    const IrValue *value = ir_value(program, id);
    bool is_paddle = ir_is_paddle(program->form);
    unsigned series = is_paddle && value->kind == IR_ARGUMENT ? PADDLE_ARGUMENT : PLAIN;
    if (!numbering->values[id]) {
        IrId block = value->kind == IR_RESULT ? ir_op(program, value->owner)->block : value->owner;
        if (is_paddle) enter_paddle_program(numbering, block);
        if (program->form == STRATA_IR_LLVM)
            number_llvm_function(numbering, ir_block(program, block)->region);
        else numbering->values[id] = take_number(numbering, series, &numbering->next[series]);
    }
    buffer_puts(out, spellings[series]);
    buffer_decimal(out, numbering->values[id] - 1);
}

static void append_block(IrNumbering *numbering, const IrMark *mark, Buffer *out) {
    const IrProgram *program = numbering->program;
    const IrBlock *block = ir_block(program, mark->target);
    bool is_llvm = program->form == STRATA_IR_LLVM;
    if (!numbering->blocks[mark->target])
        (is_llvm ? number_llvm_function : number_mlir_blocks)(numbering, block->region);
    if (!is_llvm) buffer_puts(out, spellings[MLIR_LABEL]);
    else if (mark->offset != block->name.start) buffer_char(out, '%');
    buffer_decimal(out, numbering->blocks[mark->target] - 1);
}

bool ir_renumber(void *context, const IrMark *mark, Buffer *out) {
    IrNumbering *numbering = context;
    const IrProgram *program = numbering->program;
    if (!mark->target || is_undefined(program, mark) || program->form == STRATA_IR_MACHINE)
        return false;
    if (mark->kind == IR_MARK_SUCCESSOR || mark->kind == IR_MARK_LABEL) {
        append_block(numbering, mark, out);
        return true;
    }
    if (ir_is_keyword_argument(program, mark)) return false;
    append_value(numbering, mark->target, out);
    for (uint32_t i = 1; mark->kind == IR_MARK_DEFINE && i < mark->detail; i++) {
        buffer_puts(out, ", ");
        append_value(numbering, mark->target + i, out);
    }
    return true;
}
