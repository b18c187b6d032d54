/* The identities of a module's functions, from its symbol table and its debug information. */
#pragma once

#include "base/buffer.h"
#include "symbolize/module.h"

/* Whether debug information that calls a function `described` is about the one that `symbol` names.
 * Where a compiler or a linker folds identical functions, one address has the symbols of several,
 * and the source of only one. */
bool symbol_is_described_as(const char *symbol, const char *described);

/* What the outermost frame at an address calls the compiled function that starts there. NULL if it
 * has no source, or none starts there. */
const char *frame_described_name(const strata_frame *frame);

/* Where the function with `symbol` is defined, by the outermost frame at its address. NULL and 0 if
 * that is not known, or if the frame describes another function, as for an alias of folded code. */
const char *frame_source_of(const strata_frame *frame, const char *symbol, uint32_t *line);

/* The outermost frame at an address: its function's name and declaration. */
strata_frame module_function_frame(Module *module, uint64_t address);

/* Picks, from `usual` and its aliases, the symbol that `frame` describes; `usual` if it describes
 * none. `frame` is the outermost at their address. */
const Symbol *module_described_symbol(Module *module, const Symbol *usual,
                                      const strata_frame *frame);

/* Appends the identity of one of the module's symbols of code. `frame` is the outermost at its
 * address, or NULL to have that looked up. */
void module_append_identity(Module *module, const Symbol *symbol, const strata_frame *frame,
                            Buffer *out);
/* Appends the identity of the symbol that holds `address`, which is as a request gives it. Appends
 * nothing if no symbol does. */
void module_append_identity_at(Module *module, uint64_t address, Buffer *out);
/* Appends the identity of code that has no symbol, and goes by a made-up name. */
void module_append_nameless_identity(const Module *module, const char *name, uint64_t address,
                                     Buffer *out);
