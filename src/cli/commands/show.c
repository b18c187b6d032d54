/* `strata show`: prints a function in one view. */
#include "cli/output.h"
#include "cli/pager.h"
#include "cli/profile_options.h"
#include "cli/report.h"
#include "cli/view_options.h"

#include <malloc.h>
#include <strata/graph.h>

typedef struct {
    const Arguments *arguments;
    bool has_begun;
} PagedOutput;

/* The pager waits for the first text, so that an error alone is not shown in it. */
static bool write_paged(void *context, const char *data, size_t size, Error *error) {
    PagedOutput *output = context;
    if (!output->has_begun) pager_begin(output->arguments);
    output->has_begun = true;
    return output_write(NULL, data, size, error);
}

static bool show_graph(strata_input *input, const Arguments *arguments, strata_view_options view,
                       const strata_render_options *options, Error *error) {
    view.omissions |= STRATA_OMIT_VARIABLES;
    strata_listing *listing =
        strata_input_view(input, arguments_operand(arguments, 1), &view, report_task(), error);
    bool written =
        listing && strata_listing_render_graph(listing, options, output_write, NULL, error);
    strata_listing_destroy(listing);
    return written;
}

static bool show(const Arguments *arguments, const strata_render_options *options, Error *error) {
    ViewRequest request;
    strata_profile *profile = NULL;
    strata_input *input = view_request_init(&request, arguments, error) &&
                                  profile_from_arguments(arguments, &profile, error)
                              ? view_open_input(arguments_operand(arguments, 0), arguments, error)
                              : NULL;
    request.options.profile = profile;
    if (arguments_has(arguments, "no-variables"))
        request.options.omissions |= STRATA_OMIT_VARIABLES | STRATA_OMIT_VARIABLE_DEBUG_INFO;
    request.options.mca = arguments_has(arguments, "mca");
    bool written = input && (arguments_has(arguments, "graph")
                                 ? show_graph(input, arguments, request.options, options, error)
                                 : strata_input_render(input, arguments_operand(arguments, 1),
                                                       &request.options, options, write_paged,
                                                       &(PagedOutput){.arguments = arguments},
                                                       report_task(), error));
    strata_input_destroy(input);
    strata_profile_destroy(profile);
    view_request_deinit(&request);
    return written;
}

static bool check_hot(const Arguments *arguments, Error *error) {
    if (!arguments_has(arguments, "hot")) return true;
    if (!arguments_has(arguments, "profile"))
        return FAIL(error, STRATA_BAD_INPUT, "--hot needs --profile");
    return !str_is(STR("plain"), arguments_value(arguments, "style")) ||
           FAIL(error, STRATA_BAD_INPUT,
                "--hot leaves lines out, which the plain style never does");
}

static bool check_graph(const Arguments *arguments, Error *error) {
    return !arguments_has(arguments, "graph") || !arguments_has(arguments, "json") ||
           FAIL(error, STRATA_BAD_INPUT,
                "--graph prints DOT; for the graph as JSON, give --json alone and read `blocks`");
}

static int run(const Arguments *arguments) {
    Error error = {0};
    strata_render_options options = {.size = sizeof options,
                                     .json = arguments_has(arguments, "json"),
                                     .whole = arguments_has(arguments, "whole"),
                                     .hot = arguments_has(arguments, "hot")};
    if (!check_hot(arguments, &error) || !check_graph(arguments, &error) ||
        !output_wants_color(arguments, &options.color, &error) ||
        !view_read_details(arguments, &options.details, &error))
        return report_failure(&error);
    /* A large function's tables grow and are freed in turn. Getting each from the kernel anew takes
     * a tenth of the time. */
    mallopt(M_TOP_PAD, (int)(8 * MIB));
    mallopt(M_MMAP_THRESHOLD, (int)(4 * MIB));
    bool written = show(arguments, &options, &error);
    pager_end();
    return written ? EXIT_OK : report_failure(&error);
}

static const Option show_options[] = {
    NAMES_OPTION,
    {"whole", NULL, "show every line of a long function or table"},
    {"hot", NULL, "with --profile, fold all but the blocks that have 99% of the samples"},
    {"graph", NULL, "print the control-flow graph, in Graphviz's DOT language"},
    {"no-variables", NULL, "don't name the variables and members that instructions use"},
    {"mca", NULL, "estimate each innermost loop's cycles on --cpu, with llvm-mca"},
    {0},
};

const Command show_command = {
    .name = "show",
    .usage = "INPUT [TARGET] [OPTIONS] [-- COMPILER FLAGS]",
    .summary = "Show a function as annotated assembly, IR or optimisation remarks",
    .description =
        "INPUT is a binary, a source file, a project's folder (with compile_commands.json or\n"
        "Cargo.toml), or saved assembly or IR. Opening a project runs its compilers. TARGET is a\n"
        "function's name (plain, qualified, mangled, or a unique part of it), FILE:NAME, "
        "FILE:LINE\n"
        "or 0xADDRESS. Without a TARGET, the whole input is shown.",
    .example = "strata show kernel.c add --cpu avx2 --opt 3",
    .least_operands = 1,
    .most_operands = 2,
    .takes_extra = true,
    .options = {view_options, build_options, built_options, show_options, profile_options,
                color_options, pager_options},
    .run = run,
};
