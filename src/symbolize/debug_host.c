#include "symbolize/debug_host.h"

#include "object/pdb.h"
#include "symbolize/internal.h"

typedef struct HostedFile {
    DebugFile base;
    const ObjectFile *object;
    ObjectFile *owned; /* the same, if it is ours to close */
    ARRAY(SectionContent) contents;
    struct HostedFile *next;
} HostedFile;

static Warnings *warnings_of(const Module *module) {
    return &module->symbolizer->warnings;
}

static HostedFile *host_file(Module *module, const ObjectFile *object) {
    HostedFile *file = calloc(1, sizeof *file);
    if (!file) {
        warnings_add_no_memory(warnings_of(module), object->path);
        return NULL;
    }
    file->base = (DebugFile){object->path, object->big_endian, object_pdb(object)};
    file->object = object;
    file->next = atomic_exchange(&module->debug_info.files, file);
    return file;
}

/* Takes over `object`, which may be NULL. */
static DebugFile *adopt_file(Module *module, ObjectFile *object) {
    HostedFile *file = object ? host_file(module, object) : NULL;
    if (file) file->owned = object;
    else object_file_destroy(object);
    return file ? &file->base : NULL;
}

void module_debug_info_deinit(ModuleDebugInfo *debug_info) {
    for (HostedFile *file = debug_info->files, *next; file; file = next) {
        next = file->next;
        for (size_t i = 0; i < file->contents.count; i++)
            section_content_deinit(&file->contents.items[i]);
        array_deinit(&file->contents);
        object_file_destroy(file->owned);
        free(file);
    }
}

static bool fetch_range(void *source, const uint8_t *start, uint64_t size) {
    return inflater_fetch(source, (uint64_t)(start - inflater_content(source)), size);
}

static void keep_resume_points(const Module *module, const ObjectFile *file, const char *section,
                               Inflater *inflater) {
    if (module->symbolizer->options.no_resume_points) return;
    Digest key = debug_file_key(file);
    digest_add_str(&key, str_of(section));
    inflater_use_cache(inflater, &module->symbolizer->cache, key);
}

static DebugSection load_section(void *context, DebugFile *debug_file, const char *name,
                                 bool is_read_by_unit) {
    HostedFile *file = (HostedFile *)debug_file;
    if (!array_reserve(&file->contents, 1)) {
        warnings_add_no_memory(warnings_of(context), debug_file->path);
        return (DebugSection){0};
    }
    SectionContent *content = &file->contents.items[file->contents.count++];
    Error error = {0};
    if (!section_content_init(content, file->object, name, !is_read_by_unit, &error))
        warnings_add_error(warnings_of(context), error.status, error.message);
    strata_error_clear(&error);
    if (content->inflater) keep_resume_points(context, file->object, name, content->inflater);
    return (DebugSection){content->data, content->size, content->inflater ? fetch_range : NULL,
                          content->inflater};
}

static DebugFile *open_supplement(void *context) {
    Module *module = context;
    const DebugSearch *search = &module->symbolizer->search;
    return adopt_file(module, object_find_supplement(module_debug_file(module), search));
}

static DebugFile *open_package(void *context) {
    Module *module = context;
    const DebugSearch *search = &module->symbolizer->search;
    return adopt_file(module,
                      object_find_package(module->binary, module_debug_file(module), search));
}

typedef struct {
    Module *module;
    DebugFileCheck *check;
    void *check_context;
} SplitFileOffer;

static bool offer_split_file(void *context, ObjectFile *object) {
    const SplitFileOffer *offer = context;
    /* Kept even if refused, since the reader's caches may point into it. */
    DebugFile *file = adopt_file(offer->module, object);
    if (!file) return false;
    if (offer->check(offer->check_context, file)) return true;
    warnings_add(warnings_of(offer->module),
                 "%s: refused: it is from another build than %s (its unit's ID differs)",
                 file->path, offer->module->path);
    return false;
}

static bool open_split(void *context, const char *folder, const char *name, DebugFileCheck *check,
                       void *check_context) {
    Module *module = context;
    SplitFileOffer offer = {module, check, check_context};
    if (object_offer_split_files(module->binary, module_debug_file(module), folder, name,
                                 &module->symbolizer->search, offer_split_file, &offer))
        return true;
    warnings_add(warnings_of(module), "%s: its split debug file %s was not found", module->path,
                 name);
    return false;
}

static void warn(void *context, strata_status status, const char *message) {
    warnings_add_error(warnings_of(context), status, message);
}

/* Whether [0, end) is real code, and not code that the linker discarded. Real code starts with a
 * symbol and ends where one does; discarded code does so only by chance. */
static bool is_code_from_zero(void *context, uint64_t end) {
    const SymbolMap *symbols = module_symbols(context, SYMBOLS_OF_CODE);
    if (symbols->count == 0) return true;
    const Symbol *last = symbol_map_find(symbols, end - 1);
    return symbol_map_find(symbols, 0) && last &&
           (last->size == 0 || last->address + last->size == end);
}

DebugInfo *module_debug_info(Module *module, DebugParser *parser) {
    ModuleDebugInfo *own = &module->debug_info;
    if (!module->debug_format) return NULL;
    if (once_begin(&own->once)) {
        own->host = (DebugHost){.context = module,
                                .warn = warn,
                                .expects_locals = module->symbolizer->expects_locals,
                                .code = module->code,
                                .is_code_from_zero = is_code_from_zero,
                                .load_section = load_section,
                                .open_supplement = open_supplement,
                                .open_package = open_package,
                                .open_split = open_split};
        HostedFile *file = host_file(module, module_debug_file(module));
        if (file)
            own->info = debug_info_open(module->debug_format, &own->host, &file->base, parser);
        once_end(&own->once);
    }
    return own->info;
}

uint64_t prefetch_expect_unit(const DebugInfo *info, UnitId unit) {
    SectionRange range = debug_info_unit_range(info, unit);
    if (!range.size || !range.section->source) return 0;
    inflater_expect(range.section->source, range.offset, range.size);
    return range.offset + range.size;
}

bool prefetch_plan(const DebugInfo *info, uint64_t reach, Prefetches *jobs) {
    SectionRange ranges[MAX_NEEDED_RANGES];
    size_t count = reach ? debug_info_needed_ranges(info, reach, ranges) : 0;
    for (size_t i = 0; i < count; i++) {
        Prefetch job = {ranges[i].section->source, ranges[i].offset + ranges[i].size};
        /* Where an earlier look-up left resume points, each parser inflates what it needs. */
        if (!job.inflater || inflater_is_near(job.inflater, job.size)) continue;
        if (!array_push(jobs, job)) return false;
    }
    return true;
}
