/* Puts together the symbol table that a PDB does not have. The public symbols have mangled names
 * but no sizes. The modules have sizes, and what is static, but no mangled names. */
#include "base/map.h"
#include "base/text/path.h"
#include "object/pdb/file.h"
#include "pdb/module.h"
#include "pdb/omap.h"
#include "pdb/publics.h"
#include "pdb/types.h"

typedef struct {
    PdbFile *file;
    const Pdb *pdb;
    Arena *arena;  /* the file's */
    Arena scratch; /* for one module */
    PdbSymbols symbols;
    PdbCodeList code;
    Map public_at; /* the addresses that have a public symbol, and the size of what is there */
    Map static_at; /* likewise for static variables, which are listed twice */
} PdbSymbolBuilder;

static void add(PdbSymbolBuilder *builder, const char *name, uint64_t address, uint64_t size,
                bool is_local) {
    const PdbSection *section = pdb_section_at(builder->pdb, address);
    if (!name || !section) return;
    ObjectSymbol symbol = {name, address, size,
                           .type = section->is_code ? SYMBOL_FUNCTION : SYMBOL_DATA,
                           .is_local = is_local};
    symbol.is_thumb = section->is_code && builder->file->object.machine == MACHINE_ARM;
    builder->arena->failed |= !array_push(&builder->symbols, symbol);
}

static void add_publics(PdbSymbolBuilder *builder) {
    for (size_t i = 0; i < pdb_public_count(builder->pdb) && !builder->arena->failed; i++) {
        PdbPublic symbol = pdb_public(builder->pdb, i, builder->arena);
        add(builder, symbol.name, symbol.address, 0, false);
        if (symbol.name && !map_insert(&builder->public_at, symbol.address, NULL))
            builder->arena->failed = true;
    }
}

/* Separated code is named as gcc names it, so that it is shown with its function. An incremental
 * link's thunks get no symbols, or each function would be listed twice. */
static void add_code(PdbSymbolBuilder *builder, const PdbCode *code) {
    if (code->target) return;
    const PdbCode *function = &builder->code.items[code->owner];
    MapValue *public_size = map_find(&builder->public_at, code->address);
    if (public_size && !public_size->number) public_size->number = code->size;
    if (!function->name || (public_size && code == function && !code->is_local)) return;

    const char *symbol = NULL;
    if (public_size || code != function)
        symbol =
            pdb_public_name(builder->pdb, function->address, function->name, &builder->scratch);
    if (code != function)
        add(builder, arena_printf(builder->arena, "%s.cold", symbol ? symbol : function->name),
            code->address, code->size, true);
    else if (!symbol)
        add(builder, arena_text(builder->arena, str_of(code->name)), code->address, code->size,
            code->is_local);
}

/* variable = type address name. Microsoft's compiler also lists jump tables so, with no name. */
static void add_variables(PdbSymbolBuilder *builder, Cursor records) {
    while (cursor_left(&records) && !builder->arena->failed) {
        CvRecord record = cv_take_record(&records);
        if (record.kind != S_LDATA32 && record.kind != S_GDATA32) continue;
        uint32_t type = cursor_u32(&record.fields);
        uint64_t address = pdb_take_address(builder->pdb, &record.fields);
        Str name = str_of(cursor_text(&record.fields));
        const PdbSection *section = pdb_section_at(builder->pdb, address);
        if (!name.size || !section || section->is_code) continue;

        uint64_t size = pdb_type_size(builder->pdb, type, &builder->scratch);
        MapValue *public_size = map_find(&builder->public_at, address);
        bool is_new = false;
        if (public_size) public_size->number = MAX(public_size->number, size);
        else builder->arena->failed |= !map_insert(&builder->static_at, address, &is_new);
        if (is_new)
            add(builder, arena_text(builder->arena, name), address, size, record.kind == S_LDATA32);
    }
}

static void add_source_file(PdbSymbolBuilder *builder, Str path) {
    ObjectSymbol symbol = {arena_text(builder->arena, path_name(path)), .type = SYMBOL_SOURCE_FILE,
                           .is_local = true};
    builder->arena->failed |= !symbol.name || !array_push(&builder->symbols, symbol);
}

static void clear_scratch(PdbSymbolBuilder *builder) {
    builder->arena->failed |= builder->scratch.failed;
    arena_deinit(&builder->scratch);
}

/* Damage is not reported here, but by a look-up in that module. */
static void add_module(PdbSymbolBuilder *builder, const PdbModule *module) {
    Cursor records = pdb_module_symbols(module, &builder->scratch);
    PdbOrigin origin = pdb_module_origin(builder->pdb, records, &builder->scratch);
    add_source_file(builder, str_of(origin.file ? origin.file : ""));
    pdb_list_code(builder->pdb, records, &builder->code, &builder->scratch);
    for (size_t i = 0; i < builder->code.count; i++) add_code(builder, &builder->code.items[i]);
    add_variables(builder, records);
    clear_scratch(builder);
}

/* Maps each address to the last thing that is known to start before it, so that the map changes at
 * each start. The program's unwind table knows of static functions that a stripped PDB lacks. */
static bool map_starts(PdbSymbolBuilder *builder, RangeMap *starts) {
    RangeMapBuilder ranges = {0};
    DeclaredFunctions declared = {0};
    const ObjectFile *binary = builder->file->binary;
    ranges.failed = binary && !object_find_functions(binary, &declared);
    uint32_t count = 0;
    for (size_t i = 0; i < declared.count; i++) {
        /* A part that was moved away after linking lay within its function. */
        if (declared.items[i].owner && pdb_is_rearranged(builder->pdb)) continue;
        uint64_t start = pdb_to_linked(builder->pdb, declared.items[i].address).address;
        range_builder_add(&ranges, (Range){start, UINT64_MAX, .value = count++});
    }
    for (size_t i = 0; i < builder->symbols.count; i++)
        range_builder_add(&ranges,
                          (Range){builder->symbols.items[i].address, UINT64_MAX, .value = count++});
    bool built = range_builder_finish(&ranges, &builder->scratch, starts);
    range_builder_deinit(&ranges);
    array_deinit(&declared);
    return built;
}

/* Bounds a symbol that no module describes by the next thing that is known, and by its section in
 * its object file. Only if it has that section to itself is that its size. */
static void measure(const Pdb *pdb, ObjectSymbol *symbol, const RangeMap *starts) {
    PdbContribution own = pdb_contribution_at(pdb, symbol->address, &(size_t){0});
    const PdbSection *section = pdb_section_at(pdb, symbol->address);
    uint64_t end = MIN(own.end, pdb->image_base + section->rva + section->size);
    range_map_limit(starts, symbol->address, &end);
    symbol->size = end - symbol->address;
    symbol->size_is_limit = own.is_gap || own.start != symbol->address || own.end != end;
}

static void size_publics(PdbSymbolBuilder *builder, size_t count) {
    RangeMap starts;
    if (builder->arena->failed || !map_starts(builder, &starts)) builder->arena->failed = true;
    for (size_t i = 0; i < count && !builder->arena->failed; i++) {
        ObjectSymbol *symbol = &builder->symbols.items[i];
        symbol->size = map_find(&builder->public_at, symbol->address)->number;
        if (!symbol->size) measure(builder->pdb, symbol, &starts);
    }
    clear_scratch(builder);
}

/* Until now, addresses have been the linker's. */
static void place_in_image(PdbSymbolBuilder *builder) {
    PdbSymbols *symbols = &builder->symbols;
    if (!builder->arena->failed && pdb_is_rearranged(builder->pdb) &&
        !pdb_rearrange_symbols(builder->pdb, symbols, builder->arena))
        builder->arena->failed = true;
    for (size_t i = 0; i < symbols->count; i++)
        if (symbols->items[i].type != SYMBOL_SOURCE_FILE)
            symbols->items[i].section =
                object_section_at(&builder->file->object, symbols->items[i].address);
}

static void build_table(PdbFile *file) {
    const Pdb *pdb = &file->pdb;
    PdbSymbolBuilder builder = {file, pdb, .arena = &file->object.arena};
    add_publics(&builder);
    size_t public_count = builder.symbols.count;
    for (size_t i = 0; i < pdb->module_count && !builder.arena->failed; i++)
        add_module(&builder, &pdb->modules[i]);
    add_source_file(&builder, STR(""));
    add_variables(&builder, msf_read(&pdb->globals, 0, pdb->globals.size, &builder.scratch));
    size_publics(&builder, public_count);
    place_in_image(&builder);

    if (!builder.arena->failed)
        file->symbols = arena_copy(builder.arena, builder.symbols.items, builder.symbols.count);
    file->symbol_count = file->symbols ? builder.symbols.count : 0;
    array_deinit(&builder.symbols);
    array_deinit(&builder.code);
    map_deinit(&builder.public_at);
    map_deinit(&builder.static_at);
}

bool pdb_load_symbols(ObjectFile *file, ObjectSymbolTable *table) {
    PdbFile *own = (PdbFile *)file;
    if (once_begin(&own->symbols_once)) {
        build_table(own);
        once_end(&own->symbols_once);
    }
    *table = (ObjectSymbolTable){file, .count = own->symbol_count};
    return own->symbols != NULL;
}
