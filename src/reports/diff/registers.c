/* Decides whether two functions differ only in which registers they were given.
 *
 * The two functions are run side by side, along every path. Whenever a pair of instructions writes
 * a register on each side, those two become partners; whenever a pair reads two, they must be
 * partners. On entry each register is its own, since that is where the arguments are. */
#include "analysis/dataflow.h"
#include "base/hash.h"
#include "reports/diff/alignment.h"

/* In place of a partner, from the least to the most lenient. */
enum {
    PARTNER_NONE = 0,             /* it depends on the path */
    PARTNER_FRESH = FAMILY_LIMIT, /* the caller's value: any other such register will do */
    PARTNER_ANY, /* written by a line that differs, which has been reported already */
};

typedef struct {
    uint8_t partner : 7;
    uint8_t is_unread : 1; /* on some path, so it may be meant for a callee or the caller */
    /* If not 0, only so many low bytes are known to match: the rest is left from other values. */
    uint8_t matching_size;
} PartnerCell;

typedef struct {
    PartnerCell cells[SIDE_COUNT][FAMILY_LIMIT];
} Partners;

typedef struct {
    Alignment *alignment;
    const Convention *convention;
    Graph graph; /* whose lines are the alignment's steps */
    bool gives_reasons;
} RegisterChecker;

static void set_partners(Partners *state, uint8_t before, uint8_t after, bool is_unread) {
    state->cells[BEFORE][before] = (PartnerCell){after & 0x7fU, is_unread, 0};
    state->cells[AFTER][after] = (PartnerCell){before & 0x7fU, is_unread, 0};
}

/* Code that nothing leads to, such as a landing pad, starts as the function does. */
static void enter(void *context, uint32_t block, void *partners) {
    (void)block;
    const Convention *convention = ((const RegisterChecker *)context)->convention;
    Partners *state = partners;
    for (uint8_t family = 0; family < FAMILY_LIMIT; family++) {
        set_partners(state, family, family, false);
        if (convention->duties[family] & DUTY_PRESERVED)
            state->cells[BEFORE][family].partner = state->cells[AFTER][family].partner =
                PARTNER_FRESH;
    }
}

static bool are_partners(const Partners *state, uint8_t before, uint8_t after) {
    uint8_t first = state->cells[BEFORE][before].partner;
    uint8_t second = state->cells[AFTER][after].partner;
    return (first == after && second == before) || first == PARTNER_ANY || second == PARTNER_ANY ||
           (first == PARTNER_FRESH && second == PARTNER_FRESH);
}

/* Keeps in `into` only what holds in both, and returns whether that changed it. */
static bool meet(void *context, uint32_t block, void *known, const void *arriving) {
    (void)context, (void)block;
    Partners *into = known, old = *into;
    const Partners *from = arriving;
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        for (size_t family = 0; family < FAMILY_LIMIT; family++) {
            PartnerCell *cell = &into->cells[side][family], other = from->cells[side][family];
            bool conflict = cell->partner != other.partner && cell->partner < PARTNER_FRESH &&
                            other.partner < PARTNER_FRESH;
            if (conflict) cell->partner = PARTNER_NONE;
            else if (other.partner < cell->partner) cell->partner = other.partner;
            cell->is_unread |= other.is_unread;
            if (other.matching_size &&
                (!cell->matching_size || other.matching_size < cell->matching_size))
                cell->matching_size = other.matching_size;
        }
    }
    return memcmp(&old, into, sizeof old) != 0;
}

static uint32_t use_count(const Shape *shape, uint32_t item) {
    return item == STRATA_NONE ? 0 : shape->items.items[item].use_count;
}

static bool run_read(Partners *state, uint8_t before, uint8_t after, const ShapeUse *use) {
    uint8_t matching = state->cells[BEFORE][before].matching_size;
    if (!are_partners(state, before, after) || (matching && (!use->size || use->size > matching)))
        return false;
    set_partners(state, before, after, false);
    state->cells[BEFORE][before].matching_size = matching;
    return true;
}

static void run_write(Partners *state, uint8_t before, uint8_t after, const ShapeUse *use) {
    uint8_t matching = state->cells[BEFORE][before].matching_size;
    if (!use->is_partial) matching = 0;
    else if (!are_partners(state, before, after)) matching = use->size;
    else if (matching) matching = MAX(matching, use->size);
    set_partners(state, before, after, true);
    state->cells[BEFORE][before].matching_size = matching;
}

/* Returns whether the registers that the two instructions read hold the same values. */
static bool run_pair(Partners *state, const Shape *shapes, const AlignmentStep *step) {
    const ShapeUse *before = shape_uses(&shapes[BEFORE], step->items[BEFORE]);
    const ShapeUse *after = shape_uses(&shapes[AFTER], step->items[AFTER]);
    uint32_t count = MIN(use_count(&shapes[BEFORE], step->items[BEFORE]),
                         use_count(&shapes[AFTER], step->items[AFTER]));
    bool agree = true;
    for (Access access = ACCESS_READ; access <= ACCESS_WRITE; access++) {
        for (uint32_t i = 0; i < count; i++) {
            if (!(before[i].access & after[i].access & access)) continue;
            uint8_t first = (uint8_t)before[i].value, second = (uint8_t)after[i].value;
            if (access == ACCESS_READ) agree &= run_read(state, first, second, &before[i]);
            else run_write(state, first, second, &before[i]);
        }
    }
    return agree;
}

static void run_alone(PartnerCell *cells, const Shape *shape, uint32_t item) {
    for (uint32_t i = 0; i < use_count(shape, item); i++) {
        const ShapeUse *use = &shape_uses(shape, item)[i];
        if (use->access) cells[use->value].is_unread = false;
        if (use->access & ACCESS_WRITE) cells[use->value] = (PartnerCell){.partner = PARTNER_ANY};
    }
}

/* Whether both sides pass the same values in the argument or result registers, as `duty` says.
 * Nothing tells which of those are in use, so any value that has not been read counts; and so, to
 * be safe, does an early argument that both sides have set. */
static bool passes_the_same(const Convention *convention, const Partners *state, uint8_t duty) {
    for (uint8_t family = 0; family < FAMILY_LIMIT; family++) {
        uint8_t duties = convention->duties[family];
        if (!(duties & duty) || are_partners(state, family, family)) continue;
        PartnerCell before = state->cells[BEFORE][family], after = state->cells[AFTER][family];
        bool are_both_set = before.partner != family && after.partner != family;
        if (before.is_unread || after.is_unread ||
            (duty == DUTY_ARGUMENT && duties & DUTY_EARLY_ARGUMENT && are_both_set))
            return false;
    }
    return true;
}

/* After a call, makes each register for a result or an early argument its own partner again. The
 * others keep their partners: a compiler that knows the callee may rely on them. */
static void return_from_call(const Convention *convention, Partners *state) {
    for (uint8_t family = 0; family < FAMILY_LIMIT; family++) {
        uint8_t duties = convention->duties[family];
        if (duties & (DUTY_RESULT | DUTY_EARLY_ARGUMENT))
            set_partners(state, family, family, false);
        for (size_t side = 0; side < SIDE_COUNT && duties & DUTY_ARGUMENT; side++)
            state->cells[side][family].is_unread = false;
    }
}

static const Line *line_of(const Shape *shape, uint32_t item) {
    return item == STRATA_NONE ? NULL : &shape->part.listing->lines.items[shape_line(shape, item)];
}

/* NULL, or why the two instructions differ. */
static const char *run_step(const RegisterChecker *checker, const AlignmentStep *step,
                            Partners *state) {
    const Shape *shapes = checker->alignment->shapes;
    const Convention *convention = checker->convention;
    if (!step_is_paired(step)) {
        for (size_t side = 0; side < SIDE_COUNT; side++)
            run_alone(state->cells[side], &shapes[side], step->items[side]);
        return NULL;
    }
    if (!run_pair(state, shapes, step)) return "reads another value";
    const Line *line = line_of(&shapes[AFTER], step->items[AFTER]);
    bool leaves =
        line->flow == FLOW_JUMP && line->target == STRATA_NONE && !(line->traits & TRAIT_INDIRECT);
    if (line->flags & LINE_CALLS || leaves)
        return passes_the_same(convention, state, DUTY_ARGUMENT) ? NULL : "passes other arguments";
    if (line->flow == FLOW_RETURN && !passes_the_same(convention, state, DUTY_RESULT))
        return "returns another value";
    return NULL;
}

static void run_block(void *context, uint32_t index, void *state) {
    const RegisterChecker *checker = context;
    const Block *block = &checker->graph.blocks[index];
    Alignment *alignment = checker->alignment;
    for (uint32_t i = block->first_line; i < block_end(block) && i < alignment->code_steps; i++) {
        AlignmentStep *step = &alignment->steps.items[i];
        const char *reason = run_step(checker, step, state);
        if (checker->gives_reasons && !step->reason) step->reason = reason;
        for (size_t side = 0; side < SIDE_COUNT; side++) {
            const Line *line = line_of(&alignment->shapes[side], step->items[side]);
            if (line && line->flow == FLOW_CALL) return_from_call(checker->convention, state);
        }
    }
}

/* The step of the first instruction on or after a line; STRATA_NONE if the code ends first. */
static uint32_t step_from(const Alignment *alignment, size_t side, uint32_t line) {
    const Shape *shape = &alignment->shapes[side];
    uint32_t low = 0, high = shape->code_count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (shape_line(shape, middle) < line) low = middle + 1;
        else high = middle;
    }
    return low < shape->code_count ? alignment->step_of[side].items[low] : STRATA_NONE;
}

/* Many jumps may share many targets. So that the edges are not their product, such jumps go to a
 * hub: an empty line after the last step, which leads on to the targets. The first hub is for the
 * jumps to places unknown. */
typedef struct {
    GraphBuilder builder;
    const Alignment *alignment;
    Map hubs; /* by a hash of their targets */
} StepGraph;

static bool is_indirect_jump(const Line *line) {
    return line && (line->flow == FLOW_BRANCH || line->flow == FLOW_JUMP) &&
           line->traits & TRAIT_INDIRECT;
}

/* Leads a jump to the hub for its table. Returns that if it is new, or else STRATA_NONE. */
static uint32_t add_hub(StepGraph *graph, size_t side, uint32_t step, const Block *block) {
    uint64_t key = hash_combine(0, side);
    for (uint32_t i = 0; i < block->successor_count; i++)
        if (block->successors[i].kind == STRATA_EDGE_CASE)
            key = hash_combine(key, block->successors[i].block);
    bool is_new;
    MapValue *hub = map_insert(&graph->hubs, key, &is_new);
    graph->builder.failed |= !hub;
    if (!hub) return STRATA_NONE;
    if (is_new) hub->number = graph->alignment->code_steps + graph->hubs.count;
    graph_add_branch(&graph->builder, (Branch){step, (uint32_t)hub->number, STRATA_EDGE_CASE});
    return is_new ? (uint32_t)hub->number : STRATA_NONE;
}

/* Adds the edges that leave the block which one side's jump or branch ends. */
static void add_branches(StepGraph *graph, size_t side, uint32_t step) {
    const Alignment *alignment = graph->alignment;
    const Shape *shape = &alignment->shapes[side];
    const Listing *listing = shape->part.listing;
    uint32_t line = shape_line(shape, alignment->steps.items[step].items[side]);
    const Block *block = strata_listing_block(listing, listing_block_at(listing, line));
    if (!block) return;
    if (block->has_unknown_successors)
        graph_add_branch(&graph->builder,
                         (Branch){step, (uint32_t)alignment->code_steps, STRATA_EDGE_CASE});
    uint32_t from =
        is_indirect_jump(&listing->lines.items[line]) ? add_hub(graph, side, step, block) : step;
    for (uint32_t i = 0; from != STRATA_NONE && i < block->successor_count; i++) {
        Edge edge = block->successors[i];
        uint32_t to = step_from(alignment, side, listing->blocks.items[edge.block].first_line);
        if (edge.kind != STRATA_EDGE_FALL_THROUGH)
            graph_add_branch(&graph->builder, (Branch){from, to, edge.kind});
    }
}

/* To miss no difference, a jump to places unknown is taken to reach each label whose address is
 * taken. */
static void add_possible_targets(GraphBuilder *builder, const Alignment *alignment, size_t side) {
    const Shape *shape = &alignment->shapes[side];
    for (uint32_t item = 0; item < shape->items.count; item++) {
        for (uint32_t i = 0; i < use_count(shape, item) && line_of(shape, item)->flow == FLOW_NEXT;
             i++) {
            const ShapeUse *use = shape_uses(shape, item) + i;
            if (use->kind == USE_PLACE && use->value < shape->code_count)
                graph_add_branch(builder, (Branch){(uint32_t)alignment->code_steps,
                                                   alignment->step_of[side].items[use->value],
                                                   STRATA_EDGE_CASE});
        }
    }
}

/* The graph of the steps has the edges of both functions. */
static void describe_flow(StepGraph *graph) {
    const Alignment *alignment = graph->alignment;
    GraphBuilder *builder = &graph->builder;
    uint32_t count = (uint32_t)alignment->code_steps, most_hubs = 1;
    for (size_t side = 0; side < SIDE_COUNT; side++)
        for (uint32_t item = 0; item < alignment->shapes[side].code_count; item++)
            most_hubs += is_indirect_jump(line_of(&alignment->shapes[side], item));
    graph_builder_init(builder, 0, count + most_hubs);
    for (uint32_t hub = count; hub < count + most_hubs; hub++)
        graph_mark(builder, hub, GRAPH_STOPS);
    for (uint32_t i = 0; i < count; i++) {
        bool continues = false;
        for (size_t side = 0; side < SIDE_COUNT; side++) {
            const Line *line =
                line_of(&alignment->shapes[side], alignment->steps.items[i].items[side]);
            continues |= !line || line_continues(line);
            if (!line || (line->flow != FLOW_BRANCH && line->flow != FLOW_JUMP)) continue;
            add_branches(graph, side, i);
            graph_mark(builder, i + 1, GRAPH_STARTS_BLOCK);
        }
        if (continues && i + 1 < count) continue;
        graph_mark(builder, i, GRAPH_STOPS);
        graph_mark(builder, i + 1, GRAPH_STARTS_BLOCK);
    }
    for (size_t side = 0; side < SIDE_COUNT && graph_has_mark(builder, count, GRAPH_IS_TARGET);
         side++)
        add_possible_targets(builder, alignment, side);
}

/* The fallback for a function that is too large to follow: each pair of instructions must use the
 * very same registers. */
static void require_same_registers(Alignment *alignment) {
    const Shape *shapes = alignment->shapes;
    for (size_t s = 0; s < alignment->code_steps; s++) {
        AlignmentStep *step = &alignment->steps.items[s];
        if (!step_is_paired(step) || step->reason) continue;
        const ShapeUse *before = shape_uses(&shapes[BEFORE], step->items[BEFORE]);
        const ShapeUse *after = shape_uses(&shapes[AFTER], step->items[AFTER]);
        uint32_t count = MIN(use_count(&shapes[BEFORE], step->items[BEFORE]),
                             use_count(&shapes[AFTER], step->items[AFTER]));
        for (uint32_t i = 0; i < count; i++)
            if (before[i].kind == USE_REGISTER && before[i].value != after[i].value)
                step->reason = "has other registers, in a function too large to follow";
    }
}

static bool check_graph(RegisterChecker *checker) {
    DataflowProblem problem = {.state_size = sizeof(Partners),
                               .context = checker,
                               .start = enter,
                               .transfer = run_block,
                               .join = meet};
    DataflowSolution solution;
    DataflowStatus status = dataflow_solve(checker->graph, &problem, &solution);
    checker->gives_reasons = true;
    for (uint32_t i = 0; status == DATAFLOW_SOLVED && i < checker->graph.end; i++)
        run_block(checker, i, dataflow_state(&solution, i));
    if (status == DATAFLOW_TOO_LARGE) require_same_registers(checker->alignment);
    dataflow_solution_deinit(&solution);
    return status != DATAFLOW_NO_MEMORY;
}

bool alignment_check_registers(Alignment *alignment, const Convention *convention) {
    if (alignment->code_steps == 0) return true;
    RegisterChecker checker = {alignment, .convention = convention};
    StepGraph steps = {.alignment = alignment};
    BlockArray blocks = {0};
    Arena arena = {0};
    describe_flow(&steps);
    bool checked =
        graph_build(&steps.builder, &blocks, &arena, &checker.graph) && check_graph(&checker);
    graph_builder_deinit(&steps.builder);
    map_deinit(&steps.hubs);
    array_deinit(&blocks);
    arena_deinit(&arena);
    return checked;
}
