/* Adds the sites up by module, function and source line, and puts the hottest of each first. */
#include "base/hash.h"
#include "profile/profile.h"

typedef struct {
    Profile *profile;
    Map lines;        /* a hash of a line and its function, to its index */
    Map host_weights; /* the numbers of an inlined function and a host, to the weight there */
    uint64_t *hottest_host_weights; /* by number */
    bool failed;
} Tally;

static void credit(HotFunction *function, const Site *site) {
    function->public.samples += site->samples;
    function->weight += site->weight;
    if (site->weight < function->hottest_weight) return;
    function->hottest_weight = site->weight;
    function->public.address = site->address;
}

static void credit_host(Tally *tally, HotFunction *inlined, const Site *site) {
    const HotFunction *host = site_host(site);
    bool added;
    MapValue *weight =
        map_insert(&tally->host_weights, (uint64_t)inlined->number << 32 | host->number, &added);
    tally->failed |= !weight;
    if (!weight) return;
    inlined->public.host_count += added;
    weight->number += site->weight;
    if (weight->number < tally->hottest_host_weights[inlined->number]) return;
    tally->hottest_host_weights[inlined->number] = weight->number;
    inlined->public.host = &host->public;
}

/* The copies of a function, inlined or not, share its lines. */
static void credit_line(Tally *tally, const Site *site) {
    const SiteFrame *frame = &site->frames[0];
    if (!frame->file || !site->samples) return;
    bool added;
    MapValue *index = map_insert(
        &tally->lines, hash_combine(hash_combine(0, (uintptr_t)frame->file), frame->line), &added);
    HotLine fresh = {.public = {.file = frame->file, .line = frame->line}};
    if (!index || (added && !array_push(&tally->profile->lines, fresh))) {
        tally->failed = true;
        return;
    }
    if (added) index->number = tally->profile->lines.count - 1;
    HotLine *line = &tally->profile->lines.items[index->number];
    line->public.samples += site->samples;
    line->weight += site->weight;
    if (site->weight < line->hottest_weight) return;
    line->hottest_weight = site->weight;
    line->public.function = &frame->function->public;
}

static bool is_repeated(const Site *site, uint32_t frame) {
    for (uint32_t i = 0; i < frame; i++)
        if (site->frames[i].function == site->frames[frame].function) return true;
    return false;
}

static void tally_site(Tally *tally, const Site *site) {
    HotModule *module = (HotModule *)site_host(site)->public.module;
    module->public.samples += site->samples;
    module->weight += site->weight;
    site->frames[0].function->own_weight += site->weight;
    for (uint32_t i = 0; i < site->depth; i++) {
        if (is_repeated(site, i)) continue;
        credit(site->frames[i].function, site);
        if (i + 1 < site->depth) credit_host(tally, site->frames[i].function, site);
    }
    credit_line(tally, site);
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

static int compare_lines(const void *left, const void *right) {
    const HotLine *a = left, *b = right;
    if (a->weight != b->weight) return COMPARE(b->weight, a->weight);
    int order = strcmp(a->public.file, b->public.file);
    return order ? order : COMPARE(a->public.line, b->public.line);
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
    array_sort(&profile->lines, compare_lines);
    for (uint32_t i = 0; i < profile->modules.count; i++) {
        HotModule *module = profile->modules.items[i];
        module->index = i;
        module->public.share = profile_share(profile, module->weight);
    }
    set_function_shares(profile, profile->functions.items, profile->functions.count);
    set_function_shares(profile, profile->inlined.items, profile->inlined.count);
    for (size_t i = 0; i < profile->lines.count; i++)
        profile->lines.items[i].public.share =
            profile_share(profile, profile->lines.items[i].weight);
}

bool profile_tally(Profile *profile, Error *error) {
    Tally tally = {.profile = profile};
    tally.hottest_host_weights =
        calloc(profile->functions.count + profile->inlined.count, sizeof(uint64_t));
    tally.failed = !tally.hottest_host_weights;
    for (size_t i = 0; i < profile->sites.count && !tally.failed; i++)
        tally_site(&tally, &profile->sites.items[i]);
    map_deinit(&tally.lines);
    map_deinit(&tally.host_weights);
    free(tally.hottest_host_weights);
    if (tally.failed) return FAIL_NO_MEMORY(error);
    rank(profile);
    return true;
}
