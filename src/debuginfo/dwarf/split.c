#include "debuginfo/dwarf/split.h"

typedef struct SplitFile {
    const char *name; /* what the unit that it was found for calls it */
    DwarfImage image;
} SplitFile;

typedef struct {
    DwarfUnit *skeleton;
    const char *name; /* of its .dwo file */
    DwarfParser *parser;
    DwarfUnit *found;
} SplitSearch;

/* A file may hold type units too, and after link-time optimisation several compile units. */
static bool find_in_image(SplitSearch *search, const DwarfImage *image) {
    DwarfUnit *skeleton = search->skeleton;
    Dwarf *dwarf = arena_new(&search->parser->arena, Dwarf, 1);
    if (!dwarf) return unit_fail_no_memory(skeleton);
    *dwarf = (Dwarf){*image, .info = skeleton->dwarf->info, .skeleton = skeleton};
    DwarfUnit *unit = dwarf_next_unit(dwarf, NULL, search->parser);
    while (unit && unit->dwo_id != skeleton->dwo_id)
        unit = dwarf_next_unit(dwarf, unit, search->parser);
    search->found = unit;
    return unit != NULL;
}

/* A package's index (section 7.3.5.3): a hash table from a unit's ID to a row, whose columns give
 * the unit's part of each section. */
typedef struct {
    const DwarfImage *image;
    DwarfSectionId section; /* compile units have one index, and type units another */
    uint64_t column_count, row_count, slot_count;
    uint64_t ids, rows, columns, offsets, sizes; /* where each table starts */
    bool is_dwarf_5;
} PackageIndex;

static PackageIndex read_index(const DwarfImage *image, DwarfSectionId section) {
    enum { HEADER_SIZE = 16, GNU_VERSION = 2 };
    Cursor cursor = section_range(image, section, 0, HEADER_SIZE);
    PackageIndex index = {image, section, .is_dwarf_5 = cursor_u32(&cursor) != GNU_VERSION};
    index.column_count = cursor_u32(&cursor);
    index.row_count = cursor_u32(&cursor);
    index.slot_count = cursor_u32(&cursor);
    index.ids = HEADER_SIZE;
    index.rows = index.ids + 8 * index.slot_count;
    index.columns = index.rows + 4 * index.slot_count;
    index.offsets = index.columns + 4 * index.column_count;
    index.sizes = index.offsets + 4 * index.column_count * index.row_count;
    uint64_t size = image->sections[section].size;
    if (index.offsets > size || index.sizes > size) index.slot_count = 0;
    return index;
}

/* 0 if it is out of bounds, which is also what marks an empty slot. */
static uint64_t index_entry(const PackageIndex *index, uint64_t table, uint64_t slot,
                            uint8_t size) {
    uint64_t value = 0;
    section_table_entry(index->image, index->section, table, slot, size, &value);
    return value;
}

/* Rows count from 1; 0 means none. */
static uint64_t find_row(const PackageIndex *index, uint64_t id) {
    uint64_t mask = index->slot_count - 1;
    uint64_t slot = id & mask;
    for (uint64_t tries = 0; tries < index->slot_count; tries++) {
        uint64_t row = index_entry(index, index->rows, slot, 4);
        if (row == 0 || index_entry(index, index->ids, slot, 8) == id) return row;
        slot = (slot + ((id >> 32 & mask) | 1)) & mask;
    }
    return 0;
}

static DebugSection *section_for_column(DwarfImage *image, uint64_t column, bool is_dwarf_5) {
    switch (column) {
    case DW_SECT_INFO: return &image->sections[DEBUG_INFO];
    case DW_SECT_TYPES: return &image->sections[DEBUG_TYPES];
    case DW_SECT_ABBREV: return &image->sections[DEBUG_ABBREV];
    case DW_SECT_LINE: return &image->sections[DEBUG_LINE];
    case DW_SECT_LOCLISTS: return &image->sections[is_dwarf_5 ? DEBUG_LOCLISTS : DEBUG_LOC];
    case DW_SECT_STR_OFFSETS: return &image->sections[DEBUG_STR_OFFSETS];
    case DW_SECT_RNGLISTS: return is_dwarf_5 ? &image->sections[DEBUG_RNGLISTS] : NULL;
    default: return NULL;
    }
}

/* Narrows the package to one unit's parts, which then look like its .dwo file. */
static bool narrow_package(const PackageIndex *index, uint64_t id, DwarfImage *image) {
    uint64_t row = find_row(index, id);
    if (row == 0) return false;
    *image = *index->image;
    if (index->section == DEBUG_CU_INDEX) image->sections[DEBUG_TYPES] = (DebugSection){0};
    for (uint64_t i = 0; i < index->column_count; i++) {
        DebugSection *section =
            section_for_column(image, index_entry(index, index->columns, i, 4), index->is_dwarf_5);
        if (!section || !section->data) continue;
        uint64_t cell = (row - 1) * index->column_count + i;
        uint64_t offset = index_entry(index, index->offsets, cell, 4);
        uint64_t size = index_entry(index, index->sizes, cell, 4);
        if (!fits_within(offset, size, section->size)) return false;
        section->data += offset;
        section->size = size;
    }
    return true;
}

static bool find_in_package(SplitSearch *search, const DwarfImage *package) {
    PackageIndex index = read_index(package, DEBUG_CU_INDEX);
    DwarfImage image;
    return narrow_package(&index, search->skeleton->dwo_id, &image) &&
           find_in_image(search, &image);
}

static bool find_in_file(void *context, DebugFile *file) {
    SplitSearch *search = context;
    DwarfInfo *info = search->skeleton->dwarf->info;
    SplitFile *split = arena_new(&search->parser->arena, SplitFile, 1);
    if (!split) return unit_fail_no_memory(search->skeleton);
    *split = (SplitFile){search->name, dwarf_image_load(info->base.host, file, true)};
    if (!find_in_image(search, &split->image)) return false;
    info->last_split_file = split;
    return true;
}

/* The module's .dwp package, opened on first use. If there is none, the image has no sections. */
static const DwarfImage *open_package(DwarfInfo *info) {
    if (once_begin(&info->package_once)) {
        const DebugHost *host = info->base.host;
        DebugFile *file = host->open_package(host->context);
        if (file) info->package = dwarf_image_load(host, file, true);
        once_end(&info->package_once);
    }
    return &info->package;
}

static DwarfUnit *find_split_unit(DwarfUnit *skeleton, DwarfParser *parser) {
    DwarfInfo *info = skeleton->dwarf->info;
    SplitSearch search = {skeleton, .parser = parser};
    if (find_in_package(&search, open_package(info))) return search.found;

    const char *folder = unit_text(skeleton, skeleton->compile_folder, parser);
    const char *name = search.name = unit_text(skeleton, skeleton->dwo_name, parser);
    /* After link-time optimisation, many units name one file. */
    const SplitFile *last = info->last_split_file;
    if (name && last && strcmp(last->name, name) == 0 && find_in_image(&search, &last->image))
        return search.found;
    const DebugHost *host = info->base.host;
    if (name && host->open_split(host->context, folder, name, find_in_file, &search))
        return search.found;
    skeleton->base.is_damaged = true;
    return NULL;
}

DwarfUnit *split_unit_or_self(DwarfUnit *unit, DwarfParser *parser) {
    if (unit->dwo_name.kind == VALUE_OTHER) return unit;
    if (once_begin(&unit->split.once)) {
        unit->split.table = find_split_unit(unit, parser);
        once_end(&unit->split.once);
    }
    return unit->split.table ? unit->split.table : unit;
}

DwarfUnit *split_type_unit(Dwarf *split, uint64_t signature, DwarfParser *parser) {
    if (!split->skeleton) return NULL;
    PackageIndex index = read_index(open_package(split->info), DEBUG_TU_INDEX);
    Dwarf narrowed = {.info = split->info, .skeleton = split->skeleton};
    if (!narrow_package(&index, signature, &narrowed.image)) return NULL;
    Dwarf *dwarf = arena_copy(&parser->arena, &narrowed, 1);
    if (!dwarf) dwarf_warn_no_memory(split);
    else if (!index.is_dwarf_5) dwarf = dwarf_type_file(dwarf, parser);
    return dwarf ? dwarf_unit_holding(dwarf, 0, parser) : NULL;
}

bool split_next_type_signature(Dwarf *split, uint64_t *slot, uint64_t *signature) {
    PackageIndex index = read_index(open_package(split->info), DEBUG_TU_INDEX);
    while (*slot < index.slot_count && index_entry(&index, index.rows, *slot, 4) == 0) ++*slot;
    if (*slot >= index.slot_count) return false;
    *signature = index_entry(&index, index.ids, (*slot)++, 8);
    return true;
}
