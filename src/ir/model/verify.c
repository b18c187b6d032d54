/* Checks that each value and label is defined where it is used, with the type that its user states.
 */
#include "base/text/wording.h"
#include "ir/model/types.h"
#include "ir/model/warn.h"

/* Whether a value may be used by `op`: its region must hold the user, and within one block the
 * definition must come first. Dominance between blocks is not checked. */
static bool is_visible(const IrProgram *program, const IrValue *value, IrId op) {
    IrId home = value->kind == IR_RESULT ? ir_op(program, value->owner)->block : value->owner;
    for (; op; op = ir_parent(program, op)) {
        IrId block = ir_op(program, op)->block;
        if (block == home) return value->kind != IR_RESULT || value->owner < op;
        if (ir_block(program, block)->region == ir_block(program, home)->region) return true;
    }
    return false;
}

/* Warns if an operand is undefined, out of scope or of the wrong type. `mark` is its place in the
 * text, or NULL in a program that was built. */
static void check_use(const IrProgram *program, const IrUse *use, const IrMark *mark,
                      IrWarnings *warnings) {
    const IrValue *value = ir_value(program, use->value);
    /* LLVM's phis and MLIR's graph regions may use a value before its definition, and the readers
     * of those forms have checked scopes already. */
    bool is_ordered = !mark || ir_is_paddle(program->form);
    const char *fault = NULL;
    if (value->kind == IR_UNDEFINED) {
        if (mark && (!use->value || value->name.start != mark->offset)) return;
        fault = "is never defined";
    } else if (is_ordered && !is_visible(program, value, use->op)) {
        fault = "is used where it is not yet, or no longer, defined";
    } else if (!ir_types_disagree(program, use->type, value->type)) {
        return;
    }

    Buffer text = {0};
    if (mark) buffer_str(&text, ir_mark_text(program, mark));
    else
        buffer_printf(&text, "operand %u of \"%s\"",
                      (IrId)(use - program->uses.items) - ir_op(program, use->op)->uses.first,
                      ir_op_name(program, use->op).data);
    if (fault) {
        buffer_printf(&text, " %s", fault);
    } else {
        buffer_puts(&text, " is used as ");
        ir_append_type(program, use->type, strata_ir_program_form(program), &text);
        buffer_puts(&text, ", but defined as ");
        ir_append_type(program, value->type, strata_ir_program_form(program), &text);
    }
    ir_warn(warnings, program, mark ? mark->offset : 0, "%s", buffer_text(&text));
    buffer_deinit(&text);
}

static void check_label(const IrProgram *program, IrId op, const IrMark *mark,
                        IrWarnings *warnings) {
    IrId region = ir_block(program, ir_op(program, op)->block)->region;
    if (mark->size && !mark->target)
        ir_warn(warnings, program, mark->offset, "no block is named %.*s",
                STR_ARG(ir_mark_text(program, mark)));
    else if (!mark->size && ir_block(program, mark->target)->region != region)
        ir_warn(warnings, program, 0, "a successor of \"%s\" is not in its region",
                ir_op_name(program, op).data);
}

static void check_operation(const IrProgram *program, IrId op, IrWarnings *warnings) {
    IrRange uses = ir_op(program, op)->uses;
    const IrUse *use = &program->uses.items[uses.first];
    if (program->form == STRATA_IR_OWN_FORM)
        for (uint32_t i = 0; i < uses.count; i++) check_use(program, use + i, NULL, warnings);
    IR_EACH_MARK (index, program, op) {
        const IrMark *mark = ir_mark(program, index);
        if (mark->kind == IR_MARK_COMMENT) break;
        if (mark->kind == IR_MARK_USE) check_use(program, use++, mark, warnings);
        if (mark->kind == IR_MARK_SUCCESSOR || mark->kind == IR_MARK_LABEL)
            check_label(program, op, mark, warnings);
    }
}

void ir_verify(const IrProgram *program, IrWarnings *warnings) {
    for (IrId op = 1; op < program->ops.count; op++)
        if (ir_op(program, op)->kind == IR_OPERATION) check_operation(program, op, warnings);
}

bool strata_ir_verify(const strata_ir_program *program, const strata_task *task,
                      strata_error *error) {
    if (!ir_check(program, error)) return false;
    IrWarnings warnings = {.task = task};
    ir_verify(program, &warnings);
    ir_warnings_finish(&warnings, program->name);
    if (warnings.count == 0) return true;
    return FAIL(error, STRATA_BAD_INPUT, "%s: the verifier found %zu fault%s", program->name,
                warnings.count, plural(warnings.count));
}
