/* Many look-ups at once. Requests are grouped by unit, and the units are parsed side by side in the
 * order of the file, which is the order that they are inflated in. */
#include "base/pages.h"
#include "symbolize/answer.h"
#include "symbolize/crew.h"

/* Requests in one job: enough to be worth a thread, few enough for threads to share a giant unit.
 */
#define JOB_SIZE 2048
#define NO_GROUP UINT32_MAX
/* How many answers ahead memory is asked for. */
#define LOOK_AHEAD ((size_t)6)

struct strata_batch {
    Answer *answers;
    size_t count;
    ARRAY(Origin) origins;
};

/* A module that has requests. Its units are groups first_group and up; the last is for no unit. */
typedef struct {
    Module *module;
    Dwarf *dwarf;
    atomic_bool has_pending;
    uint32_t first_group, group_count;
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
    RoundKind round;
    uint32_t *group_of; /* for each request */
    uint32_t *order;    /* the pending requests, by group */
    ARRAY(uint32_t) group_ends;
    ARRAY(Job) jobs;
} Solver;

static bool same_library(const strata_request *a, const strata_request *b) {
    return a->library == b->library ||
           (a->library && b->library && strcmp(a->library, b->library) == 0);
}

/* Leaves each request's member in its answer's `origin`. */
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
        solver->batch->answers[i] = (Answer){requests[i].address, .origin = member};
    }
    map_deinit(&numbers);
    return i == solver->batch->count;
}

static void open_member(void *context, size_t index, unsigned worker, Workspace *workspace) {
    (void)worker, (void)workspace;
    Module *module = ((Solver *)context)->members.items[index].module;
    if (module && module_open(module)) module_saved_index(module);
}

/* Each member's plain origin has the member's own number. Requests in sections get further ones. */
static bool assign_origins(Solver *solver, const strata_request *requests) {
    strata_batch *batch = solver->batch;
    for (uint32_t i = 0; i < solver->members.count; i++) {
        Module *module = solver->members.items[i].module;
        bool needs_section = module && module->binary && module->binary->type == ET_REL;
        Origin plain =
            needs_section ? (Origin){.module = module} : origin_of(module, &(strata_request){0});
        if (!array_push(&batch->origins, plain) || !array_push(&solver->member_of_origin, i))
            return false;
    }
    for (size_t i = 0; i < batch->count; i++) {
        uint32_t member = batch->answers[i].origin;
        const Origin *plain = &batch->origins.items[member];
        if (LIKELY(plain->is_placed && !requests[i].section)) continue;
        if (!plain->module || !plain->module->binary) continue;
        Origin origin = origin_of(plain->module, &requests[i]);
        batch->answers[i].origin = (uint32_t)batch->origins.count;
        if (!array_push(&batch->origins, origin) || !array_push(&solver->member_of_origin, member))
            return false;
    }
    return true;
}

static size_t slice_count(const Solver *solver) {
    return (solver->batch->count + JOB_SIZE - 1) / JOB_SIZE;
}

static size_t slice_end(const Solver *solver, size_t slice) {
    return MIN((slice + 1) * JOB_SIZE, solver->batch->count);
}

static Member *member_of(const Solver *solver, const Answer *answer) {
    return &solver->members.items[solver->member_of_origin.items[answer->origin]];
}

static void mark_pending(Member *member) {
    if (!member->has_pending) member->has_pending = true;
}

static void begin_slice(void *context, size_t slice, unsigned worker, Workspace *workspace) {
    (void)worker, (void)workspace;
    const Solver *solver = context;
    for (size_t i = slice * JOB_SIZE; i < slice_end(solver, slice); i++) {
        Answer *answer = &solver->batch->answers[i];
        answer_begin(answer, &solver->batch->origins.items[answer->origin]);
        if (answer->state == ANSWER_PENDING) mark_pending(member_of(solver, answer));
    }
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
    if (solver->round == LISTED_ROUND) return;
    dwarf_read_unlisted_units(dwarf, workspace);
    member->group_count += (uint32_t)dwarf->unlisted_count;
}

static uint32_t choose_group(const Solver *solver, const Answer *answer) {
    if (answer->state != ANSWER_PENDING) return NO_GROUP;
    Member *member = member_of(solver, answer);
    uint64_t placed = answer->address + solver->batch->origins.items[answer->origin].bias;
    UnitId unit = NO_UNIT;
    if (member->dwarf && solver->round == UNLISTED_ROUND) {
        unit = dwarf_unlisted_unit_at(member->dwarf, placed);
    } else if (member->dwarf && (unit = dwarf_listed_unit_at(member->dwarf, placed)) == NO_UNIT) {
        mark_pending(member);
        return NO_GROUP;
    }
    return member->first_group + MIN(unit, member->group_count - 1);
}

static void group_slice(void *context, size_t slice, unsigned worker, Workspace *workspace) {
    (void)worker, (void)workspace;
    const Solver *solver = context;
    for (size_t i = slice * JOB_SIZE; i < slice_end(solver, slice); i++)
        solver->group_of[i] = choose_group(solver, &solver->batch->answers[i]);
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
        for (; first < ends[group]; first += JOB_SIZE) {
            Job job = {member, unit, first, MIN(ends[group] - first, JOB_SIZE)};
            if (!array_push(&solver->jobs, job)) return false;
        }
    }
    return !info || debug_info_plan(info, reach, &solver->crew.prefetches);
}

/* A counting sort of the requests by group. */
static bool plan_jobs(Solver *solver, uint32_t group_count) {
    if (!array_reserve(&solver->group_ends, (size_t)group_count + 1)) return false;
    uint32_t *next = memset(solver->group_ends.items, 0, ((size_t)group_count + 1) * sizeof *next);
    const uint32_t *group_of = solver->group_of;
    for (size_t i = 0; i < solver->batch->count; i++)
        if (group_of[i] != NO_GROUP) next[group_of[i] + 1]++;
    for (uint32_t group = 0; group < group_count; group++) next[group + 1] += next[group];
    for (uint32_t i = 0; i < solver->batch->count; i++)
        if (group_of[i] != NO_GROUP) solver->order[next[group_of[i]]++] = i;

    solver->jobs.count = 0;
    bool planned = true;
    for (size_t i = 0; planned && i < solver->members.count; i++)
        planned = plan_member(solver, &solver->members.items[i], next);

    return planned;
}

/* In order of address, each search through a unit's tables finds the last one's path in the cache.
 */
static void run_job(void *context, size_t index, unsigned worker, Workspace *workspace) {
    (void)worker;
    const Solver *solver = context;
    const Job *job = &solver->jobs.items[index];
    Answer *answers = solver->batch->answers;
    Range sorted[JOB_SIZE];
    Range spare[JOB_SIZE];
    for (uint32_t i = 0; i < job->count; i++) {
        uint32_t request = solver->order[job->first + i];
        sorted[i] = (Range){answers[request].address, .value = request};
    }
    ranges_sort(sorted, spare, job->count);

    Unit *unit = job->member->dwarf ? dwarf_unit(job->member->dwarf, job->unit, workspace) : NULL;
    for (uint32_t i = 0; i < job->count; i++) {
        Answer *answer = &answers[sorted[i].value];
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
    return crew_run(crew, NULL, slice_count(solver), group_slice, solver, error) &&
           (plan_jobs(solver, group_count) || FAIL_NO_MEMORY(error)) &&
           crew_run(crew, "reading units", solver->jobs.count, run_job, solver, error);
}

static bool solve(Solver *solver, const strata_request *requests, Error *error) {
    Crew *crew = &solver->crew;
    return (gather_members(solver, requests) || FAIL_NO_MEMORY(error)) &&
           crew_run(crew, NULL, solver->members.count, open_member, solver, error) &&
           (assign_origins(solver, requests) || FAIL_NO_MEMORY(error)) &&
           crew_run(crew, NULL, slice_count(solver), begin_slice, solver, error) &&
           run_round(solver, LISTED_ROUND, error) && run_round(solver, UNLISTED_ROUND, error);
}

/* The answers, then the solver's two numbers for each. */
static size_t storage_size(size_t count) {
    return pages_round_up(count * (sizeof(Answer) + 2 * sizeof(uint32_t)));
}

strata_batch *strata_symbolize_batch(strata_symbolizer *symbolizer, const strata_request *requests,
                                     size_t count, const strata_task *task, strata_error *error) {
    if (count > STRATA_MAX_BATCH) {
        error_set(error, STRATA_OVER_LIMIT, "a batch takes at most %u requests", STRATA_MAX_BATCH);
        return NULL;
    }
    strata_batch *batch = calloc(1, sizeof *batch);
    if (!batch || !(batch->answers = pages_create(storage_size(count)))) {
        free(batch);
        error_set_no_memory(error);
        return NULL;
    }
    batch->count = count;
    Solver solver = {batch, .group_of = (uint32_t *)(batch->answers + count)};
    solver.order = solver.group_of + count;
    crew_init(&solver.crew, symbolizer, task);
    bool solved = solve(&solver, requests, error);
    crew_deinit(&solver.crew);
    array_deinit(&solver.members);
    array_deinit(&solver.member_of_origin);
    array_deinit(&solver.group_ends);
    array_deinit(&solver.jobs);
    if (solved) return batch;
    strata_batch_destroy(batch);
    return NULL;
}

void strata_batch_destroy(strata_batch *batch) {
    if (!batch) return;
    pages_destroy(batch->answers, storage_size(batch->count));
    array_deinit(&batch->origins);
    free(batch);
}

/* Callers go through in order, and what the answers point to is scattered. So a scope is asked for
 * well ahead, and what it points to once it has arrived. */
static void prefetch_after(const Answer *answer) {
    __builtin_prefetch(answer_scope(answer + 2 * LOOK_AHEAD));
    const Scope *scope = answer_scope(answer + LOOK_AHEAD);
    if (!scope) return;
    __builtin_prefetch(scope->name);
    __builtin_prefetch(scope->caller);
    __builtin_prefetch(answer[LOOK_AHEAD].location.file);
    scope = answer_scope(answer + LOOK_AHEAD / 2);
    if (scope && scope->caller) __builtin_prefetch(scope->caller->name);
}

size_t strata_batch_frames(const strata_batch *batch, size_t index, strata_frame *frames,
                           size_t capacity) {
    if (index >= batch->count) return 0;
    if (batch->count - index > 2 * LOOK_AHEAD) prefetch_after(&batch->answers[index]);
    const Answer *answer = &batch->answers[index];
    return answer_frames(answer, &batch->origins.items[answer->origin], frames, capacity);
}
