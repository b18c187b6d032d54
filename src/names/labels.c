/* Names as assembly text has them. */
#include "names/names.h"

/* Takes what follows a backslash: up to three octal digits, `x` and hexadecimal ones, or
 * a letter. */
static char take_escape(Str *text) {
    static const char letters[] = "bfnrt", controls[] = "\b\f\n\r\t";
    char first = text->data[0];
    int base = first == 'x' ? 16 : 8, value = 0;
    size_t size = first == 'x';
    for (; size < MIN(text->size, 3); size++) {
        int digit = hex_digit_value(text->data[size]);
        if (digit < 0 || digit >= base) break;
        value = value * base + digit;
    }
    *text = str_skip(*text, MAX(size, 1));
    if (size) return (char)value;
    const char *letter = memchr(letters, first, sizeof letters - 1);
    return (char)(letter ? controls[letter - letters] : first);
}

void name_append_unquoted(Buffer *out, Str text) {
    if (!str_consume(&text, "\"")) {
        buffer_str(out, text);
        return;
    }
    text.size -= str_ends_with(text, "\"");
    while (text.size) {
        buffer_str(out, str_cut(&text, '\\'));
        if (text.size) buffer_char(out, take_escape(&text));
    }
}

bool label_is_local(Str name) {
    if (name.size == 0 || to_lower(name.data[0]) != 'l')
        return str_starts_with(name, ".L") || (name.size && is_digit(name.data[0]));
    /* Mach-O's have no dot. */
    static const char *const numbered[] = {"Ltmp", "Lloh", "LBB", "LCPI", "lCPI", "LJTI", "lJTI"};
    for (size_t i = 0; i < COUNT_OF(numbered); i++)
        if (str_consume(&name, numbered[i])) return name.size && is_digit(name.data[0]);
    return str_starts_with(name, "Lfunc_") || str_starts_with(str_skip(name, 1), "_.");
}
