#include "inputs/binary/image.h"

#include "object/elf/relocation_types.h"
#include "object/elf/relocations.h"

/* A relocatable file has no GOT yet. Any address below its sections will do. */
#define IMAGINED_GOT 0x100

static bool index_relocations(Image *image) {
    const ElfFile *file = image->file;
    for (size_t i = 0; i < file->section_count; i++) {
        const ElfSection *list = &file->sections[i], *patched = list;
        if (list->type != SHT_REL && list->type != SHT_RELA) continue;
        if (file->type == ET_REL && list->info < file->section_count)
            patched = &file->sections[list->info];
        if (!(patched->flags & SHF_ALLOC) || list->link >= file->section_count) continue;
        uint64_t start = file->type == ET_REL ? patched->address : 0;
        for (size_t n = 0, count = elf_relocation_count(file, list); n < count; n++) {
            ElfRelocation entry = elf_relocation(file, list, n);
            /* These are hints to the linker, such as R_RISCV_RELAX. */
            if (entry.type == 0 || (file->type == ET_REL && entry.symbol == 0)) continue;
            bool added;
            MapValue *value = map_insert(&image->relocations, start + entry.offset, &added);
            if (!value) return false;
            if (added) value->number = (uint64_t)i << 32 | n;
        }
    }
    return true;
}

/* A mapping symbol or a function's own symbol tells the mode from there on. */
static void note_mode(const ElfFile *file, const ElfSymbol *symbol, RangeMapBuilder *modes) {
    if (!symbol->section || !elf_section_is_code(symbol->section)) return;
    Mode mode = symbol->is_thumb ? MODE_THUMB : MODE_USUAL;
    if (symbol->name[0] == '$' && !elf_symbol_is_named_thing(file, symbol))
        mode = symbol->name[1] == 'd'   ? MODE_DATA
               : symbol->name[1] == 't' ? MODE_THUMB
                                        : MODE_USUAL;
    else if (symbol->type != STT_FUNC && symbol->type != STT_GNU_IFUNC) return;
    uint64_t end = symbol->section->address + symbol->section->size;
    range_builder_add(modes, (Range){symbol->address, end, .value = mode});
}

static bool note_name(Map *names, const ElfSymbol *symbol) {
    MapValue *name = map_insert(names, symbol->address, NULL);
    if (name && (!name->text || strspn(symbol->name, "_") < strspn(name->text, "_")))
        name->text = symbol->name;
    return name != NULL;
}

static bool read_symbols(Image *image, Module *module) {
    bool has_modes = image->architecture->has_mapping_symbols, whole = true;
    if (!has_modes && image->relocations.count == 0) return true;
    ElfSymbolTable tables[MODULE_MAX_SYMBOL_TABLES];
    RangeMapBuilder modes = {0};
    size_t count = module_symbol_tables(module, tables);
    image->lacks_mapping_symbols = image->file->machine == EM_ARM && count > 1;
    for (size_t t = 0; t < count; t++) {
        for (size_t i = 0; whole && i < tables[t].count; i++) {
            ElfSymbol symbol = elf_symbol(&tables[t], i);
            if (has_modes) note_mode(image->file, &symbol, &modes);
            if (symbol.type == STT_GNU_IFUNC && symbol.section)
                whole = note_name(&image->resolvers, &symbol);
            if (symbol.type == STT_TLS && symbol.size)
                whole = note_name(&image->thread_locals, &symbol);
            if (image->file->machine == EM_RISCV && strcmp(symbol.name, "__global_pointer$") == 0)
                image->base = symbol.address;
        }
    }
    whole = whole && range_builder_finish(&modes, &image->arena, &image->modes);
    range_builder_deinit(&modes);
    return whole;
}

static uint64_t find_got(const ElfFile *file) {
    if (file->machine != EM_386 && file->machine != EM_ARM) return 0;
    if (file->type == ET_REL) return IMAGINED_GOT;
    const ElfSection *section =
        elf_section_named(file, file->machine == EM_ARM ? ".got" : ".got.plt");
    if (section) return section->address;
    section = elf_section_of_type(file, SHT_DYNAMIC);
    for (Cursor tags = elf_cursor(file, section ? section->bytes : (Str){0}); cursor_left(&tags);) {
        uint64_t tag = elf_word(file, &tags), value = elf_word(file, &tags);
        if (tag == DT_PLTGOT) return value;
    }
    section = elf_section_named(file, ".got");
    return section ? section->address : 0;
}

bool image_init(Image *image, Module *module) {
    const ElfFile *file = module_binary(module);
    *image = (Image){file, architecture_of(file), .base = find_got(file)};
    return !image->architecture || (index_relocations(image) && read_symbols(image, module));
}

void image_deinit(Image *image) {
    map_deinit(&image->relocations);
    map_deinit(&image->resolvers);
    map_deinit(&image->thread_locals);
    arena_deinit(&image->arena);
}

Str image_bytes(const Image *image, uint64_t address) {
    const ElfSection *section = elf_section_at(image->file, address);
    return section ? str_skip(section->bytes, address - section->address) : (Str){0};
}

uint64_t image_shown_address(const Image *image, uint64_t address) {
    const ElfSection *section =
        image->file->type == ET_REL ? elf_section_at(image->file, address) : NULL;
    return section ? address - section->address : address;
}

Mode image_mode(const Image *image, uint64_t address, uint64_t *until) {
    uint32_t mode = range_map_find(&image->modes, address);
    range_map_limit(&image->modes, address, until);
    if (mode != RANGE_NONE) return mode;
    return image->file->machine == EM_ARM && image->file->entry & 1 ? MODE_THUMB : MODE_USUAL;
}

bool section_is_constant(const ElfSection *section) {
    return section->type == SHT_PROGBITS &&
           (!(section->flags & SHF_WRITE) ||
            word_matches(str_of(section->name), ".rodata* .srodata* .data.rel.ro*"));
}

bool image_relocation(const Image *image, uint64_t place, size_t which, Relocation *relocation) {
    const MapValue *value = map_find(&image->relocations, place);
    if (!value) return false;
    const ElfFile *file = image->file;
    const ElfSection *list = &file->sections[value->number >> 32];
    size_t first = (uint32_t)value->number;
    ElfRelocation entry = elf_relocation(file, list, first + which);
    if (entry.type == 0 || entry.offset != elf_relocation(file, list, first).offset) return false;
    ElfSymbolTable symbols = elf_symbol_table(file, &file->sections[list->link]);
    *relocation =
        (Relocation){entry.type, elf_relocation_type(file->machine, entry.type),
                     elf_symbol(&symbols, entry.symbol), entry.addend, list->type == SHT_RELA};
    return true;
}

bool image_read_raw(const Image *image, uint64_t address, size_t size, uint64_t *value) {
    Cursor cursor = elf_cursor(image->file, image_bytes(image, address));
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
