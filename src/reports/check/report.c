/* Verdicts as text and as JSON. */
#include "base/task.h"
#include "base/text/escape.h"
#include "base/text/json.h"
#include "base/text/wording.h"
#include "render/palette.h"
#include "render/place.h"
#include "render/render.h"
#include "reports/coverage.h"

#include <inttypes.h>
#include <strata/compare.h>

#define COLOR_PASSED "\033[1;32m"
#define COLOR_FAILED "\033[1;31m"
#define COLOR_EVIDENCE "\033[36m"
#define MAX_LIBRARY_PATH_WIDTH 48

static const char *const evidence_kinds[] = {"code", "remark", "note"};

typedef struct {
    strata_verdict_render_options options;
    const char *folder; /* the current one, which paths are shown from */
    Buffer *out;
    const ShortNames *names;
} VerdictPrinter;

typedef struct {
    size_t rules, failed;
} RuleCounts;

/* A rule fails if any of its functions does. */
static RuleCounts count_rules(const strata_verdict_list *list) {
    RuleCounts counts = {0};
    uint32_t last = 0, last_failed = 0;
    const strata_verdict *verdict;
    for (size_t i = 0; (verdict = strata_verdict_list_at(list, i)); i++) {
        counts.rules += verdict->rule_line != last;
        last = verdict->rule_line;
        if (verdict->passed) continue;
        counts.failed += last != last_failed;
        last_failed = last;
    }
    return counts;
}

/* A path is whole, so that it can be opened. Rust's library is not where rustc says it is. */
static void put_place(VerdictPrinter *printer, const char *file, uint32_t line) {
    size_t width = str_starts_with(str_of(file), "/rustc/") ? MAX_LIBRARY_PATH_WIDTH : SIZE_MAX;
    place_append(printer->out, file, 0, printer->folder, width);
    buffer_printf(printer->out, ":%u: ", line);
}

static void put_label(VerdictPrinter *printer, const char *color, const char *label) {
    paint(printer->out, printer->options.color ? color : NULL, str_of(label));
    buffer_puts(printer->out, ": ");
}

/* Every line starts with a place, as a compiler's do, so that editors and CI can link to it. */
static void put_verdict(VerdictPrinter *printer, const strata_verdict *verdict) {
    Buffer *out = printer->out;
    put_place(printer, printer->options.rules_name, verdict->rule_line);
    if (verdict->passed) put_label(printer, COLOR_PASSED, "passed");
    else put_label(printer, COLOR_FAILED, "failed");
    escape_terminal(out, str_of(verdict->pattern));
    buffer_puts(out, ": ");
    escape_terminal(out, str_of(verdict->rule));
    buffer_puts(out, ": ");
    escape_terminal(out, verdict->name ? short_names_get(printer->names, str_of(verdict->name))
                                       : STR("the name"));
    buffer_char(out, ' ');
    escape_terminal(out, str_of(verdict->message));
    buffer_char(out, '\n');

    const char *file = verdict->file ? verdict->file : printer->options.rules_name;
    uint32_t line = verdict->file ? verdict->line : verdict->rule_line;
    if (!verdict->passed && verdict->file && !verdict->evidence[0]) {
        put_place(printer, file, line);
        put_label(printer, COLOR_EVIDENCE, "note");
        buffer_puts(out, "it is defined here\n");
    }
    for (const strata_evidence *const *at = verdict->evidence; *at; at++) {
        if ((*at)->file) file = (*at)->file, line = (*at)->line;
        put_place(printer, file, line);
        put_label(printer, COLOR_EVIDENCE, evidence_kinds[(*at)->kind]);
        Str text = str_of((*at)->text);
        escape_terminal(out, str_cut(&text, '\n'));
        buffer_char(out, '\n');
    }
}

static void put_text(VerdictPrinter *printer, const strata_verdict_list *list, RuleCounts counts) {
    const strata_verdict *verdict;
    for (size_t i = 0; (verdict = strata_verdict_list_at(list, i)); i++)
        if (!verdict->passed || verdict->evidence[0] || printer->options.verbose)
            put_verdict(printer, verdict);
    const strata_coverage *coverage = strata_verdict_list_coverage(list);
    if (coverage->unidentified_bytes) {
        coverage_describe(coverage, printer->out);
        if (coverage->unexamined_bytes)
            buffer_printf(printer->out, "; the rules left %" PRIu64 " bytes unexamined\n",
                          coverage->unexamined_bytes);
        else buffer_puts(printer->out, ", and were checked as unidentified_ADDRESS\n");
    }
    if (counts.failed) buffer_printf(printer->out, "%zu of ", counts.failed);
    buffer_printf(printer->out, "%zu rule%s %s\n", counts.rules, plural(counts.rules),
                  counts.failed ? "failed" : "passed");
}

static void put_json_place(Buffer *out, const char *file, uint32_t line) {
    json_put_text(out, "file", file);
    if (file) json_put_number(out, "line", line);
}

static void put_json_verdict(Buffer *out, const ShortNames *names, const strata_verdict *verdict) {
    buffer_char(out, '{');
    json_put_number(out, "rule_line", verdict->rule_line);
    json_put_bool(out, "passed", verdict->passed);
    json_put_text(out, "pattern", verdict->pattern);
    json_put_text(out, "rule", verdict->rule);
    render_json_names(out, names, verdict->name);
    json_put_text(out, "linkage_name", verdict->linkage_name);
    json_put_text(out, "identity", verdict->identity);
    json_put_text(out, "message", verdict->message);
    put_json_place(out, verdict->file, verdict->line);
    json_open(out, "evidence", '[');
    for (size_t i = 0; verdict->evidence[i]; i++) {
        const strata_evidence *evidence = verdict->evidence[i];
        json_open(out, NULL, '{');
        json_put_text(out, "kind", evidence_kinds[evidence->kind]);
        json_put_text(out, "text", evidence->text);
        put_json_place(out, evidence->file, evidence->line);
        buffer_char(out, '}');
    }
    buffer_puts(out, "]}");
}

static void put_json(VerdictPrinter *printer, const strata_verdict_list *list, RuleCounts counts) {
    Buffer *out = printer->out;
    buffer_char(out, '{');
    json_put_bool(out, "passed", counts.failed == 0);
    json_put_number(out, "rules", counts.rules);
    json_put_number(out, "failed", counts.failed);
    coverage_put_json(out, "coverage", strata_verdict_list_coverage(list));
    json_open(out, "verdicts", '[');
    const strata_verdict *verdict;
    for (size_t i = 0; (verdict = strata_verdict_list_at(list, i)); i++) {
        buffer_puts(out, i ? ",\n" : "\n");
        put_json_verdict(out, printer->names, verdict);
    }
    buffer_puts(out, "]}\n");
}

bool strata_verdict_list_passed(const strata_verdict_list *list) {
    return count_rules(list).failed == 0;
}

bool strata_verdict_list_render(const strata_verdict_list *list,
                                const strata_verdict_render_options *options, strata_writer *write,
                                void *context, strata_error *error) {
    Renderer renderer = {.write = write, .context = context, .error = error};
    VerdictPrinter printer = {.out = &renderer.out, .names = &renderer.names};
    copy_sized_struct(&printer.options, sizeof printer.options, options);
    if (!printer.options.rules_name) printer.options.rules_name = "rules";
    printer.folder = renderer_folder(&renderer);
    bool wants_short =
        printer.options.json || !(printer.options.details & STRATA_DETAIL_FULL_NAMES);
    const strata_verdict *verdict;
    for (size_t i = 0; wants_short && (verdict = strata_verdict_list_at(list, i)); i++)
        short_names_add(&renderer.names, str_of(verdict->name));
    if (printer.options.json) put_json(&printer, list, count_rules(list));
    else put_text(&printer, list, count_rules(list));
    return renderer_finish(&renderer);
}
