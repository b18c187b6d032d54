/* Tells a vector loop from a scalar one, by weighing its vector instructions against the scalar
 * work beside them. One struct copy or one pair of packed sums does not make a vector loop. */
#include "analysis/iteration/pace.h"
#include "analysis/loops/function.h"
#include "analysis/loops/loops.h"
#include "base/text/word_set.h"

/* Any loop may have a comparison and two counters, and they are no work. */
#define OVERHEAD 3
#define LINE_SET_BITS 4096

const char *loop_kind_name(strata_loop_kind kind) {
    static const char *const names[] = {"scalar", "packed", "vector moves"};
    return names[kind];
}

static bool is_one_of(const Listing *listing, const Line *line, const char *mnemonics) {
    return word_matches(listing_split_line(listing, line, &(Str){0}), mnemonics);
}

static unsigned count_registers(const Listing *listing, const Line *line) {
    unsigned count = 0;
    uint32_t index = 0;
    for (Token token = {0}; listing_next_token(listing, line, &index, &token);)
        count += token.kind == STRATA_TOKEN_REGISTER;
    return count;
}

/* A fixed place on the stack has no register in its address but the stack pointer. */
static bool is_spill(const Listing *listing, const Line *line) {
    return line->traits & (TRAIT_STACK_LOAD | TRAIT_STACK_STORE) &&
           count_registers(listing, line) <= 2;
}

static bool names_memory(Str operands) {
    return str_contains(operands, " [") || str_starts_with(operands, "[") ||
           str_contains(operands, "PTR ") || str_contains(operands, "(");
}

/* Whether an instruction loads or stores something that is neither a constant nor a spill. */
static bool accesses_data(const Listing *listing, const Line *line) {
    Str operands, mnemonic = listing_split_line(listing, line, &operands);
    if (listing->syntax == STRATA_SYNTAX_WASM)
        return str_contains(mnemonic, ".load") || str_contains(mnemonic, ".store");
    return names_memory(operands) && !is_spill(listing, line) && !str_contains(operands, "rip") &&
           !str_contains(operands, ":lo12:");
}

/* Scalar code copies, zeroes and spills its numbers as whole vector registers. */
bool line_does_vector_work(const Listing *listing, const Line *line) {
    if (!line->vector_bits || !line_is_counted(line)) return false;
    if (line->simd == STRATA_SIMD_PACKED) return true;
    if (is_spill(listing, line)) return false;
    Str operands, mnemonic = listing_split_line(listing, line, &operands);
    return names_memory(operands) ||
           !word_matches(mnemonic, "movap* vmovap* movdq* vmovdq* mov movi orr vorr pxor vpxor* "
                                   "xorp* vxorp* vzeroupper");
}

/* Whether it moves one element into a vector or out of it. */
static bool moves_lane(const Listing *listing, const Line *line) {
    Str operands, mnemonic = listing_split_line(listing, line, &operands);
    if (syntax_is_x86(listing->syntax))
        return word_matches(
            mnemonic, "pinsr* vpinsr* pextr* vpextr* insertps vinsertps extractps vextractps");
    size_t bracket = str_find_char(operands, '[');
    return bracket != STR_NONE && bracket && operands.data[bracket - 1] != ' ';
}

static bool has_narrow_lanes(const Listing *listing, const Line *line) {
    Str operands, mnemonic = listing_split_line(listing, line, &operands);
    return syntax_is_x86(listing->syntax)
               ? str_ends_with(mnemonic, "b") || str_ends_with(mnemonic, "w")
               : str_contains(operands, ".16b") || str_contains(operands, ".8h");
}

/* Some source lines, in a set that may seem to hold a few more. */
typedef struct {
    uint64_t words[LINE_SET_BITS / 64];
} LineSet;

static uint32_t line_bit(const Listing *listing, const Line *line) {
    return listing_source_line_key(listing, line_known_position(listing, line)) % LINE_SET_BITS;
}

typedef struct {
    uint32_t packed, vector; /* the first are among the second */
    uint32_t scalar, other;  /* arithmetic in vector registers, and whatever else is work */
    uint32_t comparisons;    /* among `scalar` */
    uint32_t narrow;         /* among `packed`: on bytes or 16-bit words, so each does much */
    uint32_t lanes, calls;
    uint32_t bits;
    bool has_vector_data, has_scalar_data; /* see accesses_data; the second, in vector registers */
    /* The lines of the vector loops inside it. Their set-up, their last elements and the sum of
     * their lanes are in its own blocks, but they are not its work. */
    const LineSet *inner_lines;
} WorkTally;

/* WebAssembly names each operand with an instruction. */
static bool only_names_operand(const Listing *listing, const Line *line) {
    return listing->syntax == STRATA_SYNTAX_WASM &&
           is_one_of(listing, line, "local.* i32.const i64.const loop block end*");
}

static void tally_block(WorkTally *tally, const Listing *listing, const Block *block) {
    for (uint32_t i = block->first_line; i < block_end(block); i++) {
        const Line *line = &listing->lines.items[i];
        if (!line_is_counted(line) || line->flow == FLOW_BRANCH || line->flow == FLOW_JUMP)
            continue;
        tally->scalar += line->simd == STRATA_SIMD_SCALAR;
        tally->comparisons += line->simd == STRATA_SIMD_SCALAR &&
                              is_one_of(listing, line, "ucomi* vucomi* comi* vcomi* fcmp*");
        tally->calls += (line->flags & LINE_CALLS) != 0;
        tally->other += line->simd == STRATA_SIMD_NONE && !only_names_operand(listing, line);
        if (line->simd != STRATA_SIMD_NONE && !line->vector_bits) {
            tally->lanes += moves_lane(listing, line);
            tally->has_scalar_data |= accesses_data(listing, line);
        }
        if (!line_does_vector_work(listing, line)) continue;
        uint32_t bit = tally->inner_lines ? line_bit(listing, line) : 0;
        if (tally->inner_lines && tally->inner_lines->words[bit / 64] >> bit % 64 & 1) continue;
        tally->vector++;
        tally->has_vector_data |= accesses_data(listing, line) &&
                                  !is_one_of(listing, line, "movlp* movhp* vmovlp* vmovhp*");
        tally->packed += line->simd == STRATA_SIMD_PACKED;
        tally->narrow += line->simd == STRATA_SIMD_PACKED && has_narrow_lanes(listing, line);
        tally->bits = MAX(tally->bits, line->vector_bits);
    }
}

/* Whether a few of its numbers are paired up, in a loop that works on them one at a time. */
static bool has_only_pairs(const WorkTally *tally) {
    uint32_t arithmetic = tally->scalar - tally->comparisons;
    return arithmetic && tally->has_scalar_data &&
           (arithmetic >= tally->packed || !tally->has_vector_data);
}

static strata_loop_kind judge(const WorkTally *tally, Syntax syntax) {
    /* RISC-V's vectors take a length to be set, and each pointer to be moved by it. */
    uint32_t overhead = OVERHEAD + (syntax == STRATA_SYNTAX_RISCV ? 2 * tally->vector : 0);
    uint32_t work = tally->scalar + tally->other - MIN(tally->other, overhead);
    uint32_t vector = tally->vector + tally->lanes;
    if (!tally->vector || (tally->inner_lines && (!tally->has_vector_data || vector < work)))
        return STRATA_LOOP_SCALAR;
    if (tally->calls && !tally->has_vector_data) return STRATA_LOOP_SCALAR;
    uint32_t weight = tally->bits > 128 ? 4 : 2;
    if (tally->packed)
        return weight * (vector + 3 * tally->narrow) >= work && !has_only_pairs(tally)
                   ? STRATA_LOOP_PACKED
                   : STRATA_LOOP_SCALAR;
    return !tally->scalar && vector >= work ? STRATA_LOOP_VECTOR_MOVES : STRATA_LOOP_SCALAR;
}

/* Steps through the blocks that lie between a loop's first line and its last. */
static const Block *next_block_within(const Listing *listing, const Loop *loop, const Block *at) {
    uint32_t index = at ? (uint32_t)(at - listing->blocks.items) + 1
                        : listing_block_at(listing, loop->first_line);
    at = strata_listing_block(listing, index);
    return at && at->first_line <= loop->last_line ? at : NULL;
}

/* What a vector loop needs is set up no further out than a loop or two. */
static bool is_just_inside(const Loop *all, uint32_t outer, uint32_t inner) {
    for (int depth = 0; depth < 3 && inner != STRATA_NONE; depth++)
        if ((inner = all[inner].parent) == outer) return true;
    return false;
}

/* False if there is no vector loop inside it. */
static bool find_inner_lines(const Listing *listing, uint32_t loop, LineSet *lines) {
    const Loop *all = listing->loops.items;
    bool found = false;
    *lines = (LineSet){0};
    for (const Block *block = NULL; (block = next_block_within(listing, &all[loop], block));) {
        if (!is_just_inside(all, loop, block->loop) || !loop_is_vector(&all[block->loop])) continue;
        found = true;
        for (uint32_t i = block->first_line; i < block_end(block); i++) {
            uint32_t bit = line_bit(listing, &listing->lines.items[i]);
            lines->words[bit / 64] |= (uint64_t)1 << bit % 64;
        }
    }
    return found;
}

static WorkTally tally_loop(const Listing *listing, uint32_t loop, const bool *is_chosen,
                            const LineSet *inner_lines) {
    WorkTally tally = {.inner_lines = inner_lines};
    const Loop *whole = &listing->loops.items[loop];
    for (const Block *block = NULL; (block = next_block_within(listing, whole, block));)
        if (block->loop == loop && (!is_chosen || is_chosen[block - listing->blocks.items]))
            tally_block(&tally, listing, block);
    return tally;
}

strata_loop_kind loop_kind_of_blocks(const Listing *listing, uint32_t loop, const bool *is_chosen,
                                     uint32_t *vector_bits) {
    LineSet inner_lines;
    bool has_inner =
        !listing->loops.items[loop].innermost && find_inner_lines(listing, loop, &inner_lines);
    WorkTally tally = tally_loop(listing, loop, is_chosen, has_inner ? &inner_lines : NULL);
    strata_loop_kind kind = judge(&tally, listing->syntax);
    if (vector_bits) *vector_bits = kind == STRATA_LOOP_SCALAR ? 0 : tally.bits;
    return kind;
}

bool loop_moves_less_than(const FunctionLoops *loops, uint32_t loop, uint32_t bits) {
    const LoopDetails *details = details_of(loops, loop);
    if (details->has_vector_data && details->vector_bits >= bits) return false;
    if (!loops->listing->loops.items[loop].innermost) return false;
    Iteration iteration;
    loops->scopes->arena.failed |= !iteration_init(&iteration, loops->listing, loop);
    LoopPace pace = iteration_pace(&iteration);
    iteration_deinit(&iteration);
    return pace.least && pace.least < bits / 8;
}

/* Inner loops come first, since an outer one's kind depends on theirs. */
void find_loop_kinds(FunctionLoops *loops) {
    Listing *listing = loops->listing;
    for (uint32_t i = loops->end; i-- > loops->first;) {
        Loop *loop = &listing->loops.items[i];
        LoopDetails *details = details_of(loops, i);
        if (!loop->summary || !loop->summary->vector_bits) continue;
        WorkTally tally = {0};
        for (uint32_t at = details->first_block; at != STRATA_NONE; at = next_own_block(loops, at))
            tally_block(&tally, listing, &loops->graph.blocks[at]);
        details->has_vector_code = tally.vector != 0;
        details->has_vector_data = tally.has_vector_data;
        loop->kind = judge(&tally, listing->syntax);
        if (loop_is_vector(loop)) details->vector_bits = tally.bits;
        if (loop_is_vector(loop) && !loop->innermost)
            loop->kind = loop_kind_of_blocks(listing, i, NULL, &details->vector_bits);
    }
}
