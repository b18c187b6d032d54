#include "inputs/ir/callees.h"

#include "base/hash.h"

void ir_callees_deinit(IrCallees *callees) {
    map_deinit(&callees->by_path);
    map_deinit(&callees->by_op);
    buffer_deinit(&callees->path);
}

/* Each chunk of a split file has names of its own. */
static uint64_t path_key(const IrProgram *program, IrId op, Str path) {
    return hash_combine(hash_str(path), ir_chunk_at(program, ir_op(program, op)->start));
}

/* The modules around a function, each with its `::`. */
static Str modules_of(const IrFunction *function) {
    Str own = function->path;
    size_t end = str_find_last_char(own, '#');
    if (end != STR_NONE &&
        !str_equal(str_skip(own, own.size - function->symbol.size), function->symbol))
        own.size = end;
    return str_take(own, own.size - function->symbol.size);
}

static void index_functions(IrCallees *callees) {
    const IrFunctions *functions = callees->functions;
    for (size_t i = 0; i < functions->list.count; i++) {
        const IrFunction *function = &functions->list.items[i];
        Str path = str_take(function->path, modules_of(function).size + function->symbol.size);
        bool added;
        MapValue *by_path =
            map_insert(&callees->by_path, path_key(functions->program, function->op, path), &added);
        MapValue *by_op = map_insert(&callees->by_op, function->op, NULL);
        if (by_path) by_path->number = added ? i : SIZE_MAX; /* joined files: it can't be told */
        if (by_op) by_op->number = i;
        callees->path.failed |= !by_path || !by_op;
    }
}

static const IrFunction *look_up(const IrCallees *callees, const Map *map, uint64_t key) {
    const MapValue *index = map_find(map, key);
    return index && index->number != SIZE_MAX ? &callees->functions->list.items[index->number]
                                              : NULL;
}

/* reference = "@" name { "::@" name }, which starts from the module that its user is in */
const IrFunction *ir_callees_find(IrCallees *callees, IrId user, const IrMark *mark) {
    const IrProgram *program = callees->functions->program;
    if (mark->kind != IR_MARK_ALIAS || mark->detail != IR_REFERS_TO_SYMBOL) return NULL;
    if (callees->by_op.count == 0) index_functions(callees);
    const IrFunction *caller =
        look_up(callees, &callees->by_op, ir_enclosing_function(program, user));
    if (!caller || caller->op == user) return NULL;
    callees->path.size = 0;
    buffer_str(&callees->path, modules_of(caller));
    for (Str rest = ir_mark_text(program, mark); str_consume(&rest, "@");) {
        Str name = str_take(rest, str_find(rest, STR("::@")));
        rest = str_skip(rest, name.size);
        if (name.size > 1 && str_consume(&name, "\"")) name.size--;
        ir_append_unescaped(name, &callees->path);
        if (str_consume(&rest, "::")) buffer_puts(&callees->path, "::");
    }
    return look_up(callees, &callees->by_path,
                   path_key(program, user, buffer_view(&callees->path)));
}
