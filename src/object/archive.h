/* The members of an `ar` archive: a static library, or Rust's rlib. It reads the forms of GNU and
 * System V (thin ones too), BSD and Windows. */
#pragma once

#include "base/error.h"

typedef struct {
    Str name;         /* in a thin archive, a path from the archive's folder */
    Str bytes;        /* empty in a thin archive */
    bool is_external; /* it is a thin archive's, in a file of its own */
} ArchiveMember;

typedef struct {
    Str rest, long_names;
    bool is_thin;
    const char *damage; /* why reading stopped early, or NULL */
} ArchiveReader;

bool archive_has_magic(Str content);
/* `content` has the magic. */
ArchiveReader archive_reader(Str content);
/* Passes over the archive's own tables. False at the end, and at damage. */
bool archive_next(ArchiveReader *reader, ArchiveMember *member);
