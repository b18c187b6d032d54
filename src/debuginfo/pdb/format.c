/* A PDB as a format of debug information. It gives functions, lines and inlined calls, but no
 * variables or types. */
#include "debuginfo/format.h"

#include "debuginfo/pdb/details.h"
#include "debuginfo/pdb/function.h"
#include "pdb/omap.h"

static void parser_init(void *storage, ArenaPool *pool) {
    PdbParser *parser = storage;
    parser->arena.pool = pool;
}

static void parser_deinit(void *storage) {
    PdbParser *parser = storage;
    arena_deinit(&parser->arena);
    array_deinit(&parser->code);
    array_deinit(&parser->rows);
    array_deinit(&parser->sites);
    array_deinit(&parser->pieces);
    array_deinit(&parser->lines);
    array_deinit(&parser->files);
    array_deinit(&parser->inlinees);
    range_builder_deinit(&parser->ranges);
    range_builder_deinit(&parser->inlinee_ranges);
}

static DebugInfo *open_info(const DebugHost *host, DebugFile *file, void *storage) {
    Arena *arena = &((PdbParser *)storage)->arena;
    if (!file->pdb) return NULL; /* another kind of file has a section of that name */
    PdbInfo *info = arena_new(arena, PdbInfo, 1);
    PdbUnitSlot *units = arena_new(arena, PdbUnitSlot, file->pdb->module_count);
    if (!info || !units) {
        arena->failed = false;
        host->warn(host->context, STRATA_NO_MEMORY, "out of memory");
        return NULL;
    }
    *info = (PdbInfo){{&pdb_info_format, host}, file->pdb, file->path, units};
    return &info->base;
}

/* The section contributions list every module, and need no preparing. */
static size_t read_units(DebugInfo *info, UnitSet set, size_t lookups, void *parser) {
    (void)set, (void)lookups, (void)parser;
    return ((PdbInfo *)info)->pdb->module_count;
}

static UnitId find_unit(const DebugInfo *info, UnitSet set, uint64_t address, size_t *hint,
                        uint64_t *until) {
    if (set == UNITS_UNLISTED) return NO_UNIT;
    const Pdb *pdb = ((const PdbInfo *)info)->pdb;
    PdbStretch linked = pdb_to_linked(pdb, address);
    PdbContribution found = linked.address == PDB_NO_ADDRESS
                                ? (PdbContribution){.module = PDB_NO_MODULE}
                                : pdb_contribution_at(pdb, linked.address, hint);
    if (until) pdb_limit(address, linked, found.end, until);
    return found.module == PDB_NO_MODULE ? NO_UNIT : found.module;
}

static DebugUnit *unit_by_id(DebugInfo *info, UnitId id, void *parser) {
    return (DebugUnit *)pdb_unit((PdbInfo *)info, id, parser);
}

const DebugFormat pdb_info_format = {
    .main_section = PDB_SECTION,
    .parser_size = sizeof(PdbParser),
    .parser_init = parser_init,
    .parser_deinit = parser_deinit,
    .open = open_info,
    .read_units = read_units,
    .find_unit = find_unit,
    .unit = unit_by_id,
    .locate = pdb_locate,
    .source = pdb_unit_source,
    .file = pdb_unit_file,
    .file_md5 = pdb_file_md5,
    .visit_places = pdb_visit_places,
    .declares_noreturn = pdb_declares_noreturn,
    .frame_details = pdb_frame_details,
    .add_locals = pdb_add_locals,
};
