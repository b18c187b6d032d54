#include "inputs/ir/names.h"

#define MOST_PATHS_SHOWN 20

static Str symbol_at(const void *context, size_t index) {
    return ((const IrFunctions *)context)->list.items[index].symbol;
}

Names ir_function_names(const IrFunctions *functions) {
    return (Names){functions->program->name, functions->list.count, symbol_at, NULL, functions};
}

/* MLIR writes an `@` before each part of a path. */
static bool is_path(Str name, Str path) {
    str_consume(&name, "::");
    for (bool starts_part = true; name.size && path.size; path = str_skip(path, 1)) {
        if (starts_part && path.data[0] != '@') str_consume(&name, "@");
        if (!str_consume(&name, (char[]){path.data[0], '\0'})) return false;
        starts_part = path.data[0] == ':';
    }
    return name.size == 0 && path.size == 0;
}

size_t ir_find_path(const IrFunctions *functions, Str name) {
    if (!str_contains(name, "::") && !str_contains(name, "#")) return SIZE_MAX;
    for (size_t i = 0; i < functions->list.count; i++)
        if (is_path(name, functions->list.items[i].path)) return i;
    return SIZE_MAX;
}

bool ir_find_functions(const IrFunctions *functions, const char *name, Matches *matches,
                       Error *error) {
    Target target = {.kind = TARGET_NAME, .name = str_trim(str_of(name))};
    str_consume(&target.name, "@");
    target.text = target.name;
    if (target.name.size == 0) return FAIL(error, STRATA_BAD_INPUT, "a function's name is empty");
    *matches = (Matches){.rank = MATCH_EXACT};
    size_t index = ir_find_path(functions, target.name);
    if (index != SIZE_MAX) return array_push(&matches->indexes, index) || FAIL_NO_MEMORY(error);

    Names names = ir_function_names(functions);
    if (!target_find(&target, &names, matches, error)) return false;
    Str symbol = symbol_at(functions, matches->indexes.items[0]);
    matches->indexes.count = 0;
    for (size_t i = 0; i < functions->list.count; i++) {
        if (!str_equal(symbol_at(functions, i), symbol) || array_push(&matches->indexes, i))
            continue;
        array_deinit(&matches->indexes);
        return FAIL_NO_MEMORY(error);
    }
    return true;
}

static bool fail_ambiguous(const IrFunctions *functions, const Matches *matches, Error *error) {
    Buffer paths = {0};
    for (size_t i = 0; i < MIN(matches->indexes.count, MOST_PATHS_SHOWN); i++) {
        const IrFunction *function = &functions->list.items[matches->indexes.items[i]];
        bool is_outermost = str_equal(function->path, function->symbol);
        buffer_printf(&paths, "  %s%s\n", is_outermost ? "::" : "", function->path.data);
    }
    error_set(error, STRATA_AMBIGUOUS, "%s: %zu functions are named %s; give one's path",
              functions->program->name, matches->indexes.count,
              symbol_at(functions, matches->indexes.items[0]).data);
    error_set_detail(error, buffer_view(&paths));
    buffer_deinit(&paths);
    return false;
}

bool ir_find_function(const IrProgram *program, const char *name, IrId *op, Error *error) {
    IrFunctions functions;
    Matches matches;
    bool found = ir_functions_init(&functions, program, error) &&
                 ir_find_functions(&functions, name, &matches, error);
    if (found) {
        *op = functions.list.items[matches.indexes.items[0]].op;
        found = matches.indexes.count == 1 || fail_ambiguous(&functions, &matches, error);
        array_deinit(&matches.indexes);
    }
    ir_functions_deinit(&functions);
    return found;
}
