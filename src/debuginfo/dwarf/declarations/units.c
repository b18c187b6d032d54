/* The units that declarations are spread over, type units among them (section 3.1.4). */
#include "debuginfo/dwarf/declarations/reader.h"
#include "debuginfo/dwarf/split.h"

static DwarfUnit *first_unit(DwarfDeclarations *reader, Dwarf *dwarf) {
    return dwarf ? dwarf_next_unit(dwarf, NULL, reader->parser) : NULL;
}

static DwarfUnit *next_unit(DwarfDeclarations *reader, const DwarfUnit *unit) {
    return dwarf_next_unit(unit->dwarf, unit, reader->parser);
}

static void add_type_units(DwarfDeclarations *reader, Dwarf *dwarf) {
    for (DwarfUnit *unit = first_unit(reader, dwarf); unit; unit = next_unit(reader, unit)) {
        if (!unit->type_offset) continue;
        MapValue *slot = map_insert(&reader->type_units, unit->signature, NULL);
        if (declarations_check(reader, slot) && !slot->pointer) slot->pointer = unit;
    }
}

static DwarfUnit *find_type_unit(DwarfDeclarations *reader, Dwarf *dwarf, uint64_t signature) {
    const MapValue *found = map_find(&reader->type_units, signature);
    if (found) return found->pointer;
    bool is_new;
    if (!declarations_check(reader, map_insert(&reader->searched_files, (uintptr_t)dwarf, &is_new)))
        return NULL;
    if (is_new) {
        add_type_units(reader, dwarf);
        add_type_units(reader, dwarf_type_file(dwarf, reader->parser));
    }
    if ((found = map_find(&reader->type_units, signature))) return found->pointer;

    DwarfUnit *packaged = split_type_unit(dwarf, signature, reader->parser);
    MapValue *slot = map_insert(&reader->type_units, signature, NULL);
    if (declarations_check(reader, slot)) slot->pointer = packaged;
    return packaged;
}

EntryPlace declarations_follow(DwarfDeclarations *reader, DwarfUnit *unit, DwarfValue reference,
                               DwarfEntry *entry) {
    if (reference.kind == VALUE_SIGNATURE) {
        if (!(unit = find_type_unit(reader, unit->dwarf, reference.number))) return (EntryPlace){0};
        reference = value_of(VALUE_UNIT_REFERENCE, unit->type_offset);
    }
    unit = unit_follow(unit, reference, reader->parser, entry);
    uint64_t base = !unit || reference.kind == VALUE_UNIT_REFERENCE ? 0 : unit->offset;
    return (EntryPlace){unit, (uint32_t)(reference.number - base)};
}

static void add_unit(DwarfDeclarations *reader, DwarfUnit *unit) {
    if (unit) declarations_check(reader, array_push(&reader->all, unit));
}

static void add_split_unit(DwarfDeclarations *reader, DwarfUnit *split) {
    add_unit(reader, split);
    Dwarf *files[] = {split->dwarf, dwarf_type_file(split->dwarf, reader->parser)};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        for (DwarfUnit *unit = first_unit(reader, files[i]); unit; unit = next_unit(reader, unit))
            if (unit->type_offset) add_unit(reader, unit);
}

void declarations_list_units(DwarfDeclarations *reader) {
    if (reader->has_all) return;
    reader->has_all = true;
    Dwarf *main = &((DwarfInfo *)reader->base.info)->main, *split_file = NULL;
    Dwarf *files[] = {main, dwarf_type_file(main, reader->parser),
                      dwarf_supplement(main, reader->parser)};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        for (DwarfUnit *unit = first_unit(reader, files[i]); unit; unit = next_unit(reader, unit)) {
            DwarfUnit *split = split_unit_or_self(unit, reader->parser);
            if (split == unit) add_unit(reader, unit);
            else add_split_unit(reader, split);
            if (split != unit) split_file = split->dwarf;
        }
    }
    uint64_t slot = 0, signature;
    while (split_file && split_next_type_signature(split_file, &slot, &signature))
        add_unit(reader, find_type_unit(reader, split_file, signature));
}
