/* The section at the end of an MLIR file that holds its resources, such as a model's weights.
 *
 *     section: "{-#" entries "#-}"
 *     entries: [entry {"," entry}]
 *     entry:   KEY ":" ("{" entries "}" | STRING | WORD)
 *
 * Each entry that has a value is a definition of its own, so that a function can refer to one. */
#include "ir/read/mlir_parser.h"

typedef struct {
    IrReader *reader;
    unsigned depth;
    bool is_for_dialects; /* inside `dialect_resources`, whose keys mean nothing by themselves */
} ResourceSection;

static IrId begin_line(const ResourceSection *section) {
    IrId op = reader_begin(section->reader, IR_DEFINITION);
    ir_op(section->reader->program, op)->indent = (uint8_t)MIN(section->depth, UINT8_MAX);
    return op;
}

static void end_line(IrReader *reader, IrId op) {
    uint32_t comma = past_blanks(reader, reader->at);
    if (char_at(reader, comma) == ',') {
        reader_mark(reader, IR_MARK_NOISE, reader->at, comma + 1, 0);
        reader->at = comma + 1;
    }
    reader_end(reader, op);
}

static void read_punctuation(ResourceSection *section, const char *text) {
    IrId op = begin_line(section);
    section->reader->at += (uint32_t)strlen(text);
    end_line(section->reader, op);
}

/* Passes an entry's value. A blob may be gigabytes of hexadecimal digits, so its closing quote is
 * found by a fast search. */
static void pass_value(IrReader *reader) {
    Str rest = text_from(reader, reader->at);
    size_t size = str_consume(&rest, "\"0x") ? str_find_char(rest, '"') : STR_NONE;
    Str digits = str_take(rest, size);
    if (size != STR_NONE && str_find_char(digits, '\n') == STR_NONE && !str_ends_with(digits, "\\"))
        reader->at += (uint32_t)(strlen("\"0x\"") + size);
    else if (peek(reader) == '"') reader_pass_string(reader);
    else reader->at = past_word(reader, reader->at);
}

static bool read_entry(ResourceSection *section) {
    IrReader *reader = section->reader;
    IrSpan key = {reader->at, mlir_past_name(reader, reader->at - 1)};
    uint32_t colon = past_blanks(reader, key.end);
    if (key.end == key.start || char_at(reader, colon) != ':') return false;
    IrId id = begin_line(section);
    reader->at = past_spaces(reader, colon + 1);
    if (peek(reader) == '{') {
        if (section->depth++ == 1)
            section->is_for_dialects = str_is(ir_span(reader->program, key), "dialect_resources");
        reader->at++;
    } else {
        reader_name(reader, id, STR("resource"));
        IrOp *op = ir_op(reader->program, id);
        /* It is compared by itself until something is found to refer to it. */
        op->kind = IR_OPERATION;
        op->flags |= IR_RESOURCE;
        op->symbol = key;
        if (section->is_for_dialects) {
            op->flags |= IR_DATA;
            op->body = reader->at;
            reader_define_alias(reader, ir_span(reader->program, key), id);
        }
        pass_value(reader);
    }
    end_line(reader, id);
    return true;
}

void mlir_read_resources(IrReader *reader) {
    uint32_t start = reader->at;
    ResourceSection section = {.reader = reader};
    read_punctuation(&section, "{-#");
    for (section.depth = 1; reader_next_statement(reader);) {
        if (str_starts_with(text_from(reader, reader->at), "#-}")) {
            section.depth = 0;
            read_punctuation(&section, "#-}");
            return;
        }
        if (peek(reader) == '}' && section.depth > 1) {
            section.depth--;
            read_punctuation(&section, "}");
        } else if (mlir_starts_comment(reader, reader->at)) {
            reader_take_line(reader, IR_COMMENT);
        } else if (!read_entry(&section)) {
            reader_skip_line(reader);
        }
    }
    if (reader->program->status == STRATA_OK)
        reader_warn(reader, start, "this '{-#' is never closed");
}
