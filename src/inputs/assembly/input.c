/* A saved `.s` file as an input. */
#include "base/arena.h"
#include "base/system/file.h"
#include "base/system/pages.h"
#include "base/text/path.h"
#include "inputs/assembly/index.h"
#include "inputs/assembly/pieces.h"

#define NO_BREAK_SPACE "\xc2\xa0"

typedef struct {
    MappedFile file;
    Buffer respaced; /* the text, if it had no-break spaces */
    Assembly *assembly;
} SavedAssembly;

static bool claims_saved(const InputProbe *probe) {
    return !probe->is_folder && (str_is(probe->extension, ".s") || str_is(probe->extension, ".S") ||
                                 str_is(probe->extension, ".asm"));
}

static void close_saved(void *input) {
    SavedAssembly *saved = input;
    assembly_destroy(saved->assembly);
    mapped_file_deinit(&saved->file);
    buffer_deinit(&saved->respaced);
    free(saved);
}

static bool has_no_break_space(Str text) {
    return str_contains(str_skip(text, str_find_char(text, NO_BREAK_SPACE[0])), NO_BREAK_SPACE);
}

/* Replaces no-break spaces, which text copied from a web page has for its blanks, using `copy` if
 * there are any. Those inside strings are the program's data, and stay. */
static Str with_plain_spaces(Str text, Buffer *copy) {
    if (!text_has_piece(text, has_no_break_space)) return text;
    for (bool in_string = false; text.size;) {
        if (!in_string && str_consume(&text, NO_BREAK_SPACE)) {
            buffer_char(copy, ' ');
            continue;
        }
        char c = text.data[0];
        Str kept = str_take(text, in_string && c == '\\' ? 2 : 1);
        in_string = c != '\n' && in_string != (c == '"');
        buffer_str(copy, kept);
        text = str_skip(text, kept.size);
    }
    return buffer_view(copy);
}

static bool index_saved(SavedAssembly *saved, const char *path, Error *error) {
    Str text = mapped_file_view(&saved->file);
    if (str_find_char(str_take(text, 4 * KIB), '\0') != STR_NONE)
        return FAIL(error, STRATA_BAD_INPUT, "%s: has NUL bytes, so is not assembly text", path);
    if (str_find_char(text, '\n') == STR_NONE && str_contains(str_trim(text), "\r"))
        return FAIL(error, STRATA_BAD_INPUT, "%s: its lines end in CR alone; convert them to LF",
                    path);
    text = with_plain_spaces(text, &saved->respaced);
    if (saved->respaced.failed) return FAIL_NO_MEMORY(error);
    Arena arena = {0};
    const char *folder = arena_text(&arena, path_folder(str_of(path)));
    if (folder) saved->assembly = assembly_create_saved(text, path, folder, error);
    else error_set_no_memory(error);
    arena_deinit(&arena);
    return saved->assembly;
}

static void *open_saved(const char *path, const strata_input_options *options, Watch *watch,
                        const Task *task, Error *error) {
    (void)watch, (void)task;
    SavedAssembly *saved = calloc(1, sizeof *saved);
    if (!saved) {
        error_set_no_memory(error);
        return NULL;
    }
    if (mapped_file_init(&saved->file, path, options->copy_files, error) &&
        index_saved(saved, path, error))
        return saved;
    close_saved(saved);
    return NULL;
}

static const char *saved_lacks_view(void *input, const ViewOptions *options) {
    (void)input;
    if (options->view == STRATA_VIEW_ASM) return NULL;
    return "saved assembly has only the asm view; its source file has the others";
}

static const char *saved_lacks_option(void *input, strata_option option) {
    (void)input, (void)option;
    return "saved assembly is shown as it was compiled; give its source file instead";
}

static bool list_saved(void *input, const ViewOptions *options, const FunctionSink *sink,
                       const Task *task, Error *error) {
    (void)options;
    assembly_list(((SavedAssembly *)input)->assembly, sink);
    return task_continue(task, error);
}

static bool view_saved(void *input, const Target *target, const ViewOptions *options,
                       Listing *listing, const Task *task, Error *error) {
    (void)options;
    const SavedAssembly *saved = input;
    bool is_viewed = assembly_view(saved->assembly, target, NULL, listing, error);
    /* The listing has its own text, and a large file need not stay in memory beside it. */
    if (!saved->file.is_copy) pages_release(saved->file.data, saved->file.size);
    return is_viewed && task_continue(task, error);
}

static bool view_saved_identity(void *input, const Identity *identity, const ViewOptions *options,
                                Listing *listing, const Task *task, Error *error) {
    (void)options;
    return assembly_view_identity(((SavedAssembly *)input)->assembly, identity, listing, error) &&
           task_continue(task, error);
}

const InputKind assembly_input = {
    .name = "assembly",
    .claims = claims_saved,
    .open = open_saved,
    .close = close_saved,
    .lacks_view = saved_lacks_view,
    .lacks_option = saved_lacks_option,
    .list = list_saved,
    .view = view_saved,
    .view_identity = view_saved_identity,
};
