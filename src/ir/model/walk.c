/* The public view of a program: operations only, without the labels and comments between them. */
#include "base/sized.h"
#include "ir/model/types.h"

static strata_ir_text public_text(Str text) {
    return (strata_ir_text){text.data, text.size};
}

static IrId first_operation_from(const IrProgram *program, IrId op) {
    while (op && ir_op(program, op)->kind != IR_OPERATION) op = ir_op(program, op)->next;
    return op;
}

static const IrOp *find_operation(const IrProgram *program, IrId op) {
    return ir_op(program, op < program->ops.count ? op : 0);
}

static IrId item_of(IrRange range, size_t index) {
    return index < range.count ? range.first + (IrId)index : 0;
}

strata_ir_form strata_ir_program_form(const strata_ir_program *program) {
    return program->form == STRATA_IR_OWN_FORM ? STRATA_IR_PIR : program->form;
}

strata_ir_block strata_ir_body(const strata_ir_program *program) {
    return ir_region(program, IR_ROOT)->first_block;
}

bool strata_ir_get_operation(const strata_ir_program *program, strata_ir_operation operation,
                             strata_ir_operation_info *info) {
    if (!operation || operation >= program->ops.count) return false;
    const IrOp *op = ir_op(program, operation);
    strata_ir_operation_info ours = {
        .name = ir_op_name(program, operation).data,
        .symbol = public_text(ir_symbol(program, operation)),
        .block = op->block,
        .next = first_operation_from(program, op->next),
        .first_region = op->first_region,
        .operand_count = op->uses.count,
        .result_count = op->results.count,
        .attribute_count = op->attributes.count,
        .line = op->line,
    };
    IR_EACH_MARK (index, program, operation)
        ours.successor_count += ir_mark(program, index)->kind == IR_MARK_SUCCESSOR;
    fill_sized_struct(info, &ours, sizeof ours);
    return true;
}

bool strata_ir_get_region(const strata_ir_program *program, strata_ir_region region,
                          strata_ir_region_info *info) {
    if (!region || region >= program->regions.count) return false;
    const IrRegion *found = ir_region(program, region);
    /* A reader starts a block before it knows whether the region has any. */
    const IrBlock *entry = ir_block(program, found->first_block);
    bool is_empty = program->form != STRATA_IR_OWN_FORM && region != IR_ROOT && !entry->label &&
                    !entry->arguments.count && !first_operation_from(program, entry->first_op);
    strata_ir_region_info ours = {0, found->op, found->next, is_empty ? 0 : found->first_block};
    fill_sized_struct(info, &ours, sizeof ours);
    return true;
}

bool strata_ir_get_block(const strata_ir_program *program, strata_ir_block block,
                         strata_ir_block_info *info) {
    if (!block || block >= program->blocks.count) return false;
    const IrBlock *found = ir_block(program, block);
    strata_ir_block_info ours = {0, found->region, found->next,
                                 first_operation_from(program, found->first_op),
                                 found->arguments.count};
    fill_sized_struct(info, &ours, sizeof ours);
    return true;
}

bool strata_ir_get_value(const strata_ir_program *program, strata_ir_value value,
                         strata_ir_value_info *info) {
    if (!value || value >= program->values.count) return false;
    const IrValue *found = ir_value(program, value);
    strata_ir_value_info ours = {
        .name = public_text(ir_span(program, found->name)),
        .type = found->type,
        .operation = found->kind == IR_RESULT ? found->owner : 0,
        .block = found->kind == IR_ARGUMENT ? found->owner : 0,
        .first_use = found->first_use,
    };
    fill_sized_struct(info, &ours, sizeof ours);
    return true;
}

bool strata_ir_get_use(const strata_ir_program *program, strata_ir_use use,
                       strata_ir_use_info *info) {
    if (!use || use >= program->uses.count) return false;
    const IrUse *found = &program->uses.items[use];
    strata_ir_use_info ours = {0, found->op, use - ir_op(program, found->op)->uses.first,
                               found->next};
    fill_sized_struct(info, &ours, sizeof ours);
    return true;
}

bool strata_ir_get_type(const strata_ir_program *program, strata_ir_type type,
                        strata_ir_type_info *info) {
    if (!type || type >= program->types.count) return false;
    const IrType *found = &program->types.items[type];
    strata_ir_type_info ours = {.kind = found->kind};
    if (found->kind == STRATA_IR_VEC) {
        ours.elements = ir_elements(found);
        ours.element_count = ir_element_count(found);
    } else {
        ours.dialect = program->dialects.items[found->dialect].name;
        ours.data = found->data.data;
        ours.data_size = found->data.size;
    }
    fill_sized_struct(info, &ours, sizeof ours);
    return true;
}

bool strata_ir_get_attribute(const strata_ir_program *program, strata_ir_operation operation,
                             size_t index, strata_ir_text *name, strata_ir_text *value) {
    IrId id = item_of(find_operation(program, operation)->attributes, index);
    if (!id) return false;
    const IrAttribute *attribute = &program->attributes.items[id];
    *name = public_text(program->names.items[attribute->name]);
    *value = (strata_ir_text){attribute->text, attribute->size};
    return true;
}

strata_ir_value strata_ir_operand(const strata_ir_program *program, strata_ir_operation operation,
                                  size_t index) {
    return program->uses.items[item_of(find_operation(program, operation)->uses, index)].value;
}

strata_ir_value strata_ir_result(const strata_ir_program *program, strata_ir_operation operation,
                                 size_t index) {
    return item_of(find_operation(program, operation)->results, index);
}

strata_ir_block strata_ir_successor(const strata_ir_program *program, strata_ir_operation operation,
                                    size_t index) {
    if (operation >= program->ops.count) return 0;
    IR_EACH_MARK (at, program, operation) {
        const IrMark *mark = ir_mark(program, at);
        if (mark->kind == IR_MARK_SUCCESSOR && index-- == 0) return mark->target;
    }
    return 0;
}

strata_ir_value strata_ir_argument(const strata_ir_program *program, strata_ir_block block,
                                   size_t index) {
    return block < program->blocks.count ? item_of(ir_block(program, block)->arguments, index) : 0;
}

static bool walk_region(const IrProgram *program, IrId region, strata_ir_visitor *visit,
                        void *context) {
    IR_EACH_BLOCK (block, program, region) {
        IR_EACH_OP (op, program, block) {
            if (ir_op(program, op)->kind != IR_OPERATION) continue;
            strata_ir_step step = visit(context, op);
            if (step == STRATA_IR_STOP) return false;
            if (step == STRATA_IR_ENTER && !strata_ir_walk(program, op, visit, context))
                return false;
        }
    }
    return true;
}

bool strata_ir_walk(const strata_ir_program *program, strata_ir_operation inside,
                    strata_ir_visitor *visit, void *context) {
    if (!inside) return walk_region(program, IR_ROOT, visit, context);
    if (inside >= program->ops.count) return true;
    IR_EACH_REGION (region, program, inside)
        if (!walk_region(program, region, visit, context)) return false;
    return true;
}
