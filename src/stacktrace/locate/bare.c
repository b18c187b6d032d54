/* Frames that are an address, with no offset from anything. */
#include "base/hash.h"
#include "stacktrace/locate/calls.h"
#include "stacktrace/locate/resolver.h"
#include "symbolize/by_name.h"

#include <inttypes.h>

#define MAX_STACK_ADDRESSES 256

static uint64_t module_hash(const LoggedFrame *logged) {
    return logged->module.path.size ? hash_str(logged->module.path) | 1 : 0;
}

bool frame_needs_stack(const LoggedFrame *logged) {
    return logged->addressing == IN_PROCESS &&
           (logged->module.path.size || logged->format != LOG_ADDRESS);
}

void resolver_begin_stack(FrameResolver *resolver) {
    resolver->stack.count = 0;
    for (size_t i = 0; i < resolver->loads.count; i++) resolver->loads.items[i].is_current = false;
}

void resolver_add_to_stack(FrameResolver *resolver, const LoggedFrame *logged) {
    LoggedAddresses *stack = &resolver->stack;
    LoggedAddress added = {logged->address, module_hash(logged), logged->kind};
    for (size_t i = 0; i < stack->count; i++)
        if (stack->items[i].address == added.address) return;
    if (stack->count < MAX_STACK_ADDRESSES)
        resolver->finder.arena.failed |= !array_push(stack, added);
}

static InferredLoad *load_of(FrameResolver *resolver, const ObjectFile *file, uint64_t module) {
    for (size_t i = 0; i < resolver->loads.count; i++) {
        InferredLoad *load = &resolver->loads.items[i];
        if (load->file == file && load->module == module) return load;
    }
    if (array_push(&resolver->loads, (InferredLoad){file, .module = module}))
        return array_last(&resolver->loads);
    resolver->finder.arena.failed = true;
    return NULL;
}

/* What was added to the file's addresses in the process that wrote the current stack. */
static bool find_bias(FrameResolver *resolver, const ObjectFile *file, const LoggedFrame *logged,
                      uint64_t *bias) {
    *bias = 0;
    if (file->has_fixed_address || !frame_needs_stack(logged)) return true;
    InferredLoad *load = load_of(resolver, file, module_hash(logged));
    if (!load) return false;
    if (!load->is_current) {
        BiasEvidence evidence = {file, &resolver->stack, load->module};
        load->is_current = true;
        load->fits = load->was_found && load_bias_fits(&evidence, load->bias);
        if (!load->fits && (infer_load_bias(&evidence, bias) ||
                            (!logged->is_always_moved && load_bias_fits(&evidence, *bias = 0))))
            *load = (InferredLoad){file, load->module, *bias, true, true, true};
        /* A stack that came in pieces may have only other files' frames in its last. */
        load->fits |= load->was_found && resolver->follows_caller && !load->module;
    }
    *bias = load->bias;
    return load->fits;
}

static bool holds_frame(const ObjectFile *file, uint64_t address, const LoggedFrame *logged) {
    return !file->is_relocatable && is_code_address(file, address - (logged->kind == FRAME_RETURN));
}

static ResolvedFrame in_mapping(ModuleFinder *finder, const Mapping *mapping, uint64_t address) {
    if (*mapping->path != '/') return no_address(NULL);
    FoundModule found = finder_find(
        finder, (LoggedModule){str_of(mapping->path), .is_deleted = mapping->is_deleted});
    if (!found.module) return no_address(found.problem);
    return one_address(found, mapping_file_address(mapping, found.code, address));
}

static ResolvedFrame in_its_module(FrameResolver *resolver, const LoggedFrame *logged,
                                   Arena *arena) {
    FoundModule found = finder_find(&resolver->finder, logged->module);
    if (!found.module) return no_address(found.problem);
    uint64_t bias;
    if (find_bias(resolver, found.code, logged, &bias))
        return one_address(found, logged->address - bias);
    return no_address(arena_printf(
        arena, "%s: the log does not show where it was loaded; give --maps", found.code->path));
}

static ResolvedFrame in_given_files(FrameResolver *resolver, const LoggedFrame *logged,
                                    Arena *arena) {
    ModuleFinder *finder = &resolver->finder;
    bool is_any_placed = finder->binaries.count == 0;
    for (size_t i = 0; i < finder->binaries.count; i++) {
        FoundModule found = finder_find_given(finder, i);
        uint64_t bias = 0;
        if (!found.module || found.code->is_relocatable ||
            (logged->addressing == IN_PROCESS && !find_bias(resolver, found.code, logged, &bias)))
            continue;
        if (holds_frame(found.code, logged->address - bias, logged))
            return one_address(found, logged->address - bias);
        is_any_placed |= frame_needs_stack(logged) || logged->addressing == IN_PROGRAM;
    }
    /* The rest of a stack is in libraries that were not given. */
    if (is_any_placed) return no_address(NULL);
    if (frame_needs_stack(logged))
        return no_address("the log does not show where the files given were loaded; give --maps, "
                          "and check that they are the log's build");
    return no_address(arena_printf(arena,
                                   "0x%" PRIx64 " is in no code of the files given; if they were "
                                   "moved when loaded, give --maps",
                                   logged->address));
}

/* Whether the function at `address`, or a call inlined there, is the one that the log names. */
static bool has_logged_name(Module *module, uint64_t address, Str name) {
    const SymbolMap *map = module_symbols(module, SYMBOLS_OF_CODE);
    const Symbol *found = symbol_map_find(map, address);
    if (found && symbol_is_called(found, name)) return true;
    for (size_t i = 0; found && found->has_aliases && i < map->count; i++)
        if (map->symbols[i].address == found->address && symbol_is_called(&map->symbols[i], name))
            return true;
    for (const Scope *scope = module_find_place(module, address).scope; scope;
         scope = scope->caller)
        if (scope->name && symbol_is_called(&(Symbol){.name = scope->name}, name)) return true;
    return false;
}

/* Any library has such an address, so a file must show that it is meant: by the function's name or
 * by a call. The faulting instruction of a stripped file has neither. */
static ResolvedFrame in_some_file(FrameResolver *resolver, const LoggedFrame *logged) {
    ResolvedFrame guess = no_address(NULL);
    uint64_t address = logged->address;
    for (size_t i = 0; i < resolver->finder.binaries.count; i++) {
        FoundModule found = finder_find_given(&resolver->finder, i);
        if (!found.module || !holds_frame(found.code, address, logged)) continue;
        if (logged->symbol.size ? has_logged_name(found.module, address, logged->symbol)
                                : found.code->has_fixed_address ||
                                      call_before(found.code, address) == CALL_PRESENT ||
                                      call_before(found.code, address + 1) == CALL_PRESENT)
            return one_address(found, address);
        bool may_be_here =
            !resolver->follows_caller || call_before(found.code, address) == CALL_UNKNOWN;
        if (logged->symbol.size || guess.count || !may_be_here) continue;
        guess = one_address(found, address);
        guess.is_uncertain = true;
    }
    return guess;
}

ResolvedFrame locate_bare_address(FrameResolver *resolver, const LoggedFrame *logged,
                                  Arena *arena) {
    ModuleFinder *finder = &resolver->finder;
    if (logged->addressing == IN_PROGRAM) return in_given_files(resolver, logged, arena);
    const Mapping *mapping = mappings_find(&finder->mappings, logged->address);
    if (mapping) return in_mapping(finder, mapping, logged->address);
    if (logged->addressing == IN_SOME_FILE) return in_some_file(resolver, logged);
    if (logged->module.path.size) return in_its_module(resolver, logged, arena);
    if (!finder->mappings.count) return in_given_files(resolver, logged, arena);
    if (frame_needs_stack(logged)) return no_address(NULL);
    return no_address(arena_printf(arena, "0x%" PRIx64 " is in no code that the memory map lists",
                                   logged->address));
}
