/* The symbolizer's and the module's insides, for the files of this folder. */
#pragma once

#include "object/debug_files/debug_files.h"
#include "symbolize/debug_host.h"
#include "symbolize/index/index.h"
#include "symbolize/module.h"
#include "symbolize/names.h"
#include "symbolize/warnings.h"

struct strata_symbolizer {
    atomic_int holds; /* besides that of its creator */
    strata_symbolizer_options options;
    DebugSearch search;
    Cache cache;
    Warnings warnings;
    NameCache names;
    bool expects_locals;
    ArenaPool tables; /* for all that is parsed */

    pthread_mutex_t lock; /* guards the rest */
    StrMap modules_by_path;
    Module *modules;
    ARRAY(DebugParser *) idle_parsers; /* with room for all */
    size_t parser_count;
    Arena arena;
};

struct Module {
    strata_symbolizer *symbolizer;
    const char *path;
    Module *next;

    Once open_once;
    Error failure; /* why `binary` is NULL */
    ObjectFile *binary;
    ObjectFile *debug; /* a separate debug file, or NULL */
    RangeMap code;
    Arena arena;

    Once mini_once;
    ObjectFile *mini_debug_info;
    struct {
        Once once;
        SymbolMap map;
        Once chains_once;
        const uint32_t *chains; /* by name */
    } symbols[2];
    atomic_uint namesake_scans; /* see identity.c */

    const DebugFormat *debug_format; /* NULL if it has no debug information */
    ModuleDebugInfo debug_info;
    Once index_once;
    SavedIndex index;
};

/* Finds or adds a module, without opening it. NULL when memory runs out. */
Module *symbolizer_intern_module(strata_symbolizer *symbolizer, const char *library);
/* Lends a thread a parser. NULL, with a warning, when memory runs out. */
DebugParser *symbolizer_borrow_parser(strata_symbolizer *symbolizer);
void symbolizer_return_parser(strata_symbolizer *symbolizer, DebugParser *parser);

bool module_open(Module *module);
void module_deinit(Module *module);

/* Stands for a file's debug sections. */
Digest debug_file_key(const ObjectFile *file);

/* The file that has the debug information, if any has. */
static inline const ObjectFile *module_debug_file(const Module *module) {
    return module->debug ? module->debug : module->binary;
}

static inline bool module_is_code(const Module *module, uint64_t address) {
    return range_map_find(&module->code, address) != RANGE_NONE;
}

/* NULL if no unit covers the address, or `parser` is NULL. */
DebugUnit *module_unit_at(Module *module, uint64_t address, DebugParser *parser);

/* A Place in two thirds of the room. */
typedef struct {
    const Scope *scope;
    const char *file;
    uint32_t line, column, discriminator;
    uint32_t symbol; /* among those of code, if it names the function better; else NO_SYMBOL */
} CompactPlace;

#define NO_SYMBOL UINT32_MAX

/* Asks `unit`, which may be NULL, and then the symbol table. Returns whether the outermost function
 * has a name. `until` is as for debug_unit_locate. */
bool module_locate(Module *module, DebugUnit *unit, uint64_t address, DebugParser *parser,
                   uint64_t *until, CompactPlace *compact);

static inline Place module_place(const Module *module, const CompactPlace *compact) {
    Place place = {compact->scope, compact->file, compact->line, compact->column,
                   .discriminator = compact->discriminator};
    if (compact->symbol == NO_SYMBOL) return place;
    const Symbol *symbol = &module->symbols[SYMBOLS_OF_CODE].map.symbols[compact->symbol];
    place.symbol = symbol->name;
    place.symbol_address = symbol->address;
    if (!place.file && !place.line && !place.scope) place.file = symbol->file;
    return place;
}

/* Says why an address has no function. `address` is as it was asked. */
void module_warn_of_miss(Module *module, uint64_t address, bool is_code);
