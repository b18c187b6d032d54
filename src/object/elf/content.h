/* A debug section as a reader wants it: inflated, relocated, and joined with its namesakes. */
#pragma once

#include "codec/inflater.h"
#include "object/elf/file.h"

typedef struct {
    const uint8_t *data;
    uint64_t size;
    Inflater *inflater; /* if set, ask it for a range before reading that range */
    uint8_t *copy;
} ElfContent;

/* A section that the file lacks has no bytes, and is no error. `keep_passed` is the inflater's. */
bool elf_content_init(ElfContent *content, const ElfFile *file, const char *name, bool keep_passed,
                      Error *error);
void elf_content_deinit(ElfContent *content);
