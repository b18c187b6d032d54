/* What ninja knows of the files in its build folders. CMake, Meson and GN all build with it. */
#pragma once

#include "inputs/project/built/record.h"

#include <pthread.h>

/* The build folders that have been read. Safe on any thread. */
typedef struct {
    pthread_mutex_t lock;
    struct NinjaFolder *first;
} NinjaFolders;

void ninja_folders_init(NinjaFolders *folders);
void ninja_folders_deinit(NinjaFolders *folders);

/* In these two, running out of memory marks the arena. */

/* Fills in a zeroed record for `output`, a normal path, which is now as `identity` says. False
 * unless `folder` has a build.ninja that makes it. */
bool ninja_describe(NinjaFolders *folders, const char *folder, const char *output,
                    FileIdentity identity, OutputRecord *record, Arena *arena);
/* Visits each object or archive that goes into another file. False if there is no build.ninja. */
bool ninja_visit_links(NinjaFolders *folders, const char *folder, LinkVisitor *visit, void *context,
                       Arena *arena);
