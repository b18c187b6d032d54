/* From an address in a unit to its innermost scope and its line.
 *
 * A PDB does not record where an inlined call was made. That is the line which the caller has at
 * the same address, so a look-up goes from the function inwards and asks each level for its row. */
#include "debuginfo/pdb/function.h"

#include "pdb/omap.h"
#include "pdb/publics.h"

/* A site as a scope. Most have one; a site has more if its caller's line varies within it. */
typedef struct PdbCall {
    Scope scope;
    struct PdbCall *next;
} PdbCall;

static DebugLocation location_of(PdbUnit *unit, const Scope *scope, const PdbRow *row,
                                 PdbParser *parser) {
    if (!row || row->file == PDB_NO_FILE) return (DebugLocation){.scope = scope};
    return (DebugLocation){scope, pdb_unit_path(unit, row->file, parser), row->line,
                           .column = row->line ? row->column : 0};
}

static const Scope *find_call(const PdbCall *call, DebugLocation from) {
    for (; call; call = call->next)
        if (call->scope.caller == from.scope && call->scope.call_line == from.line &&
            call->scope.call_column == from.column && call->scope.call_file == from.file)
            return &call->scope;
    return NULL;
}

/* The scope of a site that is called from a location. NULL when memory runs out. */
static const Scope *scope_of(PdbUnit *unit, PdbSite *site, DebugLocation from, PdbParser *parser) {
    PdbCall *head = site->calls;
    const Scope *known = find_call(head, from);
    if (known) return known;

    PdbCall *call = arena_new(&parser->arena, PdbCall, 1);
    if (!call) return NULL;
    call->scope =
        (Scope){from.scope, pdb_inlinee_name(unit, site->inlinee, parser), .call_file = from.file,
                .call_line = from.line, .call_column = from.column};
    const PdbInlinee *definition = pdb_inlinee(unit, site->inlinee);
    if (definition) {
        call->scope.declaration_file = pdb_unit_path(unit, definition->file, parser);
        call->scope.declaration_line = definition->line;
    }
    /* Another thread may add the same one meanwhile; the first to finish wins. */
    do {
        call->next = head;
        if (atomic_compare_exchange_strong(&site->calls, &head, call)) return &call->scope;
    } while (!(known = find_call(head, from)));
    return known;
}

static uint32_t find(const RangeMap *map, uint64_t address, uint64_t *until) {
    size_t hint = 0;
    uint32_t value = range_map_find_near(map, address, &hint);
    range_map_limit_near(map, hint, until);
    return value;
}

/* Goes on from the function's own location to the one inside the innermost call. */
static DebugLocation enter(PdbUnit *unit, PdbFunction *function, DebugLocation location,
                           uint64_t address, PdbParser *parser, uint64_t *until) {
    for (PdbSite *site = NULL;;) {
        const PdbSites *callees = pdb_callees(unit, function, site, parser);
        uint32_t index = find(&callees->by_address, address, until);
        if (index == RANGE_NONE) return location;
        site = &callees->items[index];
        const Scope *scope = scope_of(unit, site, location, parser);
        if (!scope) return location;
        location = location_of(unit, scope, pdb_rows_find(site->rows, address, until), parser);
    }
}

/* Whether an address outside the unit's functions follows one of them with no public symbol
 * between. Knowing that saves building the symbol table, which takes reading every module. */
static bool is_padding(const PdbUnit *unit, uint64_t address, uint64_t *until) {
    const RangeMap *code = &unit->code_by_address;
    size_t passed = count_at_or_below(code->starts, code->count, address);
    return passed && pdb_last_public_address(unit->pdb, address, until) < code->starts[passed - 1];
}

/* Here and in all that it calls, addresses are the linker's. */
static DebugLocation locate(PdbUnit *unit, uint64_t address, PdbParser *parser, uint64_t *until) {
    uint32_t code = find(&unit->code_by_address, address, until);
    PdbFunction *function = code == RANGE_NONE ? NULL : pdb_function(unit, code, parser);
    DebugLocation location = location_of(unit, function ? &function->scope : NULL,
                                         pdb_own_row(unit, address, parser, until), parser);
    if (function) return enter(unit, function, location, address, parser, until);
    location.is_padding = is_padding(unit, address, until);
    return location;
}

DebugLocation pdb_locate(DebugUnit *debug_unit, uint64_t address, void *parser, uint64_t *until) {
    PdbUnit *unit = (PdbUnit *)debug_unit;
    PdbStretch linked = pdb_to_linked(unit->pdb, address);
    uint64_t linked_end = UINT64_MAX;
    DebugLocation location = locate(unit, linked.address, parser, &linked_end);
    if (until) pdb_limit(address, linked, linked_end, until);
    pdb_unit_check_memory(unit, parser);
    return location;
}
