/* An object file's relocations ("COFF Relocations"), and those that the loader applies to an image
 * if it moves it ("The .reloc Section"). */
#include "object/pe/file.h"

#include <inttypes.h>

#define RELOCATION_SIZE 10

/* Where an object file keeps a relocation's addend. */
typedef enum {
    ADDEND_IN_WORD,
    ADDEND_IN_ADR,    /* in the immediate of `adr` or `adrp`, in bytes */
    ADDEND_IN_ADD,    /* in that of `add` */
    ADDEND_IN_ACCESS, /* in that of a load or a store, which is scaled by its size */
    ADDEND_NONE,
} AddendPlace;

typedef struct {
    RelocationType type;
    AddendPlace addend;
    uint8_t bias; /* a distance counts from this far after its place */
    bool is_from_section;
} CoffRelocationType;

#define SECTION_RELATIVE(number, size, before, after, place) \
    {{number, RELOCATION_OFFSET, size, {before, after}}, place, .is_from_section = true}

static const CoffRelocationType x86_64_types[] = {
    {.type = {1, RELOCATION_ABSOLUTE, 8, {0}}},              /* ADDR64 */
    {.type = {2, RELOCATION_ABSOLUTE, 4, {0}}},              /* ADDR32 */
    {.type = {3, RELOCATION_FROM_BASE, 4, {"", "@IMGREL"}}}, /* ADDR32NB */
    {{4, RELOCATION_RELATIVE, 4, {0}}, .bias = 4},           /* REL32, and REL32_1 to REL32_5 */
    {{5, RELOCATION_RELATIVE, 4, {0}}, .bias = 5},
    {{6, RELOCATION_RELATIVE, 4, {0}}, .bias = 6},
    {{7, RELOCATION_RELATIVE, 4, {0}}, .bias = 7},
    {{8, RELOCATION_RELATIVE, 4, {0}}, .bias = 8},
    {{9, RELOCATION_RELATIVE, 4, {0}}, .bias = 9},
    {.type = {10, RELOCATION_INDIRECT, 2, {"", "@SECIDX"}}},  /* SECTION */
    SECTION_RELATIVE(11, 4, "", "@SECREL32", ADDEND_IN_WORD), /* SECREL */
};

static const CoffRelocationType i386_types[] = {
    {.type = {6, RELOCATION_ABSOLUTE, 4, {0}}},               /* DIR32 */
    {.type = {7, RELOCATION_OFFSET, 4, {"", "@IMGREL"}}},     /* DIR32NB */
    {.type = {10, RELOCATION_INDIRECT, 2, {"", "@SECIDX"}}},  /* SECTION */
    SECTION_RELATIVE(11, 4, "", "@SECREL32", ADDEND_IN_WORD), /* SECREL */
    {{20, RELOCATION_RELATIVE, 4, {0}}, .bias = 4},           /* REL32 */
};

static const CoffRelocationType arm64_types[] = {
    {.type = {1, RELOCATION_ABSOLUTE, 4, {0}}},                                /* ADDR32 */
    {.type = {2, RELOCATION_FROM_BASE, 4, {"", "@IMGREL"}}},                   /* ADDR32NB */
    {{3, RELOCATION_RELATIVE, 0, {0}}, .addend = ADDEND_NONE},                 /* BRANCH26 */
    {{4, RELOCATION_HIGH, 0, {0}}, .addend = ADDEND_IN_ADR},                   /* PAGEBASE_REL21 */
    {{5, RELOCATION_RELATIVE, 0, {0}}, .addend = ADDEND_IN_ADR},               /* REL21 */
    {{6, RELOCATION_ABSOLUTE, 0, {":lo12:", ""}}, .addend = ADDEND_IN_ADD},    /* PAGEOFFSET_12A */
    {{7, RELOCATION_ABSOLUTE, 0, {":lo12:", ""}}, .addend = ADDEND_IN_ACCESS}, /* PAGEOFFSET_12L */
    SECTION_RELATIVE(8, 4, "", "@SECREL32", ADDEND_IN_WORD),                   /* SECREL */
    SECTION_RELATIVE(9, 0, ":secrel_lo12:", "", ADDEND_IN_ADD),                /* SECREL_LOW12A */
    SECTION_RELATIVE(10, 0, ":secrel_hi12:", "", ADDEND_NONE),                 /* SECREL_HIGH12A */
    SECTION_RELATIVE(11, 0, ":secrel_lo12:", "", ADDEND_IN_ACCESS),            /* SECREL_LOW12L */
    {.type = {13, RELOCATION_INDIRECT, 2, {"", "@SECIDX"}}},                   /* SECTION */
    {.type = {14, RELOCATION_ABSOLUTE, 8, {0}}},                               /* ADDR64 */
    {{15, RELOCATION_RELATIVE, 0, {0}}, .addend = ADDEND_NONE},                /* BRANCH19 */
    {{16, RELOCATION_RELATIVE, 0, {0}}, .addend = ADDEND_NONE},                /* BRANCH14 */
    {{17, RELOCATION_RELATIVE, 4, {0}}, .bias = 4},                            /* REL32 */
};

static const CoffRelocationType image_types[] = {
    {.type = {3, RELOCATION_REBASE, 4, {0}}},  /* HIGHLOW */
    {.type = {10, RELOCATION_REBASE, 8, {0}}}, /* DIR64 */
    {.type = {PE_IMPORT_SLOT, RELOCATION_IMPORT, 0, {0}}},
};

static const CoffRelocationType *find_in(const CoffRelocationType *types, size_t count,
                                         uint32_t number) {
    for (size_t i = 0; i < count; i++)
        if (types[i].type.number == number) return &types[i];
    return NULL;
}

static const CoffRelocationType *find_type(const ObjectFile *file, uint32_t number) {
    if (!file->is_relocatable) return find_in(image_types, COUNT_OF(image_types), number);
    switch (file->machine) {
    case MACHINE_X86_64: return find_in(x86_64_types, COUNT_OF(x86_64_types), number);
    case MACHINE_I386: return find_in(i386_types, COUNT_OF(i386_types), number);
    case MACHINE_AARCH64: return find_in(arm64_types, COUNT_OF(arm64_types), number);
    default: return NULL;
    }
}

const RelocationType *pe_relocation_type(const ObjectFile *file, uint32_t type) {
    const CoffRelocationType *found = find_type(file, type);
    return found ? &found->type : NULL;
}

static int64_t read_addend(const ObjectFile *file, const CoffRelocationType *type, Str place) {
    uint32_t word = pe_u32_at(place, 0), immediate = word >> 10 & 0xfff;
    Cursor cursor = object_cursor(file, place);
    switch (type->addend) {
    case ADDEND_IN_WORD:
        if (type->type.size != 4) return (int64_t)cursor_unsigned(&cursor, type->type.size);
        return (int64_t)(int32_t)word - type->bias;
    case ADDEND_IN_ADR: return (int32_t)((word >> 5 << 13) | (word >> 29 & 3) << 11) >> 11;
    case ADDEND_IN_ADD: return immediate;
    /* These two bits mark a whole vector register. */
    case ADDEND_IN_ACCESS: return immediate << ((word & 0x4800000) == 0x4800000 ? 4 : word >> 30);
    default: return 0;
    }
}

static ObjectRelocation read_object_entry(const RelocationTable *table, size_t index) {
    const ObjectFile *file = table->symbols->file;
    Cursor cursor = object_cursor(file, str_skip(table->entries, index * RELOCATION_SIZE));
    uint32_t offset = cursor_u32(&cursor), symbol = cursor_u32(&cursor);
    ObjectRelocation relocation = {table->section->address + offset, cursor_u16(&cursor),
                                   .symbol = symbol + 1};
    const CoffRelocationType *type = find_type(file, relocation.type);
    if (type) relocation.addend = read_addend(file, type, str_skip(table->section->bytes, offset));
    return relocation;
}

void pe_read_relocations(const RelocationTable *table, size_t first, size_t count,
                         ObjectRelocation *relocations) {
    for (size_t i = 0; i < count; i++)
        relocations[i] =
            table->unpacked ? table->unpacked[first + i] : read_object_entry(table, first + i);
}

/* A block is a page's RVA, the block's size, and two bytes for each entry. */
static bool read_base_relocations(PeFile *pe, RelocationTable *table) {
    ObjectFile *file = &pe->object;
    Cursor blocks = object_cursor(file, pe_directory(file, DIRECTORY_BASE_RELOCATIONS));
    ObjectRelocation *entries = arena_new(&file->arena, ObjectRelocation, cursor_left(&blocks) / 2);
    *table = (RelocationTable){.symbols = &pe->imports, .unpacked = entries};
    while (entries && cursor_left(&blocks)) {
        uint64_t page = file->image_base + cursor_u32(&blocks);
        for (Cursor block = cursor_take(&blocks, cursor_u32(&blocks) - 8U);
             cursor_left(&block) >= 2;) {
            uint16_t entry = cursor_u16(&block);
            entries[table->count++] =
                (ObjectRelocation){page + (entry & 0xfff), .type = entry >> 12};
        }
    }
    return entries != NULL;
}

bool pe_load_relocations(ObjectFile *file) {
    if (file->is_relocatable) return true;
    /* A delayed import's slot is in both, and the first table counts. */
    RelocationTable *tables = file->relocation_tables = arena_new(&file->arena, RelocationTable, 2);
    bool whole = tables && pe_read_imports((PeFile *)file, &tables[0]) &&
                 read_base_relocations((PeFile *)file, &tables[1]);
    file->relocation_table_count = whole ? 2 : 0;
    return whole;
}

bool pe_find_relocation_tables(PeFile *pe) {
    ObjectFile *file = &pe->object;
    if (!file->is_relocatable) return true;
    file->relocation_tables = arena_new(&file->arena, RelocationTable, file->section_count);
    for (size_t i = 0; file->relocation_tables && i < file->section_count; i++) {
        Str entries = pe->sections[i].relocations;
        if (!entries.size) continue;
        RelocationTable *table = &file->relocation_tables[file->relocation_table_count++];
        *table = (RelocationTable){&file->sections[i], &file->symbols,
                                   entries.size / RELOCATION_SIZE, true, .entries = entries};
        file->sections[i].relocations = table;
    }
    return file->relocation_tables != NULL;
}

bool pe_relocate(const ObjectFile *file, const ObjectSection *section, uint8_t *content,
                 Error *error) {
    RelocationIterator relocations = {.table = section->relocations};
    for (const ObjectRelocation *relocation; (relocation = relocation_next(&relocations));) {
        if (relocation->type == 0) continue;
        const CoffRelocationType *type = find_type(file, relocation->type);
        uint64_t offset = relocation->address - section->address;
        if (!type || !type->type.size || section->compression)
            return FAIL(error, STRATA_UNSUPPORTED,
                        "left out: the relocation at 0x%" PRIx64 " is of unknown type %" PRIu32,
                        offset, relocation->type);
        if (!fits_within(offset, type->type.size, section->size))
            return FAIL(error, STRATA_BAD_INPUT, "a relocation at 0x%" PRIx64 " is out of bounds",
                        offset);
        ObjectSymbol symbol = object_symbol(&file->symbols, relocation->symbol);
        uint64_t value = symbol.address + (uint64_t)relocation->addend;
        if (type->type.kind == RELOCATION_RELATIVE) value -= relocation->address;
        /* A debug section's address is already its offset among its namesakes. */
        if (type->is_from_section && symbol.section && symbol.section->is_loaded)
            value -= symbol.section->address;
        for (size_t i = 0; i < type->type.size; i++)
            content[offset + i] = (uint8_t)(value >> 8 * i);
    }
    return true;
}
