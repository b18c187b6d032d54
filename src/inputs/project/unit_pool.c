#include "inputs/project/unit_pool.h"

#include "base/system/parallel.h"
#include "inputs/project/request.h"
#include "inputs/toolchains/build/functions.h"

/* How many lines of a failed compiler's messages go into a warning. */
#define MAX_DETAIL_LINES 12

typedef struct {
    UnitPool *pool;
    const size_t *units;
} PoolBatch;

void unit_pool_init(UnitPool *pool, const Project *project, BuildRequest *request, UnitPoolJob *job,
                    void *context) {
    *pool = (UnitPool){project, request, job, context, .lock = PTHREAD_MUTEX_INITIALIZER};
}

static void warn(const UnitPool *pool, const Error *problem) {
    Str detail = str_of(problem->detail), rest = detail, line;
    for (int i = 0; i < MAX_DETAIL_LINES; i++) str_next_line(&rest, &line);
    detail.size -= rest.size;
    task_warn(pool->request->task, "%s\n%.*s", problem->message, STR_ARG(detail));
}

void unit_pool_deinit(UnitPool *pool) {
    if (pool->failure.status != STRATA_OK) warn(pool, &pool->failure);
    if (pool->failure.status != STRATA_OK && pool->failed > 1 &&
        request_needs_objects(pool->request))
        task_warn(pool->request->task, "%zu more unit%s no object to use", pool->failed - 1,
                  pool->failed == 2 ? " has" : "s have");
    strata_error_clear(&pool->failure);
}

/* Lists an entry that stands for a unit which failed to compile. Viewing that entry compiles the
 * unit again, and so shows the compiler's errors. */
static void list_failed_unit(const FunctionSink *sink, const TranslationUnit *unit) {
    Buffer identity = {0};
    unit_append_identity(unit, str_of(unit->name), unit->identity.path.data, (Str){0}, &identity);
    Function entry = {unit->name, unit->name, unit->file, .identity = buffer_text(&identity),
                      .absence_kind = STRATA_ABSENCE_UNIT_FAILED};
    sink->add(sink->context, identity.failed ? NULL : &entry);
    buffer_deinit(&identity);
}

static bool is_no_units_own(strata_status status) {
    return status == STRATA_CANCELLED || status == STRATA_NO_MEMORY || status == STRATA_UNSUPPORTED;
}

/* After an edit of one header every object may be stale, so only one is named. */
static void report_refusal(UnitPool *pool, Error *problem) {
    bool is_missing = problem->status == STRATA_SYSTEM;
    bool stops = is_no_units_own(problem->status) || (pool->needs_all && !is_missing);
    pthread_mutex_lock(&pool->lock);
    strata_status kept = pool->failure.status;
    if (!pool->is_stopped && (stops || !kept || (kept == STRATA_SYSTEM && !is_missing))) {
        strata_error_clear(&pool->failure);
        error_move(&pool->failure, problem);
    }
    pool->failed++;
    if (stops || pool->project->units.count == 1) pool->is_stopped = true;
    pthread_mutex_unlock(&pool->lock);
    strata_error_clear(problem);
}

static void report(UnitPool *pool, const TranslationUnit *unit, Error *problem) {
    if (request_needs_objects(pool->request)) {
        report_refusal(pool, problem);
        return;
    }
    bool is_general = is_no_units_own(problem->status);
    if (!is_general && !str_starts_with(str_of(problem->message), unit->name))
        error_prefix(problem, "%s", unit->name);
    bool stops = is_general || pool->project->units.count == 1;
    if (!stops && pool->failures) list_failed_unit(pool->failures, unit);

    pthread_mutex_lock(&pool->lock);
    bool is_kept = !pool->is_stopped && (stops || (pool->failed == 0 && !pool->failures));
    if (is_kept) error_move(&pool->failure, problem);
    pool->failed++;
    if (stops) pool->is_stopped = true;
    pthread_mutex_unlock(&pool->lock);
    if (!is_kept && !stops) warn(pool, problem);
    strata_error_clear(problem);
}

static size_t unit_at(const PoolBatch *batch, size_t index) {
    return batch->units ? batch->units[index] : index;
}

static bool is_skipped(const PoolBatch *batch, size_t index) {
    const bool *skipped = batch->pool->request->objects->is_skipped;
    return skipped && skipped[unit_at(batch, index)];
}

static void do_unit(void *context, size_t index, unsigned worker) {
    (void)worker;
    const PoolBatch *batch = context;
    UnitPool *pool = batch->pool;
    BuildRequest *request = pool->request;
    size_t number = unit_at(batch, index);
    const TranslationUnit *unit = &pool->project->units.items[number];
    if (pool->is_stopped || is_skipped(batch, index)) return;
    request_progress(request, unit);
    Error problem = {0};
    Build *build =
        task_continue(request->task, &problem) ? build_create(request, unit, &problem) : NULL;
    bool done = build && pool->job(pool->context, number, &build, &problem);
    if (!(build ? build_conclude(build, done, &problem) : done)) report(pool, unit, &problem);
    build_destroy(build);
    request->units_done++;
    request_progress(request, unit);
}

bool unit_pool_run(UnitPool *pool, const size_t *units, size_t count, Error *error) {
    PoolBatch batch = {pool, units};
    for (size_t i = 0; i < count; i++) pool->request->units_wanted += !is_skipped(&batch, i);
    parallel_for(count, parallel_core_count(), do_unit, &batch);
    return !pool->is_stopped || unit_pool_blame_failure(pool, error);
}

bool unit_pool_all_failed(const UnitPool *pool) {
    return pool->failed && pool->failed == pool->request->units_done;
}

bool unit_pool_blame_failure(UnitPool *pool, Error *error) {
    error_move(error, &pool->failure);
    return false;
}
