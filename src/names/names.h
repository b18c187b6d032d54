/* Symbols as text: quoted in assembly, demangled, and shortened. */
#pragma once

#include "base/buffer.h"

/* Appends what a quoted name or string of the assembler's stands for, or other text as it is. */
void name_append_unquoted(Buffer *out, Str text);

/* Whether a label is one that the linker never sees, in any object format. Those that could as well
 * be a symbol, such as `L2`, are not. */
bool label_is_local(Str name);

/* Such a name has `@` all through it, and no version. "??" alone is what is not known. */
static inline bool name_is_microsofts(Str symbol) {
    return symbol.size > strlen("??") && symbol.data[0] == '?';
}

/* A symbol less its `@VERSION`, or the `@8` of a __stdcall function. */
static inline Str name_without_version(Str symbol) {
    size_t version = name_is_microsofts(symbol) ? 0 : str_find_char(symbol, '@');
    return version ? str_take(symbol, version) : symbol;
}

/* Whether a symbol is in the scheme of C++, of MSVC's C++ or of Rust. */
static inline bool name_is_mangled(Str symbol) {
    return str_starts_with(symbol, "_Z") || str_starts_with(symbol, "_R") ||
           name_is_microsofts(symbol);
}

/* Appends a symbol's demangled name with its parameters, or the symbol itself and returns false. */
bool name_append_readable(Buffer *out, Str symbol);
/* Appends its name with no return type or parameters: std::vector<int>::size for
 * std::vector<int>::size() const. Here and below, a symbol may have been demangled already. */
void name_append_qualified(Buffer *out, Str symbol);
/* As name_append_qualified, but with no template arguments either: std::vector::size. */
void name_append_bare(Buffer *out, Str symbol);
/* Appends a readable name less its template arguments and ABI tags. */
void name_append_without_arguments(Buffer *out, Str name);

/* `f` for f.constprop.0, f.cold and f@@VERSION, and `f()` for `f() [clone .cold]`. Any other
 * symbol is its own original. */
Str name_original(Str symbol);
