/* `strata check`: holds an input's code to a file of rules. */
#include "cli/operand.h"
#include "cli/output.h"
#include "cli/report.h"
#include "cli/view_options.h"

#include <strata/compare.h>

static const char *name_of_rules(const char *path) {
    return operand_is_input(path) ? "<stdin>" : path;
}

static strata_rules *read_rules(const char *path, Error *error) {
    Buffer text = {0};
    strata_rules *rules =
        operand_read(path, STRATA_MAX_RULES_SIZE, &text, error)
            ? strata_rules_create(name_of_rules(path), text.data, text.size, error)
            : NULL;
    buffer_deinit(&text);
    return rules;
}

static strata_verdict_list *get_verdicts(const Arguments *arguments, Error *error) {
    ViewRequest request;
    strata_rules *rules = view_request_init(&request, arguments, error)
                              ? read_rules(arguments_operand(arguments, 1), error)
                              : NULL;
    strata_input *input =
        rules ? view_open_input(arguments_operand(arguments, 0), arguments, error) : NULL;
    strata_verdict_list *list =
        input ? strata_input_check(input, rules, &request.options, report_task(), error) : NULL;
    strata_input_destroy(input);
    strata_rules_destroy(rules);
    view_request_deinit(&request);
    return list;
}

static int run(const Arguments *arguments) {
    Error error = {0};
    strata_verdict_render_options options = {
        .size = sizeof options,
        .json = arguments_has(arguments, "json"),
        .verbose = arguments_has(arguments, "verbose"),
        .rules_name = name_of_rules(arguments_operand(arguments, 1)),
    };
    if (!output_wants_color(arguments, &options.color, &error) ||
        !view_read_details(arguments, &options.details, &error))
        return report_failure(&error);
    strata_verdict_list *list = get_verdicts(arguments, &error);
    if (!list) return report_failure(&error);

    if (!strata_verdict_list_at(list, 0))
        task_warn(report_task(), "%s has no rules", options.rules_name);
    int status = strata_verdict_list_passed(list) ? EXIT_OK : EXIT_NEGATIVE;
    bool written = strata_verdict_list_render(list, &options, output_write, NULL, &error);
    strata_verdict_list_destroy(list);
    return written ? status : report_failure(&error);
}

static const Option check_options[] = {
    NAMES_OPTION,
    {"verbose", NULL, "print the rules that pass too"},
    {0},
};

const Command check_command = {
    .name = "check",
    .usage = "INPUT RULES [OPTIONS] [-- COMPILER FLAGS]",
    .summary = "Check that generated code follows rules, for CI",
    .description =
        "RULES is a file, or - for standard input. Each line is FUNCTION: RULE, or FILE:LINE: "
        "RULE\n"
        "for every copy of one loop. In a name, `*` matches anything, and `#` starts a comment.\n"
        "The exit status is 1 if a rule fails.\n\n"
        "  vectorized              it has packed arithmetic, whatever the remarks say\n"
        "  loops-vectorized        each of its innermost loops has a vector body\n"
        "  vector-width >= N       some packed arithmetic is at least N bits wide\n"
        "  no-calls                it makes no call and no tail call\n"
        "  inlined                 it was inlined, and no call to it is left\n"
        "  instructions <= N       it has at most N instructions\n"
        "  bytes <= N              its code takes at most N bytes\n"
        "  stack-loads <= N        at most N instructions read the stack\n"
        "  stack-stores <= N       at most N write to it\n"
        "  stack-frame <= N        its frame takes at most N bytes\n"
        "  contains REGEX          some line of its listing matches\n"
        "  lacks REGEX             no line matches",
    .example = "echo 'add: vector-width >= 256' > kernel.rules\n"
               "  strata check kernel.c kernel.rules --cpu avx2 --opt 3",
    .least_operands = 2,
    .most_operands = 2,
    .takes_extra = true,
    .options = {view_options, build_options, built_options, check_options, color_options},
    .run = run,
};
