/* Which unit a part of a dump is a state of. For LLVM the symbol tells. But MLIR dumps an operation
 * without the modules around it, and those may each have a function of that name, as the kernels of
 * one function do. Then only the content tells, and where it does not, the user is told. */
#include "ir/diff/digest.h"
#include "ir/model/functions.h"
#include "ir/model/types.h"
#include "ir/passes/follower.h"

#include <inttypes.h>

/* The units that a state may belong to. */
typedef struct {
    IrLogFollower *follower;
    IrUnitState state;
    IrNamesakes *namesakes;
    ARRAY(IrUnit *) units;
    bool failed; /* the follower's error is set */
} Placement;

/* How well a unit fits the state. 0 is not at all. */
typedef size_t PlacementScore(Placement *placement, IrUnit *unit);

static void *no_memory(IrLogFollower *follower) {
    error_set_no_memory(follower->error);
    return NULL;
}

static IrUnitKind kind_of(const IrProgram *program, IrId op) {
    return ir_op(program, op)->flags & IR_MODULE ? IR_UNIT_MODULE : IR_UNIT_FUNCTION;
}

static IrNamesakes *namesakes_of(IrLogFollower *follower, const IrProgram *program, IrId op) {
    IrNamesakes *found =
        ir_find_namesakes(&follower->units, kind_of(program, op), program, op, STR(""));
    return found ? found : no_memory(follower);
}

static const char *make_path(Arena *arena, const IrUnit *unit) {
    const char *symbol = unit->namesakes->symbol, *outer = unit->parent ? unit->parent->path : "";
    if (!*outer && *symbol && unit->twin_number == 1) return symbol;
    if (*symbol && unit->twin_number == 1) return arena_printf(arena, "%s::%s", outer, symbol);
    return arena_printf(arena, "%s%s%s#%" PRIu32, outer, *outer ? "::" : "", symbol,
                        unit->twin_number);
}

/* Gives a unit its path, which grows when a dump shows what holds it, and asks if it is wanted. */
static IrUnit *name_unit(IrLogFollower *follower, IrUnit *unit, bool is_unnamed_root) {
    const char *parent_path = unit->parent ? unit->parent->path : NULL;
    if (unit->path && unit->parent_path == parent_path) return unit;
    unit->parent_path = parent_path;
    unit->path = is_unnamed_root ? "" : make_path(&follower->units.arena, unit);
    if (!unit->path) return no_memory(follower);
    const IrLogQuery *query = follower->query;
    const char *symbol = unit->namesakes->symbol;
    bool is_wanted =
        !query->wants ||
        (unit->namesakes->kind != IR_UNIT_MODULE &&
         (query->wants(query->wants_context, str_of(symbol)) ||
          (unit->path != symbol && query->wants(query->wants_context, str_of(unit->path)))));
    /* Blame has no history for a unit that was not wanted until now, so the unit starts afresh. */
    if (is_wanted && !unit->is_wanted && follower->options->blame) ir_forget_unit(follower, unit);
    follower->has_wanted_unit |= unit->is_wanted = is_wanted;
    return unit;
}

/* ---- Evidence ---- */

static uint64_t digest_of(Placement *placement, IrUnitState state) {
    IrCompareOptions options = {.are_dumps = true, .lacks_definitions = true};
    uint64_t digest = 0;
    if (!placement->failed)
        placement->failed =
            !ir_digest(ir_state_part(state), options, &digest, placement->follower->error);
    return digest;
}

static bool is_this_dump(const IrLogFollower *follower, IrDumpOrigin origin) {
    return origin.pass == follower->pass && origin.kind == follower->dump->kind;
}

/* A unit whose last state is the same as the new one; of several, one that this pass has not just
 * dumped. */
static IrUnit *find_unchanged(Placement *placement) {
    uint64_t digest = digest_of(placement, placement->state);
    IrUnit *found = NULL;
    for (size_t i = 0; i < placement->units.count; i++) {
        IrUnit *unit = placement->units.items[i];
        if (!unit->digest) unit->digest = digest_of(placement, unit->state);
        if (unit->digest != digest) continue;
        if (!is_this_dump(placement->follower, unit->last_dump)) return unit;
        if (!found) found = unit;
    }
    return found;
}

static size_t is_same_operation(Placement *placement, IrUnit *unit) {
    IrPart old = ir_state_part(unit->state), new = ir_state_part(placement->state);
    return str_equal(ir_op_name(old.program, old.op), ir_op_name(new.program, new.op));
}

/* Whether it was dumped before the very pass that this dump is after. */
static size_t awaits_this_dump(Placement *placement, IrUnit *unit) {
    const IrLogFollower *follower = placement->follower;
    return follower->dump->kind == IR_DUMP_AFTER && unit->last_dump.kind == IR_DUMP_BEFORE &&
           unit->last_dump.pass == follower->pass;
}

static Str argument_type(const IrProgram *program, IrRange arguments, uint32_t index, Buffer *out) {
    out->size = 0;
    ir_append_type(program, ir_value(program, arguments.first + index)->type, STRATA_IR_MLIR, out);
    return buffer_view(out);
}

static IrRange arguments_of(IrPart part) {
    IrId region = ir_op(part.program, part.op)->first_region;
    return ir_block(part.program, ir_region(part.program, region)->first_block)->arguments;
}

/* Whether two functions have the same types of arguments. A pass on one function can't change
 * those, since its callers are out of reach. An alias hides a type, so it fits any. */
static bool signatures_agree(Placement *placement, IrPart old, IrPart new) {
    IrRange olds = arguments_of(old), news = arguments_of(new);
    Buffer first = {0}, second = {0};
    bool is_same = olds.count == news.count;
    for (uint32_t i = 0; is_same && i < olds.count; i++) {
        Str a = argument_type(old.program, olds, i, &first);
        Str b = argument_type(new.program, news, i, &second);
        is_same = str_equal(a, b) || ir_mentions_alias(a) || ir_mentions_alias(b);
    }
    if (first.failed || second.failed) placement->failed = !no_memory(placement->follower);
    buffer_deinit(&first);
    buffer_deinit(&second);
    return is_same;
}

static size_t has_same_signature(Placement *placement, IrUnit *unit) {
    return signatures_agree(placement, ir_state_part(unit->state), ir_state_part(placement->state));
}

/* How many functions and modules the state has, and how many of those a known module has too. */
typedef struct {
    size_t all, by_name, by_signature;
} SharedChildren;

static SharedChildren share_children(Placement *placement, const IrUnit *unit) {
    const IrProgram *program = placement->state.snapshot->program;
    IrId region = ir_op(program, placement->state.op)->first_region;
    SharedChildren shared = {0};
    IR_EACH_OP (op, program, ir_region(program, region)->first_block) {
        if (!(ir_op(program, op)->flags & (IR_FUNCTION | IR_MODULE))) continue;
        const IrNamesakes *namesakes = namesakes_of(placement->follower, program, op);
        placement->failed |= !namesakes;
        const IrUnit *child = ir_find_child(&placement->follower->units, unit, namesakes);
        shared.all++;
        if (!child || !child->state.snapshot) continue;
        shared.by_name++;
        shared.by_signature +=
            signatures_agree(placement, ir_state_part(child->state), (IrPart){program, op});
    }
    return shared;
}

static size_t count_shared_children(Placement *placement, IrUnit *unit) {
    return share_children(placement, unit).by_name;
}

/* Keeps the units that score best, and returns that score. */
static size_t keep_best(Placement *placement, PlacementScore *score) {
    size_t best = 0, kept = 0;
    for (size_t i = 0; i < placement->units.count; i++) {
        IrUnit *unit = placement->units.items[i];
        size_t points = score(placement, unit);
        if (points > best) kept = 0;
        if (points >= best) placement->units.items[kept++] = unit;
        best = MAX(best, points);
    }
    placement->units.count = kept;
    return best;
}

static bool holds_unnamed_module(IrPart module) {
    IrRange inside = ir_ops_within(module.program, module.op);
    for (IrId op = module.op + 1; ir_range_has(inside, op); op++)
        if (ir_op(module.program, op)->flags & IR_MODULE && !ir_op(module.program, op)->symbol.end)
            return true;
    return false;
}

/* Whether this dump may be of a namesake that no dump has shown, as it can be until the outermost
 * module has been dumped. A pipeline runs on each namesake in turn, so a new one's first dump would
 * be by the same pass as a known one's. */
static bool may_be_unseen_namesake(Placement *placement) {
    for (size_t i = 0; i < placement->units.count; i++) {
        IrUnit *unit = placement->units.items[i], *outermost = unit;
        while (outermost->parent) outermost = outermost->parent;
        if (!is_this_dump(placement->follower, unit->first_dump)) continue;
        /* What seemed to be the outermost module may have been one of several with no name. */
        if (!outermost->is_outermost || (outermost == unit && !unit->has_newer_child) ||
            (!unit->namesakes->orphan_count && !has_same_signature(placement, unit)))
            return true;
    }
    return false;
}

/* ---- The outermost operation of a dump ---- */

static void warn_of_namesakes(const Placement *placement, const char *consequence) {
    const IrLogFollower *follower = placement->follower;
    IrNamesakes *namesakes = placement->namesakes;
    bool is_wanted = false;
    for (size_t i = 0; i < placement->units.count; i++)
        is_wanted |= placement->units.items[i]->is_wanted || namesakes->kind == IR_UNIT_MODULE;
    if (namesakes->has_warned || !is_wanted) return;
    namesakes->has_warned = true;
    task_warn(follower->task,
              "%s:%" PRIu64 ": the log does not say which module's %s%s this is, %s; "
              "--mlir-print-ir-module-scope makes it say",
              follower->log->name, follower->dump->line, *namesakes->symbol ? "@" : "dump",
              namesakes->symbol, consequence);
}

/* Notes that this dump may have shown any of the candidates but `except`, so their next change
 * can't be put down to one pass. That holds for what is inside them too. */
static void put_in_doubt(const Placement *placement, const IrUnit *except) {
    const IrLogFollower *follower = placement->follower;
    for (size_t i = 0; i < follower->units.all.count; i++) {
        IrUnit *unit = follower->units.all.items[i];
        for (size_t j = 0; j < placement->units.count && !unit->in_doubt_since; j++)
            if (placement->units.items[j] != except &&
                ir_unit_is_within(unit, placement->units.items[j]))
                unit->in_doubt_since = follower->dump->line;
    }
}

typedef enum { PLACED, NEW_UNIT, NOT_PLACED } PlacementResult;

/* Decides whether a changed state is a known unit's next, or the first of a namesake that has not
 * been seen. */
static PlacementResult weigh_unseen_namesake(Placement *placement) {
    const IrLogFollower *follower = placement->follower;
    /* Nothing ran since the last dump, yet this differs from it. */
    if (follower->dump->kind == IR_DUMP_BEFORE && follower->has_after_dumps) return NEW_UNIT;
    IrUnit *known = placement->units.items[0];
    IrPart part = ir_state_part(placement->state);
    bool is_repeated = is_this_dump(follower, known->last_dump), is_likely;
    if (placement->namesakes->kind == IR_UNIT_MODULE) {
        SharedChildren shared = share_children(placement, known);
        is_likely = is_repeated && shared.all && !shared.by_signature;
    } else {
        /* Kernels are always in modules of their own. */
        is_likely = is_repeated || str_starts_with(ir_op_name(part.program, part.op), "gpu.") ||
                    !has_same_signature(placement, known);
    }
    is_likely |= placement->units.count > 1;
    if (is_likely) warn_of_namesakes(placement, "so it is not compared with the dump before");
    else if (is_repeated || !known->is_outermost)
        warn_of_namesakes(placement, "so only one module is assumed");
    return is_likely ? NEW_UNIT : PLACED;
}

/* Decides which unit the outermost operation of an MLIR dump is a state of. On PLACED, that is the
 * first of `placement->units`. */
static PlacementResult place_mlir_root(Placement *placement) {
    bool is_module = placement->namesakes->kind == IR_UNIT_MODULE;
    IrPart part = ir_state_part(placement->state);
    bool may_be_unseen =
        !(is_module && *placement->namesakes->symbol) && may_be_unseen_namesake(placement);
    if (is_module && !*placement->namesakes->symbol &&
        !keep_best(placement, count_shared_children) && holds_unnamed_module(part))
        return NEW_UNIT; /* the modules that were dumped so far are inside this one */
    if (placement->units.count == 1 && !may_be_unseen) return PLACED;
    if (keep_best(placement, awaits_this_dump) && placement->units.count == 1) return PLACED;

    IrUnit *unchanged = find_unchanged(placement);
    if (unchanged) {
        /* If this pass has dumped that unit already, this dump could equally be of a namesake that
         * the pass made identical to it. */
        if (is_this_dump(placement->follower, unchanged->last_dump))
            put_in_doubt(placement, unchanged);
        placement->units.items[0] = unchanged;
        return PLACED;
    }
    if (may_be_unseen) return weigh_unseen_namesake(placement);
    keep_best(placement, is_same_operation);
    keep_best(placement, is_module ? count_shared_children : has_same_signature);
    if (placement->units.count == 1) return PLACED;
    warn_of_namesakes(placement, "so what changed shows at the next dump of a module around it");
    put_in_doubt(placement, NULL);
    return NOT_PLACED;
}

static void gather_units(Placement *placement, bool orphans_only) {
    for (IrUnit *unit = placement->namesakes->first; unit; unit = unit->next_namesake) {
        if (!unit->state.snapshot || (orphans_only && unit->parent)) continue;
        if (orphans_only && unit->seen_at == placement->follower->dump->line) continue;
        if (!array_push(&placement->units, unit))
            placement->failed = !no_memory(placement->follower);
    }
}

static IrUnit *add_root(IrLogFollower *follower, IrNamesakes *namesakes, bool is_unnamed) {
    IrUnit *unit = ir_add_unit(&follower->units, namesakes);
    if (!unit) return no_memory(follower);
    unit->first_dump = (IrDumpOrigin){follower->pass, follower->dump->kind};
    return name_unit(follower, unit, is_unnamed);
}

bool ir_place_root(IrLogFollower *follower, IrUnitState state, IrUnitKind kind, IrUnit **unit) {
    const IrProgram *program = state.snapshot->program;
    Str subject = ir_is_paddle(program->form) ? buffer_view(&follower->dump->subject) : STR("");
    IrNamesakes *namesakes = ir_find_namesakes(&follower->units, kind, program, state.op, subject);
    if (!namesakes) return FAIL_NO_MEMORY(follower->error);
    PlacementResult result = namesakes->first ? PLACED : NEW_UNIT;
    *unit = namesakes->first;
    if (program->form == STRATA_IR_MLIR) {
        Placement placement = {follower, state, .namesakes = namesakes};
        gather_units(&placement, false);
        result = placement.units.count ? place_mlir_root(&placement) : NEW_UNIT;
        *unit = result == PLACED ? placement.units.items[0] : NULL;
        array_deinit(&placement.units);
        if (placement.failed) return false;
    }
    bool is_unnamed =
        kind == IR_UNIT_MODULE && (!state.op || ir_is_builtin_module(program, state.op));
    return result != NEW_UNIT || (*unit = add_root(follower, namesakes, is_unnamed));
}

IrUnit *ir_place_symbol(IrLogFollower *follower, Str symbol) {
    IrNamesakes *namesakes =
        ir_find_namesakes(&follower->units, IR_UNIT_FUNCTION, follower->nothing, 0, symbol);
    if (!namesakes) return no_memory(follower);
    return namesakes->first ? namesakes->first : add_root(follower, namesakes, false);
}

/* ---- What is inside a module ---- */

bool ir_count_namesakes(IrLogFollower *follower, IrUnitState module) {
    const IrProgram *program = module.snapshot->program;
    IrRange inside = ir_ops_within(program, module.op);
    for (IrId op = module.op + 1; ir_range_has(inside, op); op++) {
        if (!(ir_op(program, op)->flags & (IR_FUNCTION | IR_MODULE))) continue;
        IrNamesakes *namesakes = namesakes_of(follower, program, op);
        if (!namesakes) return false;
        if (namesakes->counted_at != follower->dump->line) namesakes->count_in_dump = 0;
        namesakes->counted_at = follower->dump->line;
        namesakes->count_in_dump++;
    }
    return true;
}

/* Finds the unit for something that is seen inside a module for the first time. That is the unit of
 * its earlier dumps by itself, if it is sure which, or else a new one. */
static IrUnit *adopt(IrLogFollower *follower, IrNamesakes *namesakes, IrUnitState state,
                     bool *is_new) {
    if (state.snapshot->program->form != STRATA_IR_MLIR && namesakes->first &&
        !namesakes->first->parent)
        return namesakes->first;
    Placement placement = {follower, state, .namesakes = namesakes};
    if (namesakes->orphan_count) gather_units(&placement, true);
    IrUnit *unit = NULL;
    if (placement.units.count == 1 && namesakes->count_in_dump == 1)
        unit = placement.units.items[0];
    else if (placement.units.count && !(unit = find_unchanged(&placement)))
        warn_of_namesakes(&placement, "so it is not compared with the dumps before");
    *is_new = placement.units.count == 0;
    array_deinit(&placement.units);
    if (placement.failed) return NULL;
    return unit || (unit = ir_add_unit(&follower->units, namesakes)) ? unit : no_memory(follower);
}

IrUnit *ir_place_child(IrLogFollower *follower, IrUnit *module, IrUnitState state, bool *is_new) {
    IrNamesakes *namesakes = namesakes_of(follower, state.snapshot->program, state.op);
    if (!namesakes) return NULL;
    *is_new = true;
    IrUnit *first = ir_find_child(&follower->units, module, namesakes);
    bool is_taken = first && first->state.snapshot && first->seen_at == follower->dump->line;
    IrUnit *unit = is_taken ? first->last_twin->twin : first;
    if (!unit) {
        if (!(unit = adopt(follower, namesakes, state, is_new))) return NULL;
        if (!ir_add_child(&follower->units, module, unit)) return no_memory(follower);
    }
    if (first) first->last_twin = unit;
    return name_unit(follower, unit, false);
}
