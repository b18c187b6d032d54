#include "render/place.h"

#include "base/text/escape.h"
#include "base/text/path.h"

void place_append(Buffer *out, const char *file, uint32_t line, const char *folder, size_t width) {
    if (!file) return;
    Str whole = path_from_folder(str_of(file), str_of(folder)), path = path_tail(whole, width);
    if (path.size < whole.size) buffer_puts(out, "…/");
    escape_terminal(out, path);
    if (!line) return;
    buffer_char(out, ':');
    buffer_decimal(out, line);
}
