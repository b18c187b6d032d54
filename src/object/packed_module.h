/* Kernel modules as they are installed: NAME.ko.xz, NAME.ko.zst or NAME.ko.gz. */
#pragma once

#include "base/text/path.h"
#include "codec/packed.h"

/* `head` is the start of the file. object_file_create opens such a file as what it holds. */
static inline bool is_packed_module(const char *path, Str head) {
    return str_contains(path_name(str_of(path)), ".ko.") && is_packed_file(head);
}
