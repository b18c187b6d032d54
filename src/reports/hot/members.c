/* A profile's hottest members of structs. */
#include "base/hash.h"
#include "reports/hot/accesses.h"

#define DEFAULT_LIMIT 10
/* These bound the work on a flat profile. They don't depend on the limit, or shares would. */
#define MOST_FUNCTIONS 50
#define LEAST_FUNCTION_SHARE 0.1

typedef struct {
    strata_hot_member public;
    double hottest_share; /* of the instruction at `public.address` */
} HotMember;

struct strata_hot_members {
    ARRAY(HotMember) all;
    Map numbers; /* in `all`, by a hash of the struct and the path; until they are sorted */
    strata_member_coverage coverage;
    Arena arena;
};

static HotMember *member_for(strata_hot_members *members, const MemberAccess *access) {
    bool is_new;
    uint64_t key = hash_combine(access->fingerprint, hash_str(str_of(access->member)));
    MapValue *number = map_insert(&members->numbers, key, &is_new);
    if (!number) return NULL;
    if (!is_new) return &members->all.items[number->number];
    number->number = members->all.count;
    HotMember added = {
        .public = {arena_text(&members->arena, str_of(access->type)), .offset = access->offset}};
    if (*access->member) added.public.member = arena_text(&members->arena, str_of(access->member));
    return !members->arena.failed && array_push(&members->all, added) ? array_last(&members->all)
                                                                      : NULL;
}

static bool credit(void *context, const SampledAccess *sampled) {
    HotMember *member = member_for(context, sampled->access);
    if (!member) return false;
    member->public.share += sampled->share;
    if (sampled->writes) member->public.write_share += sampled->share;
    if (sampled->share <= member->hottest_share) return true;
    member->hottest_share = sampled->share;
    member->public.function = sampled->function;
    member->public.address = sampled->address;
    return true;
}

static int compare_members(const void *left, const void *right) {
    const strata_hot_member *a = left, *b = right;
    int order = (a->share < b->share) - (a->share > b->share);
    if (!order) order = strcmp(a->type, b->type);
    return order ? order : str_compare(str_of(a->member), str_of(b->member));
}

strata_hot_members *strata_hot_members_create(const strata_profile *profile,
                                              const strata_hot_member_options *options,
                                              const strata_task *task, strata_error *error) {
    strata_hot_member_options whole;
    copy_sized_struct(&whole, sizeof whole, options);
    if (whole.limit == 0) whole.limit = DEFAULT_LIMIT;
    strata_hot_members *members = calloc(1, sizeof *members);
    AccessSampler sampler = {profile, whole.module, MOST_FUNCTIONS, LEAST_FUNCTION_SHARE,
                             credit,  members,      whole.code};
    if (members ? !sample_accesses(&sampler, &members->coverage, task, error)
                : !FAIL_NO_MEMORY(error)) {
        strata_hot_members_destroy(members);
        return NULL;
    }
    array_sort(&members->all, compare_members);
    members->all.count = MIN(members->all.count, whole.limit);
    return members;
}

void strata_hot_members_destroy(strata_hot_members *members) {
    if (!members) return;
    array_deinit(&members->all);
    map_deinit(&members->numbers);
    arena_deinit(&members->arena);
    free(members);
}

const strata_hot_member *strata_hot_members_at(const strata_hot_members *members, uint32_t index) {
    return members && index < members->all.count ? &members->all.items[index].public : NULL;
}

const strata_member_coverage *strata_hot_members_coverage(const strata_hot_members *members) {
    return &members->coverage;
}
