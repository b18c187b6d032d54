/* From a recording's addresses to locations: each is symbolized once, a module at a time. */
#include "base/hash.h"
#include "base/text/path.h"
#include "names/demangle.h"
#include "names/identity.h"
#include "names/names.h"
#include "object/stubs.h"
#include "profile/finder.h"
#include "profile/profile.h"
#include "symbolize/identity.h"
#include "symbolize/source_check.h"

typedef struct {
    Profile *profile;
    const Recording *recording;
    CodeFinder finder;
    StrMap texts; /* each key is its own value */
    Map paths;    /* the symbolizer's pointer to a path, to ours */
    Buffer scratch;
    ARRAY(strata_request) requests;
    strata_frame *frames; /* room for STRATA_MAX_FRAMES */

    /* For the module in hand: */
    HotModule *module;
    FoundCode code;
    Map hosts, inlined; /* functions, by address and by a hash of their identity */
    HotFunction *nameless;
    bool has_aliases; /* at the address of any of `hosts` */
    ImportStubs stubs;
    SourceChecker sources;
} ProfileResolver;

static bool check(ProfileResolver *resolver, bool succeeded) {
    resolver->profile->arena.failed |= !succeeded;
    return succeeded;
}

static const char *intern(ProfileResolver *resolver, Str text) {
    const MapValue *known = str_map_find(&resolver->texts, text);
    if (known) return known->text;
    Str copy = arena_str(&resolver->profile->arena, text);
    MapValue *slot = copy.data ? str_map_insert(&resolver->texts, copy, NULL) : NULL;
    return check(resolver, slot) ? slot->text = copy.data : NULL;
}

/* Normalises a path and interns it, since units may spell one header's path in many ways. NULL for
 * an unknown path. */
static const char *intern_path(ProfileResolver *resolver, const char *path) {
    if (strcmp(path, STRATA_UNKNOWN) == 0) return NULL;
    bool added;
    MapValue *ours = map_insert(&resolver->paths, (uintptr_t)path, &added);
    if (!check(resolver, ours)) return NULL;
    char *copy = added ? arena_text(&resolver->finder.arena, str_of(path)) : NULL;
    if (copy) {
        path_normalize(copy);
        ours->text = intern(resolver, str_of(copy));
    }
    return ours->text;
}

static HotFunction *add_function(ProfileResolver *resolver, Str symbol, bool is_inlined) {
    Profile *profile = resolver->profile;
    HotFunction *function = arena_new(&profile->arena, HotFunction, 1);
    if (!function) return NULL;
    resolver->scratch.size = 0;
    size_t version = str_find_char(symbol, '@');
    demangle(&resolver->scratch, str_take(symbol, version), DEMANGLE_FULL);
    buffer_str(&resolver->scratch, str_skip(symbol, version));
    *function = (HotFunction){
        .public = {.name = intern(resolver, buffer_view(&resolver->scratch)),
                   .linkage_name = intern(resolver, symbol),
                   .module = &resolver->module->public},
        .number = (uint32_t)(profile->functions.count + profile->inlined.count),
        .is_inlined = is_inlined,
    };
    bool added = is_inlined ? array_push(&profile->inlined, function)
                            : array_push(&profile->functions, function);
    return check(resolver, added && !resolver->scratch.failed) ? function : NULL;
}

/* The function that stands for all of a module's unnamed code. As in flame graphs, it has the
 * module's name in brackets. */
static HotFunction *nameless_function(ProfileResolver *resolver) {
    if (resolver->nameless) return resolver->nameless;
    Str name = path_name(str_of(resolver->module->public.name));
    if (!str_starts_with(name, "["))
        name = str_of(arena_printf(&resolver->finder.arena, "[%.*s]", STR_ARG(name)));
    resolver->nameless = add_function(resolver, name, false);
    if (resolver->nameless) resolver->nameless->public.linkage_name = NULL;
    return resolver->nameless;
}

static HotFunction *function_for(ProfileResolver *resolver, uint64_t key, Str symbol,
                                 bool is_inlined) {
    MapValue *slot = map_insert(is_inlined ? &resolver->inlined : &resolver->hosts, key, NULL);
    if (!check(resolver, slot)) return NULL;
    if (!slot->pointer) slot->pointer = add_function(resolver, symbol, is_inlined);
    return slot->pointer;
}

static const char *keep_identity(ProfileResolver *resolver) {
    check(resolver, !resolver->scratch.failed);
    return arena_text(&resolver->profile->arena, buffer_view(&resolver->scratch));
}

/* Finds or adds the function at a symbol's address. If several symbols are there, it is named after
 * the one that the debug information describes. */
static HotFunction *function_of_symbol(ProfileResolver *resolver, const Symbol *usual) {
    const MapValue *known = map_find(&resolver->hosts, usual->address);
    if (known) return known->pointer;
    Module *module = resolver->code.module;
    strata_frame frame = module_function_frame(module, usual->address);
    const Symbol *symbol = module_described_symbol(module, usual, &frame);
    HotFunction *function = function_for(resolver, usual->address, str_of(symbol->name), false);
    if (!function) return NULL;
    resolver->scratch.size = 0;
    module_append_identity(module, symbol, &frame, &resolver->scratch);
    function->public.identity = keep_identity(resolver);
    const char *described = frame_described_name(&frame);
    function->has_foreign_source = described && !symbol_is_described_as(symbol->name, described);
    resolver->has_aliases |= usual->has_aliases;
    return function;
}

/* Finds the functions that were folded into the module's hot ones, or are their aliases. */
static void find_shared_code(ProfileResolver *resolver) {
    const SymbolMap *map = module_symbols(resolver->code.module, SYMBOLS_OF_CODE);
    for (const Symbol *symbol = map->symbols; symbol < map->symbols + map->count; symbol++) {
        const MapValue *slot = symbol->size ? map_find(&resolver->hosts, symbol->address) : NULL;
        strata_hot_function *function = slot ? slot->pointer : NULL;
        if (!function || !function->identity ||
            symbol_is_described_as(symbol->name, function->linkage_name) ||
            symbol_is_described_as(function->linkage_name, symbol->name) ||
            function->shared_count++)
            continue;
        resolver->scratch.size = 0;
        name_append_readable(&resolver->scratch, str_of(symbol->name));
        function->shared_with = intern(resolver, buffer_view(&resolver->scratch));
        check(resolver, !resolver->scratch.failed);
    }
}

/* The function that holds a frame's address, leaving inlining aside. The symbol table decides, as
 * in `perf report`: a clone or a cold part is a function of its own. */
static HotFunction *host_function(ProfileResolver *resolver, const strata_frame *frame) {
    const ImportStub *stub = import_stub_at(&resolver->stubs, frame->address);
    if (stub && stub->name)
        return function_for(resolver, stub->address,
                            str_of(arena_printf(&resolver->finder.arena, "%s@plt", stub->name)),
                            false);
    const Symbol *symbol =
        symbol_map_find(module_symbols(resolver->code.module, SYMBOLS_OF_CODE), frame->address);
    if (symbol && *symbol->name) return function_of_symbol(resolver, symbol);
    if (strcmp(frame->linkage_name, STRATA_UNKNOWN) == 0) return nameless_function(resolver);
    return function_for(resolver, frame->function_address, str_of(frame->linkage_name), false);
}

static HotFunction *inlined_function(ProfileResolver *resolver, const strata_frame *frame) {
    Str symbol = str_of(frame->linkage_name);
    Str file = str_of(intern_path(resolver, frame->function_file));
    HotFunction *function =
        function_for(resolver, hash_combine(hash_str(symbol), hash_str(file)), symbol, true);
    if (!function || function->public.identity) return function;
    resolver->scratch.size = 0;
    identity_append(&resolver->scratch, &(Identity){symbol, .file.path = file, .is_local = true});
    function->public.identity = keep_identity(resolver);
    return function;
}

static void set_frames(ProfileResolver *resolver, ProfileLocation *location, size_t depth) {
    HotFunction *host = host_function(resolver, &resolver->frames[depth - 1]);
    bool has_source = host && !host->has_foreign_source;
    location->depth = has_source ? (uint32_t)depth : 1;
    LocationFrame *frames = arena_new(&resolver->profile->arena, LocationFrame, location->depth);
    location->frames = frames;
    if (frames) frames[0].function = host;
    for (size_t i = 0; frames && has_source && i < depth; i++) {
        const strata_frame *frame = &resolver->frames[i];
        HotFunction *function = i + 1 < depth ? inlined_function(resolver, frame) : host;
        frames[i] = (LocationFrame){
            function, frame->line ? intern_path(resolver, frame->file) : NULL, .line = frame->line};
        if (frames[i].file)
            frames[i].source_state =
                source_checker_ask(&resolver->sources, location->address, frame->file);
        if (function && !function->public.file && function->public.linkage_name) {
            function->public.file = intern_path(resolver, frame->function_file);
            function->public.line = frame->function_line;
        }
    }
}

static bool symbolize_locations(ProfileResolver *resolver, ProfileLocation *locations, size_t count,
                                CodeKind kind, Error *error) {
    const ObjectFile *binary = module_binary(resolver->code.module);
    resolver->stubs.count = 0;
    if (!array_reserve(&resolver->requests, count) || !object_find_stubs(binary, &resolver->stubs))
        return FAIL_NO_MEMORY(error);
    for (size_t i = 0; i < count; i++) {
        ProfileLocation *location = &locations[i];
        if (kind != CODE_IN_FILE) location->address -= resolver->code.shift;
        else if (!object_code_address(binary, location->address, &location->address))
            location->address = 0;
        resolver->requests.items[i] =
            (strata_request){resolver->code.path, location->address, NULL};
    }
    strata_batch *batch = strata_symbolize_batch(
        resolver->finder.symbolizer, resolver->requests.items, count, resolver->finder.task, error);
    source_checker_init(&resolver->sources, resolver->code.module);
    for (size_t i = 0; batch && i < count; i++)
        set_frames(resolver, &locations[i],
                   strata_batch_frames(batch, i, resolver->frames, STRATA_MAX_FRAMES));
    check(resolver, !resolver->sources.failed);
    source_checker_deinit(&resolver->sources);
    strata_batch_destroy(batch);
    if (resolver->has_aliases) find_shared_code(resolver);
    return batch != NULL;
}

static void name_location(ProfileResolver *resolver, ProfileLocation *location) {
    const NameList *names = resolver->code.names;
    const ListedName *listed =
        names ? name_list_at(names, location->address - resolver->code.shift) : NULL;
    LocationFrame frame = {
        .function = listed ? function_for(resolver, (uintptr_t)listed, listed->name, false)
                           : nameless_function(resolver)};
    location->frames = arena_copy(&resolver->profile->arena, &frame, 1);
    location->depth = 1;
}

static bool add_module(ProfileResolver *resolver, const RecordedFile *file) {
    Arena *arena = &resolver->profile->arena;
    HotModule *module = resolver->module = arena_new(arena, HotModule, 1);
    if (!check(resolver, module && array_push(&resolver->profile->modules, module))) return false;
    module->public.name = arena_text(arena, str_of(file->name));
    module->public.rebuilt = resolver->code.rebuilt;
    module->is_doubtful = resolver->code.is_doubtful;
    if (resolver->code.module) {
        module->public.path = arena_text(arena, str_of(resolver->code.path));
        module->build_id = arena_str(arena, module_binary(resolver->code.module)->build_id);
        module->identity = module_binary(resolver->code.module)->mapping.identity;
    }
    map_clear(&resolver->hosts);
    map_clear(&resolver->inlined);
    resolver->nameless = NULL;
    resolver->has_aliases = false;
    return !arena->failed;
}

static bool resolve_module(ProfileResolver *resolver, const RecordedFile *file,
                           ProfileLocation *locations, size_t count, Error *error) {
    bool has_samples = false;
    for (size_t i = 0; i < count; i++) has_samples |= locations[i].samples != 0;
    code_finder_find(&resolver->finder, file, has_samples, &resolver->code);
    bool done = add_module(resolver, file) || FAIL_NO_MEMORY(error);
    if (done && resolver->code.module)
        done = symbolize_locations(resolver, locations, count, file->kind, error);
    for (size_t i = 0; done && !resolver->code.module && i < count; i++)
        name_location(resolver, &locations[i]);
    name_list_deinit(&resolver->code.own_names);
    if (done && (resolver->profile->arena.failed || resolver->finder.arena.failed))
        return FAIL_NO_MEMORY(error);
    return done;
}

/* Adds a location for each address that the event reached, with those of a file together. `ends`
 * gets the index after each file's last. */
static bool gather_locations(ProfileResolver *resolver, uint32_t event, size_t *ends) {
    const Recording *recording = resolver->recording;
    ProfileLocation *by_address =
        arena_new(&resolver->finder.arena, ProfileLocation, recording->addresses.count);
    if (!by_address || !array_reserve(&resolver->profile->locations, recording->addresses.count))
        return false;
    for (size_t i = 0; i < recording->stacks.count; i++) {
        const RecordedStack *stack = &recording->stacks.items[i];
        if (stack->event != event || stack->below == STRATA_NONE) continue;
        ProfileLocation *location = &by_address[stack->top];
        ends[recording->addresses.items[stack->top].file] += location->depth == 0;
        *location = (ProfileLocation){
            recording->addresses.items[stack->top].address, location->samples + stack->samples,
            location->weight + stack->weight, .depth = 1, .recorded = stack->top};
    }
    size_t *total = &resolver->profile->locations.count;
    for (size_t i = 0; i < recording->files.count; i++) {
        size_t count = ends[i];
        ends[i] = *total;
        *total += count;
    }
    for (size_t i = 0; i < recording->addresses.count; i++)
        if (by_address[i].depth)
            resolver->profile->locations.items[ends[recording->addresses.items[i].file]++] =
                by_address[i];
    return true;
}

static bool resolve_modules(ProfileResolver *resolver, uint32_t event, Error *error) {
    const Recording *recording = resolver->recording;
    size_t *ends = arena_new(&resolver->finder.arena, size_t, recording->files.count);
    resolver->frames = arena_new(&resolver->finder.arena, strata_frame, STRATA_MAX_FRAMES);
    if (!ends || !resolver->frames || !gather_locations(resolver, event, ends))
        return FAIL_NO_MEMORY(error);
    for (size_t i = 0, start = 0; i < recording->files.count; start = ends[i++])
        if (start < ends[i] &&
            !resolve_module(resolver, &recording->files.items[i],
                            resolver->profile->locations.items + start, ends[i] - start, error))
            return false;
    if (symbolizer_ran_out_of_memory(resolver->finder.symbolizer)) return FAIL_NO_MEMORY(error);
    const char *warning;
    for (size_t i = 0; (warning = strata_symbolizer_warning(resolver->finder.symbolizer, i)); i++)
        task_warn(resolver->finder.task, "%s", warning);
    return true;
}

bool profile_resolve(Profile *profile, const Recording *recording, uint32_t event, const char *path,
                     const Task *task, Error *error) {
    strata_symbolizer_options options = {sizeof options, .debug_folders = profile->debug_folders,
                                         .quiet_misses = true, .copy_files = profile->copy_files};
    strata_symbolizer *symbolizer = strata_symbolizer_create(&options, error);
    ProfileResolver resolver = {
        profile, recording,
        .finder = {recording, path, profile->debug_folders, symbolizer, .task = task}};
    bool done = symbolizer && resolve_modules(&resolver, event, error);
    strata_symbolizer_destroy(symbolizer);
    code_finder_deinit(&resolver.finder);
    str_map_deinit(&resolver.texts);
    map_deinit(&resolver.paths);
    map_deinit(&resolver.hosts);
    map_deinit(&resolver.inlined);
    buffer_deinit(&resolver.scratch);
    array_deinit(&resolver.requests);
    array_deinit(&resolver.stubs);
    return done;
}
