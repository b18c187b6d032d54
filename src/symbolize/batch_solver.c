/* Many look-ups at once. Requests are grouped by unit, and the units are parsed side by side in the
 * order of the file, which is the order that they are inflated in. */
#include "symbolize/batch.h"
#include "symbolize/crew.h"

/* Enough requests to be worth a thread, and few enough for threads to share a giant unit. */
#define JOB_SIZE 2048
#define NO_GROUP UINT32_MAX
/* Answers are ordered by these bits of their addresses. Less than a function is lost below them,
 * and what differs only above them is in another unit. */
#define BUCKET_SHIFT 8
#define MAX_BUCKETS 16384

/* A module that has requests. Its units are groups first_group and up; the last is for no unit. */
typedef struct {
    Module *module;
    Dwarf *dwarf;
    atomic_bool has_pending;
    uint32_t first_group, group_count;
    size_t hint;
} Member;

typedef struct {
    const Member *member;
    UnitId unit;
    uint32_t first, count; /* in `order` */
} Job;

/* The first round takes what .debug_aranges lists. The second, if need be, takes the rest. */
typedef enum { LISTED_ROUND, UNLISTED_ROUND } RoundKind;

typedef struct {
    strata_batch *batch;
    Crew crew;
    ARRAY(Member) members;
    ARRAY(uint32_t) member_of_origin;
    atomic_bool has_index;
    RoundKind round;
    uint32_t *origin_of;   /* for each request, until the answers are laid out */
    uint32_t *order;       /* then, in the same space: the pending answers, by group */
    ARRAY(uint32_t) tally; /* for counting sorts */
    ARRAY(Job) jobs;
} Solver;

static bool same_library(const strata_request *a, const strata_request *b) {
    return a->library == b->library ||
           (a->library && b->library && strcmp(a->library, b->library) == 0);
}

/* Leaves each request's member in `origin_of`. */
static bool gather_members(Solver *solver, const strata_request *requests) {
    Map numbers = {0};
    uint32_t member = 0;
    size_t i = 0;
    for (; i < solver->batch->count; i++) {
        const char *library = requests[i].library;
        if (i == 0 || !same_library(&requests[i], &requests[i - 1])) {
            Module *module =
                library ? symbolizer_intern_module(solver->crew.symbolizer, library) : NULL;
            bool added;
            MapValue *number = map_insert(&numbers, (uintptr_t)module, &added);
            if (!number || (library && !module)) break;
            if (added) number->number = solver->members.count;
            if (added && !array_push(&solver->members, (Member){.module = module})) break;
            member = (uint32_t)number->number;
        }
        solver->origin_of[i] = member;
    }
    map_deinit(&numbers);
    return i == solver->batch->count;
}

static void open_member(void *context, size_t index, unsigned worker, Workspace *workspace) {
    (void)worker, (void)workspace;
    Solver *solver = context;
    Module *module = solver->members.items[index].module;
    if (module && module_open(module) && module_saved_index(module)) solver->has_index = true;
}

/* Each member's plain origin has the member's own number. Requests in sections get further ones. */
static bool assign_origins(Solver *solver, const strata_request *requests) {
    strata_batch *batch = solver->batch;
    for (uint32_t i = 0; i < solver->members.count; i++) {
        Module *module = solver->members.items[i].module;
        bool needs_section = module && module->binary && module->binary->is_relocatable;
        Origin plain =
            needs_section ? (Origin){.module = module} : origin_of(module, &(strata_request){0});
        if (!array_push(&batch->origins, plain) || !array_push(&solver->member_of_origin, i))
            return false;
    }
    for (size_t i = 0; i < batch->count; i++) {
        uint32_t member = solver->origin_of[i];
        const Origin *plain = &batch->origins.items[member];
        if (LIKELY(plain->is_placed && !requests[i].section)) continue;
        if (!plain->module || !plain->module->binary) continue;
        Origin origin = origin_of(plain->module, &requests[i]);
        solver->origin_of[i] = (uint32_t)batch->origins.count;
        if (!array_push(&batch->origins, origin) || !array_push(&solver->member_of_origin, member))
            return false;
    }
    return true;
}

/* `count` zeroes and one more. NULL when memory runs out. */
static uint32_t *start_tally(Solver *solver, size_t count) {
    if (!array_reserve(&solver->tally, count + 1)) return NULL;
    return memset(solver->tally.items, 0, (count + 1) * sizeof(uint32_t));
}

/* Each key was counted one place up. Leaves where each key's first item goes. */
static void sum_tally(uint32_t *tally, size_t count) {
    for (size_t key = 0; key < count; key++) tally[key + 1] += tally[key];
}

static bool lay_out_answers(Solver *solver, const strata_request *requests) {
    strata_batch *batch = solver->batch;
    size_t buckets = MAX_BUCKETS;
    while (buckets > MAX(batch->count, 1)) buckets /= 2;
    uint32_t *next = start_tally(solver, buckets);
    if (!next) return false;
    for (size_t i = 0; i < batch->count; i++)
        next[(requests[i].address >> BUCKET_SHIFT & (buckets - 1)) + 1]++;
    sum_tally(next, buckets);
    for (size_t i = 0; i < batch->count; i++) {
        batch->slot_of[i] = next[requests[i].address >> BUCKET_SHIFT & (buckets - 1)]++;
        batch->answers[batch->slot_of[i]] =
            (Answer){requests[i].address, .origin = solver->origin_of[i]};
    }
    return true;
}

static Member *member_of(const Solver *solver, const Answer *answer) {
    return &solver->members.items[solver->member_of_origin.items[answer->origin]];
}

static void begin_answers(const Solver *solver, size_t first, size_t end) {
    for (size_t i = first; i < end; i++) {
        Answer *answer = &solver->batch->answers[i];
        answer_begin(answer, &solver->batch->origins.items[answer->origin]);
        Member *member = member_of(solver, answer);
        if (answer->state == ANSWER_PENDING && !member->has_pending) member->has_pending = true;
    }
}

static void begin_slice(void *context, size_t slice, unsigned worker, Workspace *workspace) {
    (void)worker, (void)workspace;
    const Solver *solver = context;
    begin_answers(solver, slice * JOB_SIZE, MIN((slice + 1) * JOB_SIZE, solver->batch->count));
}

/* Only with a saved index is there work enough here for threads. */
static bool begin_all(Solver *solver, Error *error) {
    size_t count = solver->batch->count;
    if (solver->has_index)
        return crew_run(&solver->crew, NULL, (count + JOB_SIZE - 1) / JOB_SIZE, begin_slice, solver,
                        error);
    begin_answers(solver, 0, count);
    return true;
}

static void read_member_units(void *context, size_t index, unsigned worker, Workspace *workspace) {
    (void)worker;
    const Solver *solver = context;
    Member *member = &solver->members.items[index];
    member->group_count = 0;
    if (!member->has_pending) return;
    member->has_pending = false;
    member->group_count = 1;
    Dwarf *dwarf = member->dwarf = debug_info_dwarf(&member->module->debug_info, workspace);
    if (!dwarf) return;
    member->group_count += (uint32_t)dwarf->run_count;
    if (solver->round == LISTED_ROUND) {
        dwarf_expect_lookups(dwarf, solver->batch->count, workspace);
        return;
    }
    dwarf_read_unlisted_units(dwarf, workspace);
    member->group_count += (uint32_t)dwarf->unlisted_count;
}

/* Neighbours are mostly in one unit, so each search tries the last one's range first. */
static UnitId listed_unit_at(Member *member, uint64_t address) {
    const Dwarf *dwarf = member->dwarf;
    return once_is_done(&dwarf->listed_once)
               ? range_map_find_near(&dwarf->listed, address, &member->hint)
               : dwarf_listed_unit_at(dwarf, address);
}

static uint32_t choose_group(const Solver *solver, const Answer *answer) {
    Member *member = member_of(solver, answer);
    uint64_t placed = answer->address + solver->batch->origins.items[answer->origin].bias;
    UnitId unit = NO_UNIT;
    if (member->dwarf && solver->round == UNLISTED_ROUND) {
        unit = dwarf_unlisted_unit_at(member->dwarf, placed);
    } else if (member->dwarf && (unit = listed_unit_at(member, placed)) == NO_UNIT) {
        if (!member->has_pending) member->has_pending = true;
        return NO_GROUP;
    }
    return member->first_group + MIN(unit, member->group_count - 1);
}

/* `ends` has where each group ends in `order`. */
static bool plan_member(Solver *solver, const Member *member, const uint32_t *ends) {
    DebugInfo *info = member->group_count && member->dwarf ? &member->module->debug_info : NULL;
    uint64_t reach = 0;
    for (uint32_t i = 0; i < member->group_count; i++) {
        uint32_t group = member->first_group + i;
        uint32_t first = group ? ends[group - 1] : 0;
        UnitId unit = i + 1 < member->group_count ? i : NO_UNIT;
        uint64_t unit_end = info && first < ends[group] ? debug_info_expect_unit(info, unit) : 0;
        reach = MAX(reach, unit_end);
        Job job = {member, unit, first, ends[group] - first};
        if (job.count && !array_push(&solver->jobs, job)) return false;
    }
    return !info || debug_info_plan(info, reach, &solver->crew.prefetches);
}

/* The further parts of a large job go last, by when its first part has built the unit's tables. */
static bool split_large_jobs(Solver *solver) {
    for (size_t i = 0; i < solver->jobs.count; i++) {
        Job rest = solver->jobs.items[i];
        if (rest.count <= JOB_SIZE) continue;
        solver->jobs.items[i].count = JOB_SIZE;
        rest.first += JOB_SIZE;
        rest.count -= JOB_SIZE;
        if (!array_push(&solver->jobs, rest)) return false;
    }
    return true;
}

/* A counting sort of the requests by group. */
static bool plan_jobs(Solver *solver, uint32_t group_count) {
    uint32_t *next = start_tally(solver, group_count);
    if (!next) return false;
    Answer *answers = solver->batch->answers;
    for (size_t i = 0; i < solver->batch->count; i++)
        if (answers[i].state == ANSWER_PENDING &&
            (answers[i].group = choose_group(solver, &answers[i])) != NO_GROUP)
            next[answers[i].group + 1]++;
    sum_tally(next, group_count);
    for (uint32_t i = 0; i < solver->batch->count; i++)
        if (answers[i].state == ANSWER_PENDING && answers[i].group != NO_GROUP)
            solver->order[next[answers[i].group]++] = i;

    solver->jobs.count = 0;
    bool planned = true;
    for (size_t i = 0; planned && i < solver->members.count; i++)
        planned = plan_member(solver, &solver->members.items[i], next);
    return planned && split_large_jobs(solver);
}

static void run_job(void *context, size_t index, unsigned worker, Workspace *workspace) {
    (void)worker;
    const Solver *solver = context;
    const Job *job = &solver->jobs.items[index];
    Unit *unit = job->member->dwarf ? dwarf_unit(job->member->dwarf, job->unit, workspace) : NULL;
    if (unit && job->count > 1) dwarf_expect_several(unit);
    for (uint32_t i = 0; i < job->count; i++) {
        Answer *answer = &solver->batch->answers[solver->order[job->first + i]];
        answer_from_unit(answer, &solver->batch->origins.items[answer->origin], unit, workspace);
    }
}

static bool run_round(Solver *solver, RoundKind round, Error *error) {
    Crew *crew = &solver->crew;
    bool any_pending = false;
    for (size_t i = 0; i < solver->members.count; i++)
        any_pending |= solver->members.items[i].has_pending;
    if (!any_pending) return true;

    solver->round = round;
    if (!crew_run(crew, NULL, solver->members.count, read_member_units, solver, error))
        return false;
    uint32_t group_count = 0;
    for (size_t i = 0; i < solver->members.count; i++) {
        solver->members.items[i].first_group = group_count;
        group_count += solver->members.items[i].group_count;
    }
    return (plan_jobs(solver, group_count) || FAIL_NO_MEMORY(error)) &&
           crew_run(crew, "reading units", solver->jobs.count, run_job, solver, error);
}

static bool solve(Solver *solver, const strata_request *requests, Error *error) {
    Crew *crew = &solver->crew;
    return (gather_members(solver, requests) || FAIL_NO_MEMORY(error)) &&
           crew_run(crew, NULL, solver->members.count, open_member, solver, error) &&
           (assign_origins(solver, requests) || FAIL_NO_MEMORY(error)) &&
           (lay_out_answers(solver, requests) || FAIL_NO_MEMORY(error)) &&
           begin_all(solver, error) && run_round(solver, LISTED_ROUND, error) &&
           run_round(solver, UNLISTED_ROUND, error);
}

bool batch_solve(strata_batch *batch, strata_symbolizer *symbolizer, const strata_request *requests,
                 uint32_t *scratch, const Task *task, Error *error) {
    Solver solver = {.batch = batch};
    solver.origin_of = solver.order = scratch;
    crew_init(&solver.crew, symbolizer, task);
    bool solved = solve(&solver, requests, error);
    crew_deinit(&solver.crew);
    array_deinit(&solver.members);
    array_deinit(&solver.member_of_origin);
    array_deinit(&solver.tally);
    array_deinit(&solver.jobs);
    return solved;
}
