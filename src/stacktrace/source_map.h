/* Where source files are now, when that is not where they were compiled. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

typedef struct {
    Str from, to; /* folders, with no slash at the end */
} SourceMove;

typedef struct {
    SourceMove *moves;
    size_t count;
} SourceMap;

/* `rules` is NULL, or a list of "OLD=NEW" that ends in NULL. */
bool source_map_init(SourceMap *map, const char *const *rules, Arena *arena, Error *error);
/* `path` itself if no rule moves it, or memory runs out. */
const char *source_map_apply(const SourceMap *map, const char *path, Arena *arena);
