/* The parsers on the way from an address to source. */
#include "object/stubs.h"
#include "symbolize/details.h"
#include "symbolize/index/index.h"
#include "target.h"

#include <limits.h>
#include <stdio.h>
#include <strata/inspect.h>
#include <strata/profile.h>
#include <strata/trace.h>

#define MOST_REQUESTS 64

static void add_frames(Run *run, const strata_frame *frames, size_t depth) {
    for (const strata_frame *frame = frames; frame < frames + depth; frame++) {
        digest_add_str(&run->output, str_of(frame->function));
        digest_add_str(&run->output, str_of(frame->file));
        digest_add_str(&run->output, str_of(frame->function_file));
        digest_add_number(&run->output, frame->line);
    }
}

/* Spread over each code section. */
static size_t choose_requests(const Module *module, strata_request requests[MOST_REQUESTS]) {
    const ObjectFile *file = module_binary(module);
    size_t count = 0;
    for (size_t i = 0; i < file->section_count; i++) {
        const ObjectSection *section = &file->sections[i];
        for (uint64_t part = 0; section->is_code && part < 16 && count < MOST_REQUESTS; part++)
            requests[count++] =
                module_request_for(module, section->address + section->size / 16 * part);
    }
    return count;
}

static void check_stretch(void *context, unsigned worker, uint64_t start, uint64_t end,
                          const Place *place) {
    (void)context, (void)worker;
    if (start >= end || (place->file && !*place->file)) abort();
}

static void look_up_variables(Run *run, Module *module) {
    const SymbolMap *code = module_symbols(module, SYMBOLS_OF_CODE);
    const SymbolMap *data = module_symbols(module, SYMBOLS_OF_DATA);
    Variables locals = {0};
    for (size_t i = 0; i < MIN(code->count, 4); i++)
        if (!module_locals_at(module, code->symbols[i].address, &locals)) run->out_of_memory = true;
    array_deinit(&locals);
    if (data->count) module_stored_at(module, data->symbols[0].address);
    if (code->count == 0) return;
    module_declares_noreturn(module, code->symbols[0].address, STR("abort"));
    Arena arena = {0};
    module_unit_path(module, code->symbols[0].address, &arena);
    run->out_of_memory |= arena.failed;
    arena_deinit(&arena);
}

static void find_stubs(Run *run, const Module *module) {
    ImportStubs stubs = {0};
    if (!object_find_stubs(module_binary(module), &stubs)) run->out_of_memory = true;
    array_deinit(&stubs);
}

static void look_up_everything(Run *run, strata_symbolizer *symbolizer, Module *module) {
    strata_request requests[MOST_REQUESTS];
    size_t count = choose_requests(module, requests);
    strata_batch *batch = strata_symbolize_batch(symbolizer, requests, count, NULL, &run->error);
    run_check(run, batch);
    strata_frame frames[STRATA_MAX_FRAMES];
    for (size_t i = 0; batch && i < count; i++)
        add_frames(run, frames, strata_batch_frames(batch, i, frames, COUNT_OF(frames)));
    strata_batch_destroy(batch);
    look_up_variables(run, module);
    find_stubs(run, module);
    run_check(run, module_walk(module, &(ModuleWalker){.visit = check_stretch}, NULL, &run->error));
}

/* Listings name their operands, which reads types, locations and call frames. */
static void show_everything(Run *run, const char *path) {
    strata_input *input = strata_input_create(path, NULL, &run->task, &run->error);
    if (!run_check(run, input)) return;
    strata_listing *listing = strata_input_view(input, NULL, NULL, &run->task, &run->error);
    run_check(run, listing);
    for (uint32_t i = 0; listing && i < strata_listing_line_count(listing); i++) {
        const strata_access *access = strata_listing_access(listing, i);
        const strata_variable *variable = strata_listing_variable(listing, i, 0);
        if (access) digest_add_str(&run->output, str_of(access->text));
        if (variable) digest_add_str(&run->output, str_of(variable->name));
    }
    strata_listing_destroy(listing);
    strata_input_destroy(input);
}

static void feed_object_file(Run *run, bool shows_stripped_code) {
    char path[256];
    strata_symbolizer *symbolizer = run_begin_symbolizing(run);
    if (!symbolizer) return;
    symbolizer_expect_locals(symbolizer);
    Module *module = symbolizer_module(symbolizer, run_save(run, "binary", path), &run->error);
    if (run_check(run, module)) look_up_everything(run, symbolizer, module);
    if (module && (shows_stripped_code || module_has_debug_info(module)))
        show_everything(run, path);
    run_end_symbolizing(run, symbolizer);
}

void feed_binary(Run *run) {
    feed_object_file(run, false);
}

/* Most of a PE or Mach-O file's tables are read only for its disassembly. */
void feed_image(Run *run) {
    feed_object_file(run, true);
}

static void ask_index(Run *run, SavedIndex *index) {
    Str starts = index->parts[PART_STARTS];
    for (size_t at = 0; at + sizeof(uint64_t) <= MIN(starts.size, 256); at += sizeof(uint64_t)) {
        uint64_t start;
        memcpy(&start, starts.data + at, sizeof start);
        for (uint64_t step = 0; step < 200; step += 37) {
            IndexRow row;
            Scope scopes[STRATA_MAX_FRAMES];
            Place place;
            if (!saved_index_find(index, start + step, &row, &(bool){false})) continue;
            if (!saved_index_place(index, &row, scopes, &place)) abort();
            strata_frame frames[STRATA_MAX_FRAMES];
            add_frames(run, frames, module_frames(NULL, &place, start, frames, COUNT_OF(frames)));
        }
    }
}

/* Every page is marked as checked, or no mutation would get past its checksum. */
void feed_index(Run *run) {
    IndexHeader header;
    if (run->input.size < sizeof header) return;
    memcpy(&header, run->input.data, sizeof header);
    SavedIndex index = {.body = str_skip(run->input, sizeof header)};
    for (size_t i = 0, start = 0; i < PART_COUNT; start = header.part_ends[i++])
        index.parts[i] = str_skip(str_take(index.body, header.part_ends[i]), start);
    size_t page_count = index.body.size / INDEX_PAGE_SIZE + 1;
    index.page_is_sound = malloc(page_count * sizeof *index.page_is_sound);
    run->out_of_memory = !index.page_is_sound;
    if (!index.page_is_sound) return;
    for (size_t i = 0; i < page_count; i++) index.page_is_sound[i] = true;
    ask_index(run, &index);
    saved_index_deinit(&index);
}

/* The log may name any file, so the root that it sees is the folder of seeds for `binary`. The
 * library there is also given, for the addresses that name no file. */
void feed_trace(Run *run) {
    strata_symbolizer *symbolizer = run_begin_symbolizing(run);
    if (!symbolizer) return;
    const char *root = getenv("STRATA_FUZZ_ROOT");
    char library[PATH_MAX];
    snprintf(library, sizeof library, "%s/library.so", root ? root : ".");
    const char *binaries[] = {root ? library : NULL, NULL};
    strata_tracer_options options = {sizeof options, binaries, .sysroot = root};
    strata_tracer *tracer = strata_tracer_create(symbolizer, &options, &run->error);
    run_check(run, tracer);
    Str line;
    for (Str rest = run->input; tracer && str_next_line(&rest, &line);) {
        if (!run_check(run, strata_tracer_read_line_before(tracer, line.data, line.size, rest.data,
                                                           rest.size, &run->error)))
            break;
        const strata_trace_entry *entry;
        for (size_t i = 0; (entry = strata_tracer_entry(tracer, i)); i++) {
            add_frames(run, entry->frames, entry->depth);
            if (entry->problem) run_hear(run, entry->problem);
        }
    }
    strata_tracer_destroy(tracer);
    run_end_symbolizing(run, symbolizer);
}

void feed_profile(Run *run) {
    /* A recording would be perf's to parse. */
    if (str_starts_with(run->input, "PERFILE") || str_starts_with(run->input, "2ELIFREP")) return;
    char path[256];
    strata_profile *profile =
        strata_profile_create(run_save(run, "profile", path), NULL, &run->task, &run->error);
    if (!run_check(run, profile)) return;
    const strata_hot_function *function;
    for (uint32_t i = 0; (function = strata_profile_function(profile, i)); i++)
        digest_add_str(&run->output, str_of(function->name));
    strata_profile_destroy(profile);
}
