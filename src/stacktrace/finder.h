/* From what a log calls a module to a file on this machine. */
#pragma once

#include "base/map.h"
#include "stacktrace/formats.h"
#include "stacktrace/maps.h"

#include <strata/trace.h>

typedef struct {
    strata_symbolizer *symbolizer;
    const char *sysroot;      /* "" for none */
    ARRAY(Module *) binaries; /* the files given */
    StrMap files_in_folders;  /* those in the folders given, by name */
    Mappings mappings;
    StrMap notes;    /* by file name */
    StrMap findings; /* by build ID and name */
    Buffer key;
    Arena arena; /* `failed` says that memory ran out */
} Finder;

/* Deinit it even if this fails. */
bool finder_init(Finder *finder, strata_symbolizer *symbolizer,
                 const strata_tracer_options *options, Error *error);
void finder_deinit(Finder *finder);

void finder_note(Finder *finder, ModuleNote note);

/* One of the two is NULL. Both last as long as the finder. */
typedef struct {
    Module *module;
    const char *problem;
} Finding;

/* Never gives a file of another build than the log says. `build_id` may be empty. */
Finding finder_find(Finder *finder, Str name, Str build_id);
/* The same for the kernel, or for one of its modules. */
Finding finder_find_in_kernel(Finder *finder, Str name, Str build_id);
