#include "ir/read/clean.h"

#include "base/text/encoding.h"
#include "ir/model/lexical.h"

#define CONTROL_SEQUENCE "\033["
#define NO_BREAK_SPACE "\xc2\xa0"
/* A prefix with this many words is too particular to match by accident. */
#define WORDS_IN_LONG_PREFIX 4
#define GLOG_PREFIX "I0101 00:00:00.000000 1 a.cc:1]"

bool ir_may_have_decoration(Str text) {
    return str_find_char(text, CONTROL_SEQUENCE[0]) != STR_NONE ||
           str_find_char(text, NO_BREAK_SPACE[0]) != STR_NONE;
}

/* Dropping colours harms no IR, which escapes any ESC of its own. */
Str ir_remove_decoration(char *text, size_t size) {
    char *out = text;
    bool is_in_string = false;
    for (Str rest = {text, size}; rest.size;) {
        char c = rest.data[0];
        if (str_consume(&rest, CONTROL_SEQUENCE)) {
            rest = text_skip_control_sequence(rest);
        } else if (!is_in_string && str_consume(&rest, NO_BREAK_SPACE)) {
            *out++ = ' ';
        } else {
            is_in_string = c != '\n' && is_in_string != (c == '"');
            *out++ = c;
            rest = str_skip(rest, 1);
        }
    }
    return str_between(text, out);
}

static bool is_in_prefix_word(char c) {
    return is_word_char(c) || c == '-' || c == '/';
}

static bool has_digit(Str word) {
    for (size_t i = 0; i < word.size; i++)
        if (is_digit(word.data[i])) return true;
    return false;
}

static bool consume_prefix(Str *line, Str prefix) {
    Str rest = str_trim_left(*line);
    size_t words = 0;
    bool words_differ = false;
    while (prefix.size) {
        if (is_space(prefix.data[0])) {
            prefix = str_trim_left(prefix);
            rest = str_trim_left(rest);
        } else if (is_in_prefix_word(prefix.data[0])) {
            Str wanted = take_while(&prefix, is_in_prefix_word);
            Str found = take_while(&rest, is_in_prefix_word);
            if (found.size == 0) return false;
            words++;
            words_differ |= !str_equal(wanted, found) && !(has_digit(wanted) && has_digit(found));
        } else {
            if (rest.size == 0 || rest.data[0] != prefix.data[0]) return false;
            prefix = str_skip(prefix, 1);
            rest = str_skip(rest, 1);
        }
    }
    if (words_differ && words < WORDS_IN_LONG_PREFIX) return false;
    str_consume(&rest, " ");
    *line = rest;
    return true;
}

Str ir_strip_prefix(Str line, Str prefix) {
    if (prefix.size) consume_prefix(&line, prefix);
    if (line.size > 1 && is_digit(line.data[1]) && is_letter(line.data[0]))
        consume_prefix(&line, STR(GLOG_PREFIX));
    return line;
}
