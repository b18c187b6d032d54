#include "debuginfo/pdb/function.h"

#include "pdb/omap.h"
#include "pdb/publics.h"

#include <strata/symbolize.h>

#define MAX_SITE_DEPTH (STRATA_MAX_FRAMES - 1)

const PdbRow *pdb_own_row(PdbUnit *unit, uint64_t address, PdbParser *parser, uint64_t *until) {
    size_t hint = 0;
    uint32_t index = range_map_find_near(&unit->lines_by_address, address, &hint);
    range_map_limit_near(&unit->lines_by_address, hint, until);
    if (index == RANGE_NONE) return NULL;
    return pdb_rows_find(pdb_lines_rows(unit, &unit->lines[index], parser), address, until);
}

/* A PDB does not say where a function is declared. Its first line is nearest. */
static Scope describe(PdbUnit *unit, const PdbCode *code, PdbParser *parser) {
    uint64_t entry = pdb_to_image(unit->pdb, code->address);
    Scope scope = {.address = entry == PDB_NO_ADDRESS ? 0 : entry};
    if (code->name && *code->name) {
        scope.name = code->target
                         ? pdb_thunk_name(unit->pdb, code->address, code->target, &parser->arena)
                         : pdb_public_name(unit->pdb, code->address, code->name, &parser->arena);
        if (!scope.name) scope.name = code->name;
    }
    const PdbRow *first = pdb_own_row(unit, code->address, parser, &(uint64_t){0});
    if (first && first->line) {
        scope.declaration_file = pdb_unit_path(unit, first->file, parser);
        scope.declaration_line = first->line;
    }
    return scope;
}

static bool list_pieces(const PdbUnit *unit, const PdbCode *code, PdbParser *parser) {
    for (parser->pieces.count = 0; code; code = unit->functions[code - unit->code].next_piece)
        if (!array_push(&parser->pieces, code->address) ||
            !array_push(&parser->pieces, code->address + code->size))
            return false;
    return true;
}

/* site = parent end inlinee [invocations] annotations. False when memory runs out. */
static bool add_site(PdbUnit *unit, CvRecord record, Cursor body, uint32_t depth,
                     PdbParser *parser) {
    cursor_skip(&record.fields, 8);
    PdbSite site = {cursor_u32(&record.fields), depth, .callees.records = body};
    if (record.kind == S_INLINESITE2) cursor_skip(&record.fields, 4);
    site.rows = pdb_annotation_rows(unit, site.inlinee, record.fields, parser);
    uint32_t index = (uint32_t)parser->sites.count;
    if (!array_push(&parser->sites, site)) return false;
    for (size_t first = 0, last = 0; first < site.rows.count; first = ++last) {
        const PdbRow *rows = site.rows.items;
        while (last + 1 < site.rows.count && rows[last + 1].start == rows[last].end) last++;
        range_builder_add(&parser->ranges,
                          (Range){rows[first].start, rows[last].end, .value = index});
    }
    return true;
}

static bool add_sites(PdbUnit *unit, Cursor records, uint32_t depth, PdbParser *parser) {
    while (cursor_left(&records)) {
        CvRecord record = cv_take_record(&records);
        if (record.kind != S_INLINESITE && record.kind != S_INLINESITE2) continue;
        if (depth > MAX_SITE_DEPTH) {
            pdb_unit_fail(unit, "its inlined calls are nested too deeply", parser);
            return true;
        }
        Cursor body = pdb_take_body(unit->symbols, record, &records);
        if (!add_site(unit, record, body, depth, parser)) return false;
    }
    if (records.failed) pdb_unit_fail(unit, "its inlined calls are damaged", parser);
    return true;
}

static void read_sites(PdbUnit *unit, const PdbCode *code, PdbSites *sites, uint32_t depth,
                       PdbParser *parser) {
    parser->sites.count = 0;
    bool whole = list_pieces(unit, code, parser) && add_sites(unit, sites->records, depth, parser);
    sites->items = arena_copy(&parser->arena, parser->sites.items, parser->sites.count);
    whole &= range_builder_finish(&parser->ranges, &parser->arena, &sites->by_address);
    if (whole && sites->items) {
        sites->count = parser->sites.count;
    } else {
        sites->by_address = (RangeMap){0};
        parser->arena.failed = true;
    }
}

const PdbSites *pdb_callees(PdbUnit *unit, PdbFunction *function, PdbSite *caller,
                            PdbParser *parser) {
    PdbSites *sites = caller ? &caller->callees : &function->callees;
    if (once_begin(&sites->once)) {
        read_sites(unit, &unit->code[function - unit->functions], sites,
                   caller ? caller->depth + 1 : 1, parser);
        once_end(&sites->once);
    }
    return sites;
}

PdbFunction *pdb_function(PdbUnit *unit, uint32_t code, PdbParser *parser) {
    uint32_t owner = unit->code[code].owner;
    PdbFunction *function = &unit->functions[owner];
    if (once_begin(&function->once)) {
        function->scope = describe(unit, &unit->code[owner], parser);
        /* Annotations count from a function's start, which a stray piece lacks. */
        if (unit->code[owner].name) function->callees.records = unit->code[owner].body;
        once_end(&function->once);
    }
    return function;
}
