/* What a reader of debug information needs from outside, since it does no I/O. The symbolizer
 * implements this. Files and sections last as long as the host. */
#pragma once

#include "base/range_map.h"

#include <strata/common.h>

/* A reader asks for each range before reading it, and does not know whether the bytes are mapped or
 * being inflated. */
typedef struct {
    const uint8_t *data; /* NULL if the file has no such section */
    uint64_t size;
    /* Makes a range readable for good. NULL if all of it already is. */
    bool (*fetch)(void *source, const uint8_t *start, uint64_t size);
    void *source;
} DebugSection;

/* The part of the host's own struct for a file that readers see. */
typedef struct {
    const char *path;
    bool big_endian;
    const struct Pdb *pdb; /* its streams, if it is a PDB, which has those in place of sections */
} DebugFile;

/* Whether an offered file is the one that was looked for. */
typedef bool DebugFileCheck(void *context, DebugFile *file);

typedef struct {
    void *context;
    /* `status` is STRATA_NO_MEMORY if that is the cause. */
    void (*warn)(void *context, strata_status status, const char *message);
    bool expects_locals; /* or else the sections that only locals need are not loaded */

    /* Where code is. Ranges that start elsewhere describe code that the linker discarded. */
    RangeMap code;
    /* Linkers move discarded code to 0. Where real code starts there, is [0, end) real? */
    bool (*is_code_from_zero)(void *context, uint64_t end);

    /* Loads a section by name. All of a file's sections are loaded by one thread. If it is
     * compressed and `is_read_by_unit`, bytes that are inflated only on the way to a unit are not
     * kept. */
    DebugSection (*load_section)(void *context, DebugFile *file, const char *name,
                                 bool is_read_by_unit);

    /* The further files that DWARF can be spread over. Each is NULL if there is none. */
    DebugFile *(*open_supplement)(void *context);
    DebugFile *(*open_package)(void *context);
    /* Offers the files that may be a unit's .dwo until `check` accepts one. */
    bool (*open_split)(void *context, const char *folder, const char *name, DebugFileCheck *check,
                       void *check_context);
} DebugHost;
