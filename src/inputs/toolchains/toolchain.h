/* What differs from one compiler to the next. Each has a file that fills in a Toolchain. */
#pragma once

#include "inputs/toolchains/build/compilation.h"
#include "inputs/toolchains/views/remarks.h"

#define VIEW_COUNT (STRATA_VIEW_PASSES + 1)

typedef bool FunctionLister(Build *build, const FunctionSink *sink, Error *error);

/* One layer of a unit, as listings. */
typedef struct {
    /* Whether a function is here under its own name even if it was later inlined or merged. */
    bool precedes_inlining;
    bool reads_object; /* there is no assembly text: all comes from PRODUCT_OBJECT */
    bool needs_target; /* each function takes a compile of its own */
    /* What it needs besides the assembly, to be made at the same time; 0 for nothing. */
    Product second_product;
    FunctionLister *list;
    /* `function` is one that `list` gave. Unless the view precedes inlining, it may have nothing
     * but its linkage name. */
    bool (*add)(Build *build, const Function *function, Listing *listing, Error *error);
    /* NULL to add each function in turn. */
    bool (*add_all)(Build *build, Listing *listing, Error *error);
    /* Adds only what a function has from another that was inlined into it. NULL to add all of it.
     */
    bool (*add_inlined)(Build *build, const Function *host, const Function *inlined,
                        Listing *listing, Error *error);
} View;

struct Toolchain {
    /* Fills in the build's flags from the unit's command and the request's options. */
    bool (*configure)(Build *build, const UnitCommand *command, Error *error);
    ArtifactMaker *makers[PRODUCT_COUNT];
    const View *views[VIEW_COUNT];
    const char *lacks; /* the sentence for a view that is NULL */
    RemarkReader *read_remarks;
    RecordCutter *cut_remark; /* NULL if remarks don't name their function */
};

/* The asm and machine views of code that is at hand only as an object. */
extern const View object_view;

static inline const View *build_view(const Build *build) {
    return build->built ? &object_view : build->toolchain->views[build->options->view];
}

static inline bool build_shows_instructions(const Build *build) {
    return build->options->view == STRATA_VIEW_ASM || build->options->view == STRATA_VIEW_MACHINE;
}

extern const Toolchain gcc_toolchain, clang_toolchain, rustc_toolchain, mono_toolchain;

const Toolchain *toolchain_of(CompilerKind kind);
/* NULL, or why a view can't be had. */
const char *toolchain_lacks_view(const Toolchain *toolchain, CpuFamily family, strata_view view);
