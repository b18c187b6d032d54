/* Runs a loop's instructions once, on symbols in place of numbers. */
#include "analysis/iteration/iteration.h"

#include "analysis/graph.h"
#include "analysis/iteration/mnemonics.h"
#include "analysis/summary.h"
#include "base/hash.h"
#include "base/map.h"
#include "isa/decode/computation.h"

/* Each block has a copy of the registers, and some questions compare every pair of accesses. */
#define MAX_BLOCKS 512
#define MAX_INSTRUCTIONS 4000

typedef struct {
    NodeSum values[HOLDER_COUNT];
    uint32_t flags;   /* the node that last set them, or STRATA_NONE */
    uint32_t waiting; /* edges into the block that have yet to be followed */
    bool is_reached;
    bool has_called; /* on some way here */
} HolderFile;

typedef struct {
    Iteration *iteration;
    Convention convention;
    Map symbols; /* to nodes */
    Map places;  /* from a block's number to its index in `files` */
    ARRAY(uint32_t) ready;
    HolderFile *files; /* on entering each block, and then on going round */
    size_t block_count;
    NodeSum slots[MOST_SLOTS]; /* their addresses */
    size_t slot_count;
    bool has_frame;
    bool failed;
} LoopRunner;

/* Node 0, which is no register, stands in when memory runs out. */
static uint32_t add_node(LoopRunner *runner, NodeKind kind, uint32_t line) {
    Iteration *iteration = runner->iteration;
    IterationNode node = {kind, line, .first_input = (uint32_t)iteration->inputs.count};
    runner->failed |= !array_push(&iteration->nodes, node);
    return runner->failed ? 0 : (uint32_t)iteration->nodes.count - 1;
}

/* To the newest node. */
static void add_inputs(LoopRunner *runner, const NodeSum *sum) {
    Iteration *iteration = runner->iteration;
    for (uint32_t i = 0; i < sum->count && !runner->failed; i++) {
        runner->failed |= !array_push(&iteration->inputs, sum->terms[i]);
        array_last(&iteration->nodes)->input_count += !runner->failed;
    }
}

static NodeSum value_of(const HolderFile *file, Register family) {
    return family && family < FAMILY_LIMIT ? file->values[family] : (NodeSum){0};
}

static NodeSum value_of_symbol(LoopRunner *runner, Str symbol) {
    bool is_new = false;
    MapValue *slot = symbol.size ? map_insert(&runner->symbols, hash_str(symbol), &is_new) : NULL;
    if (is_new) slot->number = add_node(runner, NODE_ENTRY, STRATA_NONE);
    runner->failed |= symbol.size && !slot;
    return slot ? sum_of_node((uint32_t)slot->number) : (NodeSum){0};
}

/* `left + right * factor`, in a node of its own if it has too many terms. */
static NodeSum combine(LoopRunner *runner, NodeSum left, NodeSum right, int64_t factor,
                       uint32_t line) {
    NodeSum sum = left, scaled = {0};
    if (sum_add(&sum, &right, factor)) return sum;
    sum_add(&scaled, &right, factor);
    uint32_t node = add_node(runner, NODE_ADD, line);
    add_inputs(runner, &left);
    add_inputs(runner, &scaled);
    return sum_of_node(node);
}

/* One instruction on its way through the runner. */
typedef struct {
    uint32_t line;
    DecodedInstruction decoded;
    Computation computation;
    bool loads;
    NodeSum loaded, second_loaded;
    bool reloads_pair;
    uint32_t result; /* a node */
} RunningInstruction;

static int64_t power_of_two(unsigned shift) {
    return (int64_t)((uint64_t)1 << (shift & 63));
}

/* What a Computation calls "the sum". */
static NodeSum address_of(LoopRunner *runner, const HolderFile *file,
                          const RunningInstruction *running) {
    const Computation *computation = &running->computation;
    NodeSum sum = value_of(file, computation->base);
    if (computation->index == REGISTER_UNKNOWN) {
        uint32_t node = add_node(runner, NODE_OTHER, running->line);
        for (size_t i = 0; i < running->decoded.use_count; i++) {
            NodeSum value = value_of(file, running->decoded.uses[i].family);
            if (running->decoded.uses[i].operand == computation->operand)
                add_inputs(runner, &value);
        }
        add_inputs(runner, &sum);
        return sum_of_node(node);
    }
    int64_t scale = power_of_two(computation->shift);
    if (computation->action == ACTION_DIFFERENCE) scale = multiply_add(0, scale, -1);
    sum = combine(runner, sum, value_of(file, computation->index), scale, running->line);
    sum = combine(runner, sum, value_of_symbol(runner, computation->symbol), 1, running->line);
    sum.offset = multiply_add(sum.offset, computation->offset, 1);
    return sum;
}

/* Gives the newest node what is read from the operand `only`, or from all but `except`. */
static void add_operands(LoopRunner *runner, const HolderFile *file,
                         const RunningInstruction *running, unsigned only, unsigned except) {
    const DecodedInstruction *decoded = &running->decoded;
    const Operand *memory = decoded_memory(decoded);
    unsigned in_memory = memory ? (unsigned)(memory - decoded->operands) : MOST_OPERANDS;
    for (size_t i = 0; i <= decoded->use_count; i++) {
        const RegisterUse *use = i < decoded->use_count ? &decoded->uses[i] : NULL;
        unsigned operand = use ? use->operand : in_memory;
        if (only != NO_OPERAND ? operand != only : except != NO_OPERAND && operand == except)
            continue;
        if (use ? !(use->access & ACCESS_READ) || (memory && operand == in_memory && memory->access)
                : !running->loads)
            continue;
        NodeSum value = use ? value_of(file, use->family) : running->loaded;
        add_inputs(runner, &value);
    }
}

static uint32_t add_result(LoopRunner *runner, const HolderFile *file,
                           const RunningInstruction *running) {
    const Line *line = &runner->iteration->listing->lines.items[running->line];
    unsigned addend = fused_addend(line, &running->decoded);
    NodeKind kind =
        addend == NO_OPERAND ? node_kind_of(line, running->decoded.mnemonic) : NODE_FLOAT_MULTIPLY;
    uint32_t node = add_node(runner, kind, running->line);
    add_operands(runner, file, running, NO_OPERAND, addend);
    if (file->flags != STRATA_NONE && instruction_reads_flags(running->decoded.mnemonic))
        add_inputs(runner, &(NodeSum){{{file->flags, 1}}, .count = 1});
    if (addend == NO_OPERAND) return node;
    NodeSum product = sum_of_node(node);
    node = add_node(runner, NODE_FLOAT_ADD, running->line);
    add_inputs(runner, &product);
    add_operands(runner, file, running, addend, NO_OPERAND);
    return node;
}

/* False if the instruction gives `to` a value that is no sum. */
static bool compute_sum(LoopRunner *runner, const HolderFile *file,
                        const RunningInstruction *running, NodeSum *sum) {
    const Computation *computation = &running->computation;
    NodeSum base = value_of(file, computation->base), plus = value_of(file, computation->plus);
    uint32_t line = running->line;
    switch (computation->is_conditional ? ACTION_NONE : computation->action) {
    case ACTION_COPY: *sum = base; return computation->size >= 4;
    case ACTION_NUMBER: *sum = (NodeSum){.offset = computation->offset}; return true;
    case ACTION_SUM:
    case ACTION_DIFFERENCE: *sum = address_of(runner, file, running); return true;
    case ACTION_SCALE:
        *sum = combine(runner, (NodeSum){0}, base, power_of_two(computation->shift), line);
        return !computation->shifts_right;
    case ACTION_PRODUCT:
        *sum = combine(runner, plus, base, computation->offset, line);
        return !computation->index;
    case ACTION_LOAD: *sum = combine(runner, plus, running->loaded, 1, line); return running->loads;
    default: return false;
    }
}

/* Whether a call is to a function that the compiler may have seen the code of. */
static bool is_defined_here(const Listing *listing, uint32_t line) {
    const Line *call = &listing->lines.items[line];
    return call->callee != STRATA_NONE && !str_contains(listing_text(listing, call), "@");
}

static void write_registers(LoopRunner *runner, HolderFile *file,
                            const RunningInstruction *running) {
    const Computation *computation = &running->computation;
    const DecodedInstruction *decoded = &running->decoded;
    Iteration *iteration = runner->iteration;
    NodeSum sum, base = value_of(file, computation->base);
    bool is_sum = compute_sum(runner, file, running, &sum);
    base.offset = multiply_add(base.offset, computation->base_change, 1);
    for (const RegisterUse *use = decoded->uses; use < decoded->uses + decoded->use_count; use++) {
        if (!(use->access & ACCESS_WRITE) || use->family >= FAMILY_LIMIT) continue;
        file->values[use->family] = is_sum && use->family == computation->to ? sum
                                    : running->reloads_pair && use->family == computation->second
                                        ? running->second_loaded
                                    : computation->base_change && use->family == computation->base
                                        ? base
                                        : sum_of_node(running->result);
        iteration->last_writers[use->family] = running->line;
    }
    if (!(iteration->listing->lines.items[running->line].flags & LINE_CALLS)) return;
    file->has_called = true;
    /* gcc keeps values in scratch registers that it knows the callee to leave alone. So one that
     * has not been given anything else since the iteration began is taken to be kept. */
    for (uint32_t i = 0; i < FAMILY_LIMIT; i++)
        if (runner->convention.duties[i] & DUTY_RESULT &&
            (file->values[i].count != 1 || file->values[i].terms[0].node != i ||
             !is_defined_here(iteration->listing, running->line)))
            file->values[i] = sum_of_node(running->result);
}

static bool is_on_stack(const LoopRunner *runner, const RunningInstruction *running) {
    const Line *line = &runner->iteration->listing->lines.items[running->line];
    unsigned traits = TRAIT_STACK_LOAD | TRAIT_STACK_STORE;
    if (runner->has_frame) traits |= TRAIT_FRAME_LOAD | TRAIT_FRAME_STORE;
    return line->traits & traits && !running->computation.index;
}

/* The holder that stands for a place on the stack, or 0 if there are too many. */
static uint32_t find_slot(LoopRunner *runner, const NodeSum *address) {
    uint32_t i = 0;
    while (i < runner->slot_count && (runner->slots[i].offset != address->offset ||
                                      !sums_have_same_terms(&runner->slots[i], address)))
        i++;
    if (i == MOST_SLOTS) return 0;
    if (i == runner->slot_count) runner->slots[runner->slot_count++] = *address;
    return FAMILY_LIMIT + i;
}

/* The second of two registers that are spilled or reloaded together. */
static void run_pair(LoopRunner *runner, HolderFile *file, RunningInstruction *running,
                     IterationAccess access) {
    access.address.offset = multiply_add(access.address.offset, access.size / 2, 1);
    uint32_t slot = find_slot(runner, &access.address);
    if (!slot) return;
    running->reloads_pair = running->loads;
    running->second_loaded = file->values[slot];
    if (running->loads) return;
    file->values[slot] = value_of(file, running->computation.second);
    runner->iteration->last_writers[slot] = running->line;
}

/* Runs an instruction that uses memory, as far as its result. */
static void run_access(LoopRunner *runner, HolderFile *file, RunningInstruction *running,
                       const Operand *memory) {
    const Computation *computation = &running->computation;
    IterationAccess access = {running->line, address_of(runner, file, running),
                              STRATA_NONE,   STRATA_NONE,
                              memory->size,  is_on_stack(runner, running)};
    uint32_t slot = access.is_on_stack ? find_slot(runner, &access.address) : 0;
    running->loads = memory->access & ACCESS_READ;
    if (running->loads && !slot) {
        access.load = add_node(runner, NODE_LOAD, running->line);
        add_inputs(runner, &access.address);
    }
    if (running->loads) running->loaded = slot ? file->values[slot] : sum_of_node(access.load);
    running->result = add_result(runner, file, running);
    if (memory->access & ACCESS_WRITE) access.result = running->result;
    runner->failed |= !array_push(&runner->iteration->accesses, access);
    if (slot && computation->second) run_pair(runner, file, running, access);
    if (!slot || access.result == STRATA_NONE) return;
    file->values[slot] = computation->action == ACTION_STORE
                             ? value_of(file, computation->stored)
                             : sum_of_node(add_node(runner, NODE_UNTOLD, running->line));
    runner->iteration->last_writers[slot] = running->line;
}

static void run_instruction(LoopRunner *runner, HolderFile *file, uint32_t index) {
    Iteration *iteration = runner->iteration;
    const Listing *listing = iteration->listing;
    const Line *line = &listing->lines.items[index];
    RunningInstruction running = {.line = index};
    listing_decode(listing, line, &runner->convention, &running.decoded);
    instruction_compute(&running.decoded, &running.computation);
    /* The stack pointer is the same after a call, whatever the instruction does to it. */
    if (line->flags & LINE_CALLS) running.decoded.use_count = running.decoded.operand_count = 0;
    const Operand *memory = decoded_memory(&running.decoded);
    if (memory && memory->access) run_access(runner, file, &running, memory);
    else running.result = add_result(runner, file, &running);
    write_registers(runner, file, &running);
    /* Some branches test registers themselves. */
    if (instruction_sets_flags(listing->syntax, line, running.decoded.mnemonic) ||
        (line->target != STRATA_NONE && running.decoded.use_count))
        file->flags = running.result;
}

static bool is_as_on_entry(const NodeSum *value) {
    return value->count == 1 && value->terms[0].node < HOLDER_COUNT &&
           value->terms[0].factor == 1 && !value->offset;
}

/* Whether one path leaves a register alone, and the other reloads it after a call from a slot that
 * was filled before the iteration. Both then have the same value. */
static bool is_restored(const HolderFile *kept, const HolderFile *reloaded, size_t holder) {
    const NodeSum *own = &kept->values[holder], *slot = &reloaded->values[holder];
    return holder < FAMILY_LIMIT && reloaded->has_called && is_as_on_entry(own) &&
           own->terms[0].node == holder && is_as_on_entry(slot) &&
           slot->terms[0].node >= FAMILY_LIMIT;
}

static void merge(LoopRunner *runner, HolderFile *into, const HolderFile *from) {
    for (size_t i = 0; i < HOLDER_COUNT; i++) {
        NodeSum *value = &into->values[i];
        const NodeSum *other = &from->values[i];
        if (!into->is_reached || is_restored(from, into, i)) *value = *other;
        if (is_restored(into, from, i)) continue;
        if (sums_have_same_terms(value, other) && value->offset == other->offset) continue;
        uint32_t node = add_node(runner, NODE_CHOICE, STRATA_NONE);
        add_inputs(runner, value);
        add_inputs(runner, other);
        *value = sum_of_node(node);
    }
    into->flags = !into->is_reached || into->flags == from->flags ? from->flags : STRATA_NONE;
    into->has_called |= from->has_called;
    into->is_reached = true;
}

/* Where an edge to a block arrives, or NULL if it leaves the loop. */
static HolderFile *arrival(const LoopRunner *runner, uint32_t block, uint32_t header) {
    const MapValue *place = map_find(&runner->places, block);
    return !place ? NULL : &runner->files[block == header ? runner->block_count : place->number];
}

static void run_block(LoopRunner *runner, uint32_t index, uint32_t header) {
    Iteration *iteration = runner->iteration;
    const Block *block = &iteration->listing->blocks.items[index];
    HolderFile *file = arrival(runner, index, STRATA_NONE);
    if (!file) return;
    uint32_t last = block->first_line, staying = 0;
    for (uint32_t i = block->first_line; i < block_end(block) && !runner->failed; i++)
        if (line_is_counted(&iteration->listing->lines.items[i]))
            run_instruction(runner, file, last = i);
    for (uint32_t i = 0; i < block->successor_count; i++) {
        uint32_t to = block->successors[i].block;
        HolderFile *next = arrival(runner, to, header);
        if (!next) {
            IterationExit exit = {last, file->flags, to};
            runner->failed |= !array_push(&iteration->exits, exit);
            continue;
        }
        iteration->has_branches |= ++staying > 1;
        merge(runner, next, file);
        if (--next->waiting == 0 && to != header) runner->failed |= !array_push(&runner->ready, to);
    }
}

/* False if the loop is too large. */
static bool number_blocks(LoopRunner *runner) {
    const Listing *listing = runner->iteration->listing;
    size_t lines = 0;
    for (uint32_t i = 0; i < listing->blocks.count && !runner->failed; i++) {
        if (listing->blocks.items[i].loop != runner->iteration->loop) continue;
        MapValue *place = map_insert(&runner->places, i, NULL);
        if (place) place->number = runner->block_count++;
        runner->failed |= !place;
        lines += listing->blocks.items[i].line_count;
    }
    return runner->block_count <= MAX_BLOCKS && lines <= MAX_INSTRUCTIONS;
}

static void count_edges(LoopRunner *runner, uint32_t header) {
    const BlockArray *blocks = &runner->iteration->listing->blocks;
    for (const Block *block = blocks->items; block < blocks->items + blocks->count; block++) {
        if (block->loop != runner->iteration->loop) continue;
        for (uint32_t i = 0; i < block->successor_count; i++) {
            HolderFile *next = arrival(runner, block->successors[i].block, header);
            if (next) next->waiting++;
        }
    }
}

/* Runs each block after all that lead to it. False if some cycle avoids the header. */
static bool run_blocks(LoopRunner *runner) {
    Iteration *iteration = runner->iteration;
    const Listing *listing = iteration->listing;
    uint32_t header = listing_block_at(listing, listing->loops.items[iteration->loop].header);
    const MapValue *first = map_find(&runner->places, header);
    if (!first) return false;
    count_edges(runner, header);
    HolderFile *entry = &runner->files[first->number];
    entry->flags = STRATA_NONE;
    for (uint32_t i = 0; i < HOLDER_COUNT; i++)
        entry->values[i] = sum_of_node(add_node(runner, NODE_ENTRY, STRATA_NONE));
    runner->failed |= !array_push(&runner->ready, header);
    for (size_t i = 0; i < runner->ready.count && !runner->failed; i++)
        run_block(runner, runner->ready.items[i], header);
    memcpy(iteration->ends, runner->files[runner->block_count].values, sizeof iteration->ends);
    return runner->ready.count == runner->block_count;
}

static bool is_in_frame(const Listing *listing, uint32_t loop) {
    for (size_t i = 0; i < listing->sections.count; i = listing_next_function(listing, i)) {
        FunctionExtent function = listing_function_extent(listing, i);
        if (extent_has_code_at(&function, listing->loops.items[loop].header))
            return function_has_frame_pointer(listing, &function);
    }
    return false;
}

bool iteration_init(Iteration *iteration, const Listing *listing, uint32_t loop) {
    *iteration = (Iteration){.listing = listing, .loop = loop};
    if (!syntax_has_registers(listing->syntax)) return true;
    LoopRunner runner = {iteration, .has_frame = is_in_frame(listing, loop)};
    runner.failed = !convention_init(&runner.convention, listing->syntax, listing->platform);
    if (number_blocks(&runner) && !runner.failed) {
        runner.files = calloc(runner.block_count + 1, sizeof *runner.files);
        runner.failed = !runner.files;
        iteration->is_followed = runner.files && run_blocks(&runner) && !runner.failed;
    }
    if (iteration->is_followed) iteration_find_variations(iteration);
    else iteration_deinit(iteration);
    free(runner.files);
    array_deinit(&runner.ready);
    map_deinit(&runner.places);
    map_deinit(&runner.symbols);
    convention_deinit(&runner.convention);
    return !runner.failed;
}

void iteration_deinit(Iteration *iteration) {
    array_deinit(&iteration->nodes);
    array_deinit(&iteration->inputs);
    array_deinit(&iteration->accesses);
    array_deinit(&iteration->exits);
}
