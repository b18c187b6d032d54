/* Tells another allocation of registers from another computation.
 *
 * The two functions are run side by side, along every path. Whenever a pair of instructions writes
 * a register on each side, those two become partners; whenever a pair reads two, they must be
 * partners. On entry each register is its own, since that is where the arguments are. */
#include "reports/diff/alignment.h"

/* In place of a partner, from the least to the most lenient. */
enum {
    PARTNER_NONE = 0,             /* it depends on the path */
    PARTNER_FRESH = FAMILY_LIMIT, /* the caller's value: any other such register will do */
    PARTNER_ANY, /* written by a line that differs, which has been reported already */
};

typedef struct {
    uint8_t partner : 7;
    uint8_t is_unread : 1; /* on some path, so it may be meant for a callee or the caller */
} Cell;

typedef struct {
    Cell cells[SIDE_COUNT][FAMILY_LIMIT];
    bool is_reached;
} State;

typedef struct {
    Alignment *alignment;
    const Convention *convention;
    uint32_t *join_of; /* for each step that a branch goes to, 1 + its place in `joins` */
    State *joins;
    State table; /* at any jump through a table */
    bool *is_table_target;
    bool has_table;
    State state;
    /* For each step: whether what reaches it has changed since it was last run. */
    bool *is_stale;
    size_t first_stale;
} Tracer;

static void set_partners(State *state, uint8_t before, uint8_t after, bool is_unread) {
    state->cells[BEFORE][before] = (Cell){after & 0x7fU, is_unread};
    state->cells[AFTER][after] = (Cell){before & 0x7fU, is_unread};
}

static void enter(State *state, const Convention *convention) {
    state->is_reached = true;
    for (uint8_t family = 0; family < FAMILY_LIMIT; family++) {
        set_partners(state, family, family, false);
        if (convention->duties[family] & DUTY_PRESERVED)
            state->cells[BEFORE][family].partner = state->cells[AFTER][family].partner =
                PARTNER_FRESH;
    }
}

static bool are_partners(const State *state, uint8_t before, uint8_t after) {
    uint8_t first = state->cells[BEFORE][before].partner;
    uint8_t second = state->cells[AFTER][after].partner;
    return (first == after && second == before) || first == PARTNER_ANY || second == PARTNER_ANY ||
           (first == PARTNER_FRESH && second == PARTNER_FRESH);
}

/* Keeps in `into` only what holds in both, and returns whether that changed it. */
static bool meet(State *into, const State *from) {
    if (!from->is_reached) return false;
    State old = *into;
    if (!into->is_reached) *into = *from;
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        for (size_t family = 0; family < FAMILY_LIMIT; family++) {
            Cell *cell = &into->cells[side][family], other = from->cells[side][family];
            bool conflict = cell->partner != other.partner && cell->partner < PARTNER_FRESH &&
                            other.partner < PARTNER_FRESH;
            if (conflict) cell->partner = PARTNER_NONE;
            else if (other.partner < cell->partner) cell->partner = other.partner;
            cell->is_unread |= other.is_unread;
        }
    }
    return memcmp(&old, into, sizeof old) != 0;
}

static uint32_t use_count(const Shape *shape, uint32_t item) {
    return item == STRATA_NONE ? 0 : shape->items.items[item].use_count;
}

/* Returns whether the registers that the two instructions read hold the same values. */
static bool run_pair(State *state, const Shape *shapes, const Step *step) {
    const Use *before = shape_uses(&shapes[BEFORE], step->items[BEFORE]);
    const Use *after = shape_uses(&shapes[AFTER], step->items[AFTER]);
    uint32_t count = MIN(use_count(&shapes[BEFORE], step->items[BEFORE]),
                         use_count(&shapes[AFTER], step->items[AFTER]));
    bool agree = true;
    for (Access access = ACCESS_READ; access <= ACCESS_WRITE; access++) {
        for (uint32_t i = 0; i < count; i++) {
            if (!(before[i].access & after[i].access & access)) continue;
            uint8_t first = (uint8_t)before[i].value, second = (uint8_t)after[i].value;
            bool is_sound = access == ACCESS_WRITE || are_partners(state, first, second);
            if (is_sound) set_partners(state, first, second, access == ACCESS_WRITE);
            agree &= is_sound;
        }
    }
    return agree;
}

static void run_alone(Cell *cells, const Shape *shape, uint32_t item) {
    for (uint32_t i = 0; i < use_count(shape, item); i++) {
        const Use *use = &shape_uses(shape, item)[i];
        if (use->access) cells[use->value].is_unread = false;
        if (use->access & ACCESS_WRITE) cells[use->value].partner = PARTNER_ANY;
    }
}

/* Nothing says how many arguments a callee takes, or whether there is a result. A value that has
 * not been read must be one; and so, to be safe, is an early argument that both sides have set. */
static bool passes_the_same(const Tracer *tracer, uint8_t duty) {
    const State *state = &tracer->state;
    for (uint8_t family = 0; family < FAMILY_LIMIT; family++) {
        uint8_t duties = tracer->convention->duties[family];
        if (!(duties & duty) || are_partners(state, family, family)) continue;
        Cell before = state->cells[BEFORE][family], after = state->cells[AFTER][family];
        bool are_both_set = before.partner != family && after.partner != family;
        if (before.is_unread || after.is_unread ||
            (duty == DUTY_ARGUMENT && duties & DUTY_EARLY_ARGUMENT && are_both_set))
            return false;
    }
    return true;
}

/* Other registers keep their partners: a compiler that knows the callee may rely on them. */
static void return_from_call(Tracer *tracer) {
    for (uint8_t family = 0; family < FAMILY_LIMIT; family++) {
        uint8_t duties = tracer->convention->duties[family];
        if (duties & (DUTY_RESULT | DUTY_EARLY_ARGUMENT))
            set_partners(&tracer->state, family, family, false);
        for (size_t side = 0; side < SIDE_COUNT && duties & DUTY_ARGUMENT; side++)
            tracer->state.cells[side][family].is_unread = false;
    }
}

static const Line *line_of(const Shape *shape, uint32_t item) {
    return item == STRATA_NONE ? NULL : &shape->part.listing->lines.items[shape_line(shape, item)];
}

static bool is_table_jump(const Tracer *tracer, const Line *line) {
    return tracer->has_table && line->flow == FLOW_JUMP && line->traits & TRAIT_INDIRECT &&
           !(line->flags & LINE_CALLS);
}

/* NULL, or why the two instructions differ. */
static const char *run_step(Tracer *tracer, const Step *step) {
    const Shape *shapes = tracer->alignment->shapes;
    if (!step_is_paired(step)) {
        for (size_t side = 0; side < SIDE_COUNT; side++)
            run_alone(tracer->state.cells[side], &shapes[side], step->items[side]);
        return NULL;
    }
    if (!run_pair(&tracer->state, shapes, step)) return "reads another value";
    const Line *line = line_of(&shapes[AFTER], step->items[AFTER]);
    bool leaves = line->flow == FLOW_JUMP && line->target == STRATA_NONE;
    if ((line->flags & LINE_CALLS || leaves) && !is_table_jump(tracer, line))
        return passes_the_same(tracer, DUTY_ARGUMENT) ? NULL : "passes other arguments";
    if (line->flow == FLOW_RETURN && !passes_the_same(tracer, DUTY_RESULT))
        return "returns another value";
    return NULL;
}

/* The step of the code that a use leads to, or STRATA_NONE. */
static uint32_t destination(const Alignment *alignment, size_t side, const Use *use) {
    if (use->kind != USE_PLACE || use->value >= alignment->shapes[side].code_count)
        return STRATA_NONE;
    return alignment->step_of[side].items[use->value];
}

static void reach_join(Tracer *tracer, size_t step, const State *state) {
    if (!meet(&tracer->joins[tracer->join_of[step] - 1], state)) return;
    tracer->is_stale[step] = true;
    tracer->first_stale = MIN(tracer->first_stale, step);
}

static void reach_table(Tracer *tracer) {
    if (!meet(&tracer->table, &tracer->state)) return;
    for (size_t i = 0; i < tracer->alignment->code_steps; i++)
        if (tracer->is_table_target[i]) reach_join(tracer, i, &tracer->table);
}

static void leave_step(Tracer *tracer, const Step *step) {
    bool goes_on = false;
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        const Shape *shape = &tracer->alignment->shapes[side];
        const Line *line = line_of(shape, step->items[side]);
        goes_on |= !line || line_falls_through(line);
        if (!line) continue;
        if (line->flow == FLOW_CALL) return_from_call(tracer);
        if (is_table_jump(tracer, line)) reach_table(tracer);
        for (uint32_t i = 0; line->target != STRATA_NONE && i < use_count(shape, step->items[side]);
             i++) {
            uint32_t to =
                destination(tracer->alignment, side, shape_uses(shape, step->items[side]) + i);
            if (to != STRATA_NONE) reach_join(tracer, to, &tracer->state);
        }
    }
    tracer->state.is_reached = goes_on;
}

/* Runs the steps from `first` up to the next that a branch goes to, and returns that. Code that
 * nothing leads to, such as a landing pad, starts as the function does. */
static size_t run_stretch(Tracer *tracer, size_t first, bool gives_reasons) {
    size_t i = first, end = tracer->alignment->code_steps;
    tracer->state = tracer->joins[tracer->join_of[first] - 1];
    do {
        if (!tracer->state.is_reached) enter(&tracer->state, tracer->convention);
        Step *step = &tracer->alignment->steps.items[i];
        const char *reason = run_step(tracer, step);
        if (gives_reasons && !step->reason) step->reason = reason;
        leave_step(tracer, step);
        i++;
    } while (i < end && !tracer->join_of[i]);
    if (i < end) reach_join(tracer, i, &tracer->state);
    return i;
}

/* Only what has changed is run again, the earliest first. */
static void trace(Tracer *tracer) {
    size_t count = tracer->alignment->code_steps;
    enter(&tracer->state, tracer->convention);
    reach_join(tracer, 0, &tracer->state);
    for (bool *stale; (stale = memchr(tracer->is_stale + tracer->first_stale, true,
                                      count - tracer->first_stale));) {
        *stale = false;
        tracer->first_stale = (size_t)(stale - tracer->is_stale);
        run_stretch(tracer, tracer->first_stale, false);
    }
    for (size_t i = 0; i < count;) i = run_stretch(tracer, i, true);
}

/* Returns how many there are, with the entry. A label whose address is taken may be the target of
 * any table. */
static uint32_t find_joins(Tracer *tracer) {
    uint32_t count = tracer->join_of[0] = 1;
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        const Shape *shape = &tracer->alignment->shapes[side];
        for (uint32_t item = 0; item < shape->items.count; item++) {
            const Line *line = line_of(shape, item);
            for (uint32_t i = 0; i < use_count(shape, item); i++) {
                uint32_t to = destination(tracer->alignment, side, shape_uses(shape, item) + i);
                if (to == STRATA_NONE || line->flow == FLOW_CALL) continue;
                if (!tracer->join_of[to]) tracer->join_of[to] = ++count;
                if (line->flow == FLOW_NEXT) tracer->has_table = tracer->is_table_target[to] = true;
            }
        }
    }
    return count;
}

bool alignment_check_registers(Alignment *alignment, const Convention *convention) {
    size_t count = alignment->code_steps;
    if (count == 0) return true;
    Tracer tracer = {alignment, convention, .join_of = calloc(count, sizeof *tracer.join_of),
                     .is_table_target = calloc(count, sizeof(bool)),
                     .is_stale = calloc(count, sizeof(bool))};
    if (tracer.join_of && tracer.is_table_target && tracer.is_stale)
        tracer.joins = calloc(find_joins(&tracer), sizeof *tracer.joins);
    bool has_memory = tracer.joins != NULL;
    if (has_memory) trace(&tracer);
    free(tracer.join_of);
    free(tracer.is_table_target);
    free(tracer.is_stale);
    free(tracer.joins);
    return has_memory;
}
