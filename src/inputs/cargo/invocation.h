/* The commands with which cargo ran rustc.
 *
 * Cargo has no stable way to ask for them, but `cargo build -vv` prints each as it runs it, with
 * its environment. It prints none for a crate that is up to date, so they are saved beside the
 * build. */
#pragma once

#include "inputs/input.h"
#include "inputs/toolchains/command/words.h"

typedef struct {
    Str printed_environment, printed_command;
    const char *const *environment; /* NAME=VALUE, for what cargo sets */
    const char *rustc;
    const char *const *flags; /* in the spelling of rustc_flags.h, and without the source */
    const char *source;       /* the crate's root, as it is spelt there */
    const char *crate_name;
    /* Its outputs are OUTPUT_FOLDER/[lib]STEM.EXTENSION. */
    const char *output_folder, *stem;
    const char *package_folder;
    bool is_local; /* its package is not from a registry or a repository, and so may be edited */
} Invocation;

/* The latest for each output. A zeroed one is empty. */
typedef struct {
    ARRAY(Invocation) list;
    Arena arena; /* its `failed` stands for the whole */
} Invocations;

void invocations_deinit(Invocations *invocations);

/* Adds those in what cargo printed, where `wrapper` is the program that ran rustc. Returns how
 * many. */
size_t invocations_read(Invocations *invocations, Str printed, const char *wrapper);
/* A missing file has none. */
bool invocations_load(Invocations *invocations, const char *path, Error *error);
bool invocations_save(const Invocations *invocations, const char *path, Error *error);

/* The value that cargo gave a variable, or NULL. */
const char *invocation_variable(const Invocation *invocation, const char *name);
/* The file of its own that cargo's `artifact` is, or is a link to. NULL if there is none. */
const char *invocation_find_output(const Invocation *invocation, const char *artifact,
                                   Arena *arena);
/* Whether one of its sources has been written or replaced since rustc ran. */
bool invocation_is_stale(const Invocation *invocation, const char *workspace_root, Arena *arena);
/* Removes its outputs, so that cargo runs it again. */
void invocation_remove_outputs(const Invocation *invocation, Arena *arena);
/* Where rustc ran. */
const char *invocation_folder(const Invocation *invocation, const char *workspace_root);
/* Adds the files that rustc read, as absolute paths. */
void invocation_list_sources(const Invocation *invocation, const char *workspace_root,
                             Words *sources, Arena *arena);
