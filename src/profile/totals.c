/* Adds the locations up by module and by function, and puts the hottest of each first. */
#include "profile/profile.h"

typedef struct {
    Map host_weights; /* the numbers of an inlined function and a host, to the weight there */
    uint64_t *hottest_host_weights; /* by number */
    bool failed;
} ProfileTotals;

static void credit(HotFunction *function, const ProfileLocation *location) {
    function->public.samples += location->samples;
    function->weight += location->weight;
    if (location->weight < function->hottest_weight) return;
    function->hottest_weight = location->weight;
    function->public.address = location->address;
}

static void credit_host(ProfileTotals *totals, HotFunction *inlined,
                        const ProfileLocation *location) {
    const HotFunction *host = location_host(location);
    bool added;
    MapValue *weight =
        map_insert(&totals->host_weights, (uint64_t)inlined->number << 32 | host->number, &added);
    totals->failed |= !weight;
    if (!weight) return;
    inlined->public.host_count += added;
    weight->number += location->weight;
    if (weight->number < totals->hottest_host_weights[inlined->number]) return;
    totals->hottest_host_weights[inlined->number] = weight->number;
    inlined->public.host = &host->public;
}

static bool is_repeated(const ProfileLocation *location, uint32_t frame) {
    for (uint32_t i = 0; i < frame; i++)
        if (location->frames[i].function == location->frames[frame].function) return true;
    return false;
}

static void add_location(ProfileTotals *totals, const ProfileLocation *location) {
    HotModule *module = (HotModule *)location_host(location)->public.module;
    module->public.samples += location->samples;
    module->weight += location->weight;
    location->frames[0].function->own_weight += location->weight;
    for (uint32_t i = 0; i < location->depth; i++) {
        if (is_repeated(location, i)) continue;
        credit(location->frames[i].function, location);
        if (i + 1 < location->depth) credit_host(totals, location->frames[i].function, location);
    }
}

static int compare_modules(const void *left, const void *right) {
    const HotModule *a = *(HotModule *const *)left, *b = *(HotModule *const *)right;
    return a->weight != b->weight ? COMPARE(b->weight, a->weight)
                                  : strcmp(a->public.name, b->public.name);
}

static int compare_functions(const void *left, const void *right) {
    const HotFunction *a = *(HotFunction *const *)left, *b = *(HotFunction *const *)right;
    if (a->weight != b->weight) return COMPARE(b->weight, a->weight);
    if (a->total_weight != b->total_weight) return COMPARE(b->total_weight, a->total_weight);
    int order = strcmp(a->public.name, b->public.name);
    return order ? order : COMPARE(a->number, b->number);
}

static void set_function_shares(const Profile *profile, HotFunction **functions, size_t count) {
    for (size_t i = 0; i < count; i++) {
        functions[i]->public.share = profile_share(profile, functions[i]->weight);
        functions[i]->public.own_share = profile_share(profile, functions[i]->own_weight);
        functions[i]->public.total_share = profile_share(profile, functions[i]->total_weight);
    }
}

static void rank(Profile *profile) {
    array_sort(&profile->modules, compare_modules);
    array_sort(&profile->functions, compare_functions);
    array_sort(&profile->inlined, compare_functions);
    for (uint32_t i = 0; i < profile->modules.count; i++) {
        HotModule *module = profile->modules.items[i];
        module->index = i;
        module->public.share = profile_share(profile, module->weight);
    }
    set_function_shares(profile, profile->functions.items, profile->functions.count);
    set_function_shares(profile, profile->inlined.items, profile->inlined.count);
}

bool profile_add_totals(Profile *profile, Error *error) {
    ProfileTotals totals = {0};
    totals.hottest_host_weights =
        calloc(profile->functions.count + profile->inlined.count, sizeof(uint64_t));
    totals.failed = !totals.hottest_host_weights;
    for (size_t i = 0; i < profile->locations.count && !totals.failed; i++)
        add_location(&totals, &profile->locations.items[i]);
    map_deinit(&totals.host_weights);
    free(totals.hottest_host_weights);
    if (totals.failed || !profile_add_up_lines(profile, LINES_INNERMOST, &profile->lines))
        return FAIL_NO_MEMORY(error);
    rank(profile);
    return true;
}
