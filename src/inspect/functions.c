/* An input's functions: one at a time as they are found, or filtered and sorted. */
#include "inspect/input.h"
#include "names/names.h"

/* Makes calls from a producer's threads one at a time, and fills in the readable name. */
typedef struct {
    pthread_mutex_t lock;
    strata_function_visitor *visit;
    void *context;
    Buffer name;
} Relay;

static void relay_function(void *context, const Function *function) {
    Relay *relay = context;
    pthread_mutex_lock(&relay->lock);
    relay->name.failed |= !function;
    if (function) {
        Function whole = *function;
        if (!whole.linkage_name) whole.linkage_name = whole.name;
        if (!whole.name) {
            relay->name.size = 0;
            name_append_readable(&relay->name, str_of(whole.linkage_name));
            whole.name = buffer_text(&relay->name);
        }
        if (!relay->name.failed) relay->visit(relay->context, &whole);
    }
    pthread_mutex_unlock(&relay->lock);
}

bool strata_input_visit(strata_input *input, const strata_view_options *options,
                        strata_function_visitor *visit, void *context, const strata_task *task,
                        strata_error *error) {
    ViewOptions whole;
    if (!input_accept_options(input, options, &whole, task, error)) return false;
    Relay relay = {.lock = PTHREAD_MUTEX_INITIALIZER, .visit = visit, .context = context};
    bool listed = input->kind->list(input->state, &whole, &(FunctionSink){relay_function, &relay},
                                    task, error) &&
                  (!relay.name.failed || FAIL_NO_MEMORY(error));
    buffer_deinit(&relay.name);
    pthread_mutex_destroy(&relay.lock);
    return listed;
}

struct strata_function_list {
    ARRAY(Function) functions;
    Arena arena;
};

typedef struct {
    strata_function_list *list;
    Str pattern;
    const char *last_file;
} Collector;

static const char *copy_or_null(Arena *arena, const char *text) {
    return text ? arena_text(arena, str_of(text)) : NULL;
}

static void collect(void *context, const Function *function) {
    Collector *collector = context;
    if (str_find_ignoring_case(str_of(function->name), collector->pattern) == STR_NONE &&
        str_find_ignoring_case(str_of(function->linkage_name), collector->pattern) == STR_NONE)
        return;
    Arena *arena = &collector->list->arena;
    if (function->file && !str_is(str_of(collector->last_file), function->file))
        collector->last_file = copy_or_null(arena, function->file);
    Function copy = *function;
    copy.name = copy_or_null(arena, function->name);
    bool is_mangled = strcmp(function->name, function->linkage_name) != 0;
    copy.linkage_name = is_mangled ? copy_or_null(arena, function->linkage_name) : copy.name;
    copy.file = function->file ? collector->last_file : NULL;
    copy.absence = copy_or_null(arena, function->absence);
    arena->failed |= !array_push(&collector->list->functions, copy);
}

static int compare_ignoring_case(const char *a, const char *b) {
    while (*a && to_lower(*a) == to_lower(*b)) a++, b++;
    return COMPARE((uint8_t)to_lower(*a), (uint8_t)to_lower(*b));
}

static int compare_identities(const Function *a, const Function *b) {
    int order = compare_ignoring_case(a->name, b->name);
    if (!order) order = strcmp(a->linkage_name, b->linkage_name);
    if (!order) order = str_compare(str_of(a->file), str_of(b->file));
    if (!order) order = COMPARE(a->line, b->line);
    return order ? order : COMPARE(a->address, b->address);
}

/* Of one function's entries, those with code come first. */
static int compare_functions(const void *left, const void *right) {
    const Function *a = left, *b = right;
    int order = compare_identities(a, b);
    if (!order) order = str_compare(str_of(a->absence), str_of(b->absence));
    return order ? order : COMPARE(a->instructions, b->instructions);
}

static void drop_repeats(strata_function_list *list) {
    Function *functions = list->functions.items;
    size_t count = 0;
    for (size_t i = 0; i < list->functions.count; i++) {
        const Function *last = count ? &functions[count - 1] : NULL;
        bool repeats = last && compare_identities(last, &functions[i]) == 0 &&
                       (functions[i].absence || last->instructions == functions[i].instructions);
        if (!repeats) functions[count++] = functions[i];
    }
    list->functions.count = count;
}

strata_function_list *strata_input_list(strata_input *input, const char *pattern,
                                        const strata_view_options *options, const strata_task *task,
                                        strata_error *error) {
    strata_function_list *list = calloc(1, sizeof *list);
    Collector collector = {.list = list, .pattern = str_trim(str_of(pattern))};
    bool listed = list ? strata_input_visit(input, options, collect, &collector, task, error) &&
                             (!list->arena.failed || FAIL_NO_MEMORY(error))
                       : FAIL_NO_MEMORY(error);
    if (!listed) {
        strata_function_list_destroy(list);
        return NULL;
    }
    array_sort(&list->functions, compare_functions);
    drop_repeats(list);
    return list;
}

void strata_function_list_destroy(strata_function_list *list) {
    if (!list) return;
    array_deinit(&list->functions);
    arena_deinit(&list->arena);
    free(list);
}

const strata_function *strata_function_list_at(const strata_function_list *list, size_t index) {
    return index < list->functions.count ? &list->functions.items[index] : NULL;
}
