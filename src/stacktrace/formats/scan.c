#include "stacktrace/formats/scan.h"

#include "base/text/path.h"
#include "symbolize/by_name.h"

#include <limits.h>

/* Every line is searched for some twenty markers, and on so short a text memmem spends its time
 * setting up. This has memchr find one of the marker's less common characters. */
static size_t find_marker(Str text, const char *marker) {
    static const bool is_common[256] = {[' '] = true, ['0'] = true, ['a'] = true, ['e'] = true,
                                        ['i'] = true, ['n'] = true, ['o'] = true, ['s'] = true};
    size_t size = strlen(marker), rare = 0;
    while (rare + 1 < size && is_common[(uint8_t)marker[rare]]) rare++;
    for (size_t at = 0; at + size <= text.size; at++) {
        const char *found = memchr(text.data + at + rare, marker[rare], text.size - size - at + 1);
        if (!found) break;
        at = (size_t)(found - text.data) - rare;
        if (memcmp(text.data + at, marker, size) == 0) return at;
    }
    return STR_NONE;
}

bool has_marker(Str text, const char *marker) {
    return find_marker(text, marker) != STR_NONE;
}

bool seek_marker(Str line, Str *rest, const char *marker, Str *before) {
    size_t at = find_marker(*rest, marker);
    if (at == STR_NONE) return false;
    *before = str_between(line.data, rest->data + at);
    *rest = str_skip(*rest, at + strlen(marker));
    return true;
}

bool seek_frame_number(Str *s, const char **start, uint64_t *number) {
    for (Str before; seek_marker(*s, s, "#", &before);) {
        *start = s->data - 1;
        if (str_consume_decimal(s, number) && str_starts_with(*s, " ")) {
            *s = str_trim_left(*s);
            return true;
        }
    }
    return false;
}

Str take_first(Str *s, bool (*belongs)(char)) {
    size_t size = 0;
    while (size < s->size && belongs(s->data[size])) size++;
    Str taken = str_take(*s, size);
    *s = str_skip(*s, size);
    return taken;
}

Str take_last(Str *s, bool (*belongs)(char)) {
    size_t size = 0;
    while (size < MIN(s->size, PATH_MAX) && belongs(s->data[s->size - size - 1])) size++;
    Str taken = str_skip(*s, s->size - size);
    s->size -= size;
    return taken;
}

bool drop_last(Str *s, const char *suffix) {
    if (!str_ends_with(*s, suffix)) return false;
    s->size -= strlen(suffix);
    return true;
}

bool take_parenthesized(Str *s, Str *inside) {
    size_t depth = 1;
    for (size_t size = 0; size < MIN(s->size, PATH_MAX); size++) {
        char c = s->data[s->size - size - 1];
        if (c == ')') depth++;
        if (c != '(' || --depth) continue;
        *inside = str_skip(*s, s->size - size);
        s->size -= size + 1;
        return true;
    }
    return false;
}

bool take_last_number(Str *s, uint64_t *number) {
    return str_to_decimal(take_last(s, is_log_word_char), number);
}

bool is_log_word_char(char c) {
    return is_letter(c) || is_digit(c) || c == '_';
}

bool is_log_path_char(char c) {
    return !is_space(c) && !strchr("\"'`[]<>|", c);
}

bool is_hex_char(char c) {
    return hex_digit_value(c) >= 0;
}

bool starts_path(Str s) {
    return str_starts_with(s, "/") || str_starts_with(s, "./") || str_starts_with(s, "../");
}

static bool is_any_ignoring_case(Str word, const char *const *choices, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (word.size == strlen(choices[i]) &&
            str_find_ignoring_case(word, str_of(choices[i])) == 0)
            return true;
    return false;
}

bool is_windows_file(Str name) {
    static const char *const extensions[] = {".exe",  ".dll", ".sys", ".pyd",
                                             ".node", ".ocx", ".pdb"};
    return is_any_ignoring_case(path_extension(name), extensions, COUNT_OF(extensions));
}

bool consume_log_number(Str *s, uint64_t *value) {
    str_consume(s, "0x");
    return str_consume_hex(s, value);
}

LoggedBuild leading_build_id(Str s) {
    Str digits = take_first(&s, is_hex_char);
    return (LoggedBuild){.digits = is_build_id(digits) ? digits : (Str){0}};
}

bool ends_with_program_counter(Str before) {
    static const char *const labels[] = {"pc", "ip", "rip", "eip", "epc", "nip", "era"};
    while (drop_last(&before, " ") || drop_last(&before, ":") || drop_last(&before, "=")) continue;
    return is_any_ignoring_case(take_last(&before, is_log_word_char), labels, COUNT_OF(labels));
}

bool ends_with_line_number(Str line) {
    line = str_trim(line);
    return take_last(&line, is_digit).size && str_ends_with(line, ":");
}

Str take_architecture(Str *path) {
    Str rest = *path;
    Str word = take_last(&rest, is_log_word_char);
    bool is_architecture =
        str_starts_with(word, "arm") || str_starts_with(word, "x86_64") || str_is(word, "i386");
    if (!is_architecture || !drop_last(&rest, ":")) return (Str){0};
    *path = rest;
    return word;
}

LoggedModule module_at_path(Str path) {
    bool is_deleted = drop_last(&path, " (deleted)");
    return (LoggedModule){path, .is_deleted = is_deleted};
}

/* Nothing marks where a path starts: it is the last word, less any "label:" or "key=" before it. */
bool take_module(Str before, LoggedFrame *logged) {
    const char *end = before.data + before.size;
    Str word = take_last(&before, is_log_path_char);
    Str path = word;
    for (size_t i = word.size; i-- > 0;)
        if ((word.data[i] == ':' || word.data[i] == '=') && starts_path(str_skip(word, i + 1)))
            path = str_skip(word, i + 1);
    for (word = path; word.size && !starts_path(word) && drop_last(&before, " ");) {
        word = take_last(&before, is_log_path_char);
        if (end - word.data > PATH_MAX) break;
        if (starts_path(word)) logged->spaced_path = str_between(word.data, end);
    }
    logged->module.path = path;
    return path.size != 0;
}
