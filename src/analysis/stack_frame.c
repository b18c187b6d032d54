/* Follows constants and addresses on the stack through the registers. Constants matter because a
 * large frame's size does not fit in an instruction. Where paths meet, the deeper stack pointer
 * wins, so the result is never too small. */
#include "analysis/stack_frame.h"

#include "analysis/dataflow.h"
#include "isa/decode/computation.h"
#include "listing/decode.h"

/* A stack pointer that sinks each time that paths meet is in a loop that allocates. */
#define MAX_SINKINGS 16
#define RED_ZONE 128

typedef struct {
    enum { HOLDS_UNKNOWN, HOLDS_NUMBER, HOLDS_ADDRESS } kind;
    int32_t value; /* an address counts from the caller's stack pointer */
} FrameValue;

typedef struct {
    FrameValue registers[FAMILY_LIMIT];
    uint32_t sinkings;
} FrameRegisters;

typedef struct {
    const Listing *listing;
    Convention convention;
    Graph graph;
    bool may_use_red_zone;
    StackFrame *frame; /* NULL until the states are known */
} FrameWalk;

static FrameValue held_in(const FrameRegisters *state, Register family) {
    if (family == NO_REGISTER) return (FrameValue){HOLDS_NUMBER, 0};
    return family < FAMILY_LIMIT ? state->registers[family] : (FrameValue){0};
}

static FrameValue value_plus(FrameValue value, int64_t distance) {
    int32_t sum;
    bool is_known = value.kind && !__builtin_add_overflow(value.value, distance, &sum);
    return is_known ? (FrameValue){value.kind, sum} : (FrameValue){0};
}

/* `base + offset`, and then plus or minus the index if that is a constant. */
static FrameValue sum_of(const FrameRegisters *state, const Computation *computation) {
    FrameValue base = held_in(state, computation->base), index = held_in(state, computation->index);
    if (computation->symbol.size || computation->shift >= 32) return (FrameValue){0};
    if (index.kind == HOLDS_ADDRESS && base.kind == HOLDS_NUMBER && !computation->shift &&
        computation->action != ACTION_DIFFERENCE)
        return value_plus(value_plus(index, base.value), computation->offset);
    if (index.kind != HOLDS_NUMBER) return (FrameValue){0};
    int64_t scaled = index.value * ((int64_t)1 << computation->shift);
    return value_plus(value_plus(base, computation->offset),
                      computation->action == ACTION_DIFFERENCE ? -scaled : scaled);
}

/* How far down an instruction may round an address, which is a multiple of the word already. 0 if
 * it is no rounding. gcc rounds to 256 by clearing the low byte: `mov spl, 0`. */
static int64_t rounding_of(const FrameWalk *walk, const DecodedInstruction *decoded,
                           const Computation *computation) {
    unsigned word = walk->convention.platform->word_size;
    int64_t alignment = 0;
    if (computation->action == ACTION_MASK)
        alignment = word == 4 ? -(int64_t)(int32_t)computation->offset : -computation->offset;
    const Operand *to = &decoded->operands[0], *from = to + 1;
    if (decoded->operand_count == 2 && to->kind == OPERAND_REGISTER &&
        to->base == walk->convention.stack_pointer && to->size && to->size <= 2 &&
        (decoded->cancels || (from->kind == OPERAND_IMMEDIATE && from->number == 0)))
        alignment = 1 << 8 * to->size;
    return alignment > word ? alignment - word : 0;
}

static FrameValue result_of(const FrameRegisters *state, const Computation *computation) {
    FrameValue base = held_in(state, computation->base), old = held_in(state, computation->to);
    switch (computation->action) {
    case ACTION_COPY: return computation->size >= 4 ? base : (FrameValue){0};
    case ACTION_NUMBER: return value_plus((FrameValue){HOLDS_NUMBER, 0}, computation->offset);
    case ACTION_PART:
    case ACTION_SUM:
    case ACTION_DIFFERENCE: return sum_of(state, computation);
    case ACTION_UPPER_HALF:
        if (old.kind != HOLDS_NUMBER || computation->symbol.size) break;
        return (FrameValue){HOLDS_NUMBER,
                            (int32_t)((uint32_t)computation->offset << 16 | (old.value & 0xffff))};
    default: break;
    }
    return (FrameValue){0};
}

static void reach(StackFrame *frame, FrameValue address, uint32_t line) {
    if (address.kind != HOLDS_ADDRESS || -(int64_t)address.value <= (int64_t)frame->bytes) return;
    frame->bytes = (uint64_t)-(int64_t)address.value;
    if (frame->certainty != FRAME_DYNAMIC) frame->line = line;
}

static bool touches_memory(const Computation *computation) {
    return computation->action >= ACTION_LOAD && computation->action <= ACTION_ACCESS;
}

static void compute_line(const FrameWalk *walk, uint32_t index, DecodedInstruction *decoded,
                         Computation *computation) {
    listing_decode(walk->listing, &walk->listing->lines.items[index], &walk->convention, decoded);
    instruction_compute(decoded, computation);
}

/* Whether all that follows a line is popping and leaving. An epilogue may take the stack pointer
 * back from a register that was not followed. */
static bool is_in_epilogue(const FrameWalk *walk, const Block *block, uint32_t line) {
    DecodedInstruction decoded;
    Computation computation;
    for (uint32_t i = line + 1; i < block_end(block); i++) {
        if (!line_is_counted(&walk->listing->lines.items[i])) continue;
        compute_line(walk, i, &decoded, &computation);
        if (walk->listing->lines.items[i].flow == FLOW_CALL ||
            (touches_memory(&computation) && !decoded.is_branch && computation.stack_growth >= 0))
            return false;
    }
    return block->successor_count == 0;
}

/* A loop that probes a large frame, a page at a time, ends when the stack pointer is equal to the
 * address that it is compared with. */
static FrameValue probed_address(const FrameWalk *walk, const FrameRegisters *state,
                                 const Computation *computation) {
    bool is_compare = computation->action == ACTION_COMPARE;
    Register left = is_compare ? computation->base : computation->compared[0];
    Register right = is_compare ? computation->index : computation->compared[1];
    Register stack = walk->convention.stack_pointer;
    FrameValue other = held_in(state, left == stack ? right : left);
    return (left == stack || right == stack) && other.kind == HOLDS_ADDRESS ? other
                                                                            : (FrameValue){0};
}

static void step(const FrameWalk *walk, const Line *line, const DecodedInstruction *decoded,
                 const Computation *computation, FrameRegisters *state) {
    Register stack = walk->convention.stack_pointer;
    FrameValue top = state->registers[stack], result = result_of(state, computation);
    Register to = computation->to;
    int64_t rounding = rounding_of(walk, decoded, computation);
    if (rounding) {
        to = decoded->operands[0].base;
        FrameValue rounded =
            held_in(state, computation->action == ACTION_MASK ? computation->base : to);
        result = rounded.kind == HOLDS_ADDRESS ? value_plus(rounded, -rounding) : (FrameValue){0};
    }
    FrameValue probed = probed_address(walk, state, computation);
    for (size_t i = 0; i < decoded->use_count; i++)
        if (decoded->uses[i].access & ACCESS_WRITE && decoded->uses[i].family < FAMILY_LIMIT)
            state->registers[decoded->uses[i].family] = (FrameValue){0};
    for (unsigned family = 0; line->flow == FLOW_CALL && family < FAMILY_LIMIT; family++) {
        uint8_t duty = walk->convention.duties[family];
        if (duty && !(duty & DUTY_PRESERVED)) state->registers[family] = (FrameValue){0};
    }
    bool leaves = line->flow == FLOW_CALL || line->flow == FLOW_RETURN;
    if (leaves || (computation->is_conditional && computation->stack_growth < 0))
        state->registers[stack] = top;
    else if (computation->stack_growth)
        state->registers[stack] = value_plus(top, -(int64_t)computation->stack_growth);
    else if (probed.kind) state->registers[stack] = probed;
    else if (to && to < FAMILY_LIMIT && !computation->is_conditional) state->registers[to] = result;
}

static bool is_probe_loop(const FrameWalk *walk, const Block *block, const FrameRegisters *state) {
    const Loop *loop = strata_listing_loop(walk->listing, block->loop);
    if (!loop || loop->first_line != block->first_line || loop->last_line >= block_end(block))
        return false;
    DecodedInstruction decoded;
    Computation computation;
    for (uint32_t i = block->first_line; i < block_end(block); i++) {
        if (!line_is_counted(&walk->listing->lines.items[i])) continue;
        compute_line(walk, i, &decoded, &computation);
        if (probed_address(walk, state, &computation).kind) return true;
    }
    return false;
}

/* What an instruction of a leaf uses or points to just below the stack pointer, where x86-64 lets
 * it. Anything lower is the biased base of some array. */
static FrameValue red_zone_address(const FrameWalk *walk, const FrameRegisters *state,
                                   const Computation *computation) {
    FrameValue top = state->registers[walk->convention.stack_pointer];
    FrameValue address = value_plus(held_in(state, computation->base), computation->offset);
    bool is_use = touches_memory(computation) || computation->action == ACTION_SUM;
    return walk->may_use_red_zone && is_use && !computation->stack_growth &&
                   address.value >= (int64_t)top.value - RED_ZONE
               ? address
               : (FrameValue){0};
}

static void note_dynamic(StackFrame *frame, uint32_t line) {
    if (frame->certainty != FRAME_DYNAMIC) *frame = (StackFrame){FRAME_DYNAMIC, frame->bytes, line};
}

static void transfer(void *context, uint32_t index, void *data) {
    const FrameWalk *walk = context;
    const Block *block = &walk->graph.blocks[index];
    FrameRegisters *state = data;
    const FrameValue *top = &state->registers[walk->convention.stack_pointer];
    /* A probe loop starts from its own result, so it would seem to go a page too far. */
    StackFrame *frame = walk->frame && !is_probe_loop(walk, block, state) ? walk->frame : NULL;
    DecodedInstruction decoded;
    Computation computation;
    for (uint32_t i = block->first_line; i < block_end(block); i++) {
        const Line *line = &walk->listing->lines.items[i];
        if (!line_is_counted(line)) continue;
        compute_line(walk, i, &decoded, &computation);
        FrameValue before = *top;
        if (frame) reach(frame, red_zone_address(walk, state, &computation), i);
        step(walk, line, &decoded, &computation, state);
        if (!frame) continue;
        reach(frame, *top, i);
        bool is_lost = before.kind == HOLDS_ADDRESS && top->kind != HOLDS_ADDRESS;
        bool has_sunk = !is_lost && top->value < before.value;
        if (is_lost ? !is_in_epilogue(walk, block, i) : has_sunk && state->sinkings > MAX_SINKINGS)
            note_dynamic(frame, i);
        if (has_sunk && frame->certainty == FRAME_EXACT &&
            rounding_of(walk, &decoded, &computation))
            frame->certainty = FRAME_REALIGNED;
    }
}

/* An exception's handler is taken to start with no frame: it can only add to the function's own. */
static void start(void *context, uint32_t block, void *state) {
    const FrameWalk *walk = context;
    bool has_return_address = block == walk->graph.first && syntax_is_x86(walk->listing->syntax);
    ((FrameRegisters *)state)->registers[walk->convention.stack_pointer] =
        (FrameValue){HOLDS_ADDRESS, has_return_address ? -walk->convention.platform->word_size : 0};
}

static bool join(void *context, uint32_t block, void *into, const void *from) {
    (void)block;
    const FrameWalk *walk = context;
    FrameRegisters *ours = into;
    const FrameRegisters *theirs = from;
    bool has_changed = false;
    for (Register family = 0; family < FAMILY_LIMIT; family++) {
        FrameValue *known = &ours->registers[family], other = theirs->registers[family];
        if (known->kind == other.kind && known->value == other.value) continue;
        if (family != walk->convention.stack_pointer) {
            has_changed |= known->kind != HOLDS_UNKNOWN;
            *known = (FrameValue){0};
        } else if (other.kind == HOLDS_ADDRESS && ours->sinkings <= MAX_SINKINGS &&
                   (known->kind != HOLDS_ADDRESS || other.value < known->value)) {
            *known = other;
            ours->sinkings = MAX(ours->sinkings, theirs->sinkings) + 1;
            has_changed = true;
        }
    }
    return has_changed;
}

static bool is_leaf(const Listing *listing, const FunctionExtent *function) {
    for (uint32_t i = function->first_line; i < function->code_end; i++)
        if (listing->lines.items[i].flow == FLOW_CALL) return false;
    return true;
}

bool stack_frame_measure(const Listing *listing, uint32_t section, StackFrame *frame) {
    FunctionExtent function = listing_function_extent(listing, section);
    FrameWalk walk = {listing, .graph = function_graph(listing, &function)};
    *frame = (StackFrame){FRAME_UNKNOWN, 0, STRATA_NONE};
    if (!syntax_has_registers(listing->syntax) || graph_size(walk.graph) == 0) return true;
    DataflowProblem problem = {.state_size = sizeof(FrameRegisters),
                               .context = &walk,
                               .start = start,
                               .transfer = transfer,
                               .join = join};
    DataflowSolution solution = {0};
    DataflowStatus status = DATAFLOW_NO_MEMORY;
    if (convention_init(&walk.convention, listing->syntax, listing->platform))
        status = walk.convention.platform->word_size
                     ? dataflow_solve(walk.graph, &problem, &solution)
                     : DATAFLOW_TOO_LARGE;
    if (status == DATAFLOW_SOLVED) {
        frame->certainty = FRAME_EXACT;
        walk.frame = frame;
        walk.may_use_red_zone = syntax_is_x86(listing->syntax) &&
                                walk.convention.platform->word_size == 8 &&
                                is_leaf(listing, &function);
        for (uint32_t i = walk.graph.first; i < walk.graph.end; i++)
            transfer(&walk, i, dataflow_state(&solution, i));
    }
    dataflow_solution_deinit(&solution);
    convention_deinit(&walk.convention);
    return status != DATAFLOW_NO_MEMORY;
}
