/* Reads a log a line at a time: strips escape sequences, finds the frames, and looks each one
 * up. */
#include "stacktrace/tracer.h"

#include "base/source.h"
#include "base/text.h"
#include "stacktrace/resolver.h"
#include "stacktrace/source_map.h"

struct strata_tracer {
    FrameResolver resolver;
    SourceMap source_map;
    /* Of the last line. */
    Buffer clean;
    ARRAY(strata_trace_entry) entries;
    Arena arena;
};

strata_tracer *strata_tracer_create(strata_symbolizer *symbolizer,
                                    const strata_tracer_options *options, strata_error *error) {
    strata_tracer_options settings;
    copy_sized_struct(&settings, sizeof settings, options);
    strata_tracer *tracer = calloc(1, sizeof *tracer);
    if (!tracer) {
        error_set_no_memory(error);
        return NULL;
    }
    ModuleFinder *finder = &tracer->resolver.finder;
    if (finder_init(finder, symbolizer, &settings, error) &&
        source_map_init(&tracer->source_map, settings.source_maps, &finder->arena, error))
        return tracer;
    strata_tracer_destroy(tracer);
    return NULL;
}

bool tracer_add_binary(strata_tracer *tracer, Module *module, Error *error) {
    return array_push(&tracer->resolver.finder.binaries, module) || FAIL_NO_MEMORY(error);
}

void strata_tracer_destroy(strata_tracer *tracer) {
    if (!tracer) return;
    finder_deinit(&tracer->resolver.finder);
    buffer_deinit(&tracer->clean);
    array_deinit(&tracer->entries);
    arena_deinit(&tracer->arena);
    free(tracer);
}

/* Leaves the text that a terminal would show. rsyslog and JSON loggers put a whole trace on one
 * line, with its newlines escaped: those become newlines again. */
static void clean_line(Str text, Buffer *out) {
    static const bool may_be_special[256] = {
        [0 ... ' ' - 1] = true, ['#'] = true, ['\\'] = true, [0xc2] = true};
    for (text = str_skip_bom(text); text.size;) {
        size_t plain = 0;
        while (plain < text.size && !may_be_special[(uint8_t)text.data[plain]]) plain++;
        buffer_bytes(out, text.data, plain);
        text = str_skip(text, plain);
        if (str_consume(&text, "\033[") || str_consume(&text, "#033[") ||
            str_consume(&text, "\\u001b["))
            text = text_skip_control_sequence(text);
        else if (str_consume(&text, "\033(B")) continue; /* part of `tput sgr0` */
        else if (str_consume(&text, "#012") || str_consume(&text, "\\n") ||
                 str_consume(&text, "\r"))
            buffer_char(out, '\n');
        else if (str_consume(&text, "\t"))
            buffer_repeat(out, ' ', TAB_WIDTH - out->size % TAB_WIDTH);
        else if (str_consume(&text, "\u00a0")) buffer_char(out, ' ');
        else if (text.size) {
            if (*text.data) buffer_char(out, *text.data);
            text = str_skip(text, 1);
        }
    }
}

/* 0 when memory runs out. */
static size_t find_frames(strata_symbolizer *symbolizer, const strata_request *request,
                          strata_frame frames[STRATA_MAX_FRAMES]) {
    if (!request->section)
        return strata_symbolize(symbolizer, request->library, request->address, frames,
                                STRATA_MAX_FRAMES);
    /* Only a batch takes the section that an address in a kernel module needs. */
    strata_batch *batch = strata_symbolize_batch(symbolizer, request, 1, NULL, NULL);
    size_t depth = batch ? strata_batch_frames(batch, 0, frames, STRATA_MAX_FRAMES) : 0;
    strata_batch_destroy(batch);
    return depth;
}

static void look_up(strata_tracer *tracer, const Module *module, uint64_t address,
                    strata_trace_entry *entry) {
    strata_request request = module_request_for(module, address);
    strata_frame frames[STRATA_MAX_FRAMES];
    entry->depth = find_frames(module_symbolizer(module), &request, frames);
    for (strata_frame *frame = frames; frame < frames + entry->depth; frame++) {
        frame->file = source_map_apply(&tracer->source_map, frame->file, &tracer->arena);
        frame->function_file =
            source_map_apply(&tracer->source_map, frame->function_file, &tracer->arena);
    }
    entry->frames = arena_copy(&tracer->arena, frames, entry->depth);
    tracer->arena.failed |= entry->depth == 0;
}

static void add_entries(strata_tracer *tracer, const LoggedFrame *logged,
                        strata_trace_entry entry) {
    ResolvedFrame resolution = resolve_frame(&tracer->resolver, logged, &tracer->arena);
    entry.problem = resolution.problem;
    entry.is_ambiguous = resolution.count > 1;
    entry.is_interrupted = resolution.is_interrupted;
    if (entry.problem) tracer->arena.failed |= !array_push(&tracer->entries, entry);
    for (size_t i = 0; i < resolution.count; i++) {
        look_up(tracer, resolution.module, resolution.addresses[i], &entry);
        tracer->arena.failed |= !array_push(&tracer->entries, entry);
    }
}

static bool read_format(strata_tracer *tracer, const TraceFormat *format, Str line) {
    size_t from = 0;
    size_t count = 0;
    for (LoggedFrame logged; count < STRATA_MAX_TRACE_ENTRIES && format->find(line, from, &logged);
         count++) {
        Str before = str_between(line.data, logged.text.data);
        add_entries(tracer, &logged,
                    (strata_trace_entry){format->name, .column = text_width(before)});
        from = before.size + logged.text.size;
    }
    return count != 0;
}

bool strata_tracer_read_line(strata_tracer *tracer, const char *text, size_t size,
                             strata_error *error) {
    tracer->entries.count = 0;
    tracer->clean.size = 0;
    arena_deinit(&tracer->arena);
    if (size > STRATA_MAX_TRACE_LINE) return true;
    clean_line((Str){text, size}, &tracer->clean);
    ModuleFinder *finder = &tracer->resolver.finder;
    for (Str rest = buffer_view(&tracer->clean), line; str_next_line(&rest, &line);) {
        ModuleNote note;
        if (find_module_note(line, &note)) finder_note(finder, note);
        const TraceFormat *format = trace_formats;
        while (format->name && !read_format(tracer, format, line)) format++;
    }
    if (!tracer->clean.failed && !tracer->arena.failed && !finder->arena.failed) return true;
    tracer->entries.count = 0;
    return FAIL_NO_MEMORY(error);
}

const strata_trace_entry *strata_tracer_entry(const strata_tracer *tracer, size_t index) {
    return index < tracer->entries.count ? &tracer->entries.items[index] : NULL;
}
