#include "ir/read/mlir_syntax.h"

/* How many lines a list of results may span. It is limited because each line of a long, wrapped
 * list of operands is tried as the start of one. */
#define MOST_LINES_OF_RESULTS 64

static uint32_t past_string(const IrReader *reader, uint32_t at) {
    return at + (uint32_t)ir_string_size(text_from(reader, at), STRATA_IR_MLIR);
}

uint32_t mlir_past_name(const IrReader *reader, uint32_t at) {
    if (char_at(reader, ++at) == '"') return past_string(reader, at);
    if (is_digit(char_at(reader, at))) return past_digits(reader, at);
    uint32_t end = past_name(reader, at);
    return end - (char_at(reader, end) == '>' && end > at && reader->text[end - 1] == '-');
}

uint32_t mlir_past_brackets(const IrReader *reader, uint32_t at) {
    for (int depth = 0;;) {
        char c = char_at(reader, at);
        if (c == '\0' || c == '\n') return at;
        bool is_arrow = c == '-' && char_at(reader, at + 1) == '>';
        at = c == '"' ? MAX(past_string(reader, at), at + 1) : at + 1 + is_arrow;
        if (c == '(' || c == '[' || c == '{' || c == '<') depth++;
        if ((c == ')' || c == ']' || c == '}' || c == '>') && --depth == 0) return at;
    }
}

/* type: ["!"] NAME ["<" ... ">"] | "(" types ")" "->" (type | "(" types ")") */
uint32_t mlir_past_type(const IrReader *reader, uint32_t at) {
    while (char_at(reader, at) == '(') {
        uint32_t close = mlir_past_brackets(reader, at), arrow = past_blanks(reader, close);
        if (!str_starts_with(text_from(reader, arrow), "->")) return close;
        at = past_blanks(reader, arrow + 2);
    }
    at = past_word(reader, at + (char_at(reader, at) == '!'));
    return char_at(reader, at) == '<' ? mlir_past_brackets(reader, at) : at;
}

uint32_t mlir_past_location(const IrReader *reader, uint32_t at) {
    uint32_t word = past_blanks(reader, at);
    if (reader->program->has_pretty_locations)
        return MAX(at, mlir_past_pretty_location(reader, word, '('));
    Str text = text_from(reader, word);
    /* A dialect may have a clause of that name, as in `loc([%0])`. */
    bool is_location = str_consume(&text, "loc(") && text.size && !strchr("[%", text.data[0]);
    return is_location ? mlir_past_brackets(reader, word + 3) : at;
}

uint32_t mlir_past_results(const IrReader *reader, uint32_t at) {
    for (unsigned lines = 0; char_at(reader, at) == '%' && lines < MOST_LINES_OF_RESULTS;) {
        at = past_blanks(reader, mlir_past_name(reader, at));
        if (char_at(reader, at) == ':')
            at = past_blanks(reader, past_digits(reader, past_blanks(reader, at + 1)));
        if (char_at(reader, at) == '=') return past_spaces(reader, at + 1);
        if (char_at(reader, at) != ',') break;
        at = past_blanks(reader, at + 1);
        lines += is_space(char_at(reader, at));
        at = past_spaces(reader, at);
    }
    return 0;
}

static bool starts_generic_name(const IrReader *reader, uint32_t at) {
    return char_at(reader, at) == '"' &&
           char_at(reader, past_blanks(reader, past_string(reader, at))) == '(';
}

static bool starts_bare_name(const IrReader *reader, uint32_t at) {
    return is_letter(char_at(reader, at)) || char_at(reader, at) == '_';
}

static bool has_dialect(Str word) {
    return str_find_char(word, '.') < word.size - 1 && word.size;
}

/* The operations that are commonly printed without their dialect. */
static bool needs_no_dialect(Str word) {
    return word_matches(word, "module return call call_indirect func yield");
}

bool mlir_may_start_operation(const IrReader *reader, uint32_t at) {
    if (char_at(reader, at) == '%') return mlir_past_results(reader, at) != 0;
    if (!starts_bare_name(reader, at)) return starts_generic_name(reader, at);
    Str word = word_at(reader, at);
    uint32_t end = at + (uint32_t)word.size;
    if (char_at(reader, end) == ':') return false; /* a message: "a.mlir:3:1: error" */
    return has_dialect(word) || needs_no_dialect(word) ||
           strchr("%@^({\"\n", char_at(reader, past_blanks(reader, end)));
}

bool mlir_must_start_operation(const IrReader *reader, uint32_t at) {
    if (starts_bare_name(reader, at)) {
        Str rest = text_from(reader, past_word(reader, at));
        return (str_starts_with(rest, " @") || str_starts_with(rest, " %")) &&
               has_dialect(word_at(reader, at));
    }
    uint32_t name = mlir_past_results(reader, at);
    if (!name)
        return starts_generic_name(reader, at) && is_space(char_at(reader, at - 1)) &&
               has_dialect(word_at(reader, at + 1));
    return starts_generic_name(reader, name) ||
           (starts_bare_name(reader, name) && has_dialect(word_at(reader, name)));
}

bool mlir_starts_alias(const IrReader *reader, uint32_t at) {
    return (char_at(reader, at) == '#' || char_at(reader, at) == '!') &&
           char_at(reader, past_blanks(reader, past_name(reader, at + 1))) == '=';
}

bool mlir_opens_region(const IrReader *reader, uint32_t at) {
    if (str_is(word_before(reader, before_spaces(reader, at)), "attributes")) return false;
    uint32_t first = mlir_past_trivia(reader, at + 1);
    bool is_on_new_line = str_find_char(text_between(reader, at, first), '\n') != STR_NONE;
    char c = char_at(reader, first);
    if (c == '}' || c == '\0') return is_on_new_line || c == '\0';
    if (c == '^' || reader_at_elision(reader, first)) return true;
    if (!starts_bare_name(reader, first)) return mlir_may_start_operation(reader, first);

    Str word = word_at(reader, first);
    char next = char_at(reader, mlir_past_trivia(reader, first + (uint32_t)word.size));
    if (next == '=' || next == ',') return false;
    /* A lone word is a unit attribute or a terminator. */
    if (next == '}')
        return is_on_new_line || str_ends_with(word, "return") || str_ends_with(word, "yield") ||
               str_ends_with(word, "terminator");
    return is_on_new_line || has_dialect(word) || needs_no_dialect(word);
}

/* Whether a word at the start of a line is a clause of the operation above. */
static bool starts_clause(const IrReader *reader, uint32_t at) {
    Str word = word_at(reader, at);
    if (has_dialect(word) || needs_no_dialect(word)) return false;
    char next = char_at(reader, past_blanks(reader, at + (uint32_t)word.size));
    return next == '=' || next == '(' || next == '{' ||
           word_matches(word, "case else to step in into from with attributes");
}

bool mlir_continues(const IrReader *reader, const IrBrackets *brackets, uint32_t last) {
    uint32_t next = mlir_past_trivia(reader, reader->at);
    char c = char_at(reader, next), bracket = innermost_bracket(reader, brackets);
    if (c == '}') return bracket == '{' || bracket == '<';
    if (c == '\0' || reader_at_elision(reader, next) || mlir_must_start_operation(reader, next))
        return false;
    if (bracket) return true;

    Str before = str_take(reader->program->text, last), after = text_from(reader, next);
    if (str_ends_with(before, ",") || str_ends_with(before, ":") || str_ends_with(before, "=") ||
        str_ends_with(before, "->"))
        return true;
    if (starts_bare_name(reader, next)) return starts_clause(reader, next);
    if (c == '%' || c == '"') return !mlir_may_start_operation(reader, next);
    if (c == '#' || c == '!') return !mlir_starts_alias(reader, next);
    if (c == '{') return !str_starts_with(after, "{-#");
    return strchr("([<:,@", c) || str_starts_with(after, "->") || str_starts_with(after, "= ");
}

void mlir_pass_comment(IrReader *reader) {
    uint32_t start = reader->at;
    reader->at = past_line(reader, start);
    reader_mark(reader, IR_MARK_NOISE, start, before_spaces(reader, reader->at), 0);
}

void mlir_mark_location(IrReader *reader, uint32_t start, uint32_t end) {
    while (char_at(reader, start - 1) == ' ' && char_at(reader, start - 2) != '\n') start--;
    reader_mark(reader, IR_MARK_LOCATION, start, reader->at = end, 0);
}

/* Passes the `<KEY>` at the cursor, if that is all that the brackets hold. */
static void pass_resource_key(IrReader *reader) {
    uint32_t key = past_blanks(reader, reader->at + 1), end = mlir_past_name(reader, key - 1);
    uint32_t close = past_blanks(reader, end);
    if (end == key || char_at(reader, close) != '>') return;
    reader_mark_reference(reader, IR_REFERS_TO_RESOURCE, key, end);
    reader->at = close + 1;
}

/* Passes the `[NUMBER]` of `distinct[NUMBER]<…>`. */
static void pass_distinct_number(IrReader *reader) {
    uint32_t start = reader->at + 1, end = past_digits(reader, start);
    uint64_t number;
    if (char_at(reader, end) != ']' || !str_to_decimal(text_between(reader, start, end), &number))
        return;
    reader_mark(reader, IR_MARK_DISTINCT, start, end, (IrId)number);
    reader->at = end + 1;
}

static void pass_word(IrReader *reader) {
    uint32_t start = reader->at;
    Str word = text_between(reader, start, reader->at = past_word(reader, start));
    if (peek(reader) == '<' && str_is(word, "dense_resource")) {
        pass_resource_key(reader);
    } else if (peek(reader) == '[' && str_is(word, "distinct")) {
        pass_distinct_number(reader);
    } else if (peek(reader) == '(' && str_is(word, "loc")) {
        uint32_t end = mlir_past_location(reader, start);
        if (end != start) mlir_mark_location(reader, start, end);
    }
}

/* Passes a `#name` or `!name`, and marks it if it is an alias. A name with a dot or a `<…>` body is
 * a dialect's instead, and such an attribute may refer to a resource. */
static void pass_alias(IrReader *reader) {
    uint32_t start = reader->at;
    reader->at = past_name(reader, start + 1);
    reader->at -= str_starts_with(text_from(reader, reader->at - 1), "->");
    Str name = text_between(reader, start + 1, reader->at);
    if (peek(reader) != '<' && name.size && !has_dialect(name))
        reader_mark_reference(reader, IR_REFERS_TO_ALIAS, start, reader->at);
    else if (peek(reader) == '<' && reader->text[start] == '#') pass_resource_key(reader);
}

void mlir_pass_symbol(IrReader *reader) {
    uint32_t start = reader->at;
    reader->at = mlir_past_name(reader, start);
    while (str_starts_with(text_from(reader, reader->at), "::@"))
        reader->at = mlir_past_name(reader, reader->at + 2);
    reader_mark_reference(reader, IR_REFERS_TO_SYMBOL, start, reader->at);
}

static bool pass_pretty_location(IrReader *reader, const IrBrackets *brackets) {
    uint32_t end =
        mlir_past_pretty_location(reader, reader->at, innermost_bracket(reader, brackets));
    if (end) mlir_mark_location(reader, reader->at, end);
    return end != 0;
}

void mlir_pass_token(IrReader *reader, IrBrackets *brackets) {
    if (reader->program->has_pretty_locations && pass_pretty_location(reader, brackets)) return;
    char c = peek(reader), next = char_at(reader, reader->at + 1);
    bool is_less_than =
        c == '<' && (next == '=' || (next == ' ' && char_at(reader, reader->at - 1) == ' '));
    if (is_word_char(c)) pass_word(reader);
    else if (c == '"') reader_pass_string(reader);
    else if (c == '#' || c == '!') pass_alias(reader);
    else if (c == '@') mlir_pass_symbol(reader);
    else if (c == '/' && next == '/') mlir_pass_comment(reader);
    else if (c == '-' && next == '>') reader->at += 2;
    else if (c == '(' || c == '[' || c == '{' || (c == '<' && !is_less_than))
        reader_open_bracket(reader, brackets);
    else if ((c != ')' && c != ']' && c != '}' && c != '>') ||
             !reader_close_bracket(reader, brackets))
        reader->at++;
}
