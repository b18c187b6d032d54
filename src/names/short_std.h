/* What short names know of the standard libraries of C++ and Rust. */
#pragma once

#include "names/parts.h"

/* Whether a scope is an inline namespace that only holds a library's version, as std::__cxx11 and
 * fmt::v10 do. `root` is the first segment of its path. */
bool std_is_abi_namespace(Str root, Str scope);

/* A quick look at a whole name: false if it surely has none. */
bool std_may_have_abi_namespace(Str name);

/* A segment's template arguments, without their brackets and without the defaults at their end. */
Str std_explicit_arguments(Str root, const NameSegment *segment);

/* The typedef for a template with these explicit arguments, in two parts: "w" and "string" for
 * basic_string<wchar_t>. False if there is none. */
bool std_find_alias(Str root, Str base, Str arguments, Str *prefix, Str *alias);

/* `Vec<T>` for Rust's alloc::vec::Vec<T>, and so for the types and traits that everyone knows by
 * their own name. Any other path is returned whole. */
Str std_without_rust_modules(Str path);
