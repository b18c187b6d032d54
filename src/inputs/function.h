/* A function as inputs list it: copies of it, why it may have no code, and its identity. */
#pragma once

#include "listing/listing.h"

typedef strata_function Function;
typedef strata_host FunctionHost;

/* A copy whose strings and hosts are in the arena. */
Function function_copy(Arena *arena, const Function *function);

static inline bool function_is_inlined_away(const Function *function) {
    return function->absence_kind == STRATA_ABSENCE_INLINED;
}

/* Whether it is only another name for the code of its one host. */
static inline bool function_is_alias(const Function *function) {
    return function->absence_kind == STRATA_ABSENCE_MERGED ||
           function->absence_kind == STRATA_ABSENCE_SAME_CODE;
}

/* Appends the words for why a function has no code: "inlined into a, b and 3 more". They are made
 * here alone, from `absence_kind` and `hosts`. */
void function_append_absence(Buffer *out, const Function *function);
/* The same with short names. It names up to `host_limit` hosts, and that one MAX_HOSTS_NAMED. */
void function_append_short_absence(Buffer *out, const Function *function, size_t host_limit);
#define MAX_HOSTS_NAMED 3

/* Appends the identity of an external function, or of one in an input that can't tell. `file` may
 * be NULL. */
void function_append_plain_identity(Buffer *out, Str symbol, const char *file);

/* Gives a copy of an identity to the first function that the listing has from `section` on. */
void listing_identify_function(Listing *listing, size_t section, Str identity);
