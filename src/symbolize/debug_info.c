#include "symbolize/internal.h"

#include <stdio.h>

static bool fetch_range(void *source, const uint8_t *start, uint64_t size) {
    return inflater_fetch(source, (uint64_t)(start - inflater_content(source)), size);
}

static void load_section(DebugInfo *info, LoadedImage *loaded, const ObjectFile *file,
                         DwarfSectionId id, bool is_split) {
    if ((id == DEBUG_LOC || id == DEBUG_LOCLISTS) && !info->module->symbolizer->expects_locals)
        return;
    char name[32];
    snprintf(name, sizeof name, "%s%s", dwarf_section_names[id],
             is_split && id != DEBUG_CU_INDEX ? ".dwo" : "");
    SectionContent *content = &loaded->contents[id];
    Error error = {0};
    /* Units are read one by one, so those passed over can go. The other sections are much smaller,
     * and one unit refers all over them. */
    if (!section_content_init(content, file, name, id != DEBUG_INFO, &error))
        warnings_add(&info->module->symbolizer->warnings, "%s", error.message);
    strata_error_clear(&error);
    loaded->image.sections[id] = (DwarfSection){
        content->data, content->size, content->inflater ? fetch_range : NULL, content->inflater};
}

static LoadedImage *load_image(DebugInfo *info, const ObjectFile *file, bool is_split) {
    LoadedImage *loaded = calloc(1, sizeof *loaded);
    if (!loaded) {
        warnings_add(&info->module->symbolizer->warnings, "%s: out of memory", file->path);
        return NULL;
    }
    loaded->image.path = file->path;
    loaded->image.big_endian = file->big_endian;
    for (DwarfSectionId id = 0; id < DEBUG_SECTION_COUNT; id++)
        load_section(info, loaded, file, id, is_split);
    loaded->next = atomic_exchange(&info->all, loaded);
    return loaded;
}

/* Takes over `file`, which may be NULL. */
static LoadedImage *adopt_image(DebugInfo *info, ObjectFile *file, bool is_split) {
    LoadedImage *loaded = file ? load_image(info, file, is_split) : NULL;
    if (loaded) loaded->file = file;
    else object_file_destroy(file);
    return loaded;
}

void debug_info_deinit(DebugInfo *info) {
    for (LoadedImage *loaded = info->all, *next; loaded; loaded = next) {
        next = loaded->next;
        for (size_t i = 0; i < DEBUG_SECTION_COUNT; i++)
            section_content_deinit(&loaded->contents[i]);
        object_file_destroy(loaded->file);
        free(loaded);
    }
}

static const DwarfImage *open_supplement(void *context) {
    DebugInfo *info = context;
    const Module *module = info->module;
    if (once_begin(&info->supplement_once)) {
        ObjectFile *file =
            object_find_supplement(module_debug_file(module), &module->symbolizer->search);
        info->supplement = adopt_image(info, file, false);
        once_end(&info->supplement_once);
    }
    return info->supplement ? &info->supplement->image : NULL;
}

static const DwarfImage *open_package(void *context) {
    DebugInfo *info = context;
    const Module *module = info->module;
    if (once_begin(&info->package_once)) {
        ObjectFile *file = object_find_package(module->binary, module_debug_file(module),
                                               &module->symbolizer->search);
        info->package = adopt_image(info, file, true);
        once_end(&info->package_once);
    }
    return info->package ? &info->package->image : NULL;
}

typedef struct {
    DebugInfo *info;
    const char *name;
    SplitImageCheck *check;
    void *check_context;
} SplitOffer;

static bool offer_split_file(void *context, ObjectFile *file) {
    const SplitOffer *offer = context;
    const Module *module = offer->info->module;
    /* Kept even if refused, since the reader's caches may point into it. */
    LoadedImage *loaded = adopt_image(offer->info, file, true);
    if (!loaded) return false;
    if (offer->check(offer->check_context, &loaded->image)) {
        loaded->split_name = offer->name;
        offer->info->last_split = loaded;
        return true;
    }
    warnings_add(&module->symbolizer->warnings,
                 "%s: refused: it is from another build than %s (its unit's ID differs)",
                 file->path, module->path);
    return false;
}

static bool open_split(void *context, const char *folder, const char *name, SplitImageCheck *check,
                       void *check_context) {
    SplitOffer offer = {context, name, check, check_context};
    /* After link-time optimisation, many units name one file. */
    const LoadedImage *last = offer.info->last_split;
    if (last && strcmp(last->split_name, name) == 0 && check(check_context, &last->image))
        return true;
    const Module *module = offer.info->module;
    if (object_offer_split_files(module->binary, module_debug_file(module), folder, name,
                                 &module->symbolizer->search, offer_split_file, &offer))
        return true;
    warnings_add(&module->symbolizer->warnings, "%s: its split debug file %s was not found",
                 module->path, name);
    return false;
}

static void warn(void *context, const char *message) {
    const DebugInfo *info = context;
    warnings_add(&info->module->symbolizer->warnings, "%s", message);
}

/* Real code starts with a symbol and ends where one does; discarded code only by chance. */
static bool is_code_from_zero(void *context, uint64_t end) {
    const DebugInfo *info = context;
    const SymbolMap *symbols = module_symbols(info->module, SYMBOLS_OF_CODE);
    if (symbols->count == 0) return true;
    const Symbol *last = symbol_map_find(symbols, end - 1);
    return symbol_map_find(symbols, 0) && last &&
           (last->size == 0 || last->address + last->size == end);
}

Dwarf *debug_info_dwarf(DebugInfo *info, Workspace *workspace) {
    const Module *module = info->module;
    if (once_begin(&info->once)) {
        info->host = (DwarfHost){
            info, warn, module->code, is_code_from_zero, open_supplement, open_package, open_split};
        if (module_has_dwarf(module))
            info->main = load_image(info, module_debug_file(module), false);
        if (info->main) {
            dwarf_init(&info->dwarf, &info->main->image, &info->host);
            dwarf_read_listed_units(&info->dwarf, workspace);
        }
        once_end(&info->once);
    }
    return info->main ? &info->dwarf : NULL;
}

uint64_t debug_info_expect_unit(DebugInfo *info, UnitId unit) {
    const Dwarf *dwarf = &info->dwarf;
    Inflater *inflater = info->main->contents[DEBUG_INFO].inflater;
    if (!inflater || unit >= dwarf->run_count || once_is_done(&dwarf->runs[unit].once)) return 0;
    uint64_t end = dwarf_run_end(dwarf, unit);
    inflater_expect(inflater, dwarf->run_offsets[unit], end - dwarf->run_offsets[unit]);
    return end;
}

bool debug_info_plan(DebugInfo *info, uint64_t reach, Prefetches *jobs) {
    /* In the order that they are wanted. Linkers lay out all sections unit by unit, so those that
     * are read in pieces are wanted about as far, in proportion, as .debug_info is. */
    static const struct {
        DwarfSectionId id;
        bool in_pieces;
    } order[] = {{DEBUG_INFO, true},    {DEBUG_ABBREV, false}, {DEBUG_RNGLISTS, false},
                 {DEBUG_RANGES, false}, {DEBUG_LINE, true},    {DEBUG_LINE_STR, true},
                 {DEBUG_STR, true}};
    const SectionContent *contents = info->main->contents;
    double share = (double)reach / (double)MAX(contents[DEBUG_INFO].size, 1);
    for (size_t i = 0; reach && i < COUNT_OF(order); i++) {
        const SectionContent *content = &contents[order[i].id];
        uint64_t size = order[i].in_pieces ? (uint64_t)(share * (double)content->size) : UINT64_MAX;
        Prefetch job = {content->inflater, .size = MIN(size, content->size)};
        if (job.inflater && !array_push(jobs, job)) return false;
    }
    return true;
}
