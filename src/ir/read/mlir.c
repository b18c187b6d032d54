/* The statements of an MLIR file: operations, labels, aliases and resources. What follows an
 * operation's name is read by mlir_generic.c or mlir_custom.c. */
#include "ir/read/mlir_parser.h"
#include "ir/read/scope.h"

/* The limit on N in `%0:N`. No real operation has more results, and without a limit a few bytes
 * could ask for billions. */
#define MOST_RESULTS_IN_GROUP 65536

static void read_statements(MlirParser *parser);

void mlir_read_region(MlirParser *parser, IrId op) {
    read_statements(parser);
    reader_close_region(parser->reader, op, peek(parser->reader) == '}');
}

/* use: "%" NAME ["#" NUMBER] */
MlirValueName mlir_pass_value(IrReader *reader) {
    uint32_t start = reader->at;
    MlirValueName name = {.name_end = mlir_past_name(reader, start)};
    reader->at = name.name_end;
    if (peek(reader) == '#' && is_digit(char_at(reader, reader->at + 1)))
        for (reader->at++; is_digit(peek(reader)); reader->at++)
            name.member = MIN(name.member * 10 + (uint32_t)(peek(reader) - '0'), IR_MAX_DETAIL);
    name.mark = reader_mark(reader, IR_MARK_USE, start, reader->at, 0);
    return name;
}

Str mlir_value_key(const IrReader *reader, const MlirValueName *name) {
    return text_between(reader, ir_mark(reader->program, name->mark)->offset + 1, name->name_end);
}

void mlir_use_value(IrReader *reader, IrId op, MlirValueName name, bool may_define) {
    scope_use(reader, mlir_value_key(reader, &name),
              (IrMention){name.mark, 0, name.member, op, may_define});
}

void mlir_pass_label(IrReader *reader, IrId op, IrMarkKind kind) {
    uint32_t start = reader->at;
    reader->at = mlir_past_name(reader, start);
    scope_use(reader, text_between(reader, start, reader->at),
              (IrMention){.mark = reader_mark(reader, kind, start, reader->at, 0), .op = op});
}

void mlir_define_argument(IrReader *reader, IrId block, const MlirValueName *name) {
    IrProgram *program = reader->program;
    IrMark *mark = ir_mark(program, name->mark);
    IrId value = scope_define(reader, IR_ARGUMENT, block, mlir_value_key(reader, name),
                              (IrSpan){mark->offset, name->name_end}, 1);
    *mark = (IrMark){mark->offset, mark->size, value, IR_MARK_DEFINE, 1};
    uint32_t colon = past_blanks(reader, name->name_end);
    /* In `%a as %b: T` and `%a -> %b: T`, the type may be that of %a. */
    Str before = str_take(program->text, before_spaces(reader, mark->offset));
    if (char_at(reader, colon) == ':' && !str_ends_with(before, " as") &&
        !str_ends_with(before, "->")) {
        uint32_t type = past_spaces(reader, colon + 1);
        ir_value(program, value)->type =
            ir_read_type(program, text_between(reader, type, mlir_past_type(reader, type)));
    }
}

/* ---- Statements ---- */

/* results: "%" NAME [":" COUNT] {"," "%" NAME [":" COUNT]} "=" */
static void read_results(IrReader *reader, IrId op) {
    uint32_t end = mlir_past_results(reader, reader->at);
    while (peek(reader) == '%' && reader->at < end) {
        IrSpan name = {reader->at, mlir_past_name(reader, reader->at)};
        uint32_t colon = past_blanks(reader, reader->at = name.end);
        uint64_t count = 1;
        if (char_at(reader, colon) == ':') {
            reader->at = past_digits(reader, past_blanks(reader, colon + 1));
            if (!str_to_decimal(str_trim(text_between(reader, colon + 1, reader->at)), &count) ||
                count == 0)
                count = 1;
        }
        if (count > MOST_RESULTS_IN_GROUP || reader->program->values.count > reader->size + MIB) {
            ir_fail(reader->program, STRATA_OVER_LIMIT, "names more results than the limit");
            return;
        }
        IrId first =
            scope_define(reader, IR_RESULT, op, text_between(reader, name.start + 1, name.end),
                         name, (uint32_t)count);
        uint32_t mark = reader_mark(reader, IR_MARK_DEFINE, name.start, reader->at, first);
        ir_mark(reader->program, mark)->detail = count & IR_MAX_DETAIL;
        reader->at = past_spaces(reader, past_blanks(reader, reader->at) + 1);
    }
}

static bool holds_functions(const IrProgram *program, const IrBlock *block) {
    for (IrId op = block->first_op; op; op = ir_op(program, op)->next)
        if (ir_op(program, op)->flags & (IR_FUNCTION | IR_MODULE)) return true;
    return false;
}

/* Decides whether an operation is a module or a function, without knowing its dialect. */
static void classify(IrProgram *program, IrId id, bool is_generic) {
    IrOp *op = ir_op(program, id);
    Str name = ir_op_name(program, id);
    /* `@name` after a custom form's name may be a callee, not a definition. */
    if (!is_generic && !op->first_region && !str_ends_with(name, ".func") &&
        !str_ends_with(name, ".global"))
        op->symbol = (IrSpan){0};
    if (!op->first_region) return;
    const IrBlock *entry = ir_block(program, ir_region(program, op->first_region)->first_block);
    /* IREE's `hal.executable` holds functions, and CIRCT's `hw.module` has arguments as one does.
     */
    bool is_module =
        str_ends_with(name, "module") ||
        (op->symbol.end && !str_ends_with(name, "func") && holds_functions(program, entry));
    if (is_module && !(op->symbol.end && entry->arguments.count)) op->flags |= IR_MODULE;
    else if (op->symbol.end && entry->first_op) op->flags |= IR_FUNCTION;
}

/* operation: [results] (generic | NAME anything) */
static void read_operation(MlirParser *parser) {
    IrReader *reader = parser->reader;
    MlirStatement statement;
    IrId op = statement.op = reader_begin(reader, IR_OPERATION);
    statement.has_scope = false;
    statement.may_be_named = peek(reader) != '%';
    if (peek(reader) == '%') read_results(reader, op);
    uint32_t start = ir_op(reader->program, op)->body = reader->at;
    uint32_t is_generic = peek(reader) == '"';
    reader->at = is_generic ? mlir_past_name(reader, start - 1) : past_word(reader, start);
    reader_name(reader, op, text_between(reader, start + is_generic, reader->at - is_generic));

    const char *expected = "";
    if (reader->at == start) expected = "the name of an operation";
    else if (is_generic) expected = mlir_read_generic(parser, &statement);
    if (expected && *expected && !(ir_op(reader->program, op)->flags & IR_CUT_SHORT) &&
        reader->program->status == STRATA_OK)
        reader_warn(reader, reader->at, "expected %s; the rest is kept as text", expected);
    if (expected) mlir_read_custom(parser, &statement);
    else mlir_pass_generic_tail(reader, &statement.brackets);
    reader_end(reader, op);
    classify(reader->program, op, is_generic);
}

/* label: "^" NAME ["(" ["%" NAME ":" type {"," "%" NAME ":" type}] ")"] ":" */
static void read_label(IrReader *reader) {
    IrId op = reader_begin_label(reader);
    IrSpan name = {reader->at, mlir_past_name(reader, reader->at)};
    ir_block(reader->program, reader->block)->name = name;
    reader_mark(reader, IR_MARK_LABEL, name.start, name.end, reader->block);
    scope_bind_block(reader, ir_span(reader->program, name), reader->block);
    ir_op(reader->program, op)->body = reader->at = name.end;
    if (mlir_accept(reader, "(")) {
        IrBrackets brackets;
        IrSpan type;
        while (mlir_reach_token(reader) && peek(reader) == '%') {
            MlirValueName argument = mlir_pass_value(reader);
            mlir_define_argument(reader, reader->block, &argument);
            if (!mlir_pass_element(reader, &brackets, &type) || !mlir_accept(reader, ",")) break;
        }
        mlir_accept(reader, ")");
    }
    if (!mlir_accept(reader, ":")) reader_warn(reader, reader->at, "expected the ':' of a label");

    uint32_t comment = past_blanks(reader, reader->at);
    if (str_starts_with(text_from(reader, comment), "//")) {
        reader_mark(reader, IR_MARK_COMMENT, reader->at, comment, 0);
        for (uint32_t end = past_line(reader, comment); reader->at < end;)
            if (peek(reader) == '^' && is_word_char(char_at(reader, reader->at + 1)))
                mlir_pass_label(reader, op, IR_MARK_LABEL);
            else reader->at++;
    }
    reader_end(reader, op);
}

/* alias: ("#" | "!") NAME "=" anything */
static void read_alias(MlirParser *parser) {
    IrReader *reader = parser->reader;
    MlirStatement statement = {.op = reader_begin(reader, IR_DEFINITION)};
    uint32_t start = reader->at, end = past_name(reader, start + 1);
    reader->at = past_blanks(reader, past_blanks(reader, end) + 1);
    IrOp *op = ir_op(reader->program, statement.op);
    op->body = reader->at;
    op->symbol = (IrSpan){start, end};
    reader_define_alias(reader, text_between(reader, start, end), statement.op);
    if (str_starts_with(text_from(reader, reader->at), "loc(")) op->kind = IR_DEBUG;
    bool may_be_pretty =
        reader->program->has_pretty_locations && str_starts_with(text_from(reader, start), "#loc");
    uint32_t location_end = may_be_pretty ? mlir_past_pretty_line(reader, reader->at) : 0;
    if (location_end) {
        op->kind = IR_DEBUG;
        reader_mark(reader, IR_MARK_LOCATION, reader->at, location_end, 0);
        reader->at = location_end;
    }
    mlir_read_custom(parser, &statement);
    reader_end(reader, statement.op);
    /* In a damaged text, an alias may have swallowed an operation, whose regions must still be
     * compared. */
    op = ir_op(reader->program, statement.op);
    if (op->first_region) op->kind = IR_OPERATION;
}

/* `// -----` is where mlir-opt --split-input-file cuts a file into programs. */
static void read_comment(IrReader *reader) {
    const IrOp *comment = ir_op(reader->program, reader_take_line(reader, IR_COMMENT));
    if (!reader->depth && str_is(text_between(reader, comment->start, comment->end), "// -----"))
        IR_ADD(reader->program, chunks, comment->start);
}

/* Stops at the brace that closes the region, or at the end of the text. */
static void read_statements(MlirParser *parser) {
    IrReader *reader = parser->reader;
    bool is_dump_over = false; /* a dump is one operation, with its aliases and resources */
    while (reader_next_statement(reader) && (peek(reader) != '}' || reader->depth == 0)) {
        Str rest = text_from(reader, reader->at);
        if (!is_dump_over && mlir_may_start_operation(reader, reader->at)) {
            read_operation(parser);
            is_dump_over = reader->in_log && !reader->depth;
        } else if (str_starts_with(rest, "//")) read_comment(reader);
        else if (mlir_starts_alias(reader, reader->at)) read_alias(parser);
        else if (str_starts_with(rest, "{-#")) mlir_read_resources(reader);
        else if (is_dump_over) reader_end_dump(reader);
        else if (str_starts_with(rest, "^")) read_label(reader);
        else reader_skip_line(reader);
    }
}

void ir_read_mlir(IrReader *reader) {
    MlirParser parser = {.reader = reader};
    reader->program->has_pretty_locations = mlir_has_pretty_locations(reader);
    read_statements(&parser);
    array_deinit(&parser.names);
}
