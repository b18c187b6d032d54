#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define READ_SIZE (64 * KIB)

static FileIdentity identity_of(const struct stat *status) {
    uint64_t seconds = (uint64_t)status->st_mtim.tv_sec;
    return (FileIdentity){status->st_dev, status->st_ino, (uint64_t)status->st_size,
                          seconds * 1000000000U + (uint64_t)status->st_mtim.tv_nsec};
}

bool file_identify(const char *path, FileIdentity *identity) {
    struct stat status;
    if (stat(path, &status) != 0) return false;
    *identity = identity_of(&status);
    return true;
}

bool file_is_regular(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool file_is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static bool map_descriptor(MappedFile *file, int descriptor, const char *path, Error *error) {
    struct stat status;
    if (fstat(descriptor, &status) != 0) return FAIL_ERRNO(error, path);
    if (S_ISDIR(status.st_mode))
        return FAIL(error, STRATA_BAD_INPUT, "%s: is a folder, not a file", path);
    if (!S_ISREG(status.st_mode))
        return FAIL(error, STRATA_BAD_INPUT, "%s: is not a regular file", path);
    file->identity = identity_of(&status);
    if (status.st_size == 0) return true;
    void *data = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (data == MAP_FAILED) return FAIL_ERRNO(error, path);
    file->data = data;
    file->size = (size_t)status.st_size;
    return true;
}

bool mapped_file_init(MappedFile *file, const char *path, Error *error) {
    *file = (MappedFile){0};
    /* Without O_NONBLOCK, opening a named pipe would wait for a writer. */
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) return FAIL_ERRNO(error, path);
    bool mapped = map_descriptor(file, descriptor, path, error);
    close(descriptor);
    return mapped;
}

void mapped_file_deinit(MappedFile *file) {
    if (file->data) munmap((void *)file->data, file->size);
    *file = (MappedFile){0};
}

bool file_read_descriptor(int descriptor, const char *name, size_t limit, Buffer *out,
                          Error *error) {
    for (size_t total = 0; total <= limit;) {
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
