/* The door: finds the kind of input that a path is, and passes requests on to it. */
#include "inspect/input.h"

#include "base/text/encoding.h"
#include "base/text/path.h"
#include "object/slices.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define PROBE_SIZE (4 * KIB)

#define INPUT_KIND(name) extern const InputKind name;
#include "inspect/kinds.def"
#undef INPUT_KIND

static const InputKind *const kinds[] = {
#define INPUT_KIND(name) &(name),
#include "inspect/kinds.def"
#undef INPUT_KIND
};

static bool read_head(const char *path, char *head, size_t *size, Error *error) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t got = descriptor < 0 ? -1 : read(descriptor, head, PROBE_SIZE);
    if (got < 0) error_set_errno(error, path);
    if (got == 0) error_set(error, STRATA_BAD_INPUT, "%s: is empty", path);
    if (descriptor >= 0) close(descriptor);
    *size = (size_t)got;
    return got > 0;
}

static bool find_kind(strata_input *input, Error *error) {
    ObjectPlace place;
    const char *path = object_place_find(&place, input->path) ? place.file : input->path;
    struct stat status;
    if (stat(path, &status) != 0) return FAIL_ERRNO(error, path);
    char head[PROBE_SIZE];
    InputProbe probe = {path, S_ISDIR(status.st_mode), path_extension(str_of(path)), {head, 0}};
    if (!probe.is_folder && !S_ISREG(status.st_mode))
        return FAIL(error, STRATA_BAD_INPUT, "%s: is not a regular file", path);
    if (!probe.is_folder && !read_head(path, head, &probe.head.size, error)) return false;
    if (!probe.is_folder) watch_file(&input->watch, path);
    if (!text_check_encoding(probe.head, path, error)) return false;

    for (size_t i = 0; i < COUNT_OF(kinds) && !input->kind; i++)
        if (kinds[i]->claims(&probe)) input->kind = kinds[i];
    return input->kind || FAIL(error, STRATA_BAD_INPUT, "%s: %s", path,
                               probe.is_folder ? "is a folder with no compile_commands.json"
                                               : "is not an ELF file or other binary, a source "
                                                 "file or a compiler's saved output");
}

static bool copy_arguments(strata_input *input, const char *path,
                           const strata_input_options *options, Error *error) {
    Arena *arena = &input->arena;
    input->path = arena_text(arena, str_of(path));
    copy_sized_struct(&input->options, sizeof input->options, options);
    input->options.size = sizeof input->options;
    input->options.debug_folders = arena_text_list(arena, input->options.debug_folders);
    input->options.packages = arena_text_list(arena, input->options.packages);
    input->options.features = arena_text_list(arena, input->options.features);
    input->options.cargo_flags = arena_text_list(arena, input->options.cargo_flags);
    if (input->options.architecture)
        input->options.architecture = arena_text(arena, str_of(input->options.architecture));
    if (input->options.command)
        input->options.command = arena_text(arena, str_of(input->options.command));
    if (input->options.profile_name)
        input->options.profile_name = arena_text(arena, str_of(input->options.profile_name));
    return (input->path && !arena->failed) || FAIL_NO_MEMORY(error);
}

/* A binary may be the other side of a comparison with a Cargo project. */
static void warn_of_unused_options(const strata_input *input, const Task *task) {
    const strata_input_options *options = &input->options;
    bool are_for_cargo =
        *options->packages || *options->features || *options->cargo_flags || options->profile_name;
    if (are_for_cargo && input->kind != &cargo_input && input->kind != &binary_input)
        task_warn(task, "%s: is not a Cargo project, so it has no packages, features or profiles",
                  input->path);
}

strata_input *strata_input_create(const char *path, const strata_input_options *options,
                                  const strata_task *task, strata_error *error) {
    strata_input *input = calloc(1, sizeof *input);
    if (!input) {
        error_set_no_memory(error);
        return NULL;
    }
    watch_init(&input->watch);
    if (copy_arguments(input, path, options, error) && find_kind(input, error))
        input->state = input->kind->open(input->path, &input->options, &input->watch, task, error);
    if (input->state) {
        warn_of_unused_options(input, task);
        return input;
    }
    strata_input_destroy(input);
    return NULL;
}

void strata_input_destroy(strata_input *input) {
    if (!input) return;
    if (input->state) input->kind->close(input->state);
    watch_deinit(&input->watch);
    arena_deinit(&input->arena);
    free(input);
}

const char *strata_input_kind(const strata_input *input) {
    return input->kind->name;
}

bool input_is(const strata_input *input, const char *kind) {
    return strcmp(input->kind->name, kind) == 0;
}

const char *strata_input_file(strata_input *input, size_t index) {
    return watch_path(&input->watch, index);
}

bool strata_input_changed(strata_input *input) {
    return watch_changed(&input->watch);
}

ViewOptions view_options_complete(const strata_view_options *given) {
    ViewOptions options;
    copy_sized_struct(&options, sizeof options, given);
    options.size = sizeof options;
    if (str_is(str_of(options.cpu), "auto")) options.cpu = NULL;
    return options;
}

const char *strata_input_lacks_view(strata_input *input, const strata_view_options *options) {
    ViewOptions whole = view_options_complete(options);
    if (!strata_view_name(whole.view)) return "there is no such view";
    return input->kind->lacks_view(input->state, &whole);
}

const char *strata_input_lacks_option(strata_input *input, strata_option option) {
    return input->kind->lacks_option ? input->kind->lacks_option(input->state, option) : NULL;
}

bool input_accept_options(strata_input *input, const strata_view_options *given,
                          ViewOptions *options, const Task *task, Error *error) {
    *options = view_options_complete(given);
    const char *reason = strata_input_lacks_view(input, options);
    if (reason) return FAIL(error, STRATA_UNSUPPORTED, "%s: %s", input->path, reason);
    return input_accept_build_options(input, options, task, error);
}

bool input_accept_build_options(strata_input *input, ViewOptions *options, const Task *task,
                                Error *error) {
    const char *reason;
    if (options->insertion_count &&
        (reason = strata_input_lacks_option(input, STRATA_OPTION_FLAGS)))
        return FAIL(error, STRATA_UNSUPPORTED, "%s: can't insert text: %s", input->path, reason);
    const struct {
        const char *name;
        bool is_given;
    } uses[] = {
        [STRATA_OPTION_SYNTAX] = {"the syntax", options->att_syntax},
        [STRATA_OPTION_SAFETY_CHECKS] = {"safety checks", options->safety_checks},
        [STRATA_OPTION_CPU] = {"the CPU", options->cpu},
        [STRATA_OPTION_COMPILER] = {"the compiler", options->compiler},
        [STRATA_OPTION_OPTIMIZATION] = {"the optimisation level", options->optimization},
        [STRATA_OPTION_FLAGS] = {"compiler flags", options->flags && options->flags[0]},
    };
    for (size_t i = 0; i < COUNT_OF(uses); i++) {
        if (!uses[i].is_given || !(reason = strata_input_lacks_option(input, (strata_option)i)))
            continue;
        /* The syntax is only a preference; the others would change the code. */
        if (i != STRATA_OPTION_SYNTAX)
            return FAIL(error, STRATA_UNSUPPORTED, "%s: can't choose %s: %s", input->path,
                        uses[i].name, reason);
        task_warn(task, "%s: can't choose %s: %s", input->path, uses[i].name, reason);
        options->att_syntax = false;
    }
    return true;
}
