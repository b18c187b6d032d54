#include "debuginfo/dwarf/tree.h"

#include "debuginfo/dwarf/describe.h"

TreeWalk tree_walk_from(DwarfUnit *unit, uint64_t offset, DwarfParser *parser) {
    TreeWalk walk = {.unit = unit};
    if (unit_abbrevs(unit, parser)) walk.cursor = unit_cursor(unit, offset);
    return walk;
}

bool tree_walk_next(TreeWalk *walk) {
    DwarfUnit *unit = walk->unit;
    if (walk->abbrev) entry_skip(&walk->cursor, walk->abbrev, unit->encoding);
    while (cursor_left(&walk->cursor) && (!walk->abbrev || walk->next_depth)) {
        walk->offset = (uint32_t)(walk->cursor.at - unit->start);
        uint64_t code = cursor_uleb(&walk->cursor);
        if (code == 0 && walk->next_depth) {
            walk->next_depth--;
            continue;
        }
        walk->abbrev = abbrev_find(*unit->abbrevs.table, code);
        if (!walk->abbrev) {
            cursor_fail(&walk->cursor);
            break;
        }
        walk->depth = walk->next_depth;
        walk->next_depth += walk->abbrev->has_children;
        return true;
    }
    if (walk->cursor.failed)
        unit_fail(unit, DEBUG_INFO, unit->offset + walk->offset, "the entry is damaged");
    return false;
}

DwarfUnit *entry_inherit(DwarfUnit *unit, const DwarfEntry *entry, AttributeId id,
                         DwarfParser *parser, DwarfValue *value) {
    DwarfEntry completed;
    for (int links = 0; unit && links <= MAX_REFERENCE_CHAIN; links++) {
        *value = entry_value(entry, id);
        if (entry_has(entry, id)) return unit;
        AttributeId link =
            entry_has(entry, AT_ABSTRACT_ORIGIN) ? AT_ABSTRACT_ORIGIN : AT_SPECIFICATION;
        unit = unit_follow(unit, entry_value(entry, link), parser, &completed);
        entry = &completed;
    }
    return NULL;
}

const char *entry_plain_name(DwarfUnit *unit, const DwarfEntry *entry, DwarfParser *parser) {
    DwarfValue name;
    unit = entry_inherit(unit, entry, AT_NAME, parser, &name);
    return unit ? unit_text(unit, name, parser) : NULL;
}

DwarfUnit *entry_origin_unit(DwarfUnit *unit, uint64_t offset, DwarfParser *parser) {
    DwarfEntry entry;
    if (!unit_read_entry(unit, offset, parser, &entry)) return NULL;
    for (int links = 0; unit && links < MAX_REFERENCE_CHAIN; links++) {
        if (!entry_has(&entry, AT_ABSTRACT_ORIGIN)) break;
        unit = unit_follow(unit, entry.values[AT_ABSTRACT_ORIGIN], parser, &entry);
    }
    return unit;
}

/* Where there is no linkage name, the plain one is the symbol only in C or under `extern "C"`. */
const char *entry_symbol(DwarfUnit *unit, const DwarfEntry *entry, DwarfParser *parser) {
    DwarfValue value;
    DwarfUnit *owner = entry_inherit(unit, entry, AT_LINKAGE_NAME, parser, &value);
    if (owner) return unit_text(owner, value, parser);
    bool is_external = entry_inherit(unit, entry, AT_EXTERNAL, parser, &value) && value.number;
    return is_external || unit_is_c(unit) ? entry_plain_name(unit, entry, parser) : NULL;
}
