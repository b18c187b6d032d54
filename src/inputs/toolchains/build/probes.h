/* Signs in a source that its code depends on a file which no compiler lists: a header that
 * `__has_include` did not find, or one that the assembler reads. */
#pragma once

#include "base/str.h"

/* Takes `text` past its next `__has_include (<a.h>)`, and gives the a.h. False at the end. */
static inline bool next_probed_name(Str *text, Str *name) {
    for (size_t at; (at = str_find(*text, STR("__has_include"))) != STR_NONE;) {
        *text = str_skip(*text, at);
        Str operand = str_cut(text, ')');
        str_cut(&operand, '(');
        operand = str_trim(operand);
        if (operand.size <= 2 || !strchr("<\"", operand.data[0])) continue;
        *name = (Str){operand.data + 1, operand.size - 2};
        return true;
    }
    return false;
}

/* Whether a source has the assembler read another file, by .incbin or .include. A macro may supply
 * the name, so there is no telling which file. */
static inline bool has_assembler_read(Str content) {
    return str_contains(content, ".incbin") || str_contains(content, ".include \\\"");
}
