/* `strata trace`: copies a log, and adds the source of each stack frame in it. */
#include "cli/log_window.h"
#include "cli/operand.h"
#include "cli/output.h"
#include "cli/report.h"
#include "cli/symbolizer.h"
#include "frontend/log_filter.h"

#include <fcntl.h>
#include <unistd.h>

static bool filter_descriptor(LogFilter *filter, strata_symbolizer *symbolizer, int input,
                              const char *name, Error *error) {
    LogWindow window = {input, .name = name};
    size_t warnings_given = 0;
    bool done = true;
    while (done && !window.has_ended) {
        done = log_window_advance(&window, error) &&
               log_filter_take(filter, buffer_view(&window.text), window.ready, error) &&
               (!window.has_ended || log_filter_finish(filter, name, error));
        report_symbolizer_warnings(symbolizer, &warnings_given);
    }
    buffer_deinit(&window.text);
    return done;
}

static bool filter_log(LogFilter *filter, strata_symbolizer *symbolizer, const char *path,
                       Error *error) {
    if (!path || operand_is_input(path))
        return filter_descriptor(filter, symbolizer, STDIN_FILENO, "standard input", error);
    int input = open(path, O_RDONLY | O_CLOEXEC);
    if (input < 0) return FAIL_ERRNO(error, path);
    bool done = filter_descriptor(filter, symbolizer, input, path, error);
    close(input);
    return done;
}

static bool read_options(const Arguments *arguments, Arena *arena, LogFilterOptions *options,
                         Error *error) {
    *options = (LogFilterOptions){
        .tracer = {.size = sizeof options->tracer,
                   .binaries = arguments_values(arguments, "binary", arena),
                   .sysroot = arguments_value(arguments, "sysroot"),
                   .source_maps = arguments_values(arguments, "source-map", arena)},
        .maps_path = arguments_value(arguments, "maps"),
        .debug_folders = arguments_values(arguments, "debug-dir", arena),
        .json = arguments_has(arguments, "json"),
        .shows_source = arguments_has(arguments, "context"),
        .write = output_write,
        .task = report_task(),
    };
    return (!arena->failed || FAIL_NO_MEMORY(error)) &&
           output_wants_color(arguments, &options->color, error) &&
           arguments_number(arguments, "context", LOG_FILTER_MAX_CONTEXT, &options->context, error);
}

static int run(const Arguments *arguments) {
    Error error = {0};
    Arena arena = {0};
    LogFilterOptions options;
    strata_symbolizer *symbolizer = symbolizer_from_arguments(arguments, &error);
    bool done = symbolizer && read_options(arguments, &arena, &options, &error);
    if (done) {
        LogFilter filter;
        done = log_filter_init(&filter, symbolizer, &options, &error) &&
               filter_log(&filter, symbolizer, arguments_operand(arguments, 0), &error);
        log_filter_deinit(&filter);
    }
    arena_deinit(&arena);
    strata_symbolizer_destroy(symbolizer);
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
