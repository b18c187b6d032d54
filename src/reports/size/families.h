/* The names of the rows that gather many symbols: templates and namespaces. Both functions take a
 * readable name of C++, Rust or Go. */
#pragma once

#include "base/buffer.h"

/* Appends what all the instances, overloads and clones of a function have in common, such as
 * std::vector::push_back. */
void family_append_template(Buffer *out, Str name);
/* Appends up to `depth` of the outermost scopes that a name is in, with no template arguments, or
 * nothing if it is in none. A symbol does not say which scopes are classes, so those count too. */
void family_append_namespace(Buffer *out, Str name, uint32_t depth);
