/* A saved `.ll`, `.mlir` or `.pir` file as an input. */
#include "inputs/ir/module.h"

static bool claims_saved(const InputProbe *probe) {
    return !probe->is_folder &&
           (str_is(probe->extension, ".ll") || str_is(probe->extension, ".mlir") ||
            str_is(probe->extension, ".pir"));
}

static void *open_saved(const char *path, const strata_input_options *options, Watch *watch,
                        const Task *task, Error *error) {
    (void)watch;
    return ir_module_read_file(path, options->copy_files, task, error);
}

static void close_saved(void *input) {
    ir_module_destroy(input);
}

/* The default view is taken to mean whatever the file has. */
static const char *saved_lacks_view(void *input, const ViewOptions *options) {
    (void)input;
    if (options->view == STRATA_VIEW_ASM || options->view == STRATA_VIEW_IR ||
        options->view == STRATA_VIEW_IR_OPT)
        return NULL;
    return "saved IR has only the ir view; its source file has the others";
}

static const char *saved_lacks_option(void *input, strata_option option) {
    (void)input, (void)option;
    return "saved IR is shown as it was compiled; give its source file instead";
}

static bool list_saved(void *input, const ViewOptions *options, const FunctionSink *sink,
                       const Task *task, Error *error) {
    (void)options, (void)task;
    return ir_module_list(input, sink, error);
}

static bool view_saved(void *input, const Target *target, const ViewOptions *options,
                       Listing *listing, const Task *task, Error *error) {
    (void)task;
    if (listing->view == STRATA_VIEW_ASM) listing->view = STRATA_VIEW_IR;
    return ir_module_view(input, target, options, listing, error);
}

static bool view_saved_identity(void *input, const Identity *identity, const ViewOptions *options,
                                Listing *listing, const Task *task, Error *error) {
    (void)task;
    if (listing->view == STRATA_VIEW_ASM) listing->view = STRATA_VIEW_IR;
    return ir_module_view_identity(input, identity, options, listing, error);
}

const InputKind ir_input = {
    .name = "ir",
    .claims = claims_saved,
    .open = open_saved,
    .close = close_saved,
    .lacks_view = saved_lacks_view,
    .lacks_option = saved_lacks_option,
    .list = list_saved,
    .view = view_saved,
    .view_identity = view_saved_identity,
};
