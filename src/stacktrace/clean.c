#include "stacktrace/clean.h"

#include "base/text/encoding.h"
#include "base/text/source.h"
#include "stacktrace/formats/scan.h"

/* Whether a backslash after `before` is the first of a path such as C:\Windows\ntdll.dll. */
static bool starts_windows_path(Str before, Str rest) {
    if (!drop_last(&before, ":") || str_starts_with(rest, "\\\\")) return false;
    Str drive = take_last(&before, is_log_word_char);
    return drive.size == 1 && is_letter(*drive.data);
}

/* Takes one of JSON's escapes for an ASCII character. Docker writes even < and > so. */
static bool consume_escape(Str *text, char *character) {
    static const char letters[] = "nrt\"/", meanings[] = "\n\r\t\"/";
    Str rest = *text;
    uint64_t code;
    if (!str_consume(&rest, "\\") || !rest.size || !*rest.data) return false;
    const char *letter = strchr(letters, *rest.data);
    if (letter) {
        *character = meanings[letter - letters];
        *text = str_skip(rest, 1);
        return true;
    }
    if (!str_starts_with(rest, "u00") || rest.size < 5 ||
        !str_to_address((Str){rest.data + 1, 4}, &code) || code >= 0x80)
        return false;
    *character = (char)code;
    *text = str_skip(rest, 5);
    return true;
}

static void append_character(Buffer *out, char character) {
    if (character == '\t') buffer_repeat(out, ' ', TAB_WIDTH - out->size % TAB_WIDTH);
    else if (character) buffer_char(out, character == '\r' ? '\n' : character);
}

static void append_cleaned(Buffer *out, Str text) {
    static const bool may_be_special[256] = {
        [0 ... ' ' - 1] = true, ['#'] = true, ['\\'] = true, [0xc2] = true};
    for (bool has_escapes = true; text.size;) {
        size_t plain = 0;
        while (plain < text.size && !may_be_special[(uint8_t)text.data[plain]]) plain++;
        buffer_bytes(out, text.data, plain);
        text = str_skip(text, plain);
        if (str_starts_with(text, "\\") && starts_windows_path(buffer_view(out), text))
            has_escapes = false;
        char character = '\0';
        if (str_consume(&text, "\033[") || str_consume(&text, "#033[") ||
            str_consume(&text, "\\u001b["))
            text = text_skip_control_sequence(text);
        else if (str_consume(&text, "\033(B")) continue; /* part of `tput sgr0` */
        else if (str_consume(&text, "#012") || (has_escapes && str_consume(&text, "\\r\\n")))
            character = '\n';
        else if (str_consume(&text, "#011")) character = '\t';
        else if (str_consume(&text, "\\\\")) character = '\\';
        else if (str_consume(&text, "\u00a0")) character = ' ';
        else if (text.size && !(has_escapes && consume_escape(&text, &character))) {
            character = *text.data;
            text = str_skip(text, 1);
        }
        append_character(out, character);
    }
}

/* Finds the message in a JSON record, as Docker, journalctl and most loggers name it. */
static bool find_message(Str record, Str *message) {
    static const char *const keys[] = {"\"log\":", "\"MESSAGE\":", "\"message\":", "\"msg\":"};
    if (!has_marker(record, "{\"")) return false;
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        Str rest = record, before;
        if (!seek_marker(record, &rest, keys[i], &before)) continue;
        rest = str_trim_left(rest);
        if (!str_consume(&rest, "\"")) continue;
        size_t size = 0;
        while (size < rest.size && rest.data[size] != '"') size += rest.data[size] == '\\' ? 2 : 1;
        *message = str_take(rest, size);
        return true;
    }
    return false;
}

/* A record's other members would come between a heading and its frame, so they are dropped unless
 * they may hold a trace of their own. */
static void append_other_members(Buffer *out, Str members) {
    if (!has_marker(members, "0x") && !has_marker(members, "\\n")) return;
    buffer_char(out, '\n');
    append_cleaned(out, members);
}

void clean_log_line(Str text, Buffer *out) {
    text = str_skip_bom(text);
    Str message;
    if (!find_message(text, &message)) {
        append_cleaned(out, text);
        return;
    }
    Str before = str_between(text.data, message.data);
    Str after = str_skip(text, before.size + message.size);
    if (drop_last(&message, "\\n")) drop_last(&message, "\\r");
    append_cleaned(out, message);
    append_other_members(out, before);
    append_other_members(out, after);
}
