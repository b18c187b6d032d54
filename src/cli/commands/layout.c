/* `strata layout`: prints a struct's members, holes and cache lines. */
#include "cli/output.h"
#include "cli/profile_options.h"
#include "cli/report.h"
#include "cli/view_options.h"

#include <strata/layout.h>

#define MAX_CACHE_LINE_SIZE (1U << 30)

static bool read_cache_line_size(const Arguments *arguments, uint32_t *size, Error *error) {
    uint64_t given = 0;
    if (!arguments_number(arguments, "cache-line", MAX_CACHE_LINE_SIZE, &given, error))
        return false;
    *size = (uint32_t)given;
    return !arguments_has(arguments, "cache-line") || (given && !(given & (given - 1))) ||
           FAIL(error, STRATA_BAD_INPUT, "--cache-line takes a power of two, not %u", *size);
}

static strata_layout *create_layout(const Arguments *arguments, Error *error) {
    ViewRequest request;
    strata_profile *profile = NULL;
    strata_layout_options options = {sizeof options, .build = &request.options};
    bool is_ready = view_request_init(&request, arguments, error) &&
                    read_cache_line_size(arguments, &options.cache_line_size, error) &&
                    profile_from_arguments(arguments, &profile, error);
    options.profile = profile;
    strata_input *input =
        is_ready ? view_open_input(arguments_operand(arguments, 0), arguments, error) : NULL;
    strata_layout *layout = input ? strata_layout_create(input, arguments_operand(arguments, 1),
                                                         &options, report_task(), error)
                                  : NULL;
    strata_input_destroy(input);
    strata_profile_destroy(profile);
    view_request_deinit(&request);
    return layout;
}

static int run(const Arguments *arguments) {
    Error error = {0};
    strata_render_options options = {sizeof options, .json = arguments_has(arguments, "json")};
    if (!output_wants_color(arguments, &options.color, &error) ||
        !view_read_details(arguments, &options.details, &error))
        return report_failure(&error);
    strata_layout *layout = create_layout(arguments, &error);
    bool written = layout && strata_layout_render(layout, &options, output_write, NULL, &error);
    strata_layout_destroy(layout);
    return written ? EXIT_OK : report_failure(&error);
}

static const Option layout_options[] = {
    {"cache-line", "BYTES", "the size of a cache line (default: 64)"},
    NAMES_OPTION,
    {"profile", "FILE", "show each member's share of the samples that perf recorded"},
    {0},
};

const Command layout_command = {
    .name = "layout",
    .usage = "INPUT TYPE [OPTIONS] [-- COMPILER FLAGS]",
    .summary = "Show a struct's members, holes and cache lines",
    .description =
        "INPUT is a binary with debug information, a source file, a header or a project's folder.\n"
        "TYPE is a struct, class, union or Rust enum, or a typedef of one. Write FILE:TYPE to\n"
        "choose between types that have the same name.",
    .example = "strata layout build/server connection --profile perf.data",
    .least_operands = 2,
    .most_operands = 2,
    .takes_extra = true,
    .options = {layout_options, event_options, build_options, color_options},
    .run = run,
};
