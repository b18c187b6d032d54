/* Frames that name their module, and count from its start, from a mapping or from a symbol. */
#include "names/demangle.h"
#include "names/names.h"
#include "names/parts.h"
#include "names/target.h"
#include "stacktrace/locate/resolver.h"
#include "stacktrace/locate/signals.h"
#include "symbolize/by_name.h"

/* Linux keeps no sizes: it prints the distance to the next symbol, padding and all. */
static bool has_kallsyms_size(Module *module, const Symbol *symbol, uint64_t size) {
    if (symbol->size == size) return true;
    const SymbolMap *map = module_symbols(module, SYMBOLS_OF_CODE);
    const ObjectSection *section = object_section_at(module_binary(module), symbol->address);
    if (!section) return false;
    uint64_t section_end = section->address + section->size;
    uint64_t next = section_end;
    for (const Symbol *other = map->symbols; other < map->symbols + map->count; other++)
        if (other->address > symbol->address) next = MIN(next, other->address);
    /* The symbol after a section's last is not known until the module is loaded, so any distance
     * may fit. */
    return next == section_end ? size >= next - symbol->address : size == next - symbol->address;
}

static bool fits_log(Module *module, const Symbol *symbol, const LoggedFrame *logged) {
    if (logged->addressing == FROM_KALLSYMS) return has_kallsyms_size(module, symbol, logged->size);
    /* The log counts from a Thumb function's address with its low bit set. */
    uint64_t slack = module_binary(module)->machine == MACHINE_ARM;
    uint64_t difference = logged->address - symbol->address - logged->offset;
    return logged->address == 0 || (difference & PAGE_OFFSET_MASK) <= slack;
}

bool symbol_is_called(const Symbol *symbol, Str name) {
    Str linkage_name = name_without_version(str_of(symbol->name));
    if (str_equal(linkage_name, name)) return true;
    Buffer readable = {0};
    bool is_called = demangle(&readable, linkage_name,
                              str_contains(name, "(") ? DEMANGLE_FULL : DEMANGLE_NAME_ONLY) &&
                     name_equal(buffer_view(&readable), name);
    buffer_deinit(&readable);
    return is_called;
}

static void add_distinct(ResolvedFrame *resolved, uint64_t address) {
    for (size_t i = 0; i < resolved->count; i++)
        if (resolved->addresses[i] == address) return;
    if (resolved->count < MAX_NAMESAKES) resolved->addresses[resolved->count++] = address;
    else resolved->has_more = true;
}

/* Adds the symbols with that very name that fit the log. Returns whether there are any at all. */
static bool add_symbols_named(ResolvedFrame *resolved, Str name, const LoggedFrame *logged) {
    Module *module = resolved->found.module;
    const Symbol *first = module_symbol_named(module, SYMBOLS_OF_CODE, name, NULL);
    for (const Symbol *symbol = first; symbol;
         symbol = module_symbol_named(module, SYMBOLS_OF_CODE, name, symbol))
        if (fits_log(module, symbol, logged))
            add_distinct(resolved, symbol->address + logged->offset);
    return first != NULL;
}

/* The same for a demangled name. The matcher spares nearly all symbols from being demangled.
 * False when memory runs out. */
static bool add_symbols_called(ResolvedFrame *resolved, const LoggedFrame *logged) {
    Module *module = resolved->found.module;
    const SymbolMap *map = module_symbols(module, SYMBOLS_OF_CODE);
    NameMatcher matcher;
    name_matcher_init(&matcher, logged->symbol);
    for (const Symbol *symbol = map->symbols; symbol < map->symbols + map->count; symbol++)
        if (fits_log(module, symbol, logged) &&
            name_matcher_has_words(&matcher, str_of(symbol->name)) &&
            symbol_is_called(symbol, logged->symbol))
            add_distinct(resolved, symbol->address + logged->offset);
    return name_matcher_deinit(&matcher);
}

static ResolvedFrame from_symbol(FoundModule found, const LoggedFrame *logged, Arena *arena) {
    const char *path = module_binary(found.module)->path;
    Str name = logged->symbol;
    if (name.size == 0)
        return no_address(arena_printf(arena, "%s: the log has no offset for some frames", path));
    ResolvedFrame resolved = {.found = found};
    /* In PowerPC64's first ABI, the name of a function's code starts with a dot. */
    bool is_known = add_symbols_named(&resolved, name, logged) ||
                    (str_consume(&name, ".") && add_symbols_named(&resolved, name, logged));
    if (!is_known && logged->addressing == FROM_SYMBOL)
        arena->failed |= !add_symbols_called(&resolved, logged);
    if (resolved.count || module_symbol_named(found.module, SYMBOLS_OF_DATA, name, NULL))
        return resolved;
    const char *cause =
        is_known ? "is from another build than the log's, to judge by" : "has no function";
    return no_address(arena_printf(arena, "%s: %s %.*s", path, cause, STR_ARG(name)));
}

/* The mapping is a segment, widened to whole pages of a size that the log does not give. */
static ResolvedFrame from_code_mapping(FoundModule found, const LoggedFrame *logged, Arena *arena) {
    const ObjectFile *file = found.code;
    for (uint64_t page = 4 * KIB; page <= 64 * KIB; page *= 4) {
        for (size_t i = 0; i < file->segment_count; i++) {
            const ObjectSegment *segment = &file->segments[i];
            uint64_t start = segment->address & -page;
            uint64_t end = (segment->address + segment->memory_size + page - 1) & -page;
            if (segment->is_code && end - start == logged->size)
                return one_address(found, start + logged->offset);
        }
    }
    return no_address(arena_printf(
        arena, "%s: is from another build than the log's, to judge by the size of its code",
        file->path));
}

static FoundModule find_module_of(ModuleFinder *finder, const LoggedFrame *logged) {
    if (logged->addressing == FROM_KALLSYMS) return finder_find_in_kernel(finder, logged->module);
    LoggedModule spaced = logged->module;
    spaced.path = logged->spaced_path;
    FoundModule found = spaced.path.size ? finder_find(finder, spaced) : (FoundModule){0};
    return found.module ? found : finder_find(finder, logged->module);
}

ResolvedFrame locate_in_named_module(ModuleFinder *finder, const LoggedFrame *logged,
                                     Arena *arena) {
    if (!logged->module.path.size || is_vdso(logged->module.path)) return no_address(NULL);
    FoundModule found = find_module_of(finder, logged);
    if (!found.module) return no_address(found.problem);
    switch (logged->addressing) {
    case IN_FILE: return one_address(found, logged->offset);
    case FROM_LOAD_START: return one_address(found, logged->offset + file_load_start(found.code));
    case FROM_CODE_MAPPING: return from_code_mapping(found, logged, arena);
    default: return from_symbol(found, logged, arena);
    }
}
