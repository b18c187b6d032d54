/* build.ninja and the files that it includes, as the "Ninja file reference" in ninja's manual has
 * them. Loading only finds each output's statement; the rest of one is read when it is asked for.
 */
#pragma once

#include "base/map.h"
#include "inputs/toolchains/command/words.h"

typedef struct NinjaScope {
    const struct NinjaScope *parent;
    StrMap variables, rules; /* each to a Str: a value, or a rule's indented lines */
} NinjaScope;

/* A `build` statement. */
typedef struct {
    Str paths;    /* OUTPUTS [| OUTPUTS]: RULE INPUTS [| INPUTS] [|| INPUTS] [|@ INPUTS] */
    Str bindings; /* its indented lines */
    const NinjaScope *scope;
} NinjaEdge;

typedef struct {
    const char *folder;
    ARRAY(NinjaEdge) edges;
    StrMap outputs; /* normal absolute paths, to indexes of edges */
    ARRAY(NinjaScope *) scopes;
    size_t file_count;
    size_t text_size;
    bool is_cut; /* it is past a limit, so edges may be missing and commands incomplete */
    Arena arena; /* its `failed` stands for the whole manifest */
} NinjaManifest;

/* What can't be read is left out. `folder` must outlive the manifest. */
void ninja_manifest_init(NinjaManifest *manifest, const char *folder);
void ninja_manifest_deinit(NinjaManifest *manifest);

/* The value of a top-level variable, or empty. */
Str ninja_manifest_variable(const NinjaManifest *manifest, const char *name);
/* The edge that makes a file, or NULL. `output` is normal and absolute. */
const NinjaEdge *ninja_manifest_find(const NinjaManifest *manifest, const char *output);

typedef enum {
    NINJA_OUTPUTS = 1 << 0,
    NINJA_IMPLICIT_OUTPUTS = 1 << 1,
    NINJA_INPUTS = 1 << 2,
    NINJA_IMPLICIT_INPUTS = 1 << 3,
} NinjaPathKind;

/* Adds an edge's paths of some kinds, spelt as ninja spells them. */
void ninja_edge_paths(const NinjaEdge *edge, unsigned kinds, Words *paths, Arena *arena);
/* Appends what a variable, such as `command`, stands for in an edge. False if a limit cut it. */
bool ninja_edge_append(const NinjaEdge *edge, const char *variable, Buffer *out);
