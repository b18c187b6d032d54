/* Where an inlined function or a source line ended up. Only a walk over all the code can tell. */
#include "inputs/binary/internal.h"

#include "base/hash.h"
#include "base/system/parallel.h"
#include "base/text/path.h"
#include "names/names.h"

typedef struct {
    _Alignas(64) Map seen; /* within the current unit */
    const Scope *last_scope;
    Inlinings inlinings;
    BinaryFunctions hosts;
    bool failed;
} WorkerResults;

typedef struct {
    Binary *binary;
    Str file;
    uint32_t line;
    WorkerResults by_worker[MAX_WORKERS];
} CodeSearch;

static const BinaryFunction *host_at(const CodeSearch *search, uint64_t address) {
    const BinaryFunction *function = function_table_at(&search->binary->functions, address);
    return function ? binary_function_whole(function) : NULL;
}

static void forget_unit(void *context, unsigned worker, bool is_whole) {
    (void)is_whole;
    map_clear(&((CodeSearch *)context)->by_worker[worker].seen);
}

static void find_inlinings(void *context, unsigned worker, uint64_t start, uint64_t end,
                           const Place *place) {
    (void)end;
    CodeSearch *search = context;
    WorkerResults *results = &search->by_worker[worker];
    const Scope *scope = place->scope;
    if (!scope || !scope->caller || scope == results->last_scope) return;
    results->last_scope = scope;
    const BinaryFunction *host = host_at(search, start);
    const Scope *outermost = scope;
    while (outermost->caller) outermost = outermost->caller;
    const char *host_name = place->symbol ? place->symbol : outermost->name;
    for (; host && scope->caller; scope = scope->caller) {
        bool is_new = false;
        uint64_t key = hash_combine((uintptr_t)scope->name, (uintptr_t)host);
        results->failed |=
            !map_insert(&results->seen, hash_combine(key, scope->declaration_line), &is_new);
        Inlining inlining = {scope->name, scope->declaration_file, scope->declaration_line, host,
                             .host_name = host_name};
        if (is_new && scope->name) results->failed |= !array_push(&results->inlinings, inlining);
    }
}

static bool is_wanted_line(const CodeSearch *search, const char *file, uint32_t line) {
    return line == search->line && file_answers_to(str_of(file), search->file);
}

static void find_line(void *context, unsigned worker, uint64_t start, uint64_t end,
                      const Place *place) {
    (void)end;
    CodeSearch *search = context;
    WorkerResults *results = &search->by_worker[worker];
    bool is_found = is_wanted_line(search, place->file, place->line);
    for (const Scope *scope = place->scope; !is_found && scope && scope->caller;
         scope = scope->caller)
        is_found = is_wanted_line(search, scope->call_file, scope->call_line);
    const BinaryFunction *host = is_found ? host_at(search, start) : NULL;
    if (host && (results->hosts.count == 0 || *array_last(&results->hosts) != host))
        results->failed |= !array_push(&results->hosts, host);
}

/* Walks, then moves what the workers found to whichever of the two lists they were filling. */
static bool run_search(CodeSearch *search, const ModuleWalker *walker, Inlinings *inlinings,
                       BinaryFunctions *hosts, const Task *task, Error *error) {
    Module *module = search->binary->module;
    bool walked = binary_load_tables(search->binary, error) &&
                  (!module_has_debug_info(module) || module_walk(module, walker, task, error));
    bool whole = true;
    for (WorkerResults *results = search->by_worker; results < search->by_worker + MAX_WORKERS;
         results++) {
        whole &= !results->failed;
        for (size_t i = 0; whole && inlinings && i < results->inlinings.count; i++)
            whole = array_push(inlinings, results->inlinings.items[i]);
        for (size_t i = 0; whole && hosts && i < results->hosts.count; i++)
            whole = array_push(hosts, results->hosts.items[i]);
        map_deinit(&results->seen);
        array_deinit(&results->inlinings);
        array_deinit(&results->hosts);
    }
    return walked && (whole || FAIL_NO_MEMORY(error));
}

static int compare_text(const char *a, const char *b) {
    return a == b ? 0 : strcmp(a ? a : "", b ? b : "");
}

static int compare_inlined(const Inlining *a, const Inlining *b) {
    int order = compare_text(a->name, b->name);
    if (!order) order = COMPARE(a->line, b->line);
    return order ? order : compare_text(a->file, b->file);
}

static int compare_inlinings(const void *left, const void *right) {
    const Inlining *a = left, *b = right;
    int order = compare_inlined(a, b);
    return order ? order : COMPARE(a->host->address, b->host->address);
}

/* Normalises each inlining's path, since units spell one header's path in many ways. False when
 * memory runs out. */
static bool normalize_files(Inlinings *all, Arena *arena) {
    Map normal = {0}; /* by the symbolizer's pointer */
    bool whole = true;
    for (size_t i = 0; whole && i < all->count; i++) {
        const char **file = &all->items[i].file;
        if (!*file) continue;
        MapValue *slot = map_insert(&normal, (uintptr_t)*file, NULL);
        if (slot && !slot->pointer && (slot->pointer = arena_text(arena, str_of(*file))))
            path_normalize(slot->pointer);
        whole = slot && slot->pointer;
        if (whole) *file = slot->text;
    }
    map_deinit(&normal);
    return whole;
}

static void sort_inlinings(Inlinings *all) {
    array_sort(all, compare_inlinings);
    size_t count = 0;
    for (size_t i = 0; i < all->count; i++)
        if (count == 0 || compare_inlinings(&all->items[count - 1], &all->items[i]))
            all->items[count++] = all->items[i];
    all->count = count;
}

/* Inlined functions of one name whose files have one base name. */
typedef struct {
    PathGroup files;
    uint32_t count, lines; /* how many functions, and a hash of their lines */
} InlinedNamesakes;

/* `file` is a base name or a whole path. NULL when memory runs out. */
static InlinedNamesakes *namesakes_in(StrMap *groups, Str file, Arena *arena) {
    MapValue *slot = str_map_insert(groups, file, NULL);
    if (slot && !slot->pointer) slot->pointer = arena_new(arena, InlinedNamesakes, 1);
    return slot ? slot->pointer : NULL;
}

/* Entries `first` to `end` have one name. gcc gives the overloads of a static function only that
 * bare name, so in one file their lines are all that tells them apart. */
static bool tell_namesakes_apart(Inlinings *all, size_t first, size_t end) {
    Arena arena = {0};
    StrMap by_name = {0}, by_path = {0};
    bool whole = true, is_bare = !name_is_mangled(str_of(all->items[first].name));
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = first; whole && i < end; i += inlinings_run(all, i)) {
            Inlining *inlining = &all->items[i];
            Str file = str_of(inlining->file);
            InlinedNamesakes *near = namesakes_in(&by_name, path_name(file), &arena);
            InlinedNamesakes *same = namesakes_in(&by_path, file, &arena);
            if (!(whole = near && same)) break;
            if (pass == 0) {
                path_group_add(&near->files, file);
                same->count++;
                same->lines = (uint32_t)hash_combine(same->lines, inlining->line) | 1;
                continue;
            }
            if (by_path.count > 1)
                inlining->significant = path_group_significant(&near->files, file);
            if (is_bare && same->count > 1) inlining->siblings = same->lines;
        }
    }
    str_map_deinit(&by_name);
    str_map_deinit(&by_path);
    arena_deinit(&arena);
    return whole;
}

static bool find_namesakes(Inlinings *all) {
    for (size_t first = 0, end; first < all->count; first = end) {
        size_t second = end = first + inlinings_run(all, first);
        while (end < all->count && !compare_text(all->items[first].name, all->items[end].name))
            end++;
        if (end > second && !tell_namesakes_apart(all, first, end)) return false;
    }
    return true;
}

const Inlinings *binary_inlinings(Binary *binary, const Task *task, Error *error) {
    pthread_mutex_lock(&binary->inlinings_lock);
    if (!binary->has_inlinings) {
        CodeSearch search = {.binary = binary};
        binary->inlinings.count = 0;
        binary->has_inlinings =
            run_search(&search, &(ModuleWalker){&search, find_inlinings, forget_unit},
                       &binary->inlinings, NULL, task, error) &&
            (normalize_files(&binary->inlinings, &binary->arena) || FAIL_NO_MEMORY(error));
        sort_inlinings(&binary->inlinings);
        if (binary->has_inlinings && !find_namesakes(&binary->inlinings))
            binary->has_inlinings = FAIL_NO_MEMORY(error);
    }
    bool has_inlinings = binary->has_inlinings;
    pthread_mutex_unlock(&binary->inlinings_lock);
    return has_inlinings ? &binary->inlinings : NULL;
}

size_t inlinings_run(const Inlinings *inlinings, size_t first) {
    size_t end = first + 1;
    while (end < inlinings->count &&
           !compare_inlined(&inlinings->items[first], &inlinings->items[end]))
        end++;
    return end - first;
}

size_t inlinings_find(const Inlinings *inlinings, Module *module, uint64_t address,
                      Buffer *scratch) {
    const Scope *scope = inlinings->count ? module_find_place(module, address).scope : NULL;
    if (!scope) return SIZE_MAX;
    while (scope->caller) scope = scope->caller;
    scratch->size = 0;
    buffer_str(scratch, str_of(scope->declaration_file));
    Inlining wanted = {scope->name, buffer_text(scratch), .line = scope->declaration_line};
    if (scratch->failed) return SIZE_MAX;
    if (scratch->size) path_normalize(scratch->data);
    size_t low = 0;
    for (size_t high = inlinings->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (compare_inlined(&inlinings->items[middle], &wanted) < 0) low = middle + 1;
        else high = middle;
    }
    return low < inlinings->count && !compare_inlined(&inlinings->items[low], &wanted) ? low
                                                                                       : SIZE_MAX;
}

bool inlining_is_into_itself(const Inlining *inlining, const char *symbol) {
    return str_equal(name_original(str_of(symbol)),
                     name_original(str_of(inlining_host_name(inlining))));
}

static int compare_functions(const void *left, const void *right) {
    const BinaryFunction *const *a = left, *const *b = right;
    return COMPARE((*a)->address, (*b)->address);
}

void binary_functions_sort(BinaryFunctions *list) {
    array_sort(list, compare_functions);
    size_t count = 0;
    for (size_t i = 0; i < list->count; i++)
        if (count == 0 || list->items[count - 1]->address != list->items[i]->address)
            list->items[count++] = list->items[i];
    list->count = count;
}

bool binary_hosts_of_line(Binary *binary, Str file, uint32_t line, BinaryFunctions *hosts,
                          const Task *task, Error *error) {
    CodeSearch search = {binary, file, .line = line};
    bool found =
        run_search(&search, &(ModuleWalker){&search, .visit = find_line}, NULL, hosts, task, error);
    binary_functions_sort(hosts);
    return found;
}

static bool add_host(Binary *binary, const BinaryFunction *host, Hosts *hosts, Error *error) {
    strata_frame frame = module_function_frame(binary->module, host->address);
    const char *described = frame_described_name(&frame);
    return array_push(hosts, binary_function_best_alias(host, described)->name) ||
           FAIL_NO_MEMORY(error);
}

bool binary_find_inlined(Binary *binary, const Function *inlined, Hosts *hosts, const Task *task,
                         Error *error) {
    const Inlinings *all = binary_inlinings(binary, task, error);
    BinaryFunctions found = {0};
    bool whole = all != NULL;
    for (size_t i = 0; whole && i < all->count; i++) {
        const Inlining *inlining = &all->items[i];
        if (strcmp(inlining->name, inlined->linkage_name) == 0 &&
            (!inlined->line || inlining->line == inlined->line) &&
            (!inlined->file || compare_text(inlining->file, inlined->file) == 0))
            whole = array_push(&found, inlining->host) || FAIL_NO_MEMORY(error);
    }
    binary_functions_sort(&found);
    for (size_t i = 0; whole && i < found.count; i++)
        whole = add_host(binary, found.items[i], hosts, error);
    array_deinit(&found);
    return binary_conclude(binary, whole, task, error);
}

bool binary_find_copies(Binary *binary, const char *symbol, Hosts *hosts, const Task *task,
                        Error *error) {
    const Inlinings *all = binary_inlinings(binary, task, error);
    if (!all) return false;
    const BinaryFunction *function = binary_function_named(binary, symbol);
    Buffer scratch = {0};
    size_t first =
        function ? inlinings_find(all, binary->module, function->address, &scratch) : SIZE_MAX;
    size_t count = first == SIZE_MAX ? 0 : inlinings_run(all, first);
    bool whole = !scratch.failed;
    for (size_t i = 0; whole && i < count; i++)
        if (!inlining_is_into_itself(&all->items[first + i], symbol))
            whole = array_push(hosts, inlining_host_name(&all->items[first + i]));
    buffer_deinit(&scratch);
    return whole || FAIL_NO_MEMORY(error);
}

bool binary_find_line(Binary *binary, Str file, uint32_t line, Hosts *hosts, const Task *task,
                      Error *error) {
    BinaryFunctions found = {0};
    bool whole = binary_hosts_of_line(binary, file, line, &found, task, error);
    for (size_t i = 0; whole && i < found.count; i++)
        whole = add_host(binary, found.items[i], hosts, error);
    array_deinit(&found);
    return binary_conclude(binary, whole, task, error);
}
