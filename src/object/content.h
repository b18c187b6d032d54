/* A debug section as a reader wants it: inflated, relocated, and joined with its namesakes. */
#pragma once

#include "codec/inflater.h"
#include "object/object.h"

typedef struct {
    const uint8_t *data;
    uint64_t size;
    Inflater *inflater; /* if set, ask it for a range before reading that range */
    uint8_t *copy;
} SectionContent;

/* A section that the file lacks has no bytes, and is no error. `keep_passed` is the inflater's. */
bool section_content_init(SectionContent *content, const ObjectFile *file, const char *name,
                          bool keep_passed, Error *error);
void section_content_deinit(SectionContent *content);

/* For a format that is parsing `file`: inflates a compressed section into the file's arena. */
bool object_inflate_section(ObjectFile *file, const ObjectSection *section, Str *bytes,
                            Error *error);
