/* What a unit says of itself, and of a frame beyond its name and line. */
#include "debuginfo/dwarf/format.h"
#include "debuginfo/dwarf/functions.h"
#include "debuginfo/dwarf/split.h"
#include "debuginfo/dwarf/tree.h"

static const char *root_text(DwarfUnit *unit, AttributeId id, DwarfParser *parser) {
    DwarfEntry root;
    if (!unit_read_root(unit, parser, &root)) return NULL;
    return unit_text(unit, entry_value(&root, id), parser);
}

/* A skeleton has the folder, and mostly leaves the rest to its split unit. */
static UnitSource source_of(DwarfUnit *unit, DwarfParser *parser) {
    DwarfUnit *full = root_text(unit, AT_NAME, parser) ? unit : split_unit_or_self(unit, parser);
    return (UnitSource){root_text(full, AT_NAME, parser),
                        unit_text(unit, unit->compile_folder, parser),
                        root_text(full, AT_PRODUCER, parser)};
}

UnitSource dwarf_unit_source(DebugUnit *debug_unit, uint64_t address, void *parser) {
    DwarfUnit *unit = (DwarfUnit *)debug_unit;
    UnitSource source = source_of(unit, parser);
    if (!str_is(str_of(source.name), "<artificial>")) return source;
    /* GCC's link-time optimiser made this unit. Each of its functions refers back to the unit that
     * it came from. */
    const DwarfFunction *function = function_at(unit, address, parser, NULL);
    DwarfUnit *origin = function ? entry_origin_unit(unit, function->offset, parser) : NULL;
    return origin && origin != unit ? source_of(origin, parser) : (UnitSource){0};
}

void dwarf_frame_details(DebugUnit *debug_unit, uint64_t address, void *parser,
                         FrameDetail *details, size_t count) {
    DwarfUnit *skeleton = (DwarfUnit *)debug_unit, *unit = split_unit_or_self(skeleton, parser);
    const char *folder = unit_text(skeleton, skeleton->compile_folder, parser);
    for (size_t i = 0; i < count; i++) details[i].compile_folder = folder;

    const DwarfFunction *function = function_at(unit, address, parser, NULL);
    uint32_t index = function ? function_scope_at(function, address) : 0;
    for (size_t i = 0; function && i < count; i++) {
        const ScopeEntry *scope = &function->scopes[index];
        DwarfEntry entry;
        if (!unit_read_entry(unit, scope->offset, parser, &entry)) break;
        details[i].plain_name = entry_plain_name(unit, &entry, parser);
        unit_address(unit, entry_value(&entry, AT_LOW_PC), &details[i].low_address);
        if (index == 0) break;
        index = scope->caller;
    }
}
