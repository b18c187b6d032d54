/* What a unit says of itself and its files, and of a frame beyond its name and line. */
#include "debuginfo/pdb/details.h"

#include "debuginfo/pdb/function.h"
#include "pdb/omap.h"

#include <limits.h>
#include <stdio.h>

UnitSource pdb_unit_source(DebugUnit *debug_unit, uint64_t address, void *parser) {
    (void)address;
    PdbUnit *unit = (PdbUnit *)debug_unit;
    if (once_begin(&unit->origin_once)) {
        unit->origin = pdb_module_origin(unit->pdb, unit->symbols, &((PdbParser *)parser)->arena);
        once_end(&unit->origin_once);
    }
    pdb_unit_check_memory(unit, parser);
    return (UnitSource){unit->origin.file, unit->origin.folder, unit->origin.compiler};
}

bool pdb_unit_file(DebugUnit *debug_unit, size_t index, void *parser, UnitFile *file) {
    PdbUnit *unit = (PdbUnit *)debug_unit;
    if (index >= unit->file_count) return false;
    const PdbSourceFile *own = &unit->files[index];
    *file = (UnitFile){pdb_unit_path(unit, own->offset, parser), own->md5};
    pdb_unit_check_memory(unit, parser);
    return true;
}

const uint8_t *pdb_file_md5(DebugUnit *debug_unit, const char *path, void *parser) {
    UnitFile file;
    for (size_t i = 0; pdb_unit_file(debug_unit, i, parser, &file); i++)
        if (file.md5 && str_is(str_of(file.path), path)) return file.md5;
    return NULL;
}

typedef struct {
    PdbUnit *unit;
    PdbParser *parser;
    const char *path;
    SourcePlaceVisitor *visit;
    void *context;
} PdbPlaceSearch;

/* False if the visitor has had enough. */
static bool visit_rows(const PdbPlaceSearch *search, PdbRows rows) {
    uint32_t last_file = PDB_NO_FILE;
    bool is_wanted = false;
    for (size_t i = 0; i < rows.count; i++) {
        const PdbRow *row = &rows.items[i];
        if (!row->line) continue;
        if (row->file != last_file)
            is_wanted = str_is(str_of(pdb_unit_path(search->unit, row->file, search->parser)),
                               search->path);
        last_file = row->file;
        if (is_wanted && !search->visit(search->context, row->line, row->column)) return false;
    }
    return true;
}

/* The limit on nesting bounds the recursion. */
static bool visit_callees(const PdbPlaceSearch *search, PdbFunction *function, PdbSite *caller) {
    const PdbSites *sites = pdb_callees(search->unit, function, caller, search->parser);
    for (size_t i = 0; i < sites->count; i++)
        if (!visit_rows(search, sites->items[i].rows) ||
            !visit_callees(search, function, &sites->items[i]))
            return false;
    return true;
}

void pdb_visit_places(DebugUnit *debug_unit, const char *path, void *parser,
                      SourcePlaceVisitor *visit, void *context) {
    PdbUnit *unit = (PdbUnit *)debug_unit;
    PdbPlaceSearch search = {unit, parser, path, visit, context};
    bool goes_on = true;
    for (size_t i = 0; goes_on && i < unit->lines_count; i++)
        goes_on = visit_rows(&search, pdb_lines_rows(unit, &unit->lines[i], parser));
    for (uint32_t i = 0; goes_on && i < unit->code_count; i++)
        if (unit->code[i].owner == i)
            goes_on = visit_callees(&search, pdb_function(unit, i, parser), NULL);
    pdb_unit_check_memory(unit, parser);
}

/* Only definitions have the flag. */
bool pdb_declares_noreturn(DebugUnit *debug_unit, uint64_t address, Str callee, void *parser) {
    (void)address;
    PdbUnit *unit = (PdbUnit *)debug_unit;
    bool found = false;
    for (uint32_t i = 0; !found && callee.size && i < unit->code_count; i++)
        found = unit->code[i].never_returns &&
                str_equal(callee, str_of(pdb_function(unit, i, parser)->scope.name));
    pdb_unit_check_memory(unit, parser);
    return found;
}

/* A PDB's plainest names still have their scopes. */
void pdb_frame_details(DebugUnit *debug_unit, uint64_t address, void *parser, FrameDetail *details,
                       size_t count) {
    PdbUnit *unit = (PdbUnit *)debug_unit;
    const char *folder = pdb_unit_source(debug_unit, address, parser).folder;
    for (size_t i = 0; i < count; i++) details[i].compile_folder = folder;

    const Scope *scope = pdb_locate(debug_unit, address, parser, NULL).scope;
    for (size_t i = 0; scope && i < count; i++, scope = scope->caller) {
        details[i].plain_name = scope->name;
        if (scope->caller) continue;
        uint64_t linked = pdb_to_linked(unit->pdb, address).address;
        const PdbCode *code = &unit->code[range_map_find(&unit->code_by_address, linked)];
        details[i].plain_name = unit->code[code->owner].name;
        if (!unit->functions[code->owner].next_piece && !pdb_is_rearranged(unit->pdb))
            details[i].low_address = scope->address;
    }
}

/* An empty answer alone would say that the function has none. */
bool pdb_add_locals(DebugUnit *debug_unit, uint64_t address, void *parser, Variables *locals) {
    (void)address, (void)parser, (void)locals;
    const DebugHost *host = debug_unit->info->host;
    char message[PATH_MAX];
    snprintf(message, sizeof message, "%s: variables are not read from a PDB",
             ((const PdbInfo *)debug_unit->info)->path);
    host->warn(host->context, STRATA_BAD_INPUT, message);
    return true;
}
