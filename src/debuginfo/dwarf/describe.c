#include "debuginfo/dwarf/describe.h"

#include "debuginfo/dwarf/line/line.h"

DwarfDeclaration declaration_of(DwarfUnit *unit, DwarfEntry *entry, DwarfParser *parser) {
    DwarfDeclaration found = {0};
    DwarfUnit *asker = unit_skeleton(unit);
    for (int links = 0; unit; links++) {
        if (!found.linkage_name && entry_has(entry, AT_LINKAGE_NAME))
            found.linkage_name = unit_text(unit, entry->values[AT_LINKAGE_NAME], parser);
        if (!found.linkage_name && !found.name && entry_has(entry, AT_NAME))
            found.name = unit_text(unit, entry->values[AT_NAME], parser);
        if (!found.file && entry_has(entry, AT_DECL_FILE))
            found.file = line_file_path(unit, entry_number(entry, AT_DECL_FILE), parser);
        if (!found.line) found.line = (uint32_t)entry_number(entry, AT_DECL_LINE);

        /* Damage in a unit that is referred to leaves gaps in the asking unit's answers too. */
        if (unit->base.is_damaged) asker->base.is_damaged = true;

        AttributeId link =
            entry_has(entry, AT_ABSTRACT_ORIGIN) ? AT_ABSTRACT_ORIGIN : AT_SPECIFICATION;
        if (!entry_has(entry, link) || (found.linkage_name && found.file && found.line)) break;
        if (links == MAX_REFERENCE_CHAIN) {
            unit_fail(unit, DEBUG_INFO, unit->offset, "references form a cycle");
            break;
        }
        DwarfValue reference = entry->values[link];
        unit = unit_follow(unit, reference, parser, entry);
        if (!unit && reference.kind != VALUE_OTHER) asker->base.is_damaged = true;
    }
    return found;
}

static NameQuality plain_name_quality(const DwarfUnit *unit) {
    if (unit_is_c(unit)) return NAME_IS_FINAL;
    return unit->language == DW_LANG_Mips_Assembler ? NAME_IS_AN_ALIAS : NAME_IS_UNQUALIFIED;
}

__attribute__((noinline)) static void fill_in(Scope *scope, DwarfUnit *unit, uint32_t offset,
                                              DwarfParser *parser) {
    DwarfEntry entry;
    if (!unit_read_entry(unit, offset, parser, &entry)) return;
    if (entry_has(&entry, AT_CALL_FILE))
        scope->call_file = line_file_path(unit, entry_number(&entry, AT_CALL_FILE), parser);
    scope->call_line = (uint32_t)entry_number(&entry, AT_CALL_LINE);
    scope->call_column = (uint32_t)entry_number(&entry, AT_CALL_COLUMN);
    scope->call_discriminator = (uint32_t)entry_number(&entry, AT_DISCRIMINATOR);

    DwarfDeclaration declaration = declaration_of(unit, &entry, parser);
    scope->name = declaration.linkage_name ? declaration.linkage_name : declaration.name;
    if (scope->name && !*scope->name) scope->name = NULL;
    scope->name_quality = declaration.linkage_name ? NAME_IS_FINAL : plain_name_quality(unit);
    scope->declaration_file = declaration.file;
    scope->declaration_line = declaration.line;
}

/* MAX_SCOPE_DEPTH bounds the recursion. The entry is read outside it to keep frames small. */
const Scope *scope_describe(DwarfUnit *unit, const DwarfFunction *function, uint32_t index,
                            DwarfParser *parser) {
    ScopeEntry *entry = &function->scopes[index];
    const Scope *known = entry->described;
    if (known) return known;

    const Scope *caller = index ? scope_describe(unit, function, entry->caller, parser) : NULL;
    Scope *scope = index && !caller ? NULL : arena_new(&parser->arena, Scope, 1);
    if (!scope) {
        unit_fail_no_memory(unit);
        return NULL;
    }
    scope->caller = caller;
    scope->address = index ? 0 : function->address;
    fill_in(scope, unit, entry->offset, parser);
    /* Two threads may both describe it; the first to finish wins. */
    return atomic_compare_exchange_strong(&entry->described, &known, scope) ? scope : known;
}
