/* DWARF as a format of debug information. */
#include "debuginfo/dwarf/format.h"

#include "debuginfo/dwarf/aranges.h"

static void parser_init(void *storage, ArenaPool *pool) {
    DwarfParser *parser = storage;
    parser->arena.pool = pool;
}

static void parser_deinit(void *storage) {
    DwarfParser *parser = storage;
    arena_deinit(&parser->arena);
    map_deinit(&parser->abbrev_tables);
    array_deinit(&parser->abbrevs);
    array_deinit(&parser->files);
    array_deinit(&parser->rows);
    array_deinit(&parser->sequences);
    array_deinit(&parser->wide_details);
    array_deinit(&parser->functions);
    array_deinit(&parser->scopes);
    range_builder_deinit(&parser->ranges);
}

static DebugInfo *open_info(const DebugHost *host, DebugFile *file, void *storage) {
    DwarfParser *parser = storage;
    DwarfInfo *info = arena_new(&parser->arena, DwarfInfo, 1);
    if (!info) {
        host->warn(host->context, STRATA_NO_MEMORY, "out of memory");
        return NULL;
    }
    info->base = (DebugInfo){&dwarf_format, host};
    info->main = (Dwarf){dwarf_image_load(host, file, false), .info = info};
    return &info->base;
}

static size_t read_units(DebugInfo *info, UnitSet set, size_t lookups, void *parser) {
    Dwarf *dwarf = &((DwarfInfo *)info)->main;
    if (set == UNITS_LISTED) {
        dwarf_expect_lookups(dwarf, lookups, parser);
        return dwarf->run_count;
    }
    dwarf_read_unlisted_units(dwarf, parser);
    return dwarf->run_count + dwarf->unlisted_count;
}

static UnitId find_unit(const DebugInfo *info, UnitSet set, uint64_t address, size_t *hint,
                        uint64_t *until) {
    const Dwarf *dwarf = &((const DwarfInfo *)info)->main;
    if (set == UNITS_LISTED && !once_is_done(&dwarf->listed_once))
        return aranges_scan(dwarf, address);
    const RangeMap *map = set == UNITS_LISTED ? &dwarf->listed : &dwarf->unlisted;
    if (until) range_map_limit(map, address, until);
    uint32_t index = range_map_find_near(map, address, hint);
    return set == UNITS_LISTED || index == RANGE_NONE ? index : (UnitId)dwarf->run_count + index;
}

static DebugUnit *unit_by_id(DebugInfo *info, UnitId id, void *parser) {
    return (DebugUnit *)dwarf_unit(&((DwarfInfo *)info)->main, id, parser);
}

/* Unlisted units were read in order to find them. */
static SectionRange unit_range(const DebugInfo *info, UnitId id) {
    const Dwarf *dwarf = &((const DwarfInfo *)info)->main;
    if (id >= dwarf->run_count || once_is_done(&dwarf->runs[id].once)) return (SectionRange){0};
    uint64_t start = dwarf->run_offsets[id];
    return (SectionRange){&dwarf->image.sections[DEBUG_INFO], start,
                          dwarf_run_end(dwarf, id) - start};
}

/* Linkers lay out all sections unit by unit, so those that are read in pieces are wanted about as
 * far, in proportion, as .debug_info is. */
static size_t needed_ranges(const DebugInfo *info, uint64_t reach, SectionRange *ranges) {
    static const struct {
        DwarfSectionId id;
        bool in_pieces;
    } order[] = {{DEBUG_INFO, true},    {DEBUG_ABBREV, false}, {DEBUG_RNGLISTS, false},
                 {DEBUG_RANGES, false}, {DEBUG_LINE, true},    {DEBUG_LINE_STR, true},
                 {DEBUG_STR, true}};
    _Static_assert(COUNT_OF(order) <= MAX_NEEDED_RANGES, "the caller has room for them");
    const DebugSection *sections = ((const DwarfInfo *)info)->main.image.sections;
    double share = (double)reach / (double)MAX(sections[DEBUG_INFO].size, 1);
    for (size_t i = 0; i < COUNT_OF(order); i++) {
        const DebugSection *section = &sections[order[i].id];
        uint64_t size = order[i].in_pieces ? (uint64_t)(share * (double)section->size) : UINT64_MAX;
        ranges[i] = (SectionRange){section, 0, MIN(size, section->size)};
    }
    return COUNT_OF(order);
}

const DebugFormat dwarf_format = {
    .main_section = ".debug_info",
    .parser_size = sizeof(DwarfParser),
    .parser_init = parser_init,
    .parser_deinit = parser_deinit,
    .open = open_info,
    .read_units = read_units,
    .find_unit = find_unit,
    .unit = unit_by_id,
    .locate = dwarf_locate,
    .unit_range = unit_range,
    .needed_ranges = needed_ranges,
    .source = dwarf_unit_source,
    .file = dwarf_file,
    .file_md5 = dwarf_file_md5,
    .visit_places = dwarf_visit_places,
    .declares_noreturn = dwarf_declares_noreturn,
    .frame_details = dwarf_frame_details,
    .add_locals = dwarf_add_locals,
    .find_static = dwarf_find_static,
    .create_declarations = dwarf_create_declarations,
};
