/* Lines up two shapes, and then checks that what was left out of their keys agrees too. */
#include "reports/diff/alignment.h"

#include "base/sequence.h"

typedef struct {
    uint32_t first, end;
} ItemSpan;

void address_classes_deinit(AddressClasses *classes) {
    for (size_t side = 0; side < SIDE_COUNT; side++) map_deinit(&classes->by_address[side]);
}

bool address_classes_agree(const AddressClasses *classes, uint64_t before, uint64_t after) {
    const MapValue *first = map_find(&classes->by_address[BEFORE], before);
    const MapValue *second = map_find(&classes->by_address[AFTER], after);
    return first && second ? first->number == second->number : first == second;
}

void alignment_deinit(Alignment *alignment) {
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        shape_deinit(&alignment->shapes[side]);
        array_deinit(&alignment->step_of[side]);
    }
    array_deinit(&alignment->steps);
}

static bool add_unlike(Alignment *alignment, ItemSpan before, ItemSpan after) {
    while (before.first < before.end || after.first < after.end) {
        AlignmentStep step = {.items = {before.first < before.end ? before.first++ : STRATA_NONE,
                                        after.first < after.end ? after.first++ : STRATA_NONE},
                              .level = KEY_COUNT};
        if (!array_push(&alignment->steps, step)) return false;
    }
    return true;
}

static Sequence keys_of(const Shape *shape, KeyLevel level, ItemSpan span) {
    return (Sequence){shape->keys[level].items + span.first, span.end - span.first};
}

/* Matches what is alike at one level, and what lies between the matches at the next. */
static bool add_steps(Alignment *alignment, KeyLevel level, ItemSpan before, ItemSpan after) {
    uint32_t count = before.end - before.first;
    if (level == KEY_COUNT || count == 0 || after.first == after.end)
        return add_unlike(alignment, before, after);
    uint32_t *partners = calloc(count, sizeof *partners);
    bool whole =
        partners && sequence_match(keys_of(&alignment->shapes[BEFORE], level, before),
                                   keys_of(&alignment->shapes[AFTER], level, after), partners);
    uint32_t before_start = before.first, after_start = after.first;
    for (uint32_t i = 0; whole && i < count; i++) {
        if (partners[i] == SEQUENCE_UNMATCHED) continue;
        AlignmentStep step = {{before_start + i, after_start + partners[i]}, level, NULL};
        whole = add_steps(alignment, level + 1, (ItemSpan){before.first, step.items[BEFORE]},
                          (ItemSpan){after.first, step.items[AFTER]}) &&
                array_push(&alignment->steps, step);
        before.first = step.items[BEFORE] + 1;
        after.first = step.items[AFTER] + 1;
    }
    free(partners);
    return whole && add_steps(alignment, level + 1, before, after);
}

static bool index_steps(Alignment *alignment) {
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        size_t count = alignment->shapes[side].items.count;
        if (!array_reserve(&alignment->step_of[side], count + 1)) return false;
        uint32_t *step_of = alignment->step_of[side].items;
        for (uint32_t i = 0; i < alignment->steps.count; i++)
            if (alignment->steps.items[i].items[side] != STRATA_NONE)
                step_of[alignment->steps.items[i].items[side]] = i;
        step_of[count] = (uint32_t)alignment->steps.count;
    }
    return true;
}

typedef struct {
    Alignment *alignment;
    uint32_t *ranks;       /* for each step, how many paired ones come before it */
    Map names[SIDE_COUNT]; /* each counted name, to the one that stands for it on the other side */
    bool failed;
} UseChecker;

/* Two places agree if no pair of lines lies between them, so that a branch is not blamed for a
 * change in the code that it goes to. */
static bool places_agree(const UseChecker *checker, uint64_t before, uint64_t after) {
    if (before == STRATA_NONE || after == STRATA_NONE) return true;
    return checker->ranks[checker->alignment->step_of[BEFORE].items[before]] ==
           checker->ranks[checker->alignment->step_of[AFTER].items[after]];
}

static bool names_agree(UseChecker *checker, const ShapeUse *uses[SIDE_COUNT]) {
    const MapValue *known = map_find(&checker->names[BEFORE], uses[BEFORE]->value);
    if (known) return known->number == uses[AFTER]->value;
    if (map_find(&checker->names[AFTER], uses[AFTER]->value)) return false;
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        MapValue *partner = map_insert(&checker->names[side], uses[side]->value, NULL);
        if (partner) partner->number = uses[!side]->value;
        checker->failed |= !partner;
    }
    return true;
}

static void check_step(UseChecker *checker, AlignmentStep *step) {
    const Shape *shapes = checker->alignment->shapes;
    const AddressClasses *classes = checker->alignment->classes;
    if (step->level == KEY_TEXT)
        step->reason = shapes[AFTER].part.listing->view == STRATA_VIEW_REMARKS
                           ? "has other remarks"
                           : "refers to other data";
    uint32_t count = MIN(shapes[BEFORE].items.items[step->items[BEFORE]].use_count,
                         shapes[AFTER].items.items[step->items[AFTER]].use_count);
    for (uint32_t i = 0; i < count && !step->reason; i++) {
        const ShapeUse *uses[] = {shape_uses(&shapes[BEFORE], step->items[BEFORE]) + i,
                                  shape_uses(&shapes[AFTER], step->items[AFTER]) + i};
        UseKind kind = uses[BEFORE]->kind;
        if (kind != uses[AFTER]->kind) continue; /* only if hashes collide */
        if (kind == USE_PLACE && !places_agree(checker, uses[BEFORE]->value, uses[AFTER]->value))
            step->reason = "leads to another place";
        else if (kind == USE_ADDRESS && classes &&
                 !address_classes_agree(classes, uses[BEFORE]->value, uses[AFTER]->value))
            step->reason = classes->reason;
        else if ((kind == USE_NAME || kind == USE_ADDRESS) && !names_agree(checker, uses))
            step->reason = "names something else";
    }
}

static const char *action_of(const ShapeItem *call) {
    return call->handler ? call->handler->action : "unwinds";
}

/* Any edit to a function may change which of its calls clean up, and where. So if it differs in
 * other ways, only the types that are caught are worth a row. */
static void check_handlers(UseChecker *checker, AlignmentStep *step, bool differs) {
    const Shape *shapes = checker->alignment->shapes;
    const ShapeItem *before = &shapes[BEFORE].items.items[step->items[BEFORE]],
                    *after = &shapes[AFTER].items.items[step->items[AFTER]];
    Str old = str_of(action_of(before)), new = str_of(action_of(after));
    if (old.size == 0 || new.size == 0 ||
        (differs && !str_contains(old, "catches") && !str_contains(new, "catches")))
        return;
    if (!str_equal(old, new)) {
        step->reason =
            arena_printf(checker->alignment->arena, "on an exception: %s → %s", old.data, new.data);
        checker->failed |= !step->reason;
    } else if (!differs && !places_agree(checker, before->landing_pad, after->landing_pad)) {
        step->reason = "an exception leads to another place";
    }
}

static bool check_uses(Alignment *alignment) {
    size_t count = alignment->steps.count;
    UseChecker checker = {alignment, .ranks = calloc(count + 1, sizeof *checker.ranks)};
    if (!checker.ranks) return false;
    AlignmentStep *steps = alignment->steps.items;
    for (size_t i = 0; i < count; i++)
        checker.ranks[i + 1] = checker.ranks[i] + step_is_paired(&steps[i]);
    bool differs = false;
    for (size_t i = 0; i < count; i++) {
        if (step_is_paired(&steps[i])) check_step(&checker, &steps[i]);
        differs |= !step_is_paired(&steps[i]) || steps[i].reason;
    }
    for (size_t i = 0; i < alignment->code_steps; i++)
        if (step_is_paired(&steps[i]) && !steps[i].reason)
            check_handlers(&checker, &steps[i], differs);
    free(checker.ranks);
    for (size_t side = 0; side < SIDE_COUNT; side++) map_deinit(&checker.names[side]);
    return !checker.failed;
}

bool alignment_find(Alignment *alignment) {
    const Shape *before = &alignment->shapes[BEFORE], *after = &alignment->shapes[AFTER];
    alignment->steps.count = 0;
    if (before->failed || after->failed ||
        !add_steps(alignment, KEY_CONTENT, (ItemSpan){0, before->code_count},
                   (ItemSpan){0, after->code_count}))
        return false;
    alignment->code_steps = alignment->steps.count;
    return add_steps(alignment, KEY_CONTENT,
                     (ItemSpan){before->code_count, (uint32_t)before->items.count},
                     (ItemSpan){after->code_count, (uint32_t)after->items.count}) &&
           index_steps(alignment) && check_uses(alignment);
}
