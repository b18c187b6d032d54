/* The files that are loaded into this very process. The host's format implements this. */
#pragma once

#include "object/object.h"

typedef struct {
    uintptr_t bias;  /* what was added to the file's addresses */
    bool is_program; /* not a library */
    const void *headers;
    size_t header_count;
} LoadedObject;

/* False if `address` is in no loaded file. */
bool loaded_object_at(uintptr_t address, LoadedObject *object);
/* Whether `file` is the build that was loaded, as far as its build ID tells. */
bool loaded_object_is_file(const LoadedObject *object, const ObjectFile *file);

/* The image of the library that the kernel maps into every process. Empty if there is none. */
Str loaded_vdso_image(void);
