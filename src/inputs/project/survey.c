#include "inputs/project/survey.h"

#include "base/parallel.h"

/* Of a failed compiler's messages, in a warning. */
#define MAX_DETAIL_LINES 12

typedef struct {
    Survey *survey;
    const size_t *units;
} Run;

void survey_init(Survey *survey, Request *request, UnitJob *job, void *context) {
    *survey = (Survey){request, job, context, .lock = PTHREAD_MUTEX_INITIALIZER};
}

static void warn(const Survey *survey, const Error *problem) {
    Str detail = str_of(problem->detail), rest = detail, line;
    for (int i = 0; i < MAX_DETAIL_LINES; i++) str_next_line(&rest, &line);
    detail.size -= rest.size;
    task_warn(survey->request->task, "%s\n%.*s", problem->message, STR_ARG(detail));
}

void survey_deinit(Survey *survey) {
    if (survey->failure.status != STRATA_OK) warn(survey, &survey->failure);
    strata_error_clear(&survey->failure);
}

static void report(Survey *survey, const Unit *unit, Error *problem) {
    strata_status status = problem->status;
    bool is_general =
        status == STRATA_CANCELLED || status == STRATA_NO_MEMORY || status == STRATA_UNSUPPORTED;
    if (!is_general && !str_starts_with(str_of(problem->message), unit->name))
        error_prefix(problem, "%s", unit->name);
    bool stops = is_general || survey->request->project->units.count == 1;
    if (!stops && survey->failures)
        survey->failures->add(
            survey->failures->context,
            &(Function){unit->name, unit->name, unit->file, .absence = "failed to compile"});

    pthread_mutex_lock(&survey->lock);
    bool is_kept = !survey->is_stopped && (stops || (survey->failed == 0 && !survey->failures));
    if (is_kept) error_move(&survey->failure, problem);
    survey->failed++;
    if (stops) survey->is_stopped = true;
    pthread_mutex_unlock(&survey->lock);
    if (!is_kept && !stops) warn(survey, problem);
    strata_error_clear(problem);
}

static void do_unit(void *context, size_t index, unsigned worker) {
    (void)worker;
    const Run *run = context;
    Survey *survey = run->survey;
    Request *request = survey->request;
    size_t number = run->units ? run->units[index] : index;
    const Unit *unit = &request->project->units.items[number];
    if (survey->is_stopped) return;
    request_progress(request, unit);
    Error problem = {0};
    Build *build =
        task_continue(request->task, &problem) ? build_create(request, unit, &problem) : NULL;
    bool done = build && survey->job(survey->context, number, &build, &problem);
    if (!(build ? build_conclude(build, done, &problem) : done)) report(survey, unit, &problem);
    build_destroy(build);
    request->units_done++;
    request_progress(request, unit);
}

bool survey_run(Survey *survey, const size_t *units, size_t count, Error *error) {
    survey->request->units_wanted += count;
    parallel_for(count, parallel_core_count(), do_unit, &(Run){survey, units});
    return !survey->is_stopped || survey_blame_failure(survey, error);
}

bool survey_all_failed(const Survey *survey) {
    return survey->failed && survey->failed == survey->request->units_done;
}

bool survey_blame_failure(Survey *survey, Error *error) {
    error_move(error, &survey->failure);
    return false;
}
