/* /api/trace: the frames of a pasted stack trace, each with the target that shows its code. */
#include "inspect/trace.h"
#include "base/system/file.h"
#include "base/text/encoding.h"
#include "inspect/fault.h"
#include "names/demangle.h"
#include "names/short.h"
#include "server/advice.h"
#include "server/api/api.h"
#include "stacktrace/report_line.h"

#include <inttypes.h>

#define MAX_TRACE_ENTRIES 10000

/* Writes a report's entries, with what its text says around them. */
typedef struct {
    const ApiRequest *request;
    strata_symbolizer *others; /* has the modules that are not the input; NULL if there are none */
    Buffer *out;
    Str headings[2]; /* the last lines of words since the last frame, the later one second */
    Str line;
    ReportLine words; /* of that line */
    size_t count;
} TraceWriter;

/* The target that shows a frame's code, or NULL. For a binary it is the address, if the frame is in
 * that binary. Sources are compiled afresh, so for them it is the file and line. */
static const char *target_of(const ApiRequest *request, const strata_frame *frame) {
    Arena *arena = &request->exchange->arena;
    if (snapshot_is_binary(request->snapshot))
        return file_is_same(frame->library, request->watched->path)
                   ? arena_printf(arena, "0x%" PRIx64, frame->address)
                   : NULL;
    return frame->line ? arena_printf(arena, "%s:%u", frame->file, frame->line) : NULL;
}

static void emit_name(Str name, Buffer *out) {
    Buffer shorter = {0};
    short_name_append_without_arguments(&shorter, name);
    json_put_str(out, "function", name);
    json_put_str(out, "short", buffer_view(&shorter));
    out->failed |= shorter.failed;
    buffer_deinit(&shorter);
}

static void emit_readable_name(const char *linkage_name, Buffer *out) {
    Buffer name = {0};
    demangle(&name, str_of(linkage_name), DEMANGLE_FULL);
    emit_name(buffer_view(&name), out);
    out->failed |= name.failed;
    buffer_deinit(&name);
}

static void emit_frame(const ApiRequest *request, const strata_frame *frame, Str identity,
                       Buffer *out) {
    json_open(out, NULL, '{');
    emit_readable_name(frame->linkage_name, out);
    if (frame->line) json_put_text(out, "file", frame->file);
    json_put_count(out, "line", frame->line);
    json_put_flag(out, "inlined", frame->inlined);
    json_put_text(out, "library", frame->library);
    json_put_address(out, "address", frame->address);
    const char *target = target_of(request, frame);
    json_put_text(out, "target", target);
    if (target && identity.size) json_put_str(out, "identity", identity);
    buffer_char(out, '}');
}

static void begin_entry(TraceWriter *writer) {
    Buffer *out = writer->out;
    json_open(out, NULL, '{');
    json_put_str(out, "text", str_take(str_trim(writer->line), KIB));
    if (writer->words.number.size) json_put_str(out, "number", writer->words.number);
    json_open(out, "headings", '[');
    for (Str *heading = writer->headings; heading < writer->headings + 2; *heading++ = (Str){0})
        if (heading->size) json_put_str(out, NULL, str_take(*heading, KIB));
    buffer_char(out, ']');
    writer->count++;
}

static void emit_entry(TraceWriter *writer, const strata_trace_entry *entry,
                       const FaultedAccess *fault) {
    Buffer identity = {0}, *out = writer->out;
    if (entry->depth)
        input_append_frame_identity(writer->request->snapshot->input, writer->others, entry->frames,
                                    &identity);
    begin_entry(writer);
    advice_put_json(out, "problem", entry->problem);
    json_put_flag(out, "ambiguous", entry->is_ambiguous);
    fault_write_json(fault, out);
    json_open(out, "frames", '[');
    for (size_t i = 0; i < entry->depth; i++)
        emit_frame(writer->request, &entry->frames[i], buffer_view(&identity), out);
    buffer_puts(out, "]}");
    out->failed |= identity.failed;
    buffer_deinit(&identity);
}

/* A frame that the report has in words alone. */
static void emit_symbolized(TraceWriter *writer) {
    const ReportLine *words = &writer->words;
    Buffer *out = writer->out;
    begin_entry(writer);
    json_open(out, "frames", '[');
    json_open(out, NULL, '{');
    emit_name(str_take(words->function, KIB), out);
    if (words->address) json_put_address(out, "address", words->address);
    if (words->line) {
        json_put_str(out, "file", words->file);
        json_put_number(out, "line", words->line);
        json_put_text(out, "target",
                      arena_printf(&writer->request->exchange->arena, "%.*s:%u",
                                   STR_ARG(words->file), words->line));
    }
    buffer_puts(out, "}]}");
}

static void keep_heading(TraceWriter *writer) {
    Str text = str_trim(writer->line);
    for (size_t i = 0; i < text.size; i++) {
        if (!is_letter(text.data[i])) continue;
        writer->headings[0] = writer->headings[1];
        writer->headings[1] = text;
        return;
    }
}

/* Takes a line. Rust gives a frame's source on the next, which is then taken too. */
static bool take_line(TraceWriter *writer, Str *log) {
    if (!str_next_line(log, &writer->line)) return false;
    ReportLine *words = &writer->words;
    *words = report_line_read(writer->line);
    Str rest = *log, next;
    if (!words->number.size || words->line || !str_next_line(&rest, &next)) return true;
    ReportLine source = report_line_read(next);
    if (!source.line || source.number.size || source.function.size) return true;
    words->file = source.file;
    words->line = source.line;
    *log = rest;
    return true;
}

/* An address in a line that names its source may be anything, such as an argument. */
static bool is_better_in_words(const TraceWriter *writer, const strata_trace_entry *entry) {
    if (str_contains(writer->line, "SUMMARY: ")) return false;
    if (!entry) return writer->words.line || writer->words.number.size;
    return writer->words.line && (!entry->depth || strcmp(entry->format, "address") == 0);
}

static bool emit_line(TraceWriter *writer, const strata_tracer *tracer, FaultReader *faults,
                      const Task *task, Error *error) {
    const strata_trace_entry *entry = strata_tracer_entry(tracer, 0);
    if (is_better_in_words(writer, entry)) {
        emit_symbolized(writer);
        return true;
    }
    /* A sanitizer's first and last lines have a place in them, which is no frame of a stack. */
    if (!entry || str_contains(writer->line, "Sanitizer: ")) keep_heading(writer);
    for (size_t i = 0; (entry = strata_tracer_entry(tracer, i)); i++) {
        FaultedAccess fault;
        if (!fault_reader_describe(faults, entry, &fault, task, error)) return false;
        if (entry->label) {
            writer->line = str_of(entry->label);
            writer->headings[0] = (Str){0};
            writer->headings[1] = str_of(entry->heading);
        }
        emit_entry(writer, entry, &fault);
    }
    return true;
}

static bool emit_entries(TraceWriter *writer, strata_tracer *tracer, FaultReader *faults, Str log,
                         Error *error) {
    Task task = {.size = sizeof task, .cancel = writer->request->cancel};
    for (Str unread = log, line; take_line(writer, &log);) {
        /* The tracer counts lines, so it is given a frame's second one too. */
        while (unread.size > log.size && str_next_line(&unread, &line))
            if (!task_continue(&task, error) ||
                !strata_tracer_read_line_before(tracer, line.data, line.size, unread.data,
                                                unread.size, error) ||
                (line.data == writer->line.data &&
                 !emit_line(writer, tracer, faults, &task, error)))
                return false;
        if (writer->count > MAX_TRACE_ENTRIES)
            return FAIL(error, STRATA_OVER_LIMIT, "the text has more than %d addresses",
                        MAX_TRACE_ENTRIES);
    }
    return true;
}

/* The log's other libraries are opened afresh, since nothing watches them for changes. */
static bool emit_log(const ApiRequest *request, Str log, Buffer *out, Error *error) {
    const strata_input_options *given = request->watched->options;
    strata_symbolizer_options options = {sizeof options, .debug_folders = given->debug_folders,
                                         .copy_files = given->copy_files};
    strata_symbolizer *others = strata_symbolizer_create(&options, error);
    strata_tracer *tracer =
        others ? input_create_tracer(request->snapshot->input, others, error) : NULL;
    FaultReader faults = {given, .given = request->snapshot->input};
    TraceWriter writer = {request, others, .out = out};
    bool written = tracer && emit_entries(&writer, tracer, &faults, log, error);
    fault_reader_deinit(&faults);
    strata_tracer_destroy(tracer);
    strata_symbolizer_destroy(others);
    return written;
}

/* Writes the entries for a pasted text. If the input is a binary, a lone address is taken as that
 * very instruction; in a stack trace, addresses are return addresses. */
static bool emit_text(const ApiRequest *request, Str text, Buffer *out, Error *error) {
    uint64_t address;
    if (!snapshot_is_binary(request->snapshot) || !str_to_address(text, &address))
        return emit_log(request, text, out, error);
    strata_frame frames[STRATA_MAX_FRAMES];
    strata_trace_entry entry = {.frames = frames};
    entry.depth = input_symbolize(request->snapshot->input, address, frames, COUNT_OF(frames));
    if (strcmp(frames[0].function, STRATA_UNKNOWN) == 0)
        entry = (strata_trace_entry){.problem = "no function of the input has this address"};
    emit_entry(&(TraceWriter){request, .out = out, .line = text}, &entry, &(FaultedAccess){0});
    return true;
}

static bool reply_with_frames(const ApiRequest *request, Str text, Error *error) {
    Buffer out = {0};
    json_open(&out, NULL, '[');
    bool written = emit_text(request, text, &out, error);
    buffer_char(&out, ']');
    return api_reply_gathered(request, written, &out, error);
}

bool api_trace(const ApiRequest *request, Error *error) {
    Buffer log = {0};
    bool replied = exchange_read_body(request->exchange, &log, error) &&
                   text_check_encoding(buffer_view(&log), "the pasted text", error) &&
                   reply_with_frames(request, str_skip_bom(buffer_view(&log)), error);
    buffer_deinit(&log);
    return replied;
}
