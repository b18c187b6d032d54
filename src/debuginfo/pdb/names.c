/* The names of a unit's files and inlined functions. They are in streams that all units share, and
 * are fetched when an answer first needs them. */
#include "debuginfo/pdb/unit.h"
#include "pdb/types.h"

#include <strings.h>

/* An ID from another module has this bit, the number of a list of imports, and a place in it. */
#define ID_IS_IMPORTED 0x80000000u
#define IMPORT_PLACE_BITS 20

/* Two threads may both find a name; the first to finish wins. */
static const char *remember(_Atomic(const char *) *slot, const char *name) {
    const char *known = NULL;
    return atomic_compare_exchange_strong(slot, &known, name) ? name : known;
}

static int compare_with_file(const void *key, const void *item) {
    return COMPARE(*(const uint32_t *)key, ((const PdbSourceFile *)item)->offset);
}

const char *pdb_unit_path(PdbUnit *unit, uint32_t file, PdbParser *parser) {
    PdbSourceFile *found =
        bsearch(&file, unit->files, unit->file_count, sizeof *found, compare_with_file);
    const char *path = found ? found->path : NULL;
    if (path) return path;
    if (found) path = msf_text(&unit->pdb->strings, found->name, &parser->arena);
    if (!path) pdb_unit_fail(unit, "it refers to a file that it does not list", parser);
    return path && *path ? remember(&found->path, path) : NULL;
}

/* exports = (own_id shared_id)... */
static uint32_t exported_id(PdbInfo *info, const char *module, uint32_t own_id, PdbParser *parser) {
    for (size_t i = 0; i < info->pdb->module_count; i++) {
        if (strcasecmp(info->pdb->modules[i].name, module) != 0) continue;
        const PdbUnit *exporter = pdb_unit(info, i, parser);
        for (Cursor list = exporter ? exporter->exports : (Cursor){0}; cursor_left(&list);) {
            uint32_t own = cursor_u32(&list), shared = cursor_u32(&list);
            if (own == own_id) return shared;
        }
    }
    return 0;
}

/* imports = (module_name count id...)... */
static uint32_t imported_id(PdbUnit *unit, uint32_t id, PdbParser *parser) {
    Cursor imports = unit->imports, ids = {0};
    uint32_t name = 0;
    for (uint32_t i = 0; i <= (id & ~ID_IS_IMPORTED) >> IMPORT_PLACE_BITS; i++) {
        name = cursor_u32(&imports);
        ids = cursor_take(&imports, 4 * (uint64_t)cursor_u32(&imports));
    }
    cursor_skip(&ids, 4 * (uint64_t)(id & ((1u << IMPORT_PLACE_BITS) - 1)));
    uint32_t theirs = cursor_u32(&ids);
    const char *module = ids.failed ? NULL : msf_text(&unit->pdb->strings, name, &parser->arena);
    if (!module || parser->arena.failed) return 0;
    return exported_id((PdbInfo *)unit->base.info, module, theirs, parser);
}

const char *pdb_inlinee_name(PdbUnit *unit, uint32_t id, PdbParser *parser) {
    PdbInlinee *inlinee = pdb_inlinee(unit, id);
    const char *name = inlinee ? inlinee->name : NULL;
    if (name) return name;
    if (id & ID_IS_IMPORTED) id = imported_id(unit, id, parser);
    name = pdb_function_name(unit->pdb, id, &parser->arena);
    if (!name) pdb_unit_fail(unit, "the name of an inlined function is missing", parser);
    return name && inlinee ? remember(&inlinee->name, name) : name;
}
