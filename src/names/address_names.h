/* The names that are made up for what has no symbol. Each is a prefix and an address in hex. */
#pragma once

#include "base/str.h"

#define UNNAMED_FUNCTION_PREFIX "sub_"
#define UNIDENTIFIED_CODE_PREFIX "unidentified_" /* code that lies in no known function */
#define UNNAMED_PLACE_PREFIX ".L0x"              /* anything else */

/* Whether `name` is one of these, and if so, for what address. */
static inline bool address_name_parse(Str name, uint64_t *address) {
    /* A program's own function may well be called sub_1 or sub_ab. */
    return (str_consume(&name, UNNAMED_FUNCTION_PREFIX) ||
            str_consume(&name, UNIDENTIFIED_CODE_PREFIX) ||
            str_consume(&name, UNNAMED_PLACE_PREFIX)) &&
           name.size >= 3 && str_consume_hex(&name, address) && name.size == 0;
}
