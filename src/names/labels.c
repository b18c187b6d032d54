/* Names as assembly text has them. */
#include "base/text/word_set.h"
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

static bool is_numbered(Str name, const char *stem) {
    return str_consume(&name, stem) && name.size && is_digit(name.data[0]);
}

/* What follows the format's prefix in the labels that LLVM makes. */
static bool is_llvm_label(Str name) {
    static const char *const stems[] = {"BB", "tmp", "CPI", "JTI", "PC", "loh", "exception"};
    for (size_t i = 0; i < COUNT_OF(stems); i++)
        if (is_numbered(name, stems[i])) return true;
    return is_numbered(name, "func_begin") || is_numbered(name, "func_end");
}

bool label_is_local(Str name) {
    str_consume(&name, "\"");
    if (name.size < 2 || is_digit(name.data[0])) return name.size && is_digit(name.data[0]);
    Str rest = str_skip(name, 1);
    switch (name.data[0]) {
    case '.': return rest.data[0] == 'L';
    case 'L':
    case 'l':
        /* Mach-O and 32-bit COFF: LBB0_1, L_.str, and L0$pb for the address of the code. AIX:
         * L..C0. */
        return is_llvm_label(rest) || word_matches(rest, "_.* _switch.table.* ___const.* ..*") ||
               (is_digit(rest.data[0]) && str_ends_with(rest, "$pb"));
    case '$':
        /* MIPS: $BB0_1 and $.str. Windows on 32-bit ARM: $MBB0_1. NVPTX: $L__BB0_1. */
        return is_llvm_label(rest) || word_matches(rest, ".str* L__* L_brx_*") ||
               (rest.data[0] == 'M' && is_llvm_label(str_skip(rest, 1)));
    default: return false;
    }
}
