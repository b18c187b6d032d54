#include "inputs/toolchains/citation.h"

bool citation_take(Str *text, Citation *citation) {
    for (size_t at = 1; at < text->size; at++) {
        if (text->data[at] != ':') continue;
        Str rest = str_skip(*text, at + 1);
        uint64_t line, column;
        if (!str_consume_decimal(&rest, &line) || !str_consume(&rest, ":") ||
            !str_consume_decimal(&rest, &column))
            continue;
        *citation = (Citation){str_take(*text, at), (uint32_t)line, (uint32_t)column};
        *text = rest;
        return true;
    }
    return false;
}
