/* An interrupt is taken once the instruction in hand has finished, so its sample has the address of
 * the next. That is undone here, wherever only one instruction can have come before. */
#include "reports/hot/accesses.h"

#include "analysis/graph.h"
#include "base/text/json.h"
#include "profile/event.h"

/* In place of a block's only predecessor. */
enum { FROM_NOWHERE = 0, FROM_SEVERAL = 1, FIRST_PREDECESSOR = 2 };

/* A fault is reported at its own instruction. So is a sample that the processor itself records, as
 * perf asks for with :pp or :P; one with :p may still be late, and a clock ignores them all. */
static bool is_precise(Str event) {
    if (str_contains(event, "-clock")) return false;
    if (str_contains(event, "faults") || str_starts_with(event, "ibs_op") ||
        str_starts_with(event, "arm_spe"))
        return true;
    Str modifiers = event_name_parse(event).modifiers;
    return str_contains(modifiers, "pp") || str_contains(modifiers, "P");
}

/* For each block: FIRST_PREDECESSOR plus the number of the only block that leads to it. */
static uint32_t *find_predecessors(const Listing *listing, Arena *arena) {
    uint32_t *from = arena_new(arena, uint32_t, listing->blocks.count);
    bool may_go_anywhere = false;
    for (uint32_t i = 0; from && i < listing->blocks.count; i++) {
        const Block *block = &listing->blocks.items[i];
        may_go_anywhere |= block->has_unknown_successors;
        for (const Edge *edge = block->successors;
             edge < block->successors + block->successor_count; edge++)
            from[edge->block] = from[edge->block] ? FROM_SEVERAL : FIRST_PREDECESSOR + i;
    }
    /* Callers lead to the first. */
    for (size_t i = 0; from && i < listing->blocks.count; i++)
        if (i == 0 || may_go_anywhere) from[i] = FROM_SEVERAL;
    return from;
}

/* The last instruction of a block that is above `end`, or STRATA_NONE. */
static uint32_t instruction_above(const Listing *listing, const Block *block, uint32_t end) {
    while (end-- > block->first_line)
        if (listing->lines.items[end].kind == STRATA_LINE_INSTRUCTION) return end;
    return STRATA_NONE;
}

/* x86 runs a comparison and its branch as one, so no sample can land between them. */
static bool fuses_with_branch(const Listing *listing, uint32_t line) {
    if (line == STRATA_NONE || !syntax_is_x86(listing->syntax)) return false;
    Str mnemonic = listing_split_line(listing, &listing->lines.items[line], &(Str){0});
    return str_is(mnemonic, "cmp") || str_is(mnemonic, "test");
}

/* The instruction that ran before one, or STRATA_NONE if several may have. */
static uint32_t instruction_before(const Listing *listing, const uint32_t *predecessors,
                                   uint32_t line) {
    uint32_t number = listing_block_at(listing, line);
    if (number == STRATA_NONE) return STRATA_NONE;
    const Block *block = &listing->blocks.items[number];
    uint32_t before = instruction_above(listing, block, line);
    if (before == STRATA_NONE && predecessors[number] >= FIRST_PREDECESSOR) {
        block = &listing->blocks.items[predecessors[number] - FIRST_PREDECESSOR];
        before = instruction_above(listing, block, block_end(block));
    }
    if (before == STRATA_NONE || listing->lines.items[before].flow != FLOW_BRANCH) return before;
    uint32_t comparison = instruction_above(listing, block, before);
    return fuses_with_branch(listing, comparison) ? comparison : before;
}

/* The share of each line, with each sample at the instruction that it was taken in. */
static const double *place_samples(const Listing *listing, strata_member_coverage *coverage,
                                   Arena *arena) {
    const double *recorded = listing->shares[STRATA_PART_LINE];
    double *shares = arena_new(arena, double, listing->lines.count);
    const uint32_t *predecessors = find_predecessors(listing, arena);
    if (!shares || !predecessors) return NULL;
    for (uint32_t i = 0; i < listing->lines.count; i++) {
        if (recorded[i] <= 0 || listing->lines.items[i].kind != STRATA_LINE_INSTRUCTION) continue;
        coverage->examined_share += recorded[i];
        uint32_t line = coverage->is_precise ? i : instruction_before(listing, predecessors, i);
        if (line == STRATA_NONE) coverage->unplaced_share += recorded[i];
        /* After a call, what ran last was the callee's return. */
        else if (line == i || listing->lines.items[line].flow != FLOW_CALL)
            shares[line] += recorded[i];
    }
    return shares;
}

typedef struct {
    const AccessSampler *sampler;
    strata_member_coverage *coverage;
} AccessSampling;

static bool visit_listing(void *context, const strata_hot_function *function,
                          const Listing *listing) {
    const AccessSampling *sampling = context;
    Arena arena = {0};
    const double *shares = place_samples(listing, sampling->coverage, &arena);
    bool whole = shares != NULL;
    for (size_t i = 0; whole && i < listing->member_accesses.count; i++) {
        const MemberAccess *access = &listing->member_accesses.items[i];
        const MemoryAccess *described = strata_listing_access(listing, access->line);
        if (shares[access->line] <= 0 || !described) continue;
        sampling->coverage->named_share += shares[access->line];
        uint32_t encoding = listing->lines.items[access->line].encoding;
        SampledAccess sampled = {function, access, listing->encodings.items[encoding].address,
                                 described->kind != STRATA_ACCESS_READ, shares[access->line]};
        whole = sampling->sampler->visit(sampling->sampler->context, &sampled);
    }
    arena_deinit(&arena);
    return whole;
}

bool sample_accesses(const AccessSampler *sampler, strata_member_coverage *coverage,
                     const Task *task, Error *error) {
    const Profile *profile = sampler->profile;
    *coverage =
        (strata_member_coverage){.is_precise = is_precise(str_of(profile->events.items[0].name))};
    ProfiledCode own = {profile, .may_want_members = true};
    CodeVisitor visitor = {sampler->module,        sampler->most_functions,
                           sampler->least_share,   .wants_members = true,
                           .visit = visit_listing, .context = &(AccessSampling){sampler, coverage}};
    bool done =
        profiled_code_visit(sampler->code ? sampler->code : &own, &visitor, "members", task, error);
    profiled_code_deinit(&own);
    return done;
}

static void put_part(Terminal *terminal, double share, const char *words) {
    if (share < 0.005) return;
    buffer_puts(terminal->out, "; ");
    terminal_put_share(terminal, share);
    buffer_puts(terminal->out, words);
}

void member_coverage_write_text(const strata_member_coverage *coverage, Terminal *terminal) {
    terminal_paint(terminal, COLOR_FAINT,
                   coverage->is_precise
                       ? STR("The event is precise, so a sample counts for its own instruction.")
                       : STR("Samples land one instruction late, so each counts for the "
                             "instruction before it."));
    terminal_end_row(terminal);
    terminal_set_color(terminal, COLOR_FAINT);
    terminal_put_share(terminal, coverage->named_share);
    buffer_puts(terminal->out, " of samples access a known struct");
    put_part(terminal, coverage->unplaced_share, " are at jump targets and were skipped");
    put_part(terminal, 100 - coverage->examined_share, " are in unexamined code");
    buffer_char(terminal->out, '.');
    terminal_set_color(terminal, COLOR_RESET);
    terminal_end_row(terminal);
}

void member_coverage_write_json(const strata_member_coverage *coverage, Buffer *out) {
    json_open(out, "member_coverage", '{');
    json_put_bool(out, "precise", coverage->is_precise);
    json_put_real(out, "examined_share", coverage->examined_share);
    json_put_real(out, "named_share", coverage->named_share);
    json_put_real(out, "unplaced_share", coverage->unplaced_share);
    buffer_char(out, '}');
}
