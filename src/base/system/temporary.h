/* A private folder under $TMPDIR or /tmp, for what a child process writes. */
#pragma once

#include "base/error.h"

typedef struct {
    char *path; /* absolute */
} TemporaryFolder;

bool temporary_folder_init(TemporaryFolder *folder, Error *error);
/* Removes the folder and all that is in it. Does nothing to a zeroed one. */
void temporary_folder_deinit(TemporaryFolder *folder);
