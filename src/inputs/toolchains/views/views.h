/* The views that toolchains are made of. They are defined in the other files of this folder. */
#pragma once

#include "inputs/toolchains/build/functions.h"

extern const View assembly_text_view, machine_view, remarks_view;
extern const View llvm_ir_view, llvm_ir_opt_view, passes_view;
extern const View gimple_view, ssa_opt_view;
extern const View ast_view, mir_view;
/* For a crate as cargo builds it, whose functions are those of its object. */
extern const View shipped_code_view, shipped_ir_view, shipped_remarks_view;
extern const View cil_view, mono_code_view;

/* What the unoptimised LLVM IR defines. */
FunctionLister list_llvm_ir;

/* Adds the vectoriser's verdict on each loop of a function. */
bool add_verdicts(Build *build, const char *symbol, Listing *listing, Error *error);

static inline void begin_function(Listing *listing, const Function *function) {
    Str symbol = str_of(function->linkage_name);
    listing_begin_section(
        listing, STRATA_SECTION_FUNCTION, symbol,
        listing_position(listing, str_of(function->file), function->line, 0, symbol, STRATA_NONE));
}
