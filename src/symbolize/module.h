/* One library and the files that describe it. The rest of Strata uses the symbolizer through this.
 *
 * Addresses here are placed ones (see ObjectSection), which differ from the public API's only in
 * relocatable files. Everything may be called from many threads, and lasts as long as the
 * symbolizer. */
#pragma once

#include "base/task.h"
#include "debuginfo/scope.h"
#include "object/symbols.h"

#include <strata/symbolize.h>

typedef struct Module Module;

/* Has `on_path` told, on any thread, of each place where a debug file is looked for. Call it before
 * any module is opened. */
void symbolizer_report_paths(strata_symbolizer *symbolizer,
                             void (*on_path)(void *context, const char *path), void *context);

/* Opens the module on first use. A failure is remembered, and given again. */
Module *symbolizer_module(strata_symbolizer *symbolizer, const char *library, Error *error);
/* Whether a table could not be built, so that answers since may have had gaps. It stays so. */
bool symbolizer_ran_out_of_memory(const strata_symbolizer *symbolizer);

/* Each hold keeps the module's symbolizer from being destroyed until it is released. */
void module_hold(Module *module);
void module_release(Module *module);

/* The symbolizer that owns the module. */
strata_symbolizer *module_symbolizer(const Module *module);
/* The file that was named; its code may be absent if it is itself a separate debug file. */
const ObjectFile *module_binary(const Module *module);
/* Whether it has debug information, in itself or in a separate file. */
bool module_has_debug_info(const Module *module);
/* The size of its separate debug file, or of the binary if it has none. */
size_t module_debug_size(const Module *module);

/* The fullest symbol tables there are, in it or in its debug files. Returns how many. */
#define MODULE_MAX_SYMBOL_TABLES 2
size_t module_symbol_tables(Module *module, ObjectSymbolTable tables[MODULE_MAX_SYMBOL_TABLES]);
/* Those tables by address, built on first use. Empty, with a warning, if memory ran out. */
const SymbolMap *module_symbols(Module *module, SymbolKind kind);

/* What to add to a request's address to place it. Fails if it is outside the section it names. */
bool module_place_request(const Module *module, const strata_request *request, uint64_t *bias,
                          Error *error);
/* The request that stands for a placed address. */
strata_request module_request_for(const Module *module, uint64_t address);

/* All that is known of an address. Members are NULL or 0 where nothing is. */
typedef struct {
    const Scope *scope; /* the innermost; one call is always the same pointer */
    const char *file;
    uint32_t line, column, discriminator;
    /* Set if the symbol table names the outermost function better than its scope does. */
    const char *symbol;
    uint64_t symbol_address;
} Place;

/* Whether the outermost function has a name. */
bool place_is_named(const Place *place);

/* Always from the debug information, never from a saved index. Warns of damage, not of a miss. */
Place module_find_place(Module *module, uint64_t address);

/* `name`, which is one of the module's, demangled if the symbolizer's options say so. */
const char *module_readable_name(const Module *module, const char *name);

/* The frames of a place, as strata_symbolize gives them; `address` is only copied into them. */
size_t module_frames(Module *module, const Place *place, uint64_t address, strata_frame *frames,
                     size_t capacity);

typedef struct {
    void *context;
    /* Each stretch of code with one place. The stretches of a unit go to one worker, ascending. */
    void (*visit)(void *context, unsigned worker, uint64_t start, uint64_t end, const Place *place);
    /* Optional. `is_whole` is false if part of the unit was damaged or in a file not found. */
    void (*end_unit)(void *context, unsigned worker, bool is_whole);
} ModuleWalker;

/* Visits all the module's code, on every core: `worker` is below MAX_WORKERS. */
bool module_walk(Module *module, const ModuleWalker *walker, const Task *task, Error *error);
