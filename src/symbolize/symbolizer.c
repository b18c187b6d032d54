/* The symbolizer's life, and what its modules share. */
#include "symbolize/internal.h"

typedef struct PooledWorkspace {
    Workspace workspace;
    struct PooledWorkspace *next_idle;
} PooledWorkspace;

static void on_warning(void *context, const char *message) {
    warnings_add(context, "%s", message);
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
    pthread_mutex_init(&symbolizer->lock, NULL);
    warnings_init(&symbolizer->warnings);
    name_cache_init(&symbolizer->names);
    arena_pool_init(&symbolizer->tables);
    symbolizer->warning_task =
        (Task){.size = sizeof(Task), .warn = on_warning, .context = &symbolizer->warnings};
    symbolizer->options.debug_folders =
        copy_debug_folders(&symbolizer->arena, symbolizer->options.debug_folders);
    symbolizer->search = (DebugSearch){symbolizer->options.debug_folders, &symbolizer->warning_task,
                                       .copy_files = symbolizer->options.copy_files};
    if (!symbolizer->arena.failed) return symbolizer;
    strata_symbolizer_destroy(symbolizer);
    error_set_no_memory(error);
    return NULL;
}

void strata_symbolizer_destroy(strata_symbolizer *symbolizer) {
    if (!symbolizer) return;
    for (Module *module = symbolizer->modules; module; module = module->next) module_deinit(module);
    for (PooledWorkspace *idle = symbolizer->idle_workspaces; idle; idle = idle->next_idle)
        workspace_deinit(&idle->workspace);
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
    symbolizer->search.context = context;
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
    debug_info_init(&module->debug_info, module);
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

Workspace *symbolizer_borrow_workspace(strata_symbolizer *symbolizer) {
    /* Padded, so that two threads' workspaces share no cache line. */
    enum { CACHE_LINE = 64 };
    pthread_mutex_lock(&symbolizer->lock);
    PooledWorkspace *pooled = symbolizer->idle_workspaces;
    if (pooled) {
        symbolizer->idle_workspaces = pooled->next_idle;
    } else {
        pooled = arena_allocate_zeroed(&symbolizer->arena, 1, sizeof *pooled + CACHE_LINE, 16);
        if (pooled) pooled->workspace.arena.pool = &symbolizer->tables;
    }
    pthread_mutex_unlock(&symbolizer->lock);
    if (!pooled) warnings_add(&symbolizer->warnings, "out of memory");
    return pooled ? &pooled->workspace : NULL;
}

void symbolizer_return_workspace(strata_symbolizer *symbolizer, Workspace *workspace) {
    if (!workspace) return;
    PooledWorkspace *pooled = (PooledWorkspace *)workspace;
    pthread_mutex_lock(&symbolizer->lock);
    pooled->next_idle = symbolizer->idle_workspaces;
    symbolizer->idle_workspaces = pooled;
    pthread_mutex_unlock(&symbolizer->lock);
}

const char *strata_symbolizer_warning(strata_symbolizer *symbolizer, size_t index) {
    return warnings_get(&symbolizer->warnings, index);
}

bool symbolizer_ran_out_of_memory(const strata_symbolizer *symbolizer) {
    return symbolizer->warnings.out_of_memory;
}
