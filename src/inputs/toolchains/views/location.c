#include "inputs/toolchains/views/location.h"

#include "base/text/path.h"

bool printed_location_take(Str *text, PrintedLocation *location) {
    for (Str rest = *text; rest.size;) {
        size_t colon = path_find_line_colon(rest);
        if (colon == STR_NONE) break;
        Str file = str_between(text->data, rest.data + colon);
        rest = str_skip(rest, colon + 1);
        uint64_t line, column;
        if (!str_consume_decimal(&rest, &line) || !str_consume(&rest, ":") ||
            !str_consume_decimal(&rest, &column))
            continue;
        *location = (PrintedLocation){file, (uint32_t)line, (uint32_t)column};
        *text = rest;
        return true;
    }
    return false;
}
