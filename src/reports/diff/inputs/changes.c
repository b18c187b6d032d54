#include "reports/diff/inputs/changes.h"

#include "base/arena_text.h"
#include "base/text/path.h"
#include "names/identity.h"

static const Summary *copy_summary(Arena *arena, const Summary *summary) {
    return summary ? arena_copy(arena, summary, 1) : NULL;
}

static void add_to_totals(strata_change_totals *totals, const Change *change) {
    totals->before_bytes += change->before_bytes;
    totals->after_bytes += change->after_bytes;
    for (const LoopChange *const *loop = change->loops; loop && *loop; loop++)
        ++*(loop_change_in_vectors(*loop) > 0 ? &totals->loops_gained : &totals->loops_lost);
}

void change_list_add(ChangeList *list, Change change) {
    if (change.kind == STRATA_ROW_SAME) {
        list->same_count++;
        return;
    }
    Arena *arena = &list->arena;
    change.name = arena_text(arena, str_of(change.name));
    change.linkage_name = arena_text(arena, str_of(change.linkage_name));
    change.before_identity = arena_text_or_null(arena, change.before_identity);
    change.after_identity = arena_text_or_null(arena, change.after_identity);
    change.origin = arena_text_or_null(arena, change.origin);
    change.before = copy_summary(arena, change.before);
    change.after = copy_summary(arena, change.after);
    change.loops = copy_vector_changes(arena, change.loops);
    if (!arena->failed) add_to_totals(&list->totals, &change);
    change.first_row = change.row_count = 0;
    change.before_section = change.after_section = STRATA_NONE;
    arena->failed |= !array_push(&list->changes, change);
}

/* As much of the path of its source as tells it from its namesakes, or NULL. */
static const char *source_of(const Change *change, Arena *arena) {
    Identity identity =
        identity_parse(str_of(change->after_identity ?: change->before_identity), arena);
    IdentityPath source = identity.unit.significant ? identity.unit : identity.file;
    Str folder = source.path;
    for (unsigned i = 0; i < source.significant && folder.size > 1; i++)
        folder = path_folder(folder);
    return source.significant ? arena_text(arena, path_from_folder(source.path, folder)) : NULL;
}

bool change_list_name_origins(ChangeList *list) {
    StrMap counts = {0};
    Change *changes = list->changes.items;
    for (size_t i = 0; i < list->changes.count && !list->arena.failed; i++) {
        MapValue *count = str_map_insert(&counts, str_of(changes[i].name), NULL);
        if (count) count->number++;
        else list->arena.failed = true;
    }
    for (size_t i = 0; i < list->changes.count && !list->arena.failed; i++)
        if (!changes[i].origin && str_map_find(&counts, str_of(changes[i].name))->number > 1)
            changes[i].origin = source_of(&changes[i], &list->arena);
    str_map_deinit(&counts);
    return !list->arena.failed;
}

static uint64_t size_of(const Change *change) {
    return (uint64_t)change->changed + change->removed + change->added;
}

/* The later tests keep the order from depending on which thread came first. */
static int compare_changes(const void *left, const void *right) {
    const Change *a = left, *b = right;
    int order = COMPARE(size_of(b), size_of(a));
    if (!order) order = COMPARE(a->changed, b->changed);
    if (!order) order = strcmp(a->name, b->name);
    if (!order) order = strcmp(a->linkage_name, b->linkage_name);
    if (!order) order = COMPARE(a->added, b->added);
    if (!order) order = str_compare(str_of(a->after_identity), str_of(b->after_identity));
    if (!order) order = str_compare(str_of(a->before_identity), str_of(b->before_identity));
    return order || !a->after || !b->after
               ? order
               : COMPARE(a->after->instructions, b->after->instructions);
}

void change_list_sort(ChangeList *list) {
    array_sort(&list->changes, compare_changes);
}

void strata_change_list_destroy(strata_change_list *list) {
    if (!list) return;
    array_deinit(&list->changes);
    arena_deinit(&list->arena);
    free(list);
}

const strata_change *strata_change_list_at(const strata_change_list *list, size_t index) {
    return index < list->changes.count ? &list->changes.items[index] : NULL;
}

size_t strata_change_list_same_count(const strata_change_list *list) {
    return list->same_count;
}

const strata_change_totals *strata_change_list_totals(const strata_change_list *list) {
    return &list->totals;
}

const strata_coverage *strata_change_list_coverage(const strata_change_list *list, bool of_after) {
    return &list->coverages[of_after ? AFTER : BEFORE];
}
