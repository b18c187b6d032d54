/* The jump tables that compilers for x86 Windows put among the code, after their function. Nothing
 * in the file marks them, so they are found from the instruction that reads them:
 *
 *     mov ecx, [rdx + 4*rax + TABLE]            MSVC, x64: RVAs, with the image's base in rdx
 *     jmp [4*eax + TABLE]                       MSVC, i386: addresses
 *     lea rcx, [rip + TABLE]; movsxd ...        clang, x64: distances from the table
 *
 * For a sparse switch, MSVC first takes the index from a table of bytes, with `movzx`. The code is
 * searched as bytes, not as instructions. Other bytes pass for a table only if they point nearby,
 * to words that point nearby too. */
#include "object/pe/file.h"

/* How far a table may be from the code that reads it, and from its cases, unless the unwind table
 * puts them in one function. */
#define MAX_DISTANCE (256 * KIB)
/* How far the second instruction of a pair may be from the first. */
#define MAX_LEAD 24

typedef struct {
    const ObjectFile *file;
    const ObjectSection *section;
    const uint8_t *code;
    RangeMapBuilder *ranges;
    Range like;
    size_t budget; /* of bytes to read in tables, since many jumps may share one */
} PeTableFinder;

/* Places are offsets in the section. */
static void add_data(PeTableFinder *finder, size_t start, size_t end) {
    Range range = finder->like;
    range.start = finder->section->address + start;
    range.end = finder->section->address + end;
    range_builder_add(finder->ranges, range);
    finder->budget -= MIN(finder->budget, end - start);
}

/* The place that the word at `at` stands for, if words count from the place `origin`. */
static uint32_t follow(const PeTableFinder *finder, size_t at, uint32_t origin) {
    return pe_u32_at(finder->section->bytes, at) + origin;
}

static bool is_near(const PeTableFinder *finder, size_t place, size_t other) {
    if (place >= finder->section->bytes.size) return false;
    uint64_t first = finder->section->address + MIN(place, other);
    uint64_t last = finder->section->address + MAX(place, other);
    return last - first < MAX_DISTANCE || pe_has_unwind_entry(finder->file, first, last);
}

/* Returns how many entries the table has. One that follows it at once is counted in. */
static size_t add_table(PeTableFinder *finder, size_t table, uint32_t origin) {
    size_t end = table;
    while (end + 4 <= finder->section->bytes.size && pe_u32_at(finder->section->bytes, end) &&
           is_near(finder, follow(finder, end, origin), table))
        end += 4;
    if (end - table < 2 * sizeof(uint32_t)) return 0;
    add_data(finder, table, end);
    return (end - table) / 4;
}

/* Looks before the word at `at` for the `movzx` of a table of indexes, which are below `count`. */
static void add_indexes(PeTableFinder *finder, size_t at, uint32_t origin, size_t count) {
    const uint8_t *code = finder->code;
    for (size_t i = at - MIN(at, MAX_LEAD); i + 3 < at; i++) {
        if (code[i] != 0x0f || code[i + 1] != 0xb6 || code[i + 2] >> 6 != 2) continue;
        size_t table = follow(finder, i + ((code[i + 2] & 7) == 4 ? 4 : 3), origin), end = table;
        if (table < at || !is_near(finder, table, at)) continue;
        size_t limit =
            table + pe_code_before_next_entry(finder->file, finder->section->address + table).size;
        while (end < limit && end < finder->section->bytes.size && code[end] < count) end++;
        add_data(finder, table, end);
    }
}

static bool loads_signed_entry(const PeTableFinder *finder, size_t at) {
    const uint8_t *code = finder->code;
    for (size_t i = at; i < at + MAX_LEAD && i + 2 < finder->section->bytes.size; i++)
        if (code[i] == 0x63 && (code[i + 1] & 0x87) == 4 && code[i + 2] >> 6 == 2) return true;
    return false;
}

/* The `lea` may be hoisted far from the load, but no function starts with two such distances. */
static bool leads_back_twice(const PeTableFinder *finder, uint32_t table) {
    return follow(finder, table, table) < table && follow(finder, (size_t)table + 4, table) < table;
}

static void search_linked_code(PeTableFinder *finder) {
    const ObjectFile *file = finder->file;
    const uint8_t *code = finder->code;
    uint32_t origin =
        (uint32_t)((file->is_64_bit ? file->image_base : 0) - finder->section->address);
    for (size_t at = 3; at + 4 <= finder->section->bytes.size && finder->budget; at++) {
        bool is_scaled = (code[at - 2] & 7) == 4 && code[at - 1] >> 6 == 2;
        if (is_scaled && code[at - 3] == (file->is_64_bit ? 0x8b : 0xff)) {
            size_t table = follow(finder, at, origin);
            size_t count = is_near(finder, table, at) ? add_table(finder, table, origin) : 0;
            if (count) add_indexes(finder, at, origin, count);
        } else if (code[at - 2] == 0x8d && (code[at - 1] & 0xc7) == 5 && file->is_64_bit) {
            uint32_t table = follow(finder, at, (uint32_t)at + 4);
            if (table > at && is_near(finder, table, at) &&
                (loads_signed_entry(finder, at + 4) || leads_back_twice(finder, table)))
                add_table(finder, table, table);
        }
    }
}

/* In an object file, an entry is a relocation to a label before it in its own section, next to
 * another such. */
static void search_relocations(PeTableFinder *finder) {
    const ObjectSection *section = finder->section;
    RelocationIterator entries = {.table = section->relocations};
    uint64_t last = 0;
    for (const ObjectRelocation *entry; (entry = relocation_next(&entries));) {
        ObjectSymbol symbol = object_symbol(&finder->file->symbols, entry->symbol);
        if (symbol.section != section || symbol.type == SYMBOL_FUNCTION ||
            symbol.address + (uint64_t)entry->addend >= entry->address)
            continue;
        if (entry->address == last + 4)
            add_data(finder, last - section->address, last + 8 - section->address);
        last = entry->address;
    }
}

/* GNU ld ends the code with lists of constructors and of destructors. Each is -1, pointers, 0. */
static void add_constructor_lists(PeTableFinder *finder) {
    const ObjectFile *file = finder->file;
    Str code = finder->section->bytes;
    size_t word_size = file->is_64_bit ? 8 : 4, lists = 0;
    for (size_t at = code.size; code.size % word_size == 0 && at;) {
        at -= word_size;
        Cursor cursor = object_cursor(file, str_skip(code, at));
        uint64_t word = object_word(file, &cursor);
        bool starts_list = word == (file->is_64_bit ? UINT64_MAX : UINT32_MAX);
        if (!starts_list && word && word - finder->section->address >= code.size) return;
        if (starts_list && ++lists == 2) {
            add_data(finder, at, code.size);
            return;
        }
    }
}

void pe_find_x86_tables(const ObjectFile *file, RangeMapBuilder *ranges, Range like) {
    PeTableFinder finder = {file, .ranges = ranges, like, .budget = file->image.size};
    for (size_t i = 0; i < file->section_count; i++) {
        finder.section = &file->sections[i];
        finder.code = (const uint8_t *)finder.section->bytes.data;
        if (!finder.section->is_code) continue;
        if (finder.section->relocations) search_relocations(&finder);
        if (file->is_relocatable) continue;
        search_linked_code(&finder);
        add_constructor_lists(&finder);
    }
}
