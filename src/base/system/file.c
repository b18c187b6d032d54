#include "base/system/file.h"

#include "base/system/pages.h"
#include "base/system/parallel.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define READ_SIZE (64 * KIB)
/* A file's times move in the kernel's ticks, which are at most 10 ms. */
#define SETTLING_NS 20000000

static uint64_t nanoseconds(struct timespec time) {
    return (uint64_t)time.tv_sec * 1000000000U + (uint64_t)time.tv_nsec;
}

static FileIdentity identity_of(const struct stat *status) {
    return (FileIdentity){status->st_dev, status->st_ino, (uint64_t)status->st_size,
                          nanoseconds(status->st_mtim), nanoseconds(status->st_ctim)};
}

bool file_identify(const char *path, FileIdentity *identity) {
    struct stat status;
    if (stat(path, &status) != 0) return false;
    *identity = identity_of(&status);
    return true;
}

bool file_is_same(const char *first, const char *second) {
    FileIdentity a, b;
    return file_identify(first, &a) && file_identify(second, &b) && a.device == b.device &&
           a.inode == b.inode;
}

bool file_is_regular(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool file_is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static bool identify_regular(int descriptor, const char *path, FileIdentity *identity,
                             Error *error) {
    struct stat status;
    if (fstat(descriptor, &status) != 0) return FAIL_ERRNO(error, path);
    if (S_ISDIR(status.st_mode))
        return FAIL(error, STRATA_BAD_INPUT, "%s: is a folder, not a file", path);
    if (!S_ISREG(status.st_mode))
        return FAIL(error, STRATA_BAD_INPUT, "%s: is not a regular file", path);
    *identity = identity_of(&status);
    return true;
}

static bool map_descriptor(MappedFile *file, int descriptor, const char *path, Error *error) {
    if (file->identity.size == 0) return true;
    void *data = mmap(NULL, file->identity.size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (data == MAP_FAILED) return FAIL_ERRNO(error, path);
    file->data = data;
    file->size = file->identity.size;
    return true;
}

/* Waits until the file's last change is a clock tick old. A write in the same tick would leave its
 * times unchanged, and go unnoticed. */
static void let_settle(FileIdentity identity) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    uint64_t age = nanoseconds(now) - identity.changed_ns;
    if (age < SETTLING_NS) nanosleep(&(struct timespec){0, (long)(SETTLING_NS - age)}, NULL);
}

typedef struct {
    int descriptor;
    char *data;
    size_t size;
    bool *is_done;      /* for each part: it has been copied, or need not be */
    atomic_int failure; /* an errno */
} Copy;

/* Stops quietly if the file ends early: it has changed, and the caller's check of its identity will
 * say so. */
static void copy_part(void *context, size_t index, unsigned worker) {
    (void)worker;
    Copy *copy = context;
    if (copy->is_done[index]) return;
    copy->is_done[index] = true;
    size_t end = MIN((index + 1) * COPY_PART_SIZE, copy->size);
    for (size_t at = index * COPY_PART_SIZE; at < end;) {
        ssize_t got = pread(copy->descriptor, copy->data + at, end - at, (off_t)at);
        if (got > 0) at += (size_t)got;
        else if (got == 0) return;
        else if (errno != EINTR) {
            copy->failure = errno;
            return;
        }
    }
}

/* Returns an errno, or 0. */
static int copy_parts(Copy *copy, CopyPlanner *planner) {
    size_t count = (copy->size + COPY_PART_SIZE - 1) / COPY_PART_SIZE;
    if (!(copy->is_done = calloc(count, sizeof *copy->is_done))) return ENOMEM;
    if (planner && count > 2) {
        copy_part(copy, 0, 0);
        copy_part(copy, count - 1, 0);
        planner((Str){copy->data, copy->size}, copy->is_done);
    }
    parallel_for(count, parallel_core_count(), copy_part, copy);
    free(copy->is_done);
    return copy->failure;
}

static bool copy_descriptor(MappedFile *file, int descriptor, const char *path,
                            CopyPlanner *planner, Error *error) {
    Copy copy = {descriptor, .size = file->identity.size};
    if (copy.size == 0) return true;
    if (!(copy.data = pages_create(copy.size))) return FAIL_NO_MEMORY(error);
    *file = (MappedFile){copy.data, copy.size, file->identity, .is_copy = true};
    let_settle(file->identity);
    errno = copy_parts(&copy, planner);
    FileIdentity after;
    return (!errno || FAIL_ERRNO(error, path)) &&
           identify_regular(descriptor, path, &after, error) &&
           (file_identity_equal(file->identity, after) ||
            FAIL(error, STRATA_BAD_INPUT, "%s: is still being written", path));
}

static bool load(MappedFile *file, const char *path, bool copy, CopyPlanner *planner,
                 Error *error) {
    *file = (MappedFile){0};
    /* Without O_NONBLOCK, opening a named pipe would wait for a writer. */
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) return FAIL_ERRNO(error, path);
    bool mapped = identify_regular(descriptor, path, &file->identity, error) &&
                  (copy ? copy_descriptor(file, descriptor, path, planner, error)
                        : map_descriptor(file, descriptor, path, error));
    close(descriptor);
    if (!mapped) mapped_file_deinit(file);
    return mapped;
}

bool mapped_file_init(MappedFile *file, const char *path, bool copy, Error *error) {
    return load(file, path, copy, NULL, error);
}

bool mapped_file_init_sparse(MappedFile *file, const char *path, CopyPlanner *planner,
                             Error *error) {
    return load(file, path, true, planner, error);
}

void mapped_file_deinit(MappedFile *file) {
    if (file->is_copy) pages_destroy((void *)file->data, file->size);
    else if (file->data) munmap((void *)file->data, file->size);
    *file = (MappedFile){0};
}

/* 0 where only reading can tell, as for a pipe. */
static uint64_t bytes_left(int descriptor) {
    struct stat status;
    if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode)) return 0;
    off_t at = lseek(descriptor, 0, SEEK_CUR);
    return at >= 0 && at < status.st_size ? (uint64_t)(status.st_size - at) : 0;
}

bool file_read_descriptor(int descriptor, const char *name, size_t limit, Buffer *out,
                          Error *error) {
    bool is_too_large = bytes_left(descriptor) > limit;
    for (size_t total = 0; !is_too_large && total <= limit;) {
        if (!buffer_reserve(out, READ_SIZE)) return FAIL_NO_MEMORY(error);
        ssize_t got = read(descriptor, out->data + out->size, out->capacity - out->size - 1);
        if (got == 0) return true;
        if (got < 0 && errno == EINTR) continue;
        if (got < 0) return FAIL_ERRNO(error, name);
        out->size += (size_t)got;
        total += (size_t)got;
    }
    return FAIL(error, STRATA_OVER_LIMIT, "%s: is larger than the limit of %zu bytes", name, limit);
}

bool file_read(const char *path, size_t limit, Buffer *out, Error *error) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return FAIL_ERRNO(error, path);
    bool done = file_read_descriptor(descriptor, path, limit, out, error);
    close(descriptor);
    return done;
}

bool file_write_descriptor(int descriptor, Str content) {
    while (content.size) {
        ssize_t written = write(descriptor, content.data, content.size);
        if (written < 0 && errno != EINTR) return false;
        if (written > 0) content = str_skip(content, (size_t)written);
    }
    return true;
}

bool file_write(const char *path, Str content, Error *error) {
    int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (descriptor < 0) return FAIL_ERRNO(error, path);
    bool written = file_write_descriptor(descriptor, content) || FAIL_ERRNO(error, path);
    if (close(descriptor) != 0 && written) return FAIL_ERRNO(error, path);
    return written;
}
