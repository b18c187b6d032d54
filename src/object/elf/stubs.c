/* Names the entries of the procedure linkage table: each jumps through a slot, and the relocation
 * of that slot says to what. */
#include "object/elf/file.h"
#include "object/elf/plt.h"

static bool add_entries(const ObjectFile *file, const ObjectSection *section, ImportStubs *stubs) {
    size_t first = stubs->count;
    for (size_t at = 0; at < section->bytes.size;) {
        uint64_t address = section->address + at;
        PltEntry entry = plt_decode(file, address, str_skip(section->bytes, at));
        if (entry.size) {
            ImportStub *before = stubs->count > first ? array_last(stubs) : NULL;
            if (before) before->size = MIN(before->size, address - before->address);
            ImportStub stub = {address, MIN(entry.room, section->bytes.size - at),
                               .slot = entry.slot};
            if (!array_push(stubs, stub)) return false;
        }
        at += align_up(MAX(entry.size, 1), PLT_ALIGNMENT);
    }
    return true;
}

static uint64_t word_at(const ObjectFile *file, uint64_t address) {
    Cursor cursor = object_cursor(file, object_bytes_at(file, address));
    return object_word(file, &cursor);
}

static void identify(const RelocationTable *table, const ObjectRelocation *relocation,
                     ImportStub *stub) {
    const ObjectFile *file = table->symbols->file;
    if (relocation->symbol) {
        const char *name = object_symbol(table->symbols, relocation->symbol).name;
        if (*name && relocation->addend == 0) stub->name = name;
        return;
    }
    const RelocationType *type = object_relocation_type(file, relocation->type);
    if (!type || type->kind != RELOCATION_RESOLVER) return;
    stub->resolver = table->has_addends ? (uint64_t)relocation->addend : word_at(file, stub->slot);
    if (file->machine == MACHINE_ARM) stub->resolver &= ~1ULL;
}

static int compare_slots(const void *a, const void *b) {
    return COMPARE(((const ImportStub *)a)->slot, ((const ImportStub *)b)->slot);
}

static void identify_all(const ObjectFile *file, ImportStubs *stubs) {
    array_sort(stubs, compare_slots);
    for (size_t i = 0; i < file->relocation_table_count; i++) {
        RelocationIterator relocations = {.table = &file->relocation_tables[i]};
        for (const ObjectRelocation *relocation; (relocation = relocation_next(&relocations));) {
            if (relocation->address < stubs->items[0].slot) continue; /* as most are */
            ImportStub *stub = bsearch(&(ImportStub){.slot = relocation->address}, stubs->items,
                                       stubs->count, sizeof *stub, compare_slots);
            if (stub) identify(relocations.table, relocation, stub);
        }
    }
}

/* Adds a stub for each entry's lazy-binding code, where that stands apart from the entry. Until a
 * slot is bound it points to that code, which is how the code is found. */
static bool add_lazy_parts(const ObjectFile *file, ImportStubs *stubs) {
    for (size_t i = 0, count = stubs->count; i < count; i++) {
        ImportStub part = stubs->items[i];
        part.address = word_at(file, part.slot);
        part.size = PLT_LAZY_PART_SIZE;
        const ObjectSection *section = object_section_at(file, part.address);
        if (section && section->role == SECTION_STUBS &&
            plt_is_lazy_part(file, object_bytes_at(file, part.address)) && !array_push(stubs, part))
            return false;
    }
    return true;
}

bool elf_find_stubs(const ObjectFile *file, ImportStubs *stubs) {
    for (size_t i = 0; !file->is_relocatable && i < file->section_count; i++)
        if (file->sections[i].role == SECTION_STUBS &&
            !add_entries(file, &file->sections[i], stubs))
            return false;
    if (stubs->count == 0) return true;
    identify_all(file, stubs);
    return add_lazy_parts(file, stubs);
}
