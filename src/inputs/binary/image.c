#include "inputs/binary/image.h"

#include "object/functions.h"
#include "object/relocations.h"

/* A relocatable file has no GOT yet. Any address below its sections will do. */
#define IMAGINED_GOT 0x100

/* Records the padding that an R_RISCV_ALIGN marks. It is recognised as the only marker relocation
 * with an addend. */
static bool note_alignment(Image *image, const ObjectRelocation *entry) {
    if (!image->file->is_relocatable || entry->symbol || !entry->addend) return true;
    const RelocationType *type = object_relocation_type(image->file, entry->type);
    if (!type || type->kind != RELOCATION_MARKER) return true;
    MapValue *size = map_insert(&image->alignments, entry->address, NULL);
    if (size) size->number = (uint64_t)entry->addend;
    return size != NULL;
}

static bool index_relocations(Image *image) {
    const ObjectFile *file = image->file;
    if (!object_load_relocations(file)) return false;
    for (size_t i = 0; i < file->relocation_table_count; i++) {
        const RelocationTable *table = &file->relocation_tables[i];
        if (table->section && !table->section->is_loaded) continue;
        RelocationIterator entries = {.table = table};
        for (const ObjectRelocation *entry; (entry = relocation_next(&entries));) {
            if (!note_alignment(image, entry)) return false;
            /* These are hints to the linker, such as RISC-V's permission to relax. */
            if (entry->type == 0 || (file->is_relocatable && entry->symbol == 0)) continue;
            bool added;
            MapValue *value = map_insert(&image->relocations, entry->address, &added);
            if (!value) return false;
            if (added) value->number = (uint64_t)i << 32 | (entries.next - 1);
        }
    }
    return true;
}

/* A mapping symbol or a function's own symbol tells the mode from there on. */
static void note_mode(const ObjectFile *file, const ObjectSymbol *symbol, RangeMapBuilder *modes) {
    if (!symbol->section || !symbol->section->is_code) return;
    Mode mode = symbol->is_thumb ? MODE_THUMB : MODE_USUAL;
    if (symbol->name[0] == '$' && !object_symbol_names_something(file, symbol))
        mode = symbol->name[1] == 'd'   ? MODE_DATA
               : symbol->name[1] == 't' ? MODE_THUMB
                                        : MODE_USUAL;
    else if (!object_symbol_is_function(symbol)) return;
    uint64_t end = symbol->section->address + symbol->section->size;
    range_builder_add(modes, (Range){symbol->address, end, .value = mode});
}

static bool note_name(Map *names, const ObjectSymbol *symbol) {
    MapValue *name = map_insert(names, symbol->address, NULL);
    if (name && (!name->text || strspn(symbol->name, "_") < strspn(name->text, "_")))
        name->text = symbol->name;
    return name != NULL;
}

static bool read_symbols(Image *image, Module *module, RangeMapBuilder *modes) {
    bool has_modes = image->architecture->has_mapping_symbols, whole = true;
    if (!has_modes && image->relocations.count == 0) return true;
    ObjectSymbolTable tables[MODULE_MAX_SYMBOL_TABLES];
    size_t count = module_symbol_tables(module, tables);
    image->lacks_mapping_symbols = image->file->machine == MACHINE_ARM && count > 1;
    for (size_t t = 0; t < count; t++) {
        SymbolIterator symbols = {.table = &tables[t]};
        for (const ObjectSymbol *symbol; whole && (symbol = symbol_next(&symbols));) {
            if (has_modes) note_mode(image->file, symbol, modes);
            if (symbol->type == SYMBOL_INDIRECT_FUNCTION && symbol->section)
                whole = note_name(&image->resolvers, symbol);
            if (symbol->type == SYMBOL_THREAD_LOCAL && symbol->size)
                whole = note_name(&image->thread_locals, symbol);
            if (image->file->machine == MACHINE_RISCV &&
                strcmp(symbol->name, "__global_pointer$") == 0)
                image->base = symbol->address;
        }
    }
    return whole;
}

static bool read_modes_and_symbols(Image *image, Module *module) {
    RangeMapBuilder modes = {0};
    object_find_data_in_code(image->file, &modes, (Range){.value = MODE_DATA, .rank = 1});
    bool whole = read_symbols(image, module, &modes) &&
                 range_builder_finish(&modes, &image->arena, &image->modes);
    range_builder_deinit(&modes);
    return whole;
}

static uint64_t find_base(const ObjectFile *file) {
    if (file->image_base) return file->machine == MACHINE_X86_64 ? file->image_base : 0;
    if (file->machine != MACHINE_I386 && file->machine != MACHINE_ARM) return 0;
    return file->is_relocatable ? IMAGINED_GOT : file->got_address;
}

bool image_init(Image *image, Module *module) {
    const ObjectFile *file = module_binary(module);
    *image = (Image){file, architecture_of(file), .base = find_base(file)};
    return !image->architecture ||
           (index_relocations(image) && object_find_stubs(file, &image->stubs) &&
            read_modes_and_symbols(image, module));
}

void image_deinit(Image *image) {
    array_deinit(&image->stubs);
    map_deinit(&image->relocations);
    map_deinit(&image->alignments);
    map_deinit(&image->resolvers);
    map_deinit(&image->thread_locals);
    arena_deinit(&image->arena);
}

Str image_bytes(const Image *image, uint64_t address) {
    const ObjectSection *section = object_section_at(image->file, address);
    return section ? str_skip(section->bytes, address - section->address) : (Str){0};
}

uint64_t image_shown_address(const Image *image, uint64_t address) {
    const ObjectSection *section =
        image->file->is_relocatable ? object_section_at(image->file, address) : NULL;
    return section ? address - object_placement_bias(image->file, section) : address;
}

uint64_t image_code_size(const Image *image) {
    uint64_t size = 0;
    for (size_t i = 0; i < image->file->section_count; i++)
        if (section_has_functions(&image->file->sections[i])) size += image->file->sections[i].size;
    return size;
}

Mode image_mode(const Image *image, uint64_t address, uint64_t *until) {
    uint32_t mode = range_map_find(&image->modes, address);
    range_map_limit(&image->modes, address, until);
    if (mode != RANGE_NONE) return mode;
    return image->file->machine == MACHINE_ARM && image->file->entry & 1 ? MODE_THUMB : MODE_USUAL;
}

bool image_relocation(const Image *image, uint64_t place, size_t which, Relocation *relocation) {
    const MapValue *value = map_find(&image->relocations, place);
    if (!value) return false;
    const RelocationTable *table = &image->file->relocation_tables[value->number >> 32];
    ObjectRelocation entry = object_relocation(table, (uint32_t)value->number + which);
    if (entry.type == 0 || entry.address != place) return false;
    *relocation =
        (Relocation){entry.type, object_relocation_type(image->file, entry.type),
                     object_symbol(table->symbols, entry.symbol), entry.addend, table->has_addends};
    return true;
}

bool image_read_raw(const Image *image, uint64_t address, size_t size, uint64_t *value) {
    Cursor cursor = object_cursor(image->file, image_bytes(image, address));
    *value = cursor_unsigned(&cursor, size);
    return !cursor.failed;
}

static bool apply(const Image *image, uint64_t place, const Relocation *relocation,
                  uint64_t *value) {
    if (!relocation->type || !relocation->symbol.section) return false;
    *value += relocation->symbol.address;
    Relocation second;
    switch (relocation->type->kind) {
    case RELOCATION_RELATIVE: *value -= place; return true;
    case RELOCATION_FROM_BASE: *value -= image->base; return true;
    case RELOCATION_ABSOLUTE:
        if (image_relocation(image, place, 1, &second) && second.type &&
            second.type->kind == RELOCATION_SUBTRACT)
            *value -= second.symbol.address + (uint64_t)second.addend;
        return true;
    default: return false;
    }
}

bool image_read(const Image *image, uint64_t address, size_t size, uint64_t *value) {
    Relocation relocation;
    if (!image_read_raw(image, address, size, value)) return false;
    if (!image_relocation(image, address, 0, &relocation)) return true;
    if (relocation.has_addend) *value = (uint64_t)relocation.addend;
    bool is_known =
        relocation_is(&relocation, RELOCATION_REBASE) || apply(image, address, &relocation, value);
    if (size < 8) *value &= (1ULL << 8 * size) - 1;
    return is_known;
}

static int compare_addresses(const void *left, const void *right) {
    return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

void addresses_sort(Addresses *addresses) {
    array_sort(addresses, compare_addresses);
}
