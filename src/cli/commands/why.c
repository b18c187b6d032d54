/* `strata why`: says why loops are scalar, and which changes vectorise them. */
#include "cli/output.h"
#include "cli/pager.h"
#include "cli/report.h"
#include "cli/view_options.h"

#include <strata/why.h>

static strata_why *create_why(const Arguments *arguments, Error *error) {
    ViewRequest request;
    strata_why_options options = {sizeof options, &request.options,
                                  .omit_experiments = arguments_has(arguments, "no-experiments")};
    strata_input *input = view_request_init(&request, arguments, error)
                              ? view_open_input(arguments_operand(arguments, 0), arguments, error)
                              : NULL;
    strata_why *why = input ? strata_why_create(input, arguments_operand(arguments, 1), &options,
                                                report_task(), error)
                            : NULL;
    strata_input_destroy(input);
    view_request_deinit(&request);
    return why;
}

static int run(const Arguments *arguments) {
    Error error = {0};
    strata_render_options options = {sizeof options, .json = arguments_has(arguments, "json"),
                                     .whole = arguments_has(arguments, "all")};
    if (!output_wants_color(arguments, &options.color, &error) ||
        !view_read_details(arguments, &options.details, &error))
        return report_failure(&error);
    strata_why *why = create_why(arguments, &error);
    if (why) pager_begin(arguments);
    bool written = why && strata_why_render(why, &options, output_write, NULL, &error);
    pager_end();
    strata_why_destroy(why);
    return written ? EXIT_OK : report_failure(&error);
}

static const Option why_options[] = {
    {"all", NULL, "show every experiment, and every copy of a loop"},
    {"no-experiments", NULL, "give the causes, and try no changes"},
    NAMES_OPTION,
    {0},
};

const Command why_command = {
    .name = "why",
    .usage = "INPUT TARGET [OPTIONS] [-- COMPILER FLAGS]",
    .summary = "Say why a loop is scalar, and find what vectorises it",
    .description =
        "INPUT is a source file or a project's folder. TARGET is a loop's FILE:LINE, or a "
        "function,\n"
        "which means all its innermost loops. Strata tries other flags, pragmas and compilers on "
        "a\n"
        "private copy, and never runs the program. For a binary or saved assembly, it gives only\n"
        "the causes that it can see in the code.",
    .example = "strata why kernel.c sum",
    .least_operands = 2,
    .most_operands = 2,
    .takes_extra = true,
    .options = {why_options, build_options, color_options, pager_options},
    .run = run,
};
