/* `strata size`: where an input's bytes went, or how they grew. */
#include "cli/output.h"
#include "cli/pager.h"
#include "cli/report.h"
#include "cli/view_options.h"

#include <strata/size.h>

#define DEFAULT_TOP 20

static bool read_options(const Arguments *arguments, strata_size_options *options, Error *error) {
    const char *names[16] = {0};
    for (size_t i = 0; i + 1 < COUNT_OF(names); i++)
        names[i] = strata_size_grouping_name((strata_size_grouping)i);
    int by = STRATA_SIZE_BY_SECTION;
    uint64_t depth = 1;
    if (!arguments_choice(arguments, "by", names, &by, error) ||
        !arguments_number(arguments, "depth", UINT32_MAX, &depth, error))
        return false;
    options->by = (strata_size_grouping)by;
    options->depth = (uint32_t)depth;
    if (depth == 0) return FAIL(error, STRATA_BAD_INPUT, "--depth takes 1 or more");
    return !arguments_has(arguments, "depth") || by == STRATA_SIZE_BY_NAMESPACE ||
           FAIL(error, STRATA_BAD_INPUT, "--depth goes with --by namespace");
}

static strata_sizes *measure(const char *path, const Arguments *arguments, Error *error) {
    ViewRequest request;
    strata_size_options options = {sizeof options, .build = &request.options};
    strata_input *input =
        view_request_init(&request, arguments, error) && read_options(arguments, &options, error)
            ? view_open_input(path, arguments, error)
            : NULL;
    strata_sizes *sizes = input ? strata_sizes_create(input, &options, report_task(), error) : NULL;
    strata_input_destroy(input);
    view_request_deinit(&request);
    return sizes;
}

static strata_sizes *create_report(const Arguments *arguments, Error *error) {
    strata_sizes *first = measure(arguments_operand(arguments, 0), arguments, error);
    if (!first || !arguments_operand(arguments, 1)) return first;
    strata_sizes *second = measure(arguments_operand(arguments, 1), arguments, error);
    strata_sizes *growth = second ? strata_sizes_compare(first, second, error) : NULL;
    strata_sizes_destroy(first);
    strata_sizes_destroy(second);
    return growth;
}

static int run(const Arguments *arguments) {
    Error error = {0};
    strata_render_options options = {sizeof options, .json = arguments_has(arguments, "json")};
    uint64_t top = options.json ? 0 : DEFAULT_TOP;
    if (!output_wants_color(arguments, &options.color, &error) ||
        !view_read_details(arguments, &options.details, &error) ||
        !arguments_number(arguments, "top", UINT32_MAX, &top, &error))
        return report_failure(&error);
    strata_sizes *sizes = create_report(arguments, &error);
    if (!sizes) return report_failure(&error);
    pager_begin(arguments);
    bool written = strata_sizes_render(sizes, top, &options, output_write, NULL, &error);
    strata_sizes_destroy(sizes);
    pager_end();
    return written ? EXIT_OK : report_failure(&error);
}

static const Option size_options[] = {
    {"by", "WHAT", "section (default), function, template, inlined, file, unit, namespace or data"},
    {"depth", "N", "with --by namespace, how many levels of nesting to keep (default: 1)"},
    {"top", "N", "how many rows to show (default: 20, or all with --json); 0 for all"},
    NAMES_OPTION,
    {0},
};

const Command size_command = {
    .name = "size",
    .usage = "INPUT [OTHER] [OPTIONS] [-- COMPILER FLAGS]",
    .summary = "Show where the bytes of a binary went, or how they grew",
    .description =
        "INPUT is a program, a library, an object, an archive, a source file or a project. With\n"
        "OTHER, the rows show the growth from INPUT to OTHER. The rows add up to the total. Rows "
        "in\n"
        "brackets hold what is left over, such as padding.",
    .example = "strata size build/server --by inlined",
    .least_operands = 1,
    .most_operands = 2,
    .takes_extra = true,
    .options = {size_options, build_options, built_options, color_options, pager_options},
    .run = run,
};
