/* What one run of a toolchain leaves: a few texts and perhaps an object, from the cache
 * or fresh. */
#pragma once

#include "cache/cache.h"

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
    PART_LABELS, /* the object's index of them */
    PART_REMARKS,
    PART_COUNT,
} ArtifactPart;

typedef struct {
    Str parts[PART_COUNT];
    bool is_ready;
    CacheEntry entry;
    Buffer fresh[PART_COUNT];
} Artifact;

/* Loads a product from the cache, or else runs the toolchain to make it. `subject` is the function
 * that it is about, or NULL if it is about the whole unit. */
bool artifact_init(Artifact *artifact, Build *build, Product product, const char *subject,
                   Error *error);
/* As artifact_init, but never compiles: false unless the cache has an up-to-date entry. */
bool artifact_load(Artifact *artifact, Build *build, Product product, const char *subject);
void artifact_deinit(Artifact *artifact);
