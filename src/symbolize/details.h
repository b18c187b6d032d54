/* What a module says beyond an address's frames. These always read the debug information, since a
 * saved index has none of it. Addresses are placed ones, as in module.h. */
#pragma once

#include "debuginfo/details.h"
#include "symbolize/module.h"

/* The main source file of the unit that holds `address`, joined to the folder where it was
 * compiled. NULL if there is none, or with `arena` failed. */
const char *module_unit_path(Module *module, uint64_t address, Arena *arena);

/* Whether the code at `address` was compiled knowing that the function with the symbol `callee`
 * never returns. To ask what a function's own unit says of it, give its own address. clang
 * describes such a function only where it is defined. */
bool module_declares_noreturn(Module *module, uint64_t address, Str callee);

typedef struct {
    const Symbol *symbol; /* or NULL */
    Variable variable;    /* zeroed if the debug information describes none */
} StoredObject;

StoredObject module_stored_at(Module *module, uint64_t address);

/* Has MSVC's names demangled as llvm-symbolizer spells them. Call it before any look-up. */
void symbolizer_spell_as_llvm(strata_symbolizer *symbolizer);

/* Leaves out the warnings that say how to make a missing debug file. Call it before any module is
 * opened. */
void symbolizer_omit_advice(strata_symbolizer *symbolizer);

/* Has the modules that are read from now on load their location lists, which only locals need. */
void symbolizer_expect_locals(strata_symbolizer *symbolizer);
/* Adds the locals of the innermost function or inlined call. False when memory runs out. */
bool module_locals_at(Module *module, uint64_t address, Variables *locals);

/* Fills in a detail for each of the address's first `count` frames. */
void module_frame_details(Module *module, uint64_t address, FrameDetail *details, size_t count);
