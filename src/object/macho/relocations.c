/* The relocations of an object, from Apple's <mach-o/x86_64/reloc.h> and <mach-o/arm64/reloc.h>.
 *
 * Each is put into the terms of relocation_type.h: a symbol and an addend. In the file, the addend
 * is in the patched bytes, or in an entry of its own. One that names a section in place of a symbol
 * has been applied already, for the addresses that the object states. */
#include "object/macho/file.h"

#include <inttypes.h>

#define ENTRY_SIZE 8
#define R_SCATTERED 0x80000000
#define ARM64_RELOC_ADDEND 10
#define ARM64_RELOC_AUTHENTICATED_POINTER 11

/* Names are spelled as for GNU's assembler, like the rest of a disassembly. */
static const RelocationType types[] = {
    {MACHO_ABSOLUTE_4, RELOCATION_ABSOLUTE, 4, {0}},
    {MACHO_ABSOLUTE_8, RELOCATION_ABSOLUTE, 8, {0}},
    {MACHO_SUBTRACT, RELOCATION_SUBTRACT, 0, {0}},
    {MACHO_RELATIVE_4, RELOCATION_RELATIVE, 4, {0}},
    {MACHO_GOT_4, RELOCATION_INDIRECT, 4, {"", "@GOTPCREL"}},
    {MACHO_THREAD_LOCAL_4, RELOCATION_INDIRECT, 4, {"", "@TLVP"}},
    {MACHO_BRANCH, RELOCATION_RELATIVE, 0, {0}},
    {MACHO_PAGE, RELOCATION_HIGH, 0, {0}},
    {MACHO_PAGE_OFFSET, RELOCATION_ABSOLUTE, 0, {":lo12:", ""}},
    {MACHO_GOT_PAGE, RELOCATION_INDIRECT, 0, {":got:", ""}},
    {MACHO_GOT_PAGE_OFFSET, RELOCATION_INDIRECT, 0, {":got_lo12:", ""}},
    {MACHO_THREAD_LOCAL_PAGE, RELOCATION_INDIRECT, 0, {"", "@TLVPPAGE"}},
    {MACHO_THREAD_LOCAL_PAGE_OFFSET, RELOCATION_INDIRECT, 0, {"", "@TLVPPAGEOFF"}},
    {MACHO_BIND, RELOCATION_SLOT, 8, {0}},
    {MACHO_REBASE, RELOCATION_REBASE, 8, {0}},
};

const RelocationType *macho_relocation_type(const ObjectFile *file, uint32_t type) {
    (void)file;
    size_t index = (size_t)type - 1; /* MACHO_NOTHING has no row */
    return index < COUNT_OF(types) ? &types[index] : NULL;
}

/* A relocation_info. */
typedef struct {
    uint32_t offset, index, type;
    size_t size;
    bool is_relative, names_symbol;
} StoredRelocation;

static StoredRelocation read_entry(Cursor *entries) {
    uint32_t offset = cursor_u32(entries), bits = cursor_u32(entries);
    return (StoredRelocation){offset,         bits & 0xffffff,
                              bits >> 28,     (size_t)1 << (bits >> 25 & 3),
                              bits >> 24 & 1, bits >> 27 & 1};
}

static MachoRelocationType type_of(const ObjectFile *file, const StoredRelocation *entry) {
    static const uint8_t x86_64[16] = {
        [1] = MACHO_RELATIVE_4, MACHO_RELATIVE_4, MACHO_GOT_4,      MACHO_GOT_4,
        MACHO_SUBTRACT,         MACHO_RELATIVE_4, MACHO_RELATIVE_4, MACHO_RELATIVE_4,
        MACHO_THREAD_LOCAL_4};
    static const uint8_t arm64[16] = {[1] = MACHO_SUBTRACT,
                                      MACHO_BRANCH,
                                      MACHO_PAGE,
                                      MACHO_PAGE_OFFSET,
                                      MACHO_GOT_PAGE,
                                      MACHO_GOT_PAGE_OFFSET,
                                      MACHO_GOT_4,
                                      MACHO_THREAD_LOCAL_PAGE,
                                      MACHO_THREAD_LOCAL_PAGE_OFFSET,
                                      [ARM64_RELOC_AUTHENTICATED_POINTER] = MACHO_ABSOLUTE_8};
    MachoRelocationType type = MACHO_NOTHING;
    if (file->machine == MACHINE_X86_64) type = x86_64[entry->type];
    if (file->machine == MACHINE_AARCH64) type = arm64[entry->type];
    if (entry->type == 0 && !entry->is_relative && entry->size >= 4)
        type = entry->size == 4 ? MACHO_ABSOLUTE_4 : MACHO_ABSOLUTE_8;
    return type && !(entry->offset & R_SCATTERED) ? type : MACHO_UNKNOWN + entry->type;
}

static int64_t addend_in_place(const ObjectSection *section, const StoredRelocation *entry,
                               MachoRelocationType type) {
    Cursor field = macho_cursor(section->bytes, entry->offset);
    /* A signed pointer has its key in its high half. */
    if (type == MACHO_ABSOLUTE_8 && entry->type != ARM64_RELOC_AUTHENTICATED_POINTER)
        return (int64_t)cursor_u64(&field);
    return macho_relocation_type(NULL, type) && types[type - 1].size ? (int32_t)cursor_u32(&field)
                                                                     : 0;
}

static ObjectRelocation convert(const MachoFile *macho, size_t index,
                                const StoredRelocation *entry) {
    const ObjectSection *section = &macho->object.sections[index];
    ObjectRelocation relocation = {section->address + entry->offset,
                                   .type = type_of(&macho->object, entry)};
    uint64_t addend = (uint64_t)addend_in_place(section, entry, relocation.type);
    bool is_relative = relocation.type == MACHO_RELATIVE_4;
    if (entry->names_symbol && entry->index < macho->symbol_count) {
        relocation.symbol = macho_symbol_target(entry->index);
        /* x86's distances count from the end of the field, and ours from its start. */
        if (is_relative) addend -= sizeof(uint32_t);
    } else if (!entry->names_symbol && entry->index && entry->index <= macho->header_count) {
        relocation.symbol = macho_section_target(macho, entry->index - 1);
        addend -= macho->sections[entry->index - 1].stated_address;
        if (is_relative) addend += macho->sections[index].stated_address + entry->offset;
    }
    relocation.addend = (int64_t)addend;
    return relocation;
}

/* Two kinds of entry only qualify the next: one has its addend, and one what to subtract from it.
 * Returns how many relocations there are. */
static size_t unpack(const MachoFile *macho, size_t index, ObjectRelocation *relocations) {
    size_t count = 0;
    for (Cursor entries = macho_cursor(macho->sections[index].relocations, 0);
         cursor_left(&entries);) {
        StoredRelocation entry = read_entry(&entries);
        ObjectRelocation first = convert(macho, index, &entry);
        bool is_addend =
            macho->object.machine == MACHINE_AARCH64 && entry.type == ARM64_RELOC_ADDEND;
        if ((is_addend || first.type == MACHO_SUBTRACT) && cursor_left(&entries)) {
            StoredRelocation next = read_entry(&entries);
            relocations[count] = convert(macho, index, &next);
            if (is_addend) relocations[count].addend = (int32_t)(entry.index << 8) >> 8;
            count++;
        }
        if (!is_addend) relocations[count++] = first;
    }
    return count;
}

bool macho_read_object_relocations(MachoFile *macho, Error *error) {
    ObjectFile *file = &macho->object;
    uint64_t stored = 0;
    for (size_t i = 0; i < macho->header_count; i++) stored += macho->sections[i].relocations.size;
    if (stored > file->image.size)
        return FAIL(error, STRATA_BAD_INPUT, "is damaged: its relocation tables overlap");
    file->relocation_tables = arena_new(&file->arena, RelocationTable, macho->header_count);
    ObjectRelocation *next = arena_new(&file->arena, ObjectRelocation, stored / ENTRY_SIZE);
    if (file->arena.failed) return FAIL_NO_MEMORY(error);
    for (size_t i = 0; i < macho->header_count; i++) {
        if (!macho->sections[i].relocations.size) continue;
        RelocationTable *table = &file->relocation_tables[file->relocation_table_count++];
        *table = (RelocationTable){&file->sections[i], &macho->targets, unpack(macho, i, next),
                                   .has_addends = true, .unpacked = next};
        file->sections[i].relocations = table;
        next += table->count;
    }
    return true;
}

void macho_read_relocations(const RelocationTable *table, size_t first, size_t count,
                            ObjectRelocation *relocations) {
    memcpy(relocations, table->unpacked + first, count * sizeof *relocations);
}

bool macho_relocate(const ObjectFile *file, const ObjectSection *section, uint8_t *content,
                    Error *error) {
    (void)file;
    const RelocationTable *table = section->relocations;
    uint64_t value = 0;
    size_t size = 0;
    for (const ObjectRelocation *entry = table->unpacked; entry < table->unpacked + table->count;
         entry++) {
        uint64_t offset = entry->address - section->address;
        uint64_t target =
            object_symbol(table->symbols, entry->symbol).address + (uint64_t)entry->addend;
        if (entry->type == MACHO_GOT_4)
            continue; /* a personality routine, on which no answer depends */
        if (entry->type > MACHO_SUBTRACT)
            return FAIL(error, STRATA_UNSUPPORTED,
                        "left out: the relocation at 0x%" PRIx64 " is of a type that it can't have",
                        offset);
        if (entry->type != MACHO_SUBTRACT) size = types[entry->type - 1].size;
        value = entry->type == MACHO_SUBTRACT ? value - target : target;
        if (!fits_within(offset, size, section->size))
            return FAIL(error, STRATA_BAD_INPUT, "a relocation at 0x%" PRIx64 " is out of bounds",
                        offset);
        for (size_t i = 0; i < size; i++) content[offset + i] = (uint8_t)(value >> 8 * i);
    }
    return true;
}
