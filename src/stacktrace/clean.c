#include "stacktrace/clean.h"

#include "base/source.h"
#include "base/text.h"

/* Whether the backslash that starts `rest` is the first of a path such as C:\Windows\ntdll.dll. */
static bool starts_windows_path(Str before, Str rest) {
    if (before.size < 2 || !str_ends_with(before, ":") || str_starts_with(rest, "\\\\"))
        return false;
    char drive = before.data[before.size - 2];
    return drive >= 'A' && drive <= 'Z' &&
           (before.size == 2 || !is_letter(before.data[before.size - 3]));
}

void clean_log_line(Str text, Buffer *out) {
    static const bool may_be_special[256] = {
        [0 ... ' ' - 1] = true, ['#'] = true, ['\\'] = true, [0xc2] = true};
    bool has_escapes = true;
    for (text = str_skip_bom(text); text.size;) {
        size_t plain = 0;
        while (plain < text.size && !may_be_special[(uint8_t)text.data[plain]]) plain++;
        buffer_bytes(out, text.data, plain);
        text = str_skip(text, plain);
        if (str_starts_with(text, "\\") && starts_windows_path(buffer_view(out), text))
            has_escapes = false;
        if (str_consume(&text, "\033[") || str_consume(&text, "#033[") ||
            str_consume(&text, "\\u001b["))
            text = text_skip_control_sequence(text);
        else if (str_consume(&text, "\033(B")) continue; /* part of `tput sgr0` */
        else if (str_consume(&text, "#012") || (has_escapes && str_consume(&text, "\\n")) ||
                 (has_escapes && str_consume(&text, "\\r\\n")) || str_consume(&text, "\r"))
            buffer_char(out, '\n');
        else if (str_consume(&text, "\t") || str_consume(&text, "#011") ||
                 (has_escapes && str_consume(&text, "\\t")))
            buffer_repeat(out, ' ', TAB_WIDTH - out->size % TAB_WIDTH);
        else if (str_consume(&text, "\\\\")) buffer_char(out, '\\');
        else if (str_consume(&text, "\u00a0")) buffer_char(out, ' ');
        else if (text.size) {
            if (*text.data) buffer_char(out, *text.data);
            text = str_skip(text, 1);
        }
    }
}
