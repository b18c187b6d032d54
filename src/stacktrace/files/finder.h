/* Finds the file on this machine for a module that a log names. */
#pragma once

#include "stacktrace/files/folders.h"
#include "stacktrace/formats/notes.h"
#include "stacktrace/locate/maps.h"

#include <strata/trace.h>

typedef struct {
    strata_symbolizer *symbolizer;
    const char *sysroot;      /* "" for none */
    ARRAY(Module *) binaries; /* the files given */
    FolderIndex folders;      /* and those in the folders given */
    Mappings mappings;
    StrMap notes;             /* to a LoggedModule, by file name */
    ARRAY(ModuleNote) images; /* the notes of the current report that have addresses */
    StrMap found;             /* to a FoundModule, by all that was asked */
    Buffer key;
    Arena arena; /* `failed` says that memory ran out */
} ModuleFinder;

/* Deinit it even if this fails. */
bool finder_init(ModuleFinder *finder, strata_symbolizer *symbolizer,
                 const strata_tracer_options *options, Error *error);
void finder_deinit(ModuleFinder *finder);

void finder_note(ModuleFinder *finder, ModuleNote note);
/* The noted module that was loaded at `address`, or NULL. */
const ModuleNote *finder_image_at(const ModuleFinder *finder, uint64_t address);

/* A module, or why it was not found. All of it lasts as long as the finder. */
typedef struct {
    Module *module;         /* of the copies of the build, the one with the most information */
    const ObjectFile *code; /* a copy that has the instructions, if any has */
    const char *problem;
    bool is_presumed; /* it is a file of this system, and no build ID shows it to be the log's */
} FoundModule;

/* Never gives a file of another build than the log says. */
FoundModule finder_find(ModuleFinder *finder, LoggedModule logged);
/* The same for the kernel, or for one of its modules. */
FoundModule finder_find_in_kernel(ModuleFinder *finder, LoggedModule logged);
/* The same for one of the files given, by its place among them. */
FoundModule finder_find_given(ModuleFinder *finder, size_t index);
