/* What each kind of input implements. A producer defines an InputKind, and gives it a row in
 * src/inspect/kinds.def. All but `open` and `close` may be called from many threads at once. */
#pragma once

#include "base/task.h"
#include "inputs/function.h"
#include "listing/builder.h"
#include "names/identity.h"

/* The files that an input's answers depend on. It is the caller's, and outlives the input. */
typedef struct Watch Watch;

/* Remembers how a file is now, unless it is known already: call this before reading it. Safe on
 * any thread. */
void watch_file(Watch *watch, const char *path);

/* What is known of a path before it is opened. */
typedef struct {
    const char *path;
    bool is_folder;
    Str extension; /* with its dot, or empty */
    Str head;      /* a file's first 4 KiB, never empty */
} InputProbe;

/* Takes the functions that an input finds. Safe on any thread. */
typedef struct {
    /* `function` is copied. NULL in its place says that memory ran out. src/inspect fills in
     * `absence`, and these if they are NULL: `name`, and an external function's `identity`. */
    void (*add)(void *context, const Function *function);
    void *context;
} FunctionSink;

/* Searches debug information for a type. Calls never overlap, but may come from any thread. */
typedef struct {
    Str name, file; /* as the user typed them; `file` may be empty */
    /* `module` lasts only for the call. Sets `is_found` if there is no need to look further. */
    bool (*search)(void *context, struct Module *module, bool *is_found, Error *error);
    void *context;
} TypeSeeker;

struct Binary;

/* Takes the files of machine code that an input is, holds or compiles to. Calls never overlap, but
 * may come from any thread. */
typedef struct {
    /* `object` lasts only for the call. */
    bool (*visit)(void *context, struct Binary *object, Error *error);
    void *context;
    /* The input sets these. */
    bool are_compiled; /* they were made for the occasion, and only what they load is the user's */
    uint64_t other_bytes; /* what its file has besides them */
} ObjectVisitor;

/* One kind of input. Its functions never get NULL options, nor those of another release's size. A
 * `cpu` of "auto" arrives as NULL. */
typedef struct {
    const char *name; /* for strata_input_kind */
    bool (*claims)(const InputProbe *probe);

    /* `path` and `options` last as long as the input. The path is being watched already. */
    void *(*open)(const char *path, const strata_input_options *options, Watch *watch,
                  const Task *task, Error *error);
    void (*close)(void *input);

    /* NULL, or why `options->view` can't be had and what has it. A sentence lasts as long as the
     * input, and starts in lower case: "a binary has no IR; give its source file". */
    const char *(*lacks_view)(void *input, const ViewOptions *options);
    /* As `lacks_view`, for an option. If this member is NULL, the kind supports every option. */
    const char *(*lacks_option)(void *input, strata_option option);

    /* None of these is called with a view or an option that the input lacks. */
    bool (*list)(void *input, const ViewOptions *options, const FunctionSink *sink,
                 const Task *task, Error *error);
    /* Adds to an empty listing, which the caller finishes. */
    bool (*view)(void *input, const Target *target, const ViewOptions *options, Listing *listing,
                 const Task *task, Error *error);
    /* As `view`, for the function with an identity, which may have come from another input. Fails
     * with STRATA_NOT_FOUND unless identity_find finds it. */
    bool (*view_identity)(void *input, const Identity *identity, const ViewOptions *options,
                          Listing *listing, const Task *task, Error *error);
    /* Adds one function for each of these that `list` gave, all of which have code. May be NULL;
     * it is for a kind that can do so faster than by a `view` of each. */
    bool (*view_listed)(void *input, const Function *const *functions, size_t count,
                        const ViewOptions *options, Listing *listing, const Task *task,
                        Error *error);
    /* Optional, for two inputs of this kind whose functions compared as the same. Warns of a
     * difference that is in no function's listing. */
    void (*warn_of_unlisted_change)(void *before, void *after, const Task *task);
    /* Gives the seeker the modules that may define its type. NULL for a kind that has no types. */
    bool (*seek_type)(void *input, const TypeSeeker *seeker, const ViewOptions *options,
                      const Task *task, Error *error);
    /* Gives the visitor each object. NULL for a kind that has no machine code. */
    bool (*visit_objects)(void *input, ObjectVisitor *visitor, const ViewOptions *options,
                          const Task *task, Error *error);
} InputKind;

/* NULL, or the first of the options that asks for other code than a project's commands give. */
static inline const char *options_change_code(const ViewOptions *options) {
    if (options->cpu) return "--cpu";
    if (options->compiler) return "--compiler";
    if (options->optimization) return "--opt";
    if (options->safety_checks) return "--safety-checks";
    if (options->flags && options->flags[0]) return "compiler flags";
    return options->insertion_count ? "inserted text" : NULL;
}
