/* A Cargo workspace as the user chose to build it, and how to run cargo on it. */
#pragma once

#include "base/system/process.h"
#include "cache/cache.h"
#include "inputs/input.h"
#include "inputs/toolchains/command/words.h"

#define CARGO_MANIFEST "Cargo.toml"

/* What Cargo calls a target: a library, program, example, test or benchmark of a package. */
typedef struct {
    const char *package, *name;
    const char *kind;   /* "lib", "bin", "example", "test", "bench", "custom-build" and so on */
    const char *source; /* its root file */
} CargoTarget;

typedef struct {
    const char *name;   /* as the user gave it */
    const char *folder; /* of that manifest. Cargo runs here, and so finds its configuration. */
    const char *root;   /* the workspace's folder */
    ARRAY(CargoTarget) targets; /* of the workspace's members */
    const strata_input_options *options;
    Words selection; /* the options of `cargo build` that say what to build */
    /* If the workspace is in the mirror of a commit: its root, and rustc's flags that keep that out
     * of the code. */
    Str mirror;
    Words mirror_flags;
    const char *const *changed; /* today's paths of the files that the mirror has other text for */
    Cache cache;
    Watch *watch;
    Arena arena;
} CargoWorkspace;

/* Asks cargo about the manifest at or in `path`. It builds and writes nothing. Deinit either way.
 */
bool cargo_workspace_init(CargoWorkspace *workspace, const char *path,
                          const strata_input_options *options, Watch *watch, const Task *task,
                          Error *error);
void cargo_workspace_deinit(CargoWorkspace *workspace);

bool cargo_workspace_set_mirror(CargoWorkspace *workspace, const char *root,
                                const char *const *changed, const Task *task, Error *error);

/* Watches the files that cargo reads whatever it builds: its configuration and the lock file. */
void cargo_watch_settings(const CargoWorkspace *workspace, Watch *watch);
/* Whether a package's functions are the project's own, and not a dependency's. */
bool cargo_package_is_own(const CargoWorkspace *workspace, const char *package,
                          const char *package_id, const char *source);

/* As process_run, in the workspace's folder and under the user's time limit. */
bool cargo_run(const CargoWorkspace *workspace, Process process, ProcessResult *result,
               const Task *task, Error *error);
/* Fails with cargo's own complaint, taken from all that it wrote to its standard error. */
bool cargo_fail(const CargoWorkspace *workspace, Str complaints, Error *error);
