#include "inputs/toolchains/views/location.h"

bool printed_location_take(Str *text, PrintedLocation *location) {
    for (size_t at = 1; at < text->size; at++) {
        if (text->data[at] != ':') continue;
        Str rest = str_skip(*text, at + 1);
        uint64_t line, column;
        if (!str_consume_decimal(&rest, &line) || !str_consume(&rest, ":") ||
            !str_consume_decimal(&rest, &column))
            continue;
        *location = (PrintedLocation){str_take(*text, at), (uint32_t)line, (uint32_t)column};
        *text = rest;
        return true;
    }
    return false;
}
