#include "debuginfo/dwarf/describe.h"

#include "debuginfo/dwarf/line.h"

Declaration declaration_of(Unit *unit, Entry *entry, Workspace *workspace) {
    Declaration found = {0};
    Unit *asker = unit_skeleton(unit);
    for (int links = 0; unit; links++) {
        if (!found.linkage_name && entry_has(entry, AT_LINKAGE_NAME))
            found.linkage_name = unit_text(unit, entry->values[AT_LINKAGE_NAME], workspace);
        if (!found.linkage_name && !found.name && entry_has(entry, AT_NAME))
            found.name = unit_text(unit, entry->values[AT_NAME], workspace);
        if (!found.file && entry_has(entry, AT_DECL_FILE))
            found.file = line_file_path(unit, entry_number(entry, AT_DECL_FILE), workspace);
        if (!found.line) found.line = (uint32_t)entry_number(entry, AT_DECL_LINE);

        /* What another unit lacks, the answers of this one lack too. */
        if (unit->is_damaged) asker->is_damaged = true;

        AttributeId link =
            entry_has(entry, AT_ABSTRACT_ORIGIN) ? AT_ABSTRACT_ORIGIN : AT_SPECIFICATION;
        if (!entry_has(entry, link) || (found.linkage_name && found.file && found.line)) break;
        if (links == MAX_REFERENCE_CHAIN) {
            unit_fail(unit, DEBUG_INFO, unit->offset, "references form a cycle");
            break;
        }
        Value reference = entry->values[link];
        unit = unit_follow(unit, reference, workspace, entry);
        if (!unit && reference.kind != VALUE_OTHER) asker->is_damaged = true;
    }
    return found;
}

static NameQuality plain_name_quality(const Unit *unit) {
    switch (unit->language) {
    case DW_LANG_C89:
    case DW_LANG_C:
    case DW_LANG_C99:
    case DW_LANG_C11:
    case DW_LANG_C17: return NAME_IS_FINAL;
    case DW_LANG_Mips_Assembler: return NAME_IS_AN_ALIAS;
    default: return NAME_IS_UNQUALIFIED;
    }
}

__attribute__((noinline)) static void fill_in(Scope *scope, Unit *unit, uint32_t offset,
                                              Workspace *workspace) {
    Entry entry;
    if (!unit_read_entry(unit, offset, workspace, &entry)) return;
    if (entry_has(&entry, AT_CALL_FILE))
        scope->call_file = line_file_path(unit, entry_number(&entry, AT_CALL_FILE), workspace);
    scope->call_line = (uint32_t)entry_number(&entry, AT_CALL_LINE);
    scope->call_column = (uint32_t)entry_number(&entry, AT_CALL_COLUMN);
    scope->call_discriminator = (uint32_t)entry_number(&entry, AT_DISCRIMINATOR);

    Declaration declaration = declaration_of(unit, &entry, workspace);
    scope->name = declaration.linkage_name ? declaration.linkage_name : declaration.name;
    if (scope->name && !*scope->name) scope->name = NULL;
    scope->name_quality = declaration.linkage_name ? NAME_IS_FINAL : plain_name_quality(unit);
    scope->declaration_file = declaration.file;
    scope->declaration_line = declaration.line;
}

/* MAX_SCOPE_DEPTH bounds the recursion. The entry is read outside it to keep frames small. */
const Scope *scope_describe(Unit *unit, const Function *function, uint32_t index,
                            Workspace *workspace) {
    ScopeEntry *entry = &function->scopes[index];
    const Scope *known = entry->described;
    if (known) return known;

    const Scope *caller = index ? scope_describe(unit, function, entry->caller, workspace) : NULL;
    Scope *scope = index && !caller ? NULL : arena_new(&workspace->arena, Scope, 1);
    if (!scope) {
        unit_fail_no_memory(unit);
        return NULL;
    }
    scope->caller = caller;
    scope->address = index ? 0 : function->address;
    fill_in(scope, unit, entry->offset, workspace);
    /* Two threads may both describe it; the first to finish wins. */
    return atomic_compare_exchange_strong(&entry->described, &known, scope) ? scope : known;
}
