#include "debuginfo/pdb/function.h"

#include "pdb/publics.h"

const PdbRow *pdb_own_row(PdbUnit *unit, uint64_t address, PdbParser *parser, uint64_t *until) {
    size_t hint = 0;
    uint32_t index = range_map_find_near(&unit->lines_by_address, address, &hint);
    range_map_limit_near(&unit->lines_by_address, hint, until);
    if (index == RANGE_NONE) return NULL;
    return pdb_rows_find(pdb_lines_rows(unit, &unit->lines[index], parser), address, until);
}

/* A PDB does not say where a function is declared. Its first line, the opening brace, is nearest.
 */
static Scope describe(PdbUnit *unit, const PdbCode *code, PdbParser *parser) {
    Scope scope = {.address = code->address};
    if (code->name && *code->name) {
        scope.name = pdb_public_name(unit->pdb, code->address, code->name, &parser->arena);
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

/* site = parent end inlinee [invocations] annotations */
static bool add_site(PdbUnit *unit, CvRecord record, uint32_t caller, uint32_t depth,
                     PdbParser *parser) {
    cursor_skip(&record.fields, 8);
    PdbSite site = {caller, .inlinee = cursor_u32(&record.fields)};
    if (record.kind == S_INLINESITE2) cursor_skip(&record.fields, 4);
    site.rows = pdb_annotation_rows(unit, site.inlinee, record.fields, parser);
    uint32_t index = (uint32_t)parser->sites.count;
    if (!array_push(&parser->sites, site)) return false;
    for (size_t first = 0, last = 0; first < site.rows.count; first = ++last) {
        const PdbRow *rows = site.rows.items;
        while (last + 1 < site.rows.count && rows[last + 1].start == rows[last].end) last++;
        range_builder_add(&parser->ranges,
                          (Range){rows[first].start, rows[last].end, index, depth});
    }
    return true;
}

/* Reads the records up to the one that ends the function. False when memory runs out. */
static bool add_sites(PdbUnit *unit, Cursor body, PdbParser *parser) {
    uint32_t current = NO_SITE, depth = 0, open_blocks = 1;
    while (open_blocks && cursor_left(&body)) {
        CvRecord record = cv_take_record(&body);
        switch (record.kind) {
        case S_INLINESITE:
        case S_INLINESITE2:
            if (++depth > MAX_SITE_DEPTH) {
                pdb_unit_fail(unit, "its inlined calls are nested too deeply", parser);
                return true;
            }
            if (!add_site(unit, record, current, depth, parser)) return false;
            current = (uint32_t)parser->sites.count - 1;
            break;
        case S_INLINESITE_END:
            if (depth) depth--, current = parser->sites.items[current].caller;
            break;
        case S_BLOCK32:
        case S_WITH32:
        case S_THUNK32:
        case S_SEPCODE: open_blocks++; break;
        case S_END:
        case S_PROC_ID_END: open_blocks--; break;
        case S_LPROC32:
        case S_GPROC32:
        case S_LPROC32_ID:
        case S_GPROC32_ID: return true; /* what follows counts from another function's start */
        default: break;
        }
    }
    return true;
}

static void read_function(PdbUnit *unit, const PdbCode *code, PdbFunction *function,
                          PdbParser *parser) {
    function->scope = describe(unit, code, parser);
    parser->sites.count = 0;
    Cursor body = {code->body, .end = unit->symbols.end};
    bool whole = !code->name || (list_pieces(unit, code, parser) && add_sites(unit, body, parser));
    function->sites = arena_copy(&parser->arena, parser->sites.items, parser->sites.count);
    whole &= range_builder_finish(&parser->ranges, &parser->arena, &function->innermost);
    if (whole && function->sites) {
        function->site_count = parser->sites.count;
    } else {
        function->innermost = (RangeMap){0};
        parser->arena.failed = true;
    }
}

PdbFunction *pdb_function(PdbUnit *unit, uint32_t code, PdbParser *parser) {
    uint32_t owner = unit->code[code].owner;
    PdbFunction *function = &unit->functions[owner];
    if (once_begin(&function->once)) {
        read_function(unit, &unit->code[owner], function, parser);
        once_end(&function->once);
    }
    return function;
}
