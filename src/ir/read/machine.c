/* LLVM's Machine IR, as its passes dump it. Each line is compared as text, less what changes for no
 * reason: slot indexes, block numbers, references to the IR, comments and debug information. */
#include "ir/read/scope.h"

#define FUNCTION_START "# Machine code for function "
#define FUNCTION_END "# End machine code"

static bool starts_block_name(const IrReader *reader, uint32_t at) {
    return str_starts_with(text_from(reader, at), "bb.") && is_digit(char_at(reader, at + 3));
}

/* Marks from `start` to the cursor, with the comma before. */
static void mark_debug(IrReader *reader, uint32_t start) {
    start = before_spaces(reader, start);
    reader_mark(reader, IR_MARK_DEBUG, start - (reader->text[start - 1] == ','), reader->at, 0);
}

static void pass_token(IrReader *reader, IrId op) {
    uint32_t start = reader->at;
    Str rest = text_from(reader, start);
    if (rest.data[0] == '%' && starts_block_name(reader, start + 1)) {
        reader->at = past_digits(reader, start + 4);
        uint32_t mark = reader_mark(reader, IR_MARK_SUCCESSOR, start, reader->at, 0);
        scope_use(reader, text_between(reader, start + 1, reader->at),
                  (IrMention){.mark = mark, .op = op});
    } else if (str_starts_with(rest, "%ir.") || str_starts_with(rest, "%ir-block.") ||
               str_starts_with(rest, "<0x") ||
               (rest.data[0] == '!' && is_digit(char_at(reader, start + 1)))) {
        reader_mark(reader, IR_MARK_NOISE, start, reader->at = past_name(reader, start + 1), 0);
    } else if (str_consume(&rest, "debug-location ") || str_consume(&rest, "debug-instr-number ")) {
        reader->at = past_word(reader, MIN(reader->size - (uint32_t)rest.size + 1, reader->size));
        mark_debug(reader, start);
    } else if (rest.data[0] == '"') {
        reader_pass_string(reader);
    } else {
        reader->at = MAX(past_word(reader, start), start + 1);
    }
}

static void read_to_line_end(IrReader *reader, IrId op) {
    while (!strchr(";\n", peek(reader))) pass_token(reader, op);
    if (peek(reader) == ';') reader_mark(reader, IR_MARK_COMMENT, reader->at, reader->at, 0);
    reader->at = past_line(reader, reader->at);
    reader_end(reader, op);
}

/* label: "bb." NUMBER anything */
static void read_label(IrReader *reader) {
    IrId op = reader_begin_label(reader);
    IrSpan name = {reader->at, past_digits(reader, reader->at + 3)};
    ir_block(reader->program, reader->block)->name = name;
    scope_bind_block(reader, ir_span(reader->program, name), reader->block);
    ir_op(reader->program, op)->body = reader->at = past_name(reader, name.end);
    read_to_line_end(reader, op);
}

/* instruction: [registers "="] {flag} OPCODE operands, where only the opcode starts in capitals */
static void read_instruction(IrReader *reader) {
    Str line = text_between(reader, reader->at, past_line(reader, reader->at));
    size_t equals = str_find(line, STR(" = "));
    Str words = equals == STR_NONE ? line : str_skip(line, equals + 3);
    Str name = str_cut(&(Str){words.data, words.size}, ' ');
    for (Str word; (word = str_cut(&words, ' ')).size && is_letter(word.data[0]);) {
        if (word.data[0] == to_lower(word.data[0])) continue;
        name = word;
        break;
    }
    IrId op = reader_begin(reader, str_starts_with(name, "DBG_") ? IR_DEBUG : IR_OPERATION);
    reader_name(reader, op, name);
    read_to_line_end(reader, op);
}

static void read_function(IrReader *reader) {
    IrId op = reader_begin(reader, IR_OPERATION);
    reader_name(reader, op, STR("machine function"));
    uint32_t start = reader->at + (uint32_t)strlen(FUNCTION_START);
    Str rest = text_between(reader, start, reader->at = past_line(reader, start));
    uint32_t end = start + (uint32_t)MIN(str_find_last_char(rest, ':'), rest.size);
    ir_op(reader->program, op)->symbol = (IrSpan){start, end};
    ir_op(reader->program, op)->flags |= IR_FUNCTION;
    reader_mark(reader, IR_MARK_NOISE, end, reader->at, 0);
    if (!reader_open_region(reader, op)) return;

    while (reader_next_statement(reader) && peek(reader) != '#') {
        uint32_t index_end = past_digits(reader, reader->at);
        if (index_end > reader->at && char_at(reader, index_end) == 'B')
            reader->at = past_blanks(reader, index_end + 1);
        if (peek(reader) == ';') reader_take_line(reader, IR_COMMENT);
        else if (starts_block_name(reader, reader->at)) read_label(reader);
        else if (!strchr("\n", peek(reader))) read_instruction(reader);
    }
    bool is_closed = str_starts_with(text_from(reader, reader->at), FUNCTION_END);
    reader_close_region(reader, op, is_closed);
    if (is_closed) reader->at = past_line(reader, reader->at);
    reader_end(reader, op);
}

void ir_read_machine(IrReader *reader) {
    while (reader_next_statement(reader))
        if (str_starts_with(text_from(reader, reader->at), FUNCTION_START)) read_function(reader);
        else reader_skip_line(reader);
}
