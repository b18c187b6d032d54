/* Whole files in and out. Errors read "PATH: cause". */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

/* Tells one version of a file from another: it changes when the file is written or replaced. */
typedef struct {
    uint64_t device, inode, size, modified_ns;
    uint64_t changed_ns; /* ctime, which `cp -p` can't set back as it does mtime */
} FileIdentity;

bool file_identify(const char *path, FileIdentity *identity);

static inline bool file_identity_equal(FileIdentity a, FileIdentity b) {
    return memcmp(&a, &b, sizeof a) == 0;
}

/* Whether two paths lead to one file. */
bool file_is_same(const char *first, const char *second);
bool file_is_regular(const char *path);
bool file_is_folder(const char *path);

/* A regular file, mapped read-only. An empty one has no `data`. */
typedef struct {
    const char *data;
    size_t size;
    FileIdentity identity;
    bool is_copy; /* read into memory; releasing its pages would lose the content */
} MappedFile;

/* A mapping shows whatever is later written into the file, and raises SIGBUS if that is truncated.
 * With `copy`, the file is read into memory instead; one that is being written is then refused. */
bool mapped_file_init(MappedFile *file, const char *path, bool copy, Error *error);
void mapped_file_deinit(MappedFile *file);

#define COPY_PART_SIZE (8 * MIB)
/* Chooses the parts of a file that need not be copied. It is called once the first and last parts,
 * where formats keep their tables, have been read. Parts that it skips stay zero. */
typedef void CopyPlanner(Str copy, bool *is_skipped);
/* As mapped_file_init with `copy`, but leaves out what `planner` says will not be read. */
bool mapped_file_init_sparse(MappedFile *file, const char *path, CopyPlanner *planner,
                             Error *error);

static inline Str mapped_file_view(const MappedFile *file) {
    return (Str){file->data, file->size};
}

/* Appends all that a file or pipe holds. More than `limit` bytes is STRATA_OVER_LIMIT. */
bool file_read(const char *path, size_t limit, Buffer *out, Error *error);
bool file_read_descriptor(int descriptor, const char *name, size_t limit, Buffer *out,
                          Error *error);

/* Creates or replaces a file. */
bool file_write(const char *path, Str content, Error *error);
/* Writes all of `content`. False leaves the cause in errno. */
bool file_write_descriptor(int descriptor, Str content);
