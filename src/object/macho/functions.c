/* The tables of a Mach-O file that say where its functions are. */
#include "object/macho/file.h"

/* LC_FUNCTION_STARTS lists every function, each as its distance from the one before. */
bool macho_add_function_starts(const MachoFile *macho, DeclaredFunctions *functions) {
    Cursor distances = macho_cursor(macho->linkedit[LINKEDIT_FUNCTION_STARTS], 0);
    uint64_t thumb_bit = macho->object.machine_number == CPU_TYPE_ARM;
    uint64_t address = macho->base;
    for (uint64_t distance = cursor_uleb(&distances); distance;) {
        address += distance;
        distance = cursor_uleb(&distances);
        /* The last runs to the end of its section. */
        DeclaredFunction function = {address & ~thumb_bit,
                                     .size = distance ? distance : UINT32_MAX};
        if (!array_push(functions, function)) return false;
    }
    return true;
}

/* ---- __unwind_info, from <mach-o/compact_unwind_encoding.h> ----
 *
 * It has an index of pages, and each page lists functions with an encoding of their frames. A run
 * of functions with one encoding shares an entry, so the table gives only some starts, and no
 * sizes. */

enum { UNWIND_SECOND_LEVEL_REGULAR = 2, UNWIND_SECOND_LEVEL_COMPRESSED = 3 };
#define UNWIND_IS_NOT_FUNCTION_START 0x80000000

typedef struct {
    Str table, common_encodings;
    uint64_t base;
    size_t room; /* for how many more entries, since damaged pages may overlap */
    DeclaredFunctions *functions;
} CompactUnwind;

/* An encoding of 0 says that nothing is known, and may mark a gap. */
static bool add_unwound(CompactUnwind *unwind, uint64_t offset, uint32_t encoding) {
    return !encoding || encoding & UNWIND_IS_NOT_FUNCTION_START ||
           array_push(unwind->functions, (DeclaredFunction){.address = unwind->base + offset});
}

static bool add_page(CompactUnwind *unwind, Str page, uint32_t first_function) {
    Cursor header = macho_cursor(page, 0);
    uint32_t kind = cursor_u32(&header);
    if (kind != UNWIND_SECOND_LEVEL_REGULAR && kind != UNWIND_SECOND_LEVEL_COMPRESSED) return true;
    Cursor entries = macho_cursor(page, cursor_u16(&header));
    size_t count = cursor_u16(&header), common_size = unwind->common_encodings.size;
    Str own_encodings = str_skip(page, cursor_u16(&header));
    for (; count && unwind->room; count--, unwind->room--) {
        uint32_t word = cursor_u32(&entries);
        size_t at = (word >> 24) * sizeof(uint32_t);
        Cursor shared = at < common_size ? macho_cursor(unwind->common_encodings, at)
                                         : macho_cursor(own_encodings, at - common_size);
        if (kind == UNWIND_SECOND_LEVEL_REGULAR
                ? !add_unwound(unwind, word, cursor_u32(&entries))
                : !add_unwound(unwind, (uint64_t)first_function + (word & 0xffffff),
                               cursor_u32(&shared)))
            return false;
    }
    return true;
}

static bool add_exception_tables(CompactUnwind *unwind, uint32_t start, uint32_t end) {
    for (Cursor entries = macho_cursor(str_take(unwind->table, end), start);
         cursor_left(&entries) >= 8;) {
        DeclaredFunction function = {.address = unwind->base + cursor_u32(&entries)};
        function.exception_table = unwind->base + cursor_u32(&entries);
        if (!array_push(unwind->functions, function)) return false;
    }
    return true;
}

/* Its starts are left out if there is a full list of them. */
static bool add_compact_unwind(const MachoFile *macho, Str table, DeclaredFunctions *functions) {
    Cursor header = macho_cursor(table, 0);
    if (cursor_u32(&header) != 1) return true;
    CompactUnwind unwind = {table, str_skip(table, cursor_u32(&header)), macho->base,
                            table.size / sizeof(uint32_t), functions};
    unwind.common_encodings =
        str_take(unwind.common_encodings, cursor_u32(&header) * sizeof(uint32_t));
    cursor_skip(&header, 8); /* the personality routines */
    Cursor index = macho_cursor(table, cursor_u32(&header));
    bool wants_starts = !macho->linkedit[LINKEDIT_FUNCTION_STARTS].size;
    uint32_t tables_start = 0, tables_end = 0;
    for (uint32_t i = 0, count = cursor_u32(&header); i < count && cursor_left(&index); i++) {
        uint32_t first_function = cursor_u32(&index), page = cursor_u32(&index);
        tables_end = cursor_u32(&index);
        if (i == 0) tables_start = tables_end;
        if (wants_starts && page && !add_page(&unwind, str_skip(table, page), first_function))
            return false;
    }
    return add_exception_tables(&unwind, tables_start, tables_end);
}

/* Of two entries for one function the first is kept, so the tables that know more come first. */
bool macho_find_functions(const ObjectFile *file, DeclaredFunctions *functions) {
    const ObjectSection *go = object_section_named(file, ".gopclntab");
    const ObjectSection *frames = object_section_named(file, ".eh_frame");
    const ObjectSection *unwind = object_section_named(file, "__TEXT,__unwind_info");
    return (!go ||
            go_find_functions(file, go, object_section_named(file, "__TEXT,__text"), functions)) &&
           macho_add_function_starts(macho_of(file), functions) &&
           (!frames || eh_frame_find_functions(file, frames, functions)) &&
           (!unwind || add_compact_unwind(macho_of(file), unwind->bytes, functions));
}

/* Constructors that are listed by pointer are found through those pointers' rebases. */
bool macho_find_entry_points(const ObjectFile *file, Addresses *addresses) {
    const MachoFile *macho = macho_of(file);
    bool whole = array_push(addresses, file->entry);
    for (size_t i = 0; i < macho->header_count; i++) {
        if ((macho->sections[i].flags & SECTION_TYPE) != S_INIT_FUNC_OFFSETS) continue;
        for (Cursor offsets = macho_cursor(file->sections[i].bytes, 0);
             whole && cursor_left(&offsets);)
            whole = array_push(addresses, macho->base + cursor_u32(&offsets));
    }
    return whole;
}
