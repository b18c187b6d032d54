/* Ties the names in a function of GIMPLE to what they name: an SSA value to the statement that
 * sets it, a variable to its declaration, and the label of a goto to its place. */
#pragma once

#include "base/map.h"
#include "listing/builder.h"

typedef struct {
    uint32_t line, offset;
} GimplePlace;

typedef struct {
    uint64_t name; /* a hash, as all names are here */
    GimplePlace place;
    size_t indent;
    uint64_t shadowed; /* what `visible` had for the name before */
} GimpleVariable;

typedef struct {
    uint64_t name;
    GimplePlace place;
    GimplePlace declared; /* its line is STRATA_NONE if no one variable of that name is in scope */
} GimpleUse;

/* To start, zero it and set `listing`. */
typedef struct {
    Listing *listing;
    strata_tokenizer *tokenizer;
    Tokens tokens;                   /* of the current line */
    ARRAY(GimpleVariable) variables; /* those in scope, outermost first */
    Map visible;                     /* a name, to its index in `variables` plus 1 */
    Map definitions;                 /* an SSA name or a label, to its place */
    ARRAY(GimpleUse) uses;
    bool is_past_signature, failed;
} GimpleLinks;

/* Takes each line in order: as it was added to the listing, and without its source positions. */
void gimple_links_add_line(GimpleLinks *links, Str shown, Str bare, uint32_t line);
/* Adds the links to the listing, and frees the rest. */
void gimple_links_finish(GimpleLinks *links);
