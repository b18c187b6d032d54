#include "symbolize/declarations.h"

#include "object/frames/call_frames.h"
#include "symbolize/internal.h"

/* One of the local symbols that have a name. */
typedef struct LocalSymbol {
    uint64_t address;
    const struct LocalSymbol *next;
} LocalSymbol;

enum { FRAME_SOURCES = 2 };

struct ModuleDeclarations {
    Module *module;
    DebugParser *parser;
    DeclarationReader *reader;
    DwarfRegisterNamer *register_name;
    CallFrames frames[FRAME_SOURCES]; /* .eh_frame, and then .debug_frame */
    size_t frame_count;               /* of those that have been read */
    StrMap local_symbols;
    bool has_local_symbols;
    Arena arena;
};

static const char *no_register(unsigned number) {
    (void)number;
    return NULL;
}

ModuleDeclarations *module_declarations_create(Module *module) {
    ModuleDeclarations *declarations = calloc(1, sizeof *declarations);
    DebugParser *parser = declarations ? symbolizer_borrow_parser(module->symbolizer) : NULL;
    if (!parser) {
        free(declarations);
        return NULL;
    }
    DwarfRegisterNamer *namer = dwarf_registers_of(module->binary->machine);
    *declarations =
        (ModuleDeclarations){module, parser, .register_name = namer ? namer : no_register};
    DebugInfo *info = module_debug_info(module, parser);
    if (info)
        declarations->reader = declaration_reader_create(info, parser, declarations->register_name);
    return declarations;
}

void module_declarations_destroy(ModuleDeclarations *declarations) {
    if (!declarations) return;
    declaration_reader_destroy(declarations->reader);
    symbolizer_return_parser(declarations->module->symbolizer, declarations->parser);
    for (size_t i = 0; i < declarations->frame_count; i++)
        call_frames_deinit(&declarations->frames[i]);
    str_map_deinit(&declarations->local_symbols);
    arena_deinit(&declarations->arena);
    free(declarations);
}

bool module_declarations_failed(const ModuleDeclarations *declarations) {
    return declarations->arena.failed || declarations->frames[0].arena.failed ||
           declarations->frames[1].arena.failed ||
           (declarations->reader && declarations->reader->arena.failed) ||
           symbolizer_ran_out_of_memory(declarations->module->symbolizer);
}

bool module_declarations_are_of(const ModuleDeclarations *declarations, const Module *module) {
    return declarations->module == module;
}

DeclarationReader *module_declarations_reader(const ModuleDeclarations *declarations) {
    return declarations->reader;
}

bool module_frame_rule(ModuleDeclarations *declarations, uint64_t address, FrameRule *rule) {
    const Module *module = declarations->module;
    for (size_t i = 0; i < FRAME_SOURCES; i++) {
        CallFrames *frames = &declarations->frames[i];
        if (i == declarations->frame_count)
            call_frames_init(frames, i ? module_debug_file(module) : module->binary,
                             declarations->frame_count++);
        const FrameRow *row = call_frames_find(frames, address);
        if (!row) continue;
        *rule = (FrameRule){declarations->register_name(row->base), row->offset};
        return rule->base != NULL;
    }
    return false;
}

static void index_local_symbols(ModuleDeclarations *declarations) {
    ObjectSymbolTable tables[MODULE_MAX_SYMBOL_TABLES];
    size_t count = module_symbol_tables(declarations->module, tables);
    for (size_t i = 0; i < count; i++) {
        SymbolIterator symbols = {.table = &tables[i]};
        for (const ObjectSymbol *symbol; (symbol = symbol_next(&symbols));) {
            if (!symbol->is_local || !symbol->section || symbol->section->is_code ||
                !symbol->section->is_loaded || symbol->section->is_thread_local ||
                (symbol->type != SYMBOL_DATA && symbol->type != SYMBOL_UNTYPED))
                continue;
            MapValue *first =
                str_map_insert(&declarations->local_symbols, str_of(symbol->name), NULL);
            LocalSymbol added = {symbol->address, first ? first->pointer : NULL};
            if (first) first->pointer = arena_copy(&declarations->arena, &added, 1);
            declarations->arena.failed |= !first;
        }
    }
}

static GlobalDeclaration find_at(ModuleDeclarations *declarations,
                                 const FunctionVariables *function, uint64_t start,
                                 int64_t *offset) {
    uint64_t address = start + (uint64_t)*offset;
    GlobalDeclaration found = declaration_at(declarations->reader, function, address);
    if (found.type) *offset = (int64_t)(address - found.address);
    return found;
}

/* Finds a variable by the address of a local symbol. The debug information has no symbol for a
 * function's static variable, nor for the anchor that gcc reaches several variables from. If
 * several local symbols have the name, the right one is in the function's own file. */
static GlobalDeclaration find_by_address(ModuleDeclarations *declarations,
                                         const FunctionVariables *function, Str symbol,
                                         int64_t *offset) {
    bool may_be_variable = (str_contains(symbol, ".") && !str_starts_with(symbol, ".L")) ||
                           str_starts_with(symbol, "_Z") || str_starts_with(symbol, ".LANCHOR") ||
                           str_starts_with(symbol, ".L_Merged");
    if (!may_be_variable) return (GlobalDeclaration){0};
    if (!declarations->has_local_symbols) index_local_symbols(declarations);
    declarations->has_local_symbols = true;
    const MapValue *first = str_map_find(&declarations->local_symbols, symbol);
    for (const LocalSymbol *local = first ? first->pointer : NULL; local; local = local->next) {
        GlobalDeclaration found = find_at(declarations, function, local->address, offset);
        if (found.type) return found;
    }
    return (GlobalDeclaration){0};
}

GlobalDeclaration module_find_global(ModuleDeclarations *declarations,
                                     const FunctionVariables *function, Str symbol, int64_t *offset,
                                     bool is_indexed) {
    GlobalDeclaration found = declaration_of_symbol(declarations->reader, function, symbol);
    if (!found.type) return find_by_address(declarations, function, symbol, offset);
    const DataType *type = type_strip(found.type);
    if (type->kind == TYPE_FUNCTION) return (GlobalDeclaration){0};
    uint64_t size = type_size(declarations->reader, type);
    bool is_just_before = is_indexed && type->kind == TYPE_ARRAY && *offset < 0;
    if ((uint64_t)*offset < size || is_just_before || (!size && *offset >= 0)) return found;
    return found.address ? find_at(declarations, function, found.address, offset)
                         : (GlobalDeclaration){0};
}
