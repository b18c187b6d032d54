/* The flame graph: the recording's stacks with their inlined frames, merged by function. */
#include "base/escape.h"
#include "profile/profile.h"

typedef struct {
    FlameBox box;
    uint64_t hottest_weight; /* at `box.address` */
    uint32_t number;         /* in order of creation */
} Sketch;

typedef struct {
    Profile *profile;
    ARRAY(Sketch) sketches; /* a parent comes before its children */
    Map by_step;            /* a parent and a function's number, to a sketch */
    Arena arena;
} Flame;

static uint32_t add_sketch(Flame *flame, uint32_t parent, const char *name,
                           const HotFunction *function) {
    uint32_t depth = parent == STRATA_NONE ? 0 : flame->sketches.items[parent].box.depth + 1;
    Sketch sketch = {{name, function ? &function->public : NULL, parent, .depth = depth},
                     .number = (uint32_t)flame->sketches.count};
    flame->arena.failed |= !name || !array_push(&flame->sketches, sketch);
    return sketch.number;
}

static uint32_t sketch_on(Flame *flame, uint32_t parent, const HotFunction *function) {
    bool added;
    MapValue *index =
        map_insert(&flame->by_step, (uint64_t)parent << 32 | function->number, &added);
    flame->arena.failed |= !index;
    if (index && added) index->number = add_sketch(flame, parent, function->public.name, function);
    return index ? (uint32_t)index->number : 0;
}

static void credit(Sketch *sketch, const Stack *total, uint64_t address) {
    sketch->box.samples += total->samples;
    sketch->box.weight += total->weight;
    if (total->weight < sketch->hottest_weight) return;
    sketch->hottest_weight = total->weight;
    sketch->box.address = address;
}

/* Each stack with the samples of all that stand on it. */
static Stack *stack_totals(Flame *flame, const Recording *recording) {
    Stack *totals = arena_copy(&flame->arena, recording->stacks.items, recording->stacks.count);
    for (size_t i = recording->stacks.count; totals && i-- > 0;) {
        if (totals[i].below == STRATA_NONE) continue;
        totals[totals[i].below].samples += totals[i].samples;
        totals[totals[i].below].weight += totals[i].weight;
    }
    return totals;
}

static bool sketch_stacks(Flame *flame, const Recording *recording, uint32_t event) {
    Profile *profile = flame->profile;
    const Stack *totals = stack_totals(flame, recording);
    uint32_t *site_of_spot = arena_new(&flame->arena, uint32_t, recording->spots.count);
    uint32_t *tops = arena_new(&flame->arena, uint32_t, recording->stacks.count);
    if (flame->arena.failed) return false;
    for (uint32_t i = 0; i < profile->sites.count; i++)
        site_of_spot[profile->sites.items[i].spot] = i;

    for (size_t i = 0; i < recording->stacks.count; i++) {
        const Stack *stack = &recording->stacks.items[i];
        if (stack->event != event) continue;
        if (stack->below == STRATA_NONE) {
            Str name = str_of(recording->thread_names.items[stack->spot]);
            tops[i] = add_sketch(flame, STRATA_NONE, arena_text(&profile->arena, name), NULL);
            if (flame->arena.failed) return false;
            credit(&flame->sketches.items[tops[i]], &totals[i], 0);
            continue;
        }
        const Site *site = &profile->sites.items[site_of_spot[stack->spot]];
        tops[i] = tops[stack->below];
        for (uint32_t frame = site->depth; frame-- > 0;) {
            tops[i] = sketch_on(flame, tops[i], site->frames[frame].function);
            if (flame->arena.failed) return false;
            credit(&flame->sketches.items[tops[i]], &totals[i], site->address);
            flame->sketches.items[tops[i]].box.identity = site_host(site)->public.identity;
        }
        flame->sketches.items[tops[i]].box.own_weight += stack->weight;
    }
    return true;
}

/* Bottom boxes first, since STRATA_NONE + 1 is 0, and then each box's children after it. */
static int compare_sketches(const void *left, const void *right) {
    const Sketch *a = left, *b = right;
    if (a->box.parent != b->box.parent) return COMPARE(a->box.parent + 1, b->box.parent + 1);
    int order = strcmp(a->box.name, b->box.name);
    return order ? order : COMPARE(a->number, b->number);
}

/* A box goes after its parent and the whole trees of its earlier siblings. */
static bool order_boxes(Flame *flame) {
    Profile *profile = flame->profile;
    size_t count = flame->sketches.count;
    struct Placing {
        uint32_t above, index, next_child; /* `above` counts the boxes over it */
    } *placings = arena_new(&flame->arena, struct Placing, count);
    if (!placings || !array_reserve(&profile->boxes, count)) return false;
    for (size_t i = count; i-- > 0;) {
        uint32_t parent = flame->sketches.items[i].box.parent;
        if (parent != STRATA_NONE) placings[parent].above += placings[i].above + 1;
    }
    array_sort(&flame->sketches, compare_sketches);
    uint32_t next_bottom = 0;
    for (size_t i = 0; i < count; i++) {
        FlameBox box = flame->sketches.items[i].box;
        struct Placing *placing = &placings[flame->sketches.items[i].number];
        uint32_t *next =
            box.parent == STRATA_NONE ? &next_bottom : &placings[box.parent].next_child;
        placing->index = *next;
        placing->next_child = *next + 1;
        *next += placing->above + 1;
        if (box.parent != STRATA_NONE) box.parent = placings[box.parent].index;
        box.share = profile_share(profile, box.weight);
        profile->boxes.items[placing->index] = box;
    }
    profile->boxes.count = count;
    return true;
}

/* A recursive function is credited only at its lowest box. */
static bool total_functions(Flame *flame) {
    const Profile *profile = flame->profile;
    uint32_t *open_boxes =
        arena_new(&flame->arena, uint32_t, profile->functions.count + profile->inlined.count);
    const FlameBox *boxes = profile->boxes.items;
    for (uint32_t i = 0; open_boxes && i < profile->boxes.count; i++) {
        for (uint32_t left = i - 1; left != boxes[i].parent; left = boxes[left].parent)
            if (boxes[left].function)
                open_boxes[((const HotFunction *)boxes[left].function)->number]--;
        HotFunction *function = (HotFunction *)boxes[i].function;
        if (function && open_boxes[function->number]++ == 0)
            function->total_weight += boxes[i].weight;
    }
    return open_boxes != NULL;
}

bool profile_build_flame(Profile *profile, const Recording *recording, uint32_t event,
                         Error *error) {
    Flame flame = {.profile = profile};
    bool built =
        sketch_stacks(&flame, recording, event) && order_boxes(&flame) && total_functions(&flame);
    array_deinit(&flame.sketches);
    map_deinit(&flame.by_step);
    arena_deinit(&flame.arena);
    return built || FAIL_NO_MEMORY(error);
}

/* A semicolon would end the name early, as in Rust's `[u8; 4]`. */
static void put_folded_name(Buffer *out, const char *name) {
    for (Str rest = str_of(name); rest.size;) {
        escape_terminal(out, str_cut(&rest, ';'));
        if (rest.size) buffer_char(out, ',');
    }
}

void profile_fold_box(const Profile *profile, uint32_t box, Buffer *out) {
    const FlameBox *top = &profile->boxes.items[box];
    if (top->own_weight == 0) return;
    uint32_t *path = calloc((size_t)top->depth + 1, sizeof *path);
    out->failed |= !path;
    for (uint32_t i = box; path && i != STRATA_NONE; i = profile->boxes.items[i].parent)
        path[profile->boxes.items[i].depth] = i;
    for (uint32_t depth = 0; path && depth <= top->depth; depth++) {
        put_folded_name(out, profile->boxes.items[path[depth]].name);
        buffer_char(out, depth < top->depth ? ';' : ' ');
    }
    buffer_decimal(out, top->own_weight / MAX(profile->period, 1));
    buffer_char(out, '\n');
    free(path);
}
