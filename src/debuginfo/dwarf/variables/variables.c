/* Variables: those at fixed addresses, and those of a function. */
#include "debuginfo/dwarf/describe.h"
#include "debuginfo/dwarf/format.h"
#include "debuginfo/dwarf/split.h"
#include "debuginfo/dwarf/tree.h"
#include "debuginfo/dwarf/variables/storage.h"
#include "debuginfo/dwarf/variables/types.h"

static Variable describe_variable(DwarfUnit *unit, DwarfEntry entry, DwarfParser *parser) {
    Variable variable = {.name = entry_plain_name(unit, &entry, parser)};
    variable.has_size = variable_size(unit, &entry, parser, &variable.size);
    DwarfDeclaration declaration = declaration_of(unit, &entry, parser);
    variable.file = declaration.file;
    variable.line = declaration.line;
    return variable;
}

typedef struct StaticEntry {
    uint64_t address;
    DwarfUnit *unit;
    uint32_t offset;
    uint32_t order;
} StaticEntry;

typedef ARRAY(StaticEntry) StaticEntries;

typedef struct StaticTable {
    const StaticEntry *entries; /* by address */
    const uint64_t *addresses;
    size_t count;
} StaticTable;

static bool add_statics(DwarfUnit *unit, DwarfParser *parser, StaticEntries *found) {
    for (TreeWalk walk = tree_walk_unit(unit, parser); tree_walk_next(&walk);) {
        if (walk.abbrev->tag != DW_TAG_variable) continue;
        DwarfEntry entry;
        tree_walk_read(&walk, &entry);
        StaticEntry added = {.unit = unit, .offset = walk.offset, .order = (uint32_t)found->count};
        if (storage_address(unit, entry_value(&entry, AT_LOCATION), &added.address) &&
            !array_push(found, added))
            return false;
    }
    return true;
}

/* Sorts by address. Among variables at one address, the first described goes last, since that is
 * the one that a search finds. */
static int compare_statics(const void *a, const void *b) {
    const StaticEntry *left = a;
    const StaticEntry *right = b;
    return left->address == right->address ? COMPARE(right->order, left->order)
                                           : COMPARE(left->address, right->address);
}

/* NULL when memory runs out. */
static StaticTable *build_static_table(Dwarf *dwarf, DwarfParser *parser) {
    StaticEntries found = {0};
    bool built = true;
    dwarf_read_unlisted_units(dwarf, parser);
    for (UnitId id = 0; built && id < dwarf->run_count + dwarf->unlisted_count; id++) {
        bool comes_again = id < dwarf->run_count && !dwarf->runs[id].is_listed;
        DwarfUnit *unit = comes_again ? NULL : dwarf_unit(dwarf, id, parser);
        built = !unit || add_statics(split_unit_or_self(unit, parser), parser, &found);
    }
    array_sort(&found, compare_statics);
    uint64_t *addresses = arena_new(&parser->arena, uint64_t, found.count);
    for (size_t i = 0; addresses && i < found.count; i++) addresses[i] = found.items[i].address;
    const StaticEntry *entries = arena_copy(&parser->arena, found.items, found.count);
    StaticTable table = {entries, addresses, found.count};
    array_deinit(&found);
    return built && addresses && entries ? arena_copy(&parser->arena, &table, 1) : NULL;
}

bool dwarf_find_static(DebugInfo *debug_info, uint64_t least, uint64_t address, void *parser,
                       Variable *variable) {
    DwarfInfo *info = (DwarfInfo *)debug_info;
    if (once_begin(&info->statics_once)) {
        info->statics = build_static_table(&info->main, parser);
        if (!info->statics) dwarf_warn_no_memory(&info->main);
        once_end(&info->statics_once);
    }
    const StaticTable *table = info->statics;
    if (!table) return false;
    size_t passed = count_at_or_below(table->addresses, table->count, address);
    const StaticEntry *found = passed ? &table->entries[passed - 1] : NULL;
    DwarfEntry entry;
    if (!found || found->address < least ||
        !unit_read_entry(found->unit, found->offset, parser, &entry))
        return false;
    Variable described = describe_variable(found->unit, entry, parser);
    if (address - found->address >= MAX(described.size, 1)) return false;
    *variable = described;
    return true;
}

/* The function or inlined call that the entries below `depth` belong to. */
typedef struct {
    size_t depth;
    const char *name;
    int frame_register;
} LocalsOwner;

static Variable describe_local(DwarfUnit *unit, const DwarfEntry *entry, const LocalsOwner *owner,
                               DwarfParser *parser) {
    Variable local = describe_variable(unit, *entry, parser);
    local.function = owner->name;
    local.has_frame_offset = storage_frame_offset(
        unit, entry_value(entry, AT_LOCATION), owner->frame_register, parser, &local.frame_offset);
    local.has_tag_offset = entry_has(entry, AT_TAG_OFFSET);
    local.tag_offset = entry_number(entry, AT_TAG_OFFSET);
    return local;
}

bool dwarf_add_locals(DebugUnit *debug_unit, uint64_t address, void *parser, Variables *locals) {
    DwarfUnit *unit = split_unit_or_self((DwarfUnit *)debug_unit, parser);
    const DwarfFunction *function = function_at(unit, address, parser, NULL);
    if (!function) return true;
    uint32_t offset = function->scopes[function_scope_at(function, address)].offset;
    ARRAY(LocalsOwner) owners = {0};
    bool added = true;
    for (TreeWalk walk = tree_walk_from(unit, offset, parser); added && tree_walk_next(&walk);) {
        while (owners.count && array_last(&owners)->depth >= walk.depth) owners.count--;
        DwarfEntry entry;
        tree_walk_read(&walk, &entry);
        if (owners.count == 0 || entry.tag == DW_TAG_inlined_subroutine) {
            LocalsOwner owner = {walk.depth, entry_plain_name(unit, &entry, parser),
                                 storage_frame_register(entry_value(&entry, AT_FRAME_BASE))};
            added = array_push(&owners, owner);
        } else if (entry.tag == DW_TAG_variable || entry.tag == DW_TAG_formal_parameter) {
            added = array_push(locals, describe_local(unit, &entry, array_last(&owners), parser));
        }
    }
    array_deinit(&owners);
    return added;
}
