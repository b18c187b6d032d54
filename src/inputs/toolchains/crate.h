/* A crate that cargo has built, as the unit of a project. */
#pragma once

#include "inputs/toolchains/toolchain.h"

typedef struct Crate Crate;

/* Its lists end in NULL. */
struct Crate {
    const char *name;
    const char *const *flags; /* cargo's, in the spelling of rustc_flags.h, without the source */
    const char *const *path_flags; /* ours, that cargo's run was given too */
    const char *const *sources;    /* absolute */
    const char *output;            /* the program or library that cargo made of it */
    const Crate *const *upstream;  /* all that it is linked with, directly or not */
    bool is_own;                   /* it is the project's, and no dependency */
    bool is_final;                 /* no other crate is linked with it */
    /* Link-time optimisation makes code here for the crates upstream, which have none of their own.
     */
    bool has_lto;
    bool is_bitcode; /* cargo's output has no code, but leaves that to link-time optimisation */
    /* It is compiled not as cargo does, but so that every function has code which can have any. */
    bool keeps_all_functions;
};

/* rustc's, for a crate whose code is to be that which cargo makes. */
extern const Toolchain crate_toolchain;

/* Whether its target's objects are ELF. If not, nothing is known of it but its assembly text. */
bool crate_has_elf(const Crate *crate);
/* Whether crate_toolchain is the one for a unit. */
bool unit_is_shipped_crate(const TranslationUnit *unit);
/* Adds cargo's flags to a build. `is_shipped` keeps those that only crate_toolchain can honour. */
void crate_add_flags(Build *build, bool is_shipped);
/* The first of cargo's flags that matches, or NULL. */
const char *crate_find_flag(const Crate *crate, const char *patterns);

static inline bool crate_describes_variables(const Crate *crate) {
    return crate_find_flag(crate, "-g -Cdebuginfo=2 -Cdebuginfo=full") != NULL;
}

/* Appends the name of an instance of a generic function with its types, as in `sum<f32>`, which
 * Rust's older mangling leaves out. False, with nothing appended, for any other function. */
bool crate_append_instance_name(Buffer *out, Binary *object, const char *symbol);

/* The build's twin whose object is cargo's own output. */
Build *crate_built_twin(Build *build, Error *error);

/* Disassembles each copy of a function. Several codegen units may have one, and they go by suffixes
 * that differ from one compile to the next. The listing is empty if there is none. */
Listing *build_disassemble_copies(Build *build, Str symbol, const ViewOptions *options,
                                  Error *error);

/* The library that an --extern flag names. Empty for any other flag. */
Str crate_extern_path(const char *flag);
