#include "ir/model/lexical.h"

const bool ir_word_chars[256] = {
    ['0' ... '9'] = true, ['A' ... 'Z'] = true, ['a' ... 'z'] = true,
    ['_'] = true,         ['.'] = true,         ['$'] = true,
};

/* Paddle escapes quotes but not backslashes, so `\"` may end a string. It does if what follows
 * could only be the rest of the operation. */
static bool ends_paddle_string(Str rest) {
    while (str_consume(&rest, "]")) {
    }
    if (str_consume(&rest, "}"))
        return rest.size == 0 || rest.data[0] == '\n' || str_starts_with(rest, " :") ||
               str_starts_with(rest, " ->");
    if (!str_consume(&rest, ",")) return false;
    if (str_consume(&rest, "\"")) return rest.size && !strchr(",]}", rest.data[0]);
    size_t key = 0;
    while (key < rest.size && is_word_char(rest.data[key])) key++;
    return key && str_starts_with(str_skip(rest, key), ":");
}

size_t ir_string_size(Str text, IrForm form) {
    for (size_t at = 1; at < text.size && text.data[at] != '\n'; at++) {
        if (text.data[at] == '"') return at + 1;
        if (text.data[at] != '\\' || at + 1 == text.size) continue;
        char next = text.data[at + 1];
        if (form == STRATA_IR_MLIR) at += next != '\n';
        else if (ir_is_paddle(form))
            at += next == '"' && !ends_paddle_string(str_skip(text, at + 2));
    }
    return 0;
}
