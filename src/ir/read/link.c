#include "ir/read/link.h"

#include "base/hash.h"

typedef struct {
    IrProgram *program;
    Map symbols; /* a scope and a name, to the operation that defines it */
} SymbolLinker;

static Str unquoted(Str name) {
    return name.size > 1 && name.data[0] == '"' ? str_skip(str_take(name, name.size - 1), 1) : name;
}

/* `scope` is the module, or 0 at the top, where each chunk of a split file is a scope too. */
static uint64_t symbol_key(const IrProgram *program, IrId scope, uint32_t offset, Str name) {
    uint64_t key = hash_combine(hash_str(unquoted(name)), scope);
    return scope ? key : hash_combine(key, ir_chunk_at(program, offset));
}

static IrId find_symbol(const SymbolLinker *linker, IrId scope, uint32_t offset, Str name) {
    const MapValue *entry =
        map_find(&linker->symbols, symbol_key(linker->program, scope, offset, name));
    return entry ? (IrId)entry->number : 0;
}

static void add_symbol(SymbolLinker *linker, IrId op, Str name) {
    IrProgram *program = linker->program;
    uint64_t key = symbol_key(program, ir_parent(program, op), ir_op(program, op)->start, name);
    MapValue *entry = map_insert(&linker->symbols, key, NULL);
    if (!entry) ir_fail_no_memory(program);
    else if (!entry->number || ir_op(program, op)->symbol.end) entry->number = op;
}

/* In a dialect that we don't know, the first `@name` of an operation that stands directly in a
 * module is taken to be its own. Returns that without its `@`. */
static Str declared_name(const IrProgram *program, IrId op) {
    if (ir_op(program, op)->symbol.end) return ir_symbol(program, op);
    IR_EACH_MARK (index, program, op) {
        const IrMark *mark = ir_mark(program, index);
        if (mark->kind != IR_MARK_ALIAS) break;
        if (mark->detail == IR_REFERS_TO_SYMBOL) return str_skip(ir_mark_text(program, mark), 1);
    }
    return STR("");
}

static void add_mlir_symbols(SymbolLinker *linker, IrId region) {
    IrProgram *program = linker->program;
    IR_EACH_BLOCK (block, program, region) {
        IR_EACH_OP (id, program, block) {
            IrOp *op = ir_op(program, id);
            if (op->flags & IR_MODULE) add_mlir_symbols(linker, op->first_region);
            bool may_declare = op->kind == IR_OPERATION && !(op->flags & IR_RESOURCE);
            Str name = may_declare ? declared_name(program, id) : STR("");
            if (name.size == 0) continue;
            add_symbol(linker, id, name);
            /* A global's initializer may be a region, which makes it look like a function. */
            Str kind = ir_op_name(program, id);
            if (str_contains(kind, "global") ||
                (!(op->flags & (IR_FUNCTION | IR_MODULE)) && !str_ends_with(kind, "func")))
                op->flags |= IR_DATA;
        }
    }
}

/* Takes the first name from `@a::@b`. */
static Str take_symbol(Str *path) {
    size_t end = str_find(*path, STR("::@"));
    Str name = str_skip(str_take(*path, end), 1);
    *path = end == STR_NONE ? STR("") : str_skip(*path, end + 2);
    return name;
}

static IrId find_mlir_symbol(const SymbolLinker *linker, IrId user, const IrMark *mark) {
    const IrProgram *program = linker->program;
    Str path = ir_mark_text(program, mark), name = take_symbol(&path);
    IrId found = 0;
    for (IrId scope = user; scope && !found;) {
        scope = ir_parent(program, scope);
        if (!scope || ir_op(program, scope)->flags & IR_MODULE)
            found = find_symbol(linker, scope, mark->offset, name);
    }
    while (found && path.size) found = find_symbol(linker, found, mark->offset, take_symbol(&path));
    return found != user && ir_op(program, found)->flags & IR_DATA ? found : 0;
}

static void add_comdats(SymbolLinker *linker) {
    IR_EACH_OP (op, linker->program, IR_ROOT) {
        Str name = ir_symbol(linker->program, op);
        if (ir_op(linker->program, op)->flags & IR_DATA && str_consume(&name, "$"))
            add_symbol(linker, op, name);
    }
}

static IrId find_target(const SymbolLinker *linker, IrId user, const IrMark *mark) {
    IrProgram *program = linker->program;
    Str name = ir_mark_text(program, mark);
    if (mark->detail == IR_REFERS_TO_COMDAT) /* which, if it is not named, has its user's name */
        return find_symbol(linker, 0, 0, str_consume(&name, "$") ? name : ir_symbol(program, user));
    if (mark->detail == IR_REFERS_TO_SYMBOL && program->form == STRATA_IR_MLIR)
        return find_mlir_symbol(linker, user, mark);
    IrId target = ir_find_alias(program, name, mark->offset);
    if (ir_op(program, target)->flags & IR_RESOURCE) {
        ir_op(program, target)->kind = IR_DEFINITION;
        program->has_blobs = true;
    } else if (mark->detail == IR_REFERS_TO_RESOURCE) {
        program->lacks_blobs |= str_ends_with(ir_text(program, 0, mark->offset), "dense_resource<");
    }
    return target;
}

void ir_link(IrProgram *program) {
    SymbolLinker linker = {.program = program};
    if (program->form == STRATA_IR_MLIR) add_mlir_symbols(&linker, IR_ROOT);
    if (program->form == STRATA_IR_LLVM) add_comdats(&linker);
    for (IrId op = 1; op < program->ops.count; op++) {
        bool uses_count = ir_op(program, op)->kind == IR_OPERATION;
        IR_EACH_MARK (index, program, op) {
            IrMark *mark = ir_mark(program, index);
            if (mark->kind == IR_MARK_USE && uses_count)
                ir_add_use(program, op, mark->target, mark->detail);
            else if (mark->kind == IR_MARK_ALIAS) mark->target = find_target(&linker, op, mark);
        }
    }
    map_deinit(&linker.symbols);
}
