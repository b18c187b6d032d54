/* `strata hot`: ranks the functions, lines and loops of a profile, or compares two. */
#include "cli/output.h"
#include "cli/profile_options.h"
#include "cli/report.h"
#include "cli/view_options.h"
#include "frontend/hot_tables.h"

#include <strata/profile_diff.h>

#define DEFAULT_TOP 10

static bool find_tables(const strata_profile *profile, const Arguments *arguments,
                        HotTables *tables, Error *error) {
    const char *path = arguments_value(arguments, "project");
    ViewRequest request;
    tables->build = &request.options;
    bool found = view_request_init(&request, arguments, error) &&
                 (!path || (tables->project = view_open_input(path, arguments, error))) &&
                 hot_tables_find(tables, profile, report_task(), error);
    strata_input_destroy(tables->project);
    view_request_deinit(&request);
    tables->build = NULL;
    return found;
}

static bool read_render_options(const Arguments *arguments, strata_profile_render_options *options,
                                Error *error) {
    bool is_json = arguments_has(arguments, "json"), is_folded = arguments_has(arguments, "folded");
    uint64_t top = is_json ? 0 : DEFAULT_TOP;
    if (!arguments_number(arguments, "top", UINT32_MAX, &top, error)) return false;
    *options = (strata_profile_render_options){sizeof *options,
                                               is_json     ? STRATA_PROFILE_JSON
                                               : is_folded ? STRATA_PROFILE_FOLDED
                                                           : STRATA_PROFILE_TEXT,
                                               .boxes = is_folded, .limit = (uint32_t)top};
    if (arguments_has(arguments, "library-lines")) options->details = STRATA_DETAIL_LIBRARY_LINES;
    return output_wants_color(arguments, &options->color, error) &&
           view_read_details(arguments, &options->details, error);
}

static bool compare(const Arguments *arguments, const strata_profile_render_options *options,
                    Error *error) {
    static const char *const for_one[] = {"project", "folded", "library-lines"};
    for (size_t i = 0; i < COUNT_OF(for_one); i++)
        if (arguments_has(arguments, for_one[i]))
            return FAIL(error, STRATA_BAD_INPUT, "--%s is for one recording, not two", for_one[i]);
    strata_profile *before = profile_open(arguments_operand(arguments, 0), arguments, error);
    strata_profile *after =
        before ? profile_open(arguments_operand(arguments, 1), arguments, error) : NULL;
    strata_profile_diff *diff =
        after ? strata_profile_diff_create(before, after, report_task(), error) : NULL;
    bool done = diff && strata_profile_diff_render(diff, options, output_write, NULL, error);
    strata_profile_diff_destroy(diff);
    strata_profile_destroy(after);
    strata_profile_destroy(before);
    return done;
}

static int run(const Arguments *arguments) {
    Error error = {0};
    strata_profile_render_options options;
    if (!read_render_options(arguments, &options, &error)) return report_failure(&error);
    if (arguments_operand(arguments, 1))
        return compare(arguments, &options, &error) ? EXIT_OK : report_failure(&error);
    const char *path = arguments_operand(arguments, 0);
    strata_profile *profile = profile_open(path ? path : "perf.data", arguments, &error);
    if (!profile) return report_failure(&error);

    HotTables tables = {options.limit, .omits_members = arguments_has(arguments, "no-variables")};
    bool done =
        options.format == STRATA_PROFILE_FOLDED || find_tables(profile, arguments, &tables, &error);
    options.loops = tables.loops;
    options.members = tables.members;
    done = done && strata_profile_render(profile, &options, output_write, NULL, &error);
    hot_tables_deinit(&tables);
    strata_profile_destroy(profile);
    return done ? EXIT_OK : report_failure(&error);
}

static const Option hot_options[] = {
    {"project", "DIR", "compile this project or source file, to add each loop's remarks"},
    {"top", "N", "rows in each table (default: 10, or all with --json); 0 for all"},
    NAMES_OPTION,
    {"library-lines", NULL, "rank the lines of inlined library code, not the lines that call it"},
    {"no-variables", NULL, "skip the table of struct members, to save time"},
    {"folded", NULL, "print stacks for flame-graph tools; with --json, add the graph's boxes"},
    {0},
};

const Command hot_command = {
    .name = "hot",
    .usage = "[PROFILE | BEFORE AFTER] [OPTIONS] [-- COMPILER FLAGS]",
    .summary = "Show the hottest functions, lines and loops of a perf recording, or compare two",
    .description =
        "PROFILE is what `perf record` wrote (default: perf.data), or the text of `perf script\n"
        "--show-mmap-events --show-task-events`, or - for that text on standard input.\n"
        "`perf record -e cpu-clock` needs no hardware counters; add -g for call chains.\n"
        "Given two recordings, it says which functions and loops got faster or slower.",
    .example = "strata hot perf.data --project .",
    .most_operands = 2,
    .takes_extra = true,
    .options = {hot_options, event_options, build_options, color_options},
    .run = run,
};
