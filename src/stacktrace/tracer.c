/* Reads a log a line at a time: cleans the line, finds its frames, and looks each one up. */
#include "stacktrace/tracer.h"

#include "base/text/source.h"
#include "stacktrace/clean.h"
#include "stacktrace/formats.h"
#include "stacktrace/formats/ips.h"
#include "stacktrace/headings.h"
#include "stacktrace/look_ahead.h"
#include "stacktrace/source_map.h"
#include "symbolize/warnings.h"

struct strata_tracer {
    FrameResolver resolver;
    SourceMap source_map;
    LogHeadings headings;
    LookAhead ahead;
    IpsReport ips;
    uint64_t line_number;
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
    resolver_deinit(&tracer->resolver);
    ips_report_deinit(&tracer->ips);
    buffer_deinit(&tracer->ahead.scratch);
    buffer_deinit(&tracer->clean);
    array_deinit(&tracer->entries);
    arena_deinit(&tracer->arena);
    free(tracer);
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

static Warnings *warnings_of(strata_tracer *tracer) {
    return symbolizer_warning_list(tracer->resolver.finder.symbolizer);
}

static void add_entry(strata_tracer *tracer, strata_trace_entry entry) {
    tracer->arena.failed |= !array_push(&tracer->entries, entry);
}

static void add_entries(strata_tracer *tracer, const LoggedFrame *logged,
                        strata_trace_entry entry) {
    ResolvedFrame resolved = resolve_frame(&tracer->resolver, logged, &tracer->arena);
    entry.format = log_format_name(logged->format);
    entry.problem = resolved.found.problem;
    entry.is_ambiguous = resolved.count > 1 || resolved.is_uncertain;
    entry.is_interrupted = resolved.is_interrupted;
    if (entry.label && !resolved.count && !entry.problem)
        entry.problem = "a frame is in no image that the report lists";
    if (entry.problem) add_entry(tracer, entry);
    if (resolved.has_more)
        warnings_add(warnings_of(tracer),
                     "%.*s: more than %d functions fit the log, and the rest are left out",
                     STR_ARG(logged->symbol), MAX_NAMESAKES);
    for (size_t i = 0; i < resolved.count; i++) {
        look_up(tracer, resolved.found.module, resolved.addresses[i], &entry);
        add_entry(tracer, entry);
    }
}

static void read_clean_line(strata_tracer *tracer, Str line) {
    ModuleNote note;
    if (find_module_note(line, &note)) finder_note(&tracer->resolver.finder, note);
    headings_read(&tracer->headings, line);
    FrameScanner scanner = {.line = line};
    LoggedFrame logged;
    for (size_t count = 0; frame_scanner_next(&scanner, &logged); count++) {
        if (count == STRATA_MAX_TRACE_ENTRIES) {
            warnings_add(warnings_of(tracer), "only the first %d addresses of a line are looked up",
                         STRATA_MAX_TRACE_ENTRIES);
            return;
        }
        if (!headings_apply(&tracer->headings, &logged)) continue;
        look_ahead_for(&tracer->ahead, &logged, &tracer->resolver);
        Str before = str_between(line.data, logged.text.data);
        add_entries(tracer, &logged, (strata_trace_entry){.column = text_width(before)});
    }
}

static void read_text_line(strata_tracer *tracer, Str text, Str following) {
    LookAhead *ahead = &tracer->ahead;
    if (drop_last(&text, "\n")) drop_last(&text, "\r");
    clean_log_line(text, &tracer->clean);
    buffer_char(&tracer->clean, '\n');
    ahead->cleaned = buffer_view(&tracer->clean);
    ahead->following = following;
    while (str_next_line(&ahead->cleaned, &ahead->line)) {
        ahead->line_number++;
        read_clean_line(tracer, ahead->line);
    }
}

/* Returns whether the line is part of an .ips report. */
static bool read_ips_line(strata_tracer *tracer, Str text, Str following) {
    IpsReport *report = &tracer->ips;
    const char *problem = ips_report_read(report, text, tracer->line_number, following);
    if (problem)
        add_entry(tracer, (strata_trace_entry){log_format_name(LOG_APPLE), .problem = problem});
    tracer->arena.failed |= report->arena.failed;
    for (size_t i = 0; tracer->line_number == report->last_line && i < report->frames.count; i++) {
        const IpsFrame *frame = &report->frames.items[i];
        add_entries(tracer, &frame->logged,
                    (strata_trace_entry){.heading = frame->heading, .label = frame->label});
    }
    return tracer->line_number <= report->last_line;
}

bool strata_tracer_read_line_before(strata_tracer *tracer, const char *text, size_t size,
                                    const char *following, size_t following_size,
                                    strata_error *error) {
    tracer->entries.count = 0;
    tracer->clean.size = 0;
    tracer->line_number++;
    arena_deinit(&tracer->arena);
    Str line = size > STRATA_MAX_TRACE_LINE ? (Str){0} : (Str){text, size};
    if (size > STRATA_MAX_TRACE_LINE)
        warnings_add(warnings_of(tracer), "lines longer than 64 KiB are not searched for frames");
    Str later = str_take((Str){following, following_size}, STRATA_MAX_TRACE_FOLLOWING);
    if (!read_ips_line(tracer, line, later)) read_text_line(tracer, line, later);
    if (!tracer->clean.failed && !tracer->arena.failed && !tracer->resolver.finder.arena.failed)
        return true;
    tracer->entries.count = 0;
    return FAIL_NO_MEMORY(error);
}

bool strata_tracer_read_line(strata_tracer *tracer, const char *text, size_t size,
                             strata_error *error) {
    return strata_tracer_read_line_before(tracer, text, size, NULL, 0, error);
}

bool strata_trace_starts_report(const char *text, size_t size) {
    return has_report_start((Str){text, size});
}

const strata_trace_entry *strata_tracer_entry(const strata_tracer *tracer, size_t index) {
    return index < tracer->entries.count ? &tracer->entries.items[index] : NULL;
}
