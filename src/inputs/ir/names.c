#include "inputs/ir/names.h"

static Str symbol_at(const void *context, size_t index) {
    return ((const IrFunctions *)context)->list.items[index].symbol;
}

Names ir_function_names(const IrFunctions *functions) {
    return (Names){functions->program->name, functions->list.count, symbol_at, NULL, functions};
}

bool ir_find_function(const IrProgram *program, const char *name, IrId *op, Error *error) {
    Target target = {.kind = TARGET_NAME, .name = str_trim(str_of(name))};
    str_consume(&target.name, "@");
    target.text = target.name;
    if (target.name.size == 0) return FAIL(error, STRATA_BAD_INPUT, "a function's name is empty");
    IrFunctions functions;
    bool found = ir_functions_init(&functions, program, error);
    Names names = ir_function_names(&functions);
    Matches matches;
    if ((found = found && target_find(&target, &names, &matches, error))) {
        *op = functions.list.items[matches.indexes.items[0]].op;
        array_deinit(&matches.indexes);
    }
    ir_functions_deinit(&functions);
    return found;
}
