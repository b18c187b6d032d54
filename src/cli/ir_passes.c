/* strata ir passes */
#include "base/escape.h"
#include "cli/ir_output.h"
#include "cli/output.h"
#include "cli/report.h"

#include <inttypes.h>

#define PASS_WIDTH 36
#define FLUSH_SIZE (64 * KIB)

typedef struct {
    Buffer text;
    bool color, json;
    size_t count; /* of changes or events written */
    uint32_t operation;
} Output;

static bool wrote_one(Output *out, Error *error) {
    out->count++;
    return out->text.size < FLUSH_SIZE || output_flush(&out->text, error);
}

static void print_function(Buffer *out, const char *function, strata_ir_form form) {
    escape_terminal(out, function ? str_of(function) : STR("(module)"));
    if (form == STRATA_IR_MACHINE) buffer_puts(out, " (machine)");
}

static void print_pass(Buffer *out, const char *pass) {
    size_t start = out->size;
    escape_terminal(out, str_of(pass));
    buffer_repeat(out, ' ', 2 + PASS_WIDTH - MIN(out->size - start, PASS_WIDTH));
}

static void print_json_occasion(Output *out, uint32_t step, uint64_t line, const char *pass,
                                const char *function) {
    buffer_printf(&out->text,
                  "%s\n{\"step\":%u,\"line\":%" PRIu64 ",\"pass\":", out->count ? "," : "", step,
                  line);
    escape_json_or_null(&out->text, pass);
    buffer_puts(&out->text, ",\"function\":");
    escape_json_or_null(&out->text, function);
}

static bool print_change(void *context, const strata_ir_change *change, Error *error) {
    Output *out = context;
    Buffer *text = &out->text;
    strata_ir_counts counts = change->counts;
    if (out->json) {
        print_json_occasion(out, change->step, change->line, change->pass, change->function);
        buffer_printf(text, ",\"form\":\"%s\",", strata_ir_form_name(change->form));
        ir_output_json_counts(text, counts);
        if (change->diff) {
            buffer_char(text, ',');
            ir_output_json_hunks(text, change->diff);
        }
        buffer_char(text, '}');
    } else if (change->diff) {
        buffer_printf(text, "%s%sstep %u: ", out->count ? "\n" : "", out->color ? "\033[1m" : "",
                      change->step);
        escape_terminal(text, str_of(change->pass));
        buffer_puts(text, " on ");
        print_function(text, change->function, change->form);
        buffer_printf(text, ": %u added, %u removed, %u changed%s\n", counts.added, counts.removed,
                      counts.changed, out->color ? "\033[m" : "");
        ir_output_hunks(text, change->diff, out->color);
    } else {
        if (out->count == 0)
            buffer_printf(text, "  step  added  removed  changed  %-*s  function\n", PASS_WIDTH,
                          "pass");
        buffer_printf(text, "%6u %6u %8u %8u  ", change->step, counts.added, counts.removed,
                      counts.changed);
        print_pass(text, change->pass);
        print_function(text, change->function, change->form);
        buffer_char(text, '\n');
    }
    return wrote_one(out, error);
}

static bool print_event(void *context, const strata_ir_event *event, Error *error) {
    static const char *const kinds[] = {"present", "created", "changed", "moved", "removed"};
    Output *out = context;
    Buffer *text = &out->text;
    if (out->json) {
        print_json_occasion(out, event->step, event->line, event->pass, event->function);
        buffer_printf(text, ",\"operation\":%u,\"kind\":\"%s\",\"before\":", event->operation,
                      kinds[event->kind]);
        escape_json_or_null(text, event->before);
        buffer_puts(text, ",\"after\":");
        escape_json_or_null(text, event->after);
        buffer_char(text, '}');
        return wrote_one(out, error);
    }
    if (event->operation != out->operation) {
        buffer_puts(text, out->count ? "\nin " : "in ");
        print_function(text, event->function, STRATA_IR_OWN_FORM);
        buffer_puts(text, ":\n");
        out->operation = event->operation;
    }
    if (event->kind == STRATA_IR_PRESENT) {
        buffer_puts(text, "  present in the first dump\n");
    } else {
        buffer_printf(text, "  %s by ", kinds[event->kind]);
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
    return wrote_one(out, error);
}

static int run(const Arguments *arguments) {
    Error error = {0};
    Output out = {.json = arguments_has(arguments, "json")};
    if (!output_wants_color(arguments, &out.color, &error)) return report_failure(&error);
    strata_ir_log_options options = {
        .size = sizeof options,
        .function = arguments_value(arguments, "function"),
        .pass = arguments_value(arguments, "pass"),
        .diffs = arguments_has(arguments, "pass") || arguments_has(arguments, "diffs"),
        .blame = arguments_value(arguments, "blame"),
        .on_event = print_event,
        .context = &out,
    };
    if (!options.blame) options.on_change = print_change;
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
                      summary.changes == 1 ? "" : "s", summary.steps,
                      summary.steps == 1 ? "" : "s");
    return output_finish(&out.text, EXIT_OK);
}

static const Option passes_options[] = {
    {"pass", "NAME", "show the diffs of the passes whose names contain this"},
    {"diffs", NULL, "show the diff of every pass"},
    {"blame", "TEXT",
     "name the passes that created, changed and removed each operation that has this"},
    {"function", "NAME", "follow only this function"},
    {0},
};

const Command ir_passes_command = {
    .name = "ir passes",
    .usage = "LOG [OPTIONS]",
    .summary = "List the passes in a compiler's log that changed something",
    .description =
        "LOG is from LLVM's -print-after-all or -print-changed, MLIR's "
        "--mlir-print-ir-after-all, or\nPaddle's IR printing. It may be - for standard input.",
    .example = "clang -O2 -c a.c -mllvm -print-changed 2>&1 | strata ir passes - --blame 'shl nsw'",
    .least_operands = 1,
    .most_operands = 1,
    .options = {passes_options, color_options},
    .run = run,
};
