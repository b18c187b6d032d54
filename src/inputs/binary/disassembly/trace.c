/* Follows a function's flow of control, with what is known of its registers, to find the addresses
 * that it puts together and the tables that it jumps through.
 *
 * Each block is run once, with the state of one path to it. That is enough, because a compiler uses
 * a part of an address only where every path has set it alike. A table that is found adds edges to
 * the graph, so the function is then traced again. */
#include "inputs/binary/disassembly/value.h"

#include "analysis/dataflow.h"
#include "base/hash.h"

/* Each trace finds the switches that are nested one deeper. */
#define MAX_TRACES 8

enum { REGISTER_LOST = REGISTER_PUSHED - 1 };

/* What a conditional branch shows of a register: that it is below `limit`. */
typedef struct {
    Register bounded;
    uint32_t limit;
    bool holds_if_taken;
} Bound;

typedef struct {
    State state;
    /* How many times the path went from a call into a block that is also branched to. Such a call
     * may never return, so the path with the fewest is the likeliest to be real. */
    uint32_t doubts;
} TracedPath;

typedef struct {
    Disassembly *disassembly;
    const GraphBuilder *builder;
    Graph graph;
    bool *has_run; /* for each block */
    /* These are about the end of the block that ran last. */
    Bound bound;
    bool ends_in_call;
} AddressTracer;

static Bound bound_of(const Computation *computation, const State *state) {
    static const Condition mirrored[] = {[WHEN_ABOVE] = WHEN_BELOW,
                                         [WHEN_AT_LEAST] = WHEN_AT_MOST,
                                         [WHEN_AT_MOST] = WHEN_AT_LEAST,
                                         [WHEN_BELOW] = WHEN_ABOVE};
    Condition condition = computation->condition;
    Bound bound = {state->compared, .limit = state->compared_to};
    if (computation->compared[0]) {
        Value left = state_get(state, computation->compared[0]),
              right = state_get(state, computation->compared[1]);
        bool is_mirrored = left.kind == VALUE_NUMBER;
        Value number = is_mirrored ? left : right;
        if (number.kind != VALUE_NUMBER || number.number >= MAX_LIMIT) return (Bound){0};
        bound = (Bound){computation->compared[is_mirrored], .limit = (uint32_t)number.number};
        if (is_mirrored) condition = mirrored[condition];
    }
    if (condition == WHEN_OTHER) return (Bound){0};
    bound.limit += condition == WHEN_ABOVE || condition == WHEN_AT_MOST;
    bound.holds_if_taken = condition == WHEN_AT_MOST || condition == WHEN_BELOW;
    return bound;
}

static void impose(State *state, Bound bound) {
    if (!bound.bounded) return;
    if (bound.bounded != REGISTER_LOST)
        state_set(state, bound.bounded, (Value){.limit = bound.limit});
    state->last_limit = state->guard = bound.limit;
}

/* The most entries that a jump table can have, or 0 for no limit. The index's own limit may hold
 * only on the traced path, while the jump's guard checked a copy of it, so the larger is taken.
 * Failing that, entries under 4 bytes get the last limit seen, however doubtful, since almost any
 * byte would pass for one. */
static uint32_t most_entries(Value entry, const State *state) {
    if (entry.limit) return MAX(entry.limit, state->guard);
    return entry.size >= 4 ? 0 : state->last_limit;
}

static void note_destination(Disassembly *disassembly, CodeItem *item, const State *state) {
    Value to = evaluate_item(disassembly, item, state);
    if (item->facts.flow == FLOW_CALL) return;
    if (to.kind == VALUE_ADDRESS && !to.is_indexed)
        item->destination = disassembly_item_at(disassembly, to.number);
    if (to.kind != VALUE_LOADED || !to.is_indexed) return;
    JumpTable table = {to.table, to.number, .entry_size = to.size, .shift = to.shift,
                       .is_signed = to.is_signed};
    disassembly_add_table(disassembly, item, table, most_entries(to, state));
}

/* The spill at a place on the stack, or else a free one, or NULL. */
static Spill *find_spill(State *state, Register base, int64_t offset) {
    Spill *spill = NULL;
    for (Spill *other = state->spills; other < state->spills + MAX_SPILLS; other++)
        if (other->base ? other->base == base && other->offset == offset : !spill) spill = other;
    return spill;
}

/* Keeps the values that go to the stack, and gives them back in `results` when they are loaded. An
 * instruction may move two. */
static void follow_spills(const Image *image, const CodeItem *item, State *state,
                          Value results[2]) {
    const Computation *computation = &item->computation;
    uint16_t traits = item->facts.traits;
    bool is_from_top = traits & (TRAIT_STACK_LOAD | TRAIT_STACK_STORE);
    uint64_t place =
        (uint64_t)computation->offset - (is_from_top ? (uint64_t)state->stack_size : 0);
    state->stack_size += computation->stack_growth;
    if (!computation->size || computation->index || computation->stack_growth ||
        !(is_from_top || traits & (TRAIT_FRAME_LOAD | TRAIT_FRAME_STORE)))
        return;
    for (size_t i = 0; i < (computation->second ? 2 : 1); i++, place += computation->size / 2) {
        Spill *spill = find_spill(state, computation->base, (int64_t)place);
        if (spill && traits & (TRAIT_STACK_STORE | TRAIT_FRAME_STORE)) {
            Value value = state_get(state, i ? computation->second : computation->stored);
            bool is_base =
                value.kind == VALUE_ADDRESS && image->base && value.number == image->base;
            *spill = (Spill){value.kind == VALUE_PART || is_base ? computation->base : NO_REGISTER,
                             (int64_t)place, value};
        } else if (spill && spill->base && computation->action == ACTION_LOAD) {
            results[i] = computation->plus ? value_add_origin(state_get(state, computation->plus),
                                                              0, spill->value)
                                           : spill->value;
        }
    }
}

/* After a call, forgets the registers that carry its result. The others keep their values: a
 * compiler that knows the callee may rely on them. */
static void forget_results(const Convention *convention, State *state) {
    for (size_t i = 0; i < MAX_KNOWN_REGISTERS; i++)
        if (state->registers[i] < FAMILY_LIMIT &&
            convention->duties[state->registers[i]] & DUTY_RESULT)
            state->registers[i] = NO_REGISTER;
}

static void write_results(const Disassembly *disassembly, const CodeItem *item, Value result,
                          State *state) {
    const Computation *computation = &item->computation;
    Value results[2] = {result};
    follow_spills(disassembly->image, item, state, results);
    if (item->addressing.gets_pc) {
        state_set(state, item->addressing.gets_pc,
                  (Value){VALUE_PART, FORM_FROM_PC, .number = item->addressing.pc});
        return;
    }
    if (item->facts.flow == FLOW_CALL)
        forget_results(&disassembly->disassembler->convention, state);
    /* A register that is overwritten after it was compared may live on in a copy. */
    if (computation->to && computation->to == state->compared) state->compared = REGISTER_LOST;
    for (size_t i = 0; i < MAX_WRITTEN && item->addressing.written[i]; i++) {
        state_set(state, item->addressing.written[i], (Value){0});
        if (item->addressing.written[i] == state->compared) state->compared = REGISTER_LOST;
    }
    if (computation->to != REGISTER_PC) state_set(state, computation->to, results[0]);
    if (results[1].kind) state_set(state, computation->second, results[1]);
    if (computation->action == ACTION_COMPARE && !computation->index &&
        (uint64_t)computation->offset < MAX_LIMIT) {
        state->compared = computation->base;
        state->compared_to = (uint32_t)computation->offset;
    }
}

static void execute(AddressTracer *tracer, CodeItem *item, State *state) {
    Disassembly *disassembly = tracer->disassembly;
    Bound bound = bound_of(&item->computation, state);
    tracer->bound = item->facts.flow == FLOW_NEXT ? (Bound){0} : bound;
    if (item->computation.condition) state->compared = NO_REGISTER;
    if (item->computation.action == ACTION_MASK) state->guard = 0;
    if (state_get(state, item->addressing.made_odd).kind == VALUE_LOADED) return;
    BlockCopy copy = find_block_copy(disassembly, item, state);
    Value result = {0};
    if (item->computation.to != REGISTER_PC) {
        result = evaluate_item(disassembly, item, state);
    } else if (bound.holds_if_taken && item->facts.traits & TRAIT_INDIRECT) {
        State taken = *state;
        impose(&taken, bound);
        note_destination(disassembly, item, &taken);
    } else {
        note_destination(disassembly, item, state);
    }
    write_results(disassembly, item, result, state);
    if (!copy.source) return;
    disassembly->arena.failed |= !array_push(&disassembly->copies, copy);
    follow_block_copy(disassembly, copy, state);
}

static void start_path(void *context, uint32_t block, void *path) {
    (void)block;
    const AddressTracer *tracer = context;
    const Image *image = tracer->disassembly->image;
    if (image->base && image->file->machine == MACHINE_RISCV)
        state_set(&((TracedPath *)path)->state, tracer->disassembly->disassembler->base_register,
                  (Value){VALUE_PART, FORM_FROM_BASE, .number = image->base});
}

static void run_block(void *context, uint32_t index, void *path) {
    AddressTracer *tracer = context;
    const Block *block = &tracer->graph.blocks[index];
    tracer->has_run[index] = true;
    tracer->ends_in_call = false;
    for (uint32_t i = block->first_line; i < block_end(block); i++) {
        CodeItem *item = &tracer->disassembly->items.items[i];
        if (item->kind != CODE_ITEM_DATA) execute(tracer, item, &((TracedPath *)path)->state);
        if (!(item->facts.traits & TRAIT_PADDING))
            tracer->ends_in_call = item->facts.flow == FLOW_CALL;
    }
    tracer->ends_in_call &= graph_has_mark(tracer->builder, block_end(block), GRAPH_IS_TARGET);
}

static void follow_edge(void *context, uint32_t block, Edge edge, void *state) {
    (void)block;
    const AddressTracer *tracer = context;
    TracedPath *path = state;
    path->state.guard = 0;
    if (tracer->bound.holds_if_taken == (edge.kind != STRATA_EDGE_FALL_THROUGH))
        impose(&path->state, tracer->bound);
    path->doubts += tracer->ends_in_call && edge.kind != STRATA_EDGE_UNWIND;
}

static uint32_t doubts_of(const void *path) {
    return ((const TracedPath *)path)->doubts;
}

static bool keep_likelier_path(void *context, uint32_t block, void *into, const void *from) {
    (void)context, (void)block;
    if (doubts_of(from) >= doubts_of(into)) return false;
    memcpy(into, from, sizeof(TracedPath));
    return true;
}

/* Says what is known so far of the flow of control. Since one path to a block is enough, a table's
 * cases are tied only to the first jump through it. */
static void describe_flow(const Disassembly *disassembly, GraphBuilder *builder) {
    const CodeItem *items = disassembly->items.items;
    uint32_t count = (uint32_t)disassembly->items.count;
    graph_builder_init(builder, 0, count);
    for (uint32_t i = 0; i < count; i++) {
        const CodeItem *item = &items[i];
        bool is_cut_off =
            i + 1 < count && (item[1].address != item->address + item->size ||
                              (item[1].kind == CODE_ITEM_DATA) != (item->kind == CODE_ITEM_DATA));
        if (is_cut_off || !instruction_falls_through(&item->facts))
            graph_mark(builder, i, GRAPH_STOPS);
        if (is_cut_off || item->facts.flow > FLOW_CALL)
            graph_mark(builder, i + 1, GRAPH_STARTS_BLOCK);
        if (item->landing_pad) {
            graph_mark(builder, i + 1, GRAPH_STARTS_BLOCK);
            graph_add_branch(builder,
                             (Branch){i, disassembly_item_number(disassembly, item->landing_pad),
                                      STRATA_EDGE_UNWIND});
        }
        if (item->destination)
            graph_add_branch(builder,
                             (Branch){i, disassembly_item_number(disassembly, item->destination),
                                      STRATA_EDGE_TAKEN});
    }
    for (size_t t = 0; t < disassembly->tables.count; t++) {
        const JumpTable *table = &disassembly->tables.items[t];
        for (uint32_t i = 0; i < table->case_count; i++)
            graph_add_branch(builder,
                             (Branch){table->first_jump, table->cases[i], STRATA_EDGE_CASE});
    }
}

static void trace_graph(AddressTracer *tracer) {
    DataflowProblem problem = {.runs_blocks_once = true,
                               .state_size = sizeof(TracedPath),
                               .context = tracer,
                               .start = start_path,
                               .transfer = run_block,
                               .join = keep_likelier_path,
                               .follow = follow_edge,
                               .rank = doubts_of};
    DataflowSolution solution;
    DataflowStatus status = dataflow_solve(tracer->graph, &problem, &solution);
    dataflow_solution_deinit(&solution);
    tracer->disassembly->arena.failed |= status == DATAFLOW_NO_MEMORY;
    /* If the function is too large to follow along its paths, each block is traced alone. */
    for (uint32_t i = 0; status == DATAFLOW_TOO_LARGE && i < tracer->graph.end; i++) {
        TracedPath path = {0};
        start_path(tracer, i, &path);
        if (!tracer->has_run[i]) run_block(tracer, i, &path);
    }
}

static bool is_worth_keeping(const Reference *reference) {
    return reference_is_set(reference) || reference->is_relocated || reference->is_base;
}

static void list_referring(Disassembly *disassembly) {
    disassembly->referring.count = 0;
    for (size_t i = 0; i < disassembly->items.count; i++) {
        CodeItem *item = &disassembly->items.items[i];
        if (is_worth_keeping(&item->reference) || is_worth_keeping(&item->immediate) ||
            item->computation.action == ACTION_PART)
            disassembly->arena.failed |= !array_push(&disassembly->referring, item);
    }
}

static void trace_once(Disassembly *disassembly, const GraphBuilder *builder) {
    AddressTracer tracer = {disassembly, .builder = builder};
    BlockArray blocks = {0};
    if (graph_build(builder, &blocks, &disassembly->arena, &tracer.graph))
        tracer.has_run = arena_new(&disassembly->arena, bool, blocks.count);
    if (tracer.has_run) trace_graph(&tracer);
    else disassembly->arena.failed = true;
    array_deinit(&blocks);
    list_referring(disassembly);
    disassembly_finish_tables(disassembly);
}

typedef ARRAY(const CodeItem *) IndirectJumps;

/* Gives each direct jump its destination, and lists the others. */
static void find_direct_jumps(Disassembly *disassembly, IndirectJumps *indirect) {
    static const State nothing_known;
    for (size_t i = 0; i < disassembly->items.count; i++) {
        CodeItem *item = &disassembly->items.items[i];
        if (item->computation.to != REGISTER_PC || item->facts.flow == FLOW_CALL) continue;
        if (item->facts.traits & TRAIT_INDIRECT)
            disassembly->arena.failed |= !array_push(indirect, item);
        else note_destination(disassembly, item, &nothing_known);
    }
}

/* How many edges tracing has added to the graph. */
static size_t count_found_edges(const Disassembly *disassembly, const IndirectJumps *indirect) {
    size_t count = 0;
    for (size_t i = 0; i < indirect->count; i++) count += indirect->items[i]->destination != NULL;
    for (size_t i = 0; i < disassembly->tables.count; i++)
        count += disassembly->tables.items[i].case_count;
    return count;
}

/* The few references that are known before any trace: from relocations, and of direct jumps. */
typedef struct {
    Reference *place;
    Reference reference;
} SavedReference;

typedef ARRAY(SavedReference) SavedReferences;

static void save_references(Disassembly *disassembly, SavedReferences *saved) {
    list_referring(disassembly);
    for (size_t i = 0; i < 2 * disassembly->referring.count; i++) {
        Reference *reference = disassembly_reference(disassembly, i);
        if (is_worth_keeping(reference))
            disassembly->arena.failed |=
                !array_push(saved, (SavedReference){reference, *reference});
    }
}

static void forget_trace(Disassembly *disassembly, const SavedReferences *saved) {
    for (size_t i = 0; i < disassembly->items.count; i++) {
        CodeItem *item = &disassembly->items.items[i];
        item->reference = item->immediate = (Reference){0};
        item->anchor = item->table = 0;
    }
    for (size_t i = 0; i < saved->count; i++) *saved->items[i].place = saved->items[i].reference;
    disassembly->tables.count = disassembly->copies.count = 0;
    map_clear(&disassembly->table_numbers);
}

void disassembly_gather_addresses(Disassembly *disassembly, bool only_taken, Addresses *addresses) {
    for (size_t i = 0; i < 2 * disassembly->referring.count; i++) {
        const Reference *reference = disassembly_reference(disassembly, i);
        if (reference->has_address && !(only_taken && reference->size))
            disassembly->arena.failed |= !array_push(addresses, reference->address);
    }
    addresses_sort(addresses);
}

/* Where paths meet, only the first path's high part of an address was paired with the low part. The
 * other paths' high parts have the same value, so they get the same name. */
static void share_high_parts(Disassembly *disassembly) {
    Map named = {0};
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < disassembly->referring.count; i++) {
            CodeItem *item = disassembly->referring.items[i];
            const Computation *computation = &item->computation;
            if (computation->action != ACTION_PART || computation->form == FORM_LOW) continue;
            uint64_t value =
                (uint64_t)computation->offset + (computation->base ? item->addressing.pc : 0);
            MapValue *twin = map_insert(&named, hash_combine(value, computation->to), NULL);
            if (!twin) disassembly->arena.failed = true;
            else if (item->reference.has_address) twin->pointer = item;
            else if (twin->pointer && computation->base)
                item->reference = ((CodeItem *)twin->pointer)->reference;
        }
    }
    map_deinit(&named);
}

void disassembly_trace(Disassembly *disassembly) {
    if (disassembly->items.count == 0) return;
    SavedReferences saved = {0};
    IndirectJumps indirect = {0};
    find_direct_jumps(disassembly, &indirect);
    int most_traces = indirect.count ? MAX_TRACES : 1;
    if (most_traces > 1) save_references(disassembly, &saved);
    GraphBuilder builder;
    describe_flow(disassembly, &builder);
    trace_once(disassembly, &builder);
    size_t known_edges = 0;
    for (int traces = 1; traces < most_traces && !disassembly->arena.failed; traces++) {
        size_t found_edges = count_found_edges(disassembly, &indirect);
        if (found_edges == known_edges) break;
        known_edges = found_edges;
        graph_builder_deinit(&builder);
        describe_flow(disassembly, &builder);
        forget_trace(disassembly, &saved);
        trace_once(disassembly, &builder);
    }
    graph_builder_deinit(&builder);
    array_deinit(&saved);
    array_deinit(&indirect);
    if (!disassembly->image->file->is_relocatable) share_high_parts(disassembly);
}
