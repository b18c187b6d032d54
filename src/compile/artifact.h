/* What one run of a toolchain leaves: a few texts and perhaps an object, from the cache or fresh.
 */
#pragma once

#include "base/temporary.h"
#include "compile/compiler.h"

typedef struct Build Build;

typedef enum {
    PRODUCT_ASSEMBLY, /* with its object, which has every label, and the vectoriser's remarks */
    PRODUCT_PASTED_ASSEMBLY, /* just the text, in the syntax of the inline assembly in it */
    PRODUCT_OBJECT,          /* as the compiler itself writes it */
    PRODUCT_IL,
    PRODUCT_IR,
    PRODUCT_IR_OPT,
    PRODUCT_REMARKS,
    PRODUCT_PASSES,
    PRODUCT_COUNT,
} Product;

typedef enum {
    PART_MANIFEST,
    PART_NOTES, /* for the user, a line each */
    PART_TEXT,
    PART_FUNCTIONS, /* a table of those in the assembly */
    PART_LINES,     /* Mono's debug file */
    PART_OBJECT,
    PART_REMARKS,
    PART_COUNT,
} Part;

typedef struct {
    Str parts[PART_COUNT];
    bool is_ready;
    CacheEntry entry;
    Buffer fresh[PART_COUNT];
} Artifact;

/* `subject` is the function that a product is about, or NULL if it is about the whole unit. */
bool artifact_init(Artifact *artifact, Build *build, Product product, const char *subject,
                   Error *error);
void artifact_deinit(Artifact *artifact);

/* Where a toolchain makes an artifact. */
typedef struct {
    Build *build;
    const char *subject;
    TemporaryFolder folder;
    Buffer *parts;
    Buffer printed, complaints; /* the last command's standard output and error */
} Workshop;

typedef bool Maker(Workshop *workshop, Error *error);

/* A toolchain has the compiler write a Make rule of the files that it read here. */
#define DEPENDENCY_FILE "unit.d"

/* `prefix`, and then the path of a file in the workshop's folder. Never NULL. */
const char *workshop_flag(Workshop *workshop, const char *prefix, const char *name);
const char *workshop_path(Workshop *workshop, const char *name);

/* Runs a command in the unit's folder. */
bool workshop_run(Workshop *workshop, const char *const *command, Error *error);
/* Runs the compiler with the build's flags, and then `more`. */
bool workshop_run_compiler(Workshop *workshop, const char *const *more, Error *error);
/* Makes a file of the workshop's folder a part of the artifact. */
bool workshop_keep(Workshop *workshop, Part part, const char *name, Error *error);
/* The same for what a command printed. */
void workshop_keep_text(Workshop *workshop, Part part, Buffer *text);
