/* A dump may show a module, a function or a loop, so what is kept is the latest state of each
 * *unit*: a function, a machine function, or all of a module that is outside functions. */
#include "ir/passes/passes.h"

#include "base/hash.h"
#include "ir/model/lexical.h"
#include "ir/passes/blame.h"
#include "ir/passes/fragment.h"
#include "ir/read/read.h"
#include "ir/read/recognize.h"

/* A dump that has been read. It lasts while some unit's latest state is in it. */
typedef struct {
    IrProgram *program;
    uint64_t hash;
    size_t holders, unit_count;
} Snapshot;

typedef struct Unit Unit;

struct Unit {
    const char *function; /* NULL for the outside of a module */
    bool is_wanted, is_machine;
    Snapshot *snapshot; /* NULL before it is first seen, and after it is removed */
    IrId op;
    const Unit *module;    /* that last held it, if any has */
    uint64_t seen_at;      /* the banner of the last dump that had it */
    const char *next_pass; /* that it was last dumped before */
    IrHistory history;
    /* Modules inside one dump may have functions of one name. The first leads to the others, and
     * knows which of them was last found. */
    Unit *namesake, *last_found;
};

typedef struct {
    const IrLogQuery *query;
    const strata_ir_log_options *options;
    IrLog *log;
    const IrDump *dump;
    const char *pass;    /* the dump's, in the arena */
    const char *inliner; /* if one has run since a module was last dumped */
    const IrId *origins; /* while a fragment is being compared */
    strata_ir_log_summary summary;
    bool has_after_dumps, has_wanted_unit, has_wanted_pass;
    ARRAY(Unit *) units;
    StrMap units_by_key, pass_names;
    Unit *last_function;
    Map snapshots;      /* by the hash of their text */
    IrProgram *nothing; /* what a function is before it is made, and after it is removed */
    IrBlame blame;
    IrWarnings warnings;
    Buffer key;
    Arena arena;
    const Task *task;
    Error *error;
} Follower;

static void release(Follower *follower, Snapshot *snapshot) {
    if (!snapshot || --snapshot->holders) return;
    MapValue *entry = map_find(&follower->snapshots, snapshot->hash);
    if (entry && entry->pointer == snapshot) entry->pointer = NULL;
    strata_ir_program_destroy(snapshot->program);
    free(snapshot);
}

/* Takes over the text. The caller is the result's first holder. */
static Snapshot *read_snapshot(Follower *follower, Buffer *text, IrForm form,
                               IrWarnings *warnings) {
    IrProgram *program = ir_read_dump(text, form, follower->log->name, follower->dump->first_line,
                                      warnings, follower->error);
    Snapshot *snapshot = program ? malloc(sizeof *snapshot) : NULL;
    if (snapshot) *snapshot = (Snapshot){.program = program, .holders = 1};
    else if (program) error_set_no_memory(follower->error);
    if (!snapshot) strata_ir_program_destroy(program);
    return snapshot;
}

/* A key is a letter for the kind of unit, then a symbol. */
enum { FUNCTION_KEY = 'f', MACHINE_KEY = 'm', MODULE_KEY = 'o' };

/* NULL when memory runs out. */
static Unit *add_unit(Follower *follower, Unit model) {
    Unit *unit = arena_copy(&follower->arena, &model, 1);
    if (!unit || !array_push(&follower->units, unit)) return NULL;
    return unit->last_found = unit;
}

/* The first unit that has the follower's key. NULL when memory runs out. */
static Unit *unit_of_key(Follower *follower) {
    if (follower->key.failed) return NULL;
    const MapValue *known = str_map_find(&follower->units_by_key, buffer_view(&follower->key));
    if (known) return known->pointer;
    Str key = arena_str(&follower->arena, buffer_view(&follower->key));
    MapValue *entry = key.data ? str_map_insert(&follower->units_by_key, key, NULL) : NULL;
    if (!entry) return NULL;
    const IrLogQuery *query = follower->query;
    Unit model = {.function = key.data[0] == MODULE_KEY ? NULL : key.data + 1,
                  .is_machine = key.data[0] == MACHINE_KEY};
    model.is_wanted = !query->wants || (model.function &&
                                        query->wants(query->wants_context, str_of(model.function)));
    follower->has_wanted_unit |= model.is_wanted;
    return entry->pointer = add_unit(follower, model);
}

static Unit *next_namesake(Follower *follower, Unit *unit) {
    if (unit->namesake) return unit->namesake;
    Unit model = {unit->function, unit->is_wanted, .is_machine = unit->is_machine};
    return unit->namesake = add_unit(follower, model);
}

static Unit *find_unit(Follower *follower, char kind, const IrProgram *program, IrId op) {
    Buffer *key = &follower->key;
    key->size = 0;
    buffer_char(key, kind);
    ir_append_symbol(program, op, key);
    if (ir_is_paddle(program->form)) buffer_str(key, buffer_view(&follower->dump->subject));
    Unit *first = unit_of_key(follower);
    bool is_taken = first && first->snapshot && first->seen_at == follower->dump->line;
    Unit *unit = is_taken ? next_namesake(follower, first->last_found) : first;
    if (unit) return first->last_found = unit;
    error_set_no_memory(follower->error);
    return NULL;
}

static IrCompareOptions rules_for(const Unit *unit) {
    return (IrCompareOptions){.are_dumps = true, .skips_functions = !unit->function};
}

static IrPassRun pass_run_for(const Follower *follower, const Unit *unit, const char *pass) {
    return (IrPassRun){follower->summary.steps, follower->dump->line, pass, unit->function};
}

static bool wants_pass(const Follower *follower, const char *pass) {
    return !follower->options->pass ||
           str_find_ignoring_case(str_of(pass), str_of(follower->options->pass)) != STR_NONE;
}

/* The pass to hold to account for what is new in the dump, or NULL. */
static const char *accountable_pass(const Follower *follower, const Unit *unit) {
    if (follower->dump->kind == IR_DUMP_AFTER) return follower->pass;
    return follower->has_after_dumps ? NULL : unit->next_pass;
}

static bool report(Follower *follower, const Unit *unit, const IrComparison *comparison,
                   const char *pass) {
    const strata_ir_log_options *options = follower->options;
    if (!pass || ir_counts_are_zero(comparison->counts) || !wants_pass(follower, pass)) return true;
    follower->summary.changes++;
    if (!options->on_change) return true;
    strata_ir_diff *diff =
        options->diffs ? ir_diff_create(comparison, IR_DEFAULT_CONTEXT, follower->error) : NULL;
    const IrSide *side = comparison->after.ops.count > 1 ? &comparison->after : &comparison->before;
    strata_ir_change change = {follower->summary.steps, follower->dump->line, pass, unit->function,
                               side->program->form,     comparison->counts,   diff};
    bool goes_on =
        (diff || !options->diffs) && options->on_change(options->context, &change, follower->error);
    strata_ir_diff_destroy(diff);
    return goes_on;
}

static bool compare(Follower *follower, Unit *unit, IrPart before, IrPart after, const char *pass) {
    IrCompareOptions rules = rules_for(unit);
    rules.origins = follower->origins;
    rules.lacks_definitions = unit->function;
    IrComparison comparison;
    bool goes_on =
        ir_comparison_init(&comparison, before, after, rules, follower->task, follower->error) &&
        report(follower, unit, &comparison, pass);
    if (goes_on && follower->options->blame) {
        IrPassRun run = pass_run_for(follower, unit, pass ? pass : "a pass that was not dumped");
        ir_blame_advance(&follower->blame, &unit->history, &comparison, run);
    }
    ir_comparison_deinit(&comparison);
    return goes_on;
}

static Str text_of_part(IrPart part) {
    IrId first = ir_part_ops(part, (IrCompareOptions){.are_dumps = true}).first;
    return ir_text(part.program, ir_op(part.program, first)->start,
                   ir_op(part.program, part.op)->end);
}

/* Most passes leave most functions alone. MLIR's aliases may change under the same text. */
static bool reads_the_same(IrPart before, IrPart after) {
    bool has_aliases = after.program->form == STRATA_IR_MLIR && after.program->aliases.count;
    return before.op && after.op && !has_aliases &&
           str_equal(text_of_part(before), text_of_part(after));
}

static bool is_fragment(IrPart part) {
    return ir_op(part.program, part.op)->flags & IR_FRAGMENT;
}

/* Moves a unit on to its state in a snapshot. With `is_new`, one that is seen for the first time
 * was made by this pass; otherwise its past is unknown. */
static bool advance(Follower *follower, Unit *unit, Snapshot *snapshot, IrId op, bool is_new) {
    IrPart after = {snapshot->program, op};
    IrPart before = {unit->snapshot ? unit->snapshot->program : follower->nothing, unit->op};
    bool has_past = unit->snapshot ? !is_fragment(before) || is_fragment(after) : is_new;
    bool goes_on = true;
    if (unit->is_wanted && has_past && !(unit->snapshot && reads_the_same(before, after)))
        goes_on = compare(follower, unit, before, after, accountable_pass(follower, unit));
    if (unit->is_wanted && !has_past && follower->options->blame)
        ir_blame_start(&follower->blame, &unit->history, after, rules_for(unit),
                       pass_run_for(follower, unit, follower->pass));
    snapshot->holders++;
    snapshot->unit_count++;
    release(follower, unit->snapshot);
    unit->snapshot = snapshot;
    unit->op = op;
    unit->seen_at = follower->dump->line;
    unit->next_pass = follower->dump->kind == IR_DUMP_BEFORE ? follower->pass : NULL;
    return goes_on;
}

/* LLVM's inliner deletes functions, but dumps only those that remain. */
static const char *deleting_pass(const Follower *follower, const Unit *unit) {
    bool may_delete = strstr(follower->pass, "DCE") || strstr(follower->pass, "GlobalOpt");
    return follower->inliner && !may_delete ? follower->inliner : accountable_pass(follower, unit);
}

/* A function that no module has been seen to hold is taken to be the outermost one's. */
static bool remove_missing_functions(Follower *follower, const Unit *module, bool is_outermost) {
    for (size_t i = 0; i < follower->units.count; i++) {
        Unit *unit = follower->units.items[i];
        if (!unit->snapshot || !unit->function || unit->is_machine ||
            unit->seen_at == follower->dump->line ||
            (unit->module ? unit->module != module : !is_outermost))
            continue;
        IrPart before = {unit->snapshot->program, unit->op}, after = {follower->nothing, 0};
        if (unit->is_wanted &&
            !compare(follower, unit, before, after, deleting_pass(follower, unit)))
            return false;
        release(follower, unit->snapshot);
        unit->snapshot = NULL;
        unit->op = 0;
    }
    return true;
}

static bool take_fragment(Follower *follower, Snapshot *snapshot, IrId op) {
    Buffer *key = &follower->key;
    key->size = 0;
    buffer_printf(key, "%c%.*s", FUNCTION_KEY, STR_ARG(buffer_view(&follower->dump->subject)));
    Unit *unit = follower->dump->subject.size ? NULL : follower->last_function;
    if (!unit) unit = unit_of_key(follower);
    if (!unit) return FAIL_NO_MEMORY(follower->error);
    if (!unit->is_wanted) return true;
    if (!unit->snapshot) return advance(follower, unit, snapshot, op, false);

    IrPart before = {unit->snapshot->program, unit->op}, fragment = {snapshot->program, op};
    if (ir_splice_is_too_large(before, fragment)) {
        task_warn(follower->task, "%s:%llu: this loop is too large to be compared on its own",
                  follower->log->name, (unsigned long long)follower->dump->line);
        return true;
    }
    IrSplice splice;
    bool goes_on =
        ir_splice_init(&splice, before, fragment, follower->summary.steps, follower->error);
    if (goes_on && splice.text.size) {
        Snapshot *whole = read_snapshot(follower, &splice.text, STRATA_IR_LLVM, &(IrWarnings){0});
        IrId function = 1;
        while (whole && function + 1 < whole->program->ops.count &&
               !ir_op(whole->program, function)->first_region)
            function++;
        follower->origins = splice.layout.lines.items;
        goes_on = whole && advance(follower, unit, whole, function, false);
        follower->origins = NULL;
        release(follower, whole);
    }
    ir_splice_deinit(&splice);
    return goes_on;
}

/* A dump of MLIR's or Paddle's is one operation, so a second is the tool's own output. */
static IrId find_root(const IrProgram *program) {
    if (program->form != STRATA_IR_MLIR) return 0;
    IR_EACH_OP (op, program, IR_ROOT)
        if (ir_op(program, op)->kind == IR_OPERATION) return op;
    return 0;
}

static bool shows_module(const IrProgram *program, IrId root) {
    if (program->form == STRATA_IR_LLVM)
        return str_starts_with(str_trim_left(program->text), "; ModuleID");
    if (program->form == STRATA_IR_MLIR) return ir_op(program, root)->flags & IR_MODULE;
    return ir_is_paddle(program->form);
}

static bool selects_instructions(const char *pass) {
    return str_find_ignoring_case(str_of(pass), STR("isel")) != STR_NONE;
}

static bool take_functions(Follower *follower, Snapshot *snapshot, IrId root, const Unit *module,
                           bool module_is_known) {
    const IrProgram *program = snapshot->program;
    bool is_machine = program->form == STRATA_IR_MACHINE;
    IrRange ops = ir_ops_within(program, root);
    for (IrId op = ops.first; ir_range_has(ops, op); op++) {
        unsigned flags = ir_op(program, op)->flags;
        if (flags & IR_FRAGMENT && !module) return take_fragment(follower, snapshot, op);
        if (!(flags & IR_FUNCTION)) continue;
        Unit *unit = find_unit(follower, is_machine ? MACHINE_KEY : FUNCTION_KEY, program, op);
        bool is_new = is_machine ? selects_instructions(follower->pass) : module_is_known;
        if (!unit || !advance(follower, unit, snapshot, op, is_new)) return false;
        if (module) unit->module = module;
        if (!is_machine) follower->last_function = unit;
        op += ir_ops_within(program, op).count - 1;
    }
    return true;
}

static bool is_cut_short(const IrProgram *program) {
    IR_EACH_OP (op, program, IR_ROOT)
        if (ir_op(program, op)->flags & IR_CUT_SHORT) return true;
    return false;
}

static bool take_snapshot(Follower *follower, Snapshot *snapshot) {
    const IrProgram *program = snapshot->program;
    if (is_cut_short(program)) {
        task_warn(follower->task, "%s:%llu: this dump is cut short, so it is not compared",
                  follower->log->name, (unsigned long long)follower->dump->line);
        return true;
    }
    IrId root = find_root(program);
    if (!shows_module(program, root)) return take_functions(follower, snapshot, root, NULL, false);
    Unit *module = find_unit(follower, MODULE_KEY, program, root);
    if (!module) return false;
    bool is_known = module->snapshot != NULL;
    bool goes_on = advance(follower, module, snapshot, root, false) &&
                   take_functions(follower, snapshot, root, module, is_known) &&
                   remove_missing_functions(
                       follower, module,
                       !root || is_one_of(ir_op_name(program, root), "module builtin.module "));
    follower->inliner = NULL;
    return goes_on;
}

static bool intern_pass(Follower *follower) {
    Str name = follower->dump->pass.size ? buffer_view(&follower->dump->pass) : STR("the start");
    MapValue *entry = str_map_find(&follower->pass_names, name);
    if (!entry) {
        name = arena_str(&follower->arena, name);
        if (!name.data || !(entry = str_map_insert(&follower->pass_names, name, NULL)))
            return FAIL_NO_MEMORY(follower->error);
        entry->text = name.data;
    }
    follower->pass = entry->text;
    return true;
}

static bool take_dump(Follower *follower, IrDump *dump) {
    follower->dump = dump;
    if (!intern_pass(follower)) return false;
    /* A step is a dump after a pass, unless the log has only those before. */
    if (dump->kind == IR_DUMP_AFTER && !follower->has_after_dumps) {
        follower->has_after_dumps = true;
        follower->summary.steps = 0;
    }
    follower->summary.steps +=
        dump->kind == (follower->has_after_dumps ? IR_DUMP_AFTER : IR_DUMP_BEFORE);
    follower->has_wanted_pass |=
        dump->kind != IR_DUMP_START && wants_pass(follower, follower->pass);
    if (dump->form == STRATA_IR_LLVM && strcmp(follower->pass, "InlinerPass") == 0)
        follower->inliner = follower->pass;
    Str text = buffer_view(&dump->text), prefix;
    if (str_trim(text).size == 0) return true;

    uint64_t hash = hash_str(text);
    const MapValue *known = map_find(&follower->snapshots, hash);
    const Snapshot *same = known ? known->pointer : NULL;
    if (same && same->holders == same->unit_count && follower->has_after_dumps) return true;

    IrForm form = ir_recognize(text, &prefix);
    if (!form && dump->kind != IR_DUMP_START) form = dump->form;
    if (!form || prefix.size) return true;
    Snapshot *snapshot = read_snapshot(follower, &dump->text, form, &follower->warnings);
    if (!snapshot) return false;
    MapValue *entry = map_insert(&follower->snapshots, snapshot->hash = hash, NULL);
    if (entry) entry->pointer = snapshot;
    bool goes_on = (entry || FAIL_NO_MEMORY(follower->error)) && take_snapshot(follower, snapshot);
    release(follower, snapshot);
    return goes_on;
}

static bool check_findings(const Follower *follower) {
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

static bool report_events(Follower *follower) {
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

static void follower_deinit(Follower *follower) {
    for (size_t i = 0; i < follower->units.count; i++) {
        release(follower, follower->units.items[i]->snapshot);
        free(follower->units.items[i]->history.lives);
    }
    strata_ir_program_destroy(follower->nothing);
    array_deinit(&follower->units);
    str_map_deinit(&follower->units_by_key);
    str_map_deinit(&follower->pass_names);
    map_deinit(&follower->snapshots);
    ir_blame_deinit(&follower->blame);
    buffer_deinit(&follower->key);
    arena_deinit(&follower->arena);
}

bool ir_follow_passes(IrLog *log, const IrLogQuery *query, strata_ir_log_summary *summary,
                      const Task *task, Error *error) {
    Follower follower = {.query = query,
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
