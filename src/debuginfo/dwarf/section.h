/* DWARF's sections, and bounded access to them. */
#pragma once

#include "base/cursor.h"
#include "debuginfo/host.h"

typedef enum {
    DEBUG_ABBREV,
    DEBUG_ADDR,
    DEBUG_ARANGES,
    DEBUG_CU_INDEX,
    DEBUG_INFO,
    DEBUG_LINE,
    DEBUG_LINE_STR,
    DEBUG_RANGES,
    DEBUG_RNGLISTS,
    DEBUG_STR,
    DEBUG_STR_OFFSETS,
    /* Only variables and types need the rest. */
    DEBUG_LOC,
    DEBUG_LOCLISTS,
    DEBUG_TU_INDEX,
    DEBUG_TYPES,
    DEBUG_SECTION_COUNT,
} DwarfSectionId;

extern const char *const dwarf_section_names[DEBUG_SECTION_COUNT];

/* The debug sections of one file. */
typedef struct {
    const char *path;
    bool big_endian;
    DebugSection sections[DEBUG_SECTION_COUNT];
} DwarfImage;

/* With `is_split`, the sections are those of a .dwo or .dwp file. */
DwarfImage dwarf_image_load(const DebugHost *host, DebugFile *file, bool is_split);

/* Each of these gives a failed cursor for bytes that are out of bounds or can't be had. */
Cursor section_range(const DwarfImage *image, DwarfSectionId id, uint64_t offset, uint64_t size);
/* From `offset` to the end, for lists that don't state their size. */
Cursor section_tail(const DwarfImage *image, DwarfSectionId id, uint64_t offset);
/* Entry `index` of a table of `size`-byte numbers that starts at `base`. */
bool section_table_entry(const DwarfImage *image, DwarfSectionId id, uint64_t base, uint64_t index,
                         uint8_t size, uint64_t *value);
/* NULL unless the text ends inside the section. */
const char *section_text(const DwarfImage *image, DwarfSectionId id, uint64_t offset);

/* The initial length of a unit or table (section 7.4). */
typedef struct {
    uint64_t content, end; /* offsets: past the length field, and past everything */
    uint8_t offset_size;   /* 4, or 8 in 64-bit DWARF */
} DwarfExtent;

bool section_extent(const DwarfImage *image, DwarfSectionId id, uint64_t offset,
                    DwarfExtent *extent);

static inline Cursor section_content(const DwarfImage *image, DwarfSectionId id,
                                     DwarfExtent extent) {
    return section_range(image, id, extent.content, extent.end - extent.content);
}
