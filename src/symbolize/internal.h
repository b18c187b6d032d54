/* The symbolizer's and the module's insides, for the files of this folder. */
#pragma once

#include "debuginfo/dwarf/locate.h"
#include "debuginfo/dwarf/variables.h"
#include "symbolize/debug_info.h"
#include "symbolize/index.h"
#include "symbolize/module.h"
#include "symbolize/names.h"
#include "symbolize/warnings.h"

struct strata_symbolizer {
    strata_symbolizer_options options;
    DebugSearch search;
    Task warning_task; /* its warnings go to `warnings` */
    Warnings warnings;
    NameCache names;
    bool expects_locals;
    ArenaPool tables; /* for all that is parsed */

    pthread_mutex_t lock; /* guards the rest */
    StrMap modules_by_path;
    Module *modules;
    struct PooledWorkspace *idle_workspaces;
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

    DebugInfo debug_info;
    Once statics_once;
    StaticTable statics;
    Once index_once;
    SavedIndex index;
};

/* Finds or adds a module, without opening it. NULL when memory runs out. */
Module *symbolizer_intern_module(strata_symbolizer *symbolizer, const char *library);
/* Lends a thread a workspace. NULL, with a warning, when memory runs out. */
Workspace *symbolizer_borrow_workspace(strata_symbolizer *symbolizer);
void symbolizer_return_workspace(strata_symbolizer *symbolizer, Workspace *workspace);

bool module_open(Module *module);
void module_deinit(Module *module);

/* The file that has the DWARF, if any has. */
static inline const ObjectFile *module_debug_file(const Module *module) {
    return module->debug ? module->debug : module->binary;
}

static inline bool module_is_code(const Module *module, uint64_t address) {
    return range_map_find(&module->code, address) != RANGE_NONE;
}

/* NULL if no unit covers the address, or `workspace` is NULL. */
Unit *module_unit_at(Module *module, uint64_t address, Workspace *workspace);

/* A Place in two thirds of the room. */
typedef struct {
    const Scope *scope;
    const char *file;
    uint32_t line, column, discriminator;
    uint32_t symbol; /* among those of code, if it names the function better; else NO_SYMBOL */
} Finding;

#define NO_SYMBOL UINT32_MAX

/* Asks `unit`, which may be NULL, and then the symbol table. Returns whether the outermost function
 * has a name. `until` is as for dwarf_locate. */
bool module_find(Module *module, Unit *unit, uint64_t address, Workspace *workspace,
                 uint64_t *until, Finding *finding);

static inline Place module_place(const Module *module, const Finding *finding) {
    Place place = {finding->scope, finding->file, finding->line, finding->column,
                   .discriminator = finding->discriminator};
    if (finding->symbol == NO_SYMBOL) return place;
    const Symbol *symbol = &module->symbols[SYMBOLS_OF_CODE].map.symbols[finding->symbol];
    place.symbol = symbol->name;
    place.symbol_address = symbol->address;
    if (!place.file && !place.line && !place.scope) place.file = symbol->file;
    return place;
}

/* Says why an address has no function. `address` is as it was asked. */
void module_warn_of_miss(Module *module, uint64_t address, bool is_code);
