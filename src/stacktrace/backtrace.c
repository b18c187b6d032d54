/* The calling process's own addresses.
 *
 * The dynamic linker knows each library's bias. Its path comes from the kernel, since the one that
 * dlopen() was given may be relative to a folder that the process has left. */
#include "object/process.h"
#include "stacktrace/locate/maps.h"
#include "stacktrace/locate/signals.h"

#include <inttypes.h>
#include <strata/trace.h>

#define MAX_MAPS_SIZE (256 * MIB)

/* Returns the module of a process's address, and turns `address` into the file's own. If there is
 * none it warns, or sets `ran_out` when memory did. */
static Module *find_module(strata_symbolizer *symbolizer, const Mapping *mapping, uint64_t *address,
                           const Task *task, bool *ran_out) {
    LoadedObject object;
    if (!mapping || *mapping->path != '/' || !loaded_object_at((uintptr_t)*address, &object)) {
        task_warn(task, "0x%" PRIx64 " is not in the code of a loaded file", *address);
        return NULL;
    }
    const char *path = object.is_program && mapping->is_deleted ? "/proc/self/exe" : mapping->path;
    Error error = {0};
    Module *module = symbolizer_module(symbolizer, path, &error);
    if (module && loaded_object_is_file(&object, module_binary(module))) {
        *address -= object.bias;
        return module;
    }
    if (module) task_warn(task, "%s: refused: it is not the build that is loaded", path);
    else if (error.status == STRATA_NO_MEMORY) *ran_out = true;
    else task_warn(task, "%s", error.message);
    strata_error_clear(&error);
    return NULL;
}

/* False when memory runs out. */
static bool make_requests(strata_symbolizer *symbolizer, const Mappings *mappings,
                          void *const *addresses, size_t count, const Task *task,
                          strata_request *requests) {
    bool follows_trampoline = false, ran_out = false;
    for (size_t i = 0; i < count; i++) {
        uint64_t address = (uintptr_t)addresses[i];
        const Mapping *mapping = mappings_find(mappings, address);
        Module *module = find_module(symbolizer, mapping, &address, task, &ran_out);
        bool is_return = !follows_trampoline;
        follows_trampoline = is_return && (module ? is_trampoline_at(module, address)
                                                  : mapping && is_vdso(str_of(mapping->path)));
        requests[i] = module
                          ? module_request_for(module, address - (is_return && !follows_trampoline))
                          : (strata_request){.address = address};
    }
    return !ran_out;
}

strata_batch *strata_symbolize_backtrace(strata_symbolizer *symbolizer, void *const *addresses,
                                         size_t count, const strata_task *task,
                                         strata_error *error) {
    Buffer text = {0};
    Arena arena = {0};
    Mappings mappings = {0};
    strata_batch *batch = NULL;
    if (file_read("/proc/self/maps", MAX_MAPS_SIZE, &text, error)) {
        strata_request *requests = arena_new(&arena, strata_request, count);
        if (requests && mappings_read(&mappings, buffer_view(&text), &arena) &&
            make_requests(symbolizer, &mappings, addresses, count, task, requests))
            batch = strata_symbolize_batch(symbolizer, requests, count, task, error);
        else error_set_no_memory(error);
    }
    array_deinit(&mappings);
    arena_deinit(&arena);
    buffer_deinit(&text);
    return batch;
}
