/* Which functions a unit marks with DW_AT_noreturn (section 3.3.1.3), whether it defines them or
 * only declares them. */
#include "debuginfo/dwarf/describe.h"
#include "debuginfo/dwarf/format.h"
#include "debuginfo/dwarf/split.h"
#include "debuginfo/dwarf/tree.h"

/* dwz moves shared declarations to partial units, which import each other. This bounds the search
 * through those, which damage could make a cycle. */
#define MAX_IMPORTS_SEARCHED 4096

typedef struct NoreturnTable {
    const char **symbols; /* sorted */
    size_t symbol_count;
    DwarfUnit **imports;
    size_t import_count;
} NoreturnTable;

static int compare_symbols(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static NoreturnTable *build_table(DwarfUnit *unit, DwarfParser *parser) {
    ARRAY(const char *) symbols = {0};
    ARRAY(DwarfUnit *) imports = {0};
    bool whole = true;
    for (TreeWalk walk = tree_walk_unit(unit, parser); whole && tree_walk_next(&walk);) {
        uint16_t tag = walk.abbrev->tag;
        if (tag != DW_TAG_subprogram && tag != DW_TAG_imported_unit) continue;
        DwarfEntry entry;
        tree_walk_read(&walk, &entry);
        if (tag == DW_TAG_imported_unit) {
            DwarfUnit *imported = unit_follow(unit, entry_value(&entry, AT_IMPORT), parser, &entry);
            whole = !imported || array_push(&imports, imported);
        } else if (entry_number(&entry, AT_NORETURN)) {
            const char *symbol = entry_symbol(unit, &entry, parser);
            whole = !symbol || array_push(&symbols, symbol);
        }
    }
    array_sort(&symbols, compare_symbols);
    Arena *arena = &parser->arena;
    NoreturnTable table = {arena_copy(arena, symbols.items, symbols.count), symbols.count,
                           arena_copy(arena, imports.items, imports.count), imports.count};
    array_deinit(&symbols);
    array_deinit(&imports);
    return whole && table.symbols && table.imports ? arena_copy(arena, &table, 1) : NULL;
}

static const NoreturnTable *noreturn_table(DwarfUnit *unit, DwarfParser *parser) {
    static const NoreturnTable empty = {0};
    if (once_begin(&unit->noreturns.once)) {
        if (!(unit->noreturns.table = build_table(unit, parser))) unit_fail_no_memory(unit);
        once_end(&unit->noreturns.once);
    }
    return unit->noreturns.table ? unit->noreturns.table : &empty;
}

static int compare_with_symbol(const void *key, const void *item) {
    const Str *wanted = key;
    const char *symbol = *(const char *const *)item;
    int order = strncmp(wanted->data, symbol, wanted->size);
    return order ? order : -(symbol[wanted->size] != '\0');
}

/* Searches the unit, and then its imports and theirs, breadth first. */
static bool declares(DwarfUnit *unit, Str callee, DwarfParser *parser) {
    DwarfUnit *queue[MAX_IMPORTS_SEARCHED];
    size_t count = 0;
    queue[count++] = unit;
    for (size_t next = 0; next < count; next++) {
        const NoreturnTable *table = noreturn_table(queue[next], parser);
        if (table->symbol_count &&
            bsearch(&callee, (const void *)table->symbols, table->symbol_count, sizeof(char *),
                    compare_with_symbol))
            return true;
        for (size_t i = 0; i < table->import_count && count < COUNT_OF(queue); i++)
            queue[count++] = table->imports[i];
    }
    return false;
}

bool dwarf_declares_noreturn(DebugUnit *debug_unit, uint64_t address, Str callee, void *parser) {
    if (callee.size == 0 || memchr(callee.data, '\0', callee.size)) return false;
    DwarfUnit *unit = split_unit_or_self((DwarfUnit *)debug_unit, parser);
    if (declares(unit, callee, parser)) return true;
    /* After link-time optimisation, the declarations are in the unit that the code came from. */
    const DwarfFunction *function = function_at(unit, address, parser, NULL);
    if (!function) return false;
    DwarfUnit *source = entry_origin_unit(
        unit, function->scopes[function_scope_at(function, address)].offset, parser);
    return source && source != unit && declares(source, callee, parser);
}
