/* A saved file of IR as an input. Tools give such files all sorts of names, such as Triton's
 * `.ttgir`, so they are known by their content. */
#include "base/system/file.h"
#include "base/text/path.h"
#include "inputs/ir/module.h"
#include "ir/read/sniff.h"

/* A file with one of these extensions is read as IR even if it starts with a logger's prefix, or is
 * damaged. */
static bool has_ir_extension(Str extension) {
    return str_is(extension, ".ll") || str_is(extension, ".mlir") || str_is(extension, ".pir");
}

static IrSniffed sniff_file(const char *path) {
    MappedFile file;
    if (!mapped_file_init(&file, path, false, NULL)) return IR_SNIFFED_OTHER;
    IrSniffed sniffed = ir_sniff(mapped_file_view(&file));
    mapped_file_deinit(&file);
    return sniffed;
}

/* Bitcode and pass logs are claimed too, so that opening one can tell the user what to do with
 * it. */
static bool claims_saved(const InputProbe *probe) {
    if (probe->is_folder) return false;
    if (has_ir_extension(probe->extension)) return true;
    /* A line that the probe cuts short is not judged. */
    Str lines = str_take(probe->head, str_find_last_char(probe->head, '\n') + 1);
    IrSniffed sniffed = ir_sniff(lines);
    if (sniffed == IR_SNIFFED_NOTHING) sniffed = sniff_file(probe->path);
    return sniffed != IR_SNIFFED_OTHER && sniffed != IR_SNIFFED_NOTHING;
}

static void *open_saved(const char *path, const strata_input_options *options, Watch *watch,
                        const Task *task, Error *error) {
    (void)watch;
    if (has_ir_extension(path_extension(str_of(path))) || sniff_file(path) != IR_SNIFFED_PASS_LOG)
        return ir_module_read_file(path, options->copy_files, task, error);
    error_set(error, STRATA_BAD_INPUT, "%s: is a log of passes; strata ir passes reads it", path);
    return NULL;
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
