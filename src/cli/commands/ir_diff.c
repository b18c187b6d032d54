/* strata ir diff */
#include "cli/output.h"
#include "cli/report.h"
#include "frontend/ir_output.h"

static strata_ir_diff *compare(const Arguments *arguments, Error *error) {
    uint64_t lines = 0;
    if (!arguments_number(arguments, "context", INT32_MAX, &lines, error)) return NULL;
    unsigned context = (unsigned)lines;
    strata_ir_diff_options options = {
        .size = sizeof options,
        .function = arguments_value(arguments, "function"),
        .context = arguments_has(arguments, "context") ? &context : NULL,
    };
    const Task *task = report_task();
    strata_ir_program *before = strata_ir_read_file(arguments_operand(arguments, 0), task, error);
    strata_ir_program *after =
        before ? strata_ir_read_file(arguments_operand(arguments, 1), task, error) : NULL;
    strata_ir_diff *diff =
        after ? strata_ir_diff_create(before, after, &options, task, error) : NULL;
    strata_ir_program_destroy(before);
    strata_ir_program_destroy(after);
    return diff;
}

static int run(const Arguments *arguments) {
    Error error = {0};
    bool color;
    strata_ir_diff *diff =
        output_wants_color(arguments, &color, &error) ? compare(arguments, &error) : NULL;
    if (!diff) return report_failure(&error);
    bool differ = ir_diff_has_changes(diff);
    Buffer out = {0};
    if (arguments_has(arguments, "json")) ir_output_diff_json(&out, diff);
    else
        ir_output_diff(&out, diff, arguments_operand(arguments, 0), arguments_operand(arguments, 1),
                       color);
    strata_ir_diff_destroy(diff);
    return output_finish(&out, differ ? EXIT_NEGATIVE : EXIT_OK);
}

static const Option diff_options[] = {
    {"function", "NAME", "compare only this function"},
    {"context", "N", "unchanged lines to show around a change (default 3)"},
    {0},
};

const Command ir_diff_command = {
    .name = "ir diff",
    .usage = "A B [OPTIONS]",
    .summary = "Compare two IR files by structure, without the noise of renumbering",
    .description =
        "Ignores the names of values and labels, the numbers of metadata and attribute groups,\n"
        "debug information, operation IDs and pointers. The status is 0 if nothing else differs,\n"
        "and 1 if it does.",
    .example = "strata ir diff before.ll after.ll --function add",
    .least_operands = 2,
    .most_operands = 2,
    .options = {diff_options, color_options},
    .run = run,
};
