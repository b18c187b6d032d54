#include "reports/diff/inputs/variables.h"

#include "inputs/binary/binary.h"
#include "names/names.h"

/* All the variables of one name on each side. Units come in any order, so these are sums. */
typedef struct {
    Str name, symbol; /* the symbol is that of any one of them */
    uint64_t counts[SIDE_COUNT], checksums[SIDE_COUNT];
} NamedVariables;

typedef struct {
    size_t side; /* that is being read */
    ARRAY(NamedVariables) all;
    StrMap indexes;
    Arena arena;
} VariableTally;

static bool add_variable(void *context, Str symbol, Str name, uint64_t checksum) {
    VariableTally *tally = context;
    MapValue *index = str_map_find(&tally->indexes, name);
    if (!index) {
        NamedVariables named = {arena_str(&tally->arena, name),
                                .symbol = arena_str(&tally->arena, symbol)};
        index = tally->arena.failed ? NULL : str_map_insert(&tally->indexes, named.name, NULL);
        if (!index || !array_push(&tally->all, named)) return false;
        index->number = tally->all.count - 1;
    }
    tally->all.items[index->number].counts[tally->side]++;
    tally->all.items[index->number].checksums[tally->side] += checksum;
    return true;
}

static bool add_object(void *tally, Binary *object, Error *error) {
    return binary_visit_variables(object, add_variable, tally, error);
}

static bool add_side(VariableTally *tally, strata_input *input, ViewOptions options,
                     const Task *task, Error *error) {
    /* Listing the functions has given the compilers' warnings already. */
    Task quiet;
    copy_sized_struct(&quiet, sizeof quiet, task);
    quiet.size = sizeof quiet;
    quiet.warn = NULL;
    options.view = STRATA_VIEW_MACHINE;
    ObjectVisitor visitor = {add_object, .context = tally};
    return input_accept_build_options(input, &options, &quiet, error) &&
           input->kind->visit_objects(input->state, &visitor, &options, &quiet, error);
}

static bool warn_of_first(const VariableTally *tally, const char *path, const Task *task) {
    const NamedVariables *first = NULL;
    for (size_t i = 0; i < tally->all.count; i++) {
        const NamedVariables *named = &tally->all.items[i];
        if (named->counts[BEFORE] == named->counts[AFTER] &&
            named->checksums[BEFORE] != named->checksums[AFTER] &&
            (!first || str_compare(named->name, first->name) < 0))
            first = named;
    }
    Buffer name = {0};
    if (first) name_append_readable(&name, first->symbol);
    const char *text = buffer_text(&name);
    bool whole = !name.failed;
    if (first && whole)
        task_warn(task, "%s: no function differs, but the data does, first in %s", path, text);
    buffer_deinit(&name);
    return whole;
}

bool warn_of_changed_variables(strata_input *const inputs[SIDE_COUNT],
                               const ViewOptions options[SIDE_COUNT], const Task *task,
                               Error *error) {
    if (!task_wants_warnings(task)) return true;
    for (size_t side = 0; side < SIDE_COUNT; side++)
        if (!inputs[side]->kind->visit_objects ||
            (options[side].view != STRATA_VIEW_ASM && options[side].view != STRATA_VIEW_MACHINE))
            return true;
    VariableTally tally = {0};
    Error problem = {0};
    bool is_read = true;
    for (; is_read && tally.side < SIDE_COUNT; tally.side++)
        is_read = add_side(&tally, inputs[tally.side], options[tally.side], task, &problem);
    if (is_read && !warn_of_first(&tally, inputs[AFTER]->path, task)) error_set_no_memory(&problem);
    bool is_fatal = problem.status == STRATA_NO_MEMORY || problem.status == STRATA_CANCELLED;
    error_move(is_fatal ? error : NULL, &problem);
    array_deinit(&tally.all);
    str_map_deinit(&tally.indexes);
    arena_deinit(&tally.arena);
    return !is_fatal;
}
