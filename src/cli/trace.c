/* `strata trace`: copies a log, and adds the source of each stack frame in it. */
#include "base/escape.h"
#include "base/file.h"
#include "base/json.h"
#include "base/source.h"
#include "base/text.h"
#include "cli/frames.h"
#include "cli/log_window.h"
#include "cli/operand.h"
#include "cli/output.h"
#include "cli/report.h"
#include "cli/symbolizer.h"
#include "inspect/fault.h"
#include "symbolize/warnings.h"

#include <fcntl.h>
#include <inttypes.h>
#include <strata/trace.h>
#include <unistd.h>

#define MAX_MAPS_SIZE (64 * MIB)
#define MAX_CONTEXT 1000
/* Frames stand this far to the right of what they explain, but never further than MAX_INDENT. */
#define INDENT 4
#define MAX_INDENT 48

typedef struct {
    strata_symbolizer *symbolizer;
    strata_tracer *tracer;
    bool json, color, shows_source;
    uint64_t context;
    SourceFiles sources;
    FaultReader faults;

    Buffer line; /* what has arrived of it, up to a byte past the limit */
    uint64_t line_number;
    bool has_entries;
    const char *line_end; /* as the log has it */
    Buffer out;

    Warnings problems;
    size_t problems_given, warnings_given;
} Filter;

static void put_source(Filter *filter, const strata_frame *frame, size_t indent) {
    if (!filter->shows_source || frame->line == 0) return;
    Buffer *out = &filter->out;
    Str text;
    if (!source_line(&filter->sources, frame->file, frame->line, &text)) {
        Error refusal = {0};
        if (text_check_file(frame->file, &refusal))
            warnings_add(&filter->problems,
                         "%s: no source to show; if it has moved, give --source-map", frame->file);
        else warnings_add(&filter->problems, "%s", refusal.message);
        return;
    }
    uint32_t number = frame->line - (uint32_t)MIN(filter->context, frame->line - 1);
    for (; number <= frame->line + filter->context &&
           source_line(&filter->sources, frame->file, number, &text);
         number++) {
        bool is_dim = filter->color && number != frame->line;
        buffer_repeat(out, ' ', indent);
        buffer_printf(out, "%s%c %5" PRIu32 " |%s", is_dim ? STYLE_DIM : "",
                      number == frame->line ? '>' : ' ', number, text.size ? " " : "");
        source_append_shown(out, text, 0);
        buffer_printf(out, "%s%s", is_dim ? STYLE_END : "", filter->line_end);
    }
}

/* With no task to cancel, only a lack of memory can make it fail. */
static FaultedAccess fault_of(Filter *filter, const strata_trace_entry *entry) {
    FaultedAccess fault;
    filter->out.failed |= !fault_reader_describe(&filter->faults, entry, &fault, NULL, NULL);
    return fault;
}

static void put_fault(Filter *filter, const strata_trace_entry *entry) {
    FaultedAccess fault = fault_of(filter, entry);
    if (!fault.verb) return;
    buffer_printf(&filter->out, ", %s ", fault.verb);
    output_style(&filter->out, filter->color, STYLE_BOLD);
    escape_terminal(&filter->out, str_of(fault.access.text));
    output_style(&filter->out, filter->color, STYLE_END);
}

static void put_entry_text(Filter *filter, const strata_trace_entry *entry) {
    Buffer *out = &filter->out;
    size_t indent = MIN(entry->column + INDENT, MAX_INDENT);
    for (size_t i = 0; i < entry->depth; i++) {
        buffer_repeat(out, ' ', indent);
        if (i) buffer_puts(out, "inlined into ");
        else if (entry->is_ambiguous) buffer_puts(out, "perhaps ");
        frame_write_text(&entry->frames[i], filter->color, out);
        if (i == 0) put_fault(filter, entry);
        buffer_puts(out, filter->line_end);
        put_source(filter, &entry->frames[i], indent + 2);
    }
}

static void put_caption(Filter *filter, const char *caption) {
    if (!caption) return;
    escape_terminal(&filter->out, str_of(caption));
    buffer_puts(&filter->out, filter->line_end);
}

static void put_line_text(Filter *filter) {
    Str line = buffer_view(&filter->line);
    bool is_ended = str_ends_with(line, "\n");
    if (is_ended) filter->line_end = str_ends_with(line, "\r\n") ? "\r\n" : "\n";
    const strata_trace_entry *entry;
    for (size_t i = 0; (entry = strata_tracer_entry(filter->tracer, i)); i++) {
        if (entry->depth == 0 && !entry->label) continue;
        if (!is_ended) buffer_puts(&filter->out, filter->line_end);
        is_ended = true;
        if (entry->heading) buffer_puts(&filter->out, filter->line_end);
        put_caption(filter, entry->heading);
        put_caption(filter, entry->label);
        put_entry_text(filter, entry);
    }
}

static void put_line_json(Filter *filter) {
    Buffer *out = &filter->out;
    Str rest = buffer_view(&filter->line);
    Str text = {0};
    str_next_line(&rest, &text);
    buffer_char(out, '{');
    json_put_number(out, "line", filter->line_number);
    json_put_str(out, "text", text);
    json_put_flag(out, "truncated", filter->line.size > STRATA_MAX_TRACE_LINE);
    json_open(out, "entries", '[');
    const strata_trace_entry *entry;
    for (size_t i = 0; (entry = strata_tracer_entry(filter->tracer, i)); i++) {
        json_open(out, NULL, '{');
        json_put_text(out, "format", entry->format);
        json_put_text(out, "heading", entry->heading);
        json_put_text(out, "label", entry->label);
        json_put_flag(out, "ambiguous", entry->is_ambiguous);
        if (entry->depth) {
            frames_write_json(entry->frames, entry->depth, out);
            FaultedAccess fault = fault_of(filter, entry);
            fault_write_json(&fault, out);
        } else {
            json_open(out, "frames", '[');
            buffer_char(out, ']');
            json_put_text_or_null(out, "problem", entry->problem);
        }
        buffer_char(out, '}');
    }
    buffer_puts(out, "]}\n");
}

static bool finish_line(Filter *filter, Str following, Error *error) {
    if (filter->line.failed) return FAIL_NO_MEMORY(error);
    if (!strata_tracer_read_line_before(filter->tracer, filter->line.data, filter->line.size,
                                        following.data, following.size, error))
        return false;
    filter->line_number++;
    filter->has_entries |= strata_tracer_entry(filter->tracer, 0) != NULL;
    const strata_trace_entry *entry;
    for (size_t i = 0; (entry = strata_tracer_entry(filter->tracer, i)); i++)
        if (entry->problem) warnings_add(&filter->problems, "%s", entry->problem);
    if (filter->json) put_line_json(filter);
    else put_line_text(filter);
    filter->line.size = 0;
    return output_flush_if_full(&filter->out, error);
}

/* Copies the log to the output as it arrives, even half a line, so that a prompt is not held
 * back. */
static bool take_bytes(Filter *filter, const LogWindow *window, Error *error) {
    Str bytes = str_take(buffer_view(&window->text), window->ready);
    const char *end = window->text.data + window->text.size;
    while (bytes.size) {
        size_t newline = str_find_char(bytes, '\n');
        Str piece = newline == STR_NONE ? bytes : str_take(bytes, newline + 1);
        bytes = str_skip(bytes, piece.size);
        if (!filter->json) buffer_str(&filter->out, piece);
        buffer_str(&filter->line, str_take(piece, STRATA_MAX_TRACE_LINE + 1 - filter->line.size));
        if (newline != STR_NONE && !finish_line(filter, str_between(bytes.data, end), error))
            return false;
    }
    return true;
}

static bool flush(Filter *filter, Error *error) {
    if (!output_flush(&filter->out, error)) return false;
    for (const char *problem; (problem = warnings_get(&filter->problems, filter->problems_given));
         filter->problems_given++)
        report_warning(problem);
    report_symbolizer_warnings(filter->symbolizer, &filter->warnings_given);
    return true;
}

static bool filter_descriptor(Filter *filter, int input, const char *name, Error *error) {
    LogWindow window = {input, .name = name};
    bool done = true;
    while (done && !window.has_ended)
        done = log_window_advance(&window, error) && take_bytes(filter, &window, error) &&
               flush(filter, error);
    buffer_deinit(&window.text);
    if (!done || (filter->line.size && !finish_line(filter, (Str){0}, error))) return false;
    if (!filter->has_entries)
        warnings_add(&filter->problems,
                     "%s: no stack frame was recognised; bare addresses need --binary or --maps",
                     name);
    return flush(filter, error);
}

static bool filter_log(Filter *filter, const char *path, Error *error) {
    if (!path || operand_is_input(path))
        return filter_descriptor(filter, STDIN_FILENO, "standard input", error);
    int input = open(path, O_RDONLY | O_CLOEXEC);
    if (input < 0) return FAIL_ERRNO(error, path);
    bool done = filter_descriptor(filter, input, path, error);
    close(input);
    return done;
}

static bool create_tracer(Filter *filter, const Arguments *arguments, Error *error) {
    Arena arena = {0};
    Buffer maps = {0};
    const char *maps_path = arguments_value(arguments, "maps");
    strata_tracer_options options = {
        .size = sizeof options,
        .binaries = arguments_values(arguments, "binary", &arena),
        .sysroot = arguments_value(arguments, "sysroot"),
        .source_maps = arguments_values(arguments, "source-map", &arena),
    };
    if (arena.failed) {
        error_set_no_memory(error);
    } else if (!maps_path || text_read_file(maps_path, MAX_MAPS_SIZE, &maps, error)) {
        options.maps = maps_path ? buffer_text(&maps) : NULL;
        filter->tracer = strata_tracer_create(filter->symbolizer, &options, error);
    }
    buffer_deinit(&maps);
    arena_deinit(&arena);
    return filter->tracer != NULL;
}

static int run(const Arguments *arguments) {
    Error error = {0};
    Filter filter = {.symbolizer = symbolizer_from_arguments(arguments, &error),
                     .json = arguments_has(arguments, "json"),
                     .shows_source = arguments_has(arguments, "context"),
                     .line_end = "\n"};
    warnings_init(&filter.problems);
    Arena arena = {0};
    strata_input_options input_options = {
        sizeof input_options, .debug_folders = arguments_values(arguments, "debug-dir", &arena)};
    filter.faults.options = &input_options;
    bool done = filter.symbolizer && (!arena.failed || FAIL_NO_MEMORY(&error)) &&
                output_wants_color(arguments, &filter.color, &error) &&
                arguments_number(arguments, "context", MAX_CONTEXT, &filter.context, &error) &&
                create_tracer(&filter, arguments, &error) &&
                filter_log(&filter, arguments_operand(arguments, 0), &error);
    fault_reader_deinit(&filter.faults);
    arena_deinit(&arena);
    warnings_deinit(&filter.problems);
    buffer_deinit(&filter.line);
    buffer_deinit(&filter.out);
    source_files_deinit(&filter.sources);
    strata_tracer_destroy(filter.tracer);
    strata_symbolizer_destroy(filter.symbolizer);
    return done ? EXIT_OK : report_failure(&error);
}

static const Option options[] = {
    {"binary", "PATH", "a program, library or kernel, or a folder of them; may be repeated"},
    {"maps", "FILE", "the process's /proc/PID/maps, for bare addresses"},
    {"sysroot", "FOLDER", "look for the log's files under this folder"},
    {"source-map", "OLD=NEW", "source files under OLD are now under NEW; may be repeated"},
    {"context", "N", "show each frame's source line, and N lines on either side"},
    {"no-demangle", NULL, "print names as the linker knows them"},
    {0},
};

const Command trace_command = {
    .name = "trace",
    .usage = "[LOG]",
    .summary = "Add functions, files and lines to the stack traces in a log",
    .description =
        "Knows the crash reports of Linux, Android, Apple and Windows; of the sanitizers, glibc,\n"
        "gdb, valgrind, Breakpad, the JVM, Go, Rust and C++ libraries; and bare addresses.\n"
        "With no LOG, filters standard input as it arrives.",
    .example = "tail -f server.log | strata trace --binary build/server --context 2",
    .most_operands = 1,
    .options = {options, debug_folder_options, color_options},
    .run = run,
};
