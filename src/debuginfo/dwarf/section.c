#include "debuginfo/dwarf/section.h"

#include <stdio.h>

#define LENGTH_IS_64_BIT 0xffffffff
#define FIRST_TEXT_WINDOW 512

const char *const dwarf_section_names[DEBUG_SECTION_COUNT] = {
    [DEBUG_ABBREV] = ".debug_abbrev",
    [DEBUG_ADDR] = ".debug_addr",
    [DEBUG_ARANGES] = ".debug_aranges",
    [DEBUG_CU_INDEX] = ".debug_cu_index",
    [DEBUG_INFO] = ".debug_info",
    [DEBUG_LINE] = ".debug_line",
    [DEBUG_LINE_STR] = ".debug_line_str",
    [DEBUG_LOC] = ".debug_loc",
    [DEBUG_LOCLISTS] = ".debug_loclists",
    [DEBUG_RANGES] = ".debug_ranges",
    [DEBUG_RNGLISTS] = ".debug_rnglists",
    [DEBUG_STR] = ".debug_str",
    [DEBUG_STR_OFFSETS] = ".debug_str_offsets",
    [DEBUG_TU_INDEX] = ".debug_tu_index",
    [DEBUG_TYPES] = ".debug_types",
};

DwarfImage dwarf_image_load(const DebugHost *host, DebugFile *file, bool is_split) {
    DwarfImage image = {file->path, .big_endian = file->big_endian};
    for (DwarfSectionId id = 0; id < DEBUG_SECTION_COUNT; id++) {
        if (id == DEBUG_LOC && !host->expects_locals) break;
        char name[32];
        snprintf(name, sizeof name, "%s%s", dwarf_section_names[id],
                 is_split && id != DEBUG_CU_INDEX && id != DEBUG_TU_INDEX ? ".dwo" : "");
        /* The other sections are much smaller, and one unit refers all over them. */
        image.sections[id] = host->load_section(host->context, file, name, id == DEBUG_INFO);
    }
    return image;
}

Cursor section_range(const DwarfImage *image, DwarfSectionId id, uint64_t offset, uint64_t size) {
    const DebugSection *section = &image->sections[id];
    if (!section->data || !fits_within(offset, size, section->size) ||
        (section->fetch && !section->fetch(section->source, section->data + offset, size)))
        return (Cursor){.failed = true};
    return cursor_over(section->data + offset, size, image->big_endian);
}

Cursor section_tail(const DwarfImage *image, DwarfSectionId id, uint64_t offset) {
    return section_range(image, id, offset, image->sections[id].size - offset);
}

bool section_table_entry(const DwarfImage *image, DwarfSectionId id, uint64_t base, uint64_t index,
                         uint8_t size, uint64_t *value) {
    uint64_t offset;
    if (__builtin_mul_overflow(index, size, &offset) ||
        __builtin_add_overflow(offset, base, &offset))
        return false;
    Cursor cursor = section_range(image, id, offset, size);
    *value = cursor_unsigned(&cursor, size);
    return !cursor.failed;
}

const char *section_text(const DwarfImage *image, DwarfSectionId id, uint64_t offset) {
    uint64_t size = image->sections[id].size;
    if (offset >= size) return NULL;
    /* Reading the text itself would miss the cache, and it may never be wanted. */
    const DebugSection *section = &image->sections[id];
    if (!section->fetch && section->data[size - 1] == '\0')
        return (const char *)section->data + offset;
    for (uint64_t window = FIRST_TEXT_WINDOW;; window *= 8) {
        Cursor cursor = section_range(image, id, offset, MIN(window, size - offset));
        if (cursor.failed) return NULL;
        const char *text = cursor_text(&cursor);
        if (text || window >= size - offset) return text;
    }
}

bool section_extent(const DwarfImage *image, DwarfSectionId id, uint64_t offset,
                    DwarfExtent *extent) {
    uint64_t length;
    if (!section_table_entry(image, id, offset, 0, 4, &length)) return false;
    *extent = (DwarfExtent){.content = offset + 4, .offset_size = 4};
    if (length == LENGTH_IS_64_BIT) {
        if (!section_table_entry(image, id, offset + 4, 0, 8, &length)) return false;
        *extent = (DwarfExtent){.content = offset + 12, .offset_size = 8};
    }
    extent->end = extent->content + length;
    return fits_within(extent->content, length, image->sections[id].size);
}
