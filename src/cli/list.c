/* `strata list`: a table of an input's functions. */
#include "base/escape.h"
#include "base/json.h"
#include "base/path.h"
#include "base/source.h"
#include "cli/output.h"
#include "cli/pager.h"
#include "cli/report.h"
#include "cli/view_options.h"
#include "inputs/function.h"
#include "render/render.h"

#include <inttypes.h>
#include <limits.h>
#include <unistd.h>

/* A few long names would push every other row's columns off the screen. */
#define MAX_NAME_COLUMN 56
/* In a table with such names, a longer path loses its first folders. */
#define MAX_PATH_WIDTH 24
/* There, too, a row names fewer of a function's hosts rather than pass this. */
#define MAX_ROW_WIDTH 160

typedef struct {
    bool json, color;
    bool full_names;
    bool has_all; /* even the system headers' functions that were only inlined */
    ShortNames names;
    /* With names too long for a column, the numbers go before them. */
    bool numbers_lead;
    size_t name_width, size_width, unit_width, address_digits;
    char folder[PATH_MAX];
    Buffer scratch;
} FunctionColumns;

/* The parts of the table, in order. */
typedef enum { GROUP_OWN, GROUP_OTHER, GROUP_SUMMED_UP } FunctionGroup;

static FunctionGroup group_of(const FunctionColumns *table, const strata_function *function) {
    if (!function->file) return GROUP_OTHER;
    if (!path_is_system_source(str_of(function->file))) return GROUP_OWN;
    bool is_inlined = function->absence_kind == STRATA_ABSENCE_INLINED;
    return is_inlined && !table->has_all ? GROUP_SUMMED_UP : GROUP_OTHER;
}

static uint64_t size_of(const strata_function *function) {
    return function->instructions ? function->instructions : function->bytes;
}

static const char *unit_of(const strata_function *function) {
    bool in_bytes = function->instructions == 0 && (function->bytes || function->address);
    return in_bytes ? "byte" : "instruction";
}

static Str name_of(const FunctionColumns *table, const strata_function *function) {
    return short_names_get(&table->names, str_of(function->name));
}

static void measure(FunctionColumns *table, const strata_function_list *list) {
    const strata_function *function;
    uint64_t largest = 0, highest = 0;
    for (size_t i = 0; (function = strata_function_list_at(list, i)); i++) {
        if (group_of(table, function) == GROUP_SUMMED_UP) continue;
        size_t width = text_width(name_of(table, function));
        table->numbers_lead |= width > MAX_NAME_COLUMN && !table->full_names;
        table->name_width = MAX(table->name_width, MIN(width, MAX_NAME_COLUMN));
        if (!function->absence)
            table->unit_width = MAX(table->unit_width, strlen(unit_of(function)));
        largest = MAX(largest, size_of(function));
        highest = MAX(highest, function->address);
    }
    for (table->size_width = 1; largest >= 10; largest /= 10) table->size_width++;
    for (; highest; highest >>= 4) table->address_digits++;
    if (!getcwd(table->folder, sizeof table->folder)) table->folder[0] = '\0';
}

static void put_size(Buffer *out, size_t width, const strata_function *function) {
    uint64_t size = size_of(function);
    buffer_printf(out, "%*" PRIu64 " %s%c", (int)width, size, unit_of(function),
                  size == 1 ? ' ' : 's');
}

static void put_place(Buffer *out, const FunctionColumns *table, const strata_function *function) {
    if (!function->file) return;
    Str whole = path_from_folder(str_of(function->file), str_of(table->folder));
    Str path = table->numbers_lead ? path_tail(whole, MAX_PATH_WIDTH) : whole;
    buffer_puts(out, path.size < whole.size ? "  …/" : "  ");
    escape_terminal(out, path);
    if (function->line) buffer_printf(out, ":%" PRIu32, function->line);
}

/* Why a function has no code. Of the functions that have it, `limit` are named. */
static void put_reason(Buffer *out, FunctionColumns *table, const strata_function *function,
                       size_t limit) {
    Str reason = str_of(function->absence);
    if (!table->full_names && function->host_count) {
        table->scratch.size = 0;
        function_append_short_absence(&table->scratch, function, limit);
        reason = buffer_view(&table->scratch);
    }
    source_append_shown(out, reason, 0);
}

/* NAME  SIZE  ADDRESS  PLACE */
static void put_name_first(Buffer *out, FunctionColumns *table, const strata_function *function) {
    size_t width = source_append_shown(out, name_of(table, function), 0);
    buffer_repeat(out, ' ', 2 + table->name_width - MIN(width, table->name_width));
    if (function->absence) put_reason(out, table, function, MAX_HOSTS_NAMED);
    else put_size(out, width > table->name_width ? 0 : table->size_width, function);
    output_style(out, table->color, STYLE_DIM);
    if (function->address) buffer_printf(out, "  0x%" PRIx64, function->address);
    put_place(out, table, function);
}

/* SIZE  ADDRESS  NAME  PLACE */
static void put_numbers_first(Buffer *out, FunctionColumns *table,
                              const strata_function *function) {
    size_t start = out->size, column = table->size_width + table->unit_width + strlen(" s  ");
    if (!function->absence) put_size(out, table->size_width, function);
    buffer_repeat(out, ' ', column - MIN(out->size - start, column));
    if (function->address) {
        buffer_puts(out, "0x");
        buffer_hex(out, function->address, (unsigned)table->address_digits);
        buffer_puts(out, "  ");
    } else if (table->address_digits) {
        buffer_repeat(out, ' ', table->address_digits + strlen("0x  "));
    }
    source_append_shown(out, name_of(table, function), 0);
    size_t name_end = out->size;
    for (size_t hosts = MIN(function->host_count, MAX_HOSTS_NAMED);; hosts = hosts > 1) {
        out->size = name_end;
        if (function->absence) buffer_puts(out, "  ");
        put_reason(out, table, function, hosts);
        output_style(out, table->color, STYLE_DIM);
        put_place(out, table, function);
        size_t width = text_width(str_skip(buffer_view(out), start));
        if (hosts == 0 || width - (table->color ? strlen(STYLE_DIM) : 0) <= MAX_ROW_WIDTH) break;
    }
}

/* The row is dimmed if the function has no code of its own. */
static void put_row(Buffer *out, FunctionColumns *table, const strata_function *function) {
    if (function->absence) output_style(out, table->color, STYLE_DIM);
    (table->numbers_lead ? put_numbers_first : put_name_first)(out, table, function);
    output_style(out, table->color, STYLE_END);
    buffer_char(out, '\n');
}

static void put_summed_up(Buffer *out, const FunctionColumns *table, size_t count) {
    output_style(out, table->color, STYLE_DIM);
    buffer_printf(out, "%zu function%s inlined from system headers (--all lists them)", count,
                  count == 1 ? " was" : "s were");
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

static void put_json(Buffer *out, const ShortNames *names, const strata_function *function,
                     bool is_first) {
    buffer_puts(out, is_first ? "\n{" : ",\n{");
    render_json_names(out, names, function->name);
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

static bool put_json_list(Buffer *out, const FunctionColumns *table,
                          const strata_function_list *list, Error *error) {
    buffer_char(out, '[');
    const strata_function *function;
    for (size_t i = 0; (function = strata_function_list_at(list, i)); i++) {
        put_json(out, &table->names, function, i == 0);
        if (!output_flush_if_full(out, error)) return false;
    }
    buffer_puts(out, "\n]\n");
    return true;
}

static bool put_table(Buffer *out, FunctionColumns *table, const strata_function_list *list,
                      Error *error) {
    measure(table, list);
    size_t summed_up = 0;
    for (FunctionGroup group = GROUP_OWN; group < GROUP_SUMMED_UP; group++) {
        const strata_function *function;
        for (size_t i = 0; (function = strata_function_list_at(list, i)); i++) {
            FunctionGroup own = group_of(table, function);
            summed_up += group == GROUP_OWN && own == GROUP_SUMMED_UP;
            if (own == group) put_row(out, table, function);
            if (!output_flush_if_full(out, error)) return false;
        }
    }
    if (summed_up) put_summed_up(out, table, summed_up);
    return true;
}

static bool print_list(FunctionColumns *table, const strata_function_list *list, Error *error) {
    const strata_function *function;
    for (size_t i = 0; (function = strata_function_list_at(list, i)); i++)
        if (table->json || !table->full_names)
            short_names_add(&table->names, str_of(function->name));
    Buffer out = {.failed = table->names.arena.failed};
    bool written =
        table->json ? put_json_list(&out, table, list, error) : put_table(&out, table, list, error);
    out.failed |= table->scratch.failed;
    written = written && output_flush(&out, error);
    buffer_deinit(&out);
    buffer_deinit(&table->scratch);
    short_names_deinit(&table->names);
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
    FunctionColumns table = {
        .json = arguments_has(arguments, "json"),
        .has_all = arguments_has(arguments, "all") || arguments_operand(arguments, 1),
    };
    uint64_t details = 0;
    if (!output_wants_color(arguments, &table.color, &error) ||
        !view_read_details(arguments, &details, &error))
        return report_failure(&error);
    table.full_names = details & STRATA_DETAIL_FULL_NAMES;
    strata_function_list *list = get_list(arguments, &error);
    if (!list) return report_failure(&error);

    warn_of_unidentified_code(arguments_operand(arguments, 0), strata_function_list_coverage(list));
    bool has_any = strata_function_list_at(list, 0);
    if (has_any) pager_begin(arguments);
    bool listed = print_list(&table, list, &error) && (has_any || fail_empty(arguments, &error));
    strata_function_list_destroy(list);
    pager_end();
    return listed ? EXIT_OK : report_failure(&error);
}

static const Option list_options[] = {
    {"all", NULL, "list the functions that were inlined from system headers too"},
    NAMES_OPTION,
    {0},
};

const Command list_command = {
    .name = "list",
    .usage = "INPUT [PATTERN] [OPTIONS] [-- COMPILER FLAGS]",
    .summary = "List the functions of a binary, a source file or a project",
    .description = "With a PATTERN, only those whose names contain it, without regard to case.",
    .example = "strata list build/ parse",
    .least_operands = 1,
    .most_operands = 2,
    .takes_extra = true,
    .options = {list_options, build_options, color_options, pager_options},
    .run = run,
};
