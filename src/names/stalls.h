/* Names on which libiberty would work for hours while printing nothing, so that a limit on its
 * output never stops it. A name here ends in a NUL. */
#pragma once

#include "base/str.h"

/* To expand a C++ pack, it searches the whole pattern, following every back-reference. Whether that
 * would be too much. `options` are the demangler's. */
bool has_endless_pack(Str name, int options);

/* It counts through the lifetimes that Rust's `for<…>` binds, even in the parts that it skips. If
 * the name may have a binder of thousands, this makes a copy that is malformed if it really has,
 * and otherwise differs only inside identifiers. `copy` has room for the name. */
bool disarm_rust_binders(Str name, char *copy);
