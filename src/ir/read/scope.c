#include "ir/read/scope.h"

/* Most names are numbers, and those index an array directly. The other slots have this bit. */
#define NAMED_SLOT (1U << 31)
#define MOST_NUMBER_DIGITS 7

void scopes_deinit(IrScopes *scopes) {
    array_deinit(&scopes->numbered);
    array_deinit(&scopes->named);
    str_map_deinit(&scopes->slots);
    array_deinit(&scopes->shadowed);
    array_deinit(&scopes->waiting);
}

static bool is_small_number(Str name, uint32_t *number) {
    if (name.size == 0 || name.size > MOST_NUMBER_DIGITS) return false;
    *number = 0;
    for (size_t i = 0; i < name.size; i++) {
        if (!is_digit(name.data[i])) return false;
        *number = *number * 10 + (uint32_t)(name.data[i] - '0');
    }
    return name.data[0] != '0' || name.size == 1;
}

/* NULL when memory runs out. */
static IrBinding *find_binding(IrReader *reader, Str name, uint32_t *slot) {
    IrScopes *scopes = &reader->scopes;
    if (is_small_number(name, slot)) {
        while (*slot >= scopes->numbered.count)
            if (!array_push(&scopes->numbered, (IrBinding){0})) return NULL;
        return &scopes->numbered.items[*slot];
    }
    bool added;
    MapValue *entry =
        array_reserve(&scopes->named, 1) ? str_map_insert(&scopes->slots, name, &added) : NULL;
    if (!entry) return NULL;
    if (added) {
        entry->number = scopes->named.count;
        scopes->named.items[scopes->named.count++] = (IrBinding){0};
    }
    *slot = (uint32_t)entry->number | NAMED_SLOT;
    return &scopes->named.items[entry->number];
}

static IrBinding *binding_in(const IrScopes *scopes, uint32_t slot) {
    return slot & NAMED_SLOT ? &scopes->named.items[slot & ~NAMED_SLOT]
                             : &scopes->numbered.items[slot];
}

static void bind(IrReader *reader, Str name, IrSpan span, IrBinding new) {
    IrScopes *scopes = &reader->scopes;
    uint32_t slot;
    IrBinding *binding = find_binding(reader, name, &slot);
    if (!binding || !array_push(&scopes->shadowed, (IrShadowedBinding){slot, *binding})) {
        ir_fail_no_memory(reader->program);
        return;
    }
    if (binding->depth == scopes->depth && span.end)
        reader_warn(reader, span.start, "%.*s is defined a second time",
                    STR_ARG(ir_span(reader->program, span)));
    new.depth = scopes->depth;
    *binding = new;
}

static void bind_value(IrReader *reader, Str name, IrId value) {
    bind(reader, name, ir_value(reader->program, value)->name, (IrBinding){.target = value});
}

void scope_bind_block(IrReader *reader, Str name, IrId block) {
    bind(reader, name, ir_block(reader->program, block)->name,
         (IrBinding){.target = block, .is_block = true});
}

bool scope_sees(IrReader *reader, Str name) {
    uint32_t slot;
    const IrBinding *binding = find_binding(reader, name, &slot);
    if (!binding) ir_fail_no_memory(reader->program);
    return binding && binding->depth;
}

IrId scope_define(IrReader *reader, IrValueKind kind, IrId owner, Str name, IrSpan span,
                  uint32_t count) {
    IrProgram *program = reader->program;
    IrId first = (IrId)program->values.count;
    for (uint32_t i = 0; i < count; i++)
        ir_value(program, ir_add_value(program, kind, owner, 0))->name = span;
    if (program->status != STRATA_OK) return 0;
    ir_value(program, first)->group = count & IR_MAX_DETAIL;
    bind_value(reader, name, first);
    return first;
}

/* Whether the innermost scope defines what is mentioned. */
static bool resolve(IrReader *reader, const IrMention *mention) {
    const IrBinding *binding = binding_in(&reader->scopes, mention->slot);
    if (binding->depth != reader->scopes.depth) return false;
    IrMark *mark = ir_mark(reader->program, mention->mark);
    if (binding->is_block) {
        /* LLVM's `%x` does not always say which it is. */
        if (mark->kind == IR_MARK_USE) mark->kind = IR_MARK_LABEL;
    } else if (mark->kind != IR_MARK_USE ||
               mention->member >= ir_value(reader->program, binding->target)->group) {
        return false;
    }
    mark->target = binding->target + mention->member;
    return true;
}

void scope_use(IrReader *reader, Str name, IrMention mention) {
    if (!find_binding(reader, name, &mention.slot) ||
        (!resolve(reader, &mention) && !array_push(&reader->scopes.waiting, mention)))
        ir_fail_no_memory(reader->program);
}

void scope_open(IrReader *reader) {
    IrScopes *scopes = &reader->scopes;
    scopes->depth++;
    scopes->starts[scopes->depth].shadowed = scopes->shadowed.count;
    scopes->starts[scopes->depth].waiting = scopes->waiting.count;
}

static void resolve_waiting(IrReader *reader, size_t first, bool labels_wait) {
    IrScopes *scopes = &reader->scopes;
    size_t kept = first;
    for (size_t i = first; i < scopes->waiting.count; i++) {
        const IrMention *mention = &scopes->waiting.items[i];
        if (!resolve(reader, mention) &&
            (labels_wait || ir_mark(reader->program, mention->mark)->kind == IR_MARK_USE))
            scopes->waiting.items[kept++] = *mention;
    }
    scopes->waiting.count = kept;
}

void scope_close(IrReader *reader, bool is_region) {
    IrScopes *scopes = &reader->scopes;
    size_t first = scopes->starts[scopes->depth].waiting;
    resolve_waiting(reader, first, !is_region);
    while (scopes->shadowed.count > scopes->starts[scopes->depth].shadowed) {
        const IrShadowedBinding *undone = &scopes->shadowed.items[--scopes->shadowed.count];
        *binding_in(scopes, undone->slot) = undone->binding;
    }
    /* Tries the remaining mentions in the outer scope now. By that scope's end, a damaged text may
     * have redefined their names. */
    if (--scopes->depth) resolve_waiting(reader, first, true);
}

/* Whether a mention of an undefined name means the same value as `earlier`, the last mention for
 * which one was made. It also makes that value a region's argument where `may_define` calls for it:
 * see scope_use. */
static bool shares_value(IrProgram *program, const IrMention *earlier, const IrMention *mention) {
    IrMark *first = ir_mark(program, earlier->mark);
    IrValue *value = ir_value(program, first->target);
    const IrOp *op = ir_op(program, earlier->op);
    bool is_inside = ir_mark(program, mention->mark)->offset < op->end;
    if (earlier->may_define && is_inside && mention->op != earlier->op) {
        value->kind = IR_ARGUMENT;
        value->owner = ir_region(program, op->first_region)->first_block;
        first->kind = IR_MARK_DEFINE;
        first->detail = 1;
    }
    return is_inside || (value->kind == IR_UNDEFINED && !mention->may_define);
}

void scope_close_last(IrReader *reader) {
    IrProgram *program = reader->program;
    scope_close(reader, true);
    Map latest = {0};
    for (size_t i = 0; i < reader->scopes.waiting.count && program->status == STRATA_OK; i++) {
        IrMention *mention = &reader->scopes.waiting.items[i];
        IrMark *mark = ir_mark(program, mention->mark);
        MapValue *entry =
            map_insert(&latest, (uint64_t)mention->member << 32 | mention->slot, NULL);
        const IrMention *earlier = entry ? entry->pointer : NULL;
        if (!entry) {
            ir_fail_no_memory(program);
        } else if (earlier && shares_value(program, earlier, mention)) {
            mark->target = ir_mark(program, earlier->mark)->target;
        } else {
            mark->target = ir_add_value(program, IR_UNDEFINED, mention->op, 0);
            ir_value(program, mark->target)->name =
                (IrSpan){mark->offset, mark->offset + mark->size};
            entry->pointer = mention;
        }
    }
    map_deinit(&latest);
}
