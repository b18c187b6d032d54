#include "base/system/installed.h"

#include "base/system/process.h"

#include <limits.h>
#include <stdio.h>

/* Debian installs versions side by side as clang-14, clang-22 and so on. */
#define NEWEST_VERSION 40
#define OLDEST_VERSION 10

static bool is_installed(const char *name, Arena *arena) {
    Buffer path = {0};
    bool found = process_find_program(name, &path);
    arena->failed |= path.failed;
    buffer_deinit(&path);
    return found;
}

const char *program_find_newest(const char *name, Arena *arena) {
    for (int version = NEWEST_VERSION; !arena->failed && version >= OLDEST_VERSION; version--) {
        char versioned[PATH_MAX];
        snprintf(versioned, sizeof versioned, "%s-%d", name, version);
        if (is_installed(versioned, arena)) return arena_text(arena, str_of(versioned));
    }
    return NULL;
}

const char *program_find(const char *name, Arena *arena) {
    return is_installed(name, arena) ? name : program_find_newest(name, arena);
}
