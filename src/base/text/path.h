/* Paths as text; nothing here touches the disk. */
#pragma once

#include "base/arena.h"

static inline bool path_is_absolute(Str path) {
    return path.size && path.data[0] == '/';
}

/* Whether it is like C:\a.c, \\host\a.c or ..\a.c, as in debug information from Windows. */
bool path_is_of_windows(Str path);
/* Whether `part` stands at an offset in a path. One of Windows matches in either case, and with
 * either slash. */
bool path_has_at(Str path, size_t at, Str part);

/* What follows the last slash. */
Str path_name(Str path);
/* What precedes it: "." if there is none, "/" for a name in the root. */
Str path_folder(Str path);
/* From the name's last dot, or empty. */
Str path_extension(Str path);
/* Where the path ends in a text that starts with PATH:LINE or PATH:LINE:COLUMN, or STR_NONE. A path
 * may have such numbers of its own, as run-12:30:00/a.c has, but then more of it follows them. */
size_t path_find_line_colon(Str text);

/* `path` if it is absolute or `folder` is empty, else the two joined. NULL when memory runs out. */
char *path_join(Arena *arena, Str folder, Str path);
/* Removes doubled slashes, "." and, with the name before it, "..". */
void path_normalize(char *path);
/* Whether a source file is the system's or a standard library's, and not the user's own. */
bool path_is_system_source(Str path);
/* Whether it is in Rust's standard library, which is one of those. */
bool path_is_rust_library(Str path);
/* Whether `suffix` is the whole of `path`, or its last components. */
bool path_ends_with(Str path, Str suffix);
/* The last components of a path that fit in `size` bytes, or at least its name, to follow `…/`. */
Str path_tail(Str path, size_t size);
/* `path` as seen from `folder` if it lies within that; else all of it. */
Str path_from_folder(Str path, Str folder);
