/* strata ir print */
#include "base/text/escape.h"
#include "cli/output.h"
#include "cli/report.h"

#include <strata/ir.h>
#include <unistd.h>

/* Pieces end at line ends, so each can be escaped by itself. */
static bool write_to_terminal(void *context, const char *data, size_t size, Error *error) {
    Buffer *out = context;
    escape_terminal_lines(out, (Str){data, size});
    return output_flush(out, error);
}

typedef struct {
    Buffer text;
    size_t lines;
} JsonLines;

static bool write_json(void *context, const char *data, size_t size, Error *error) {
    JsonLines *out = context;
    Str rest = {data, size};
    for (Str line; str_next_line(&rest, &line);) {
        if (out->lines++) buffer_char(&out->text, ',');
        escape_json(&out->text, line);
    }
    return output_flush(&out->text, error);
}

static int run(const Arguments *arguments) {
    Error error = {0};
    strata_ir_program *program =
        strata_ir_read_file(arguments_operand(arguments, 0), report_task(), &error);
    if (!program) return report_failure(&error);
    strata_ir_print_options options = {
        .size = sizeof options,
        .renumber = arguments_has(arguments, "renumber"),
        .function = arguments_value(arguments, "function"),
        .slice = arguments_value(arguments, "slice"),
    };
    JsonLines out = {0};
    bool printed;
    if (arguments_has(arguments, "json")) {
        buffer_printf(&out.text, "{\"form\":\"%s\",\"lines\":[",
                      strata_ir_form_name(strata_ir_program_form(program)));
        printed = strata_ir_print(program, &options, write_json, &out, &error);
        buffer_puts(&out.text, "]}\n");
    } else {
        strata_writer *write = isatty(STDOUT_FILENO) ? write_to_terminal : output_write;
        printed = strata_ir_print(program, &options, write, &out.text, &error);
    }
    strata_ir_program_destroy(program);
    if (printed) return output_finish(&out.text, EXIT_OK);
    buffer_deinit(&out.text);
    return report_failure(&error);
}

static const Option print_options[] = {
    {"renumber", NULL, "give values and labels canonical names"},
    {"function", "NAME", "print only this function"},
    {"slice", "%V", "print only what this value depends on"},
    {0},
};

const Command ir_print_command = {
    .name = "ir print",
    .usage = "FILE [OPTIONS]",
    .summary = "Print LLVM IR, MLIR or Paddle's IR: tidied, renumbered or sliced",
    .description =
        "The form is recognised from the content, and FILE may be - for standard input. A\n"
        "damaged dump is read as far as it goes, with a warning for each fault.",
    .example = "strata ir print kernel.ll --function add --slice %17",
    .least_operands = 1,
    .most_operands = 1,
    .options = {print_options},
    .run = run,
};
