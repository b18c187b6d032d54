#include "frontend/log_filter.h"

#include "base/text/encoding.h"
#include "base/text/escape.h"
#include "base/text/json.h"
#include "frontend/frames.h"
#include "frontend/style.h"

#include <inttypes.h>

#define MAX_MAPS_SIZE (64 * MIB)
#define FLUSH_SIZE (64 * KIB)
/* Frames stand this far to the right of what they explain, but never further than MAX_INDENT. */
#define INDENT 4
#define MAX_INDENT 48

bool log_filter_init(LogFilter *filter, strata_symbolizer *symbolizer,
                     const LogFilterOptions *options, Error *error) {
    *filter = (LogFilter){
        .options = *options,
        .input_options = {sizeof filter->input_options, .debug_folders = options->debug_folders},
        .faults.options = &filter->input_options,
        .line_end = "\n",
    };
    warnings_init(&filter->problems);
    Buffer maps = {0};
    if (!options->maps_path || text_read_file(options->maps_path, MAX_MAPS_SIZE, &maps, error)) {
        strata_tracer_options tracer = options->tracer;
        tracer.maps = options->maps_path ? buffer_text(&maps) : NULL;
        filter->tracer = strata_tracer_create(symbolizer, &tracer, error);
    }
    buffer_deinit(&maps);
    return filter->tracer != NULL;
}

void log_filter_deinit(LogFilter *filter) {
    fault_reader_deinit(&filter->faults);
    warnings_deinit(&filter->problems);
    buffer_deinit(&filter->line);
    buffer_deinit(&filter->out);
    source_files_deinit(&filter->sources);
    strata_tracer_destroy(filter->tracer);
}

static void put_source(LogFilter *filter, const strata_frame *frame, size_t indent) {
    if (!filter->options.shows_source || frame->line == 0) return;
    Buffer *out = &filter->out;
    Str text;
    if (!source_line(&filter->sources, frame->file, frame->line, &text)) {
        out->failed |= filter->sources.arena.failed;
        Error refusal = {0};
        if (text_check_file(frame->file, &refusal))
            warnings_add(&filter->problems,
                         "%s: no source to show; if it has moved, give --source-map", frame->file);
        else warnings_add(&filter->problems, "%s", refusal.message);
        return;
    }
    uint32_t number = frame->line - (uint32_t)MIN(filter->options.context, frame->line - 1);
    for (; number <= frame->line + filter->options.context &&
           source_line(&filter->sources, frame->file, number, &text);
         number++) {
        bool is_dim = filter->options.color && number != frame->line;
        buffer_repeat(out, ' ', indent);
        buffer_printf(out, "%s%c %5" PRIu32 " |%s", is_dim ? STYLE_DIM : "",
                      number == frame->line ? '>' : ' ', number, text.size ? " " : "");
        source_append_shown(out, text, 0);
        buffer_printf(out, "%s%s", is_dim ? STYLE_END : "", filter->line_end);
    }
}

/* With no task to cancel, only a lack of memory can make it fail. */
static FaultedAccess fault_of(LogFilter *filter, const strata_trace_entry *entry) {
    FaultedAccess fault;
    filter->out.failed |= !fault_reader_describe(&filter->faults, entry, &fault, NULL, NULL);
    return fault;
}

static void put_fault(LogFilter *filter, const strata_trace_entry *entry) {
    FaultedAccess fault = fault_of(filter, entry);
    if (!fault.verb) return;
    buffer_printf(&filter->out, ", %s ", fault.verb);
    output_style(&filter->out, filter->options.color, STYLE_BOLD);
    escape_terminal(&filter->out, str_of(fault.access.text));
    output_style(&filter->out, filter->options.color, STYLE_END);
}

static void put_entry_text(LogFilter *filter, const strata_trace_entry *entry) {
    Buffer *out = &filter->out;
    size_t indent = MIN(entry->column + INDENT, MAX_INDENT);
    for (size_t i = 0; i < entry->depth; i++) {
        buffer_repeat(out, ' ', indent);
        if (i) buffer_puts(out, "inlined into ");
        else if (entry->is_ambiguous) buffer_puts(out, "perhaps ");
        frame_write_text(&entry->frames[i], filter->options.color, out);
        if (i == 0) put_fault(filter, entry);
        buffer_puts(out, filter->line_end);
        put_source(filter, &entry->frames[i], indent + 2);
    }
}

static void put_caption(LogFilter *filter, const char *caption) {
    if (!caption) return;
    escape_terminal(&filter->out, str_of(caption));
    buffer_puts(&filter->out, filter->line_end);
}

static void put_line_text(LogFilter *filter) {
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

static void put_line_json(LogFilter *filter) {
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

static bool flush(LogFilter *filter, Error *error) {
    const LogFilterOptions *options = &filter->options;
    Buffer *out = &filter->out;
    if (out->failed) return FAIL_NO_MEMORY(error);
    if (out->size && !options->write(options->write_context, out->data, out->size, error))
        return false;
    out->size = 0;
    for (const char *problem; (problem = warnings_get(&filter->problems, filter->problems_given));
         filter->problems_given++)
        task_warn(options->task, "%s", problem);
    return true;
}

static bool finish_line(LogFilter *filter, Str following, Error *error) {
    if (filter->line.failed) return FAIL_NO_MEMORY(error);
    if (!strata_tracer_read_line_before(filter->tracer, filter->line.data, filter->line.size,
                                        following.data, following.size, error))
        return false;
    filter->line_number++;
    filter->has_entries |= strata_tracer_entry(filter->tracer, 0) != NULL;
    const strata_trace_entry *entry;
    for (size_t i = 0; (entry = strata_tracer_entry(filter->tracer, i)); i++)
        if (entry->problem) warnings_add(&filter->problems, "%s", entry->problem);
    if (filter->options.json) put_line_json(filter);
    else put_line_text(filter);
    filter->line.size = 0;
    return task_continue(filter->options.task, error) &&
           (filter->out.size < FLUSH_SIZE || flush(filter, error));
}

bool log_filter_take(LogFilter *filter, Str text, size_t ready, Error *error) {
    const char *end = text.data + text.size;
    for (Str bytes = str_take(text, ready); bytes.size;) {
        size_t newline = str_find_char(bytes, '\n');
        Str piece = newline == STR_NONE ? bytes : str_take(bytes, newline + 1);
        bytes = str_skip(bytes, piece.size);
        if (!filter->options.json) buffer_str(&filter->out, piece);
        buffer_str(&filter->line, str_take(piece, STRATA_MAX_TRACE_LINE + 1 - filter->line.size));
        if (newline != STR_NONE && !finish_line(filter, str_between(bytes.data, end), error))
            return false;
    }
    return flush(filter, error);
}

bool log_filter_finish(LogFilter *filter, const char *name, Error *error) {
    if (filter->line.size && !finish_line(filter, (Str){0}, error)) return false;
    if (!filter->has_entries)
        warnings_add(&filter->problems,
                     "%s: no stack frame was recognised; bare addresses need --binary or --maps",
                     name);
    return flush(filter, error);
}
