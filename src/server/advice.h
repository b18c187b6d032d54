/* The library's messages advise in the command line's terms. This puts them in the page's. */
#pragma once

#include "base/buffer.h"

void advice_append(Buffer *out, Str message);
/* As json_put_text. */
void advice_put_json(Buffer *out, const char *key, const char *message);
