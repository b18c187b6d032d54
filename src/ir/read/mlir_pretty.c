/* Locations as --mlir-pretty-debuginfo prints them, with no `loc(…)` around them:
 *
 *     location: single {["\n"] " at " single}
 *     single:   FILE ":" LINE ":" COLUMN [" to " [LINE] ":" COLUMN] | "[unknown]" | "#loc" [NUMBER]
 *             | STRING ["(" location ")"] | ["<" attribute ">"] "[" location {", " location} "]"
 *
 * MLIR can't read that back, since a location looks like any other attribute. But in such a text
 * one ends every operation and every argument of a block, so its place tells it. */
#include "ir/read/mlir_syntax.h"

/* How many lines at each end of a text are searched for a location. */
#define SAMPLE_LINES 32
#define LONGEST_FILE_NAME 4096
#define DEEPEST_LOCATION 64

/* These return 0 if what starts at `at` is something else. */
static uint32_t past_location(const IrReader *reader, uint32_t at, bool has_spaces, unsigned depth);

static uint32_t past_colon_and_number(const IrReader *reader, uint32_t at) {
    bool fits = char_at(reader, at) == ':' && is_digit(char_at(reader, at + 1));
    return fits ? past_digits(reader, at + 1) : 0;
}

static uint32_t past_file_position(const IrReader *reader, uint32_t start, bool has_spaces) {
    if (strchr("%^@#!: ", char_at(reader, start))) return 0;
    for (uint32_t at = start; at - start < LONGEST_FILE_NAME; at++) {
        char c = char_at(reader, at);
        if (strchr("\n\",()[]{}", c) || (c == ' ' && !has_spaces)) break;
        uint32_t end = past_colon_and_number(reader, at);
        if (!end || !(end = past_colon_and_number(reader, end)) ||
            !strchr(" \n,)]", char_at(reader, end)))
            continue;
        if (!str_starts_with(text_from(reader, end), " to ")) return end;
        return MAX(end, past_colon_and_number(reader, past_digits(reader, end + 4)));
    }
    return 0;
}

static uint32_t past_alias(const IrReader *reader, uint32_t at) {
    if (!str_starts_with(text_from(reader, at), "#loc")) return 0;
    uint32_t end = past_digits(reader, at + 4);
    return end == past_name(reader, at + 1) ? end : 0;
}

static uint32_t past_fusion(const IrReader *reader, uint32_t at, unsigned depth) {
    if (char_at(reader, at) == '<') at = mlir_past_brackets(reader, at);
    if (char_at(reader, at) != '[') return 0;
    if (str_starts_with(text_from(reader, at), "[unknown]")) return at + strlen("[unknown]");
    do at = past_location(reader, past_blanks(reader, at + 1), true, depth + 1);
    while (at && char_at(reader, at) == ',');
    return at && char_at(reader, at) == ']' ? at + 1 : 0;
}

static uint32_t past_single(const IrReader *reader, uint32_t at, bool has_spaces, unsigned depth) {
    char c = char_at(reader, at);
    if (c == '#') return past_alias(reader, at);
    if (c == '"') {
        uint32_t end = mlir_past_name(reader, at - 1);
        if (char_at(reader, end) != '(') return end > at ? end : 0;
        end = past_location(reader, end + 1, true, depth + 1);
        return end && char_at(reader, end) == ')' ? end + 1 : 0;
    }
    uint32_t end = c == '<' || c == '[' ? past_fusion(reader, at, depth) : 0;
    return end ? end : past_file_position(reader, at, has_spaces); /* which may be <stdin> */
}

static uint32_t past_location(const IrReader *reader, uint32_t at, bool has_spaces,
                              unsigned depth) {
    uint32_t end = depth < DEEPEST_LOCATION ? past_single(reader, at, has_spaces, depth) : 0;
    while (end) {
        uint32_t word = past_spaces(reader, end);
        if (word == end || !str_starts_with(text_from(reader, word), "at ")) break;
        end = past_single(reader, word + 3, true, depth);
    }
    return end;
}

static bool ends_line(const IrReader *reader, uint32_t at) {
    at = past_blanks(reader, at);
    return strchr("\n", char_at(reader, at)) || mlir_starts_comment(reader, at);
}

/* Whether the location from `start` to `end` is an argument's:
 *
 *     argument: "%" NAME (":" type [attributes] location ("," | ")") | location " = ") */
static bool is_of_argument(const IrReader *reader, uint32_t start, uint32_t end) {
    bool has_type = strchr(",)", char_at(reader, end));
    if (!has_type && !str_starts_with(text_from(reader, end), " = ")) return false;
    uint32_t at = start;
    while (at && !strchr("%\n", reader->text[at])) at--;
    if (reader->text[at] != '%') return false;
    at = past_blanks(reader, mlir_past_name(reader, at));
    if (!has_type || char_at(reader, at) != ':') return !has_type && at == start;
    at = past_blanks(reader, mlir_past_type(reader, past_blanks(reader, at + 1)));
    if (char_at(reader, at) == '{') at = past_blanks(reader, mlir_past_brackets(reader, at));
    return at == start;
}

uint32_t mlir_past_pretty_location(const IrReader *reader, uint32_t at, char bracket) {
    if (char_at(reader, at - 1) != ' ' || (bracket && bracket != '(')) return 0;
    /* Where a file's name has spaces, it is not always clear where it starts. */
    bool starts_path = char_at(reader, at) == '/' && !mlir_starts_comment(reader, at);
    uint32_t end = bracket ? 0 : past_location(reader, at, starts_path, 0);
    if (end && ends_line(reader, end)) return end;
    end = past_location(reader, at, true, 0);
    return end && is_of_argument(reader, at, end) ? end : 0;
}

uint32_t mlir_past_pretty_line(const IrReader *reader, uint32_t at) {
    uint32_t end = past_location(reader, at, true, 0);
    return end && ends_line(reader, end) ? end : 0;
}

/* Whether a line surely ends in a pretty location. One that is only a quoted name does not count,
 * since an operation may end in a string. */
static bool shows_location(const IrReader *reader, Str line) {
    line = str_trim(str_take(line, str_find(line, STR("// "))));
    uint32_t start = (uint32_t)(line.data - reader->text), end = start + (uint32_t)line.size;
    uint32_t name_end = past_alias(reader, start);
    if (name_end && str_starts_with(text_from(reader, name_end), " = "))
        return !str_starts_with(text_from(reader, name_end), " = loc(") &&
               mlir_past_pretty_line(reader, name_end + 3);
    size_t space = str_find_last_char(line, ' ');
    if (space == STR_NONE) return false;
    uint32_t word = start + (uint32_t)space + 1;
    return str_ends_with(line, " [unknown]") ||
           (!is_digit(reader->text[word]) && past_file_position(reader, word, false) == end);
}

bool mlir_has_pretty_locations(const IrReader *reader) {
    Str rest = reader->program->text, line;
    for (int i = 0; i < SAMPLE_LINES && str_next_line(&rest, &line); i++)
        if (shows_location(reader, str_take(line, LONGEST_FILE_NAME))) return true;
    /* In a log, the last lines may be any tool's. */
    for (int i = 0; i < SAMPLE_LINES && rest.size && !reader->in_log; i++) {
        size_t start = str_find_last_char(rest, '\n') + 1;
        if (shows_location(reader, str_take(str_skip(rest, start), LONGEST_FILE_NAME))) return true;
        rest.size = start ? start - 1 : 0;
    }
    return false;
}
