/* An MLIR operation in a custom form. Its grammar is its dialect's, so only its operands,
 * successors, regions and their arguments are picked out, and the rest stays text. */
#include "ir/read/mlir_parser.h"
#include "ir/read/scope.h"

/* Whether the name that ends at `at` is being bound, as in `%i = …`, `(%i, %j) = …` or `(%i, %j) in
 * …`. */
static bool precedes_binding(const IrReader *reader, uint32_t at) {
    at = past_blanks(reader, mlir_past_location(reader, at));
    if (char_at(reader, at) == ')') {
        at = past_blanks(reader, at + 1);
        if (str_is(word_at(reader, at), "in")) return true;
    }
    return char_at(reader, at) == '=' && char_at(reader, at + 1) != '=';
}

/* Whether a name is declared as a region's argument, as in `%a: i32`, `%a : i32 in`, `%a as %b` and
 * `%a -> %b`. An operand may be written so too, but its name is then already in scope. */
static bool looks_declared(IrReader *reader, const MlirValueName *name, bool is_function) {
    uint32_t colon = past_blanks(reader, name->name_end);
    if (char_at(reader, colon) == ':') {
        uint32_t after_type =
            past_blanks(reader, mlir_past_type(reader, past_blanks(reader, colon + 1)));
        if (is_function && colon == name->name_end) return true;
        if (is_function || str_is(word_at(reader, after_type), "in"))
            return !scope_sees(reader, mlir_value_key(reader, name));
    }
    uint32_t before = before_spaces(reader, ir_mark(reader->program, name->mark)->offset);
    return (char_at(reader, name->name_end) == ':' || str_is(word_before(reader, before), "as") ||
            str_ends_with(str_take(reader->program->text, before), "->")) &&
           char_at(reader, before - 1) != '=' && !scope_sees(reader, mlir_value_key(reader, name));
}

/* Decides which of the names before a region are its arguments, and which are operands. It goes
 * backwards, since only what follows `(%i, %j)` tells that the list is being bound. */
static void find_definitions(MlirParser *parser, bool is_function) {
    IrReader *reader = parser->reader;
    bool in_binding_list = false;
    uint32_t following = 0;
    for (size_t i = parser->names.count; i--;) {
        MlirValueName *name = &parser->names.items[i];
        uint32_t start = ir_mark(reader->program, name->mark)->offset;
        uint32_t after = past_blanks(reader, mlir_past_location(reader, name->name_end));
        bool is_bound = precedes_binding(reader, name->name_end);
        if (char_at(reader, after) != ',' || past_spaces(reader, after + 1) != following)
            in_binding_list = is_bound && char_at(reader, after) == ')';
        bool is_initial_value = char_at(reader, before_spaces(reader, start) - 1) == '=';
        name->defines = !is_initial_value &&
                        (is_bound || in_binding_list || looks_declared(reader, name, is_function));
        following = start;
    }
}

static void read_custom_region(MlirParser *parser, MlirStatement *statement) {
    IrReader *reader = parser->reader;
    IrProgram *program = reader->program;
    find_definitions(parser, ir_op(program, statement->op)->symbol.end != 0);
    for (size_t i = 0; i < parser->names.count; i++) {
        const MlirValueName *name = &parser->names.items[i];
        if (!name->defines) mlir_use_value(reader, statement->op, *name, name->may_define);
    }
    if (!statement->has_scope) scope_open(reader);
    statement->has_scope = true;
    /* The arguments are bound in a scope around the region, since a loop's next region may use them
     * too. */
    reader->at++;
    if (!reader_add_region(reader, statement->op)) return;
    for (size_t i = 0; i < parser->names.count; i++)
        if (parser->names.items[i].defines)
            mlir_define_argument(reader, reader->block, &parser->names.items[i]);
    parser->names.count = 0;
    scope_open(reader);
    mlir_read_region(parser, statement->op);
}

/* The names that no region follows are operands, but for the parameters of a function that is only
 * declared, whose names mean nothing. */
static void settle_last_names(MlirParser *parser, const MlirStatement *statement) {
    IrReader *reader = parser->reader;
    const IrOp *op = ir_op(reader->program, statement->op);
    bool is_declaration =
        !op->first_region && str_ends_with(ir_op_name(reader->program, statement->op), ".func");
    for (size_t i = 0; i < parser->names.count; i++) {
        const MlirValueName *name = &parser->names.items[i];
        if (is_declaration && char_at(reader, past_blanks(reader, name->name_end)) == ':' &&
            !scope_sees(reader, mlir_value_key(reader, name)))
            ir_mark(reader->program, name->mark)->kind = IR_MARK_NOISE;
        else mlir_use_value(reader, statement->op, *name, false);
    }
    parser->names.count = 0;
    if (statement->has_scope) scope_close(reader, false);
}

static void pass_symbol(IrReader *reader, const MlirStatement *statement) {
    uint32_t start = reader->at + 1, end = mlir_past_name(reader, reader->at);
    mlir_pass_symbol(reader);
    uint32_t quote = end > start && reader->text[start] == '"';
    if (statement->may_be_named)
        ir_op(reader->program, statement->op)->symbol = (IrSpan){start + quote, end - quote};
}

static void pass_custom_token(MlirParser *parser, MlirStatement *statement) {
    IrReader *reader = parser->reader;
    char c = peek(reader), next = char_at(reader, reader->at + 1);
    bool starts_name = is_word_char(next) || next == '-';
    if (c == '%' && starts_name) {
        MlirValueName name = mlir_pass_value(reader);
        Str rest = text_from(reader, reader->at);
        name.may_define = statement->brackets.depth || str_starts_with(rest, " in ") ||
                          str_starts_with(rest, " :");
        if (!array_push(&parser->names, name)) ir_fail_no_memory(reader->program);
    } else if (c == '^' && starts_name) {
        mlir_pass_label(reader, statement->op, IR_MARK_SUCCESSOR);
    } else if (c == '@') {
        pass_symbol(reader, statement);
    } else if (c == '{' && innermost_bracket(reader, &statement->brackets) != '<' &&
               mlir_opens_region(reader, reader->at)) {
        read_custom_region(parser, statement);
    } else {
        mlir_pass_token(reader, &statement->brackets);
    }
    if (!is_word_char(c) && c != '"' && c != '<' && c != '>') statement->may_be_named = false;
}

/* Whether another statement starts at the cursor, on the line of this one. */
static bool is_followed_on_its_line(const IrReader *reader, const MlirStatement *statement,
                                    uint32_t last) {
    if (statement->brackets.depth) return false;
    if (peek(reader) == '}') return true;
    if (peek(reader) == '%')
        return char_at(reader, last - 1) != ',' && mlir_must_start_operation(reader, reader->at);
    /* With pretty locations, a closing brace is followed by one. */
    if (reader->program->has_pretty_locations) return false;
    const IrOp *op = ir_op(reader->program, statement->op);
    Str word = word_at(reader, reader->at);
    return op->first_region && char_at(reader, last - 1) == '}' &&
           (str_is(word, "return") || (is_letter(peek(reader)) && str_contains(word, ".")));
}

/* In a log, what follows the last brace of a dump, or a blank line, is some tool's message. */
static bool ends_dump(const IrReader *reader, const MlirStatement *statement) {
    return reader->in_log && !reader->depth && !statement->brackets.depth &&
           (ir_op(reader->program, statement->op)->first_region ||
            char_at(reader, past_blanks(reader, reader->at + 1)) == '\n');
}

void mlir_read_custom(MlirParser *parser, MlirStatement *statement) {
    IrReader *reader = parser->reader;
    statement->brackets.depth = 0;
    for (uint32_t last = before_spaces(reader, reader->at); reader->program->status == STRATA_OK;) {
        reader->at = past_blanks(reader, reader->at);
        char c = peek(reader);
        if (c == '\n' && !ends_dump(reader, statement) &&
            mlir_continues(reader, &statement->brackets, last)) {
            mlir_pass_trivia(reader, mlir_past_trivia(reader, reader->at));
        } else if (c == '\n' || c == '\0' || is_followed_on_its_line(reader, statement, last)) {
            break;
        } else {
            bool is_comment = str_starts_with(text_from(reader, reader->at), "//");
            pass_custom_token(parser, statement);
            if (!is_comment) last = reader->at;
        }
    }
    if (!(ir_op(reader->program, statement->op)->flags & IR_CUT_SHORT))
        reader_check_brackets(reader, &statement->brackets);
    settle_last_names(parser, statement);
}
