/* A layout's life, and its members' shares of a profile. */
#include "reports/layout/layout.h"

#include "reports/hot/accesses.h"

#define DEFAULT_CACHE_LINE_SIZE 64
/* A struct may be touched from anywhere, so more are examined than for the hottest members. */
#define MOST_FUNCTIONS 300

/* Where the samples that touch one fingerprint are added up. */
typedef struct {
    double *share;
    size_t last_access; /* which may touch several structs of one type, and counts once */
} ShareCounter;

typedef struct {
    strata_layout *layout;
    Map counters; /* by fingerprint */
    size_t accesses;
    bool has_namesake; /* the profile touches a struct of this name that is laid out otherwise */
    Arena arena;
} LayoutTally;

static bool add_counter(LayoutTally *tally, uint64_t fingerprint, double *share) {
    MapValue *slot = map_insert(&tally->counters, fingerprint, NULL);
    ShareCounter *counter = slot ? arena_new(&tally->arena, ShareCounter, 1) : NULL;
    if (!counter) return false;
    counter->share = share;
    slot->pointer = counter;
    return true;
}

static bool credit(void *context, const SampledAccess *sampled) {
    LayoutTally *tally = context;
    const MemberAccess *access = sampled->access;
    tally->accesses++;
    tally->has_namesake |= access->fingerprint != tally->layout->fingerprint &&
                           strcmp(access->type, tally->layout->whole.name) == 0;
    for (size_t i = 0; i < access->touched_count; i++) {
        const MapValue *slot = map_find(&tally->counters, access->touched[i]);
        ShareCounter *counter = slot ? slot->pointer : NULL;
        if (!counter || counter->last_access == tally->accesses) continue;
        counter->last_access = tally->accesses;
        *counter->share += sampled->share;
    }
    return true;
}

static bool add_shares(strata_layout *layout, const Profile *profile, const Task *task,
                       Error *error) {
    LayoutTally tally = {.layout = layout};
    bool whole = add_counter(&tally, layout->fingerprint, &layout->whole.share);
    for (size_t i = 0; whole && i < layout->members.count; i++) {
        LaidOutMember *member = &layout->members.items[i];
        whole = member_is_gap(&member->public) ||
                add_counter(&tally, member->fingerprint, &member->public.share);
    }
    AccessSampler sampler = {profile, .most_functions = MOST_FUNCTIONS, .visit = credit,
                             .context = &tally};
    bool added =
        whole ? sample_accesses(&sampler, &layout->coverage, task, error) : FAIL_NO_MEMORY(error);
    layout->whole.coverage = &layout->coverage;
    if (added && tally.has_namesake)
        task_warn(task, "%s: its samples in another %s, whose members differ, are left out",
                  profile->name, layout->whole.name);
    map_deinit(&tally.counters);
    arena_deinit(&tally.arena);
    return added;
}

strata_layout *strata_layout_create(strata_input *input, const char *type,
                                    const strata_layout_options *options, const strata_task *task,
                                    strata_error *error) {
    strata_layout_options given;
    copy_sized_struct(&given, sizeof given, options);
    ViewOptions build = view_options_complete(given.build);
    build.view = STRATA_VIEW_ASM;
    build.omissions = 0;
    strata_layout *layout = input_accept_options(input, &build, &build, task, error)
                                ? layout_find(input, type, &build, task, error)
                                : NULL;
    if (!layout) return NULL;
    strata_struct *whole = &layout->whole;
    whole->cache_line_size =
        given.cache_line_size ? given.cache_line_size : DEFAULT_CACHE_LINE_SIZE;
    whole->cache_lines = whole->size ? (whole->size - 1) / whole->cache_line_size + 1 : 0;
    if (!given.profile || add_shares(layout, given.profile, task, error)) return layout;
    strata_layout_destroy(layout);
    return NULL;
}

void strata_layout_destroy(strata_layout *layout) {
    if (!layout) return;
    array_deinit(&layout->members);
    arena_deinit(&layout->arena);
    free(layout);
}

const strata_struct *strata_layout_struct(const strata_layout *layout) {
    return &layout->whole;
}

const strata_member *strata_layout_member(const strata_layout *layout, uint32_t index) {
    return index < layout->members.count ? &layout->members.items[index].public : NULL;
}

const char *strata_member_kind_name(strata_member_kind kind) {
    static const char *const names[] = {"field",   "base", "virtual-base", "vptr",   "discriminant",
                                        "variant", "hole", "padding",      "unknown"};
    return (size_t)kind < COUNT_OF(names) ? names[kind] : NULL;
}

bool strata_layout_render(const strata_layout *layout, const strata_render_options *options,
                          strata_writer *write, void *context, strata_error *error) {
    Renderer renderer = {.write = write, .context = context, .error = error};
    copy_sized_struct(&renderer.options, sizeof renderer.options, options);
    (renderer.options.json ? layout_write_json : layout_write_text)(layout, &renderer);
    return renderer_finish(&renderer);
}
