/* Tells whether a source file is still the one that a module was compiled from.
 *
 * A file is suspect if its MD5 is not the recorded one or, where none was recorded, if it is newer
 * than the module. Copying or checking out a tree makes every file newer, so the line table
 * decides: each line and column in it must still be where a token starts. */
#pragma once

#include "base/text/source.h"
#include "symbolize/module.h"

#include <stdatomic.h>
#include <strata/listing.h>

/* Remembers its answers. It may be used from many threads at once. */
typedef struct {
    Module *module;
    pthread_mutex_t lock;
    Map is_suspect; /* by a hash of the path */
    Map states;     /* of the suspects, by a hash of the path and the unit */
    SourceFiles sources;
    atomic_bool failed; /* memory ran out, so an answer may have been wrong */
} SourceChecker;

void source_checker_init(SourceChecker *checker, Module *module);
void source_checker_deinit(SourceChecker *checker);

/* `path` is as a frame of the code at `address` gives it. */
strata_source_state source_checker_ask(SourceChecker *checker, uint64_t address, const char *path);
