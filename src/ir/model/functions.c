#include "ir/model/functions.h"

#include "base/buffer.h"

bool ir_functions_init(IrFunctions *functions, const IrProgram *program, Error *error) {
    *functions = (IrFunctions){.program = program};
    Buffer symbol = {0};
    bool is_whole = true;
    for (IrId op = 1; op < program->ops.count && is_whole; op++) {
        if (!(ir_op(program, op)->flags & IR_FUNCTION)) continue;
        symbol.size = 0;
        ir_append_symbol(program, op, &symbol);
        IrFunction function = {op, arena_str(&functions->arena, buffer_view(&symbol))};
        is_whole = function.symbol.data && !symbol.failed && array_push(&functions->list, function);
    }
    buffer_deinit(&symbol);
    return is_whole || FAIL_NO_MEMORY(error);
}

void ir_functions_deinit(IrFunctions *functions) {
    array_deinit(&functions->list);
    arena_deinit(&functions->arena);
}
