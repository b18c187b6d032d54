/* Users' text files. They are read as UTF-8, and Windows' tools often save UTF-16, so every reader
 * of text refuses that here, in the same words. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

/* Fails with STRATA_BAD_INPUT if the text that starts with `head` is UTF-16 or UTF-32. It judges by
 * the bytes that it is given, however few, so a reader of a stream need not wait for more. */
bool text_check_encoding(Str head, const char *name, Error *error);
/* The same for a file that something else will read. One that can't be read passes. */
bool text_check_file(const char *path, Error *error);

/* As file_read, with that check. */
bool text_read_file(const char *path, size_t limit, Buffer *out, Error *error);

/* What follows a terminal's control sequence, such as a colour. `text` starts after its `ESC [`,
 * with the parameters and the final byte (ECMA-48, section 5.4). */
Str text_skip_control_sequence(Str text);
