/* The calling process's own addresses.
 *
 * The dynamic linker knows each library's bias. Its path comes from the kernel, since the one that
 * dlopen() was given may be relative to a folder that the process has left. */
#include "stacktrace/maps.h"
#include "stacktrace/signals.h"

#include <inttypes.h>
#include <link.h>
#include <strata/trace.h>

#define MAX_MAPS_SIZE (256 * MIB)

typedef struct {
    uintptr_t address;
    uintptr_t bias;
    const ElfW(Phdr) * segments;
    size_t segment_count;
    bool is_program;
} LoadedObject;

static int keep_if_it_holds(struct dl_phdr_info *info, size_t size, void *context) {
    (void)size;
    LoadedObject *object = context;
    for (size_t i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        if (segment->p_type != PT_LOAD ||
            object->address - info->dlpi_addr - segment->p_vaddr >= segment->p_memsz)
            continue;
        *object = (LoadedObject){object->address, info->dlpi_addr, info->dlpi_phdr,
                                 info->dlpi_phnum, .is_program = !*info->dlpi_name};
        return 1;
    }
    return 0;
}

/* The notes hold the build ID. */
static bool has_same_notes(const LoadedObject *object, const ElfFile *file) {
    for (size_t i = 0; i < object->segment_count; i++) {
        const ElfW(Phdr) *segment = &object->segments[i];
        Str loaded = {(const char *)(object->bias + segment->p_vaddr), segment->p_filesz};
        if (segment->p_type == PT_NOTE &&
            !str_equal(loaded, str_take(str_skip(file->image, segment->p_offset), loaded.size)))
            return false;
    }
    return true;
}

/* Moves `address` into the file, and returns its module. Else returns NULL, and warns or sets
 * `ran_out` of memory. */
static Module *find_module(strata_symbolizer *symbolizer, const Mapping *mapping, uint64_t *address,
                           const Task *task, bool *ran_out) {
    LoadedObject object = {.address = (uintptr_t)*address};
    if (!mapping || *mapping->path != '/' || !dl_iterate_phdr(keep_if_it_holds, &object)) {
        task_warn(task, "0x%" PRIx64 " is not in the code of a loaded file", *address);
        return NULL;
    }
    const char *path = object.is_program && mapping->is_deleted ? "/proc/self/exe" : mapping->path;
    Error error = {0};
    Module *module = symbolizer_module(symbolizer, path, &error);
    if (module && has_same_notes(&object, module_binary(module))) {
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
