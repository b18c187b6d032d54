#include "base/text/encoding.h"

#include "base/system/file.h"

#include <fcntl.h>
#include <unistd.h>

#define HEAD_SIZE 8

/* Whether every other byte is NUL, as when ASCII is saved as UTF-16 with no byte-order mark. */
static bool alternates_with_nul(Str head) {
    for (size_t i = 1; i < head.size; i++)
        if (!head.data[i] == !head.data[i - 1]) return false;
    return head.size >= 4;
}

bool text_check_encoding(Str head, const char *name, Error *error) {
    Str four = str_take(head, 4);
    bool is_utf32 = str_equal(four, STR("\xff\xfe\0\0")) || str_equal(four, STR("\0\0\xfe\xff"));
    bool is_utf16 = str_starts_with(head, "\xff\xfe") || str_starts_with(head, "\xfe\xff") ||
                    alternates_with_nul(str_take(head, HEAD_SIZE));
    return (!is_utf16 && !is_utf32) ||
           FAIL(error, STRATA_BAD_INPUT, "%s: is UTF-%d; save it as UTF-8", name,
                is_utf32 ? 32 : 16);
}

bool text_check_file(const char *path, Error *error) {
    /* Reading from a pipe would take the bytes from its real reader. */
    int descriptor = file_is_regular(path) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (descriptor < 0) return true;
    char head[HEAD_SIZE];
    ssize_t size = read(descriptor, head, sizeof head);
    close(descriptor);
    return size <= 0 || text_check_encoding((Str){head, (size_t)size}, path, error);
}

bool text_read_file(const char *path, size_t limit, Buffer *out, Error *error) {
    size_t start = out->size;
    return file_read(path, limit, out, error) &&
           text_check_encoding(str_skip(buffer_view(out), start), path, error);
}

Str text_skip_control_sequence(Str text) {
    while (text.size && *text.data >= ' ' && *text.data < '@') text = str_skip(text, 1);
    return str_skip(text, 1);
}
