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

/* The outermost frame at an address: its function's name and declaration. */
strata_frame module_function_frame(Module *module, uint64_t address);

/* Of `usual` and its aliases, the one that `frame`, the outermost at its address, is about; or
 * `usual` if none is. */
const Symbol *module_described_symbol(Module *module, const Symbol *usual,
                                      const strata_frame *frame);

/* Appends the identity of one of the module's symbols of code. `frame` is the outermost at its
 * address, or NULL to have that looked up. */
void module_append_identity(Module *module, const Symbol *symbol, const strata_frame *frame,
                            Buffer *out);
/* The same for the symbol that holds an address, as a request gives that. Nothing if none does. */
void module_append_identity_at(Module *module, uint64_t address, Buffer *out);
/* The same for code that has no symbol, and goes by a made-up name. */
void module_append_nameless_identity(const Module *module, const char *name, uint64_t address,
                                     Buffer *out);
