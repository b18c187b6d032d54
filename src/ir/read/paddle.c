/* Paddle's IR of every vintage. Each part of an operation after its name is optional, which covers
 * the custom forms too. */
#include "ir/read/scope.h"

#define NULL_VALUE "<<NULL VALUE>>"
/* Shorter hexadecimal numbers are not taken for pointers. */
#define LEAST_POINTER_DIGITS 6

static void read_statements(IrReader *reader);

/* Passes `token` if it is next on the line. */
static bool accept(IrReader *reader, const char *token) {
    uint32_t at = past_blanks(reader, reader->at);
    if (!str_starts_with(text_from(reader, at), token)) return false;
    reader->at = at + (uint32_t)strlen(token);
    return true;
}

static bool starts_operation(const IrReader *reader, uint32_t at) {
    if (char_at(reader, at) != '(') return false;
    do at++;
    while (is_word_char(char_at(reader, at)) ||
           (char_at(reader, at) && strchr("%, \t", reader->text[at])));
    return char_at(reader, at) == ')' && char_at(reader, past_blanks(reader, at + 1)) == '=';
}

static bool opens_block(const IrReader *reader, uint32_t at) {
    if (char_at(reader, at) != '{') return false;
    uint32_t next = past_blanks(reader, at + 1);
    return strchr("\n^/", char_at(reader, next)) || starts_operation(reader, next);
}

/* Passes a newline inside brackets, unless it seems that the line was cut short. */
static bool pass_wrap(IrReader *reader) {
    uint32_t next = past_spaces(reader, reader->at);
    if (strchr("}{=^", char_at(reader, next)) || starts_operation(reader, next) ||
        reader_at_elision(reader, next))
        return false;
    reader->at = next;
    return true;
}

/* Passes a word, and marks it as noise if it is a pointer in hexadecimal. A shape such as
 * `0x1000000xf32` is not taken for one, since the word is not all digits. */
static void pass_word(IrReader *reader) {
    uint32_t start = reader->at;
    Str word = text_between(reader, start, reader->at = past_word(reader, start));
    uint64_t address;
    if (str_consume(&word, "0x") && word.size >= LEAST_POINTER_DIGITS &&
        str_consume_hex(&word, &address) && word.size == 0)
        reader_mark(reader, IR_MARK_NOISE, start, reader->at, 0);
}

/* Passes text as far as one of `stops` that is outside brackets, or the end of the line. */
static void pass_until(IrReader *reader, const char *stops) {
    IrBrackets brackets;
    brackets.depth = 0;
    for (char c; (c = peek(reader)) && reader->program->status == STRATA_OK;) {
        bool is_arrow = c == '-' && char_at(reader, reader->at + 1) == '>';
        if (c == '\n' && (!brackets.depth || !pass_wrap(reader))) break;
        if (c == '\n') continue;
        if (is_word_char(c)) pass_word(reader);
        else if (!brackets.depth && (c != '-' || is_arrow) && strchr(stops, c)) break;
        else if (c == '"') reader_pass_string(reader);
        else if (strchr("([{<", c)) reader_open_bracket(reader, &brackets);
        else if (is_arrow) reader->at += 2;
        else if (strchr(")]}>", c) && reader_close_bracket(reader, &brackets)) continue;
        /* Older versions print a string with no quotes, so a `<` in one may not be a bracket. */
        else if (innermost_bracket(reader, &brackets) == '<' && c == '}') brackets.depth--;
        else reader->at++;
    }
    reader_check_brackets(reader, &brackets);
}

static IrSpan pass_value_name(IrReader *reader) {
    IrSpan name = {reader->at, reader->at + 1};
    /* A keyword argument is named for a variable, and those may have `@` in them. */
    while (char_at(reader, name.end = past_word(reader, name.end)) == '@') name.end++;
    reader->at = name.end;
    return name;
}

static void define_value(IrReader *reader, IrValueKind kind, IrId owner) {
    IrSpan name = pass_value_name(reader);
    Str key = text_between(reader, name.start + 1, name.end);
    IrId value = scope_define(reader, kind, owner, key, name, 1);
    reader_mark(reader, IR_MARK_DEFINE, name.start, name.end, value);
}

/* Passes the closing bracket of a list, which may have been wrapped. */
static bool close_list(IrReader *reader, const char *closer, uint32_t open) {
    if (accept(reader, closer)) return true;
    if (reader->program->status == STRATA_OK)
        reader_warn(reader, open, "this '%c' is never closed", reader->text[open]);
    return false;
}

static bool next_element(IrReader *reader) {
    if (!accept(reader, ",")) return false;
    reader->at = past_blanks(reader, reader->at);
    if (peek(reader) == '\n') pass_wrap(reader);
    return true;
}

/* operands: "(" [operand {"," operand}] ")"
 * operand: [KEY "="] (value [attributes] | "<<NULL VALUE>>") */
static bool read_operands(IrReader *reader, IrId op) {
    uint32_t open = reader->at - 1;
    do {
        uint32_t key_end = past_word(reader, reader->at = past_blanks(reader, reader->at));
        if (char_at(reader, key_end) == '=') reader->at = key_end + 1;
        uint32_t start = reader->at;
        if (peek(reader) == '%') {
            IrSpan name = pass_value_name(reader);
            scope_use(reader, text_between(reader, name.start + 1, name.end),
                      (IrMention){.mark = reader_mark(reader, IR_MARK_USE, start, name.end, 0),
                                  .op = op});
        } else if (accept(reader, NULL_VALUE)) {
            reader_mark(reader, IR_MARK_USE, start, reader->at, 0);
        }
        pass_until(reader, ",)");
    } while (next_element(reader));
    return close_list(reader, ")", open);
}

/* attributes: "{" [KEY ":" text {"," KEY ":" text}] "}" | "{ ATTRIBUTE }" */
static bool read_attributes(IrReader *reader, IrId op) {
    uint32_t open = reader->at - 1;
    do {
        uint32_t start = reader->at;
        pass_until(reader, ",}");
        size_t colon = str_find_char(text_between(reader, start, reader->at), ':');
        if (colon == STR_NONE) continue;
        uint32_t key_end = start + (uint32_t)colon;
        reader_attribute(reader, op, str_trim(text_between(reader, start, key_end)), key_end + 1,
                         reader->at);
    } while (next_element(reader));
    return close_list(reader, "}", open);
}

static void read_types(IrReader *reader, IrSignature *signature, const char *stops,
                       void (*add)(IrReader *, IrSignature *, Str)) {
    do {
        uint32_t start = reader->at;
        pass_until(reader, stops);
        Str type = str_trim(text_between(reader, start, reader->at));
        if (type.size) add(reader, signature, type);
    } while (next_element(reader));
}

/* signature: [":" (types | "(" types ")")] ["->" types]. Returns whether it has the first part. */
static bool read_signature(IrReader *reader, IrId op) {
    IrSignature signature = signature_of(reader, op);
    uint32_t start = past_blanks(reader, reader->at);
    bool has_operands = accept(reader, ":");
    if (has_operands && accept(reader, "(")) {
        uint32_t open = reader->at - 1;
        read_types(reader, &signature, ",)", signature_add_operand);
        if (!close_list(reader, ")", open)) return true;
    } else if (has_operands) {
        read_types(reader, &signature, ",-", signature_add_operand);
    }
    if (accept(reader, "->")) read_types(reader, &signature, ",{/#", signature_add_result);
    if (has_operands) signature_check(reader, &signature, start);
    return has_operands;
}

static void read_block(IrReader *reader, IrId op) {
    reader->at++;
    if (!reader_open_region(reader, op)) return;
    read_statements(reader);
    reader_close_region(reader, op, peek(reader) == '}');
}

/* tail: {["else"] block | shape note}. A block may start on the next line, but after a complete
 * operation that is in no braces itself, a brace starts another program. */
static void read_tail(IrReader *reader, IrId op, bool is_complete) {
    while (reader->program->status == STRATA_OK) {
        pass_until(reader, "{}/#");
        uint32_t next = past_spaces(reader, reader->at);
        if (str_is(word_at(reader, next), "else")) next = past_spaces(reader, next + 4);
        if (opens_block(reader, next) && (next == reader->at || reader->depth || !is_complete)) {
            reader->at = next;
            read_block(reader, op);
        } else if (accept(reader, "{")) {
            uint32_t open = reader->at - 1;
            pass_until(reader, "}");
            close_list(reader, "}", open);
        } else if (peek(reader) == '/' || peek(reader) == '#') {
            reader_mark(reader, IR_MARK_COMMENT, reader->at, reader->at, 0);
            reader->at = past_line(reader, reader->at);
            return;
        } else {
            return;
        }
    }
}

/* operation: "(" [value {"," value}] ")" "=" (STRING | NAME) ["[id:" NUMBER "]"] [operands]
 *            [attributes] signature tail */
static void read_operation(IrReader *reader) {
    IrId op = reader_begin(reader, IR_OPERATION);
    while (peek(reader) != '=')
        if (peek(reader) == '%') define_value(reader, IR_RESULT, op);
        else reader->at++;
    uint32_t start = ir_op(reader->program, op)->body = past_blanks(reader, reader->at + 1);
    reader->at = start;
    uint32_t quote = peek(reader) == '"';
    if (quote) reader_pass_string(reader);
    else reader->at = past_word(reader, start);
    reader_name(reader, op, text_between(reader, start + quote, reader->at - quote));

    uint32_t id = reader->at;
    if (accept(reader, "[id:")) {
        reader->at = past_digits(reader, reader->at);
        accept(reader, "]");
        reader_mark(reader, IR_MARK_DEBUG, id, reader->at, 0);
    }
    size_t warnings = reader->warnings->count;
    bool is_sound = !accept(reader, "(") || read_operands(reader, op);
    if (is_sound && !opens_block(reader, past_blanks(reader, reader->at)) && accept(reader, "{"))
        is_sound = read_attributes(reader, op);
    bool is_complete = is_sound && read_signature(reader, op);
    read_tail(reader, op, is_complete);
    if (!is_complete && !ir_op(reader->program, op)->first_region &&
        reader->warnings->count == warnings)
        reader_warn(reader, reader->at, "expected ':' and the operation's types");
    reader_end(reader, op);
}

/* arguments: "^" ["kw:"] [value [attributes] {"," value [attributes]}]. Keyword arguments may have
 * a line each. */
static void read_arguments(IrReader *reader) {
    IrId op = reader_begin(reader, IR_LABEL);
    IrBlock *block = ir_block(reader->program, reader->block);
    if (!block->label) block->label = op;
    while (pass_until(reader, "%("), peek(reader) == '%') {
        /* A block's arguments must be neighbours among the values. */
        IrRange known = ir_block(reader->program, reader->block)->arguments;
        if (known.count && known.first + known.count != reader->program->values.count) {
            reader_warn(reader, reader->at, "this argument comes after the block's operations");
            reader->at = past_line(reader, reader->at);
        } else {
            define_value(reader, IR_ARGUMENT, reader->block);
        }
    }
    reader_end(reader, op);
}

/* banner: "===---…---===" [TITLE "===---…---==="] */
static void read_banner(IrReader *reader) {
    reader_take_line(reader, IR_COMMENT);
    uint32_t title = past_spaces(reader, reader->at);
    if (!is_letter(char_at(reader, title)) ||
        !str_starts_with(text_from(reader, past_spaces(reader, past_line(reader, title))), "==="))
        return;
    for (int line = 0; line < 2 && reader_next_statement(reader); line++)
        reader_take_line(reader, IR_COMMENT);
}

static void read_program(IrReader *reader) {
    IrId op = reader_begin(reader, IR_OPERATION);
    reader_name(reader, op, STR("builtin.module"));
    ir_op(reader->program, op)->flags |= IR_MODULE;
    read_block(reader, op);
    reader_end(reader, op);
}

/* Stops at the brace that closes the block, or where another program starts. */
static void read_statements(IrReader *reader) {
    bool has_operation = false;
    while (reader_next_statement(reader)) {
        Str rest = text_from(reader, reader->at);
        char c = rest.data[0];
        bool is_top_of_dump = reader->in_log && !reader->depth;
        if (reader->depth && (c == '}' || str_starts_with(rest, "==="))) return;
        if (starts_operation(reader, reader->at)) {
            read_operation(reader);
            has_operation = true;
            continue;
        }
        if (is_top_of_dump && (has_operation || !opens_block(reader, reader->at))) {
            reader_skip_line(reader); /* a message, though it may start as IR does */
            continue;
        }
        if (c == '{') {
            read_program(reader);
            if (is_top_of_dump) reader_end_dump(reader);
        } else if (c == '^' || str_starts_with(rest, "%kwarg_")) read_arguments(reader);
        else if (c == '#' || str_starts_with(rest, "//")) reader_take_line(reader, IR_COMMENT);
        else if (str_starts_with(rest, "===")) read_banner(reader);
        else reader_skip_line(reader);
    }
}

void ir_read_paddle(IrReader *reader) {
    read_statements(reader);
}
