#include "debuginfo/dwarf/variables.h"

#include "debuginfo/dwarf/describe.h"
#include "debuginfo/dwarf/split.h"
#include "debuginfo/dwarf/storage.h"
#include "debuginfo/dwarf/tree.h"
#include "debuginfo/dwarf/types.h"

static Variable describe_variable(Unit *unit, Entry entry, Workspace *workspace) {
    Variable variable = {.name = entry_plain_name(unit, &entry, workspace)};
    variable.has_size = variable_size(unit, &entry, workspace, &variable.size);
    Declaration declaration = declaration_of(unit, &entry, workspace);
    variable.file = declaration.file;
    variable.line = declaration.line;
    return variable;
}

typedef struct StaticEntry {
    uint64_t address;
    Unit *unit;
    uint32_t offset;
    uint32_t order;
} StaticEntry;

typedef ARRAY(StaticEntry) StaticEntries;

static bool add_statics(Unit *unit, Workspace *workspace, StaticEntries *found) {
    uint64_t root = (uint64_t)(unit->entries.at - unit->start);
    for (TreeWalk walk = tree_walk_from(unit, root, workspace); tree_walk_next(&walk);) {
        if (walk.abbrev->tag != DW_TAG_variable) continue;
        Entry entry;
        tree_walk_read(&walk, &entry);
        StaticEntry added = {.unit = unit, .offset = walk.offset, .order = (uint32_t)found->count};
        if (storage_address(unit, entry_value(&entry, AT_LOCATION), &added.address) &&
            !array_push(found, added))
            return false;
    }
    return true;
}

/* A search finds the last at an address, which should be the first described. */
static int compare_statics(const void *a, const void *b) {
    const StaticEntry *left = a;
    const StaticEntry *right = b;
    return left->address == right->address ? COMPARE(right->order, left->order)
                                           : COMPARE(left->address, right->address);
}

bool static_table_init(StaticTable *table, Dwarf *dwarf, Workspace *workspace) {
    StaticEntries found = {0};
    bool built = true;
    dwarf_read_unlisted_units(dwarf, workspace);
    for (UnitId id = 0; built && id < dwarf->run_count + dwarf->unlisted_count; id++) {
        bool comes_again = id < dwarf->run_count && !dwarf->runs[id].is_listed;
        Unit *unit = comes_again ? NULL : dwarf_unit(dwarf, id, workspace);
        built = !unit || add_statics(split_unit_or_self(unit, workspace), workspace, &found);
    }
    array_sort(&found, compare_statics);
    uint64_t *addresses = arena_new(&workspace->arena, uint64_t, found.count);
    for (size_t i = 0; addresses && i < found.count; i++) addresses[i] = found.items[i].address;
    const StaticEntry *entries = arena_copy(&workspace->arena, found.items, found.count);
    built = built && addresses && entries;
    *table = (StaticTable){entries, addresses, built ? found.count : 0};
    array_deinit(&found);
    return built;
}

bool static_table_find(const StaticTable *table, uint64_t least, uint64_t address,
                       Workspace *workspace, Variable *variable) {
    size_t passed = count_at_or_below(table->addresses, table->count, address);
    const StaticEntry *found = passed ? &table->entries[passed - 1] : NULL;
    Entry entry;
    if (!found || found->address < least ||
        !unit_read_entry(found->unit, found->offset, workspace, &entry))
        return false;
    Variable described = describe_variable(found->unit, entry, workspace);
    if (address - found->address >= MAX(described.size, 1)) return false;
    *variable = described;
    return true;
}

/* The function or inlined call that the entries below `depth` belong to. */
typedef struct {
    size_t depth;
    const char *name;
    int frame_register;
} Owner;

static Variable describe_local(Unit *unit, const Entry *entry, const Owner *owner,
                               Workspace *workspace) {
    Variable local = describe_variable(unit, *entry, workspace);
    local.function = owner->name;
    local.has_frame_offset =
        storage_frame_offset(unit, entry_value(entry, AT_LOCATION), owner->frame_register,
                             workspace, &local.frame_offset);
    local.has_tag_offset = entry_has(entry, AT_TAG_OFFSET);
    local.tag_offset = entry_number(entry, AT_TAG_OFFSET);
    return local;
}

bool locals_add(Unit *unit, uint64_t offset, Workspace *workspace, Variables *locals) {
    ARRAY(Owner) owners = {0};
    bool added = true;
    for (TreeWalk walk = tree_walk_from(unit, offset, workspace); added && tree_walk_next(&walk);) {
        while (owners.count && array_last(&owners)->depth >= walk.depth) owners.count--;
        Entry entry;
        tree_walk_read(&walk, &entry);
        if (owners.count == 0 || entry.tag == DW_TAG_inlined_subroutine) {
            Owner owner = {walk.depth, entry_plain_name(unit, &entry, workspace),
                           storage_frame_register(entry_value(&entry, AT_FRAME_BASE))};
            added = array_push(&owners, owner);
        } else if (entry.tag == DW_TAG_variable || entry.tag == DW_TAG_formal_parameter) {
            added =
                array_push(locals, describe_local(unit, &entry, array_last(&owners), workspace));
        }
    }
    array_deinit(&owners);
    return added;
}
