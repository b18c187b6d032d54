/* Opening a module: its files, where its code is, and its symbols. */
#include "symbolize/internal.h"

#include <inttypes.h>

static bool map_code(Module *module) {
    const ElfFile *file =
        module->binary->section_count ? module->binary : module_debug_file(module);
    RangeMapBuilder builder = {0};
    for (size_t i = 0; i < file->section_count; i++) {
        const ElfSection *section = &file->sections[i];
        if (elf_section_is_code(section))
            range_builder_add(&builder,
                              (Range){.start = section->address, section->address + section->size});
    }
    bool mapped = range_builder_finish(&builder, &module->arena, &module->code);
    range_builder_deinit(&builder);
    return mapped;
}

static void open_files(Module *module) {
    module->binary = elf_file_create_sparse(module->path, module->symbolizer->options.copy_files,
                                            &module->failure);
    if (!module->binary) return;
    if (!elf_has_dwarf(module->binary))
        module->debug = elf_find_debug_file(module->binary, &module->symbolizer->search);
    if (map_code(module)) return;
    error_set(&module->failure, STRATA_NO_MEMORY, "%s: out of memory", module->path);
    elf_file_destroy(module->binary);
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
    debug_info_deinit(&module->debug_info);

    elf_file_destroy(module->mini_debug_info);
    elf_file_destroy(module->debug);
    elf_file_destroy(module->binary);
    strata_error_clear(&module->failure);
    arena_deinit(&module->arena);
}

const ElfFile *module_binary(const Module *module) {
    return module->binary;
}

bool module_has_dwarf(const Module *module) {
    return elf_has_dwarf(module_debug_file(module));
}

size_t module_debug_size(const Module *module) {
    return module_debug_file(module)->image.size;
}

static ElfSymbolTable table_of(const ElfFile *file, uint32_t type) {
    return elf_symbol_table(file, file ? elf_section_of_type(file, type) : NULL);
}

size_t module_symbol_tables(Module *module, ElfSymbolTable tables[MODULE_MAX_SYMBOL_TABLES]) {
    ElfSymbolTable own = table_of(module->binary, SHT_SYMTAB);
    ElfSymbolTable separate = table_of(module->debug, SHT_SYMTAB);
    tables[0] = separate.count > own.count ? separate : own;
    if (tables[0].count) return 1;

    /* MiniDebugInfo leaves out what the dynamic table has, so it takes both. */
    if (once_begin(&module->mini_once)) {
        module->mini_debug_info =
            elf_find_mini_debug_info(module->binary, &module->symbolizer->search);
        once_end(&module->mini_once);
    }
    tables[0] = table_of(module->mini_debug_info, SHT_SYMTAB);
    tables[1] = table_of(module->binary, SHT_DYNSYM);
    return 2;
}

const SymbolMap *module_symbols(Module *module, SymbolKind kind) {
    if (once_begin(&module->symbols[kind].once)) {
        ElfSymbolTable tables[MODULE_MAX_SYMBOL_TABLES];
        size_t count = module_symbol_tables(module, tables);
        if (!symbol_map_init(&module->symbols[kind].map, tables, count, kind,
                             &(Arena){.pool = &module->symbolizer->tables}))
            warnings_add(&module->symbolizer->warnings, "%s: out of memory", module->path);
        once_end(&module->symbols[kind].once);
    }
    return &module->symbols[kind].map;
}

bool module_place_request(const Module *module, const strata_request *request, uint64_t *bias,
                          Error *error) {
    const ElfFile *file = module->binary;
    *bias = 0;
    if (!request->section && file->type != ET_REL) return true;
    for (size_t i = 0; i < file->section_count; i++) {
        const ElfSection *section = &file->sections[i];
        bool is_meant = request->section ? strcmp(section->name, request->section) == 0
                                         : elf_section_is_code(section);
        if (!is_meant || !(section->flags & SHF_ALLOC) || request->address >= section->size)
            continue;
        *bias = section->address;
        return true;
    }
    if (request->section && !elf_section_named(file, request->section))
        return FAIL(error, STRATA_BAD_INPUT, "%s: has no section %s", module->path,
                    request->section);
    return FAIL(error, STRATA_NOT_FOUND, "%s: 0x%" PRIx64 " is outside %s", module->path,
                request->address, request->section ? request->section : "its code");
}

strata_request module_request_for(const Module *module, uint64_t address) {
    const ElfFile *file = module->binary;
    const ElfSection *section = file->type == ET_REL ? elf_section_at(file, address) : NULL;
    if (!section) return (strata_request){module->path, address, NULL};
    return (strata_request){module->path, address - section->address, section->name};
}
