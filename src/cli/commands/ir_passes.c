/* strata ir passes */
#include "base/text/escape.h"
#include "base/text/json.h"
#include "base/text/wording.h"
#include "cli/output.h"
#include "cli/report.h"
#include "frontend/ir_output.h"

#define PASS_WIDTH 36

typedef struct {
    Buffer text;
    bool color, json;
    size_t count;       /* of changes or events written */
    uint32_t operation; /* that the last event was about */
} PassesOutput;

static const char *const event_kinds[] = {"present", "created", "changed", "moved", "removed"};

static bool wrote_one(PassesOutput *out, Error *error) {
    out->count++;
    return output_flush_if_full(&out->text, error);
}

static void print_function(Buffer *out, const char *function, const char *path,
                           strata_ir_form form) {
    escape_terminal(out, str_of(path ? path : function));
    if (!function) buffer_puts(out, path ? " (module)" : "(module)");
    if (form == STRATA_IR_MACHINE) buffer_puts(out, " (machine)");
}

static void print_pass(Buffer *out, const char *pass) {
    size_t start = out->size;
    escape_terminal(out, str_of(pass));
    buffer_repeat(out, ' ', 2 + PASS_WIDTH - MIN(out->size - start, PASS_WIDTH));
}

static void begin_json_item(PassesOutput *out, uint32_t step, uint64_t line, const char *pass,
                            const char *function, const char *path) {
    buffer_puts(&out->text, out->count ? ",\n{" : "\n{");
    json_put_number(&out->text, "step", step);
    json_put_number(&out->text, "line", line);
    json_put_text_or_null(&out->text, "pass", pass);
    json_put_text_or_null(&out->text, "function", function);
    json_put_text(&out->text, "path", path);
}

static void print_change_json(PassesOutput *out, const strata_ir_change *change) {
    begin_json_item(out, change->step, change->line, change->pass, change->function, change->path);
    json_put_text(&out->text, "form", strata_ir_form_name(change->form));
    ir_output_json_counts(&out->text, change->counts);
    if (change->diff) ir_output_json_hunks(&out->text, change->diff);
    buffer_char(&out->text, '}');
}

static void print_change_diff(PassesOutput *out, const strata_ir_change *change) {
    Buffer *text = &out->text;
    if (out->count) buffer_char(text, '\n');
    output_style(text, out->color, STYLE_BOLD);
    buffer_printf(text, "step %u: ", change->step);
    escape_terminal(text, str_of(change->pass));
    buffer_puts(text, " on ");
    print_function(text, change->function, change->path, change->form);
    buffer_puts(text, ": ");
    ir_output_counts(text, change->counts);
    output_style(text, out->color, STYLE_END);
    buffer_char(text, '\n');
    ir_output_hunks(text, change->diff, out->color);
}

static void print_change_row(PassesOutput *out, const strata_ir_change *change) {
    Buffer *text = &out->text;
    if (out->count == 0)
        buffer_printf(text, "  step  added  removed  changed  %-*s  function\n", PASS_WIDTH,
                      "pass");
    buffer_printf(text, "%6u %6u %8u %8u  ", change->step, change->counts.added,
                  change->counts.removed, change->counts.changed);
    print_pass(text, change->pass);
    print_function(text, change->function, change->path, change->form);
    buffer_char(text, '\n');
}

static bool on_change(void *context, const strata_ir_change *change, Error *error) {
    PassesOutput *out = context;
    if (out->json) print_change_json(out, change);
    else if (change->diff) print_change_diff(out, change);
    else print_change_row(out, change);
    return wrote_one(out, error);
}

static void print_event_json(PassesOutput *out, const strata_ir_event *event) {
    begin_json_item(out, event->step, event->line, event->pass, event->function, event->path);
    json_put_number(&out->text, "operation", event->operation);
    json_put_text(&out->text, "kind", event_kinds[event->kind]);
    json_put_text_or_null(&out->text, "before", event->before);
    json_put_text_or_null(&out->text, "after", event->after);
    buffer_char(&out->text, '}');
}

static void print_event_text(PassesOutput *out, const strata_ir_event *event) {
    Buffer *text = &out->text;
    if (event->operation != out->operation) {
        buffer_puts(text, out->count ? "\nin " : "in ");
        print_function(text, event->function, event->path, STRATA_IR_OWN_FORM);
        buffer_puts(text, ":\n");
        out->operation = event->operation;
    }
    if (event->kind == STRATA_IR_PRESENT) {
        buffer_puts(text, "  present in the first dump\n");
    } else {
        buffer_printf(text, "  %s by ", event_kinds[event->kind]);
        escape_terminal(text, str_of(event->pass));
        buffer_printf(text, " (step %u)\n", event->step);
    }
    const char *sides[] = {event->kind == STRATA_IR_MOVED ? NULL : event->before, event->after};
    bool is_unchanged = event->kind == STRATA_IR_PRESENT || event->kind == STRATA_IR_MOVED;
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        if (!sides[i]) continue;
        buffer_puts(text, "    ");
        ir_output_line(text, (is_unchanged ? "  " : "-+")[i], str_of(sides[i]), out->color);
    }
}

static bool on_event(void *context, const strata_ir_event *event, Error *error) {
    PassesOutput *out = context;
    if (out->json) print_event_json(out, event);
    else print_event_text(out, event);
    return wrote_one(out, error);
}

static int run(const Arguments *arguments) {
    Error error = {0};
    PassesOutput out = {.json = arguments_has(arguments, "json")};
    if (!output_wants_color(arguments, &out.color, &error)) return report_failure(&error);
    strata_ir_log_options options = {
        .size = sizeof options,
        .function = arguments_value(arguments, "function"),
        .pass = arguments_value(arguments, "pass"),
        .diffs = arguments_has(arguments, "pass") || arguments_has(arguments, "diffs"),
        .blame = arguments_value(arguments, "blame"),
        .on_event = on_event,
        .context = &out,
    };
    if (!options.blame) options.on_change = on_change;
    if (out.json) buffer_puts(&out.text, options.blame ? "{\"events\":[" : "{\"changes\":[");
    strata_ir_log_summary summary;
    bool followed =
        options.blame && options.diffs
            ? FAIL(&error, STRATA_BAD_INPUT, "--blame goes with neither --pass nor --diffs")
            : strata_ir_read_log(arguments_operand(arguments, 0), &options, &summary, report_task(),
                                 &error);
    if (!followed) {
        buffer_deinit(&out.text);
        return report_failure(&error);
    }
    if (out.json) buffer_printf(&out.text, "],\n\"steps\":%u}\n", summary.steps);
    else if (!options.blame && (!options.diffs || !summary.changes))
        buffer_printf(&out.text, "%u change%s in %u step%s\n", summary.changes,
                      plural(summary.changes), summary.steps, plural(summary.steps));
    return output_finish(&out.text, EXIT_OK);
}

static const Option passes_options[] = {
    {"pass", "NAME", "show the diffs of the passes whose names contain this"},
    {"diffs", NULL, "show the diff of every pass"},
    {"blame", "TEXT",
     "name the passes that created, changed or removed operations containing TEXT"},
    {"function", "NAME", "follow only this function"},
    {0},
};

const Command ir_passes_command = {
    .name = "ir passes",
    .usage = "LOG [OPTIONS]",
    .summary = "List the passes in a compiler's log that changed something",
    .description =
        "LOG is from LLVM's -print-after-all or -print-changed, from MLIR's\n"
        "--mlir-print-ir-after-all, or from Paddle's IR printing. It may be - for standard input.",
    .example = "clang -O2 -c a.c -mllvm -print-changed 2>&1 | strata ir passes - --blame 'shl nsw'",
    .least_operands = 1,
    .most_operands = 1,
    .options = {passes_options, color_options},
    .run = run,
};
