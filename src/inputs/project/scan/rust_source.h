/* What the text of a Rust source says about where a name is defined. It expands no macros and
 * evaluates no `cfg`, so it can be wrong either way. */
#pragma once

#include "base/str.h"

/* Each has code in more crates than the one before. */
typedef enum {
    RUST_UNDEFINED,
    RUST_DEFINED,
    RUST_DEFINED_INLINE,  /* each crate that calls it compiles a copy */
    RUST_DEFINED_GENERIC, /* each crate compiles the instances that it uses */
} RustDefinition;

/* These give the greatest, if the name has several definitions. */
RustDefinition rust_find_function(Str text, Str name);
RustDefinition rust_find_type(Str text, Str name);
