/* Many look-ups at once. Requests are grouped by unit, and the units are parsed side by side in the
 * order of the file, which is the order that they are inflated in. */
#include "symbolize/batch.h"
#include "symbolize/workers.h"

/* The most requests in one job: enough to be worth a thread, and few enough for threads to share a
 * giant unit. */
#define JOB_SIZE 2048
#define NO_GROUP UINT32_MAX
/* Answers are bucketed by these bits of their addresses. The bits below vary within one function,
 * and addresses that differ only above them are in different units. */
#define BUCKET_SHIFT 8
#define MAX_BUCKETS 16384

/* A member of the batch: a module that has requests. Those are sorted into a group for each of its
 * units, from `first_group` up, and a last one for addresses in no unit. */
typedef struct {
    Module *module;
    DebugInfo *info;
    atomic_bool has_pending;
    uint32_t first_group, group_count;
    size_t hint; /* neighbouring requests are mostly in one unit */
} BatchModule;

typedef struct {
    const BatchModule *member;
    UnitId unit;
    uint32_t first, count; /* in `order` */
} UnitJob;

typedef struct {
    strata_batch *batch;
    WorkerPool pool;
    ARRAY(BatchModule) members;
    ARRAY(uint32_t) member_of_placement;
    atomic_bool has_index;
    UnitSet round;          /* the listed units first, and then, if need be, the others */
    uint32_t *placement_of; /* for each request, until the answers are laid out */
    uint32_t *order;        /* then, in the same space: the pending answers, by group */
    ARRAY(uint32_t) counts; /* for counting sorts */
    ARRAY(UnitJob) jobs;
} BatchSolver;

static bool same_library(const strata_request *a, const strata_request *b) {
    return a->library == b->library ||
           (a->library && b->library && strcmp(a->library, b->library) == 0);
}

/* Leaves each request's member in `placement_of`. */
static bool gather_members(BatchSolver *solver, const strata_request *requests) {
    Map numbers = {0};
    uint32_t member = 0;
    size_t i = 0;
    for (; i < solver->batch->count; i++) {
        const char *library = requests[i].library;
        if (i == 0 || !same_library(&requests[i], &requests[i - 1])) {
            Module *module =
                library ? symbolizer_intern_module(solver->pool.symbolizer, library) : NULL;
            bool added;
            MapValue *number = map_insert(&numbers, (uintptr_t)module, &added);
            if (!number || (library && !module)) break;
            if (added) number->number = solver->members.count;
            if (added && !array_push(&solver->members, (BatchModule){.module = module})) break;
            member = (uint32_t)number->number;
        }
        solver->placement_of[i] = member;
    }
    map_deinit(&numbers);
    return i == solver->batch->count;
}

static void open_member(void *context, size_t index, unsigned worker, DebugParser *parser) {
    (void)worker, (void)parser;
    BatchSolver *solver = context;
    Module *module = solver->members.items[index].module;
    if (module && module_open(module) && module_saved_index(module)) solver->has_index = true;
}

/* Placement i is module i's own, for requests that name no section. Those that do get further
 * placements. */
static bool assign_placements(BatchSolver *solver, const strata_request *requests) {
    strata_batch *batch = solver->batch;
    for (uint32_t i = 0; i < solver->members.count; i++) {
        Module *module = solver->members.items[i].module;
        bool needs_section = module && module->binary && module->binary->is_relocatable;
        RequestPlacement plain = needs_section ? (RequestPlacement){.module = module}
                                               : place_request(module, &(strata_request){0});
        if (!array_push(&batch->placements, plain) || !array_push(&solver->member_of_placement, i))
            return false;
    }
    for (size_t i = 0; i < batch->count; i++) {
        uint32_t member = solver->placement_of[i];
        const RequestPlacement *plain = &batch->placements.items[member];
        if (LIKELY(plain->is_placed && !requests[i].section)) continue;
        if (!plain->module || !plain->module->binary) continue;
        RequestPlacement placement = place_request(plain->module, &requests[i]);
        solver->placement_of[i] = (uint32_t)batch->placements.count;
        if (!array_push(&batch->placements, placement) ||
            !array_push(&solver->member_of_placement, member))
            return false;
    }
    return true;
}

/* `count` zeroes and one more. NULL when memory runs out. */
static uint32_t *zero_counts(BatchSolver *solver, size_t count) {
    if (!array_reserve(&solver->counts, count + 1)) return NULL;
    return memset(solver->counts.items, 0, (count + 1) * sizeof(uint32_t));
}

/* Turns counts, each stored at its key plus 1, into the offset at which each key's items start. */
static void sum_counts(uint32_t *counts, size_t count) {
    for (size_t key = 0; key < count; key++) counts[key + 1] += counts[key];
}

static bool lay_out_answers(BatchSolver *solver, const strata_request *requests) {
    strata_batch *batch = solver->batch;
    size_t buckets = MAX_BUCKETS;
    while (buckets > MAX(batch->count, 1)) buckets /= 2;
    uint32_t *next = zero_counts(solver, buckets);
    if (!next) return false;
    for (size_t i = 0; i < batch->count; i++)
        next[(requests[i].address >> BUCKET_SHIFT & (buckets - 1)) + 1]++;
    sum_counts(next, buckets);
    for (size_t i = 0; i < batch->count; i++) {
        batch->slot_of[i] = next[requests[i].address >> BUCKET_SHIFT & (buckets - 1)]++;
        batch->answers[batch->slot_of[i]] =
            (Answer){requests[i].address, .placement = solver->placement_of[i]};
    }
    return true;
}

static BatchModule *member_of(const BatchSolver *solver, const Answer *answer) {
    return &solver->members.items[solver->member_of_placement.items[answer->placement]];
}

static void begin_answers(const BatchSolver *solver, size_t first, size_t end) {
    for (size_t i = first; i < end; i++) {
        Answer *answer = &solver->batch->answers[i];
        answer_begin(answer, &solver->batch->placements.items[answer->placement]);
        BatchModule *member = member_of(solver, answer);
        if (answer->state == ANSWER_PENDING && !member->has_pending) member->has_pending = true;
    }
}

static void begin_slice(void *context, size_t slice, unsigned worker, DebugParser *parser) {
    (void)worker, (void)parser;
    const BatchSolver *solver = context;
    begin_answers(solver, slice * JOB_SIZE, MIN((slice + 1) * JOB_SIZE, solver->batch->count));
}

/* Only with a saved index is there work enough here for threads. */
static bool begin_all(BatchSolver *solver, Error *error) {
    size_t count = solver->batch->count;
    if (solver->has_index)
        return worker_pool_run(&solver->pool, NULL, (count + JOB_SIZE - 1) / JOB_SIZE, begin_slice,
                               solver, error);
    begin_answers(solver, 0, count);
    return true;
}

static void read_member_units(void *context, size_t index, unsigned worker, DebugParser *parser) {
    (void)worker;
    const BatchSolver *solver = context;
    BatchModule *member = &solver->members.items[index];
    member->group_count = 0;
    if (!member->has_pending) return;
    member->has_pending = false;
    member->group_count = 1;
    if (!(member->info = module_debug_info(member->module, parser))) return;
    member->group_count +=
        (uint32_t)debug_info_read_units(member->info, solver->round, solver->batch->count, parser);
}

static uint32_t choose_group(const BatchSolver *solver, const Answer *answer) {
    BatchModule *member = member_of(solver, answer);
    uint64_t placed = answer->address + solver->batch->placements.items[answer->placement].bias;
    UnitId unit = NO_UNIT;
    if (member->info)
        unit = debug_info_find_unit(member->info, solver->round, placed, &member->hint, NULL);
    if (unit == NO_UNIT && member->info && solver->round == UNITS_LISTED) {
        if (!member->has_pending) member->has_pending = true;
        return NO_GROUP;
    }
    return member->first_group + MIN(unit, member->group_count - 1);
}

/* Adds a job for each of a module's groups that has requests, and plans what to inflate for them.
 * `ends` has where each group ends in `order`. */
static bool plan_member(BatchSolver *solver, const BatchModule *member, const uint32_t *ends) {
    DebugInfo *info = member->group_count ? member->info : NULL;
    uint64_t reach = 0;
    for (uint32_t i = 0; i < member->group_count; i++) {
        uint32_t group = member->first_group + i;
        uint32_t first = group ? ends[group - 1] : 0;
        UnitId unit = i + 1 < member->group_count ? i : NO_UNIT;
        uint64_t unit_end = info && first < ends[group] ? prefetch_expect_unit(info, unit) : 0;
        reach = MAX(reach, unit_end);
        UnitJob job = {member, unit, first, ends[group] - first};
        if (job.count && !array_push(&solver->jobs, job)) return false;
    }
    return !info || prefetch_plan(info, reach, &solver->pool.prefetches);
}

/* Splits each job of more than JOB_SIZE requests. The further parts go last, so that the first part
 * has built the unit's tables by the time they run. */
static bool split_large_jobs(BatchSolver *solver) {
    for (size_t i = 0; i < solver->jobs.count; i++) {
        UnitJob rest = solver->jobs.items[i];
        if (rest.count <= JOB_SIZE) continue;
        solver->jobs.items[i].count = JOB_SIZE;
        rest.first += JOB_SIZE;
        rest.count -= JOB_SIZE;
        if (!array_push(&solver->jobs, rest)) return false;
    }
    return true;
}

/* A counting sort of the requests by group. */
static bool plan_jobs(BatchSolver *solver, uint32_t group_count) {
    uint32_t *next = zero_counts(solver, group_count);
    if (!next) return false;
    Answer *answers = solver->batch->answers;
    for (size_t i = 0; i < solver->batch->count; i++)
        if (answers[i].state == ANSWER_PENDING &&
            (answers[i].group = choose_group(solver, &answers[i])) != NO_GROUP)
            next[answers[i].group + 1]++;
    sum_counts(next, group_count);
    for (uint32_t i = 0; i < solver->batch->count; i++)
        if (answers[i].state == ANSWER_PENDING && answers[i].group != NO_GROUP)
            solver->order[next[answers[i].group]++] = i;

    solver->jobs.count = 0;
    bool planned = true;
    for (size_t i = 0; planned && i < solver->members.count; i++)
        planned = plan_member(solver, &solver->members.items[i], next);
    return planned && split_large_jobs(solver);
}

static void run_job(void *context, size_t index, unsigned worker, DebugParser *parser) {
    (void)worker;
    const BatchSolver *solver = context;
    const UnitJob *job = &solver->jobs.items[index];
    DebugUnit *unit =
        job->member->info ? debug_info_unit(job->member->info, job->unit, parser) : NULL;
    if (unit && job->count > 1) unit->is_asked_often = true;
    for (uint32_t i = 0; i < job->count; i++) {
        Answer *answer = &solver->batch->answers[solver->order[job->first + i]];
        answer_from_unit(answer, &solver->batch->placements.items[answer->placement], unit, parser);
    }
}

static bool run_round(BatchSolver *solver, UnitSet round, Error *error) {
    WorkerPool *pool = &solver->pool;
    bool any_pending = false;
    for (size_t i = 0; i < solver->members.count; i++)
        any_pending |= solver->members.items[i].has_pending;
    if (!any_pending) return true;

    solver->round = round;
    if (!worker_pool_run(pool, NULL, solver->members.count, read_member_units, solver, error))
        return false;
    uint32_t group_count = 0;
    for (size_t i = 0; i < solver->members.count; i++) {
        solver->members.items[i].first_group = group_count;
        group_count += solver->members.items[i].group_count;
    }
    return (plan_jobs(solver, group_count) || FAIL_NO_MEMORY(error)) &&
           worker_pool_run(pool, "reading units", solver->jobs.count, run_job, solver, error);
}

static bool solve(BatchSolver *solver, const strata_request *requests, Error *error) {
    WorkerPool *pool = &solver->pool;
    return (gather_members(solver, requests) || FAIL_NO_MEMORY(error)) &&
           worker_pool_run(pool, NULL, solver->members.count, open_member, solver, error) &&
           (assign_placements(solver, requests) || FAIL_NO_MEMORY(error)) &&
           (lay_out_answers(solver, requests) || FAIL_NO_MEMORY(error)) &&
           begin_all(solver, error) && run_round(solver, UNITS_LISTED, error) &&
           run_round(solver, UNITS_UNLISTED, error);
}

bool batch_solve(strata_batch *batch, strata_symbolizer *symbolizer, const strata_request *requests,
                 uint32_t *scratch, const Task *task, Error *error) {
    BatchSolver solver = {.batch = batch};
    solver.placement_of = solver.order = scratch;
    worker_pool_init(&solver.pool, symbolizer, task);
    bool solved = solve(&solver, requests, error);
    worker_pool_deinit(&solver.pool);
    array_deinit(&solver.members);
    array_deinit(&solver.member_of_placement);
    array_deinit(&solver.counts);
    array_deinit(&solver.jobs);
    return solved;
}
