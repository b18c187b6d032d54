#include "inputs/binary/memory_object.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

/* The symbolizer's errors start with the path, which would mean nothing to the user. */
static void rename_in_error(Error *error, const char *path, const char *name) {
    if (!error) return;
    char cause[sizeof error->message];
    memcpy(cause, error->message, sizeof cause);
    Str rest = str_of(cause);
    if (str_consume(&rest, path)) error_set(error, error->status, "%s%s", name, rest.data);
}

bool memory_object_init(MemoryObject *object, Str bytes, const char *name, Error *error) {
    *object = (MemoryObject){.descriptor = memfd_create("object", MFD_CLOEXEC)};
    if (object->descriptor < 0) return FAIL_ERRNO(error, name);
    char path[sizeof "/proc/self/fd/-2147483648"];
    snprintf(path, sizeof path, "/proc/self/fd/%d", object->descriptor);
    if (!file_write_descriptor(object->descriptor, bytes)) error_set_errno(error, name);
    else object->binary = binary_create(path, name, NULL, NULL, error);
    if (object->binary) return true;
    rename_in_error(error, path, name);
    close(object->descriptor);
    return false;
}

void memory_object_deinit(MemoryObject *object) {
    if (!object->binary) return;
    binary_destroy(object->binary);
    close(object->descriptor);
}
