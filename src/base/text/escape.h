/* Writes text from users' files so that it stays text, in JSON and on a terminal. */
#pragma once

#include "base/buffer.h"

/* A quoted JSON string. Bytes that are not UTF-8 become U+FFFD. */
void escape_json(Buffer *out, Str text);
/* The same, or `null` for NULL. */
void escape_json_or_null(Buffer *out, const char *text);

/* Control characters (C0, DEL and C1) and bytes that are not UTF-8 become `\xNN`. */
void escape_terminal(Buffer *out, Str text);
/* The same, but newlines and tabs pass, as a compiler's message needs. */
void escape_terminal_lines(Buffer *out, Str text);

/* One word of a shell's command, quoted if it needs to be. It has no control characters. */
void escape_shell(Buffer *out, Str word);
