/* The members are those of Apple's "Interpreting the JSON format of a crash report". */
#include "stacktrace/formats/ips.h"

#include "base/buffer.h"
#include "base/text/path.h"

#include <inttypes.h>
#include <jansson.h>
#include <strata/trace.h>

void ips_report_deinit(IpsReport *report) {
    array_deinit(&report->frames);
    arena_deinit(&report->arena);
    *report = (IpsReport){0};
}

static Str kept_member(IpsReport *report, const json_t *object, const char *key) {
    return arena_str(&report->arena, str_of(json_string_value(json_object_get(object, key))));
}

/* Registers' values pass 2^63, so every number was read as a real. These are far below 2^53. */
static bool read_count(const json_t *object, const char *key, uint64_t *count) {
    const json_t *member = json_object_get(object, key);
    double value = json_number_value(member);
    if (!json_is_number(member) || value < 0 || value >= 0x1p53) return false;
    *count = (uint64_t)value;
    return true;
}

static void add_stack(IpsReport *report, const json_t *images, const json_t *frames,
                      const char *heading, FrameKind first) {
    for (size_t i = 0; i < json_array_size(frames); i++) {
        const json_t *frame = json_array_get(frames, i);
        LoggedFrame logged = {LOG_APPLE, .addressing = FROM_LOAD_START,
                              .kind = heading ? first : FRAME_RETURN};
        uint64_t index;
        /* A call that was inlined repeats the address of the frame after it. */
        if (json_is_true(json_object_get(frame, "inline"))) continue;
        if (!read_count(frame, "imageIndex", &index) ||
            !read_count(frame, "imageOffset", &logged.offset))
            continue;
        const json_t *image = json_array_get(images, index);
        logged.module.path = kept_member(report, image, "path");
        if (!logged.module.path.size) logged.module.path = kept_member(report, image, "name");
        logged.module.build.digits = kept_member(report, image, "uuid");
        Str name = logged.module.path.size ? path_name(logged.module.path) : STR("???");
        Str symbol = str_of(json_string_value(json_object_get(frame, "symbol")));
        const char *label =
            arena_printf(&report->arena, "%-3zu %.*s + 0x%" PRIx64 "%s%.*s", i, STR_ARG(name),
                         logged.offset, symbol.size ? "  " : "", STR_ARG(symbol));
        report->arena.failed |= !array_push(&report->frames, (IpsFrame){logged, heading, label});
        heading = NULL;
    }
}

static void add_threads(IpsReport *report, const json_t *document) {
    const json_t *images = json_object_get(document, "usedImages");
    add_stack(report, images, json_object_get(document, "lastExceptionBacktrace"),
              "Last Exception Backtrace:", FRAME_RETURN);
    const json_t *threads = json_object_get(document, "threads");
    for (size_t i = 0; i < json_array_size(threads); i++) {
        const json_t *thread = json_array_get(threads, i);
        bool has_crashed = json_is_true(json_object_get(thread, "triggered"));
        const char *heading =
            arena_printf(&report->arena, "Thread %zu%s:", i, has_crashed ? " Crashed" : "");
        add_stack(report, images, json_object_get(thread, "frames"), heading, FRAME_INTERRUPTED);
    }
}

static const char *read_document(IpsReport *report, Str text, uint64_t first_line) {
    json_error_t problem;
    json_t *document = json_loadb(text.data, text.size,
                                  JSON_DISABLE_EOF_CHECK | JSON_DECODE_INT_AS_REAL, &problem);
    if (!document) {
        report->arena.failed |= json_error_code(&problem) == json_error_out_of_memory;
        if (problem.position >= (int)STRATA_MAX_TRACE_FOLLOWING)
            return "the .ips report is larger than the limit of 4 MiB";
        return arena_printf(&report->arena, "the .ips report can't be read: line %" PRIu64 ": %s",
                            first_line + (uint64_t)MAX(problem.line, 1) - 1, problem.text);
    }
    report->last_line = first_line;
    for (int i = 0; i < problem.position; i++) report->last_line += text.data[i] == '\n';
    add_threads(report, document);
    json_decref(document);
    return NULL;
}

const char *ips_report_read(IpsReport *report, Str line, uint64_t number, Str following) {
    line = str_trim(str_skip_bom(line));
    if (number <= report->last_line || !str_starts_with(line, "{")) return NULL;
    bool is_whole = str_contains(line, "\"usedImages\"");
    bool is_header = !is_whole && str_contains(line, "\"bug_type\"") &&
                     str_starts_with(str_trim_left(following), "{");
    /* People paste the document without its header. */
    bool is_start = number == 1 && line.size == 1 && str_contains(following, "\"usedImages\"");
    if (!is_whole && !is_header && !is_start) return NULL;
    ips_report_deinit(report);
    if (!is_start) return read_document(report, is_whole ? line : following, number + is_header);
    Buffer text = {0};
    buffer_puts(&text, "{\n");
    buffer_str(&text, following);
    report->arena.failed |= text.failed;
    const char *problem = text.failed ? NULL : read_document(report, buffer_view(&text), number);
    buffer_deinit(&text);
    return problem;
}
