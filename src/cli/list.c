/* `strata list`: a table of an input's functions. */
#include "base/escape.h"
#include "base/json.h"
#include "base/path.h"
#include "base/source.h"
#include "cli/output.h"
#include "cli/pager.h"
#include "cli/report.h"
#include "cli/view_options.h"

#include <inttypes.h>
#include <limits.h>
#include <unistd.h>

/* A few long names would push every other row's columns off the screen. */
#define MAX_NAME_COLUMN 56

typedef struct {
    bool color;
    size_t name_width, size_width;
    char folder[PATH_MAX];
} FunctionColumns;

static uint64_t size_of(const strata_function *function) {
    return function->instructions ? function->instructions : function->bytes;
}

static void measure(FunctionColumns *table, const strata_function_list *list) {
    const strata_function *function;
    uint64_t largest = 0;
    for (size_t i = 0; (function = strata_function_list_at(list, i)); i++) {
        size_t width = text_width(str_of(function->name));
        table->name_width = MAX(table->name_width, MIN(width, MAX_NAME_COLUMN));
        largest = MAX(largest, size_of(function));
    }
    for (table->size_width = 1; largest >= 10; largest /= 10) table->size_width++;
    if (!getcwd(table->folder, sizeof table->folder)) table->folder[0] = '\0';
}

static void put_size(Buffer *out, size_t width, const strata_function *function) {
    bool in_bytes = function->instructions == 0 && (function->bytes || function->address);
    uint64_t size = size_of(function);
    buffer_printf(out, "%*" PRIu64 " %s%c", (int)width, size, in_bytes ? "byte" : "instruction",
                  size == 1 ? ' ' : 's');
}

/* Writes one function's row. The row is dimmed if the function has no code of its own. */
static void put_row(Buffer *out, const FunctionColumns *table, const strata_function *function) {
    if (function->absence) output_style(out, table->color, STYLE_DIM);
    size_t width = source_append_shown(out, str_of(function->name), 0);
    buffer_repeat(out, ' ', 2 + table->name_width - MIN(width, table->name_width));
    if (function->absence) source_append_shown(out, str_of(function->absence), 0);
    else put_size(out, width > table->name_width ? 0 : table->size_width, function);
    output_style(out, table->color, STYLE_DIM);
    if (function->address) buffer_printf(out, "  0x%" PRIx64, function->address);
    if (function->file) {
        buffer_puts(out, "  ");
        escape_terminal(out, path_from_folder(str_of(function->file), str_of(table->folder)));
        if (function->line) buffer_printf(out, ":%" PRIu32, function->line);
    }
    output_style(out, table->color, STYLE_END);
    buffer_char(out, '\n');
}

static void put_absence(Buffer *out, const strata_function *function) {
    json_put_text(out, "absence", function->absence);
    json_put_text(out, "absence_kind", strata_absence_name(function->absence_kind));
    json_open(out, "hosts", '[');
    for (size_t i = 0; i < function->host_count; i++) {
        json_open(out, NULL, '{');
        json_put_text(out, "linkage_name", function->hosts[i].linkage_name);
        json_put_text(out, "identity", function->hosts[i].identity);
        buffer_char(out, '}');
    }
    buffer_char(out, ']');
}

static void put_json(Buffer *out, const strata_function *function, bool is_first) {
    buffer_puts(out, is_first ? "\n{" : ",\n{");
    json_put_text(out, "name", function->name);
    json_put_text(out, "linkage_name", function->linkage_name);
    json_put_text(out, "file", function->file);
    json_put_count(out, "line", function->line);
    json_put_count(out, "instructions", function->instructions);
    if (function->address || function->bytes) {
        json_put_address(out, "address", function->address);
        json_put_number(out, "bytes", function->bytes);
    }
    json_put_text(out, "identity", function->identity);
    if (function->absence_kind) put_absence(out, function);
    if (function->is_unidentified) json_put_bool(out, "unidentified", true);
    buffer_char(out, '}');
}

static bool print_list(const strata_function_list *list, bool json, bool color, Error *error) {
    FunctionColumns table = {.color = color};
    measure(&table, list);
    Buffer out = {0};
    if (json) buffer_char(&out, '[');
    bool written = true;
    const strata_function *function;
    for (size_t i = 0; written && (function = strata_function_list_at(list, i)); i++) {
        if (json) put_json(&out, function, i == 0);
        else put_row(&out, &table, function);
        written = output_flush_if_full(&out, error);
    }
    if (json) buffer_puts(&out, "\n]\n");
    written = written && output_flush(&out, error);
    buffer_deinit(&out);
    return written;
}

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

static int run(const Arguments *arguments) {
    Error error = {0};
    bool color;
    if (!output_wants_color(arguments, &color, &error)) return report_failure(&error);
    strata_function_list *list = get_list(arguments, &error);
    if (!list) return report_failure(&error);

    warn_of_unidentified_code(arguments_operand(arguments, 0), strata_function_list_coverage(list));
    bool has_any = strata_function_list_at(list, 0);
    if (has_any) pager_begin(arguments);
    bool listed = print_list(list, arguments_has(arguments, "json"), color, &error) &&
                  (has_any || fail_empty(arguments, &error));
    strata_function_list_destroy(list);
    pager_end();
    return listed ? EXIT_OK : report_failure(&error);
}

const Command list_command = {
    .name = "list",
    .usage = "INPUT [PATTERN] [OPTIONS] [-- COMPILER FLAGS]",
    .summary = "List the functions of a binary, a source file or a project",
    .description = "With a PATTERN, only those whose names contain it, without regard to case.",
    .example = "strata list build/ parse",
    .least_operands = 1,
    .most_operands = 2,
    .takes_extra = true,
    .options = {build_options, color_options, pager_options},
    .run = run,
};
