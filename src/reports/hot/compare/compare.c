/* Checks that two profiles count the same thing, and tells each change from sampling noise. */
#include "reports/hot/compare/compare.h"

#include "profile/event.h"

#include <math.h>

static const char *event_of(const Profile *profile) {
    return profile->events.items[0].name;
}

static bool check_events(ProfileDiff *diff, const Task *task, Error *error) {
    const Profile *before = diff->profiles[BEFORE], *after = diff->profiles[AFTER];
    EventName first = event_name_parse(str_of(event_of(before)));
    EventName second = event_name_parse(str_of(event_of(after)));
    diff->is_time = event_is_clock(first) && event_is_clock(second);
    if (!diff->is_time && !str_equal(first.name, second.name))
        return FAIL(
            error, STRATA_BAD_INPUT, "%s counts %s and %s counts %s, so they don't compare; %s",
            before->name, event_of(before), after->name, event_of(after),
            before->events.count + after->events.count > 2 ? "--event can choose one that both have"
                                                           : "record both with the same -e");
    /* No clock ticks each nanosecond. */
    if (diff->is_time && (before->period == 1 || after->period == 1))
        return FAIL(error, STRATA_BAD_INPUT,
                    "%s: its samples have no periods, so their time is unknown; save it with "
                    "`period` among perf script's fields",
                    (before->period == 1 ? before : after)->name);
    if (event_counts_in(first, 'u') != event_counts_in(second, 'u') ||
        event_counts_in(first, 'k') != event_counts_in(second, 'k'))
        task_warn(task, "%s counts %s and %s counts %s, so one leaves out code that the other has",
                  before->name, event_of(before), after->name, event_of(after));
    return true;
}

static double weight_of(const CostChange *row, size_t side) {
    return row->sides[side] ? row->sides[side]->weight : 0;
}

/* Samples are taken to fall independently, so a weight's variance is its mean times the period. If
 * nothing changed, both weights have one mean, which is best estimated from the two together: the
 * finer recording counts for more. */
static double noise_of(const ProfileDiff *diff, const CostChange *row) {
    return NOISE_DEVIATIONS * sqrt(weight_of(row, BEFORE) * diff->profiles[AFTER]->typical_period +
                                   weight_of(row, AFTER) * diff->profiles[BEFORE]->typical_period);
}

bool cost_change_passes_noise(const ProfileDiff *diff, const CostChange *row) {
    return fabs(weight_of(row, AFTER) - weight_of(row, BEFORE)) > noise_of(diff, row);
}

static void judge(const ProfileDiff *diff, CostChange *row) {
    for (size_t side = 0; side < SIDE_COUNT; side++)
        if (row->sides[side])
            row->sides[side]->share = 100 * row->sides[side]->weight /
                                      (double)MAX(diff->profiles[side]->events.items[0].weight, 1);
    strata_cost_change *change = &row->public;
    change->before = row->sides[BEFORE];
    change->after = row->sides[AFTER];
    change->change = weight_of(row, AFTER) - weight_of(row, BEFORE);
    change->noise = noise_of(diff, row);
    if (change->trend != STRATA_TREND_UNKNOWN && cost_change_passes_noise(diff, row))
        change->trend = change->change < 0 ? STRATA_TREND_LESS : STRATA_TREND_MORE;
}

static int compare_changes(const void *left, const void *right) {
    const strata_cost_change *a = left, *b = right;
    double first = fabs(a->change), second = fabs(b->change);
    int order = (first < second) - (first > second);
    if (!order) order = strcmp(a->name, b->name);
    return order ? order : COMPARE(cost_change_latest(a)->line, cost_change_latest(b)->line);
}

/* Drops the rows that have no samples, and judges and sorts the rest. */
static void rank(const ProfileDiff *diff, CostChanges *rows) {
    size_t kept = 0;
    for (size_t i = 0; i < rows->count; i++) {
        judge(diff, &rows->items[i]);
        if (rows->items[i].public.noise > 0) rows->items[kept++] = rows->items[i];
    }
    rows->count = kept;
    array_sort(rows, compare_changes);
}

static bool compare_profiles(ProfileDiff *diff, const Task *task, Error *error) {
    if (!check_events(diff, task, error)) return false;
    diff->total.public.name = "all";
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        strata_cost whole = {.weight = (double)diff->profiles[side]->events.items[0].weight};
        diff->total.sides[side] = arena_copy(&diff->arena, &whole, 1);
    }
    profile_diff_add_functions(diff);
    if (!diff->arena.failed && !profile_diff_add_loops(diff, task, error)) return false;
    if (diff->arena.failed) return FAIL_NO_MEMORY(error);
    judge(diff, &diff->total);
    rank(diff, &diff->functions);
    rank(diff, &diff->loops);
    return true;
}

strata_profile_diff *strata_profile_diff_create(const strata_profile *before,
                                                const strata_profile *after,
                                                const strata_task *task, strata_error *error) {
    ProfileDiff *diff = malloc(sizeof *diff);
    if (diff) *diff = (ProfileDiff){.profiles = {before, after}};
    if (diff ? compare_profiles(diff, task, error) : FAIL_NO_MEMORY(error)) return diff;
    strata_profile_diff_destroy(diff);
    return NULL;
}

void strata_profile_diff_destroy(strata_profile_diff *diff) {
    if (!diff) return;
    array_deinit(&diff->functions);
    array_deinit(&diff->loops);
    array_deinit(&diff->pairs);
    arena_deinit(&diff->arena);
    free(diff);
}

bool strata_profile_diff_is_time(const strata_profile_diff *diff) {
    return diff->is_time;
}

const strata_cost_change *strata_profile_diff_total(const strata_profile_diff *diff) {
    return &diff->total.public;
}

const strata_cost_change *strata_profile_diff_function(const strata_profile_diff *diff,
                                                       uint32_t index) {
    return index < diff->functions.count ? &diff->functions.items[index].public : NULL;
}

const strata_cost_change *strata_profile_diff_loop(const strata_profile_diff *diff,
                                                   uint32_t index) {
    return index < diff->loops.count ? &diff->loops.items[index].public : NULL;
}

bool strata_profile_diff_render(const strata_profile_diff *diff,
                                const strata_profile_render_options *options, strata_writer *write,
                                void *context, strata_error *error) {
    strata_profile_render_options whole;
    copy_sized_struct(&whole, sizeof whole, options);
    if (whole.format == STRATA_PROFILE_FOLDED)
        return FAIL(error, STRATA_BAD_INPUT, "a comparison of two profiles has no stacks to fold");
    if (whole.limit == 0) whole.limit = UINT32_MAX;
    Renderer renderer = {.write = write, .context = context, .error = error};
    bool is_json = whole.format == STRATA_PROFILE_JSON;
    if (is_json || !(whole.details & STRATA_DETAIL_FULL_NAMES))
        for (size_t i = 0; i < diff->functions.count; i++)
            short_names_add(&renderer.names, str_of(diff->functions.items[i].public.name));
    (is_json ? profile_diff_write_json : profile_diff_write_text)(diff, &whole, &renderer);
    return renderer_finish(&renderer);
}
