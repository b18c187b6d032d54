/* Where a program spent its time: a recording of Linux's perf, by function, line and loop.
 *
 *     strata_profile *profile = strata_profile_create("perf.data", NULL, NULL, &error);
 *     const strata_hot_function *function;
 *     for (uint32_t i = 0; i < 10 && (function = strata_profile_function(profile, i)); i++)
 *         printf("%5.1f%% %s\n", function->share, function->name);
 *     strata_profile_destroy(profile);
 *
 * To see the samples on a function's instructions, set `profile` in strata_view_options.
 *
 * A share is a percentage of the whole recording, in which each sample weighs as much as its
 * period. Parts are numbered from 0, hottest first, and a function that takes a number returns NULL
 * past the last. Unknown numbers are 0, and unknown strings NULL. All results last as long as the
 * profile, which never changes, and may be read by many threads at once. */
#ifndef STRATA_PROFILE_H
#define STRATA_PROFILE_H

#include <strata/inspect.h>

typedef struct strata_profile strata_profile;

typedef struct strata_profile_options {
    size_t size;
    const char *event; /* which of several, with or without its modifiers; NULL for the first */
    /* Searched for separate debug files. NULL, or a list that ends in NULL. */
    const char *const *debug_folders;
    bool copy_files; /* for the binaries, as in strata_input_options */
} strata_profile_options;

/* `path` is a recording, which the installed `perf script` is run to read, or what that printed;
 * "-" is such text on standard input. `options` may be NULL, and is not needed after the call. */
STRATA_API strata_profile *strata_profile_create(const char *path,
                                                 const strata_profile_options *options,
                                                 const strata_task *task, strata_error *error);
STRATA_API void strata_profile_destroy(strata_profile *profile);

typedef struct strata_event {
    const char *name;
    uint64_t samples;
    uint64_t weight; /* the sum of their periods: cycles, nanoseconds, faults */
} strata_event;

/* The events that have samples. Number 0 is the one that all else here is about. */
STRATA_API const strata_event *strata_profile_event(const strata_profile *profile, uint32_t index);

/* A program, a library, the kernel, or a process's generated code. */
typedef struct strata_hot_module {
    const char *name; /* as recorded: a path, or one such as "[vdso]" */
    /* An ELF file with the code that ran, for strata_input_create; NULL if none is left. */
    const char *path;
    bool rebuilt; /* the file at `name` has another build ID now */
    uint64_t samples;
    double share;
} strata_hot_module;

STRATA_API const strata_hot_module *strata_profile_module(const strata_profile *profile,
                                                          uint32_t index);
/* The module that an ELF file is a copy of. Fails with STRATA_NOT_FOUND if it did not run. */
STRATA_API const strata_hot_module *
strata_profile_find_module(const strata_profile *profile, const char *path, strata_error *error);

typedef struct strata_hot_function {
    const char *name;         /* readable; never NULL */
    const char *linkage_name; /* NULL for the entry that gathers a module's nameless code */
    const strata_hot_module *module;
    uint64_t address; /* in the module's file, of its hottest instruction */
    const char *file; /* where it is declared */
    uint32_t line;
    uint64_t samples;
    double share;       /* in its code, with what was inlined into it */
    double own_share;   /* without that */
    double total_share; /* with what it called, if the recording has call chains */
    /* For an inlined function: the hottest function that holds its code, and how many hold some. */
    const struct strata_hot_function *host;
    uint32_t host_count;
    /* For strata_input_view_identity, on its module or on the sources of that. NULL for a stub, and
     * for code that no file is left of or that has no name. */
    const char *identity;
    /* Other functions may have been folded into this one, and then the samples are theirs too: the
     * readable name of one that has the same address, and how many do. */
    const char *shared_with;
    uint32_t shared_count;
} strata_hot_function;

/* One for each symbol, as in `perf report`. Those that are only seen calling come last. */
STRATA_API const strata_hot_function *strata_profile_function(const strata_profile *profile,
                                                              uint32_t index);
/* One for each function that was inlined, over all the places in a module where it was. */
STRATA_API const strata_hot_function *strata_profile_inlined(const strata_profile *profile,
                                                             uint32_t index);

typedef struct strata_hot_line {
    const char *file;
    uint32_t line;
    const strata_hot_function *function; /* that the line is in, which may be an inlined one */
    uint64_t samples;
    double share; /* of its own instructions, without calls that were inlined there */
    strata_source_state source_state;
} strata_hot_line;

STRATA_API const strata_hot_line *strata_profile_line(const strata_profile *profile,
                                                      uint32_t index);

/* A box of a flame graph: a function, inlined or not, as reached by one chain of calls. */
typedef struct strata_flame_box {
    const char *name;
    const strata_hot_function *function; /* NULL at depth 0, where a box is a thread's name */
    uint32_t parent;                     /* or STRATA_NONE */
    uint32_t depth;
    uint64_t address; /* in the function's module, of the hottest instruction or call of the box */
    uint64_t samples, weight, own_weight;
    double share;
    /* Of the function whose code the box is in: its own, or if it is inlined, its host's. */
    const char *identity;
} strata_flame_box;

/* In the order of drawing: a box, then those that stand on it, by name. */
STRATA_API const strata_flame_box *strata_profile_box(const strata_profile *profile,
                                                      uint32_t index);

/* The disassembled code of a profile's hottest functions. Give one to both
 * strata_hot_loops_create and strata_hot_members_create, one call at a time, and no function is
 * disassembled twice. Destroy it before its profile; what was found with it may outlive it. */
typedef struct strata_hot_code strata_hot_code;

STRATA_API strata_hot_code *strata_hot_code_create(const strata_profile *profile,
                                                   strata_error *error);
STRATA_API void strata_hot_code_destroy(strata_hot_code *code);

typedef struct strata_hot_loop {
    const strata_hot_function *function; /* whose code it is in */
    uint64_t address;                    /* at which it is entered */
    /* Of its `for` or `while`; if that is in a library, of the user's call. */
    const char *file;
    uint32_t line;
    const char *inlined; /* the readable name of the inlined function that it is from, or NULL */
    const char *inlined_linkage_name;
    double share;                  /* with the loops inside it */
    double own_share;              /* without */
    const strata_summary *summary; /* with the loops inside it */
    strata_loop_kind kind;         /* by those of its own blocks that ran */
    /* What the project's vectoriser said of it, or NULL. STRATA_NOTE_MISSED gives a reason, and
     * STRATA_NOTE_PLAIN says why there is none, as when the project compiles to other code. */
    const char *remark;
    strata_note_kind remark_kind;
    strata_loop_role role;
    const char *library_linkage_name; /* of the function that the line calls, or NULL */
    strata_source_state source_state;
} strata_hot_loop;

/* Destroy it before its profile. */
typedef struct strata_hot_loops strata_hot_loops;

typedef struct strata_hot_loop_options {
    size_t size;
    uint32_t limit;                   /* how many to find; 0 for 10 */
    const strata_hot_module *module;  /* where to look; NULL for everywhere */
    strata_input *project;            /* a project or source file to ask for remarks, or NULL */
    const strata_view_options *build; /* how to compile it, or NULL */
    strata_hot_code *code;            /* of the same profile, or NULL */
} strata_hot_loop_options;

/* Disassembles the hottest functions to rank their loops by `own_share`. `options` may be NULL. */
STRATA_API strata_hot_loops *strata_hot_loops_create(const strata_profile *profile,
                                                     const strata_hot_loop_options *options,
                                                     const strata_task *task, strata_error *error);
STRATA_API void strata_hot_loops_destroy(strata_hot_loops *loops);
STRATA_API const strata_hot_loop *strata_hot_loops_at(const strata_hot_loops *loops,
                                                      uint32_t index);

/* The `strata why` command for the hottest scalar loop, quoted for a shell in the current folder.
 * NULL if no such loop has 1% of the samples and a source that can be compiled. */
STRATA_API const char *strata_hot_loops_why_command(const strata_hot_loops *loops);

/* A member of a struct, with the samples of the instructions that read or write it. */
typedef struct strata_hot_member {
    const char *type; /* the outermost struct that it was reached through */
    /* The path from there: "io.read", "rows[].size", or "{x, y}" for members that one instruction
     * touches together. NULL for the whole struct. It does not go into a library's classes. */
    const char *member;
    uint64_t offset; /* in the struct; in the first element, if the path goes through an array */
    double share;
    double write_share; /* the part of `share` that writes to it */
    /* Its hottest instruction. */
    const strata_hot_function *function;
    uint64_t address;
} strata_hot_member;

/* What became of a profile's samples when they were given to members. */
typedef struct strata_member_coverage {
    /* Each sample counts for its own instruction. Otherwise it counts for the one that ran before,
     * since an interrupt is taken only once the slow instruction has finished. */
    bool is_precise;
    double examined_share; /* in the functions that were disassembled, which are the hottest */
    double named_share;    /* of those, at an instruction that touches a known struct */
    double unplaced_share; /* of those, where any of several instructions may have run before */
} strata_member_coverage;

/* Destroy it before its profile. */
typedef struct strata_hot_members strata_hot_members;

typedef struct strata_hot_member_options {
    size_t size;
    uint32_t limit;                  /* how many to find; 0 for 10 */
    const strata_hot_module *module; /* where to look; NULL for everywhere */
    strata_hot_code *code;           /* of the same profile, or NULL */
} strata_hot_member_options;

/* Disassembles the hottest functions that have debug information, and ranks the members that they
 * touch. `options` may be NULL. */
STRATA_API strata_hot_members *strata_hot_members_create(const strata_profile *profile,
                                                         const strata_hot_member_options *options,
                                                         const strata_task *task,
                                                         strata_error *error);
STRATA_API void strata_hot_members_destroy(strata_hot_members *members);
STRATA_API const strata_hot_member *strata_hot_members_at(const strata_hot_members *members,
                                                          uint32_t index);
STRATA_API const strata_member_coverage *
strata_hot_members_coverage(const strata_hot_members *members);

typedef enum strata_profile_format {
    STRATA_PROFILE_TEXT,   /* as `strata hot` prints it */
    STRATA_PROFILE_JSON,   /* the same as one object, which docs/profiles.md describes */
    STRATA_PROFILE_FOLDED, /* a line for each stack: "thread;main;parse 1250000" */
} strata_profile_format;

typedef struct strata_profile_render_options {
    size_t size;
    strata_profile_format format;
    bool color;                        /* with a terminal's escape sequences */
    bool boxes;                        /* in JSON, add the flame graph */
    uint32_t limit;                    /* on the rows of each table; 0 for none */
    const strata_hot_loops *loops;     /* NULL to leave them out */
    uint64_t details;                  /* bits of strata_detail */
    const strata_hot_members *members; /* NULL to leave them out */
} strata_profile_render_options;

/* `options` may be NULL. */
STRATA_API bool strata_profile_render(const strata_profile *profile,
                                      const strata_profile_render_options *options,
                                      strata_writer *write, void *context, strata_error *error);

#endif
