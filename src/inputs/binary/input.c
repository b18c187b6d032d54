/* Binaries as a kind of input. */
#include "inputs/binary/internal.h"
#include "object/packed_module.h"

static bool claims(const InputProbe *probe) {
    return object_has_magic(probe->head) || is_packed_module(probe->path, probe->head);
}

static void *open_binary(const char *path, const strata_input_options *options, Watch *watch,
                         const Task *task, Error *error) {
    (void)task;
    return binary_create(path, path, options, watch, error);
}

static void close_binary(void *input) {
    binary_destroy(input);
}

static const char *lacks_view(void *input, const ViewOptions *options) {
    (void)input;
    if (options->view == STRATA_VIEW_ASM || options->view == STRATA_VIEW_MACHINE) return NULL;
    return "a binary has only the asm and machine views; give its source file or project";
}

static const char *lacks_option(void *input, strata_option option) {
    if (option != STRATA_OPTION_SYNTAX)
        return "a binary is compiled already; give its source file or project";
    const Architecture *architecture = architecture_of(module_binary(((Binary *)input)->module));
    return architecture && architecture->syntax == STRATA_SYNTAX_INTEL
               ? NULL
               : "only x86 has two syntaxes";
}

static bool list(void *input, const ViewOptions *options, const FunctionSink *sink,
                 const Task *task, Error *error) {
    (void)options;
    return binary_list_all(input, sink, task, error);
}

static bool view(void *input, const Target *target, const ViewOptions *options, Listing *listing,
                 const Task *task, Error *error) {
    return binary_view(input, target, options, listing, task, error);
}

static bool view_identity(void *input, const Identity *identity, const ViewOptions *options,
                          Listing *listing, const Task *task, Error *error) {
    return binary_view_identity(input, identity, options, listing, task, error);
}

static bool view_listed(void *input, const Function *const *functions, size_t count,
                        const ViewOptions *options, Listing *listing, const Task *task,
                        Error *error) {
    return binary_view_listed(input, functions, count, options, listing, task, error);
}

static void warn_of_unlisted_change(void *before, void *after, const Task *task) {
    binary_warn_of_changed_data(before, after, task);
}

static bool seek_type(void *input, const TypeSeeker *seeker, const ViewOptions *options,
                      const Task *task, Error *error) {
    (void)options;
    (void)task;
    return seeker->search(seeker->context, binary_module(input), &(bool){false}, error);
}

static bool visit_objects(void *input, ObjectVisitor *visitor, const ViewOptions *options,
                          const Task *task, Error *error) {
    (void)options;
    (void)task;
    return visitor->visit(visitor->context, input, error);
}

const InputKind binary_input = {
    .name = "binary",
    .claims = claims,
    .open = open_binary,
    .close = close_binary,
    .lacks_view = lacks_view,
    .lacks_option = lacks_option,
    .list = list,
    .view = view,
    .view_identity = view_identity,
    .view_listed = view_listed,
    .warn_of_unlisted_change = warn_of_unlisted_change,
    .seek_type = seek_type,
    .visit_objects = visit_objects,
};
