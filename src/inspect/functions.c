/* An input's functions: one at a time as they are found, or filtered and sorted. */
#include "inputs/binary/binary.h"
#include "inspect/input.h"
#include "names/address_names.h"
#include "names/names.h"
#include "names/short.h"

/* Passes a producer's functions to the caller's visitor one at a time, whichever threads find them,
 * and fills in the fields that producers may leave out. */
typedef struct {
    pthread_mutex_t lock;
    strata_function_visitor *visit;
    void *context;
    Buffer name, identity, absence;
} SerialVisitor;

static bool has_failed(const SerialVisitor *visitor) {
    return visitor->name.failed || visitor->identity.failed || visitor->absence.failed;
}

static Function complete_function(SerialVisitor *visitor, Function function) {
    visitor->name.size = visitor->identity.size = visitor->absence.size = 0;
    if (!function.linkage_name) function.linkage_name = function.name;
    if (!function.name) {
        name_append_readable(&visitor->name, str_of(function.linkage_name));
        function.name = buffer_text(&visitor->name);
    }
    if (!function.identity) {
        function_append_plain_identity(&visitor->identity, str_of(function.linkage_name),
                                       function.file);
        function.identity = buffer_text(&visitor->identity);
    }
    if (function.absence_kind) {
        function_append_absence(&visitor->absence, &function);
        function.absence = buffer_text(&visitor->absence);
    }
    return function;
}

static void visit_serially(void *context, const Function *function) {
    SerialVisitor *visitor = context;
    pthread_mutex_lock(&visitor->lock);
    visitor->name.failed |= !function;
    if (function) {
        Function whole = complete_function(visitor, *function);
        if (!has_failed(visitor)) visitor->visit(visitor->context, &whole);
    }
    pthread_mutex_unlock(&visitor->lock);
}

static bool visit_scope(strata_input *input, ListScope scope, const strata_view_options *options,
                        strata_function_visitor *visit, void *context, const strata_task *task,
                        strata_error *error) {
    ViewOptions whole;
    if (!input_accept_options(input, options, &whole, task, error)) return false;
    SerialVisitor visitor = {.lock = PTHREAD_MUTEX_INITIALIZER, .visit = visit, .context = context};
    FunctionSink sink = {visit_serially, &visitor};
    bool listed =
        (scope == LIST_INLINED ? binary_list_inlined(input->state, &sink, task, error)
                               : input->kind->list(input->state, &whole, &sink, task, error)) &&
        (!has_failed(&visitor) || FAIL_NO_MEMORY(error));
    buffer_deinit(&visitor.name);
    buffer_deinit(&visitor.identity);
    buffer_deinit(&visitor.absence);
    pthread_mutex_destroy(&visitor.lock);
    return listed;
}

bool strata_input_visit(strata_input *input, const strata_view_options *options,
                        strata_function_visitor *visit, void *context, const strata_task *task,
                        strata_error *error) {
    return visit_scope(input, LIST_USUAL, options, visit, context, task, error);
}

bool input_omits_inlined(const strata_input *input) {
    return input_is(input, "binary") && binary_omits_inlined(input->state);
}

/* Sorting a long list mostly waits for memory, so each entry has a piece of its name at hand: first
 * the start, and then, among those that start alike, what follows. */
typedef struct {
    uint64_t keys[2];
    const Function *function;
} ListEntry;

struct strata_function_list {
    ARRAY(ListEntry) entries;
    strata_function_order order;
    strata_coverage coverage;
    Arena arena;
};

typedef struct {
    strata_function_list *list;
    Str pattern;
    StrMap files; /* the list has one copy of each */
    Buffer short_name;
    bool has_coverage;
} FunctionCollector;

/* Eight bytes of a name in lower case, as a number that sorts as they do. */
static uint64_t take_sort_key(const char **name) {
    uint64_t key = 0;
    for (size_t i = 0; i < sizeof key; i++, *name += **name != '\0')
        key = key << 8 | (uint8_t)to_lower(**name);
    return key;
}

static void set_sort_keys(ListEntry *entry, const char *name) {
    for (size_t i = 0; i < COUNT_OF(entry->keys); i++) entry->keys[i] = take_sort_key(&name);
}

static const char *share_file(FunctionCollector *collector, const char *file) {
    const MapValue *known = str_map_find(&collector->files, str_of(file));
    if (known) return known->text;
    Arena *arena = &collector->list->arena;
    const char *copy = arena_text(arena, str_of(file));
    MapValue *added = copy ? str_map_insert(&collector->files, str_of(copy), NULL) : NULL;
    if (added) added->text = copy;
    else arena->failed = true;
    return copy;
}

static void add_entry(FunctionCollector *collector, const Function *function) {
    Arena *arena = &collector->list->arena;
    Function copy = *function;
    copy.file = NULL;
    copy = function_copy(arena, &copy);
    if (function->file) copy.file = share_file(collector, function->file);
    ListEntry entry = {.function = arena_copy(arena, &copy, 1)};
    set_sort_keys(&entry, function->name);
    arena->failed |= !array_push(&collector->list->entries, entry);
}

static void add_to_coverage(strata_coverage *coverage, const Function *function) {
    uint64_t address;
    if (function->absence) return;
    coverage->code_bytes += function->bytes;
    if (function->is_unidentified) coverage->unidentified_bytes += function->bytes;
    else if (address_name_parse(str_of(function->linkage_name), &address))
        coverage->unnamed_bytes += function->bytes;
}

static bool has_pattern(FunctionCollector *collector, const Function *function) {
    Str pattern = collector->pattern;
    if (str_find_ignoring_case(str_of(function->name), pattern) != STR_NONE ||
        str_find_ignoring_case(str_of(function->linkage_name), pattern) != STR_NONE)
        return true;
    /* A lone word is in the full name if it is in the short one. */
    if (!str_contains(pattern, "::") && !str_contains(pattern, "<")) return false;
    Buffer *name = &collector->short_name;
    name->size = 0;
    (str_contains(pattern, "…") ? short_name_append
                                : short_name_append_unfolded)(name, str_of(function->name));
    collector->list->arena.failed |= name->failed;
    return str_find_ignoring_case(buffer_view(name), pattern) != STR_NONE;
}

static void collect(void *context, const Function *function) {
    FunctionCollector *collector = context;
    if (collector->has_coverage) add_to_coverage(&collector->list->coverage, function);
    if (has_pattern(collector, function)) add_entry(collector, function);
}

static int compare_ignoring_case(const char *a, const char *b) {
    while (*a && (*a == *b || to_lower(*a) == to_lower(*b))) a++, b++;
    return COMPARE((uint8_t)to_lower(*a), (uint8_t)to_lower(*b));
}

static int compare_definitions(const Function *a, const Function *b) {
    int order = compare_ignoring_case(a->name, b->name);
    if (!order) order = strcmp(a->linkage_name, b->linkage_name);
    if (!order) order = str_compare(str_of(a->file), str_of(b->file));
    if (!order) order = COMPARE(a->line, b->line);
    return order ? order : COMPARE(a->address, b->address);
}

static int compare_keys(const void *left, const void *right) {
    const ListEntry *a = left, *b = right;
    return a->keys[0] != b->keys[0] ? COMPARE(a->keys[0], b->keys[0])
                                    : COMPARE(a->keys[1], b->keys[1]);
}

/* Of one function's entries, those with code come first. */
static int compare_entries(const void *left, const void *right) {
    const Function *a = ((const ListEntry *)left)->function;
    const Function *b = ((const ListEntry *)right)->function;
    int order = compare_definitions(a, b);
    if (!order) order = str_compare(str_of(a->absence), str_of(b->absence));
    if (!order) order = COMPARE(a->instructions, b->instructions);
    if (!order) order = strcmp(a->identity, b->identity);
    return order ? order : str_compare(str_of(a->object), str_of(b->object));
}

/* The entries' names are alike up to `offset`, and their keys are of what follows. */
static void sort_by_name(ListEntry *entries, size_t count, size_t offset) {
    enum { FEW = 4, FARTHEST_KEY = 512 };
    qsort(entries, count, sizeof *entries, compare_keys);
    offset += sizeof entries->keys;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && compare_keys(&entries[first], &entries[end]) == 0) end++;
        bool has_ended = (uint8_t)entries[first].keys[1] == 0;
        if (has_ended || end - first <= FEW || offset > FARTHEST_KEY) {
            if (end - first > 1)
                qsort(entries + first, end - first, sizeof *entries, compare_entries);
            continue;
        }
        for (size_t i = first; i < end; i++)
            set_sort_keys(&entries[i], entries[i].function->name + offset);
        sort_by_name(entries + first, end - first, offset);
    }
}

/* Whether an entry adds nothing to the one before it, being another unit's copy of it. */
static bool is_repeat(const Function *last, const Function *function, Arena *arena) {
    if (compare_definitions(last, function) != 0 ||
        (!function->absence_kind && last->instructions != function->instructions))
        return false;
    Identity a = identity_parse(str_of(last->identity), arena);
    Identity b = identity_parse(str_of(function->identity), arena);
    return str_equal(a.symbol, b.symbol) && str_equal(a.serial, b.serial);
}

static bool are_two_builds(const Function *a, const Function *b) {
    return !a->absence_kind && strcmp(a->identity, b->identity) == 0 &&
           !str_equal(str_of(a->object), str_of(b->object));
}

static int compare_hosts(const void *left, const void *right) {
    const FunctionHost *a = left, *b = right;
    int order = str_compare(str_of(a->linkage_name), str_of(b->linkage_name));
    return order ? order : str_compare(str_of(a->identity), str_of(b->identity));
}

/* A function may have code in one unit and be inlined in others. This gives the first of its
 * entries all the functions that it was inlined into. */
static void gather_inlined_copies(ListEntry *entries, size_t count, Arena *arena) {
    ARRAY(FunctionHost) all = {0};
    for (size_t i = 0; i < count; i++) {
        const Function *function = entries[i].function;
        bool is_away = function_is_inlined_away(function);
        const FunctionHost *hosts = is_away ? function->hosts : function->inlined_into;
        for (size_t h = 0; h < (is_away ? function->host_count : function->inlined_into_count); h++)
            arena->failed |= !array_push(&all, hosts[h]);
    }
    array_sort(&all, compare_hosts);
    Function whole = *entries->function;
    whole.inlined_into_count = 0;
    for (size_t i = 0; i < all.count; i++)
        if (i == 0 || !str_is(str_of(all.items[i].linkage_name),
                              all.items[whole.inlined_into_count - 1].linkage_name))
            all.items[whole.inlined_into_count++] = all.items[i];
    whole.inlined_into = arena_copy(arena, all.items, whole.inlined_into_count);
    const Function *copy = all.count ? arena_copy(arena, &whole, 1) : NULL;
    if (copy) entries->function = copy;
    array_deinit(&all);
}

static bool drop_repeats(strata_function_list *list, bool keeps_builds, Error *error) {
    ListEntry *entries = list->entries.items;
    size_t count = 0;
    for (size_t first = 0, end; first < list->entries.count; first = end) {
        for (end = first + 1; end < list->entries.count; end++)
            if (compare_keys(&entries[first], &entries[end]) != 0 ||
                (keeps_builds && are_two_builds(entries[first].function, entries[end].function)) ||
                !is_repeat(entries[first].function, entries[end].function, &list->arena))
                break;
        if (end - first > 1 && !entries[first].function->absence_kind)
            gather_inlined_copies(entries + first, end - first, &list->arena);
        entries[count++] = entries[first];
    }
    list->entries.count = count;
    return !list->arena.failed || FAIL_NO_MEMORY(error);
}

strata_function_list *input_list(strata_input *input, const char *pattern, ListScope scope,
                                 const ViewOptions *options, const Task *task, Error *error) {
    strata_function_list *list = calloc(1, sizeof *list);
    FunctionCollector collector = {.list = list,
                                   .pattern = str_trim(str_of(pattern)),
                                   .has_coverage = input_is(input, "binary")};
    bool listed = list ? visit_scope(input, scope, options, collect, &collector, task, error) &&
                             (!list->arena.failed || FAIL_NO_MEMORY(error))
                       : FAIL_NO_MEMORY(error);
    str_map_deinit(&collector.files);
    buffer_deinit(&collector.short_name);
    if (listed && list->entries.count) sort_by_name(list->entries.items, list->entries.count, 0);
    if (listed && drop_repeats(list, scope == LIST_EACH_BUILD, error)) return list;
    strata_function_list_destroy(list);
    return NULL;
}

strata_function_list *strata_input_list(strata_input *input, const char *pattern,
                                        const strata_view_options *options, const strata_task *task,
                                        strata_error *error) {
    strata_function_list *list = input_list(input, pattern, LIST_USUAL, options, task, error);
    if (!list || !input_omits_inlined(input)) return list;
    if (list->entries.count) {
        task_warn(
            task,
            "%s: has over 4 MiB of code, so functions that were always inlined are not listed",
            input->path);
        return list;
    }
    /* To say that nothing matches takes the whole search. */
    strata_coverage coverage = list->coverage;
    strata_function_list_destroy(list);
    list = input_list(input, pattern, LIST_INLINED, options, task, error);
    if (list) list->coverage = coverage;
    return list;
}

const char *strata_function_order_name(strata_function_order order) {
    static const char *const names[] = {"name", "size", "instructions", "address", "file"};
    return (size_t)order < COUNT_OF(names) ? names[order] : NULL;
}

static int compare_code(const Function *a, const Function *b, strata_function_order order) {
    switch (order) {
    case STRATA_ORDER_SIZE:
        if (a->bytes != b->bytes) return COMPARE(b->bytes, a->bytes);
        return COMPARE(b->instructions, a->instructions);
    case STRATA_ORDER_INSTRUCTIONS: return COMPARE(b->instructions, a->instructions);
    case STRATA_ORDER_ADDRESS:
        if (!a->bytes != !b->bytes) return COMPARE(!a->bytes, !b->bytes);
        return COMPARE(a->address, b->address);
    case STRATA_ORDER_FILE:
        if (!a->file || !b->file) return COMPARE(!a->file, !b->file);
        return a->file == b->file ? COMPARE(a->line, b->line) : strcmp(a->file, b->file);
    default: return 0;
    }
}

static int compare_in_order(const void *left, const void *right, void *order) {
    const ListEntry *a = left, *b = right;
    int found = compare_code(a->function, b->function, *(strata_function_order *)order);
    return found ? found : compare_entries(a, b);
}

void strata_function_list_sort(strata_function_list *list, strata_function_order order) {
    if (order == list->order || !strata_function_order_name(order)) return;
    list->order = order;
    if (list->entries.count)
        qsort_r(list->entries.items, list->entries.count, sizeof(ListEntry), compare_in_order,
                &order);
}

strata_function_order function_list_order(const strata_function_list *list) {
    return list->order;
}

void strata_function_list_destroy(strata_function_list *list) {
    if (!list) return;
    array_deinit(&list->entries);
    arena_deinit(&list->arena);
    free(list);
}

const strata_function *strata_function_list_at(const strata_function_list *list, size_t index) {
    /* Callers go through the list in order, and its functions lie in memory in no order. */
    enum { AHEAD = 8 };
    const ListEntry *entries = list->entries.items;
    if (index >= list->entries.count) return NULL;
    if (list->entries.count - index > AHEAD) {
        __builtin_prefetch(entries[index + AHEAD].function);
        __builtin_prefetch(&entries[index + AHEAD].function->absence_kind);
        __builtin_prefetch(entries[index + AHEAD / 2].function->name);
    }
    return entries[index].function;
}

const strata_coverage *strata_function_list_coverage(const strata_function_list *list) {
    return &list->coverage;
}
