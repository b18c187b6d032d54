/* One run of `cargo build`, in an area of the cache. */
#pragma once

#include "cache/area.h"
#include "inputs/cargo/invocation.h"
#include "inputs/cargo/workspace.h"

/* How a build departs from the project's own, for every crate. A zeroed one does not. */
typedef struct {
    Words flags;        /* more of rustc's */
    const char *triple; /* cargo's --target */
    const char *rustc;
} CargoChanges;

/* A crate that the build needed, whether it was compiled now or was up to date. */
typedef struct {
    const Invocation *invocation;
    const char *package_id;
    const char *kind;   /* as in CargoTarget */
    const char *source; /* absolute */
    const char *output; /* the file that has its code */
} CargoArtifact;

typedef struct {
    const CargoWorkspace *workspace;
    CacheArea area;
    bool has_area;
    Invocations invocations;
    ARRAY(CargoArtifact) artifacts;
    Arena arena;
} CargoBuild;

/* Brings the build up to date. It writes neither the user's `target` nor their lock file. Whether
 * it succeeds or not, `watch` gets the files that the outcome depends on. Deinit either way. */
bool cargo_build_init(CargoBuild *build, const CargoWorkspace *workspace,
                      const CargoChanges *changes, Watch *watch, const Task *task, Error *error);
void cargo_build_deinit(CargoBuild *build);

Digest cargo_changes_digest(const CargoChanges *changes);
