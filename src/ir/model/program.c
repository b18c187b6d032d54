#include "ir/model/program.h"

#include "base/hash.h"

#define STRINGIFY(text) #text
#define SPELL(macro) STRINGIFY(macro)

const char *strata_ir_form_name(strata_ir_form form) {
    static const char *const names[] = {
        [STRATA_IR_PIR_2023] = "pir-2023", [STRATA_IR_PIR] = "pir",
        [STRATA_IR_MLIR] = "mlir",         [STRATA_IR_LLVM] = "llvm",
        [STRATA_IR_MACHINE] = "machine",
    };
    return (size_t)form < COUNT_OF(names) ? names[form] : NULL;
}

static bool add_blanks(IrProgram *program) {
    return array_push(&program->ops, (IrOp){0}) && array_push(&program->marks, (IrMark){0}) &&
           array_push(&program->regions, (IrRegion){0}) &&
           array_push(&program->blocks, (IrBlock){0}) &&
           array_push(&program->values, (IrValue){0}) && array_push(&program->uses, (IrUse){0}) &&
           array_push(&program->attributes, (IrAttribute){0}) &&
           array_push(&program->types, (IrType){0}) &&
           array_push(&program->dialects, (IrDialect){0}) && array_push(&program->names, STR(""));
}

IrProgram *ir_program_create(Error *error) {
    IrProgram *program = calloc(1, sizeof *program);
    if (program && add_blanks(program) && ir_add_region(program, 0) &&
        ir_add_block(program, IR_ROOT) &&
        (program->content_hashes = malloc(sizeof *program->content_hashes))) {
        *program->content_hashes = (IrContentHashes){.lock = PTHREAD_MUTEX_INITIALIZER};
        program->name = "the program";
        return program;
    }
    strata_ir_program_destroy(program);
    error_set_no_memory(error);
    return NULL;
}

IrProgram *ir_program_hold(const IrProgram *program) {
    IrProgram *held = (IrProgram *)program;
    held->extra_holders++;
    return held;
}

void strata_ir_program_destroy(strata_ir_program *program) {
    if (!program || program->extra_holders-- > 0) return;
    array_deinit(&program->ops);
    array_deinit(&program->marks);
    array_deinit(&program->regions);
    array_deinit(&program->blocks);
    array_deinit(&program->values);
    array_deinit(&program->uses);
    array_deinit(&program->attributes);
    array_deinit(&program->types);
    array_deinit(&program->dialects);
    array_deinit(&program->names);
    array_deinit(&program->metadata);
    str_map_deinit(&program->aliases);
    array_deinit(&program->chunks);
    map_deinit(&program->chunk_aliases);
    map_deinit(&program->op_hashes);
    for (size_t i = 0; program->content_hashes && i < COUNT_OF(program->content_hashes->maps); i++)
        map_deinit(&program->content_hashes->maps[i]);
    free(program->content_hashes);
    str_map_deinit(&program->name_ids);
    str_map_deinit(&program->type_ids);
    str_map_deinit(&program->type_spellings);
    arena_deinit(&program->arena);
    mapped_file_deinit(&program->file);
    buffer_deinit(&program->input);
    buffer_deinit(&program->cleaned);
    free(program);
}

IrId ir_fail(IrProgram *program, strata_status status, const char *reason) {
    if (program->status == STRATA_OK) {
        program->status = status;
        program->failure = reason;
    }
    return 0;
}

IrId ir_fail_no_memory(IrProgram *program) {
    return ir_fail(program, STRATA_NO_MEMORY, "out of memory");
}

IrId ir_fail_too_deep(IrProgram *program) {
    return ir_fail(program, STRATA_OVER_LIMIT,
                   "nests deeper than the limit of " SPELL(STRATA_IR_MAX_NESTING) " levels");
}

bool ir_check(const IrProgram *program, Error *error) {
    if (program->status == STRATA_OK) return true;
    return FAIL(error, program->status, "%s: %s", program->name, program->failure);
}

IrId ir_intern_name(IrProgram *program, Str name) {
    MapValue *known = str_map_find(&program->name_ids, name);
    if (known) return (IrId)known->number;
    Str copy = arena_str(&program->arena, name);
    MapValue *entry = copy.data ? str_map_insert(&program->name_ids, copy, NULL) : NULL;
    if (!entry) return ir_fail_no_memory(program);
    entry->number = IR_ADD(program, names, copy);
    return (IrId)entry->number;
}

IrId ir_add_op(IrProgram *program, IrId block, IrOpKind kind) {
    IrId op = IR_ADD(program, ops, (IrOp){.kind = (uint8_t)kind, .block = block});
    if (!op) return 0;
    IrBlock *parent = ir_block(program, block);
    if (parent->last_op) ir_op(program, parent->last_op)->next = op;
    else parent->first_op = op;
    return parent->last_op = op;
}

IrId ir_add_region(IrProgram *program, IrId op) {
    IrId region = IR_ADD(program, regions, (IrRegion){.op = op});
    if (!region || !op) return region;
    IrId *link = &ir_op(program, op)->first_region;
    /* Finds the end of the operation's list of regions. The region made before this one is often
     * that end, or inside it, so starting there saves walking a long list. */
    for (IrId last = region - 1; last > IR_ROOT && ir_region(program, last)->op >= op;) {
        IrId owner = ir_region(program, last)->op;
        if (owner == op) link = &ir_region(program, last)->next;
        last = ir_block(program, ir_op(program, owner)->block)->region;
    }
    while (*link) link = &ir_region(program, *link)->next;
    return *link = region;
}

IrId ir_add_block(IrProgram *program, IrId region) {
    IrId block = IR_ADD(program, blocks, (IrBlock){.region = region});
    if (!block) return 0;
    IrRegion *parent = ir_region(program, region);
    if (parent->last_block) {
        ir_block(program, parent->last_block)->next = block;
        ir_block(program, block)->index = ir_block(program, parent->last_block)->index + 1;
    } else {
        parent->first_block = block;
    }
    return parent->last_block = block;
}

static void extend_range(IrRange *range, IrId item) {
    if (item && range->count++ == 0) range->first = item;
}

IrId ir_add_value(IrProgram *program, IrValueKind kind, IrId owner, IrId type) {
    IrId value = IR_ADD(program, values, (IrValue){kind & 15, 1, owner, type, 0, {0, 0}});
    if (kind == IR_RESULT) extend_range(&ir_op(program, owner)->results, value);
    if (kind == IR_ARGUMENT) extend_range(&ir_block(program, owner)->arguments, value);
    return value;
}

void ir_add_use(IrProgram *program, IrId op, IrId value, IrId type) {
    IrId use = IR_ADD(program, uses, (IrUse){value, type, op, ir_value(program, value)->first_use});
    if (value) ir_value(program, value)->first_use = use;
    extend_range(&ir_op(program, op)->uses, use);
}

void ir_add_attribute(IrProgram *program, IrId op, IrAttribute attribute) {
    extend_range(&ir_op(program, op)->attributes, IR_ADD(program, attributes, attribute));
}

IrRange ir_ops_within(const IrProgram *program, IrId op) {
    IrId end = (IrId)program->ops.count;
    if (!op) return (IrRange){1, end - 1};
    for (IrId outer = op; outer; outer = ir_parent(program, outer)) {
        const IrOp *at = ir_op(program, outer);
        IrId next = at->next;
        const IrBlock *block = ir_block(program, at->block);
        if (!next && block->next) next = ir_block(program, block->next)->first_op;
        for (IrId region = ir_region(program, block->region)->next; !next && region;
             region = ir_region(program, region)->next)
            next = ir_block(program, ir_region(program, region)->first_block)->first_op;
        if (next) return (IrRange){op, next - op};
    }
    return (IrRange){op, end - op};
}

IrId ir_enclosing_function(const IrProgram *program, IrId op) {
    while (op && !(ir_op(program, op)->flags & IR_FUNCTION)) op = ir_parent(program, op);
    return op;
}

IrId ir_metadata(const IrProgram *program, uint64_t number) {
    return number < program->metadata.count ? program->metadata.items[number] : 0;
}

uint32_t ir_chunk_at(const IrProgram *program, uint32_t offset) {
    uint32_t low = 0, high = (uint32_t)program->chunks.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (program->chunks.items[middle] < offset) low = middle + 1;
        else high = middle;
    }
    return low;
}

bool ir_define_alias(IrProgram *program, Str name, IrId op) {
    bool added = false;
    MapValue *entry = str_map_insert(&program->aliases, name, &added);
    if (entry && added) entry->number = op;
    if (entry && program->chunks.count) {
        uint64_t key = hash_combine(hash_str(name), program->chunks.count);
        entry = map_insert(&program->chunk_aliases, key, &added);
        if (entry && added) entry->number = op;
    }
    if (!entry) ir_fail_no_memory(program);
    return added;
}

IrId ir_find_alias(const IrProgram *program, Str name, uint32_t offset) {
    uint32_t chunk = ir_chunk_at(program, offset);
    const MapValue *entry =
        chunk ? map_find(&program->chunk_aliases, hash_combine(hash_str(name), chunk)) : NULL;
    if (!entry) entry = str_map_find(&program->aliases, name);
    return entry ? (IrId)entry->number : 0;
}

Str ir_resource_value(const IrProgram *program, IrId op) {
    Str value = ir_span(program, ir_body(program, op));
    return str_trim_right(str_take(value, value.size - str_ends_with(value, ",")));
}

void ir_append_unescaped(Str text, Buffer *out) {
    for (size_t at; (at = str_find_char(text, '\\')) != STR_NONE && at + 1 < text.size;) {
        buffer_str(out, str_take(text, at));
        int high = hex_digit_value(text.data[at + 1]);
        int low = at + 2 < text.size ? hex_digit_value(text.data[at + 2]) : -1;
        bool is_hex = high >= 0 && low >= 0;
        buffer_char(out, (char)(is_hex ? high * 16 + low : text.data[at + 1]));
        text = str_skip(text, at + (is_hex ? 3 : 2));
    }
    buffer_str(out, text);
}

void ir_append_symbol(const IrProgram *program, IrId op, Buffer *out) {
    Str symbol = ir_symbol(program, op);
    str_consume(&symbol, "\\01"); /* asks LLVM to add no prefix of the platform's */
    ir_append_unescaped(symbol, out);
}
