#include "debuginfo/pdb/unit.h"

#include "debuginfo/pdb/function.h"

#include <limits.h>
#include <stdio.h>

enum {
    DEBUG_S_LINES = 0xf2,
    DEBUG_S_FILECHKSMS = 0xf4,
    DEBUG_S_INLINEELINES = 0xf6,
    DEBUG_S_CROSSSCOPEIMPORTS = 0xf7,
    DEBUG_S_CROSSSCOPEEXPORTS = 0xf8,
};
enum { CHECKSUM_IS_MD5 = 1, INLINEES_LIST_FILES = 1 };

static void warn(const PdbInfo *info, strata_status status, const char *module, const char *cause) {
    char message[PATH_MAX];
    snprintf(message, sizeof message, "%s: module %s: %s", info->path, module, cause);
    info->base.host->warn(info->base.host->context, status, message);
}

void pdb_unit_fail(PdbUnit *unit, const char *cause, const PdbParser *parser) {
    if (!atomic_exchange(&unit->base.is_damaged, true) && !parser->arena.failed)
        warn((PdbInfo *)unit->base.info, STRATA_BAD_INPUT, unit->module->name, cause);
}

void pdb_unit_check_memory(PdbUnit *unit, PdbParser *parser) {
    if (LIKELY(!parser->arena.failed)) return;
    parser->arena.failed = false;
    unit->base.is_damaged = true;
    warn((PdbInfo *)unit->base.info, STRATA_NO_MEMORY, unit->module->name, "out of memory");
}

/* Steps over what pads an entry that began at `start` to a multiple of four bytes. */
static void skip_padding(Cursor *cursor, const uint8_t *start) {
    cursor_skip(cursor, MIN((size_t)(start - cursor->at) % 4, cursor_left(cursor)));
}

/* lines = address flags size block... */
static bool add_lines(const PdbUnit *unit, Cursor subsection, PdbParser *parser) {
    Cursor header = subsection;
    uint64_t start = pdb_take_address(unit->pdb, &header);
    cursor_skip(&header, 2);
    uint32_t size = cursor_u32(&header), index = (uint32_t)parser->lines.count;
    if (header.failed || start == PDB_NO_ADDRESS) return !header.failed;
    if (array_push(&parser->lines, (PdbLines){.subsection = subsection}))
        range_builder_add(&parser->ranges, (Range){start, start + size, index, pdb_rank(index)});
    else parser->arena.failed = true;
    return true;
}

/* file = name checksum_size checksum_kind checksum */
static bool add_files(Cursor list, PdbParser *parser) {
    for (const uint8_t *start = list.at; cursor_left(&list); skip_padding(&list, start)) {
        PdbSourceFile file = {.offset = (uint32_t)(list.at - start)};
        file.name = cursor_u32(&list);
        uint8_t size = cursor_u8(&list), kind = cursor_u8(&list);
        Cursor checksum = cursor_take(&list, size);
        if (list.failed) return false;
        if (kind == CHECKSUM_IS_MD5 && size == MD5_SIZE) file.md5 = checksum.at;
        parser->arena.failed |= !array_push(&parser->files, file);
    }
    return true;
}

/* inlinees = form (id file line [count file...])... */
static bool add_inlinees(Cursor list, PdbParser *parser) {
    bool lists_files = cursor_u32(&list) == INLINEES_LIST_FILES;
    while (cursor_left(&list)) {
        uint64_t id = cursor_u32(&list);
        PdbInlinee inlinee = {.file = cursor_u32(&list)};
        inlinee.line = cursor_u32(&list);
        if (lists_files) cursor_skip(&list, 4 * (uint64_t)cursor_u32(&list));
        uint32_t index = (uint32_t)parser->inlinees.count;
        if (list.failed) return false;
        if (array_push(&parser->inlinees, inlinee))
            range_builder_add(&parser->inlinee_ranges, (Range){id, id + 1, index, pdb_rank(index)});
        else parser->arena.failed = true;
    }
    return true;
}

/* subsection = kind size content */
static bool scan_subsections(PdbUnit *unit, PdbParser *parser) {
    const MsfStream *stream = &unit->module->subsections;
    Cursor all = msf_read(stream, 0, stream->size, &parser->arena);
    bool whole = true;
    for (const uint8_t *start = all.at; cursor_left(&all); skip_padding(&all, start)) {
        uint32_t kind = cursor_u32(&all);
        Cursor content = cursor_take(&all, cursor_u32(&all));
        if (kind == DEBUG_S_LINES) whole &= add_lines(unit, content, parser);
        else if (kind == DEBUG_S_INLINEELINES) whole &= add_inlinees(content, parser);
        else if (kind == DEBUG_S_CROSSSCOPEIMPORTS) unit->imports = content;
        else if (kind == DEBUG_S_CROSSSCOPEEXPORTS) unit->exports = content;
        else if (kind == DEBUG_S_FILECHKSMS && !parser->files.count)
            whole &= add_files(content, parser);
    }
    return whole && !all.failed;
}

static bool read_subsections(PdbUnit *unit, PdbParser *parser) {
    Arena *arena = &parser->arena;
    parser->lines.count = parser->files.count = parser->inlinees.count = 0;
    if (!scan_subsections(unit, parser)) pdb_unit_fail(unit, "its lines are damaged", parser);
    unit->lines = arena_copy(arena, parser->lines.items, unit->lines_count = parser->lines.count);
    unit->files = arena_copy(arena, parser->files.items, unit->file_count = parser->files.count);
    unit->inlinees = arena_copy(arena, parser->inlinees.items, parser->inlinees.count);
    bool has_lines = range_builder_finish(&parser->ranges, arena, &unit->lines_by_address);
    return range_builder_finish(&parser->inlinee_ranges, arena, &unit->inlinees_by_id) && has_lines;
}

static bool read_symbols(PdbUnit *unit, PdbParser *parser) {
    Arena *arena = &parser->arena;
    unit->symbols = pdb_module_symbols(unit->module, arena);
    if (!pdb_list_code(unit->pdb, unit->symbols, &parser->code, arena))
        pdb_unit_fail(unit, "its symbols are damaged", parser);
    unit->code = arena_copy(arena, parser->code.items, unit->code_count = parser->code.count);
    unit->functions = arena_new(arena, PdbFunction, unit->code_count);
    if (!unit->code || !unit->functions) return false;
    for (uint32_t i = (uint32_t)unit->code_count; i-- > 0;) {
        const PdbCode *code = &unit->code[i];
        range_builder_add(&parser->ranges,
                          (Range){code->address, code->address + code->size, i, pdb_rank(i)});
        if (code->owner == i) continue;
        unit->functions[i].next_piece = unit->functions[code->owner].next_piece;
        unit->functions[code->owner].next_piece = code;
    }
    return range_builder_finish(&parser->ranges, arena, &unit->code_by_address);
}

static PdbUnit *read_unit(PdbInfo *info, const PdbModule *module, PdbParser *parser) {
    PdbUnit *unit = arena_new(&parser->arena, PdbUnit, 1);
    if (unit) {
        unit->base.info = &info->base;
        unit->pdb = info->pdb;
        unit->module = module;
        if (read_subsections(unit, parser) && read_symbols(unit, parser) && !parser->arena.failed)
            return unit;
    }
    parser->arena.failed = false;
    warn(info, STRATA_NO_MEMORY, module->name, "out of memory");
    return NULL;
}

PdbUnit *pdb_unit(PdbInfo *info, size_t module, PdbParser *parser) {
    if (once_begin(&info->units[module].once)) {
        info->units[module].unit = read_unit(info, &info->pdb->modules[module], parser);
        once_end(&info->units[module].once);
    }
    return info->units[module].unit;
}
