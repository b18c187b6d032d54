/* The flame graph: the recording's stacks with their inlined frames, merged by function. */
#include "base/text/escape.h"
#include "profile/profile.h"

/* A box, before the boxes are put in order. */
typedef struct {
    FlameBox box;
    uint64_t hottest_weight; /* at `box.address` */
    uint32_t number;         /* in order of creation */
} FlameNode;

typedef struct {
    Profile *profile;
    ARRAY(FlameNode) nodes; /* a parent comes before its children */
    Map by_parent;          /* a parent and a function's number, to a node */
    Arena arena;
} FlameBuilder;

static uint32_t add_node(FlameBuilder *flame, uint32_t parent, const char *name,
                         const HotFunction *function) {
    uint32_t depth = parent == STRATA_NONE ? 0 : flame->nodes.items[parent].box.depth + 1;
    FlameNode node = {{name, function ? &function->public : NULL, parent, .depth = depth},
                      .number = (uint32_t)flame->nodes.count};
    flame->arena.failed |= !name || !array_push(&flame->nodes, node);
    return node.number;
}

static uint32_t child_node(FlameBuilder *flame, uint32_t parent, const HotFunction *function) {
    bool added;
    MapValue *index =
        map_insert(&flame->by_parent, (uint64_t)parent << 32 | function->number, &added);
    flame->arena.failed |= !index;
    if (index && added) index->number = add_node(flame, parent, function->public.name, function);
    return index ? (uint32_t)index->number : 0;
}

static void credit(FlameNode *node, const RecordedStack *total, uint64_t address) {
    node->box.samples += total->samples;
    node->box.weight += total->weight;
    if (total->weight < node->hottest_weight) return;
    node->hottest_weight = total->weight;
    node->box.address = address;
}

/* A copy of the stacks in which each one's samples and weight include those of all the stacks on
 * top of it. */
static RecordedStack *stack_totals(FlameBuilder *flame, const Recording *recording) {
    RecordedStack *totals =
        arena_copy(&flame->arena, recording->stacks.items, recording->stacks.count);
    for (size_t i = recording->stacks.count; totals && i-- > 0;) {
        if (totals[i].below == STRATA_NONE) continue;
        totals[totals[i].below].samples += totals[i].samples;
        totals[totals[i].below].weight += totals[i].weight;
    }
    return totals;
}

static bool merge_stacks(FlameBuilder *flame, const Recording *recording, uint32_t event) {
    Profile *profile = flame->profile;
    const RecordedStack *totals = stack_totals(flame, recording);
    uint32_t *location_of_address = arena_new(&flame->arena, uint32_t, recording->addresses.count);
    uint32_t *tops = arena_new(&flame->arena, uint32_t, recording->stacks.count);
    if (flame->arena.failed) return false;
    for (uint32_t i = 0; i < profile->locations.count; i++)
        location_of_address[profile->locations.items[i].recorded] = i;

    for (size_t i = 0; i < recording->stacks.count; i++) {
        const RecordedStack *stack = &recording->stacks.items[i];
        if (stack->event != event) continue;
        if (stack->below == STRATA_NONE) {
            Str name = str_of(recording->thread_names.items[stack->top]);
            tops[i] = add_node(flame, STRATA_NONE, arena_text(&profile->arena, name), NULL);
            if (flame->arena.failed) return false;
            credit(&flame->nodes.items[tops[i]], &totals[i], 0);
            continue;
        }
        const ProfileLocation *location =
            &profile->locations.items[location_of_address[stack->top]];
        tops[i] = tops[stack->below];
        for (uint32_t frame = location->depth; frame-- > 0;) {
            tops[i] = child_node(flame, tops[i], location->frames[frame].function);
            if (flame->arena.failed) return false;
            credit(&flame->nodes.items[tops[i]], &totals[i], location->address);
            flame->nodes.items[tops[i]].box.identity = location_host(location)->public.identity;
        }
        flame->nodes.items[tops[i]].box.own_weight += stack->weight;
    }
    return true;
}

/* Bottom boxes first, since STRATA_NONE + 1 is 0, and then each box's children after it. */
static int compare_nodes(const void *left, const void *right) {
    const FlameNode *a = left, *b = right;
    if (a->box.parent != b->box.parent) return COMPARE(a->box.parent + 1, b->box.parent + 1);
    int order = strcmp(a->box.name, b->box.name);
    return order ? order : COMPARE(a->number, b->number);
}

/* A box goes after its parent and the whole trees of its earlier siblings. */
static bool order_boxes(FlameBuilder *flame) {
    Profile *profile = flame->profile;
    size_t count = flame->nodes.count;
    struct BoxOrder {
        uint32_t above, index, next_child; /* `above` counts the boxes over it */
    } *orders = arena_new(&flame->arena, struct BoxOrder, count);
    if (!orders || !array_reserve(&profile->boxes, count)) return false;
    for (size_t i = count; i-- > 0;) {
        uint32_t parent = flame->nodes.items[i].box.parent;
        if (parent != STRATA_NONE) orders[parent].above += orders[i].above + 1;
    }
    array_sort(&flame->nodes, compare_nodes);
    uint32_t next_bottom = 0;
    for (size_t i = 0; i < count; i++) {
        FlameBox box = flame->nodes.items[i].box;
        struct BoxOrder *order = &orders[flame->nodes.items[i].number];
        uint32_t *next = box.parent == STRATA_NONE ? &next_bottom : &orders[box.parent].next_child;
        order->index = *next;
        order->next_child = *next + 1;
        *next += order->above + 1;
        if (box.parent != STRATA_NONE) box.parent = orders[box.parent].index;
        box.share = profile_share(profile, box.weight);
        profile->boxes.items[order->index] = box;
    }
    profile->boxes.count = count;
    return true;
}

/* A recursive function is credited only at its lowest box. */
static bool total_functions(FlameBuilder *flame) {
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
    FlameBuilder flame = {.profile = profile};
    bool built =
        merge_stacks(&flame, recording, event) && order_boxes(&flame) && total_functions(&flame);
    array_deinit(&flame.nodes);
    map_deinit(&flame.by_parent);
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
