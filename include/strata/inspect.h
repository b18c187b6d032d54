/* What the compiler made of a function: open an input, list its functions, get a view.
 *
 *     strata_input *input = strata_input_create("kernel.c", NULL, NULL, &error);
 *     strata_view_options options = {.size = sizeof options, .cpu = "avx2"};
 *     strata_listing *listing = strata_input_view(input, "add", &options, NULL, &error);
 *     ...
 *     strata_listing_destroy(listing);
 *     strata_input_destroy(input);
 *
 * Every function here but strata_input_destroy may be called from many threads at once. */
#ifndef STRATA_INSPECT_H
#define STRATA_INSPECT_H

#include <strata/listing.h>

/* A binary, object file or archive, a source file, a folder with compile_commands.json or
 * Cargo.toml, or a compiler's saved output. */
typedef struct strata_input strata_input;

typedef struct strata_input_options {
    size_t size;
    /* Searched for separate debug files. NULL, or a list that ends in NULL. */
    const char *const *debug_folders;
    unsigned timeout_seconds; /* for each run of a compiler; 0 for the default */
    /* Read files into memory and map none, so that they may be overwritten in place, as by `cp`,
     * while the input is open. */
    bool copy_files;
    /* What `cargo build` is told, for a Cargo project. Other inputs only warn of them. The lists
     * end in NULL, and may be NULL. */
    const char *const *packages;    /* each a --package */
    const char *const *features;    /* each a --features */
    const char *profile_name;       /* NULL for "release" */
    const char *const *cargo_flags; /* more options, such as "--examples" or "--all-features" */
    /* The slice to read of a universal file, such as "arm64", or NULL; or name it as FILE:ARCH. */
    const char *architecture;
    /* The user's command, such as "strata why", if INPUT and TARGET follow it; or NULL. Advice to
     * try another input repeats it. */
    const char *command;
} strata_input_options;

/* `options` may be NULL, and is not needed after the call. Using a project runs the compilers that
 * its compile database names, or cargo, which runs build scripts. */
STRATA_API strata_input *strata_input_create(const char *path, const strata_input_options *options,
                                             const strata_task *task, strata_error *error);
STRATA_API void strata_input_destroy(strata_input *input);

/* "binary", "archive", "source", "project", "assembly" or "ir". */
STRATA_API const char *strata_input_kind(const strata_input *input);

typedef enum strata_view {
    STRATA_VIEW_ASM,
    STRATA_VIEW_IL,     /* the language's own form: clang's AST, GIMPLE, MIR, .NET IL */
    STRATA_VIEW_IR,     /* before optimisation */
    STRATA_VIEW_IR_OPT, /* after it */
    STRATA_VIEW_REMARKS,
    STRATA_VIEW_MACHINE,
    STRATA_VIEW_PASSES,
} strata_view;

/* "asm", "il", "ir", "ir-opt", "remarks", "machine" or "passes"; NULL past the last. */
STRATA_API const char *strata_view_name(strata_view view);

/* What a view may be asked to leave out. */
typedef enum strata_omission {
    STRATA_OMIT_VARIABLES = 1 << 0, /* see strata_listing_access and strata_listing_variable */
    /* Have compilers not describe variables either. That is quicker, but is cached apart. */
    STRATA_OMIT_VARIABLE_DEBUG_INFO = 1 << 1,
    /* Compile, even where a project's own object is up to date and would give the answer. */
    STRATA_OMIT_BUILT_OBJECTS = 1 << 2,
} strata_omission;

/* Text that gcc or clang is to see in a source file or a header, such as a pragma. It goes into a
 * private copy, on a line of its own, and all else keeps its line and column. Frozen. */
typedef struct strata_insertion {
    const char *file;      /* as a position has it */
    uint32_t line, column; /* of what it goes before, from 1; the column counts bytes */
    const char *text;
} strata_insertion;

/* A zeroed member has its default. */
typedef struct strata_view_options {
    size_t size;
    strata_view view;
    bool plain;           /* the compiler's own text: no source, alignment, arrows or summaries */
    bool full_debug_info; /* keep debug directives and metadata */
    bool att_syntax;      /* on x86, in place of Intel's */
    bool safety_checks;
    const char *cpu;          /* a preset, or a name that the compiler knows */
    const char *compiler;     /* in place of the project's */
    const char *optimization; /* what follows -O: "2", "s", "fast" */
    const char *const *flags; /* more compiler flags, in a list that ends in NULL */
    unsigned remark_kinds;    /* bits of 1 << strata_note_kind; 0 for all */
    const char *remark_pass;  /* only remarks of passes whose names contain this */
    /* NULL, or samples to put on the listing: see strata_listing_share and <strata/profile.h>. */
    const struct strata_profile *profile;
    /* Have llvm-mca time each innermost loop on `cpu`, which even a binary then takes: see
     * strata_listing_cycles. */
    bool mca;
    /* The caller has no use for source positions, so an input may save the work of finding them. */
    bool omit_source;
    uint64_t omissions; /* bits of strata_omission */
    /* In the order of their places within each file. Only C and C++ take them. */
    const strata_insertion *insertions;
    size_t insertion_count;
    /* Show a project's code from its own objects, or from the linked program where link-time
     * optimisation left none in them. One that is out of date is a failure. */
    bool built;
} strata_view_options;

/* A preset for `cpu`. Its strings are static. */
typedef struct strata_cpu {
    size_t size;
    const char *name, *description;
    const char *triple; /* NULL for this machine's */
    const char *flags;  /* what gcc or clang is given */
} strata_cpu;

/* False past the last. */
STRATA_API bool strata_cpu_at(size_t index, strata_cpu *cpu);

/* The options that not every input can honour. */
typedef enum strata_option {
    STRATA_OPTION_SYNTAX,
    STRATA_OPTION_SAFETY_CHECKS,
    STRATA_OPTION_CPU,
    STRATA_OPTION_COMPILER,
    STRATA_OPTION_OPTIMIZATION,
    STRATA_OPTION_FLAGS,
} strata_option;

/* NULL if the input has the view that `options` asks for; else a sentence that says why not. The
 * sentence lasts as long as the input. */
STRATA_API const char *strata_input_lacks_view(strata_input *input,
                                               const strata_view_options *options);
/* The same for an option. */
STRATA_API const char *strata_input_lacks_option(strata_input *input, strata_option option);

/* `target` is a function's name (plain, qualified, mangled, or a unique part, after `FILE:` if
 * need be), "0xADDRESS" or "FILE:LINE"; NULL asks for the whole input. `options` may be NULL.
 * With STRATA_NOT_FOUND the error's detail has the nearest names, and with STRATA_AMBIGUOUS the
 * candidates. Destroy the result with strata_listing_destroy. */
STRATA_API strata_listing *strata_input_view(strata_input *input, const char *target,
                                             const strata_view_options *options,
                                             const strata_task *task, strata_error *error);

/* Shows the function that has an identity, or for one that was inlined away, the functions that
 * hold its code. An identity is a text that a listed function, a section, a profile or
 * strata_symbolize_identity gives; treat it as opaque. It tells a function from its namesakes:
 * within one input, equal texts mean the same function. It may also come from another build, from
 * before an edit, or from the program that a source went into. If the input has no function that is
 * known to be that one, the call fails with STRATA_NOT_FOUND, and never shows one of a like name.
 *
 * `mark` says which of the instructions to mark: NULL, "0xADDRESS", "FILE:LINE", or the linkage
 * name of a function that was inlined there. */
STRATA_API strata_listing *strata_input_view_identity(strata_input *input, const char *identity,
                                                      const char *mark,
                                                      const strata_view_options *options,
                                                      const strata_task *task, strata_error *error);

/* Why a listed function has no code of its own. */
typedef enum strata_absence {
    STRATA_ABSENCE_NONE,
    STRATA_ABSENCE_INLINED, /* into its hosts */
    STRATA_ABSENCE_MERGED,  /* the compiler made it another name for its one host */
    /* A binary has it at the address of its one host: it is an alias, or was folded into it. */
    STRATA_ABSENCE_SAME_CODE,
    STRATA_ABSENCE_UNIT_FAILED,  /* the entry is no function, but a unit that did not compile */
    STRATA_ABSENCE_NOT_COMPILED, /* a method that is left to be compiled as the program runs */
} strata_absence;

/* "none", "inlined", "merged", "same-code", "unit-failed" or "not-compiled"; NULL past the last. */
STRATA_API const char *strata_absence_name(strata_absence absence);

/* A function that has the code of another. Frozen. */
typedef struct strata_host {
    const char *linkage_name, *identity;
} strata_host;

/* Writes what strata_input_view gives, as strata_listing_render would. The text of a whole binary
 * is written as it is made, so a failure may come after some of it. Both options may be NULL. */
STRATA_API bool strata_input_render(strata_input *input, const char *target,
                                    const strata_view_options *view_options,
                                    const strata_render_options *render_options,
                                    strata_writer *write, void *context, const strata_task *task,
                                    strata_error *error);

/* Unknown numbers are 0, and unknown strings NULL. */
typedef struct strata_function {
    const char *name;         /* readable; never NULL */
    const char *linkage_name; /* never NULL */
    const char *file;
    uint32_t line;
    uint32_t instructions;
    uint64_t address, bytes; /* in a binary */
    /* Why the entry has no code of its own: "inlined into main", "merged into f", or that a unit
     * failed to compile (its name is then the unit's). NULL for the others. */
    const char *absence;
    const char *identity; /* never NULL; for strata_input_view_identity */
    /* The facts that `absence` puts into words. */
    strata_absence absence_kind;
    uint32_t host_count;
    const strata_host *hosts;
    /* It is no known function, but code of a binary that lies between them. */
    bool is_unidentified;
    /* For one that has code of its own: the other functions that have inlined copies of it. They
     * are not looked for in a binary with more than 4 MiB of code. */
    uint32_t inlined_into_count;
    const strata_host *inlined_into;
    /* In a project, the object that its compile command writes, from that command's folder. */
    const char *object;
} strata_function;

/* `function` lasts only for the call. Calls never overlap, but may come from any thread. */
typedef void strata_function_visitor(void *context, const strata_function *function);

/* Visits each function as soon as it is known, in no particular order. */
STRATA_API bool strata_input_visit(strata_input *input, const strata_view_options *options,
                                   strata_function_visitor *visit, void *context,
                                   const strata_task *task, strata_error *error);

/* Functions sorted by name. It does not depend on the input. */
typedef struct strata_function_list strata_function_list;

/* Those whose readable or linkage name contains `pattern`, without regard to case; all for NULL.
 * A function that several units define alike is listed once. */
STRATA_API strata_function_list *strata_input_list(strata_input *input, const char *pattern,
                                                   const strata_view_options *options,
                                                   const strata_task *task, strata_error *error);
STRATA_API void strata_function_list_destroy(strata_function_list *list);
/* NULL past the last. */
STRATA_API const strata_function *strata_function_list_at(const strata_function_list *list,
                                                          size_t index);

typedef enum strata_function_order {
    STRATA_ORDER_NAME,
    STRATA_ORDER_SIZE,         /* most bytes first; where those are not known, most instructions */
    STRATA_ORDER_INSTRUCTIONS, /* most first */
    STRATA_ORDER_ADDRESS,
    STRATA_ORDER_FILE, /* and then line */
} strata_function_order;

/* "name", "size", "instructions", "address" or "file"; NULL past the last. */
STRATA_API const char *strata_function_order_name(strata_function_order order);
/* Those that lack what is sorted by come last, and equals go by name. No other thread may be using
 * the list. */
STRATA_API void strata_function_list_sort(strata_function_list *list, strata_function_order order);

/* What is known of a binary's code, in bytes. Padding and the linker's stubs do not count. All are
 * 0 for other inputs. A later release may add members. */
typedef struct strata_coverage {
    uint64_t code_bytes;
    uint64_t unnamed_bytes;      /* in functions that have no symbol, such as sub_11a0 */
    uint64_t unidentified_bytes; /* in no known function */
    uint64_t unexamined_bytes;   /* that a comparison or a check did not look at; 0 in a list */
} strata_coverage;

/* Of the whole input, whatever the list's pattern. It lasts as long as the list. */
STRATA_API const strata_coverage *strata_function_list_coverage(const strata_function_list *list);
/* Writes the list as `strata list` does; `whole` is its --all. `options` may be NULL. */
STRATA_API bool strata_function_list_render(const strata_function_list *list,
                                            const strata_render_options *options,
                                            strata_writer *write, void *context,
                                            strata_error *error);

/* The files that answers so far have depended on or named, oldest first; NULL past the last. A
 * path lasts as long as the input. */
STRATA_API const char *strata_input_file(strata_input *input, size_t index);
/* Whether one of them has been written, replaced or removed since. If so, create the input anew. */
STRATA_API bool strata_input_changed(strata_input *input);

#endif
