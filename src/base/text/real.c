#include "base/text/real.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>

void buffer_real(Buffer *out, double value, bool is_single) {
    char text[40];
    for (int digits = is_single ? FLT_DIG : DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        if (is_single ? strtof(text, NULL) == (float)value : strtod(text, NULL) == value) break;
    }
    char *comma = strchr(text, ',');
    if (comma) *comma = '.';
    buffer_puts(out, text);
}
