/* A gap is cut into fragments wherever control does not fall through. A function certainly starts
 * at a fragment that is called, so those divide the gap into stretches. Within a stretch, fragments
 * that branches join are one piece of code. The first piece is the function; a later one is another
 * function only if something points or jumps to it. */
#include "inputs/binary/functions/inference.h"

#include "inputs/binary/functions/evidence.h"
#include "inputs/binary/functions/sweep.h"
#include "names/address_names.h"

#include <inttypes.h>

enum {
    CERTAIN_EVIDENCE = EVIDENCE_ENTRY | EVIDENCE_CALLED,
    POINTER_EVIDENCE = EVIDENCE_RELOCATED | EVIDENCE_POINTED,
};

typedef struct {
    uint64_t end;       /* without the padding after it */
    size_t last_joined; /* the last fragment that a branch joins it to */
    unsigned evidence;
    Mode mode;
    bool follows_filler;    /* which a linker puts only between functions */
    bool has_indirect_jump; /* so the fragments after it may be the cases of a switch */
    bool only_traps;        /* as compilers put where control must never come */
    bool has_exit;          /* a return, or a jump to a function */
} CodeFragment;

typedef struct {
    uint64_t target;
    size_t fragment;
    bool is_conditional;
} DirectJump;

typedef struct {
    StartEvidence evidence;
    InferredFunctions *result;
    /* Of the current stretch. */
    Addresses starts;
    ARRAY(CodeFragment) fragments;
    ARRAY(DirectJump) jumps;
    ARRAY(bool) exits; /* for each of the result's: whether it ends as a function does */
    bool failed;
} Inference;

static void join_fragments(Inference *inference, DirectJump jump) {
    CodeFragment *fragments = inference->fragments.items;
    const Addresses *starts = &inference->starts;
    size_t count = count_at_or_below(starts->items, starts->count, jump.target);
    bool is_inside = count && jump.target < array_last(&inference->fragments)->end;
    bool may_be_tail_call =
        !jump.is_conditional && (!is_inside || jump.target == starts->items[count - 1]);
    unsigned evidence = may_be_tail_call ? start_evidence_at(&inference->evidence, jump.target) : 0;
    if (evidence & (CERTAIN_EVIDENCE | EVIDENCE_RELOCATED | EVIDENCE_JUMPED) ||
        (evidence && is_inside && fragments[count - 1].follows_filler)) {
        fragments[jump.fragment].has_exit = true;
    } else if (is_inside) {
        CodeFragment *first = &fragments[MIN(jump.fragment, count - 1)];
        first->last_joined = MAX(first->last_joined, MAX(jump.fragment, count - 1));
    } else if (!jump.is_conditional) {
        start_evidence_add(&inference->evidence, jump.target, EVIDENCE_JUMPED);
    }
}

/* Takes the fragments that are joined to the one at `*index` as one. */
static CodeFragment take_piece(const Inference *inference, size_t *index) {
    CodeFragment piece = inference->fragments.items[*index];
    for (++*index; *index <= piece.last_joined; ++*index) {
        const CodeFragment *next = &inference->fragments.items[*index];
        piece.end = next->end;
        piece.last_joined = MAX(piece.last_joined, next->last_joined);
        piece.has_indirect_jump |= next->has_indirect_jump;
        piece.only_traps &= next->only_traps;
        piece.has_exit |= next->has_exit;
    }
    return piece;
}

static void add_piece(Inference *inference, uint64_t start, CodeFragment piece, bool is_function) {
    BinaryFunction function = {.address = start,
                               .size = piece.end - start,
                               .origin = is_function ? ORIGIN_INFERRED : ORIGIN_UNIDENTIFIED,
                               .mode = (uint8_t)piece.mode};
    inference->failed = inference->failed || !array_push(&inference->exits, piece.has_exit) ||
                        !array_push(&inference->result->all, function);
}

static void end_stretch(Inference *inference) {
    for (size_t i = 0; !inference->failed && i < inference->jumps.count; i++)
        join_fragments(inference, inference->jumps.items[i]);
    bool may_be_case = false;
    for (size_t i = 0; !inference->failed && i < inference->fragments.count;) {
        uint64_t start = inference->starts.items[i];
        bool is_first = i == 0;
        CodeFragment piece = take_piece(inference, &i);
        /* Only a program with a fixed address has tables of its cases' addresses. */
        may_be_case &= !piece.follows_filler && !(piece.evidence & EVIDENCE_RELOCATED) &&
                       !(piece.evidence & EVIDENCE_JUMPED);
        if (may_be_case || (piece.only_traps && !piece.evidence && !is_first)) {
            BinaryFunction *last = array_last(&inference->result->all);
            last->size = piece.end - last->address;
            continue;
        }
        add_piece(inference, start, piece, piece.evidence & (CERTAIN_EVIDENCE | POINTER_EVIDENCE));
        may_be_case = piece.has_indirect_jump;
    }
    inference->starts.count = inference->fragments.count = inference->jumps.count = 0;
}

static void add_jump(Inference *inference, uint64_t target, bool is_conditional) {
    DirectJump jump = {target, inference->fragments.count, is_conditional};
    inference->failed |= !array_push(&inference->jumps, jump);
}

/* Whether another function surely starts after a call and any padding. A call can end a function,
 * if the callee does not return. */
static bool is_last_call(const Inference *inference, CodeSweep sweep) {
    sweep_skip_to_code(&sweep);
    return start_evidence_at(&inference->evidence, sweep.address) &
           (CERTAIN_EVIDENCE | EVIDENCE_RELOCATED);
}

static void read_fragment(Inference *inference, CodeSweep *sweep, CodeFragment *fragment) {
    for (bool goes_on = true; goes_on && sweep->code.size && !sweep_skip_data(sweep);) {
        Skimmed found = sweep_next(sweep);
        if (!skimmed_is_padding(found) || !fragment->end) fragment->end = sweep->address;
        fragment->only_traps &= found.kind == SKIM_TRAP || skimmed_is_padding(found);
        if (found.kind == SKIM_TABLE) add_jump(inference, sweep->table_reach, true);
        else if (found.kind == SKIM_LITERAL)
            add_jump(inference, found.target, true); /* a literal pool belongs to its reader */
        else if (found.kind == SKIM_BRANCH || (found.kind == SKIM_JUMP && found.has_target))
            add_jump(inference, found.target, found.kind == SKIM_BRANCH);
        else if (found.kind == SKIM_JUMP && !found.is_tail_call) fragment->has_indirect_jump = true;
        else if (found.kind == SKIM_RETURN || found.is_tail_call) fragment->has_exit = true;
        goes_on = found.kind == SKIM_CALL ? !is_last_call(inference, *sweep)
                                          : skimmed_falls_through(found);
    }
}

static void choose_mode(CodeSweep *sweep, unsigned evidence) {
    evidence &= EVIDENCE_ARM | EVIDENCE_THUMB;
    if (evidence == EVIDENCE_THUMB) sweep->mode = MODE_THUMB;
    else if (evidence == EVIDENCE_ARM) sweep->mode = MODE_USUAL;
    else sweep_guess_mode(sweep);
}

static void read_gap(Inference *inference, CodeGap gap) {
    const Image *image = inference->evidence.image;
    bool is_arm = image->file->machine == MACHINE_ARM, follows_filler = false;
    CodeSweep sweep = {image, gap.address, gap.code, is_arm ? MODE_THUMB : MODE_USUAL,
                       .literals = &inference->evidence.literals};
    while (sweep.code.size && !inference->failed) {
        uint64_t start = sweep.address;
        unsigned evidence = start_evidence_at(&inference->evidence, start);
        if (evidence & CERTAIN_EVIDENCE) end_stretch(inference);
        const MapValue *pad = map_find(&inference->evidence.last_landing_pads, start);
        if (pad) add_jump(inference, pad->number, true);
        choose_mode(&sweep, evidence);
        CodeFragment fragment = {.last_joined = inference->fragments.count,
                                 .evidence = evidence,
                                 .mode = sweep.mode,
                                 .follows_filler = follows_filler,
                                 .only_traps = true};
        read_fragment(inference, &sweep, &fragment);
        if (!fragment.end || is_arm) fragment.end = sweep.address;
        /* ARM's tables and literals are full of zeroes, which read as filler. */
        follows_filler = sweep_skip_padding(&sweep) && !is_arm;
        for (; sweep_skip_data(&sweep); sweep_skip_padding(&sweep)) fragment.end = sweep.address;
        inference->failed |= sweep.failed || !array_push(&inference->starts, start) ||
                             !array_push(&inference->fragments, fragment);
    }
    end_stretch(inference);
}

/* Whether only padding lies between two pieces. `gap` is where the last search ended. */
static bool share_gap(const Inference *inference, size_t *gap, uint64_t first, uint64_t second) {
    const CodeGap *gaps = inference->evidence.gaps.items;
    while (*gap + 1 < inference->evidence.gaps.count && gaps[*gap + 1].address <= second) ++*gap;
    return first >= gaps[*gap].address;
}

/* Finds the functions that are reached only by tail calls, now that all jumps are known, and makes
 * one run of the unidentified pieces that are neighbours. */
static void settle_pieces(Inference *inference) {
    InferredFunctions *result = inference->result;
    size_t count = 0, gap = 0;
    for (size_t i = 0; i < result->all.count; i++) {
        BinaryFunction piece = result->all.items[i];
        if (inference->exits.items[i] &&
            start_evidence_at(&inference->evidence, piece.address) & EVIDENCE_JUMPED)
            piece.origin = ORIGIN_INFERRED;
        BinaryFunction *last = count ? &result->all.items[count - 1] : NULL;
        if (last && last->origin == ORIGIN_UNIDENTIFIED && piece.origin == ORIGIN_UNIDENTIFIED &&
            last->mode == piece.mode && share_gap(inference, &gap, last->address, piece.address))
            last->size = piece.address + piece.size - last->address;
        else result->all.items[count++] = piece;
    }
    result->all.count = count;
}

bool inferred_functions_init(InferredFunctions *inferred, const Image *image,
                             const FunctionTable *known) {
    *inferred = (InferredFunctions){0};
    if (!image->architecture) return true;
    Inference inference = {.result = inferred};
    start_evidence_init(&inference.evidence, image, known);
    for (size_t i = 0; i < inference.evidence.gaps.count; i++)
        read_gap(&inference, inference.evidence.gaps.items[i]);
    if (!inference.failed) settle_pieces(&inference);
    for (size_t i = 0; i < inferred->all.count; i++) {
        BinaryFunction *function = &inferred->all.items[i];
        function->first_alias = function;
        function->name =
            arena_printf(&inferred->arena, "%s%" PRIx64,
                         function->origin == ORIGIN_INFERRED ? UNNAMED_FUNCTION_PREFIX
                                                             : UNIDENTIFIED_CODE_PREFIX,
                         function->address);
    }
    bool whole = !inference.failed && !inference.evidence.failed && !inferred->arena.failed;
    start_evidence_deinit(&inference.evidence);
    array_deinit(&inference.starts);
    array_deinit(&inference.fragments);
    array_deinit(&inference.jumps);
    array_deinit(&inference.exits);
    return whole;
}

void inferred_functions_deinit(InferredFunctions *inferred) {
    array_deinit(&inferred->all);
    arena_deinit(&inferred->arena);
}

const BinaryFunction *inferred_function_at(const InferredFunctions *inferred, uint64_t address) {
    return binary_function_search(inferred->all.items, inferred->all.count, address);
}
