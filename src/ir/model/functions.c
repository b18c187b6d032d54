#include "ir/model/functions.h"

#include "base/text/word_set.h"

typedef struct {
    IrFunctions *functions;
    IrId outermost;
    Buffer path;    /* of the operation being searched, with "::" after it */
    StrMap symbols; /* to the index of the first function that has each */
    StrMap paths;   /* to how many functions have had each */
    bool failed;
} FunctionFinder;

bool ir_is_builtin_module(const IrProgram *program, IrId op) {
    return ir_op(program, op)->flags & IR_MODULE &&
           word_matches(ir_op_name(program, op), "module builtin.module");
}

IrId ir_outermost_module(const IrProgram *program) {
    IrId module = 0;
    IR_EACH_OP (op, program, IR_ROOT) {
        if (ir_op(program, op)->kind != IR_OPERATION || ir_op(program, op)->flags & IR_RESOURCE)
            continue;
        if (module) return 0;
        module = op;
    }
    return ir_is_builtin_module(program, module) ? module : 0;
}

/* Adds the function `op` to the list. `finder->path` holds its path, in which its own symbol starts
 * at `symbol_start`. */
static bool add_function(FunctionFinder *finder, IrId op, size_t symbol_start) {
    IrFunctions *functions = finder->functions;
    Str path = arena_str(&functions->arena, buffer_view(&finder->path));
    if (!path.data) return false;
    IrFunction function = {op, str_skip(path, symbol_start), path, false};
    bool is_first;
    MapValue *first = str_map_insert(&finder->symbols, function.symbol, &is_first);
    MapValue *count = str_map_insert(&finder->paths, path, NULL);
    if (!first || !count) return false;
    if (is_first) first->number = functions->list.count;
    else function.has_namesake = functions->list.items[first->number].has_namesake = true;
    if (++count->number > 1)
        function.path =
            str_of(arena_printf(&functions->arena, "%s#%u", path.data, (unsigned)count->number));
    return function.path.data && array_push(&functions->list, function);
}

static void find_in_region(FunctionFinder *finder, IrId region) {
    const IrProgram *program = finder->functions->program;
    size_t start = finder->path.size;
    unsigned unnamed_modules = 0;
    IR_EACH_BLOCK (block, program, region) {
        IR_EACH_OP (id, program, block) {
            const IrOp *op = ir_op(program, id);
            if (!op->first_region || finder->failed) continue;
            if (op->flags & (IR_FUNCTION | IR_MODULE) && id != finder->outermost) {
                if (op->symbol.end) ir_append_symbol(program, id, &finder->path);
                else buffer_printf(&finder->path, "#%u", ++unnamed_modules);
                if (op->flags & IR_FUNCTION) finder->failed = !add_function(finder, id, start);
                buffer_puts(&finder->path, "::");
            }
            /* Only MLIR has functions inside other things. */
            if (program->form == STRATA_IR_MLIR)
                IR_EACH_REGION (inner, program, id) find_in_region(finder, inner);
            finder->path.size = start;
        }
    }
}

bool ir_functions_init(IrFunctions *functions, const IrProgram *program, Error *error) {
    *functions = (IrFunctions){.program = program};
    FunctionFinder finder = {functions, .outermost = ir_outermost_module(program)};
    find_in_region(&finder, IR_ROOT);
    bool failed = finder.failed || finder.path.failed;
    buffer_deinit(&finder.path);
    str_map_deinit(&finder.symbols);
    str_map_deinit(&finder.paths);
    return !failed || FAIL_NO_MEMORY(error);
}

void ir_functions_deinit(IrFunctions *functions) {
    array_deinit(&functions->list);
    arena_deinit(&functions->arena);
}
