/* One unit under one request's options: the command to run, and what has been made of it so far.
 * For one thread at a time. */
#pragma once

#include "inputs/binary/memory_object.h"
#include "inputs/ir/module.h"
#include "inputs/toolchains/build/artifact.h"
#include "inputs/toolchains/compiler.h"
#include "inputs/toolchains/cpus.h"
#include "inputs/toolchains/views/location.h"

typedef struct Toolchain Toolchain;

/* Builds of the same unit under other options, which one may need beside itself. */
typedef enum {
    TWIN_BUILT,
    TWIN_WITHOUT_VARIABLES,
    TWIN_COUNT,
} Twin;

/* Of the objects that a compiler makes. */
typedef enum { OUTPUT_ELF, OUTPUT_COFF, OUTPUT_MACHO, OUTPUT_XCOFF } OutputFormat;

struct Build {
    BuildRequest *request;
    const ViewOptions *options;
    const TranslationUnit *unit;

    const Toolchain *toolchain;
    Compiler compiler;
    Words flags;
    const char *source;
    const char *object_name;     /* what the project's command writes, from its folder; or NULL */
    Words borrowed_flags;        /* those that were written for another compiler */
    const char *syntax_flag;     /* if the x86 syntax asked for is not the code's own */
    bool pastes_inline_assembly; /* as it is written, whatever the syntax around it */
    CpuFamily family;            /* of the machine that it builds for */
    const CompileTarget *architecture; /* if --cpu chose one */
    OutputFormat format;
    bool prefixes_symbols; /* in its assembly, C's `f` is `_f` */
    Words
        naming_flags; /* the project's -o and the like, if the code depends on the object's name */
    Words search_folders;
    Digest key;  /* of all the above */
    Words notes; /* what the user should know about how it is built */
    bool dropped_lto;

    /* The project's own object, if it stands in for all that a compile would make. It is the
     * build's to destroy. */
    Binary *built;
    const char *activity; /* what progress says while it compiles; NULL for the unit's name */

    Buffer object_table; /* see object_table.h */
    bool has_object_table;
    Build *twins[TWIN_COUNT];
    Artifact artifacts[PRODUCT_COUNT];
    Assembly *assembly, *pasted_assembly;
    MemoryObject labelled_object, object; /* of PRODUCT_ASSEMBLY and of PRODUCT_OBJECT */
    IrModule *ir;
    StrMap function_rows;          /* of PART_FUNCTIONS, by symbol */
    StrMap records[PRODUCT_COUNT]; /* for records_find */
    Map hosts_of_lines;            /* lists of symbols, by a hash of a file and a line */
    StrMap source_paths;
    Arena arena; /* its `failed` stands for the whole build */
};

/* Fails if the compiler is missing, or lacks the request's view. Compiles nothing yet. */
Build *build_create(BuildRequest *request, const TranslationUnit *unit, Error *error);
/* Creates a twin on first use. It lasts as long as the build. */
Build *build_twin(Build *build, Twin twin, const ViewOptions *options, Error *error);
void build_destroy(Build *build);
/* Ends a piece of work on a build. If memory ran out along the way, it fails for that cause,
 * whatever it seemed to find. */
bool build_conclude(const Build *build, bool succeeded, Error *error);

/* Whether a product can be had without a compile. If so, it is loaded. */
bool build_load_cached(Build *build, Product product);

/* Each of these compiles on first use, and its result lasts as long as the build. */
const Artifact *build_artifact(Build *build, Product product, Error *error);
const Assembly *build_assembly(Build *build, Product product, Error *error);
/* Leaves NULL in `object` if the product has none. */
bool build_object(Build *build, Product product, Binary **object, Error *error);
/* PRODUCT_OBJECT, or the project's own object in its place. */
Binary *build_require_object(Build *build, Error *error);

/* The path of a file that the compiler named, or NULL for the likes of "<built-in>". */
const char *build_source_path(Build *build, Str spelled);
/* STRATA_NONE if it names no line of a file. */
uint32_t build_position(Build *build, PrintedLocation location, Listing *listing);
