#include "base/temporary.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#define NAME_PATTERN "/strata-XXXXXX"
#define OPEN_FOLDERS 8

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

static int remove_one(const char *path, const struct stat *status, int type, struct FTW *place) {
    (void)status, (void)type, (void)place;
    remove(path);
    return 0;
}

void temporary_folder_deinit(TemporaryFolder *folder) {
    if (folder->path)
        nftw(folder->path, remove_one, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
    free(folder->path);
    folder->path = NULL;
}
