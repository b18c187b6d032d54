/* `strata diff`: compares code between two inputs, or under two sets of options. */
#include "cli/output.h"
#include "cli/pager.h"
#include "cli/report.h"
#include "cli/view_options.h"
#include "frontend/comparison.h"

#include <sys/ioctl.h>
#include <unistd.h>

/* Two columns of instructions need this much. */
#define WIDE_TERMINAL 120

enum { BEFORE, AFTER, SIDE_COUNT };

typedef struct {
    Arguments arguments; /* with only this side's options */
    ViewRequest request;
    const char *path;
    const char *revision; /* or NULL for the files as they are */
    strata_input *input;
    Buffer name;
} DiffOperand;

typedef struct {
    const Arguments *arguments;
    DiffOperand sides[SIDE_COUNT];
    const char *target; /* NULL for every function */
    strata_diff_render_options render;
} DiffCommand;

static size_t find_vs(const Arguments *arguments, size_t from) {
    while (from < arguments->options.count &&
           strcmp(arguments->options.items[from].name, "vs") != 0)
        from++;
    return from;
}

static bool is_in_list(const Option *list, const char *name) {
    while (list->name && strcmp(list->name, name) != 0) list++;
    return list->name != NULL;
}

/* Whether an option says how to get the code, and not how to show it. */
static bool is_about_code(const char *name) {
    return is_in_list(build_options, name) || is_in_list(built_options, name);
}

static bool is_given_in(const Arguments *arguments, size_t first, size_t end, const char *name) {
    while (first < end && strcmp(arguments->options.items[first].name, name) != 0) first++;
    return first < end;
}

/* Whether an option applies to a side. Each side has the options on its side of --vs, and options
 * about showing apply to both. The second side also inherits the first's build options, except
 * switches and flags, which it would have no way to turn off. */
static bool is_for_side(const Arguments *arguments, size_t index, size_t side) {
    const GivenOption *option = &arguments->options.items[index];
    size_t vs = find_vs(arguments, 0), count = arguments->options.count;
    if (vs == count || index == vs || (index > vs) == side) return true;
    if (side == AFTER ? is_given_in(arguments, vs, count, option->name)
                      : is_given_in(arguments, 0, vs, option->name))
        return false;
    if (!is_about_code(option->name)) return true;
    return side == AFTER && option->value && strcmp(option->name, "flag") != 0;
}

/* Appends an option as it would be typed. */
static void append_option(Buffer *out, const GivenOption *option) {
    buffer_printf(out, " --%s", option->name);
    if (option->value)
        buffer_printf(out, "%c%s", option->value[0] == '-' ? '=' : ' ', option->value);
}

static strata_input *open_revision(const DiffOperand *side, Error *error) {
    Arena arena = {0};
    strata_input_options options;
    strata_input *input = view_read_input_options(&side->arguments, &arena, &options, error)
                              ? strata_input_create_revision(side->path, side->revision, &options,
                                                             report_interruptible_task(), error)
                              : NULL;
    arena_deinit(&arena);
    return input;
}

static bool side_init(DiffOperand *side, const Arguments *arguments, size_t which, Error *error) {
    side->arguments = (Arguments){.extra = arguments->extra, .extra_count = arguments->extra_count};
    buffer_puts(&side->name, side->path);
    if (side->revision) buffer_printf(&side->name, " at %s", side->revision);
    for (size_t i = 0; i < arguments->options.count; i++) {
        const GivenOption *option = &arguments->options.items[i];
        if (!is_for_side(arguments, i, which)) continue;
        if (!array_push(&side->arguments.options, *option)) return FAIL_NO_MEMORY(error);
        if (is_about_code(option->name) || !is_for_side(arguments, i, !which))
            append_option(&side->name, option);
    }
    if (!view_request_init(&side->request, &side->arguments, error)) return false;
    side->request.options.mca = arguments_has(arguments, "mca");
    side->input = side->revision ? open_revision(side, error)
                                 : view_open_input(side->path, &side->arguments, error);
    return side->input != NULL;
}

static void side_deinit(DiffOperand *side) {
    strata_input_destroy(side->input);
    view_request_deinit(&side->request);
    arguments_deinit(&side->arguments);
    buffer_deinit(&side->name);
}

/* With --rev there is one input, whose first side is at that commit. */
static bool read_revision_operands(DiffCommand *request, Error *error) {
    const Arguments *arguments = request->arguments;
    if (arguments->operands.count > 2)
        return FAIL(error, STRATA_BAD_INPUT,
                    "--rev compares one input with its past, so give that and at most a target");
    size_t vs = find_vs(arguments, 0);
    if (is_given_in(arguments, vs, arguments->options.count, "rev"))
        return FAIL(error, STRATA_BAD_INPUT,
                    "--rev goes before --vs: the second side is the working tree");
    request->sides[BEFORE].revision = arguments_value(arguments, "rev");
    request->sides[BEFORE].path = request->sides[AFTER].path = arguments_operand(arguments, 0);
    request->target = arguments_operand(arguments, 1);
    return true;
}

/* Sorts the operands into inputs and a target. Of two operands, the second is an input, unless --vs
 * already says how the sides differ. */
static bool read_operands(DiffCommand *request, Error *error) {
    const Arguments *arguments = request->arguments;
    size_t vs = find_vs(arguments, 0), count = arguments->operands.count;
    if (find_vs(arguments, vs + 1) < arguments->options.count)
        return FAIL(error, STRATA_BAD_INPUT, "--vs is given twice, but a diff has two sides");
    if (arguments_has(arguments, "rev")) return read_revision_operands(request, error);
    bool has_vs = vs < arguments->options.count;
    const char *second = arguments_operand(arguments, 1);
    bool exists = second && access(second, F_OK) == 0;
    if (!has_vs && (count == 1 || (count == 2 && !exists)))
        return FAIL(error, STRATA_BAD_INPUT,
                    "%s%snothing to compare %s with: give a second input, --rev and a commit, or "
                    "--vs and other options",
                    second ? second : "", second ? " is not a file, so there is " : "",
                    arguments_operand(arguments, 0));
    /* A program is often named like one of its functions, so with --vs only a path that has a dot
     * or a slash counts as an input. */
    bool has_two_inputs = count == 3 || !has_vs || (exists && strpbrk(second, "./"));
    request->sides[BEFORE].path = arguments_operand(arguments, 0);
    request->sides[AFTER].path = arguments_operand(arguments, has_two_inputs);
    request->target = arguments_operand(arguments, 1 + (size_t)has_two_inputs);
    return true;
}

static bool read_layout(const Arguments *arguments, unsigned *columns, Error *error) {
    enum { AUTO, SIDE_BY_SIDE, UNIFIED };
    static const char *const choices[] = {"auto", "side-by-side", "unified", NULL};
    struct winsize window = {0};
    uint64_t width = 0;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0) width = window.ws_col;
    int layout = AUTO;
    if (!arguments_number(arguments, "width", DIFF_MAX_WIDTH, &width, error) ||
        !arguments_choice(arguments, "layout", choices, &layout, error))
        return false;
    if (layout == SIDE_BY_SIDE && width == 0) width = WIDE_TERMINAL;
    *columns =
        layout == SIDE_BY_SIDE || (layout == AUTO && width >= WIDE_TERMINAL) ? (unsigned)width : 0;
    return true;
}

static bool check_combination(const DiffCommand *request, Error *error) {
    if (request->render.json && request->render.markdown)
        return FAIL(error, STRATA_BAD_INPUT, "give --json or --markdown, but not both");
    return request->target || !arguments_has(request->arguments, "mca") ||
           FAIL(error, STRATA_BAD_INPUT, "--mca times the loops of one function, so name one");
}

static bool request_init(DiffCommand *request, const Arguments *arguments, Error *error) {
    *request = (DiffCommand){
        .arguments = arguments,
        .render = {.size = sizeof request->render,
                   .json = arguments_has(arguments, "json"),
                   .whole = arguments_has(arguments, "whole"),
                   .markdown = arguments_has(arguments, "markdown")},
    };
    DiffOperand *sides = request->sides;
    if (!read_operands(request, error) || !check_combination(request, error) ||
        !read_layout(arguments, &request->render.width, error) ||
        !output_wants_color(arguments, &request->render.color, error) ||
        !view_read_details(arguments, &request->render.details, error) ||
        !side_init(&sides[BEFORE], arguments, BEFORE, error) ||
        !side_init(&sides[AFTER], arguments, AFTER, error))
        return false;
    request->render.before_name = buffer_text(&sides[BEFORE].name);
    request->render.after_name = buffer_text(&sides[AFTER].name);
    return true;
}

static bool compare(DiffCommand *request, bool *is_same, Error *error) {
    DiffOperand *before = &request->sides[BEFORE], *after = &request->sides[AFTER];
    CodeComparison comparison = {
        .before = {before->input, .options = before->request.options},
        .after = {after->input, .options = after->request.options},
        .target = request->target,
        .ignore_registers = arguments_has(request->arguments, "ignore-registers"),
    };
    bool done = code_comparison_run(&comparison, report_task(), error);
    *is_same = comparison.is_same;
    /* A revision's files go with it, and a reader that stops early would end us before then. */
    if (comparison.changes && before->revision) {
        strata_input_destroy(before->input);
        before->input = NULL;
    }
    if (done) pager_begin(request->arguments);
    done = done && code_comparison_render(&comparison, &request->render, output_write, NULL, error);
    code_comparison_deinit(&comparison);
    return done;
}

static int run(const Arguments *arguments) {
    Error error = {0};
    DiffCommand request;
    bool is_same = false;
    bool compared =
        request_init(&request, arguments, &error) && compare(&request, &is_same, &error);
    for (size_t side = 0; side < SIDE_COUNT; side++) side_deinit(&request.sides[side]);
    pager_end();
    if (!compared) return report_failure(&error);
    return is_same ? EXIT_OK : EXIT_NEGATIVE;
}

static const Option diff_options[] = {
    {"vs", NULL, "apply the options that follow to the second side"},
    {"rev", "COMMIT", "compare the working tree with a git commit, using the current flags"},
    {"markdown", NULL, "write a comment for a pull request"},
    {"mca", NULL, "add llvm-mca's cycles to the table of loops, on --cpu"},
    NAMES_OPTION,
    {"ignore-registers", NULL, "ignore differences that are only in register allocation"},
    {"layout", "LAYOUT", "auto (default: side by side from 120 columns), side-by-side or unified"},
    {"width", "COLUMNS", "use this width instead of the terminal's"},
    {"whole", NULL, "show all unchanged lines too"},
    {0},
};

const Command diff_command = {
    .name = "diff",
    .usage = "INPUT [INPUT] [TARGET] [OPTIONS] [--vs OPTIONS] [-- COMPILER FLAGS]",
    .summary = "Compare code in two builds, under two sets of options, or with a commit",
    .description =
        "With no TARGET, lists the functions that changed, largest change first. Addresses are\n"
        "ignored, and constants, strings and jump tables are compared by content. The second side\n"
        "inherits the first side's options, except --flag and --safety-checks. Flags after `--`\n"
        "apply to both sides. The exit status is 1 if the sides differ.",
    .example = "strata diff old.so new.so parse\n"
               "  strata diff kernel.c add --opt 3 --cpu sse2 --vs --cpu avx2\n"
               "  strata diff . --rev main --markdown",
    .least_operands = 1,
    .most_operands = 3,
    .takes_extra = true,
    .options = {diff_options, view_options, build_options, built_options, color_options,
                pager_options},
    .run = run,
};
