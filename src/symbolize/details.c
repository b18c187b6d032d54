#include "symbolize/details.h"

#include "base/text/path.h"
#include "symbolize/internal.h"

static DebugUnit *unit_of_code(Module *module, uint64_t address, DebugParser *parser) {
    return module_is_code(module, address) ? module_unit_at(module, address, parser) : NULL;
}

const char *module_unit_path(Module *module, uint64_t address, Arena *arena) {
    DebugParser *parser = symbolizer_borrow_parser(module->symbolizer);
    arena->failed |= !parser;
    DebugUnit *unit = unit_of_code(module, address, parser);
    UnitSource source = unit ? debug_unit_source(unit, address, parser) : (UnitSource){0};
    symbolizer_return_parser(module->symbolizer, parser);
    if (!source.name || !*source.name) return NULL;
    return path_join(arena, str_of(source.folder), str_of(source.name));
}

bool module_declares_noreturn(Module *module, uint64_t address, Str callee) {
    DebugParser *parser = symbolizer_borrow_parser(module->symbolizer);
    DebugUnit *unit = unit_of_code(module, address, parser);
    bool declares = unit && debug_unit_declares_noreturn(unit, address, callee, parser);
    symbolizer_return_parser(module->symbolizer, parser);
    return declares;
}

StoredObject module_stored_at(Module *module, uint64_t address) {
    const ObjectSection *section = object_section_at(module->binary, address);
    if (!section) return (StoredObject){0};
    SymbolKind kind = section->is_code ? SYMBOLS_OF_CODE : SYMBOLS_OF_DATA;
    StoredObject stored = {.symbol = symbol_map_find(module_symbols(module, kind), address)};
    DebugParser *parser = symbolizer_borrow_parser(module->symbolizer);
    DebugInfo *info = parser ? module_debug_info(module, parser) : NULL;
    /* Not below the section, since linkers move discarded variables to 0. */
    if (info) debug_info_find_static(info, section->address, address, parser, &stored.variable);
    symbolizer_return_parser(module->symbolizer, parser);
    return stored;
}

void symbolizer_spell_as_llvm(strata_symbolizer *symbolizer) {
    symbolizer->names.spells_as_llvm = true;
}

void symbolizer_omit_advice(strata_symbolizer *symbolizer) {
    symbolizer->search.omits_advice = true;
}

void symbolizer_expect_locals(strata_symbolizer *symbolizer) {
    symbolizer->expects_locals = true;
}

bool module_locals_at(Module *module, uint64_t address, Variables *locals) {
    DebugParser *parser = symbolizer_borrow_parser(module->symbolizer);
    DebugUnit *unit = unit_of_code(module, address, parser);
    bool added = parser && (!unit || debug_unit_add_locals(unit, address, parser, locals));
    symbolizer_return_parser(module->symbolizer, parser);
    return added;
}

void module_frame_details(Module *module, uint64_t address, FrameDetail *details, size_t count) {
    for (size_t i = 0; i < count; i++) details[i] = (FrameDetail){0};
    DebugParser *parser = symbolizer_borrow_parser(module->symbolizer);
    DebugUnit *unit = unit_of_code(module, address, parser);
    if (unit) debug_unit_frame_details(unit, address, parser, details, count);
    symbolizer_return_parser(module->symbolizer, parser);
}
