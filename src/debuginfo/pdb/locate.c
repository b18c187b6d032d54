/* From an address in a unit to its innermost scope and its line.
 *
 * A PDB does not record where an inlined call was made. That is the line which the caller has at
 * the same address, so a look-up goes from the function inwards and asks each level for its row. */
#include "debuginfo/pdb/function.h"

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

/* Goes on from the function's own location to the one inside a site. MAX_SITE_DEPTH bounds the
 * recursion. */
static DebugLocation enter(PdbUnit *unit, PdbFunction *function, uint32_t index,
                           const DebugLocation *own, uint64_t address, PdbParser *parser,
                           uint64_t *until) {
    if (index == NO_SITE) return *own;
    PdbSite *site = &function->sites[index];
    DebugLocation from = enter(unit, function, site->caller, own, address, parser, until);
    const Scope *scope = scope_of(unit, site, from, parser);
    if (!scope) return from;
    return location_of(unit, scope, pdb_rows_find(site->rows, address, until), parser);
}

static uint32_t find(const RangeMap *map, uint64_t address, uint64_t *until) {
    size_t hint = 0;
    uint32_t value = range_map_find_near(map, address, &hint);
    range_map_limit_near(map, hint, until);
    return value;
}

DebugLocation pdb_locate(DebugUnit *debug_unit, uint64_t address, void *parser, uint64_t *until) {
    PdbUnit *unit = (PdbUnit *)debug_unit;
    uint64_t unwanted = 0;
    if (!until) until = &unwanted;
    uint32_t code = find(&unit->code_by_address, address, until);
    PdbFunction *function = code == RANGE_NONE ? NULL : pdb_function(unit, code, parser);
    DebugLocation location = location_of(unit, function ? &function->scope : NULL,
                                         pdb_own_row(unit, address, parser, until), parser);
    if (function)
        location = enter(unit, function, find(&function->innermost, address, until), &location,
                         address, parser, until);
    pdb_unit_check_memory(unit, parser);
    return location;
}
