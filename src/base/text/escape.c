#include "base/text/escape.h"

static bool is_printable_ascii(char c) {
    return c >= ' ' && c <= '~';
}

/* Moves the first `count` bytes of `text` to `out`. */
static void pass_through(Buffer *out, Str *text, size_t count) {
    buffer_bytes(out, text->data, count);
    *text = str_skip(*text, count);
}

static void escape_json_byte(Buffer *out, char c) {
    if (c == '"' || c == '\\') {
        buffer_char(out, '\\');
        buffer_char(out, c);
    } else if (c == '\n' || c == '\t') {
        buffer_puts(out, c == '\n' ? "\\n" : "\\t");
    } else {
        buffer_puts(out, "\\u");
        buffer_hex(out, (uint8_t)c < 0x80 ? (uint8_t)c : 0xfffd, 4);
    }
}

void escape_json(Buffer *out, Str text) {
    buffer_char(out, '"');
    while (text.size) {
        size_t plain = 0;
        while (plain < text.size && is_printable_ascii(text.data[plain]) &&
               text.data[plain] != '"' && text.data[plain] != '\\')
            plain++;
        pass_through(out, &text, plain);
        size_t sequence = utf8_sequence_size(text);
        if (sequence > 1) {
            pass_through(out, &text, sequence);
        } else if (text.size) {
            escape_json_byte(out, text.data[0]);
            text = str_skip(text, 1);
        }
    }
    buffer_char(out, '"');
}

void escape_json_or_null(Buffer *out, const char *text) {
    if (text) escape_json(out, str_of(text));
    else buffer_puts(out, "null");
}

static void escape_controls(Buffer *out, Str text, bool keep_layout) {
    while (text.size) {
        size_t plain = 0;
        while (plain < text.size && is_printable_ascii(text.data[plain])) plain++;
        pass_through(out, &text, plain);
        if (text.size == 0) break;

        uint8_t lead = (uint8_t)text.data[0];
        size_t sequence = utf8_sequence_size(text);
        bool is_c1 = sequence == 2 && lead == 0xc2 && (uint8_t)text.data[1] < 0xa0;
        if ((sequence > 1 && !is_c1) || (keep_layout && (lead == '\n' || lead == '\t'))) {
            pass_through(out, &text, sequence);
        } else {
            buffer_puts(out, "\\x");
            buffer_hex(out, lead, 2);
            text = str_skip(text, 1);
        }
    }
}

void escape_terminal(Buffer *out, Str text) {
    escape_controls(out, text, false);
}

void escape_terminal_lines(Buffer *out, Str text) {
    escape_controls(out, text, true);
}

void escape_shell(Buffer *out, Str word) {
    bool is_plain = word.size > 0;
    for (size_t i = 0; i < word.size; i++)
        is_plain &= is_letter(word.data[i]) || is_digit(word.data[i]) ||
                    (word.data[i] && strchr("_-+=.,:/@%", word.data[i]));
    if (is_plain && word.data[0] != '=') {
        buffer_str(out, word);
        return;
    }
    /* Only between $' and ' does a shell read \xNN as a byte. */
    size_t start = out->size;
    escape_terminal(out, word);
    bool has_controls = out->size - start != word.size;
    out->size = start;
    buffer_puts(out, has_controls ? "$'" : "'");
    for (size_t size; word.size; word = str_skip(word, size)) {
        size = MAX(utf8_sequence_size(word), 1);
        if (word.data[0] == '\'') buffer_puts(out, has_controls ? "\\'" : "'\\''");
        else if (word.data[0] == '\\' && has_controls) buffer_puts(out, "\\\\");
        else escape_terminal(out, str_take(word, size));
    }
    buffer_char(out, '\'');
}
