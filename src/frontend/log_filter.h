/* Copies a log, and adds the source of each stack frame in it, as text or as a line of JSON for
 * each line. For one thread. */
#pragma once

#include "base/text/source.h"
#include "inspect/fault.h"
#include "symbolize/warnings.h"

#define LOG_FILTER_MAX_CONTEXT 1000

typedef struct {
    strata_tracer_options tracer; /* its `maps` is read from the file below */
    const char *maps_path;
    const char *const *debug_folders; /* the symbolizer's */
    bool json, color, shows_source;
    uint64_t context; /* lines of source on either side of a frame's */
    strata_writer *write;
    void *write_context;
    const Task *task;
} LogFilterOptions;

typedef struct {
    LogFilterOptions options;
    strata_tracer *tracer;
    SourceFiles sources;
    strata_input_options input_options;
    FaultReader faults;

    Buffer line; /* what has arrived of it, up to a byte past the limit */
    uint64_t line_number;
    bool has_entries;
    const char *line_end; /* as the log has it */
    Buffer out;

    Warnings problems;
    size_t problems_given;
} LogFilter;

/* What `options` points to must outlast the filter. Deinit it either way, before the symbolizer. */
bool log_filter_init(LogFilter *filter, strata_symbolizer *symbolizer,
                     const LogFilterOptions *options, Error *error);
void log_filter_deinit(LogFilter *filter);

/* Writes the first `ready` bytes of `text` with their frames, even half a line, so that a prompt is
 * not held back. The rest is only looked ahead in, and is to be given again. */
bool log_filter_take(LogFilter *filter, Str text, size_t ready, Error *error);
/* Ends the log. `name` is for a warning that it had no frames. */
bool log_filter_finish(LogFilter *filter, const char *name, Error *error);
