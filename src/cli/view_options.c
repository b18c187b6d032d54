#include "cli/view_options.h"

#include "base/text/word_set.h"
#include "cli/report.h"
#include "cli/symbolizer.h"
#include "frontend/choices.h"

#define MAX_TIMEOUT_SECONDS 1000000

const Option view_options[] = {
    {"view", "VIEW", "asm (default), il, ir, ir-opt, remarks, machine or passes"},
    {"style", "STYLE", "enhanced (default), or plain for the compiler's own text"},
    {"debug-info", "LEVEL",
     "minimal (default), or full for debug directives and every inlined call"},
    {"syntax", "SYNTAX", "intel (default) or att, on x86"},
    {"remark-kind", "KINDS", "only these kinds, separated by commas: passed, missed, analysis"},
    {"remark-pass", "NAME", "only remarks of passes whose names contain NAME"},
    {0},
};

const Option build_options[] = {
    {"cpu", "CPU", "auto (default), a preset of `strata cpus`, or a name that the compiler knows"},
    {"compiler", "PROGRAM", "use this compiler instead of the project's"},
    {"opt", "LEVEL", "the optimisation level (default: the project's, or 2 for a source file)"},
    {"flag", "FLAG", "one more compiler flag; may be repeated"},
    {"safety-checks", NULL, "compile with trapping bounds, null and overflow checks"},
    {"package", "NAME", "a Cargo package to build, or a dependency; may be repeated"},
    {"features", "LIST", "Cargo features to switch on; may be repeated"},
    {"profile-name", "NAME", "a Cargo profile in place of release"},
    {"cargo-flag", "FLAG", "one more option of `cargo build`, such as --examples; may be repeated"},
    {"timeout", "SECONDS", "stop a compiler that runs for longer"},
    DEBUG_FOLDER_OPTION,
    ARCHITECTURE_OPTION,
    {0},
};

const Option built_options[] = {
    {"built", NULL, "use a project's own objects and compile nothing; they must be up to date"},
    {"no-built", NULL, "compile, even where an up-to-date object would give the answer"},
    {0},
};

/* For an option with two values: whether it has the second. */
static bool read_either(const Arguments *arguments, const char *name, const char *usual,
                        const char *other, bool *is_other, Error *error) {
    int choice = 0;
    bool valid =
        arguments_choice(arguments, name, (const char *[]){usual, other, NULL}, &choice, error);
    *is_other = choice;
    return valid;
}

static bool read_view(const Arguments *arguments, strata_view *view, Error *error) {
    const char *names[16] = {0};
    for (size_t i = 0; i + 1 < COUNT_OF(names); i++) names[i] = strata_view_name((strata_view)i);
    int choice = STRATA_VIEW_ASM;
    bool valid = arguments_choice(arguments, "view", names, &choice, error);
    *view = (strata_view)choice;
    return valid;
}

static bool read_repeated(ViewRequest *request, const Arguments *arguments, Error *error) {
    bool whole = true;
    for (size_t i = 0; i < arguments->extra_count; i++)
        whole = whole && array_push(&request->flags, arguments->extra[i]);
    for (size_t i = 0; i < arguments->options.count; i++) {
        const GivenOption *given = &arguments->options.items[i];
        if (strcmp(given->name, "flag") == 0)
            whole = whole && array_push(&request->flags, given->value);
        if (strcmp(given->name, "remark-kind") == 0 &&
            !choice_add_remark_kinds("--remark-kind", str_of(given->value),
                                     &request->options.remark_kinds, error))
            return false;
    }
    if (!whole || !array_push(&request->flags, NULL)) return FAIL_NO_MEMORY(error);
    request->options.flags = request->flags.items;
    return true;
}

bool view_request_init(ViewRequest *request, const Arguments *arguments, Error *error) {
    *request = (ViewRequest){.options = {
                                 .size = sizeof request->options,
                                 .safety_checks = arguments_has(arguments, "safety-checks"),
                                 .cpu = arguments_value(arguments, "cpu"),
                                 .compiler = arguments_value(arguments, "compiler"),
                                 .remark_pass = arguments_value(arguments, "remark-pass"),
                             }};
    strata_view_options *options = &request->options;
    options->built = arguments_has(arguments, "built");
    if (arguments_has(arguments, "no-built")) options->omissions |= STRATA_OMIT_BUILT_OBJECTS;
    if (options->built && options->omissions)
        return FAIL(error, STRATA_BAD_INPUT, "give --built or --no-built, not both");
    return read_view(arguments, &options->view, error) &&
           read_either(arguments, "style", "enhanced", "plain", &options->plain, error) &&
           read_either(arguments, "debug-info", "minimal", "full", &options->full_debug_info,
                       error) &&
           read_either(arguments, "syntax", "intel", "att", &options->att_syntax, error) &&
           choice_read_level("--opt", arguments_value(arguments, "opt"), &options->optimization,
                             error) &&
           read_repeated(request, arguments, error);
}

void view_request_deinit(ViewRequest *request) {
    array_deinit(&request->flags);
}

bool view_read_details(const Arguments *arguments, uint64_t *details, Error *error) {
    bool is_full;
    bool valid = read_either(arguments, "names", "short", "full", &is_full, error);
    if (is_full) *details |= STRATA_DETAIL_FULL_NAMES;
    return valid;
}

bool view_read_input_options(const Arguments *arguments, Arena *arena,
                             strata_input_options *options, Error *error) {
    const char *command = arguments->command ? arguments->command->name : NULL;
    bool takes_target = word_matches(str_of(command), "show why");
    uint64_t seconds = 0;
    if (!arguments_number(arguments, "timeout", MAX_TIMEOUT_SECONDS, &seconds, error)) return false;
    *options = (strata_input_options){
        .size = sizeof *options,
        .debug_folders = arguments_values(arguments, "debug-dir", arena),
        .timeout_seconds = (unsigned)seconds,
        .packages = arguments_values(arguments, "package", arena),
        .features = arguments_values(arguments, "features", arena),
        .profile_name = arguments_value(arguments, "profile-name"),
        .cargo_flags = arguments_values(arguments, "cargo-flag", arena),
        .architecture = arguments_value(arguments, "arch"),
        .command = takes_target ? arena_printf(arena, "strata %s", command) : NULL,
    };
    return !arena->failed || FAIL_NO_MEMORY(error);
}

strata_input *view_open_input(const char *path, const Arguments *arguments, Error *error) {
    Arena arena = {0};
    strata_input_options options;
    strata_input *input =
        view_read_input_options(arguments, &arena, &options, error)
            ? strata_input_create(path, &options, report_interruptible_task(), error)
            : NULL;
    arena_deinit(&arena);
    return input;
}
