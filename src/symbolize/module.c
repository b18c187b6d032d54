/* Opening a module: its files, where its code is, and its symbols. */
#include "object/format.h"
#include "object/slices.h"
#include "symbolize/internal.h"

#include <inttypes.h>

static bool map_code(Module *module) {
    const ObjectFile *file =
        module->binary->section_count ? module->binary : module_debug_file(module);
    RangeMapBuilder builder = {0};
    for (size_t i = 0; i < file->section_count; i++) {
        const ObjectSection *section = &file->sections[i];
        if (section->is_code)
            range_builder_add(&builder,
                              (Range){.start = section->address, section->address + section->size});
    }
    bool mapped = range_builder_finish(&builder, &module->arena, &module->code);
    range_builder_deinit(&builder);
    return mapped;
}

static bool has_section(const void *file, const char *name) {
    const ObjectSection *section = object_section_named(file, name);
    return section && section->bytes.size;
}

static void open_files(Module *module) {
    const strata_symbolizer_options *options = &module->symbolizer->options;
    module->binary =
        object_file_create_slice(module->path, (SliceChoice){.architecture = options->architecture},
                                 options->copy_files, true, &module->failure);
    if (!module->binary) return;
    if (!debug_format_of(module->binary, has_section))
        module->debug = object_find_debug_file(module->binary, &module->symbolizer->search);
    module->debug_format = debug_format_of(module_debug_file(module), has_section);
    if (map_code(module)) return;
    error_set(&module->failure, STRATA_NO_MEMORY, "%s: out of memory", module->path);
    object_file_destroy(module->binary);
    module->binary = NULL;
}

bool module_open(Module *module) {
    if (once_begin(&module->open_once)) {
        open_files(module);
        once_end(&module->open_once);
    }
    return module->binary != NULL;
}

void module_deinit(Module *module) {
    saved_index_deinit(&module->index);
    module_debug_info_deinit(&module->debug_info);

    object_file_destroy(module->mini_debug_info);
    object_file_destroy(module->debug);
    object_file_destroy(module->binary);
    strata_error_clear(&module->failure);
    arena_deinit(&module->arena);
}

strata_symbolizer *module_symbolizer(const Module *module) {
    return module->symbolizer;
}

const ObjectFile *module_binary(const Module *module) {
    return module->binary;
}

bool module_has_debug_info(const Module *module) {
    return module->debug_format != NULL;
}

size_t module_debug_size(const Module *module) {
    return module_debug_file(module)->image.size;
}

static ObjectSymbolTable symbols_of(Module *module, ObjectFile *file) {
    ObjectSymbolTable table = file ? file->symbols : (ObjectSymbolTable){0};
    if (file && file->format->load_symbols && !file->format->load_symbols(file, &table))
        warnings_add_no_memory(&module->symbolizer->warnings, file->path);
    return table;
}

size_t module_symbol_tables(Module *module, ObjectSymbolTable tables[MODULE_MAX_SYMBOL_TABLES]) {
    ObjectSymbolTable own = symbols_of(module, module->binary);
    ObjectSymbolTable separate = symbols_of(module, module->debug);
    tables[0] = separate.count > own.count ? separate : own;
    if (tables[0].count) return 1;

    /* MiniDebugInfo leaves out what the dynamic table has, so it takes both. */
    if (once_begin(&module->mini_once)) {
        module->mini_debug_info =
            object_find_embedded_symbols(module->binary, &module->symbolizer->search);
        once_end(&module->mini_once);
    }
    tables[0] = symbols_of(module, module->mini_debug_info);
    tables[1] = module->binary->dynamic_symbols;
    return 2;
}

const SymbolMap *module_symbols(Module *module, SymbolKind kind) {
    if (once_begin(&module->symbols[kind].once)) {
        ObjectSymbolTable tables[MODULE_MAX_SYMBOL_TABLES];
        size_t count = module_symbol_tables(module, tables);
        if (!symbol_map_init(&module->symbols[kind].map, tables, count, kind,
                             &(Arena){.pool = &module->symbolizer->tables}))
            warnings_add_no_memory(&module->symbolizer->warnings, module->path);
        once_end(&module->symbols[kind].once);
    }
    return &module->symbols[kind].map;
}

bool module_place_request(const Module *module, const strata_request *request, uint64_t *bias,
                          Error *error) {
    const ObjectFile *file = module->binary;
    *bias = 0;
    if (!request->section && !file->is_relocatable) return true;
    for (size_t i = 0; i < file->section_count; i++) {
        const ObjectSection *section = &file->sections[i];
        bool is_meant =
            request->section ? strcmp(section->name, request->section) == 0 : section->is_code;
        uint64_t origin =
            request->section ? section->address : object_placement_bias(file, section);
        if (!is_meant || !section->is_loaded ||
            request->address + origin - section->address >= section->size)
            continue;
        *bias = origin;
        return true;
    }
    if (request->section && !object_section_named(file, request->section))
        return FAIL(error, STRATA_BAD_INPUT, "%s: has no section %s", module->path,
                    request->section);
    return FAIL(error, STRATA_NOT_FOUND, "%s: 0x%" PRIx64 " is outside %s", module->path,
                request->address, request->section ? request->section : "its code");
}

strata_request module_request_for(const Module *module, uint64_t address) {
    const ObjectFile *file = module->binary;
    const ObjectSection *section = file->is_relocatable ? object_section_at(file, address) : NULL;
    if (!section) return (strata_request){module->path, address, NULL};
    return (strata_request){module->path, address - section->address, section->name};
}
