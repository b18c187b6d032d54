#include "base/system/temporary.h"

#include "base/system/folder.h"

#include <limits.h>
#include <stdlib.h>

#define NAME_PATTERN "/strata-XXXXXX"

bool temporary_folder_init(TemporaryFolder *folder, Error *error) {
    folder->path = NULL;
    const char *parent = getenv("TMPDIR");
    if (!parent || !*parent) parent = "/tmp";
    char *path = malloc(PATH_MAX + sizeof NAME_PATTERN);
    if (!path) return FAIL_NO_MEMORY(error);
    if (realpath(parent, path)) {
        memcpy(path + strlen(path), NAME_PATTERN, sizeof NAME_PATTERN);
        folder->path = mkdtemp(path);
    }
    if (folder->path) return true;
    error_set_errno(error, parent);
    error_prefix(error, "can't make a temporary folder");
    free(path);
    return false;
}

void temporary_folder_deinit(TemporaryFolder *folder) {
    if (folder->path) folder_remove(folder->path);
    free(folder->path);
    folder->path = NULL;
}
