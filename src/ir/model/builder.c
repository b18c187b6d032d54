/* The public builder. It checks every number that it is given, so the model stays sound. */
#include "base/task.h"
#include "base/text/real.h"
#include "ir/model/types.h"

#include <inttypes.h>

strata_ir_program *strata_ir_program_create(strata_error *error) {
    return ir_program_create(error);
}

static bool require(IrProgram *program, bool condition, const char *reason) {
    if (program->form != STRATA_IR_OWN_FORM)
        ir_fail(program, STRATA_UNSUPPORTED, "a program that was read cannot be added to");
    if (!condition) ir_fail(program, STRATA_BAD_INPUT, reason);
    return program->status == STRATA_OK;
}

static bool all_below(const IrId *ids, size_t count, size_t limit) {
    if (count && !ids) return false;
    for (size_t i = 0; i < count; i++)
        if (ids[i] >= limit) return false;
    return true;
}

static bool require_types(IrProgram *program, const IrId *types, size_t count) {
    return require(program, all_below(types, count, program->types.count),
                   "was given a type that is not its own");
}

strata_ir_type strata_ir_scalar_type(strata_ir_program *program, strata_ir_type_kind kind) {
    if (!require(program, kind >= STRATA_IR_I1 && kind <= STRATA_IR_C128,
                 "was asked for a scalar type that does not exist"))
        return 0;
    return ir_intern_type(program, kind, 0, STR(""));
}

strata_ir_type strata_ir_vec_type(strata_ir_program *program, const strata_ir_type *elements,
                                  size_t count) {
    if (!require_types(program, elements, count)) return 0;
    Str data = {(const char *)elements, count * sizeof *elements};
    return ir_intern_type(program, STRATA_IR_VEC, 0, data);
}

strata_ir_type strata_ir_text_type(strata_ir_program *program, const char *text) {
    if (!require(program, text && *text, "was given a type with no text")) return 0;
    return ir_intern_type(program, STRATA_IR_TEXT_TYPE, 0, str_of(text));
}

strata_ir_dialect strata_ir_add_dialect(strata_ir_program *program, const char *name,
                                        strata_ir_type_printer *print, void *context) {
    if (!require(program, name && print, "was given a dialect with no name or no print function"))
        return 0;
    const char *copy = program->names.items[ir_intern_name(program, str_of(name))].data;
    return IR_ADD(program, dialects, (IrDialect){copy, print, context});
}

strata_ir_type strata_ir_dialect_type(strata_ir_program *program, strata_ir_dialect dialect,
                                      const void *data, size_t size) {
    if (!require(program, dialect && dialect < program->dialects.count,
                 "was given a dialect that is not its own"))
        return 0;
    return ir_intern_type(program, STRATA_IR_DIALECT_TYPE, dialect, (Str){data, size});
}

static const char *spell_real(Arena *arena, double real) {
    Buffer digits = {0};
    buffer_real(&digits, real, false);
    const char *text = digits.failed ? NULL : arena_text(arena, buffer_view(&digits));
    buffer_deinit(&digits);
    return text;
}

static const char *spell_attribute(Arena *arena, const strata_ir_new_attribute *attribute) {
    switch (attribute->kind) {
    case STRATA_IR_INTEGER: return arena_printf(arena, "%" PRId64, attribute->integer);
    case STRATA_IR_REAL: return spell_real(arena, attribute->real);
    case STRATA_IR_BOOLEAN: return attribute->integer ? "true" : "false";
    case STRATA_IR_TYPE: return "";
    default: return arena_text(arena, str_of(attribute->text));
    }
}

static void add_attribute(IrProgram *program, IrId op, const strata_ir_new_attribute *attribute) {
    const char *text = spell_attribute(&program->arena, attribute);
    if (!text) ir_fail_no_memory(program);
    if (!require(program, attribute->name, "was given an attribute with no name") ||
        !require_types(program, &attribute->type, 1))
        return;
    ir_add_attribute(program, op,
                     (IrAttribute){text, (uint32_t)str_of(text).size,
                                   ir_intern_name(program, str_of(attribute->name)),
                                   attribute->type, (uint8_t)attribute->kind});
}

static bool require_operation(IrProgram *program, const strata_ir_new_operation *new) {
    return require(program, new->name && *new->name, "was given an operation with no name") &&
           require(program, new->attributes || !new->attribute_count,
                   "was given a count of attributes, but none") &&
           require(program, all_below(new->operands, new->operand_count, program->values.count),
                   "was given an operand that is not its own") &&
           require(program, all_below(new->successors, new->successor_count, program->blocks.count),
                   "was given a successor that is not its own") &&
           require_types(program, new->operand_types,
                         new->operand_types ? new->operand_count : 0) &&
           require_types(program, new->result_types, new->result_count);
}

strata_ir_operation strata_ir_add_operation(strata_ir_program *program, strata_ir_block block,
                                            const strata_ir_new_operation *operation) {
    strata_ir_new_operation new;
    copy_sized_struct(&new, sizeof new, operation);
    if (!require(program, block && block < program->blocks.count,
                 "was given a block that is not its own") ||
        !require_operation(program, &new))
        return 0;

    IrId op = ir_add_op(program, block, IR_OPERATION);
    ir_op(program, op)->name = ir_intern_name(program, str_of(new.name));
    for (size_t i = 0; i < new.result_count; i++)
        ir_add_value(program, IR_RESULT, op, new.result_types[i]);
    for (size_t i = 0; i < new.operand_count; i++) {
        IrId own_type = ir_value(program, new.operands[i])->type;
        ir_add_use(program, op, new.operands[i],
                   new.operand_types ? new.operand_types[i] : own_type);
    }
    for (size_t i = 0; i < new.attribute_count; i++) add_attribute(program, op, &new.attributes[i]);
    ir_op(program, op)->first_mark = (uint32_t)program->marks.count;
    for (size_t i = 0; i < new.successor_count; i++)
        IR_ADD(program, marks, (IrMark){.kind = IR_MARK_SUCCESSOR, .target = new.successors[i]});
    ir_op(program, op)->end_mark = (uint32_t)program->marks.count;
    return program->status == STRATA_OK ? op : 0;
}

strata_ir_region strata_ir_add_region(strata_ir_program *program, strata_ir_operation operation) {
    if (!require(program, operation && operation < program->ops.count,
                 "was given an operation that is not its own"))
        return 0;
    unsigned depth = 0;
    for (IrId outer = operation; outer; outer = ir_parent(program, outer)) depth++;
    if (depth > STRATA_IR_MAX_NESTING) return ir_fail_too_deep(program);
    return ir_add_region(program, operation);
}

strata_ir_block strata_ir_add_block(strata_ir_program *program, strata_ir_region region,
                                    const strata_ir_type *argument_types, size_t count) {
    if (!require(program, region > IR_ROOT && region < program->regions.count,
                 "was given a region that is not one of its operations'") ||
        !require_types(program, argument_types, count))
        return 0;
    IrId block = ir_add_block(program, region);
    for (size_t i = 0; i < count; i++) ir_add_value(program, IR_ARGUMENT, block, argument_types[i]);
    return program->status == STRATA_OK ? block : 0;
}
