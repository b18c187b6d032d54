/* Users' source files, each read once, and shown a line at a time. A zeroed SourceFiles is empty.
 * For one thread at a time. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "base/map.h"

#define SOURCE_MAX_SIZE (256 * MIB)
#define TAB_WIDTH 8

typedef struct {
    StrMap files;
    Arena arena; /* `failed` is set if a file seemed missing because memory ran out */
} SourceFiles;

void source_files_deinit(SourceFiles *sources);

/* The line numbered from 1, as a compiler counts: LF, CRLF and CR each end one, and a byte-order
 * mark is no part of the first. It lasts as long as `sources`. False if there is no such line, or
 * `path` is not a readable regular file within the limit. */
bool source_line(SourceFiles *sources, const char *path, uint32_t number, Str *line);

/* Appends text as escape_terminal does, but with tabs as spaces. It starts at `column`, and the
 * result is the column after it. */
size_t source_append_shown(Buffer *out, Str text, size_t column);
/* How many columns text takes, at one for each character. */
size_t text_width(Str text);
