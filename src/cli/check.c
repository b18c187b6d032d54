/* strata check */
#include "base/escape.h"
#include "base/file.h"
#include "base/json.h"
#include "base/path.h"
#include "cli/output.h"
#include "cli/report.h"
#include "cli/view_options.h"

#include <limits.h>
#include <strata/compare.h>
#include <unistd.h>

static const char *const evidence_kinds[] = {"code", "remark", "note"};

typedef struct {
    const char *rules_path;
    bool color, verbose;
    char folder[PATH_MAX];
    Buffer out;
} Report;

typedef struct {
    size_t rules, failed;
} Tally;

/* A rule fails if any of its functions does. */
static Tally count_rules(const strata_verdict_list *list) {
    Tally tally = {0};
    uint32_t last = 0, last_failed = 0;
    const strata_verdict *verdict;
    for (size_t i = 0; (verdict = strata_verdict_list_at(list, i)); i++) {
        tally.rules += verdict->rule_line != last;
        last = verdict->rule_line;
        if (verdict->passed) continue;
        tally.failed += last != last_failed;
        last_failed = last;
    }
    return tally;
}

static void put_place(Report *report, const char *file, uint32_t line) {
    escape_terminal(&report->out, path_from_folder(str_of(file), str_of(report->folder)));
    buffer_printf(&report->out, ":%u: ", line);
}

static void put_label(Report *report, const char *color, const char *label) {
    buffer_printf(&report->out, "%s%s:%s ", report->color ? color : "", label,
                  report->color ? "\033[m" : "");
}

/* Every line starts with a place, as a compiler's do, so that editors and CI can link to it. */
static void put_verdict(Report *report, const strata_verdict *verdict) {
    Buffer *out = &report->out;
    put_place(report, report->rules_path, verdict->rule_line);
    if (verdict->passed) put_label(report, "\033[1;32m", "passed");
    else put_label(report, "\033[1;31m", "failed");
    escape_terminal(out, str_of(verdict->pattern));
    buffer_puts(out, ": ");
    escape_terminal(out, str_of(verdict->rule));
    buffer_puts(out, ": ");
    escape_terminal(out, str_of(verdict->name ? verdict->name : "the name"));
    buffer_char(out, ' ');
    escape_terminal(out, str_of(verdict->message));
    buffer_char(out, '\n');

    const char *file = verdict->file ? verdict->file : report->rules_path;
    uint32_t line = verdict->file ? verdict->line : verdict->rule_line;
    if (!verdict->passed && verdict->file && !verdict->evidence[0]) {
        put_place(report, file, line);
        put_label(report, "\033[36m", "note");
        buffer_puts(out, "it is defined here\n");
    }
    for (const strata_evidence *const *at = verdict->evidence; *at; at++) {
        if ((*at)->file) file = (*at)->file, line = (*at)->line;
        put_place(report, file, line);
        put_label(report, "\033[36m", evidence_kinds[(*at)->kind]);
        Str text = str_of((*at)->text);
        escape_terminal(out, str_cut(&text, '\n'));
        buffer_char(out, '\n');
    }
}

static void put_text(Report *report, const strata_verdict_list *list, Tally tally) {
    const strata_verdict *verdict;
    for (size_t i = 0; (verdict = strata_verdict_list_at(list, i)); i++)
        if (!verdict->passed || verdict->evidence[0] || report->verbose)
            put_verdict(report, verdict);
    if (tally.failed) buffer_printf(&report->out, "%zu of ", tally.failed);
    buffer_printf(&report->out, "%zu rule%s %s\n", tally.rules, tally.rules == 1 ? "" : "s",
                  tally.failed ? "failed" : "passed");
}

static void put_json_place(Buffer *out, const char *file, uint32_t line) {
    json_put_text(out, "file", file);
    if (file) json_put_number(out, "line", line);
}

static void put_json_verdict(Buffer *out, const strata_verdict *verdict) {
    buffer_printf(out, "{\"rule_line\":%u,\"passed\":%s", verdict->rule_line,
                  verdict->passed ? "true" : "false");
    json_put_text(out, "pattern", verdict->pattern);
    json_put_text(out, "rule", verdict->rule);
    json_put_text(out, "name", verdict->name);
    json_put_text(out, "linkage_name", verdict->linkage_name);
    json_put_text(out, "message", verdict->message);
    put_json_place(out, verdict->file, verdict->line);
    buffer_puts(out, ",\"evidence\":[");
    for (size_t i = 0; verdict->evidence[i]; i++) {
        const strata_evidence *evidence = verdict->evidence[i];
        buffer_puts(out, i ? ",{" : "{");
        json_put_text(out, "kind", evidence_kinds[evidence->kind]);
        json_put_text(out, "text", evidence->text);
        put_json_place(out, evidence->file, evidence->line);
        buffer_char(out, '}');
    }
    buffer_puts(out, "]}");
}

static void put_json(Buffer *out, const strata_verdict_list *list, Tally tally) {
    buffer_printf(out, "{\"passed\":%s,\"rules\":%zu,\"failed\":%zu,\"verdicts\":[",
                  tally.failed ? "false" : "true", tally.rules, tally.failed);
    const strata_verdict *verdict;
    for (size_t i = 0; (verdict = strata_verdict_list_at(list, i)); i++) {
        buffer_puts(out, i ? ",\n" : "\n");
        put_json_verdict(out, verdict);
    }
    buffer_puts(out, "]}\n");
}

static const char *name_of_rules(const char *path) {
    return strcmp(path, "-") == 0 ? "<stdin>" : path;
}

static strata_rules *read_rules(const char *path, Error *error) {
    const char *name = name_of_rules(path);
    Buffer text = {0};
    bool is_read =
        name != path ? file_read_descriptor(STDIN_FILENO, name, STRATA_MAX_RULES_SIZE, &text, error)
                     : file_read(path, STRATA_MAX_RULES_SIZE, &text, error);
    strata_rules *rules = is_read ? strata_rules_create(name, text.data, text.size, error) : NULL;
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
    Report report = {.rules_path = name_of_rules(arguments_operand(arguments, 1)),
                     .verbose = arguments_has(arguments, "verbose")};
    if (!output_wants_color(arguments, &report.color, &error)) return report_failure(&error);
    strata_verdict_list *list = get_verdicts(arguments, &error);
    if (!list) return report_failure(&error);

    if (!getcwd(report.folder, sizeof report.folder)) report.folder[0] = '\0';
    Tally tally = count_rules(list);
    if (tally.rules == 0) task_warn(report_task(), "%s has no rules", report.rules_path);
    if (arguments_has(arguments, "json")) put_json(&report.out, list, tally);
    else put_text(&report, list, tally);
    strata_verdict_list_destroy(list);
    return output_finish(&report.out, tally.failed ? EXIT_NEGATIVE : EXIT_OK);
}

static const Option check_options[] = {
    {"verbose", NULL, "print the rules that pass too"},
    {0},
};

const Command check_command = {
    .name = "check",
    .usage = "INPUT RULES [OPTIONS] [-- COMPILER FLAGS]",
    .summary = "Hold functions' code to rules, for CI",
    .description =
        "RULES is a file, or - for standard input. It has one FUNCTION: RULE a line, with `#`\n"
        "comments and `*` in names. The exit status is 1 if a rule fails.\n\n"
        "  vectorized              it has packed arithmetic, whatever the remarks say\n"
        "  vector-width >= N       some of that arithmetic is at least N bits wide\n"
        "  no-calls                it makes no call and no tail call\n"
        "  inlined                 it was inlined, and no call to it is left\n"
        "  instructions <= N       it has at most N instructions\n"
        "  contains REGEX          some line of its listing matches\n"
        "  lacks REGEX             none does",
    .example = "echo 'add: vector-width >= 256' > kernel.rules\n"
               "  strata check kernel.c kernel.rules --cpu avx2 --opt 3",
    .least_operands = 2,
    .most_operands = 2,
    .takes_extra = true,
    .options = {view_options, build_options, check_options, color_options},
    .run = run,
};
