#include "debuginfo/dwarf/dwarf.h"

#include "debuginfo/dwarf/aranges.h"
#include "debuginfo/dwarf/line/line.h"
#include "debuginfo/dwarf/ranges.h"

#include <inttypes.h>
#include <stdio.h>

/* Sorting the ranges of .debug_aranges takes about as long as this many scans of them. */
#define MAX_SCANS 64

void dwarf_warn(const Dwarf *dwarf, DwarfSectionId section, uint64_t offset, const char *message) {
    char text[1024];
    snprintf(text, sizeof text, "%s: %s+0x%" PRIx64 ": %s", dwarf->image.path,
             dwarf_section_names[section], offset, message);
    const DebugHost *host = dwarf->info->base.host;
    host->warn(host->context, STRATA_BAD_INPUT, text);
}

void dwarf_warn_no_memory(const Dwarf *dwarf) {
    char text[1024];
    snprintf(text, sizeof text, "%s: out of memory", dwarf->image.path);
    const DebugHost *host = dwarf->info->base.host;
    host->warn(host->context, STRATA_NO_MEMORY, text);
}

bool dwarf_is_live(const Dwarf *dwarf, uint64_t start, uint64_t end) {
    const DebugHost *host = dwarf->info->base.host;
    return start < end && range_map_find(&host->code, start) != RANGE_NONE &&
           (start != 0 || host->is_code_from_zero(host->context, end));
}

/* Reads .debug_aranges, and sets `runs`. */
static void find_runs(Dwarf *dwarf, DwarfParser *parser) {
    if (!once_begin(&dwarf->runs_once)) return;
    if (!aranges_read(dwarf, parser)) dwarf_warn_no_memory(dwarf);
    once_end(&dwarf->runs_once);
}

void dwarf_expect_lookups(Dwarf *dwarf, size_t count, DwarfParser *parser) {
    if (once_is_done(&dwarf->listed_once)) return;
    find_runs(dwarf, parser);
    if ((dwarf->scans += count) <= MAX_SCANS || !once_begin(&dwarf->listed_once)) return;
    if (!aranges_map(dwarf, parser)) dwarf_warn_no_memory(dwarf);
    once_end(&dwarf->listed_once);
}

/* Steps from each unit's length to the next. With `units` NULL, only counts them. */
static size_t walk_run(Dwarf *dwarf, size_t run, DwarfUnit *units) {
    size_t count = 0;
    DwarfExtent extent;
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
        if (units)
            units[count] = (DwarfUnit){.base.info = &dwarf->info->base,
                                       .dwarf = dwarf,
                                       .offset = offset,
                                       .extent = extent};
        if (++count == dwarf->runs[run].count) break;
    }
    return count;
}

static UnitRun *read_run(Dwarf *dwarf, size_t index, DwarfParser *parser) {
    UnitRun *run = &dwarf->runs[index];
    if (!once_begin(&run->once)) return run;
    run->count = walk_run(dwarf, index, NULL);
    run->units = arena_new(&parser->arena, DwarfUnit, run->count);
    if (!run->units) dwarf_warn_no_memory(dwarf);
    run->count = run->units && run->count ? walk_run(dwarf, index, run->units) : 0;
    once_end(&run->once);
    return run;
}

static void add_unit_ranges(DwarfUnit *unit, uint32_t index, RangeMapBuilder *builder,
                            DwarfParser *parser) {
    DwarfEntry root;
    if (!unit_read_root(unit, parser, &root)) return;
    if (root.tag != DW_TAG_compile_unit && root.tag != DW_TAG_skeleton_unit) return;
    if (ranges_add_live(unit, &root, index, builder)) return;
    /* It had code, and the linker discarded or folded it. */
    if (entry_has(&root, AT_RANGES) || entry_value(&root, AT_HIGH_PC).number) return;
    /* Some assemblers, and Mono, say where a unit's code is only in its line program. */
    const LineTable *lines = line_table(unit, parser);
    for (size_t i = 0; i < lines->sequence_count; i++) {
        const LineSequence *sequence = &lines->sequences[i];
        range_builder_add(builder, (Range){sequence->start, sequence->end, index,
                                           dwarf_rank(sequence->start, index)});
    }
}

static bool index_unlisted_units(Dwarf *dwarf, DwarfParser *parser) {
    ARRAY(DwarfUnit *) units = {0};
    RangeMapBuilder builder = {0};
    for (size_t i = 0; i < dwarf->run_count; i++) {
        UnitRun *run = read_run(dwarf, i, parser);
        for (size_t j = run->is_listed; j < run->count; j++) {
            if (!unit_open(&run->units[j], parser)) continue;
            add_unit_ranges(&run->units[j], (uint32_t)units.count, &builder, parser);
            builder.failed |= !array_push(&units, &run->units[j]);
        }
    }
    dwarf->unlisted_units = arena_copy(&parser->arena, units.items, units.count);
    bool built =
        dwarf->unlisted_units && range_builder_finish(&builder, &parser->arena, &dwarf->unlisted);
    dwarf->unlisted_count = built ? units.count : 0;
    range_builder_deinit(&builder);
    array_deinit(&units);
    return built;
}

void dwarf_read_unlisted_units(Dwarf *dwarf, DwarfParser *parser) {
    find_runs(dwarf, parser);
    if (!once_begin(&dwarf->unlisted_once)) return;
    if (!index_unlisted_units(dwarf, parser)) dwarf_warn_no_memory(dwarf);
    once_end(&dwarf->unlisted_once);
}

DwarfUnit *dwarf_unit(Dwarf *dwarf, UnitId id, DwarfParser *parser) {
    if (id >= dwarf->run_count) return dwarf->unlisted_units[id - dwarf->run_count];
    UnitRun *run = read_run(dwarf, id, parser);
    return run->count && unit_open(run->units, parser) ? run->units : NULL;
}

static int compare_offset_to_unit(const void *key, const void *element) {
    uint64_t offset = *(const uint64_t *)key;
    const DwarfUnit *unit = element;
    return offset < unit->offset ? -1 : offset >= unit->extent.end;
}

DwarfUnit *dwarf_unit_holding(Dwarf *dwarf, uint64_t info_offset, DwarfParser *parser) {
    find_runs(dwarf, parser);
    size_t passed = count_at_or_below(dwarf->run_offsets, dwarf->run_count, info_offset);
    const UnitRun *run = passed ? read_run(dwarf, passed - 1, parser) : NULL;
    if (!run || run->count == 0) return NULL;
    DwarfUnit *unit =
        bsearch(&info_offset, run->units, run->count, sizeof *unit, compare_offset_to_unit);
    return unit && unit_open(unit, parser) ? unit : NULL;
}

DwarfUnit *dwarf_next_unit(Dwarf *dwarf, const DwarfUnit *previous, DwarfParser *parser) {
    find_runs(dwarf, parser);
    size_t index = 0, next = 0;
    if (previous) {
        index = count_at_or_below(dwarf->run_offsets, dwarf->run_count, previous->offset) - 1;
        next = (size_t)(previous - dwarf->runs[index].units) + 1;
    }
    for (; index < dwarf->run_count; index++, next = 0)
        for (const UnitRun *run = read_run(dwarf, index, parser); next < run->count; next++)
            if (unit_open(&run->units[next], parser)) return &run->units[next];
    return NULL;
}

Dwarf *dwarf_supplement(Dwarf *dwarf, DwarfParser *parser) {
    DwarfInfo *info = dwarf->info;
    if (dwarf != &info->main) return NULL;
    if (once_begin(&info->supplement_once)) {
        const DebugHost *host = info->base.host;
        DebugFile *file = host->open_supplement(host->context);
        info->supplement = file ? arena_new(&parser->arena, Dwarf, 1) : NULL;
        if (info->supplement)
            *info->supplement = (Dwarf){dwarf_image_load(host, file, false), .info = info};
        else if (file) dwarf_warn_no_memory(dwarf);
        once_end(&info->supplement_once);
    }
    return info->supplement;
}

Dwarf *dwarf_type_file(Dwarf *dwarf, DwarfParser *parser) {
    if (!dwarf->image.sections[DEBUG_TYPES].data) return NULL;
    if (once_begin(&dwarf->types_once)) {
        Dwarf types = {dwarf->image, dwarf->info, dwarf->skeleton, .holds_only_types = true};
        DebugSection *sections = types.image.sections;
        sections[DEBUG_INFO] = sections[DEBUG_TYPES];
        sections[DEBUG_TYPES] = sections[DEBUG_ARANGES] = (DebugSection){0};
        if (!(dwarf->types = arena_copy(&parser->arena, &types, 1))) dwarf_warn_no_memory(dwarf);
        once_end(&dwarf->types_once);
    }
    return dwarf->types;
}
