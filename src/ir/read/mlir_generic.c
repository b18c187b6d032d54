/* An MLIR operation in the generic form, which is read by its grammar.
 *
 * A function that returns a string gives NULL, or what it expected and did not find. That is empty
 * for text which is valid, but is best read as a custom form. */
#include "ir/read/mlir_parser.h"

bool mlir_pass_element(IrReader *reader, IrBrackets *brackets, IrSpan *element) {
    brackets->depth = 0;
    if (!mlir_reach_token(reader)) return false;
    element->start = element->end = reader->at;
    for (char c; (c = peek(reader)) && reader->program->status == STRATA_OK;) {
        if (!brackets->depth && (c == ',' || c == ')' || c == '}'))
            return element->end > element->start;
        if (is_space(c) || mlir_starts_comment(reader, reader->at)) {
            if (!mlir_reach_token(reader)) break;
        } else {
            mlir_pass_token(reader, brackets);
            element->end = reader->at;
        }
    }
    return false;
}

/* dictionary: "{" [NAME ["=" attribute] {"," NAME ["=" attribute]}] "}", from after the "{" */
static const char *read_dictionary(IrReader *reader, MlirStatement *statement) {
    if (mlir_accept(reader, "}")) return NULL;
    do {
        if (!mlir_reach_token(reader)) return "an attribute";
        uint32_t start = reader->at, quote = peek(reader) == '"';
        reader->at = quote ? mlir_past_name(reader, start - 1) : past_name(reader, start);
        if (reader->at == start) return "an attribute";
        Str name = text_between(reader, start + quote, reader->at - quote);
        IrSpan value = {0};
        if (mlir_accept(reader, "=") && !mlir_pass_element(reader, &statement->brackets, &value))
            return "the rest of an attribute";
        reader_attribute(reader, statement->op, name, value.start, value.end);
        if (str_is(name, "sym_name") && value.end - value.start > 2)
            ir_op(reader->program, statement->op)->symbol =
                (IrSpan){value.start + 1, value.end - 1};
    } while (mlir_accept(reader, ","));
    return mlir_accept(reader, "}") ? NULL : "'}'";
}

/* operands: "(" [use {"," use}] ")" ["[" label {"," label} "]"] */
static const char *read_operands(IrReader *reader, IrId op) {
    if (!mlir_accept(reader, "(")) return "'('";
    if (!mlir_accept(reader, ")")) {
        do {
            if (!mlir_reach_token(reader) || peek(reader) != '%') return "an operand";
            mlir_use_value(reader, op, mlir_pass_value(reader), false);
        } while (mlir_accept(reader, ","));
        if (!mlir_accept(reader, ")")) return "')'";
    }
    if (!mlir_accept(reader, "[")) return NULL;
    do {
        if (!mlir_reach_token(reader) || peek(reader) != '^') return "a label";
        mlir_pass_label(reader, op, IR_MARK_SUCCESSOR);
    } while (mlir_accept(reader, ","));
    return mlir_accept(reader, "]") ? NULL : "']'";
}

/* types: "(" [type {"," type}] ")", from after the "(" */
static const char *read_types(IrReader *reader, MlirStatement *statement, IrSignature *signature,
                              void (*add)(IrReader *, IrSignature *, Str)) {
    if (mlir_accept(reader, ")")) return NULL;
    do {
        IrSpan type;
        if (!mlir_pass_element(reader, &statement->brackets, &type)) return "the rest of a type";
        add(reader, signature, ir_span(reader->program, type));
    } while (mlir_accept(reader, ","));
    return mlir_accept(reader, ")") ? NULL : "')'";
}

/* A type that no bracket follows: one name, and its body if it has one. */
static const char *read_last_type(IrReader *reader, MlirStatement *statement,
                                  IrSignature *signature) {
    if (!mlir_reach_token(reader) || (!is_letter(peek(reader)) && peek(reader) != '!'))
        return "a type";
    uint32_t start = reader->at;
    IrBrackets *brackets = &statement->brackets;
    brackets->depth = 0;
    do mlir_pass_token(reader, brackets);
    while ((brackets->depth || peek(reader) == '<') && reader->program->status == STRATA_OK &&
           mlir_reach_token(reader));
    signature_add_result(reader, signature, text_between(reader, start, reader->at));
    return brackets->depth ? "the rest of a type" : NULL;
}

/* signature: ":" types "->" (types | type) */
static const char *read_signature(IrReader *reader, MlirStatement *statement) {
    if (!mlir_accept(reader, ":")) return "':' and the operation's type";
    uint32_t start = reader->at - 1;
    /* An alias may stand for the whole signature. */
    if (!mlir_accept(reader, "("))
        return char_at(reader, past_blanks(reader, reader->at)) == '!' ? "" : "'('";
    IrSignature signature = signature_of(reader, statement->op);
    const char *expected = read_types(reader, statement, &signature, signature_add_operand);
    if (expected) return expected;
    if (!mlir_accept(reader, "->")) return "'->'";
    expected = mlir_accept(reader, "(")
                   ? read_types(reader, statement, &signature, signature_add_result)
                   : read_last_type(reader, statement, &signature);
    if (!expected) signature_check(reader, &signature, start);
    return expected;
}

/* generic: STRING operands ["<" dictionary ">"] ["(" region {"," region} ")"] [dictionary]
 *          signature [location] */
const char *mlir_read_generic(MlirParser *parser, MlirStatement *statement) {
    IrReader *reader = parser->reader;
    const char *expected = read_operands(reader, statement->op);
    if (!expected && mlir_accept(reader, "<")) {
        expected = mlir_accept(reader, "{") ? read_dictionary(reader, statement) : "";
        if (!expected && !mlir_accept(reader, ">")) expected = "'>'";
    }
    if (!expected && mlir_accept(reader, "(")) {
        do {
            if (!mlir_accept(reader, "{")) return "a region";
            if (reader_open_region(reader, statement->op)) mlir_read_region(parser, statement->op);
        } while (reader->program->status == STRATA_OK && mlir_accept(reader, ","));
        if (!mlir_accept(reader, ")")) expected = "')'";
    }
    if (!expected && mlir_accept(reader, "{")) expected = read_dictionary(reader, statement);
    return expected ? expected : read_signature(reader, statement);
}

void mlir_pass_generic_tail(IrReader *reader, IrBrackets *brackets) {
    if (reader->program->has_pretty_locations) {
        uint32_t start = past_blanks(reader, reader->at),
                 end = mlir_past_pretty_line(reader, start);
        if (end) mlir_mark_location(reader, start, end);
    }
    for (;;) {
        uint32_t next = past_blanks(reader, reader->at);
        Str rest = text_from(reader, next);
        if (!str_starts_with(rest, "loc(") && !str_starts_with(rest, "//")) return;
        reader->at = next;
        mlir_pass_token(reader, brackets);
    }
}
