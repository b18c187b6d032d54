#include "symbolize/details.h"

#include "debuginfo/dwarf/functions.h"
#include "debuginfo/dwarf/split.h"
#include "debuginfo/dwarf/tree.h"
#include "symbolize/internal.h"

static const StaticTable *static_table(Module *module, Workspace *workspace) {
    if (once_begin(&module->statics_once)) {
        Dwarf *dwarf = debug_info_dwarf(&module->debug_info, workspace);
        if (dwarf && !static_table_init(&module->statics, dwarf, workspace))
            warnings_add(&module->symbolizer->warnings, "%s: out of memory", module->path);
        once_end(&module->statics_once);
    }
    return &module->statics;
}

Datum module_datum_at(Module *module, uint64_t address) {
    const ObjectSection *section = object_section_at(module->binary, address);
    if (!section) return (Datum){0};
    SymbolKind kind = section->is_code ? SYMBOLS_OF_CODE : SYMBOLS_OF_DATA;
    Datum datum = {.symbol = symbol_map_find(module_symbols(module, kind), address)};
    /* Not below the section, since linkers move discarded variables to 0. */
    Workspace *workspace = symbolizer_borrow_workspace(module->symbolizer);
    if (workspace)
        static_table_find(static_table(module, workspace), section->address, address, workspace,
                          &datum.variable);
    symbolizer_return_workspace(module->symbolizer, workspace);
    return datum;
}

/* The innermost of a function's scopes. `function` is NULL if there is none. */
typedef struct {
    Unit *unit;
    const Function *function;
    uint32_t index;
} ScopeAt;

static ScopeAt scope_at(Module *module, uint64_t address, Workspace *workspace) {
    Unit *unit =
        module_is_code(module, address) ? module_unit_at(module, address, workspace) : NULL;
    if (!unit) return (ScopeAt){0};
    unit = split_unit_or_self(unit, workspace);
    const Function *function = function_at(unit, address, workspace, NULL);
    uint32_t index = function ? range_map_find(&function->inlined, address) : 0;
    return (ScopeAt){unit, function, index == RANGE_NONE ? 0 : index};
}

void symbolizer_expect_locals(strata_symbolizer *symbolizer) {
    symbolizer->expects_locals = true;
}

bool module_locals_at(Module *module, uint64_t address, Variables *locals) {
    Workspace *workspace = symbolizer_borrow_workspace(module->symbolizer);
    ScopeAt at = scope_at(module, address, workspace);
    bool added =
        workspace && (!at.function ||
                      locals_add(at.unit, at.function->scopes[at.index].offset, workspace, locals));
    symbolizer_return_workspace(module->symbolizer, workspace);
    return added;
}

void module_frame_details(Module *module, uint64_t address, FrameDetail *details, size_t count) {
    Workspace *workspace = symbolizer_borrow_workspace(module->symbolizer);
    ScopeAt at = scope_at(module, address, workspace);
    Unit *skeleton = at.unit ? unit_skeleton(at.unit) : NULL;
    const char *folder = skeleton ? unit_text(skeleton, skeleton->compile_folder, workspace) : NULL;
    for (size_t i = 0; i < count; i++) details[i] = (FrameDetail){.compile_folder = folder};
    for (size_t i = 0; at.function && i < count; i++) {
        const ScopeEntry *scope = &at.function->scopes[at.index];
        Entry entry;
        if (!unit_read_entry(at.unit, scope->offset, workspace, &entry)) break;
        details[i].plain_name = entry_plain_name(at.unit, &entry, workspace);
        unit_address(at.unit, entry_value(&entry, AT_LOW_PC), &details[i].low_address);
        if (at.index == 0) break;
        at.index = scope->caller;
    }
    symbolizer_return_workspace(module->symbolizer, workspace);
}
