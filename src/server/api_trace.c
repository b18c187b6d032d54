/* /api/trace: the frames of a pasted stack trace, each with the target that shows its code. */
#include "base/file.h"
#include "base/text.h"
#include "inspect/fault.h"
#include "inspect/trace.h"
#include "names/demangle.h"
#include "server/api.h"

#include <inttypes.h>

#define MAX_TRACE_ENTRIES 10000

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

static void emit_readable_name(const char *linkage_name, Buffer *out) {
    Buffer name = {0};
    demangle(&name, str_of(linkage_name), DEMANGLE_FULL);
    json_put_str(out, "function", buffer_view(&name));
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

/* `others` has the modules that are not the input. It may be NULL if there are none. */
static void emit_entry(const ApiRequest *request, strata_symbolizer *others, Str line,
                       const strata_trace_entry *entry, const FaultedAccess *fault, Buffer *out) {
    Buffer identity = {0};
    if (entry->depth)
        input_append_frame_identity(request->snapshot->input, others, entry->frames, &identity);
    json_open(out, NULL, '{');
    json_put_str(out, "text", str_take(str_trim(line), KIB));
    json_put_text(out, "problem", entry->problem);
    fault_write_json(fault, out);
    json_open(out, "frames", '[');
    for (size_t i = 0; i < entry->depth; i++)
        emit_frame(request, &entry->frames[i], buffer_view(&identity), out);
    buffer_puts(out, "]}");
    out->failed |= identity.failed;
    buffer_deinit(&identity);
}

static bool emit_entries(const ApiRequest *request, strata_symbolizer *others,
                         strata_tracer *tracer, FaultReader *faults, Str log, Buffer *out,
                         Error *error) {
    Task task = {.size = sizeof task, .cancel = request->cancel};
    size_t count = 0;
    for (Str line; str_next_line(&log, &line);) {
        if (!task_continue(&task, error) ||
            !strata_tracer_read_line(tracer, line.data, line.size, error))
            return false;
        const strata_trace_entry *entry;
        for (size_t i = 0; (entry = strata_tracer_entry(tracer, i)); i++, count++) {
            FaultedAccess fault;
            if (!fault_reader_describe(faults, entry, &fault, &task, error)) return false;
            emit_entry(request, others, line, entry, &fault, out);
        }
        if (count > MAX_TRACE_ENTRIES)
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
    bool written = tracer && emit_entries(request, others, tracer, &faults, log, out, error);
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
    emit_entry(request, NULL, text, &entry, &(FaultedAccess){0}, out);
    return true;
}

static bool reply_with_frames(const ApiRequest *request, Str text, Error *error) {
    Buffer out = {0};
    json_open(&out, NULL, '[');
    bool written = emit_text(request, text, &out, error);
    buffer_char(&out, ']');
    if (!written) buffer_deinit(&out);
    return written && exchange_reply_json(request->exchange, &out, error);
}

bool api_trace(const ApiRequest *request, Error *error) {
    Buffer log = {0};
    bool replied = exchange_read_body(request->exchange, &log, error) &&
                   text_check_encoding(buffer_view(&log), "the pasted text", error) &&
                   reply_with_frames(request, str_skip_bom(buffer_view(&log)), error);
    buffer_deinit(&log);
    return replied;
}
