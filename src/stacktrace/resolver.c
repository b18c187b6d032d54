#include "stacktrace/resolver.h"

#include "base/hash.h"
#include "stacktrace/signals.h"
#include "symbolize/by_name.h"

#include <inttypes.h>

/* Files are loaded at whole pages, so these bits of an address are the same as in the file. */
#define PAGE_OFFSET_MASK 0xfff

static Resolution one_address(Module *module, uint64_t address) {
    return (Resolution){module, {address}, .count = 1};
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
    /* What follows a section's last symbol is decided when a module is loaded. */
    return next == section_end ? size >= next - symbol->address : size == next - symbol->address;
}

static bool fits_log(Module *module, const Symbol *symbol, const Sighting *sighting) {
    if (sighting->addressing == FROM_KALLSYMS)
        return has_kallsyms_size(module, symbol, sighting->symbol_size);
    /* The log counts from a Thumb function's address with its low bit set. */
    uint64_t slack = module_binary(module)->machine == MACHINE_ARM;
    uint64_t difference = sighting->address - symbol->address - sighting->offset;
    return sighting->address == 0 || (difference & PAGE_OFFSET_MASK) <= slack;
}

static void add_distinct(Resolution *resolution, uint64_t address) {
    for (size_t i = 0; i < resolution->count; i++)
        if (resolution->addresses[i] == address) return;
    if (resolution->count < MAX_NAMESAKES) resolution->addresses[resolution->count++] = address;
}

static Resolution from_symbol(Module *module, const Sighting *sighting, Arena *arena) {
    Resolution resolution = {.module = module};
    const char *cause = "has no function";
    for (const Symbol *symbol = NULL;
         (symbol = module_symbol_named(module, SYMBOLS_OF_CODE, sighting->symbol, symbol));) {
        cause = "is from another build than the log's, to judge by";
        if (fits_log(module, symbol, sighting))
            add_distinct(&resolution, symbol->address + sighting->offset);
    }
    if (resolution.count == 0 &&
        !module_symbol_named(module, SYMBOLS_OF_DATA, sighting->symbol, NULL))
        resolution.problem = arena_printf(arena, "%s: %s %.*s", module_binary(module)->path, cause,
                                          STR_ARG(sighting->symbol));
    return resolution;
}

static Resolution in_named_module(Finder *finder, const Sighting *sighting, Arena *arena) {
    if (is_vdso(sighting->module)) return (Resolution){0};
    Finding finding = {0};
    if (sighting->spaced_module.size)
        finding = finder_find(finder, sighting->spaced_module, sighting->build_id);
    if (sighting->addressing == FROM_KALLSYMS)
        finding = finder_find_in_kernel(finder, sighting->module, sighting->build_id);
    else if (!finding.module) finding = finder_find(finder, sighting->module, sighting->build_id);
    Module *module = finding.module;
    if (!module) return (Resolution){.problem = finding.problem};

    if (sighting->addressing == IN_FILE) return one_address(module, sighting->offset);
    if (sighting->addressing == FROM_LOAD_START)
        return one_address(module, sighting->offset + file_load_start(module_binary(module)));
    return from_symbol(module, sighting, arena);
}

static Resolution in_mapping(Finder *finder, const Mapping *mapping, uint64_t address) {
    if (*mapping->path != '/') return (Resolution){0};
    Finding finding = finder_find(finder, str_of(mapping->path), (Str){0});
    if (!finding.module) return (Resolution){.problem = finding.problem};
    return one_address(finding.module,
                       mapping_file_address(mapping, module_binary(finding.module), address));
}

/* With no memory map, an address is taken as it stands in the first file given that has it. */
static Resolution in_given_files(const Finder *finder, const Sighting *sighting, Arena *arena) {
    if (finder->binaries.count == 0 && finder->mappings.count == 0) return (Resolution){0};
    for (size_t i = 0; finder->mappings.count == 0 && i < finder->binaries.count; i++) {
        Module *module = finder->binaries.items[i];
        if (!module_binary(module)->is_relocatable &&
            is_code(module, sighting->address - sighting->is_return_address))
            return one_address(module, sighting->address);
    }
    const char *place = finder->mappings.count
                            ? "that the memory map lists"
                            : "of the files given; if they were moved when loaded, give --maps";
    return (Resolution){
        .problem = arena_printf(arena, "0x%" PRIx64 " is in no code %s", sighting->address, place)};
}

/* An oops lists the place of its fault again, among the return addresses. */
static bool repeats_kernel_fault(Resolver *resolver, const Sighting *sighting) {
    uint64_t place = hash_combine(hash_str(sighting->symbol), sighting->offset);
    if (!sighting->is_return_address && sighting->offset) resolver->kernel_fault = place;
    return place == resolver->kernel_fault;
}

static bool needs_stepping_back(Resolver *resolver, const Sighting *sighting,
                                const Resolution *resolution, Str module_name) {
    if (sighting->addressing == FROM_KALLSYMS)
        return !repeats_kernel_fault(resolver, sighting) && sighting->is_return_address;
    bool was_interrupted = resolver->follows_trampoline;
    bool is_return = sighting->is_return_address && !was_interrupted;
    resolver->follows_trampoline =
        is_return &&
        (is_vdso(module_name) || is_trampoline_name(sighting->symbol) ||
         (resolution->count && is_trampoline_at(resolution->module, resolution->addresses[0])));
    return is_return && !resolver->follows_trampoline;
}

Resolution resolve_sighting(Resolver *resolver, const Sighting *sighting, Arena *arena) {
    Finder *finder = &resolver->finder;
    bool is_bare = sighting->addressing == IN_PROCESS;
    const Mapping *mapping = is_bare ? mappings_find(&finder->mappings, sighting->address) : NULL;
    Resolution resolution = mapping   ? in_mapping(finder, mapping, sighting->address)
                            : is_bare ? in_given_files(finder, sighting, arena)
                                      : in_named_module(finder, sighting, arena);
    if (sighting->is_doubtful && !mapping && resolution.count == 0) return (Resolution){0};

    Str module_name = mapping ? str_of(mapping->path) : sighting->module;
    if (needs_stepping_back(resolver, sighting, &resolution, module_name))
        for (size_t i = 0; i < resolution.count; i++) resolution.addresses[i]--;
    if (resolution.count != 1 || is_code(resolution.module, resolution.addresses[0]))
        return resolution;
    if (sighting->is_doubtful) return (Resolution){0};
    return (Resolution){
        .problem = arena_printf(arena, "%s: has no code at 0x%" PRIx64 "; is it the log's build?",
                                module_binary(resolution.module)->path, resolution.addresses[0])};
}
