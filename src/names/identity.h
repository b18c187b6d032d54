/* A function's identity: what tells it from its namesakes, and finds it again in another build or
 * after an edit. This is the one definition. Producers give the facts that they have, and all
 * others pass on the text that stands for them:
 *
 *     SYMBOL|FILE|UNIT|SERIAL       with empty fields left off the end
 *
 *     main|/p/main.c                an external function
 *     work|/p/x/util.c*2|.          a static one, of which the last 2 parts of the path must agree
 *     clamp|/p/math.h*1|/p/a.c*1    one unit's copy of a header's static
 *     poke|/p/a.c|?                 one that was inlined away, in whichever units
 *     sub_1040|||5be3a1f2           one that only its place in one build tells from others
 *
 * Within an input, equal texts mean the same function. Between inputs, use identity_find: paths are
 * compared from their ends, since a build may have been made in another folder. */
#pragma once

#include "base/arena.h"
#include "names/target.h"

typedef struct {
    Str path; /* empty if unknown */
    /* How many of its last components it takes to tell the function from namesakes in its input.
     * 0 if it is known to have none. */
    unsigned significant;
} IdentityPath;

typedef struct {
    Str symbol;        /* the linkage name; in MLIR, after those of the modules around it */
    IdentityPath file; /* where it is defined */
    bool is_local;     /* other units may have functions of their own with this symbol */
    IdentityPath unit; /* the source file that a local function was compiled in */
    /* A tie-breaker, set only if another function shares all the fields above. No other build may
     * give the same one to a different function. */
    Str serial;
} Identity;

/* Appends its text. The paths need not be normal. */
void identity_append(Buffer *out, const Identity *identity);
/* The result points into `text`, or into the arena if that has escapes. */
Identity identity_parse(Str text, Arena *arena);

static inline bool identity_has_namesakes(const Identity *identity) {
    return identity->file.significant || identity->unit.significant;
}

/* The base name of its unit, or else of its file; empty if neither is known. */
Str identity_source_name(const Identity *identity);
/* The MLIR modules around a function, such as "kernels::"; empty for any other. */
Str identity_scope(const Identity *identity, const char *linkage_name);

/* Normal paths that have one base name, and must be told apart. A zeroed one is empty. */
typedef struct {
    Str first, farthest; /* the folder that these two lie in holds all the others too */
} PathGroup;

void path_group_add(PathGroup *group, Str path);
/* IdentityPath.significant for one of them: its components below the folder that they all lie in.
 * That folder does not count, since another build has another. */
unsigned path_group_significant(const PathGroup *group, Str path);

/* Whether two mangled names differ only as the variants of a constructor or a destructor do, in
 * the digit after a `C` or a `D`. */
bool symbols_are_variants(Str a, Str b);

/* How well the places of two functions agree, whatever their names: 0 if they are not known to be
 * the same, and else higher for more evidence. */
unsigned identity_place_fit(const Identity *a, const Identity *b);
/* As identity_place_fit, for two paths alone. */
unsigned identity_path_fit(IdentityPath a, IdentityPath b);

/* A producer's functions, however it keeps them. */
typedef struct {
    size_t count;
    Str (*symbol)(const void *context, size_t index); /* an empty one is skipped */
    /* Appends an identity's text. Called only for those whose symbols are akin to the wanted one.
     */
    void (*identify)(const void *context, size_t index, Buffer *out);
    const void *context;
    /* Tried first, and taken alone if it has the very identity. SIZE_MAX for none. */
    size_t likeliest;
} IdentityCandidates;

typedef struct {
    ARRAY(size_t) indexes; /* several if they are clones or copies of one function */
    bool is_exact;         /* its text is that of the wanted identity */
} IdentityMatches;

/* Finds the candidates that are the wanted function. It finds none rather than one that may be
 * another function. False when memory runs out. Free `matches->indexes` either way. */
bool identity_find(const Identity *wanted, const IdentityCandidates *candidates,
                   IdentityMatches *matches);

/* As identity_find, but finding none is a failure. */
bool identity_require(const Identity *wanted, const IdentityCandidates *candidates,
                      const char *input, IdentityMatches *matches, Error *error);
/* Fails with STRATA_NOT_FOUND. `input` is the file's name. */
bool identity_fail_not_found(const Identity *wanted, const char *input, Error *error);
