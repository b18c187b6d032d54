/* `strata list`: a table of an input's functions. */
#include "cli/output.h"
#include "cli/pager.h"
#include "cli/report.h"
#include "cli/view_options.h"

#include <inttypes.h>
#include <malloc.h>

static strata_function_list *get_list(const Arguments *arguments, Error *error) {
    ViewRequest request;
    strata_input *input = view_request_init(&request, arguments, error)
                              ? view_open_input(arguments_operand(arguments, 0), arguments, error)
                              : NULL;
    strata_function_list *list = input ? strata_input_list(input, arguments_operand(arguments, 1),
                                                           &request.options, report_task(), error)
                                       : NULL;
    strata_input_destroy(input);
    view_request_deinit(&request);
    return list;
}

static bool fail_empty(const Arguments *arguments, Error *error) {
    const char *path = arguments_operand(arguments, 0), *pattern = arguments_operand(arguments, 1);
    if (!pattern) return FAIL(error, STRATA_NOT_FOUND, "%s: has no functions", path);
    return FAIL(error, STRATA_NOT_FOUND, "%s: no function's name contains '%s'", path, pattern);
}

static void warn_of_unidentified_code(const char *path, const strata_coverage *coverage) {
    if (coverage->unidentified_bytes == 0) return;
    task_warn(report_task(),
              "%s: %" PRIu64 " of %" PRIu64
              " bytes of code lie in no known function, and are listed as unidentified_ADDRESS",
              path, coverage->unidentified_bytes, coverage->code_bytes);
}

static bool read_order(const Arguments *arguments, strata_function_order *order, Error *error) {
    const char *names[16] = {0};
    for (size_t i = 0; i + 1 < COUNT_OF(names); i++)
        names[i] = strata_function_order_name((strata_function_order)i);
    int choice = STRATA_ORDER_NAME;
    bool valid = arguments_choice(arguments, "sort", names, &choice, error);
    *order = (strata_function_order)choice;
    return valid;
}

static int run(const Arguments *arguments) {
    Error error = {0};
    strata_render_options options = {
        .size = sizeof options,
        .json = arguments_has(arguments, "json"),
        .whole = arguments_has(arguments, "all") || arguments_operand(arguments, 1),
    };
    strata_function_order order;
    if (!output_wants_color(arguments, &options.color, &error) ||
        !read_order(arguments, &order, &error) ||
        !view_read_details(arguments, &options.details, &error))
        return report_failure(&error);
    /* Left to itself, malloc raises this limit and keeps the large tables that each step frees. */
    mallopt(M_MMAP_THRESHOLD, (int)(256 * KIB));
    strata_function_list *list = get_list(arguments, &error);
    if (!list) return report_failure(&error);
    strata_function_list_sort(list, order);

    warn_of_unidentified_code(arguments_operand(arguments, 0), strata_function_list_coverage(list));
    bool has_any = strata_function_list_at(list, 0);
    if (has_any) pager_begin(arguments);
    bool listed = strata_function_list_render(list, &options, output_write, NULL, &error) &&
                  (has_any || fail_empty(arguments, &error));
    strata_function_list_destroy(list);
    pager_end();
    return listed ? EXIT_OK : report_failure(&error);
}

static const Option list_options[] = {
    {"all", NULL, "also list the functions that were inlined from system headers"},
    {"sort", "KEY", "name (default), size, instructions, address or file"},
    NAMES_OPTION,
    {0},
};

const Command list_command = {
    .name = "list",
    .usage = "INPUT [PATTERN] [OPTIONS] [-- COMPILER FLAGS]",
    .summary = "List the functions of a binary, a source file or a project",
    .description =
        "With a PATTERN, lists only the functions whose names contain it, ignoring case.",
    .example = "strata list build/ parse",
    .least_operands = 1,
    .most_operands = 2,
    .takes_extra = true,
    .options = {list_options, build_options, built_options, color_options, pager_options},
    .run = run,
};
