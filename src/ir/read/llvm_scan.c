#include "ir/read/llvm_scan.h"

#include "ir/read/scope.h"

/* A name without its sigil. `%"x"` is `%x`, but `%"1"` is not `%1`. */
static IrSpan bare_name(const IrReader *reader, uint32_t start, uint32_t end) {
    bool is_quoted = end - start > 2 && reader->text[start] == '"';
    if (is_quoted && past_digits(reader, start + 1) < end - 1) return (IrSpan){start + 1, end - 1};
    return (IrSpan){start, end};
}

Str llvm_key(const IrReader *reader, uint32_t start, uint32_t end) {
    return ir_span(reader->program, bare_name(reader, start, end));
}

/* The function of `blockaddress(@f, %x)` or `uselistorder_bb @f, %x`, if `at` is such a `%x`. */
static Str addressed_function(const IrReader *reader, const LlvmStatement *statement, uint32_t at) {
    const IrBrackets *brackets = &statement->brackets;
    uint32_t open = brackets->depth
                        ? brackets->offsets[brackets->depth - 1]
                        : past_word(reader, ir_op(reader->program, statement->op)->start);
    uint32_t name = past_blanks(reader, open + 1);
    if (char_at(reader, name) != '@' || char_at(reader, before_spaces(reader, at) - 1) != ',' ||
        !word_matches(word_before(reader, open), "blockaddress uselistorder_bb"))
        return STR("");
    return llvm_key(reader, name + 1, llvm_past_name(reader, name));
}

static IrMarkKind kind_of_mention(const IrReader *reader, const LlvmStatement *statement,
                                  IrSpan name) {
    if (char_at(reader, past_blanks(reader, name.end)) == ']' &&
        str_is(str_of(statement->opcode->name), "phi"))
        return IR_MARK_LABEL;
    bool follows_label = statement->opcode->traits & LLVM_ENDS_BLOCK &&
                         str_is(word_before(reader, before_spaces(reader, name.start)), "label");
    return follows_label ? IR_MARK_SUCCESSOR : IR_MARK_USE;
}

static void scan_local(IrReader *reader, LlvmStatement *statement) {
    IrSpan name = {reader->at, llvm_past_name(reader, reader->at)};
    reader->at = name.end;
    if (name.end == name.start + 1) return;
    Str function = addressed_function(reader, statement, name.start);
    if (function.size) {
        uint32_t mark = reader_mark(reader, IR_MARK_LABEL, name.start, name.end, 0);
        if (!array_push(statement->block_addresses, (LlvmBlockAddress){mark, function}))
            ir_fail_no_memory(reader->program);
    } else if (statement->is_define) {
        char next = char_at(reader, past_spaces(reader, name.end));
        if (statement->brackets.depth == 1 &&
            innermost_bracket(reader, &statement->brackets) == '(' &&
            ir_symbol(reader->program, statement->op).size && (next == ',' || next == ')') &&
            !strchr("(,", reader->text[before_spaces(reader, name.start) - 1]))
            reader_mark(reader, IR_MARK_DEFINE, name.start, name.end, 0);
        else reader_mark_reference(reader, IR_REFERS_TO_TYPE, name.start, name.end);
    } else if (!statement->opcode ||
               llvm_names_type(reader, name, statement->opcode, &statement->brackets)) {
        reader_mark_reference(reader, IR_REFERS_TO_TYPE, name.start, name.end);
    } else {
        IrMarkKind kind = kind_of_mention(reader, statement, name);
        uint32_t mark = reader_mark(reader, kind, name.start, name.end, 0);
        if (kind == IR_MARK_USE) {
            IrId type = ir_read_type(reader->program, llvm_stated_type(reader, name));
            ir_mark(reader->program, mark)->detail = type & IR_MAX_DETAIL;
        }
        scope_use(reader, llvm_key(reader, name.start + 1, name.end),
                  (IrMention){.mark = mark, .op = statement->op});
    }
}

static void scan_global(IrReader *reader, const LlvmStatement *statement) {
    uint32_t start = reader->at;
    reader->at = llvm_past_name(reader, start);
    IrOp *op = ir_op(reader->program, statement->op);
    if (statement->opcode || op->symbol.end)
        reader_mark_reference(reader, IR_REFERS_TO_SYMBOL, start, reader->at);
    else op->symbol = bare_name(reader, start + 1, reader->at);
}

uint32_t llvm_read_number(IrReader *reader) {
    uint64_t number = 0;
    for (; is_digit(peek(reader)); reader->at++)
        number = MIN(number * 10 + (uint64_t)(peek(reader) - '0'), UINT32_MAX);
    return (uint32_t)number;
}

/* metadata: "!" NUMBER | "!" KIND "!" NUMBER */
static void scan_metadata(IrReader *reader) {
    uint32_t start = reader->at++;
    IrMarkKind kind = IR_MARK_METADATA;
    if (!is_digit(peek(reader))) {
        Str name = text_between(reader, start + 1, reader->at = past_name(reader, reader->at));
        uint32_t node = past_blanks(reader, reader->at);
        if (!name.size || char_at(reader, node) != '!' || !is_digit(char_at(reader, node + 1)))
            return;
        reader->at = node + 1;
        start = before_spaces(reader, start);
        start -= char_at(reader, start - 1) == ',';
        if (str_is(name, "dbg")) kind = IR_MARK_LOCATION;
        else if (word_matches(name, "DIAssignID srcloc heapallocsite")) kind = IR_MARK_DEBUG;
        else kind = IR_MARK_ATTACHMENT;
    }
    uint32_t number = llvm_read_number(reader);
    reader_mark(reader, kind, start, reader->at, number);
}

/* A dump of one function may show a node that it has no number for as `<0x55d0c8>`. */
static void scan_angle(IrReader *reader, LlvmStatement *statement) {
    uint32_t end = past_word(reader, reader->at + 1);
    if (str_starts_with(text_from(reader, reader->at), "<0x") && char_at(reader, end) == '>')
        reader_mark(reader, IR_MARK_NOISE, reader->at + 1, end, 0);
    reader_open_bracket(reader, &statement->brackets);
}

uint32_t llvm_past_label_name(const IrReader *reader, uint32_t at) {
    return llvm_past_name(reader, at - 1);
}

static bool starts_definition(const IrReader *reader, uint32_t at) {
    return char_at(reader, past_blanks(reader, llvm_past_name(reader, at))) == '=';
}

bool llvm_starts_module_item(const IrReader *reader, uint32_t at) {
    char c = char_at(reader, at);
    if (c == '@' || c == '!' || c == '$' || c == '^') return starts_definition(reader, at);
    if (c == '%') {
        uint32_t equals = past_blanks(reader, llvm_past_name(reader, at));
        return char_at(reader, equals) == '=' &&
               str_is(word_at(reader, past_blanks(reader, equals + 1)), "type");
    }
    Str word = word_at(reader, at);
    if (char_at(reader, past_name(reader, at)) != ' ' ||
        !word_matches(word,
                      "define declare attributes target source_filename module uselistorder_bb"))
        return false;
    /* In a log, a message may start with one of those words too. */
    Str line = text_between(reader, at, past_line(reader, at));
    return !reader->in_log || str_contains(line, "@") || str_contains(line, " = ") ||
           str_starts_with(line, "module asm ");
}

bool llvm_starts_label(const IrReader *reader, uint32_t at) {
    uint32_t end = llvm_past_label_name(reader, at);
    return end > at && char_at(reader, end) == ':';
}

bool llvm_label_ends_line(const IrReader *reader, uint32_t at) {
    return strchr(";\n",
                  char_at(reader, past_blanks(reader, llvm_past_label_name(reader, at) + 1)));
}

IrSpan llvm_find_opcode_name(const IrReader *reader, uint32_t at) {
    uint32_t end = past_word(reader, at);
    if (char_at(reader, end - 1) == 'l' &&
        word_matches(word_at(reader, at), "tail musttail notail"))
        end = past_word(reader, at = past_blanks(reader, end));
    return (IrSpan){at, end};
}

bool llvm_starts_instruction(const IrReader *reader, uint32_t at) {
    if (char_at(reader, at) == '%') return starts_definition(reader, at);
    return str_starts_with(text_from(reader, at), "#dbg_") ||
           llvm_find_opcode(ir_span(reader->program, llvm_find_opcode_name(reader, at)));
}

/* Whether the statement goes on after the newline at the cursor. */
static bool continues(const IrReader *reader, const LlvmStatement *statement) {
    uint32_t next = past_spaces(reader, reader->at);
    char c = char_at(reader, next);
    if (statement->brackets.depth)
        return c && !llvm_starts_instruction(reader, next) &&
               !llvm_starts_module_item(reader, next) && !reader_at_elision(reader, next) &&
               (!statement->opcode || (c != '}' && !llvm_starts_label(reader, next)));
    if (statement->is_define) return c == '{';
    return statement->opcode && is_letter(c) && !llvm_starts_label(reader, next) &&
           word_matches(str_of(statement->opcode->name), "invoke callbr landingpad") &&
           word_matches(word_at(reader, next), "to unwind catch cleanup filter");
}

/* comdat: "comdat" ["(" "$" NAME ")"], if the plain text from `start` to the cursor has it */
static void scan_comdat(IrReader *reader, uint32_t start) {
    size_t found = str_find(text_between(reader, start, reader->at), STR(" comdat"));
    if (found == STR_NONE) return;
    uint32_t word = start + (uint32_t)found + 1, end = past_word(reader, word);
    if (str_starts_with(text_from(reader, end), "($")) {
        uint32_t name_end = llvm_past_name(reader, end + 1);
        reader_mark_reference(reader, IR_REFERS_TO_COMDAT, end + 1, name_end);
        reader->at = name_end + (char_at(reader, name_end) == ')');
    } else if (reader->text[word - 2] != '=') { /* which would be a comdat's own definition */
        reader_mark_reference(reader, IR_REFERS_TO_COMDAT, word, end);
    }
}

static const bool is_special[256] = {
    ['\n'] = true, ['%'] = true, ['@'] = true, ['!'] = true, ['#'] = true,
    ['"'] = true,  [';'] = true, ['('] = true, [')'] = true, ['['] = true,
    [']'] = true,  ['{'] = true, ['}'] = true, ['<'] = true, ['>'] = true,
};

/* One loop, since every byte of every instruction passes through it. */
void llvm_scan(IrReader *reader, LlvmStatement *statement) {
    IrBrackets *brackets = &statement->brackets;
    brackets->depth = 0;
    for (bool ended = false; !ended && reader->program->status == STRATA_OK;) {
        uint32_t at = reader->at;
        while (at < reader->size && !is_special[(uint8_t)reader->text[at]]) at++;
        uint32_t start = reader->at;
        reader->at = at;
        if (!statement->opcode && !brackets->depth) {
            scan_comdat(reader, start);
            if (reader->at != at) continue;
        }
        switch (peek(reader)) {
        case '\0': ended = true; break;
        case '\n':
            ended = !continues(reader, statement);
            if (!ended) reader->at = past_spaces(reader, at);
            break;
        case '%': scan_local(reader, statement); break;
        case '@': scan_global(reader, statement); break;
        case '!': scan_metadata(reader); break;
        case '"': reader_pass_string(reader); break;
        case '<': scan_angle(reader, statement); break;
        case '#':
            reader->at = past_digits(reader, at + 1);
            if (reader->at > at + 1)
                reader_mark_reference(reader, IR_REFERS_TO_ALIAS, at, reader->at);
            break;
        case ';':
            reader->at = past_line(reader, at);
            reader_mark(reader, IR_MARK_NOISE, at, before_spaces(reader, reader->at), 0);
            break;
        case '{':
            ended = statement->is_define && !brackets->depth &&
                    ir_symbol(reader->program, statement->op).size;
            if (!ended) reader_open_bracket(reader, brackets);
            break;
        case '(':
        case '[': reader_open_bracket(reader, brackets); break;
        default:
            if (reader_close_bracket(reader, brackets)) break;
            ended = peek(reader) == '}' && statement->opcode;
            reader->at += !ended;
        }
    }
    reader_check_brackets(reader, brackets);
}
