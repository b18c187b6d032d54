#include "debuginfo/dwarf/dwarf.h"

#include "debuginfo/dwarf/aranges.h"
#include "debuginfo/dwarf/line.h"
#include "debuginfo/dwarf/ranges.h"

#include <inttypes.h>
#include <stdio.h>

/* Sorting the ranges of .debug_aranges takes about as long as this many scans of them. */
#define MAX_SCANS 64

void dwarf_warn(const Dwarf *dwarf, DwarfSectionId section, uint64_t offset, const char *message) {
    char text[1024];
    snprintf(text, sizeof text, "%s: %s+0x%" PRIx64 ": %s", dwarf->image.path,
             dwarf_section_names[section], offset, message);
    dwarf->host->warn(dwarf->host->context, text);
}

bool dwarf_is_live(const Dwarf *dwarf, uint64_t start, uint64_t end) {
    const DwarfHost *host = dwarf->host;
    return start < end && range_map_find(&host->code, start) != RANGE_NONE &&
           (start != 0 || host->is_code_from_zero(host->context, end));
}

void dwarf_read_listed_units(Dwarf *dwarf, Workspace *workspace) {
    if (!once_begin(&dwarf->runs_once)) return;
    if (!aranges_read(dwarf, workspace)) dwarf_warn(dwarf, DEBUG_ARANGES, 0, "out of memory");
    once_end(&dwarf->runs_once);
}

void dwarf_map_listed_units(Dwarf *dwarf, Workspace *workspace) {
    dwarf_read_listed_units(dwarf, workspace);
    if (!once_begin(&dwarf->listed_once)) return;
    if (!aranges_map(dwarf, workspace)) dwarf_warn(dwarf, DEBUG_ARANGES, 0, "out of memory");
    once_end(&dwarf->listed_once);
}

void dwarf_expect_lookups(Dwarf *dwarf, size_t count, Workspace *workspace) {
    if (once_is_done(&dwarf->listed_once)) return;
    if ((dwarf->scans += count) > MAX_SCANS) dwarf_map_listed_units(dwarf, workspace);
    else dwarf_read_listed_units(dwarf, workspace);
}

UnitId dwarf_listed_unit_at(const Dwarf *dwarf, uint64_t address) {
    return once_is_done(&dwarf->listed_once) ? range_map_find(&dwarf->listed, address)
                                             : aranges_scan(dwarf, address);
}

/* Steps from each unit's length to the next. With `units` NULL, only counts them. */
static size_t walk_run(Dwarf *dwarf, size_t run, Unit *units) {
    size_t count = 0;
    Extent extent;
    for (uint64_t offset = dwarf->run_offsets[run]; offset < dwarf_run_end(dwarf, run);
         offset = extent.end) {
        if (!section_extent(&dwarf->image, DEBUG_INFO, offset, &extent)) {
            dwarf_warn(dwarf, DEBUG_INFO, offset, "the unit is damaged or cut short");
            break;
        }
        if (extent.end == extent.content) continue; /* padding */
        /* An unlisted unit is about to be opened: keep its bytes, or they are inflated twice. */
        if (count || !dwarf->runs[run].is_listed)
            section_content(&dwarf->image, DEBUG_INFO, extent);
        if (units) units[count] = (Unit){.dwarf = dwarf, .offset = offset, .extent = extent};
        if (++count == dwarf->runs[run].count) break;
    }
    return count;
}

static UnitRun *read_run(Dwarf *dwarf, size_t index, Workspace *workspace) {
    UnitRun *run = &dwarf->runs[index];
    if (!once_begin(&run->once)) return run;
    run->count = walk_run(dwarf, index, NULL);
    run->units = arena_new(&workspace->arena, Unit, run->count);
    if (!run->units) dwarf_warn(dwarf, DEBUG_INFO, dwarf->run_offsets[index], "out of memory");
    run->count = run->units && run->count ? walk_run(dwarf, index, run->units) : 0;
    once_end(&run->once);
    return run;
}

static void add_unit_ranges(Unit *unit, uint32_t index, RangeMapBuilder *builder,
                            Workspace *workspace) {
    Entry root;
    if (!unit_read_root(unit, workspace, &root)) return;
    if (root.tag != DW_TAG_compile_unit && root.tag != DW_TAG_skeleton_unit) return;
    if (ranges_add_live(unit, &root, index, builder)) return;
    /* It had code, and the linker discarded or folded it. */
    if (entry_has(&root, AT_RANGES) || entry_value(&root, AT_HIGH_PC).number) return;
    /* Some assemblers, and Mono, say where a unit's code is only in its line program. */
    const LineTable *lines = line_table(unit, workspace);
    for (size_t i = 0; i < lines->sequence_count; i++) {
        const LineSequence *sequence = &lines->sequences[i];
        range_builder_add(builder, (Range){sequence->start, sequence->end, index,
                                           dwarf_rank(sequence->start, index)});
    }
}

static bool index_unlisted_units(Dwarf *dwarf, Workspace *workspace) {
    ARRAY(Unit *) units = {0};
    RangeMapBuilder builder = {0};
    for (size_t i = 0; i < dwarf->run_count; i++) {
        UnitRun *run = read_run(dwarf, i, workspace);
        for (size_t j = run->is_listed; j < run->count; j++) {
            if (!unit_open(&run->units[j], workspace)) continue;
            add_unit_ranges(&run->units[j], (uint32_t)units.count, &builder, workspace);
            builder.failed |= !array_push(&units, &run->units[j]);
        }
    }
    dwarf->unlisted_units = arena_copy(&workspace->arena, units.items, units.count);
    bool built = dwarf->unlisted_units &&
                 range_builder_finish(&builder, &workspace->arena, &dwarf->unlisted);
    dwarf->unlisted_count = built ? units.count : 0;
    range_builder_deinit(&builder);
    array_deinit(&units);
    return built;
}

void dwarf_read_unlisted_units(Dwarf *dwarf, Workspace *workspace) {
    dwarf_read_listed_units(dwarf, workspace);
    if (!once_begin(&dwarf->unlisted_once)) return;
    if (!index_unlisted_units(dwarf, workspace)) dwarf_warn(dwarf, DEBUG_INFO, 0, "out of memory");
    once_end(&dwarf->unlisted_once);
}

Unit *dwarf_unit(Dwarf *dwarf, UnitId id, Workspace *workspace) {
    if (id == NO_UNIT) return NULL;
    if (id >= dwarf->run_count) return dwarf->unlisted_units[id - dwarf->run_count];
    UnitRun *run = read_run(dwarf, id, workspace);
    return run->count && unit_open(run->units, workspace) ? run->units : NULL;
}

Unit *dwarf_unit_at(Dwarf *dwarf, uint64_t address, Workspace *workspace) {
    dwarf_expect_lookups(dwarf, 1, workspace);
    UnitId id = dwarf_listed_unit_at(dwarf, address);
    if (id == NO_UNIT) {
        dwarf_read_unlisted_units(dwarf, workspace);
        id = dwarf_unlisted_unit_at(dwarf, address);
    }
    return dwarf_unit(dwarf, id, workspace);
}

static int compare_offset_to_unit(const void *key, const void *element) {
    uint64_t offset = *(const uint64_t *)key;
    const Unit *unit = element;
    return offset < unit->offset ? -1 : offset >= unit->extent.end;
}

Unit *dwarf_unit_holding(Dwarf *dwarf, uint64_t info_offset, Workspace *workspace) {
    dwarf_read_listed_units(dwarf, workspace);
    size_t passed = count_at_or_below(dwarf->run_offsets, dwarf->run_count, info_offset);
    const UnitRun *run = passed ? read_run(dwarf, passed - 1, workspace) : NULL;
    if (!run || run->count == 0) return NULL;
    Unit *unit =
        bsearch(&info_offset, run->units, run->count, sizeof *unit, compare_offset_to_unit);
    return unit && unit_open(unit, workspace) ? unit : NULL;
}

Dwarf *dwarf_supplement(Dwarf *dwarf, Workspace *workspace) {
    if (dwarf->is_supplement || dwarf->skeleton) return NULL;
    if (once_begin(&dwarf->supplement_once)) {
        const DwarfImage *image = dwarf->host->open_supplement(dwarf->host->context);
        dwarf->supplement = image ? arena_new(&workspace->arena, Dwarf, 1) : NULL;
        if (dwarf->supplement) {
            dwarf_init(dwarf->supplement, image, dwarf->host);
            dwarf->supplement->is_supplement = true;
        } else if (image) {
            dwarf_warn(dwarf, DEBUG_INFO, 0, "out of memory");
        }
        once_end(&dwarf->supplement_once);
    }
    return dwarf->supplement;
}
