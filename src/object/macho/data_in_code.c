/* The data among a file's code. On x86-64, each function's jump tables follow its instructions. */
#include "object/macho/file.h"

#define LEA_SIZE 7
/* Several jumps may share a table, but a damaged file must not have it read without end. */
#define MOST_READS_PER_BYTE 16

static void add_listed(const MachoFile *macho, RangeMapBuilder *ranges, Range like) {
    for (Cursor entries = macho_cursor(macho->linkedit[LINKEDIT_DATA_IN_CODE], 0);
         cursor_left(&entries);) {
        like.start = macho->base + macho->object.shift + cursor_u32(&entries);
        like.end = like.start + cursor_u16(&entries);
        cursor_u16(&entries); /* the size of a table's entries */
        range_builder_add(ranges, like);
    }
}

/* Where in `code` a `lea REGISTER, [rip + distance]` at `offset` points, if that is further on.
 * Else 0. */
static size_t find_forward_lea(Str code, size_t offset) {
    Cursor lea = macho_cursor(code, offset);
    if ((cursor_u8(&lea) & 0xfb) != 0x48 || cursor_u8(&lea) != 0x8d ||
        (cursor_u8(&lea) & 0xc7) != 0x05)
        return 0;
    size_t target = offset + LEA_SIZE + cursor_u32(&lea);
    return !lea.failed && target < code.size ? target : 0;
}

/* Each entry is the distance from the table back to a case. One of 0 is for a case that can't
 * happen, or else is padding. */
static size_t find_table_end(Str code, size_t table, size_t *budget) {
    size_t end = table;
    for (Cursor entries = macho_cursor(code, table); *budget && cursor_left(&entries); --*budget) {
        int64_t distance = (int32_t)cursor_u32(&entries);
        if (distance > 0 || (size_t)-distance > table) break;
        if (distance) end = code.size - cursor_left(&entries);
    }
    return end;
}

static void add_tables_of(uint64_t address, Str code, RangeMapBuilder *ranges, Range like) {
    size_t budget = code.size * MOST_READS_PER_BYTE;
    for (size_t at = 1, skipped; (skipped = str_find_char(str_skip(code, at), '\x8d')) != STR_NONE;
         at++) {
        at += skipped;
        size_t table = find_forward_lea(code, at - 1);
        if (!table || (address + table) % sizeof(uint32_t)) continue;
        like.start = address + table;
        like.end = address + find_table_end(code, table, &budget);
        range_builder_add(ranges, like);
    }
}

/* Apple's newer linker leaves LC_DATA_IN_CODE empty. A table then shows by a function that takes an
 * address within itself, at which there are distances back into it. */
static void add_unlisted(const MachoFile *macho, RangeMapBuilder *ranges, Range like) {
    DeclaredFunctions functions = {0};
    ranges->failed |= !macho_add_function_starts(macho, &functions);
    for (size_t i = 0; i < functions.count; i++) {
        uint64_t address = functions.items[i].address;
        Str code = object_bytes_at(&macho->object, address);
        add_tables_of(address, str_take(code, functions.items[i].size), ranges, like);
    }
    array_deinit(&functions);
}

void macho_find_data_in_code(const ObjectFile *file, RangeMapBuilder *ranges, Range like) {
    const MachoFile *macho = macho_of(file);
    if (macho->linkedit[LINKEDIT_DATA_IN_CODE].size) add_listed(macho, ranges, like);
    else if (file->machine == MACHINE_X86_64) add_unlisted(macho, ranges, like);
}
