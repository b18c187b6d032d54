/* MLIR. The generic form is read by its grammar. A custom form's grammar is its dialect's, so only
 * its results, name, operands, successors and regions are picked out, and the rest stays text. */
#include "ir/read/mlir_syntax.h"
#include "ir/read/scope.h"

/* No real operation names more results in one `%0:N`, and a few bytes could ask for billions. */
#define MOST_RESULTS_IN_GROUP 65536

/* A `%name` in a custom form. Whether it is an operand or an argument of a region is settled when
 * a region starts, or the operation ends. */
typedef struct {
    uint32_t mark, name_end, member;
    bool may_define, defines;
} Name;

typedef struct {
    Reader *reader;
    ARRAY(Name) names; /* of the innermost open operation; the outer ones' are settled */
} Parser;

/* The operation being read. */
typedef struct {
    IrId op;
    bool has_scope;    /* for the arguments that it names outside its regions */
    bool may_be_named; /* an `@name` here would be its own */
    Brackets brackets;
} Statement;

static void read_statements(Parser *parser);

static void read_region(Parser *parser, IrId op) {
    read_statements(parser);
    reader_close_region(parser->reader, op, peek(parser->reader) == '}');
}

/* use: "%" NAME ["#" NUMBER] */
static Name pass_value(Reader *reader) {
    uint32_t start = reader->at;
    Name name = {.name_end = mlir_past_name(reader, start)};
    reader->at = name.name_end;
    if (peek(reader) == '#' && is_digit(char_at(reader, reader->at + 1)))
        for (reader->at++; is_digit(peek(reader)); reader->at++)
            name.member = MIN(name.member * 10 + (uint32_t)(peek(reader) - '0'), IR_MAX_DETAIL);
    name.mark = reader_mark(reader, IR_MARK_USE, start, reader->at, 0);
    return name;
}

static Str key_of(const Reader *reader, const Name *name) {
    return text_between(reader, ir_mark(reader->program, name->mark)->offset + 1, name->name_end);
}

static void use_value(Reader *reader, IrId op, Name name, bool may_define) {
    scope_use(reader, key_of(reader, &name), (Mention){name.mark, 0, name.member, op, may_define});
}

static void pass_label(Reader *reader, IrId op, IrMarkKind kind) {
    uint32_t start = reader->at;
    reader->at = mlir_past_name(reader, start);
    scope_use(reader, text_between(reader, start, reader->at),
              (Mention){.mark = reader_mark(reader, kind, start, reader->at, 0), .op = op});
}

/* Makes the value of `%name`, whose type follows if a colon does, an argument of a block. */
static void define_argument(Reader *reader, IrId block, const Name *name) {
    IrProgram *program = reader->program;
    IrMark *mark = ir_mark(program, name->mark);
    IrId value = scope_define(reader, IR_ARGUMENT, block, key_of(reader, name),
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

/* ---- Custom forms ---- */

/* `%i = …`, and `(%i, %j) = …` or `(%i, %j) in …` */
static bool precedes_binding(const Reader *reader, uint32_t at) {
    at = past_blanks(reader, mlir_past_location(reader, at));
    if (char_at(reader, at) == ')') {
        at = past_blanks(reader, at + 1);
        if (str_is(word_at(reader, at), "in")) return true;
    }
    return char_at(reader, at) == '=' && char_at(reader, at + 1) != '=';
}

/* `%a: i32`, `%a : i32 in`, `%a as %b` and `%a -> %b`. An operand may be written so too, but is
 * then in sight. */
static bool looks_declared(Reader *reader, const Name *name, bool is_function) {
    uint32_t colon = past_blanks(reader, name->name_end);
    if (char_at(reader, colon) == ':') {
        uint32_t after_type =
            past_blanks(reader, mlir_past_type(reader, past_blanks(reader, colon + 1)));
        if (is_function && colon == name->name_end) return true;
        if (is_function || str_is(word_at(reader, after_type), "in"))
            return !scope_sees(reader, key_of(reader, name));
    }
    uint32_t before = before_spaces(reader, ir_mark(reader->program, name->mark)->offset);
    return (char_at(reader, name->name_end) == ':' || str_is(word_before(reader, before), "as") ||
            str_ends_with(str_take(reader->program->text, before), "->")) &&
           char_at(reader, before - 1) != '=' && !scope_sees(reader, key_of(reader, name));
}

static void find_definitions(Parser *parser, bool is_function) {
    Reader *reader = parser->reader;
    bool in_binding_list = false;
    uint32_t following = 0;
    for (size_t i = parser->names.count; i--;) {
        Name *name = &parser->names.items[i];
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

static void read_custom_region(Parser *parser, Statement *statement) {
    Reader *reader = parser->reader;
    IrProgram *program = reader->program;
    find_definitions(parser, ir_op(program, statement->op)->symbol.end != 0);
    for (size_t i = 0; i < parser->names.count; i++) {
        const Name *name = &parser->names.items[i];
        if (!name->defines) use_value(reader, statement->op, *name, name->may_define);
    }
    if (!statement->has_scope) scope_open(reader);
    statement->has_scope = true;
    /* They are bound outside the region, since a loop's next region may use them too. */
    reader->at++;
    if (!reader_add_region(reader, statement->op)) return;
    for (size_t i = 0; i < parser->names.count; i++)
        if (parser->names.items[i].defines)
            define_argument(reader, reader->block, &parser->names.items[i]);
    parser->names.count = 0;
    scope_open(reader);
    read_region(parser, statement->op);
}

static void settle_last_names(Parser *parser, const Statement *statement) {
    Reader *reader = parser->reader;
    const IrOp *op = ir_op(reader->program, statement->op);
    bool is_declaration =
        !op->first_region && str_ends_with(ir_op_name(reader->program, statement->op), ".func");
    for (size_t i = 0; i < parser->names.count; i++) {
        const Name *name = &parser->names.items[i];
        if (is_declaration && char_at(reader, past_blanks(reader, name->name_end)) == ':' &&
            !scope_sees(reader, key_of(reader, name)))
            ir_mark(reader->program, name->mark)->kind = IR_MARK_NOISE;
        else use_value(reader, statement->op, *name, false);
    }
    parser->names.count = 0;
    if (statement->has_scope) scope_close(reader, false);
}

static void pass_symbol(Reader *reader, const Statement *statement) {
    uint32_t start = reader->at + 1;
    reader->at = mlir_past_name(reader, reader->at);
    uint32_t quote = reader->at > start && reader->text[start] == '"';
    if (statement->may_be_named)
        ir_op(reader->program, statement->op)->symbol = (IrSpan){start + quote, reader->at - quote};
}

static void pass_custom_token(Parser *parser, Statement *statement) {
    Reader *reader = parser->reader;
    char c = peek(reader), next = char_at(reader, reader->at + 1);
    bool starts_name = is_word_char(next) || next == '-';
    if (c == '%' && starts_name) {
        Name name = pass_value(reader);
        Str rest = text_from(reader, reader->at);
        name.may_define = statement->brackets.depth || str_starts_with(rest, " in ") ||
                          str_starts_with(rest, " :");
        if (!array_push(&parser->names, name)) ir_fail_no_memory(reader->program);
    } else if (c == '^' && starts_name) {
        pass_label(reader, statement->op, IR_MARK_SUCCESSOR);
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
static bool is_followed_on_its_line(const Reader *reader, const Statement *statement,
                                    uint32_t last) {
    if (statement->brackets.depth) return false;
    if (peek(reader) == '}') return true;
    if (peek(reader) == '%')
        return char_at(reader, last - 1) != ',' && mlir_must_start_operation(reader, reader->at);
    const IrOp *op = ir_op(reader->program, statement->op);
    Str word = word_at(reader, reader->at);
    return op->first_region && char_at(reader, last - 1) == '}' &&
           (str_is(word, "return") || (is_letter(peek(reader)) && str_contains(word, ".")));
}

/* Reads to the end of the statement. */
static void read_loosely(Parser *parser, Statement *statement) {
    Reader *reader = parser->reader;
    statement->brackets.depth = 0;
    for (uint32_t last = before_spaces(reader, reader->at); reader->program->status == STRATA_OK;) {
        reader->at = past_blanks(reader, reader->at);
        char c = peek(reader);
        if (c == '\n' && mlir_continues(reader, &statement->brackets, last)) {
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

/* ---- The generic form ----
 *
 * Each function returns NULL, or what it expected and did not find. That is empty for text which
 * is sound, but is best read loosely. */

/* Passes `token` if it comes next. */
ALWAYS_INLINE bool accept(Reader *reader, const char *token) {
    uint32_t at = mlir_past_trivia(reader, reader->at);
    if (char_at(reader, at) != *token || !str_starts_with(text_from(reader, at), token))
        return false;
    mlir_pass_trivia(reader, at);
    reader->at += (uint32_t)strlen(token);
    return true;
}

/* Goes to the next token, unless the line was cut short and another operation is next. */
ALWAYS_INLINE bool reach_token(Reader *reader) {
    uint32_t at = mlir_past_trivia(reader, reader->at);
    if (at > past_blanks(reader, reader->at) && mlir_must_start_operation(reader, at)) return false;
    mlir_pass_trivia(reader, at);
    return at < reader->size;
}

/* Passes an attribute or a type, as far as a comma or a closing bracket that is not its own. */
static bool pass_element(Reader *reader, Brackets *brackets, IrSpan *element) {
    brackets->depth = 0;
    if (!reach_token(reader)) return false;
    element->start = element->end = reader->at;
    for (char c; (c = peek(reader)) && reader->program->status == STRATA_OK;) {
        if (!brackets->depth && (c == ',' || c == ')' || c == '}'))
            return element->end > element->start;
        if (is_space(c) || mlir_starts_comment(reader, reader->at)) {
            if (!reach_token(reader)) break;
        } else {
            mlir_pass_token(reader, brackets);
            element->end = reader->at;
        }
    }
    return false;
}

/* dictionary: "{" [NAME ["=" attribute] {"," NAME ["=" attribute]}] "}", from after the "{" */
static const char *read_dictionary(Reader *reader, Statement *statement) {
    if (accept(reader, "}")) return NULL;
    do {
        if (!reach_token(reader)) return "an attribute";
        uint32_t start = reader->at, quote = peek(reader) == '"';
        reader->at = quote ? mlir_past_name(reader, start - 1) : past_name(reader, start);
        if (reader->at == start) return "an attribute";
        Str name = text_between(reader, start + quote, reader->at - quote);
        IrSpan value = {0};
        if (accept(reader, "=") && !pass_element(reader, &statement->brackets, &value))
            return "the rest of an attribute";
        reader_attribute(reader, statement->op, name, value.start, value.end);
        if (str_is(name, "sym_name") && value.end - value.start > 2)
            ir_op(reader->program, statement->op)->symbol =
                (IrSpan){value.start + 1, value.end - 1};
    } while (accept(reader, ","));
    return accept(reader, "}") ? NULL : "'}'";
}

/* operands: "(" [use {"," use}] ")" ["[" label {"," label} "]"] */
static const char *read_operands(Reader *reader, IrId op) {
    if (!accept(reader, "(")) return "'('";
    if (!accept(reader, ")")) {
        do {
            if (!reach_token(reader) || peek(reader) != '%') return "an operand";
            use_value(reader, op, pass_value(reader), false);
        } while (accept(reader, ","));
        if (!accept(reader, ")")) return "')'";
    }
    if (!accept(reader, "[")) return NULL;
    do {
        if (!reach_token(reader) || peek(reader) != '^') return "a label";
        pass_label(reader, op, IR_MARK_SUCCESSOR);
    } while (accept(reader, ","));
    return accept(reader, "]") ? NULL : "']'";
}

/* types: "(" [type {"," type}] ")", from after the "(" */
static const char *read_types(Reader *reader, Statement *statement, Signature *signature,
                              void (*add)(Reader *, Signature *, Str)) {
    if (accept(reader, ")")) return NULL;
    do {
        IrSpan type;
        if (!pass_element(reader, &statement->brackets, &type)) return "the rest of a type";
        add(reader, signature, ir_span(reader->program, type));
    } while (accept(reader, ","));
    return accept(reader, ")") ? NULL : "')'";
}

/* A type that no bracket follows: one name, and its body if it has one. */
static const char *read_last_type(Reader *reader, Statement *statement, Signature *signature) {
    if (!reach_token(reader) || (!is_letter(peek(reader)) && peek(reader) != '!')) return "a type";
    uint32_t start = reader->at;
    Brackets *brackets = &statement->brackets;
    brackets->depth = 0;
    do mlir_pass_token(reader, brackets);
    while ((brackets->depth || peek(reader) == '<') && reader->program->status == STRATA_OK &&
           reach_token(reader));
    signature_add_result(reader, signature, text_between(reader, start, reader->at));
    return brackets->depth ? "the rest of a type" : NULL;
}

/* signature: ":" types "->" (types | type) */
static const char *read_signature(Reader *reader, Statement *statement) {
    if (!accept(reader, ":")) return "':' and the operation's type";
    uint32_t start = reader->at - 1;
    /* An alias may stand for the whole. */
    if (!accept(reader, "("))
        return char_at(reader, past_blanks(reader, reader->at)) == '!' ? "" : "'('";
    Signature signature = signature_of(reader, statement->op);
    const char *expected = read_types(reader, statement, &signature, signature_add_operand);
    if (expected) return expected;
    if (!accept(reader, "->")) return "'->'";
    expected = accept(reader, "(") ? read_types(reader, statement, &signature, signature_add_result)
                                   : read_last_type(reader, statement, &signature);
    if (!expected) signature_check(reader, &signature, start);
    return expected;
}

/* generic: STRING operands ["<" dictionary ">"] ["(" region {"," region} ")"] [dictionary]
 *          signature [location] */
static const char *read_generic(Parser *parser, Statement *statement) {
    Reader *reader = parser->reader;
    const char *expected = read_operands(reader, statement->op);
    if (!expected && accept(reader, "<")) {
        expected = accept(reader, "{") ? read_dictionary(reader, statement) : "";
        if (!expected && !accept(reader, ">")) expected = "'>'";
    }
    if (!expected && accept(reader, "(")) {
        do {
            if (!accept(reader, "{")) return "a region";
            if (reader_open_region(reader, statement->op)) read_region(parser, statement->op);
        } while (reader->program->status == STRATA_OK && accept(reader, ","));
        if (!accept(reader, ")")) expected = "')'";
    }
    if (!expected && accept(reader, "{")) expected = read_dictionary(reader, statement);
    return expected ? expected : read_signature(reader, statement);
}

/* A location and a comment on the line of a generic operation are part of it. */
static void pass_generic_tail(Reader *reader, Brackets *brackets) {
    for (;;) {
        uint32_t next = past_blanks(reader, reader->at);
        Str rest = text_from(reader, next);
        if (!str_starts_with(rest, "loc(") && !str_starts_with(rest, "//")) return;
        reader->at = next;
        mlir_pass_token(reader, brackets);
    }
}

/* ---- Statements ---- */

/* results: "%" NAME [":" COUNT] {"," "%" NAME [":" COUNT]} "=" */
static void read_results(Reader *reader, IrId op) {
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

/* `@name` after a custom form's name may be a callee, not a definition. */
static void classify(IrProgram *program, IrId id, bool is_generic) {
    IrOp *op = ir_op(program, id);
    Str name = ir_op_name(program, id);
    if (!is_generic && !op->first_region && !str_ends_with(name, ".func") &&
        !str_ends_with(name, ".global"))
        op->symbol = (IrSpan){0};
    if (!op->first_region) return;
    const IrBlock *entry = ir_block(program, ir_region(program, op->first_region)->first_block);
    if (str_ends_with(name, "module")) op->flags |= IR_MODULE;
    else if (op->symbol.end && entry->first_op) op->flags |= IR_FUNCTION;
}

/* operation: [results] (generic | NAME anything) */
static void read_operation(Parser *parser) {
    Reader *reader = parser->reader;
    Statement statement;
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
    else if (is_generic) expected = read_generic(parser, &statement);
    if (expected && *expected && !(ir_op(reader->program, op)->flags & IR_CUT_SHORT) &&
        reader->program->status == STRATA_OK)
        reader_warn(reader, reader->at, "expected %s; the rest is kept as text", expected);
    if (expected) read_loosely(parser, &statement);
    else pass_generic_tail(reader, &statement.brackets);
    reader_end(reader, op);
    classify(reader->program, op, is_generic);
}

/* label: "^" NAME ["(" ["%" NAME ":" type {"," "%" NAME ":" type}] ")"] ":" */
static void read_label(Reader *reader) {
    IrId op = reader_begin_label(reader);
    IrSpan name = {reader->at, mlir_past_name(reader, reader->at)};
    ir_block(reader->program, reader->block)->name = name;
    reader_mark(reader, IR_MARK_LABEL, name.start, name.end, reader->block);
    scope_bind_block(reader, ir_span(reader->program, name), reader->block);
    ir_op(reader->program, op)->body = reader->at = name.end;
    if (accept(reader, "(")) {
        Brackets brackets;
        IrSpan type;
        while (reach_token(reader) && peek(reader) == '%') {
            Name argument = pass_value(reader);
            define_argument(reader, reader->block, &argument);
            if (!pass_element(reader, &brackets, &type) || !accept(reader, ",")) break;
        }
        accept(reader, ")");
    }
    if (!accept(reader, ":")) reader_warn(reader, reader->at, "expected the ':' of a label");

    uint32_t comment = past_blanks(reader, reader->at);
    if (str_starts_with(text_from(reader, comment), "//")) {
        reader_mark(reader, IR_MARK_COMMENT, reader->at, comment, 0);
        for (uint32_t end = past_line(reader, comment); reader->at < end;)
            if (peek(reader) == '^' && is_word_char(char_at(reader, reader->at + 1)))
                pass_label(reader, op, IR_MARK_LABEL);
            else reader->at++;
    }
    reader_end(reader, op);
}

/* alias: ("#" | "!") NAME "=" anything */
static void read_alias(Parser *parser) {
    Reader *reader = parser->reader;
    Statement statement = {.op = reader_begin(reader, IR_DEFINITION)};
    uint32_t start = reader->at, end = past_name(reader, start + 1);
    reader->at = past_blanks(reader, past_blanks(reader, end) + 1);
    IrOp *op = ir_op(reader->program, statement.op);
    op->body = reader->at;
    op->symbol = (IrSpan){start, end};
    reader_define_alias(reader, text_between(reader, start, end), statement.op);
    if (str_starts_with(text_from(reader, reader->at), "loc(")) op->kind = IR_DEBUG;
    read_loosely(parser, &statement);
    reader_end(reader, statement.op);
    /* Damage may have made it swallow an operation, whose regions must still be compared. */
    op = ir_op(reader->program, statement.op);
    if (op->first_region) op->kind = IR_OPERATION;
}

/* resources: "{-#" anything "#-}" */
static void read_resources(Reader *reader) {
    IrId op = reader_begin(reader, IR_OPERATION);
    reader_name(reader, op, STR("resources"));
    size_t end = str_find(text_from(reader, reader->at), STR("#-}"));
    if (end == STR_NONE) reader_warn(reader, reader->at, "this '{-#' is never closed");
    reader->at = end == STR_NONE ? reader->size : reader->at + (uint32_t)end + 3;
    reader_end(reader, op);
}

/* Stops at the brace that closes the region, or at the end of the text. */
static void read_statements(Parser *parser) {
    Reader *reader = parser->reader;
    while (reader_next_statement(reader) && (peek(reader) != '}' || reader->depth == 0)) {
        Str rest = text_from(reader, reader->at);
        if (mlir_may_start_operation(reader, reader->at)) read_operation(parser);
        else if (str_starts_with(rest, "//")) reader_take_line(reader, IR_COMMENT);
        else if (str_starts_with(rest, "^")) read_label(reader);
        else if (mlir_starts_alias(reader, reader->at)) read_alias(parser);
        else if (str_starts_with(rest, "{-#")) read_resources(reader);
        else reader_skip_line(reader);
    }
}

void ir_read_mlir(Reader *reader) {
    Parser parser = {.reader = reader};
    read_statements(&parser);
    array_deinit(&parser.names);
}
