/* A folder that stands for the root of the file system, in which some files are replaced or hidden.
 * All else in it is a symbolic link to the real thing, so that a compiler finds generated files,
 * other projects and the build's folder where it expects them, and little is copied.
 *
 * A folder of the mirror starts as one link to the real folder. Opening it makes it a folder of
 * links, so that `..` leads back into the mirror from there. For one thread. */
#pragma once

#include "base/arena.h"
#include "base/map.h"
#include "base/system/temporary.h"

typedef struct {
    const char *root; /* absolute, with no slash at its end */
    StrMap hidden;    /* real paths that it lacks; fill this in before opening any folder */
    StrMap filled;    /* the real paths of the folders that are open */
    int lock;         /* a descriptor of the cache's folder that holds it, or -1 */
    TemporaryFolder temporary;
    Arena arena;
} Mirror;

/* Makes an empty one, into which the caller writes the replaced files before anything else. Where
 * it can, it has the same root each time for the same `name`, so that compiles in it are found in
 * the cache again. Deinit it either way, which removes it. */
bool mirror_init(Mirror *mirror, Str name, Error *error);
void mirror_deinit(Mirror *mirror);

/* Opens a folder and those on the way to it, through any links. It need not exist. */
bool mirror_open(Mirror *mirror, Str folder, Error *error);
/* Gives other content to a file whose folder is open, and has no links in its path. */
bool mirror_replace(Mirror *mirror, const char *path, Str content, Error *error);

/* Where an absolute path is in the mirror. NULL when memory runs out. */
const char *mirror_path(const Mirror *mirror, Arena *arena, Str path);
