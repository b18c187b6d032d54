#include "stacktrace/resolver.h"

#include "base/hash.h"
#include "stacktrace/signals.h"
#include "symbolize/by_name.h"

#include <inttypes.h>

/* Files are loaded at whole pages, so these bits of an address are the same as in the file. */
#define PAGE_OFFSET_MASK 0xfff

static ResolvedFrame one_address(Module *module, uint64_t address) {
    return (ResolvedFrame){module, {address}, .count = 1};
}

static bool is_code(const Module *module, uint64_t address) {
    const ObjectSection *section = object_section_at(module_binary(module), address);
    return section && section->is_code;
}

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
    if (logged->addressing == FROM_KALLSYMS)
        return has_kallsyms_size(module, symbol, logged->symbol_size);
    /* The log counts from a Thumb function's address with its low bit set. */
    uint64_t slack = module_binary(module)->machine == MACHINE_ARM;
    uint64_t difference = logged->address - symbol->address - logged->offset;
    return logged->address == 0 || (difference & PAGE_OFFSET_MASK) <= slack;
}

static void add_distinct(ResolvedFrame *resolution, uint64_t address) {
    for (size_t i = 0; i < resolution->count; i++)
        if (resolution->addresses[i] == address) return;
    if (resolution->count < MAX_NAMESAKES) resolution->addresses[resolution->count++] = address;
}

static ResolvedFrame from_symbol(Module *module, const LoggedFrame *logged, Arena *arena) {
    ResolvedFrame resolution = {.module = module};
    const char *cause = "has no function";
    for (const Symbol *symbol = NULL;
         (symbol = module_symbol_named(module, SYMBOLS_OF_CODE, logged->symbol, symbol));) {
        cause = "is from another build than the log's, to judge by";
        if (fits_log(module, symbol, logged))
            add_distinct(&resolution, symbol->address + logged->offset);
    }
    if (resolution.count == 0 &&
        !module_symbol_named(module, SYMBOLS_OF_DATA, logged->symbol, NULL))
        resolution.problem = arena_printf(arena, "%s: %s %.*s", module_binary(module)->path, cause,
                                          STR_ARG(logged->symbol));
    return resolution;
}

static ResolvedFrame in_named_module(ModuleFinder *finder, const LoggedFrame *logged,
                                     Arena *arena) {
    if (is_vdso(logged->module)) return (ResolvedFrame){0};
    FoundModule finding = {0};
    if (logged->spaced_module.size)
        finding = finder_find(finder, logged->spaced_module, logged->build_id);
    if (logged->addressing == FROM_KALLSYMS)
        finding = finder_find_in_kernel(finder, logged->module, logged->build_id);
    else if (!finding.module) finding = finder_find(finder, logged->module, logged->build_id);
    Module *module = finding.module;
    if (!module) return (ResolvedFrame){.problem = finding.problem};

    if (logged->addressing == IN_FILE) return one_address(module, logged->offset);
    if (logged->addressing == FROM_LOAD_START)
        return one_address(module, logged->offset + file_load_start(module_binary(module)));
    return from_symbol(module, logged, arena);
}

static ResolvedFrame in_mapping(ModuleFinder *finder, const Mapping *mapping, uint64_t address) {
    if (*mapping->path != '/') return (ResolvedFrame){0};
    FoundModule finding = finder_find(finder, str_of(mapping->path), (Str){0});
    if (!finding.module) return (ResolvedFrame){.problem = finding.problem};
    return one_address(finding.module,
                       mapping_file_address(mapping, module_binary(finding.module), address));
}

/* With no memory map, an address is taken as it stands in the first file given that has it. */
static ResolvedFrame in_given_files(const ModuleFinder *finder, const LoggedFrame *logged,
                                    Arena *arena) {
    if (finder->binaries.count == 0 && finder->mappings.count == 0) return (ResolvedFrame){0};
    for (size_t i = 0; finder->mappings.count == 0 && i < finder->binaries.count; i++) {
        Module *module = finder->binaries.items[i];
        if (!module_binary(module)->is_relocatable &&
            is_code(module, logged->address - logged->is_return_address))
            return one_address(module, logged->address);
    }
    const char *place = finder->mappings.count
                            ? "that the memory map lists"
                            : "of the files given; if they were moved when loaded, give --maps";
    return (ResolvedFrame){
        .problem = arena_printf(arena, "0x%" PRIx64 " is in no code %s", logged->address, place)};
}

/* An oops lists the place of its fault again, among the return addresses. */
static bool repeats_kernel_fault(FrameResolver *resolver, const LoggedFrame *logged) {
    uint64_t place = hash_combine(hash_str(logged->symbol), logged->offset);
    if (!logged->is_return_address && logged->offset) resolver->kernel_fault = place;
    return place == resolver->kernel_fault;
}

static bool needs_stepping_back(FrameResolver *resolver, const LoggedFrame *logged,
                                const ResolvedFrame *resolution, Str module_name) {
    if (logged->addressing == FROM_KALLSYMS)
        return !repeats_kernel_fault(resolver, logged) && logged->is_return_address;
    bool was_interrupted = resolver->follows_trampoline;
    bool is_return = logged->is_return_address && !was_interrupted;
    resolver->follows_trampoline =
        is_return &&
        (is_vdso(module_name) || is_trampoline_name(logged->symbol) ||
         (resolution->count && is_trampoline_at(resolution->module, resolution->addresses[0])));
    return is_return && !resolver->follows_trampoline;
}

/* A sanitizer's first frame is the faulting instruction only if a signal caused the report, whose
 * first line then has that address as the program counter. */
static bool is_interrupted(FrameResolver *resolver, const LoggedFrame *logged) {
    if (logged->is_program_counter) resolver->program_counter = logged->address;
    if (logged->is_return_address) return resolver->follows_trampoline;
    return logged->is_program_counter ||
           (logged->address && logged->address == resolver->program_counter);
}

ResolvedFrame resolve_frame(FrameResolver *resolver, const LoggedFrame *logged, Arena *arena) {
    ModuleFinder *finder = &resolver->finder;
    bool is_bare = logged->addressing == IN_PROCESS;
    const Mapping *mapping = is_bare ? mappings_find(&finder->mappings, logged->address) : NULL;
    ResolvedFrame resolution = mapping   ? in_mapping(finder, mapping, logged->address)
                               : is_bare ? in_given_files(finder, logged, arena)
                                         : in_named_module(finder, logged, arena);
    resolution.is_interrupted = is_interrupted(resolver, logged);
    if (logged->is_doubtful && !mapping && resolution.count == 0) return (ResolvedFrame){0};

    Str module_name = mapping ? str_of(mapping->path) : logged->module;
    if (needs_stepping_back(resolver, logged, &resolution, module_name))
        for (size_t i = 0; i < resolution.count; i++) resolution.addresses[i]--;
    if (resolution.count != 1 || is_code(resolution.module, resolution.addresses[0]))
        return resolution;
    if (logged->is_doubtful) return (ResolvedFrame){0};
    return (ResolvedFrame){
        .problem = arena_printf(arena, "%s: has no code at 0x%" PRIx64 "; is it the log's build?",
                                module_binary(resolution.module)->path, resolution.addresses[0])};
}
