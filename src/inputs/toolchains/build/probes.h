/* The headers that a source asks about with `__has_include`. No compiler lists one that it did not
 * find, though the code changes when it appears. */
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
