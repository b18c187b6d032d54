#include "ir/read/reader.h"

#include "ir/read/scope.h"

/* How many operations are read between looks at the cancel handle. */
#define CANCEL_INTERVAL 4096

uint32_t past_line(const IrReader *reader, uint32_t at) {
    size_t size = str_find_char(text_from(reader, at), '\n');
    return size == STR_NONE ? reader->size : at + (uint32_t)size;
}

uint32_t before_spaces(const IrReader *reader, uint32_t at) {
    while (at && is_space(reader->text[at - 1])) at--;
    return at;
}

Str word_before(const IrReader *reader, uint32_t end) {
    uint32_t start = end;
    while (start && is_word_char(reader->text[start - 1])) start--;
    return text_between(reader, start, end);
}

void reader_pass_string(IrReader *reader) {
    size_t size = ir_string_size(text_from(reader, reader->at), reader->program->form);
    if (size == 0) reader_warn(reader, reader->at, "this string is never closed");
    reader->at = size ? reader->at + (uint32_t)size : past_line(reader, reader->at);
}

void reader_open_bracket(IrReader *reader, IrBrackets *brackets) {
    if (brackets->depth == STRATA_IR_MAX_NESTING) ir_fail_too_deep(reader->program);
    else brackets->offsets[brackets->depth++] = reader->at;
    reader->at++;
}

bool reader_close_bracket(IrReader *reader, IrBrackets *brackets) {
    char closer = peek(reader);
    int opener = closer == ')' ? '(' : closer - 2; /* as ASCII has the other three pairs */
    for (unsigned depth = brackets->depth; depth--;) {
        char open = reader->text[brackets->offsets[depth]];
        if (open == opener) {
            brackets->depth = depth;
            reader->at++;
            return true;
        }
        if (open != '<') break;
    }
    return false;
}

void reader_check_brackets(IrReader *reader, const IrBrackets *brackets) {
    if (brackets->depth && reader->program->status == STRATA_OK)
        reader_warn(reader, brackets->offsets[0], "this '%c' is never closed",
                    reader->text[brackets->offsets[0]]);
}

bool reader_next_statement(IrReader *reader) {
    IrProgram *program = reader->program;
    if (program->ops.count % CANCEL_INTERVAL == 0 && task_cancelled(reader->task))
        ir_fail(program, STRATA_CANCELLED, "cancelled");
    if (program->status != STRATA_OK) return false;
    unsigned newlines = 0;
    uint32_t at = before_spaces(reader, reader->at);
    for (; is_space(char_at(reader, at)); at++) newlines += reader->text[at] == '\n';
    reader->at = at;
    reader->after_blank = newlines > 1 && program->ops.count > 1;
    return at < reader->size;
}

static uint32_t current_line(IrReader *reader) {
    for (uint32_t end; (end = past_line(reader, reader->line_offset)) < reader->at;) {
        reader->line_offset = end + 1;
        reader->line++;
    }
    /* Staying at the line's end saves searching a long line once for each operation on it. */
    reader->line_offset = past_line(reader, MAX(reader->line_offset, reader->at));
    return reader->line;
}

IrId reader_begin(IrReader *reader, IrOpKind kind) {
    IrId id = ir_add_op(reader->program, reader->block, kind);
    IrOp *op = ir_op(reader->program, id);
    op->flags = reader->after_blank ? IR_AFTER_BLANK : 0;
    op->line = current_line(reader);
    op->start = op->body = reader->at;
    op->first_mark = (uint32_t)reader->program->marks.count;
    reader->after_blank = false;
    return id;
}

void reader_end(IrReader *reader, IrId op) {
    IrOp *ended = ir_op(reader->program, op);
    ended->end = MAX(before_spaces(reader, reader->at), ended->start);
    ended->body = MIN(ended->body, ended->end);
    ended->end_mark = (uint32_t)reader->program->marks.count;
}

void reader_name(IrReader *reader, IrId op, Str name) {
    ir_op(reader->program, op)->name = ir_intern_name(reader->program, name);
}

IrId reader_take_line(IrReader *reader, IrOpKind kind) {
    IrId op = reader_begin(reader, kind);
    reader->at = reader->line_offset;
    reader_end(reader, op);
    return op;
}

bool reader_at_elision(const IrReader *reader, uint32_t at) {
    Str text = text_from(reader, at);
    if (!str_consume(&text, "[") && !str_consume(&text, "<")) str_consume(&text, "(");
    return str_starts_with(text, "..") || str_starts_with(text, "\u2026");
}

void reader_skip_line(IrReader *reader) {
    if (!reader->in_log || reader->depth)
        reader_warn(reader, reader->at, "%s",
                    reader_at_elision(reader, reader->at)
                        ? "something is left out here"
                        : "this line is not IR; it is kept as text");
    reader_take_line(reader, IR_UNREAD);
}

void reader_end_dump(IrReader *reader) {
    reader->program->text.size = reader->size = reader->at;
}

bool reader_add_region(IrReader *reader, IrId op) {
    IrProgram *program = reader->program;
    if (reader->depth == STRATA_IR_MAX_NESTING) ir_fail_too_deep(program);
    IrId region = ir_add_region(program, op);
    IrId block = ir_add_block(program, region);
    reader_mark(reader, IR_MARK_REGION, reader->at, reader->at, region);
    if (program->status != STRATA_OK) return false;
    reader->block = block;
    reader->depth++;
    return true;
}

bool reader_open_region(IrReader *reader, IrId op) {
    if (!reader_add_region(reader, op)) return false;
    scope_open(reader);
    return true;
}

void reader_close_region(IrReader *reader, IrId op, bool has_brace) {
    IrProgram *program = reader->program;
    IrRegion *region = ir_region(program, ir_block(program, reader->block)->region);
    region->end = reader->at;
    region->end_line = current_line(reader);
    region->end_mark = (uint32_t)program->marks.count;
    scope_close(reader, true);
    reader->depth--;
    IrOp *owner = ir_op(program, op);
    reader->block = owner->block;
    if (has_brace) {
        reader->at++;
    } else if (!(owner->flags & IR_FRAGMENT) && program->status == STRATA_OK) {
        owner->flags |= IR_CUT_SHORT;
        reader_warn(reader, owner->start, "the text ends before the closing brace of this");
    }
}

/* Whether the open block is a region's entry that has nothing in it yet, so that a label names it
 * and does not start another. */
static bool is_untouched_entry(const IrReader *reader) {
    const IrProgram *program = reader->program;
    if (ir_block(program, reader->block)->label || reader->block == IR_ROOT) return false;
    if (program->form == STRATA_IR_MACHINE) return false; /* its entry is for the frame's layout */
    IR_EACH_OP (op, program, reader->block)
        if (ir_op(program, op)->kind != IR_COMMENT) return false;
    return true;
}

IrId reader_begin_label(IrReader *reader) {
    IrProgram *program = reader->program;
    if (!is_untouched_entry(reader))
        reader->block = ir_add_block(program, ir_block(program, reader->block)->region);
    IrId label = reader_begin(reader, IR_LABEL);
    return ir_block(program, reader->block)->label = label;
}

void reader_define_alias(IrReader *reader, Str name, IrId op) {
    /* A second definition is compared as it stands, since no reference leads to it. */
    if (!ir_define_alias(reader->program, name, op))
        ir_op(reader->program, op)->kind = IR_OPERATION;
}

void reader_attribute(IrReader *reader, IrId op, Str name, uint32_t start, uint32_t end) {
    Str text = str_trim(text_between(reader, start, end));
    IrAttribute attribute = {text.data, (uint32_t)text.size, ir_intern_name(reader->program, name),
                             0, STRATA_IR_VERBATIM};
    if (text.size && text.data[0] == '"' && str_ends_with(str_skip(text, 1), "\"")) {
        attribute.text++;
        attribute.size -= 2;
        attribute.kind = STRATA_IR_STRING;
    }
    ir_add_attribute(reader->program, op, attribute);
}

IrSignature signature_of(const IrReader *reader, IrId op) {
    return (IrSignature){.op = op, .mark = ir_op(reader->program, op)->first_mark};
}

static IrMark *next_operand(const IrReader *reader, IrSignature *signature) {
    const IrProgram *program = reader->program;
    while (signature->mark < program->marks.count && program->status == STRATA_OK) {
        IrMark *mark = ir_mark(program, signature->mark);
        signature->mark = ir_next_mark(program, signature->mark);
        if (mark->kind == IR_MARK_USE) return mark;
    }
    return NULL;
}

void signature_add_operand(IrReader *reader, IrSignature *signature, Str type) {
    IrMark *operand = next_operand(reader, signature);
    if (operand) operand->detail = ir_read_type(reader->program, type) & IR_MAX_DETAIL;
    else signature->has_spare_operand_type = true;
}

void signature_add_result(IrReader *reader, IrSignature *signature, Str type) {
    IrRange results = ir_op(reader->program, signature->op)->results;
    IrId id = ir_read_type(reader->program, type);
    if (signature->results < results.count)
        ir_value(reader->program, results.first + signature->results)->type = id;
    signature->results++;
}

void signature_check(IrReader *reader, IrSignature *signature, uint32_t offset) {
    uint32_t results = ir_op(reader->program, signature->op)->results.count;
    /* MLIR lets all of an operation's results go unnamed. */
    bool may_be_unnamed = results == 0 && reader->program->form == STRATA_IR_MLIR;
    if (signature->has_spare_operand_type || next_operand(reader, signature))
        reader_warn(reader, offset, "the operands and their types differ in number");
    else if (signature->results != results && !may_be_unnamed)
        reader_warn(reader, offset, "the results and their types differ in number");
}
