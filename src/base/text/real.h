/* Floating-point numbers as text. */
#pragma once

#include "base/buffer.h"

/* With the fewest digits that read back as the same double, or float if `is_single`, and with a
 * point whatever the locale. */
void buffer_real(Buffer *out, double value, bool is_single);
