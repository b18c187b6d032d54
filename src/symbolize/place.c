/* From what debug information and the symbol table say of an address to its frames. */
#include "symbolize/internal.h"

#include <inttypes.h>

static const Scope *outermost(const Scope *scope) {
    while (scope && scope->caller) scope = scope->caller;
    return scope;
}

/* Whether a mangled name spells out a plain one, such as `~vector` or `sort<int>`. */
static bool mentions(const char *mangled, const char *plain) {
    Str name = str_of(plain);
    str_consume(&name, "~");
    return str_find(str_of(mangled), str_cut(&name, '<')) != STR_NONE;
}

static bool names_better(const Symbol *symbol, const Scope *function) {
    if (!function || !function->name) return true;
    if (function->name_quality == NAME_IS_AN_ALIAS) return symbol->address == function->address;
    /* With identical code folding, an alias may be another function than the one described. */
    Str name = str_of(symbol->name);
    return (str_starts_with(name, "_Z") || str_starts_with(name, "_R")) &&
           (!symbol->has_aliases || mentions(symbol->name, function->name));
}

bool module_locate(Module *module, DebugUnit *unit, uint64_t address, DebugParser *parser,
                   uint64_t *until, CompactPlace *compact) {
    DebugLocation location =
        unit ? debug_unit_locate(unit, address, parser, until) : (DebugLocation){0};
    *compact = (CompactPlace){location.scope,  location.file,          location.line,
                              location.column, location.discriminator, NO_SYMBOL};
    const Scope *function = outermost(location.scope);
    bool is_named = function && function->name;
    if (is_named && function->name_quality == NAME_IS_FINAL) return true;
    if (location.is_padding) return false;

    const SymbolMap *symbols = module_symbols(module, SYMBOLS_OF_CODE);
    size_t hint = 0;
    uint32_t index = range_map_find_near(&symbols->by_address, address, &hint);
    if (until) range_map_limit_near(&symbols->by_address, hint, until);
    const Symbol *symbol = index == RANGE_NONE ? NULL : &symbols->symbols[index];
    if (!symbol || !*symbol->name || !names_better(symbol, function)) return is_named;
    compact->symbol = index;
    return true;
}

DebugUnit *module_unit_at(Module *module, uint64_t address, DebugParser *parser) {
    DebugInfo *info = parser ? module_debug_info(module, parser) : NULL;
    return info ? debug_info_unit_at(info, address, parser) : NULL;
}

Place module_find_place(Module *module, uint64_t address) {
    if (!module_is_code(module, address)) return (Place){0};
    DebugParser *parser = symbolizer_borrow_parser(module->symbolizer);
    DebugUnit *unit = module_unit_at(module, address, parser);
    CompactPlace compact;
    module_locate(module, unit, address, parser, NULL, &compact);
    symbolizer_return_parser(module->symbolizer, parser);
    return module_place(module, &compact);
}

bool place_is_named(const Place *place) {
    return place->symbol || (place->scope && outermost(place->scope)->name);
}

void module_warn_of_miss(Module *module, uint64_t address, bool is_code) {
    strata_symbolizer *symbolizer = module->symbolizer;
    if (symbolizer->options.quiet_misses || warnings_are_full(&symbolizer->warnings)) return;
    const char *cause = "is outside its code";
    if (is_code && module_has_debug_info(module)) cause = "is in no function";
    else if (is_code) cause = "has no symbol, and no debug information was found";
    warnings_add(&symbolizer->warnings, "%s: 0x%" PRIx64 " %s", module->path, address, cause);
}

static const char *or_unknown(const char *text) {
    return text ? text : STRATA_UNKNOWN;
}

const char *module_readable_name(const Module *module, const char *name) {
    strata_symbolizer *symbolizer = module->symbolizer;
    if (!symbolizer->options.demangle) return name;
    const char *readable = name_cache_demangle(&symbolizer->names, name);
    if (!readable) warnings_add_no_memory(&symbolizer->warnings, NULL);
    return readable ? readable : name;
}

size_t module_frames(Module *module, const Place *place, uint64_t address, strata_frame *frames,
                     size_t capacity) {
    static const Scope no_scope = {0};
    /* A frame's position is that of its call to the frame inside it. The innermost makes no call,
     * so a stand-in holds the instruction's own position. */
    const Scope instruction = {.call_file = place->file,
                               .call_line = place->line,
                               .call_column = place->column,
                               .call_discriminator = place->discriminator};
    const Scope *callee = &instruction;
    size_t depth = 0;
    for (const Scope *scope = place->scope ? place->scope : &no_scope; scope;
         callee = scope, scope = scope->caller, depth++) {
        if (depth >= capacity) continue;
        bool is_symbol = !scope->caller && place->symbol;
        const char *name = is_symbol ? place->symbol : or_unknown(scope->name);
        frames[depth] = (strata_frame){
            .function = module ? module_readable_name(module, name) : name,
            .linkage_name = name,
            .file = or_unknown(callee->call_file),
            .line = callee->call_line,
            .column = callee->call_column,
            .discriminator = callee->call_discriminator,
            .function_line = scope->declaration_line,
            .function_file = or_unknown(scope->declaration_file),
            .function_address = is_symbol ? place->symbol_address : scope->address,
            .inlined = scope->caller != NULL,
            .library = module ? module->path : STRATA_UNKNOWN,
            .address = address,
        };
    }
    return depth;
}
