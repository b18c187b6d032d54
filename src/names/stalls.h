/* Names on which libiberty would work for hours while printing nothing, so that a limit on its
 * output never stops it. A name here ends in a NUL. */
#pragma once

#include "base/str.h"

/* Whether libiberty would take too long over the name's C++ packs. To expand one it searches the
 * whole pattern, following every back-reference. `options` are the demangler's. */
bool has_endless_pack(Str name, int options);

/* libiberty counts through the lifetimes that Rust's `for<…>` binds, even in the parts that it
 * skips. If the name may have a binder of thousands, this returns true and makes a copy that is
 * safe to try: it is malformed if the name really has one, and otherwise differs only inside
 * identifiers. `copy` has room for the name. */
bool disarm_rust_binders(Str name, char *copy);
