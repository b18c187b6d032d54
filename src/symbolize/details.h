/* What only the drop-in programs ask: variables, and more about a frame than strata_frame says.
 * These always read the debug information, since a saved index has none of it. */
#pragma once

#include "debuginfo/dwarf/variables.h"
#include "symbolize/module.h"

typedef struct {
    const Symbol *symbol; /* or NULL */
    Variable variable;    /* zeroed if DWARF describes none */
} Datum;

/* What is stored at an address. */
Datum module_datum_at(Module *module, uint64_t address);

/* Has the modules that are read from now on load their location lists, which only locals need. */
void symbolizer_expect_locals(strata_symbolizer *symbolizer);
/* Adds the locals of the innermost function or inlined call. False when memory runs out. */
bool module_locals_at(Module *module, uint64_t address, Variables *locals);

typedef struct {
    const char *plain_name;     /* or NULL */
    const char *compile_folder; /* or NULL */
    uint64_t low_address;       /* where its code starts, or 0 if that is in several pieces */
} FrameDetail;

/* Fills in a detail for each of the address's first `count` frames. */
void module_frame_details(Module *module, uint64_t address, FrameDetail *details, size_t count);
