/* Follows a log from dump to dump: reads each, and takes it apart into the states of units. */
#include "base/hash.h"
#include "ir/model/functions.h"
#include "ir/passes/follower.h"
#include "ir/passes/fragment.h"
#include "ir/read/read.h"

#include <inttypes.h>

/* Takes over the text. The caller is the result's first holder. */
static IrSnapshot *read_snapshot(IrLogFollower *follower, Buffer *text, IrForm form,
                                 IrWarnings *warnings) {
    IrProgram *program = ir_read_dump(text, form, follower->log->name, follower->dump->first_line,
                                      warnings, follower->error);
    IrSnapshot *snapshot = program ? ir_snapshot_create(program) : NULL;
    if (program && !snapshot) error_set_no_memory(follower->error);
    return snapshot;
}

/* Advances a function after a dump of one of its loops. Its new state is its last one, with the
 * loop's blocks in the place of the old ones. */
static bool splice_loop(IrLogFollower *follower, IrUnit *unit, IrPart loop) {
    IrSplice splice;
    bool goes_on = ir_splice_init(&splice, ir_state_part(unit->state), loop,
                                  follower->summary.steps, follower->error);
    if (goes_on && splice.text.size) {
        IrSnapshot *whole = read_snapshot(follower, &splice.text, STRATA_IR_LLVM, &(IrWarnings){0});
        IrId function = 1;
        while (whole && function + 1 < whole->program->ops.count &&
               !ir_op(whole->program, function)->first_region)
            function++;
        follower->origins = splice.layout.lines.items;
        goes_on = whole && ir_advance_unit(follower, unit, (IrUnitState){whole, function}, false);
        follower->origins = NULL;
        ir_snapshot_release(&follower->units, whole);
    }
    ir_splice_deinit(&splice);
    return goes_on;
}

/* A loop whose banner names no function is taken to be in the last one. That is sure only in a log
 * that has a banner for every pass, whether or not it changed anything. */
static void warn_if_function_is_a_guess(IrLogFollower *follower, const IrUnit *function) {
    if (follower->shows_idle_passes || !follower->has_after_dumps || follower->has_warned_of_loops)
        return;
    follower->has_warned_of_loops = true;
    task_warn(follower->task,
              "%s:%" PRIu64 ": the log does not say which function this loop is in, so %s is "
              "assumed; -print-after-all or -print-changed with no =quiet makes it say",
              follower->log->name, follower->dump->line, function->namesakes->symbol);
}

static bool take_loop(IrLogFollower *follower, IrUnitState loop) {
    Str symbol = buffer_view(&follower->dump->subject);
    IrUnit *unit = symbol.size ? NULL : follower->last_function;
    if (unit) warn_if_function_is_a_guess(follower, unit);
    if (!unit && !(unit = ir_place_symbol(follower, symbol))) return false;
    if (!unit->is_wanted) return true;
    if (!unit->state.snapshot) return ir_advance_unit(follower, unit, loop, false);
    if (!ir_splice_is_too_large(ir_state_part(unit->state), ir_state_part(loop)))
        return splice_loop(follower, unit, ir_state_part(loop));
    task_warn(follower->task, "%s:%" PRIu64 ": this loop is too large to be compared on its own",
              follower->log->name, follower->dump->line);
    return true;
}

/* Advances each function, or the loop, in a dump of less than a module. `root` is MLIR's one
 * operation, or else 0. */
static bool take_functions(IrLogFollower *follower, IrSnapshot *snapshot, IrId root) {
    const IrProgram *program = snapshot->program;
    IrUnitKind kind = program->form == STRATA_IR_MACHINE ? IR_UNIT_MACHINE : IR_UNIT_FUNCTION;
    bool is_new = kind == IR_UNIT_MACHINE &&
                  str_find_ignoring_case(str_of(follower->pass), STR("isel")) != STR_NONE;
    IrRange ops = ir_ops_within(program, root);
    for (IrId op = ops.first; ir_range_has(ops, op); op++) {
        IrUnitState state = {snapshot, op};
        if (ir_op(program, op)->flags & IR_FRAGMENT) return take_loop(follower, state);
        if (!(ir_op(program, op)->flags & IR_FUNCTION)) continue;
        IrUnit *unit;
        if (!ir_place_root(follower, state, kind, &unit) ||
            (unit && !ir_advance_unit(follower, unit, state, is_new)))
            return false;
        if (kind == IR_UNIT_FUNCTION) follower->last_function = unit;
        op += ir_ops_within(program, op).count - 1;
    }
    return true;
}

/* Advances a module and each unit inside it. With `is_new`, a module that had no state was made by
 * this pass, and so was all that it holds. */
static bool take_module(IrLogFollower *follower, IrUnit *module, IrUnitState state, bool is_new) {
    const IrProgram *program = state.snapshot->program;
    bool has_past = module->state.snapshot || is_new;
    if (!ir_advance_unit(follower, module, state, is_new)) return false;
    unsigned unit_flags = program->form == STRATA_IR_MLIR ? IR_FUNCTION | IR_MODULE : IR_FUNCTION;
    IrRange ops = ir_ops_within(program, state.op);
    for (IrId op = state.op + 1; ir_range_has(ops, op); op++) {
        if (!(ir_op(program, op)->flags & unit_flags)) continue;
        IrUnitState inner = {state.snapshot, op};
        bool is_unseen;
        IrUnit *unit = ir_place_child(follower, module, inner, &is_unseen);
        bool is_function = ir_op(program, op)->flags & IR_FUNCTION;
        if (!unit || !(is_function ? ir_advance_unit : take_module)(follower, unit, inner,
                                                                    has_past && is_unseen))
            return false;
        if (is_function) follower->last_function = unit;
        op += ir_ops_within(program, op).count - 1;
    }
    return true;
}

/* Reports as removed the units of `module` that this dump lacks. If the dump is of a whole program,
 * that includes functions that no module has been seen to hold. */
static bool remove_missing_units(IrLogFollower *follower, const IrUnit *module, bool is_whole) {
    for (size_t i = 0; i < follower->units.all.count; i++) {
        IrUnit *unit = follower->units.all.items[i];
        if (!unit->state.snapshot || unit->seen_at == follower->dump->line) continue;
        const IrUnit *top = unit;
        while (top->parent && top != module) top = top->parent;
        bool is_orphan = is_whole && top != module && top->namesakes->kind != IR_UNIT_MACHINE;
        /* This dump has units of the same name, and the orphan may be one of them, so it is not
         * reported as removed. */
        if (is_orphan && top->namesakes->counted_at == follower->dump->line)
            ir_forget_unit(follower, unit);
        else if ((top == module || (is_orphan && top->namesakes->kind == IR_UNIT_FUNCTION)) &&
                 !ir_remove_unit(follower, unit))
            return false;
    }
    return true;
}

static Str module_id(const IrProgram *program) {
    Str text = str_trim_left(program->text);
    return str_starts_with(text, "; ModuleID") ? str_cut(&text, '\n') : STR("");
}

/* Forgets all units when a dump's module ID differs from the last. A build's log has one source
 * file after another, and each has functions of its own. */
static void forget_other_source(IrLogFollower *follower, const IrUnit *module, Str id) {
    if (!module->state.snapshot || str_equal(module_id(module->state.snapshot->program), id))
        return;
    for (size_t i = 0; i < follower->units.all.count; i++)
        ir_forget_unit(follower, follower->units.all.items[i]);
}

static bool holds_module(IrPart module) {
    IrRange inside = ir_ops_within(module.program, module.op);
    for (IrId op = module.op + 1; ir_range_has(inside, op); op++)
        if (ir_op(module.program, op)->flags & IR_MODULE) return true;
    return false;
}

static bool take_root_module(IrLogFollower *follower, IrUnitState state) {
    const IrProgram *program = state.snapshot->program;
    IrUnit *module;
    if (!ir_place_root(follower, state, IR_UNIT_MODULE, &module)) return false;
    if (!module) return true;
    if (program->form == STRATA_IR_LLVM) forget_other_source(follower, module, module_id(program));
    bool is_mlir = program->form == STRATA_IR_MLIR;
    bool is_whole = !is_mlir || (!module->parent && ir_is_builtin_module(program, state.op));
    state.snapshot->is_whole = is_whole;
    module->is_outermost =
        is_whole && (!*module->namesakes->symbol || holds_module(ir_state_part(state)));
    bool goes_on = (!is_mlir || ir_count_namesakes(follower, state)) &&
                   take_module(follower, module, state, false) &&
                   remove_missing_units(follower, module, is_whole);
    follower->inliner = NULL;
    return goes_on;
}

static bool take_snapshot(IrLogFollower *follower, IrSnapshot *snapshot) {
    const IrProgram *program = snapshot->program;
    IrId first = 0;
    IR_EACH_OP (id, program, IR_ROOT) {
        const IrOp *op = ir_op(program, id);
        if (!first && op->kind == IR_OPERATION) first = id;
        if (!(op->flags & IR_CUT_SHORT)) continue;
        task_warn(follower->task, "%s:%" PRIu64 ": this dump is cut short, so it is not compared",
                  follower->log->name, follower->dump->line);
        return true;
    }
    if (!first) return true;
    IrId root = program->form == STRATA_IR_MLIR ? first : 0;
    bool shows_module = root ? ir_op(program, root)->flags & IR_MODULE
                             : ir_is_paddle(program->form) || module_id(program).size;
    return shows_module ? take_root_module(follower, (IrUnitState){snapshot, root})
                        : take_functions(follower, snapshot, root);
}

static bool intern_pass(IrLogFollower *follower) {
    Str name = follower->dump->pass.size ? buffer_view(&follower->dump->pass) : STR("the start");
    MapValue *entry = str_map_find(&follower->pass_names, name);
    if (!entry) {
        name = arena_str(&follower->units.arena, name);
        if (!name.data || !(entry = str_map_insert(&follower->pass_names, name, NULL)))
            return FAIL_NO_MEMORY(follower->error);
        entry->text = name.data;
    }
    follower->pass = entry->text;
    return true;
}

/* Numbers the passes that ran. Each dump after a pass is a step; in a log that has none, each dump
 * before one is. */
static void count_step(IrLogFollower *follower) {
    const IrDump *dump = follower->dump;
    if (dump->kind == IR_DUMP_AFTER && !follower->has_after_dumps) {
        follower->has_after_dumps = true;
        follower->summary.steps = 0;
    }
    follower->summary.steps +=
        dump->kind == (follower->has_after_dumps ? IR_DUMP_AFTER : IR_DUMP_BEFORE);
    follower->has_wanted_pass |=
        dump->kind != IR_DUMP_START && ir_wants_pass(follower, follower->pass);
    if (dump->form == STRATA_IR_LLVM && strcmp(follower->pass, "InlinerPass") == 0)
        follower->inliner = follower->pass;
}

/* Whether a dump can be skipped unread, as most can: it has the same text as an earlier dump that
 * is still the latest state of all that it shows. */
static bool repeats_last_dump(IrLogFollower *follower, uint64_t hash) {
    const MapValue *known = map_find(&follower->units.snapshots, hash);
    const IrSnapshot *same = known ? known->pointer : NULL;
    if (!same || same->units_left != same->unit_count || !follower->has_after_dumps) return false;
    follower->shows_idle_passes = true;
    if (same->root->namesakes->kind == IR_UNIT_FUNCTION) follower->last_function = same->root;
    if (follower->dump->form != STRATA_IR_MLIR) return true;
    /* Which pass last dumped a unit is evidence for telling namesakes apart. */
    if (same->root->namesakes->first != same->root->namesakes->last) return false;
    same->root->last_dump = (IrDumpOrigin){follower->pass, follower->dump->kind};
    return true;
}

/* A banner with no IR under it still tells which function the passes have come to. */
static bool take_banner_alone(IrLogFollower *follower) {
    const IrNamesakes *named =
        ir_find_namesakes(&follower->units, IR_UNIT_FUNCTION, follower->nothing, 0,
                          buffer_view(&follower->dump->subject));
    if (!named) return FAIL_NO_MEMORY(follower->error);
    follower->shows_idle_passes = true;
    if (*named->symbol && named->first) follower->last_function = named->first;
    return true;
}

static bool take_dump(IrLogFollower *follower, IrDump *dump) {
    follower->dump = dump;
    if (!intern_pass(follower)) return false;
    count_step(follower);
    if (dump->has_no_ir) return take_banner_alone(follower);
    if (str_trim(buffer_view(&dump->text)).size == 0) return true;
    uint64_t hash = hash_str(buffer_view(&dump->text));
    if (repeats_last_dump(follower, hash)) return true;
    IrForm form = ir_dump_form(dump);
    if (!form) return true;
    IrSnapshot *snapshot = read_snapshot(follower, &dump->text, form, &follower->warnings);
    if (!snapshot) return false;
    MapValue *entry = map_insert(&follower->units.snapshots, snapshot->hash = hash, NULL);
    if (entry) entry->pointer = snapshot;
    bool goes_on = (entry || FAIL_NO_MEMORY(follower->error)) &&
                   take_snapshot(follower, snapshot) &&
                   (!follower->units.arena.failed || FAIL_NO_MEMORY(follower->error));
    ir_snapshot_release(&follower->units, snapshot);
    return goes_on;
}

static bool check_findings(const IrLogFollower *follower) {
    const char *name = follower->log->name;
    if (follower->summary.steps == 0)
        return FAIL(follower->error, STRATA_BAD_INPUT,
                    "%s: has no dumps of passes; they come from -print-after-all, -print-changed, "
                    "--mlir-print-ir-after-all or Paddle's IR printing",
                    name);
    if (follower->options->function && !follower->has_wanted_unit)
        return FAIL(follower->error, STRATA_NOT_FOUND, "%s: shows no function named %s", name,
                    follower->options->function);
    return follower->has_wanted_pass ||
           FAIL(follower->error, STRATA_NOT_FOUND, "%s: has no pass named %s", name,
                follower->options->pass);
}

static bool report_events(IrLogFollower *follower) {
    const strata_ir_log_options *options = follower->options;
    if (!options->blame) return true;
    if (!ir_blame_finish(&follower->blame, follower->error)) return false;
    if (follower->blame.events.count == 0)
        return FAIL(follower->error, STRATA_NOT_FOUND, "%s: no operation has \"%s\" in it",
                    follower->log->name, options->blame);
    for (size_t i = 0; options->on_event && i < follower->blame.events.count; i++)
        if (!options->on_event(options->context, &follower->blame.events.items[i], follower->error))
            return false;
    return true;
}

static void follower_deinit(IrLogFollower *follower) {
    ir_units_deinit(&follower->units);
    strata_ir_program_destroy(follower->nothing);
    str_map_deinit(&follower->pass_names);
    ir_blame_deinit(&follower->blame);
}

bool ir_follow_passes(IrLog *log, const IrLogQuery *query, strata_ir_log_summary *summary,
                      const Task *task, Error *error) {
    IrLogFollower follower = {.query = query,
                              .options = &query->options,
                              .log = log,
                              .nothing = ir_program_create(error),
                              .warnings = {.task = task},
                              .task = task,
                              .error = error};
    ir_blame_init(&follower.blame, str_of(query->options.blame));
    bool goes_on = follower.nothing != NULL;
    for (IrDump *dump; goes_on && (goes_on = ir_log_next(log, &dump, error)) && dump;) {
        goes_on = task_continue(task, error) && take_dump(&follower, dump);
        task_progress(task, "reading the log", log->bytes_read / MIB, log->size / MIB);
    }
    ir_warnings_finish(&follower.warnings, log->name);
    goes_on = goes_on && check_findings(&follower) && report_events(&follower);
    if (summary) *summary = follower.summary;
    follower_deinit(&follower);
    return goes_on;
}
