/* The causes that lie in what a loop does, and in where it goes: calls, exits and branches. */
#include "analysis/graph.h"
#include "base/arena_text.h"
#include "base/text/word_set.h"
#include "names/short.h"
#include "reports/why/evidence.h"
#include "reports/why/library.h"

/* How many blocks the way to a panic or an abort may take. */
#define MAX_BLOCKS_TO_FAILURE 3
/* How far back from a test to look for the memory that it depends on. */
#define MAX_STEPS_TO_SOURCE 4

#define ATOMIC_MNEMONICS "lock ldxr* ldaxr* ldrex* ldar* ldadd* swp* cas* amo* lr.* mfence dmb"

static Str short_name(const LoopEvidence *evidence, const char *symbol) {
    Buffer name = {0};
    short_name_append_bare(&name, str_of(symbol));
    return arena_take_str(evidence->arena, &name);
}

/* LIBRARY_NONE for any that has no vector form of any sort. */
static LibraryKind kind_of_callee(const char *symbol) {
    LibraryKind kind = library_kind(symbol);
    return kind == LIBRARY_MEMORY || kind == LIBRARY_OTHER ? LIBRARY_NONE : kind;
}

/* The names of the loop's callees of one kind, or NULL if it has none. */
static const char *callees_of_kind(const LoopEvidence *evidence, LibraryKind kind) {
    NameSet names = {0};
    bool has_call = false;
    for (uint32_t i = STRATA_NONE; (i = evidence_next_line(evidence, i)) != STRATA_NONE;) {
        const char *callee = listing_callee(evidence->listing, &evidence->listing->lines.items[i]);
        if (!(evidence->listing->lines.items[i].flags & LINE_CALLS) ||
            kind_of_callee(callee) != kind)
            continue;
        has_call = true;
        if (callee) name_set_add(&names, short_name(evidence, callee));
    }
    return has_call ? name_set_text(&names, "and", "a function through a pointer", evidence->arena)
                    : NULL;
}

void explain_call(LoopEvidence *evidence) {
    static const struct {
        LibraryKind kind;
        RemedySet remedies;
        const char *rest;
    } rows[] = {
        {LIBRARY_NONE, 0, "and a vector loop can't make a call for each element"},

        {LIBRARY_MATH, REMEDY_BIT(VECTOR_LIBRARY) | REMEDY_BIT(NO_ERRNO) | REMEDY_BIT(FAST_MATH),
         "for one number at a time; vector forms need a library such as libmvec"},
        {LIBRARY_EXTREME, REMEDY_BIT(FINITE), "whose rules for NaN no instruction here follows"},
        {LIBRARY_COMPLEX, REMEDY_BIT(COMPLEX_RANGE),
         "to keep C's rules for infinities in complex arithmetic"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const char *names = callees_of_kind(evidence, rows[i].kind);
        if (!names) continue;
        evidence_say(evidence, "It calls %s, %s.", names, rows[i].rest);
        evidence->traits->suggested |= rows[i].remedies;
        evidence->traits->has_floats |= rows[i].remedies != 0;
        evidence->traits->has_opaque_call |= rows[i].remedies == 0;
    }
}

void explain_errno(LoopEvidence *evidence) {
    if (evidence->settings.ignores_errno) return;
    const char *root = callees_of_kind(evidence, LIBRARY_ROOT);
    const char *others = callees_of_kind(evidence, LIBRARY_MATH);
    if (root)
        evidence_say(evidence,
                     "%s must set `errno` for a negative number, so each iteration keeps a test "
                     "and a call.",
                     root);
    if (others && evidence->listing->compiler)
        evidence_say(evidence, "%s may set `errno`, which vector forms don't.", others);
}

void explain_volatile(LoopEvidence *evidence) {
    const Listing *listing = evidence->listing;
    for (uint32_t i = STRATA_NONE; (i = evidence_next_line(evidence, i)) != STRATA_NONE;) {
        Str mnemonic = listing_split_line(listing, &listing->lines.items[i], &(Str){0});
        if (!word_matches(mnemonic, ATOMIC_MNEMONICS)) continue;
        evidence_say(evidence, "It has an atomic operation%s, which must be done one at a time.",
                     evidence_place(evidence, i));
        return;
    }
}

/* The function that never returns which an exit leads straight to, or NULL. */
static const char *failure_after(const Listing *listing, const IterationExit *exit) {
    const Block *block = &listing->blocks.items[exit->block];
    for (int i = 0; i < MAX_BLOCKS_TO_FAILURE; i++) {
        for (uint32_t line = block->first_line; line < block_end(block); line++)
            if (listing->lines.items[line].flags & LINE_NEVER_RETURNS)
                return listing_callee(listing, &listing->lines.items[line]);
        if (block->successor_count != 1) break;
        block = &listing->blocks.items[block->successors[0].block];
    }
    return NULL;
}

/* Adds the names of the memory that a node's value comes from. */
static void add_sources(const LoopEvidence *evidence, uint32_t index, unsigned depth,
                        NameSet *names) {
    const Iteration *iteration = &evidence->iteration;
    const IterationNode *node = &iteration->nodes.items[index];
    if (node->variation != VARIES_WITH_DATA || depth == 0) return;
    if (node->kind == NODE_LOAD) {
        if (!names->count) name_set_add(names, str_of(evidence_access_text(evidence, node->line)));
        return;
    }
    for (uint32_t i = 0; i < node->input_count; i++)
        add_sources(evidence, node_inputs(iteration, node)[i].node, depth - 1, names);
}

/* A test's variables are named only if the data decides them all, since one may be a counter. */
static void add_variables(const LoopEvidence *evidence, const IterationNode *test, NameSet *names) {
    const Iteration *iteration = &evidence->iteration;
    for (uint32_t i = 0; i < test->input_count; i++)
        if (iteration->nodes.items[node_inputs(iteration, test)[i].node].variation !=
            VARIES_WITH_DATA)
            return;
    const RegisterVariable *variable;
    for (uint32_t i = 0; (variable = strata_listing_variable(evidence->listing, test->line, i));
         i++)
        if (variable->is_preferred && !variable->is_in_address)
            name_set_add(names, str_of(variable->name));
}

static const char *tested_by(const LoopEvidence *evidence, const IterationExit *exit) {
    NameSet names = {.are_accesses = true};
    add_sources(evidence, exit->condition, MAX_STEPS_TO_SOURCE, &names);
    if (!names.count)
        add_variables(evidence, &evidence->iteration.nodes.items[exit->condition], &names);
    return name_set_text(&names, "and", "a value that it computes", evidence->arena);
}

/* The first exit that the data decides, or NULL. Sets whether a count decides another. */
static const IterationExit *find_data_exit(const LoopEvidence *evidence, bool *is_counted) {
    const Iteration *iteration = &evidence->iteration;
    const IterationExit *found = NULL;
    *is_counted = false;
    for (size_t i = 0; i < iteration->exits.count; i++) {
        const IterationExit *exit = &iteration->exits.items[i];
        if (exit->condition == STRATA_NONE || failure_after(evidence->listing, exit)) continue;
        Variation variation = iteration->nodes.items[exit->condition].variation;
        if (variation != VARIES_WITH_DATA) *is_counted |= variation != VARIES_NEVER;
        else if (!found) found = exit;
    }
    return found;
}

void explain_early_exit(LoopEvidence *evidence) {
    const Iteration *iteration = &evidence->iteration;
    bool is_counted;
    const IterationExit *exit = find_data_exit(evidence, &is_counted);
    if (exit && is_counted)
        evidence_say(evidence,
                     "It may end early%s, depending on %s, and a vector would run on past that "
                     "point.",
                     evidence_place(evidence, exit->line), tested_by(evidence, exit));
    for (size_t i = 0; iteration->exits.count > 1 && i < iteration->exits.count; i++) {
        exit = &iteration->exits.items[i];
        const char *failure = failure_after(evidence->listing, exit);
        if (!failure) continue;
        evidence_say(evidence, "A check%s may end it in any iteration, by calling `%.*s`.",
                     evidence_place(evidence, exit->line), STR_ARG(short_name(evidence, failure)));
        return;
    }
}

void explain_unknown_count(LoopEvidence *evidence) {
    bool is_counted;
    const IterationExit *exit = find_data_exit(evidence, &is_counted);
    if (exit && !is_counted)
        evidence_say(evidence,
                     "How many times it runs is not known when it starts: that depends on %s%s.",
                     tested_by(evidence, exit), evidence_place(evidence, exit->line));
}

/* A branch that stays in the loop whichever way it goes, or STRATA_NONE. */
static uint32_t find_inner_branch(const LoopEvidence *evidence) {
    const BlockArray *blocks = &evidence->listing->blocks;
    for (const Block *block = blocks->items; block < blocks->items + blocks->count; block++) {
        uint32_t staying = 0;
        for (uint32_t i = 0; block->loop == evidence->loop && i < block->successor_count; i++)
            staying += blocks->items[block->successors[i].block].loop == evidence->loop;
        if (staying > 1) return block_end(block) - 1;
    }
    return STRATA_NONE;
}

void explain_branches(LoopEvidence *evidence) {
    /* These make branches of their own, and are enough to account for the compiler's words. */
    const unsigned others = CAUSE_BIT(ERRNO) | CAUSE_BIT(EARLY_EXIT) | CAUSE_BIT(CALL);
    uint32_t branch = find_inner_branch(evidence);
    if (branch == STRATA_NONE || evidence->traits->causes & others) return;
    evidence_say(evidence, "It branches%s. A vector must do both sides under a mask, which %s.",
                 evidence_place(evidence, branch),
                 evidence->messages.found_it_legal
                     ? "costs time"
                     : "the compiler won't if one side stores, or might fault or trap");
}

/* The statement in "relevant stmt not supported: _7 = _4 >> _6;". */
static const char *unsupported_operation(const LoopEvidence *evidence) {
    static const struct {
        const char *sign, *name;
    } operations[] = {
        {" >> ", "a shift"},
        {" << ", "a shift"},
        {" r>> ", "a rotation"},
        {" r<< ", "a rotation"},
        {" * ", "a multiplication"},
        {" w* ", "a multiplication"},
        {"popcount", "a count of bits"},
        {"POPCOUNT", "a count of bits"},
        {"bswap", "a swap of bytes"},
        {"_clz", "a count of bits"},
        {"_ctz", "a count of bits"},
        {" = (", "a conversion"},
        {"floor", "rounding"},
        {"ceil", "rounding"},
        {"trunc", "rounding"},
        {" ? ", "a choice"},
        {"MAX_EXPR", "a maximum"},
        {"MIN_EXPR", "a minimum"},
    };
    const Listing *listing = evidence->listing;
    for (const Note *note = NULL; (note = loop_next_remark(listing, evidence->loop, note));) {
        Str text = str_of(note->text);
        text = str_skip(text, str_find(text, STR("relevant stmt not supported: ")));
        for (size_t i = 0; i < COUNT_OF(operations) && !str_contains(text, "= (*"); i++)
            if (str_contains(text, operations[i].sign)) return operations[i].name;
    }
    return NULL;
}

void explain_instruction(LoopEvidence *evidence) {
    const char *names = callees_of_kind(evidence, LIBRARY_INSTRUCTION);
    if (names) {
        evidence_say(evidence, "It calls %s, for which a newer CPU has an instruction.", names);
        evidence->traits->has_floats |= !str_contains(str_of(names), "popcount");
        return;
    }
    if (!evidence_suspects(evidence, STRATA_CAUSE_INSTRUCTION)) return;
    const Iteration *iteration = &evidence->iteration;
    for (size_t i = 0; i < iteration->nodes.count; i++) {
        const IterationNode *node = &iteration->nodes.items[i];
        if (node->kind != NODE_DIVIDE || evidence->listing->syntax == STRATA_SYNTAX_RISCV) continue;
        evidence_say(evidence,
                     "It divides integers%s, for which this CPU has no vector instruction.",
                     evidence_place(evidence, node->line));
        return;
    }
    const char *operation = unsupported_operation(evidence);
    if (operation)
        evidence_say(evidence,
                     "It has %s that the compiler can't do on vectors, on this CPU and with these "
                     "flags.",
                     operation);
}
