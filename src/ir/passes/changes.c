/* Compares a unit's new state with its last, and reports the change under the pass that made it. */
#include "base/hash.h"
#include "ir/passes/follower.h"

#include <inttypes.h>

static bool is_module(const IrUnit *unit) {
    return unit->namesakes->kind == IR_UNIT_MODULE;
}

static IrCompareOptions options_for(const IrUnit *unit) {
    return (IrCompareOptions){.are_dumps = true, .skips_functions = is_module(unit)};
}

/* Describes the run of `pass` on a unit, at the current dump. It has a path only where the symbol
 * is not enough. */
static IrPassRun pass_run_for(const IrLogFollower *follower, const IrUnit *unit, const char *pass) {
    const char *function = is_module(unit) ? NULL : unit->namesakes->symbol;
    bool is_nested = *unit->path && !str_is(str_of(function), unit->path);
    return (IrPassRun){follower->summary.steps, follower->dump->line, pass, function,
                       is_nested ? unit->path : NULL};
}

bool ir_wants_pass(const IrLogFollower *follower, const char *pass) {
    return !follower->options->pass ||
           str_find_ignoring_case(str_of(pass), str_of(follower->options->pass)) != STR_NONE;
}

/* The pass that made what is new in the dump, or NULL if that pass was not dumped. */
static const char *responsible_pass(IrLogFollower *follower, const IrUnit *unit) {
    if (unit->in_doubt_since)
        return arena_printf(&follower->units.arena, "some pass since line %" PRIu64,
                            unit->in_doubt_since);
    if (follower->dump->kind == IR_DUMP_AFTER) return follower->pass;
    bool was_about_to_run = unit->last_dump.kind == IR_DUMP_BEFORE && !follower->has_after_dumps;
    return was_about_to_run ? unit->last_dump.pass : NULL;
}

static bool report(IrLogFollower *follower, const IrUnit *unit, const IrComparison *comparison,
                   const char *pass) {
    const strata_ir_log_options *options = follower->options;
    if (!pass || ir_counts_are_zero(comparison->counts) || !ir_wants_pass(follower, pass))
        return true;
    follower->summary.changes++;
    if (!options->on_change) return true;
    strata_ir_diff *diff =
        options->diffs ? ir_diff_create(comparison, IR_DEFAULT_CONTEXT, follower->error) : NULL;
    const IrSide *side = comparison->after.ops.count > 1 ? &comparison->after : &comparison->before;
    IrPassRun run = pass_run_for(follower, unit, pass);
    strata_ir_change change = {
        run.step,           run.line, pass,    run.function, side->program->form,
        comparison->counts, diff,     run.path};
    bool goes_on =
        (diff || !options->diffs) && options->on_change(options->context, &change, follower->error);
    strata_ir_diff_destroy(diff);
    return goes_on;
}

static IrPart part_or_nothing(const IrLogFollower *follower, IrUnitState state) {
    return state.snapshot ? ir_state_part(state) : (IrPart){follower->nothing, 0};
}

static bool is_partial(IrUnitState state) {
    return state.snapshot && !state.snapshot->is_whole;
}

/* Compares two states of a unit, reports any change under `pass`, and updates blame. Either state
 * may be none. */
static bool compare(IrLogFollower *follower, IrUnit *unit, IrUnitState before, IrUnitState after,
                    const char *pass, bool *differ) {
    IrCompareOptions options = options_for(unit);
    options.origins = follower->origins;
    options.lacks_definitions = is_partial(before) || is_partial(after);
    IrComparison comparison;
    bool goes_on = ir_comparison_init(&comparison, part_or_nothing(follower, before),
                                      part_or_nothing(follower, after), options, follower->task,
                                      follower->error) &&
                   report(follower, unit, &comparison, pass);
    if (goes_on && follower->options->blame) {
        IrPassRun run = pass_run_for(follower, unit, pass ? pass : "a pass that was not dumped");
        ir_blame_advance(&follower->blame, &unit->history, &comparison, run);
    }
    if (differ) *differ = !ir_counts_are_zero(comparison.counts);
    ir_comparison_deinit(&comparison);
    return goes_on;
}

static Str text_of(IrUnitState state) {
    IrPart part = ir_state_part(state);
    IrId first = ir_part_ops(part, (IrCompareOptions){.are_dumps = true}).first;
    return ir_text(part.program, ir_op(part.program, first)->start,
                   ir_op(part.program, part.op)->end);
}

/* A hash of the dump's text outside its functions, which is worked out once. */
static uint64_t outside_hash(IrSnapshot *snapshot) {
    if (snapshot->outside_hash) return snapshot->outside_hash;
    const IrProgram *program = snapshot->program;
    uint64_t hash = 0;
    uint32_t at = 0;
    for (IrId id = 1; id < program->ops.count; id++) {
        const IrOp *op = ir_op(program, id);
        if ((op->flags & (IR_FUNCTION | IR_DATA)) != IR_FUNCTION || op->start < at) continue;
        hash = hash_combine(hash, hash_str(ir_text(program, at, op->start)));
        at = op->end;
    }
    return snapshot->outside_hash = hash_combine(hash, hash_str(str_skip(program->text, at))) | 1;
}

/* Whether the text alone shows that a unit is unchanged, as most are after most passes. The text
 * outside functions counts too, since what a function refers to may have changed. */
static bool reads_the_same(IrUnitState before, IrUnitState after) {
    if (!before.snapshot || !before.op || !after.op || !str_equal(text_of(before), text_of(after)))
        return false;
    const IrProgram *program = after.snapshot->program;
    bool has_aliases = program->form == STRATA_IR_MLIR && program->aliases.count;
    if (!has_aliases && (is_partial(before) || is_partial(after))) return true;
    return outside_hash(before.snapshot) == outside_hash(after.snapshot);
}

static bool is_fragment(IrUnitState state) {
    return ir_op(state.snapshot->program, state.op)->flags & IR_FRAGMENT;
}

bool ir_advance_unit(IrLogFollower *follower, IrUnit *unit, IrUnitState state, bool is_new) {
    IrUnitState before = unit->state;
    /* An MLIR pass that runs on one function is not allowed to change anything outside it. So a
     * whole dump is compared with the last whole one, whatever dumps of functions lie between, and
     * a change to a global is put down to the later pass. Not so with blame, which has to go from
     * each state to the next. */
    IrUnitState whole = is_partial(before) ? unit->whole_state : before;
    if (state.snapshot->program->form != STRATA_IR_MLIR || follower->options->blame)
        whole = (IrUnitState){0};
    if (whole.snapshot && !is_partial(state)) before = whole;

    bool has_past = before.snapshot ? !is_fragment(before) || is_fragment(state) : is_new;
    bool goes_on = true, differ = false;
    bool is_unchanged = unit->is_wanted && has_past && reads_the_same(before, state);
    follower->shows_idle_passes |= is_unchanged && is_partial(state);
    if (unit->is_wanted && has_past && !is_unchanged)
        goes_on = compare(follower, unit, before, state, responsible_pass(follower, unit), &differ);
    if (unit->is_wanted && !has_past && follower->options->blame)
        ir_blame_start(&follower->blame, &unit->history, ir_state_part(state), options_for(unit),
                       pass_run_for(follower, unit, follower->pass));
    bool keeps_whole = unit->is_wanted && is_partial(state) && !differ;
    ir_unit_set_state(&follower->units, unit, state, keeps_whole ? whole : (IrUnitState){0});
    unit->seen_at = follower->dump->line;
    unit->has_newer_child = false;
    for (IrUnit *outer = unit->parent; outer && outer->seen_at != unit->seen_at;
         outer = outer->parent)
        outer->has_newer_child = true;
    unit->last_dump = (IrDumpOrigin){follower->pass, follower->dump->kind};
    return goes_on;
}

void ir_forget_unit(IrLogFollower *follower, IrUnit *unit) {
    ir_unit_set_state(&follower->units, unit, (IrUnitState){0}, (IrUnitState){0});
}

bool ir_remove_unit(IrLogFollower *follower, IrUnit *unit) {
    /* LLVM's inliner deletes functions, but dumps only those that remain. */
    bool may_delete = strstr(follower->pass, "DCE") || strstr(follower->pass, "GlobalOpt");
    const char *pass =
        follower->inliner && !may_delete ? follower->inliner : responsible_pass(follower, unit);
    bool goes_on =
        !unit->is_wanted || compare(follower, unit, unit->state, (IrUnitState){0}, pass, NULL);
    ir_forget_unit(follower, unit);
    return goes_on;
}
