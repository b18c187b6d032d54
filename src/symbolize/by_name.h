/* From what a log or a user calls something to the thing: symbols by name, modules by build ID. */
#pragma once

#include "symbolize/module.h"

/* The first symbol called `name` that comes after `previous` in the table, or NULL. Start with
 * NULL. A symbol's version is no part of its name. */
const Symbol *module_symbol_named(Module *module, SymbolKind kind, Str name,
                                  const Symbol *previous);

/* The first function or variable with that name, as the linker knows it or else demangled. */
const Symbol *module_symbol_called(Module *module, Str name);

/* Whether `text` is a build ID in hexadecimal. */
bool is_build_id(Str text);
/* The debug file of that build, from the debug folders or debuginfod, or NULL. */
Module *symbolizer_module_of_build(strata_symbolizer *symbolizer, Str text);
