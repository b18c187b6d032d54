/* Finds the file on this machine for a module that a log names. */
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
    StrMap notes; /* by file name */
    StrMap found; /* by build ID and name */
    Buffer key;
    Arena arena; /* `failed` says that memory ran out */
} ModuleFinder;

/* Deinit it even if this fails. */
bool finder_init(ModuleFinder *finder, strata_symbolizer *symbolizer,
                 const strata_tracer_options *options, Error *error);
void finder_deinit(ModuleFinder *finder);

void finder_note(ModuleFinder *finder, ModuleNote note);

/* A module, or why it was not found. Both last as long as the finder. */
typedef struct {
    Module *module;
    const char *problem;
} FoundModule;

/* Never gives a file of another build than the log says. `build_id` may be empty. */
FoundModule finder_find(ModuleFinder *finder, Str name, Str build_id);
/* The same for the kernel, or for one of its modules. */
FoundModule finder_find_in_kernel(ModuleFinder *finder, Str name, Str build_id);
