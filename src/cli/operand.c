#include "cli/operand.h"

#include "base/system/file.h"
#include "base/text/encoding.h"

#include <unistd.h>

bool operand_is_input(const char *operand) {
    return strcmp(operand, "-") == 0;
}

bool operand_read(const char *operand, size_t limit, Buffer *out, Error *error) {
    if (!operand_is_input(operand)) return text_read_file(operand, limit, out, error);
    return file_read_descriptor(STDIN_FILENO, "standard input", limit, out, error) &&
           text_check_encoding(buffer_view(out), "standard input", error);
}
