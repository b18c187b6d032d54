/* The symbolizer's life, and what its modules share. */
#include "symbolize/internal.h"

static void on_warning(void *context, strata_status status, const char *message) {
    warnings_add_error(context, status, message);
}

static const char **copy_debug_folders(Arena *arena, const char *const *given) {
    size_t count = 0;
    while (given && given[count]) count++;
    const char **folders = arena_new(arena, const char *, count + 2);
    if (!folders) return NULL;
    for (size_t i = 0; i < count; i++) folders[i] = arena_text(arena, str_of(given[i]));
    folders[count] = SYSTEM_DEBUG_FOLDER;
    return folders;
}

strata_symbolizer *strata_symbolizer_create(const strata_symbolizer_options *options,
                                            strata_error *error) {
    strata_symbolizer *symbolizer = calloc(1, sizeof *symbolizer);
    if (!symbolizer) {
        error_set_no_memory(error);
        return NULL;
    }
    copy_sized_struct(&symbolizer->options, sizeof symbolizer->options, options);
    if (str_equal(str_of(getenv("STRATA_RESUME_POINTS")), STR("off")))
        symbolizer->options.no_resume_points = true;
    cache_init(&symbolizer->cache);
    pthread_mutex_init(&symbolizer->lock, NULL);
    warnings_init(&symbolizer->warnings);
    name_cache_init(&symbolizer->names);
    arena_pool_init(&symbolizer->tables);
    symbolizer->options.debug_folders =
        copy_debug_folders(&symbolizer->arena, symbolizer->options.debug_folders);
    Str architecture = str_of(symbolizer->options.architecture);
    symbolizer->options.architecture =
        architecture.size ? arena_text(&symbolizer->arena, architecture) : NULL;
    symbolizer->search = (DebugSearch){symbolizer->options.debug_folders, .warn = on_warning,
                                       .warn_context = &symbolizer->warnings,
                                       .copy_files = symbolizer->options.copy_files};
    if (!symbolizer->arena.failed) return symbolizer;
    strata_symbolizer_destroy(symbolizer);
    error_set_no_memory(error);
    return NULL;
}

void module_hold(Module *module) {
    module->symbolizer->holds++;
}

void module_release(Module *module) {
    strata_symbolizer_destroy(module->symbolizer);
}

void strata_symbolizer_destroy(strata_symbolizer *symbolizer) {
    if (!symbolizer || symbolizer->holds-- > 0) return;
    for (Module *module = symbolizer->modules; module; module = module->next) module_deinit(module);
    for (size_t i = 0; i < symbolizer->idle_parsers.count; i++)
        debug_parser_destroy(symbolizer->idle_parsers.items[i]);
    array_deinit(&symbolizer->idle_parsers);
    str_map_deinit(&symbolizer->modules_by_path);
    name_cache_deinit(&symbolizer->names);
    arena_pool_deinit(&symbolizer->tables);
    warnings_deinit(&symbolizer->warnings);
    pthread_mutex_destroy(&symbolizer->lock);
    arena_deinit(&symbolizer->arena);
    free(symbolizer);
}

void symbolizer_report_paths(strata_symbolizer *symbolizer,
                             void (*on_path)(void *context, const char *path), void *context) {
    symbolizer->search.on_path = on_path;
    symbolizer->search.path_context = context;
}

static Module *add_module(strata_symbolizer *symbolizer, Str library) {
    Module *module = arena_new(&symbolizer->arena, Module, 1);
    Str path = arena_str(&symbolizer->arena, library);
    MapValue *slot =
        module && path.data ? str_map_insert(&symbolizer->modules_by_path, path, NULL) : NULL;
    if (!slot) return NULL;
    module->symbolizer = symbolizer;
    module->path = path.data;
    module->next = symbolizer->modules;
    slot->pointer = symbolizer->modules = module;
    return module;
}

Module *symbolizer_intern_module(strata_symbolizer *symbolizer, const char *library) {
    Str path = str_of(library);
    pthread_mutex_lock(&symbolizer->lock);
    const MapValue *known = str_map_find(&symbolizer->modules_by_path, path);
    Module *module = known ? known->pointer : add_module(symbolizer, path);
    pthread_mutex_unlock(&symbolizer->lock);
    return module;
}

Module *symbolizer_module(strata_symbolizer *symbolizer, const char *library, Error *error) {
    Module *module = symbolizer_intern_module(symbolizer, library);
    if (module && module_open(module)) return module;
    if (module) error_set(error, module->failure.status, "%s", module->failure.message);
    else error_set_no_memory(error);
    return NULL;
}

bool strata_symbolizer_open(strata_symbolizer *symbolizer, const char *library,
                            strata_error *error) {
    return symbolizer_module(symbolizer, library, error) != NULL;
}

DebugParser *symbolizer_borrow_parser(strata_symbolizer *symbolizer) {
    DebugParser *parser = NULL;
    pthread_mutex_lock(&symbolizer->lock);
    if (symbolizer->idle_parsers.count) {
        parser = symbolizer->idle_parsers.items[--symbolizer->idle_parsers.count];
    } else if (array_reserve(&symbolizer->idle_parsers, symbolizer->parser_count + 1)) {
        parser = debug_parser_create(&symbolizer->tables);
        symbolizer->parser_count += parser != NULL;
    }
    pthread_mutex_unlock(&symbolizer->lock);
    if (!parser) warnings_add_no_memory(&symbolizer->warnings, NULL);
    return parser;
}

void symbolizer_return_parser(strata_symbolizer *symbolizer, DebugParser *parser) {
    if (!parser) return;
    pthread_mutex_lock(&symbolizer->lock);
    symbolizer->idle_parsers.items[symbolizer->idle_parsers.count++] = parser;
    pthread_mutex_unlock(&symbolizer->lock);
}

Warnings *symbolizer_warning_list(strata_symbolizer *symbolizer) {
    return &symbolizer->warnings;
}

const char *strata_symbolizer_warning(strata_symbolizer *symbolizer, size_t index) {
    return warnings_get(&symbolizer->warnings, index);
}

bool symbolizer_ran_out_of_memory(const strata_symbolizer *symbolizer) {
    return symbolizer->warnings.out_of_memory;
}
