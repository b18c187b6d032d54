/* Symbols as text: quoted in assembly, demangled, and shortened. */
#pragma once

#include "base/buffer.h"

/* Appends what a quoted name or string of the assembler's stands for, or other text as it is. */
void name_append_unquoted(Buffer *out, Str text);

/* Whether a label is one that the linker never sees, in any object format. Those that could as well
 * be a symbol, such as `L2`, are not. */
bool label_is_local(Str name);

/* Whether a symbol is in the scheme of C++ or of Rust. */
static inline bool name_is_mangled(Str symbol) {
    return str_starts_with(symbol, "_Z") || str_starts_with(symbol, "_R");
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
