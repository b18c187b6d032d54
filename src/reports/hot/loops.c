#include "reports/hot/loops.h"

#include "analysis/loops/loops.h"
#include "base/arena_text.h"
#include "base/text/path.h"
#include "names/names.h"
#include "render/own_source.h"

#define DEFAULT_LIMIT 10
/* Bounds the work on a flat profile, in which few of the hot functions may have a loop. */
#define FUNCTIONS_PER_LOOP 5
/* A block with less of its loop's samples than this does not decide the loop's kind. */
#define LEAST_BLOCK_PART 0.01

LoopPlace loop_place_find(const Listing *listing, const Loop *loop, Arena *arena) {
    OwnSource source = own_source_find(listing, loop->statement);
    const Position *own = strata_listing_position(listing, source.own);
    const Position *callee = strata_listing_position(listing, source.callee);
    char *file = own ? arena_text(arena, str_of(own->file)) : NULL;
    if (!file) return (LoopPlace){0};
    path_normalize(file);
    return (LoopPlace){file, own->line, own->source_state,
                       arena_text_or_null(arena, own->caller != STRATA_NONE ? own->function : NULL),
                       arena_text_or_null(arena, callee ? callee->function : NULL)};
}

bool symbols_share_original(const char *a, const char *b) {
    return a && b && str_equal(name_original(str_of(a)), name_original(str_of(b)));
}

bool sampled_loops_init(SampledLoops *loops, const Listing *listing, Arena *arena) {
    *loops = (SampledLoops){listing, arena_new(arena, double, listing->loops.count),
                            arena_new(arena, bool, listing->blocks.count)};
    if (!loops->own_shares || !loops->has_run) return false;
    const double *shares = listing->shares[STRATA_PART_BLOCK];
    const Block *blocks = listing->blocks.items;
    for (size_t i = 0; i < listing->blocks.count; i++)
        if (blocks[i].loop != STRATA_NONE) loops->own_shares[blocks[i].loop] += shares[i];
    for (size_t i = 0; i < listing->blocks.count; i++)
        loops->has_run[i] = blocks[i].loop != STRATA_NONE &&
                            shares[i] >= LEAST_BLOCK_PART * loops->own_shares[blocks[i].loop];
    return true;
}

strata_loop_kind sampled_loop_kind(const SampledLoops *loops, uint32_t loop) {
    return loop_kind_of_blocks(loops->listing, loop, loops->has_run, NULL);
}

static uint64_t entry_address(const Listing *listing, const Loop *loop) {
    for (uint32_t i = loop->header; i <= loop->last_line; i++)
        if (listing->lines.items[i].encoding != STRATA_NONE)
            return listing->encodings.items[listing->lines.items[i].encoding].address;
    return 0;
}

static const char *readable_name(Arena *arena, const char *symbol) {
    if (!symbol) return NULL;
    Buffer name = {0};
    name_append_readable(&name, str_of(symbol));
    return arena_take_text(arena, &name);
}

static HotLoop describe_loop(const strata_hot_function *function, const SampledLoops *sampled,
                             uint32_t number, Arena *arena) {
    const Listing *listing = sampled->listing;
    const Loop *loop = &listing->loops.items[number];
    LoopPlace place = loop_place_find(listing, loop, arena);
    strata_hot_loop public = {function,
                              entry_address(listing, loop),
                              place.file,
                              place.line,
                              .inlined = readable_name(arena, place.inlined),
                              .inlined_linkage_name = place.inlined,
                              .share = strata_listing_share(listing, STRATA_PART_LOOP, number),
                              .own_share = sampled->own_shares[number],
                              .summary = arena_copy(arena, loop->summary, 1),
                              .kind = sampled_loop_kind(sampled, number),
                              .role = loop->role,
                              .library_linkage_name = place.library,
                              .source_state = place.source_state};
    return (HotLoop){public, listing, number, loop->innermost};
}

typedef struct {
    strata_hot_loops *loops;
    uint32_t limit;
    CodeVisitor visitor; /* its `least_share` is what a loop must pass to be among the hottest */
} LoopRanking;

static bool rank_loop(LoopRanking *ranking, HotLoop hot) {
    strata_hot_loops *loops = ranking->loops;
    size_t place = 0;
    while (place < loops->all.count &&
           loops->all.items[place].public.own_share >= hot.public.own_share)
        place++;
    if (!array_reserve(&loops->all, 1)) return false;
    HotLoop *at = loops->all.items + place;
    memmove(at + 1, at, (loops->all.count - place) * sizeof *at);
    *at = hot;
    loops->all.count = MIN(loops->all.count + 1, ranking->limit);
    if (loops->all.count == ranking->limit)
        ranking->visitor.least_share = array_last(&loops->all)->public.own_share;
    return true;
}

static bool rank_loops_of(void *context, const strata_hot_function *function,
                          const Listing *listing) {
    LoopRanking *ranking = context;
    Arena *arena = &ranking->loops->arena;
    SampledLoops sampled;
    bool whole = sampled_loops_init(&sampled, listing, arena);
    for (uint32_t i = 0; whole && i < listing->loops.count; i++)
        if (sampled.own_shares[i] > ranking->visitor.least_share && listing->loops.items[i].summary)
            whole = rank_loop(ranking, describe_loop(function, &sampled, i, arena));
    return whole && !arena->failed;
}

static bool find_loops(strata_hot_loops *loops, ProfiledCode *code,
                       const strata_hot_loop_options *options, const Task *task, Error *error) {
    LoopRanking ranking = {
        loops, options->limit,
        (CodeVisitor){options->module, (size_t)options->limit * FUNCTIONS_PER_LOOP + DEFAULT_LIMIT,
                      .visit = rank_loops_of, .context = &ranking}};
    return profiled_code_visit(code, &ranking.visitor, "loops", task, error) &&
           hot_loops_add_remarks(loops, options, task, error) &&
           (hot_loops_add_why_command(loops, code, options) || FAIL_NO_MEMORY(error));
}

strata_hot_loops *strata_hot_loops_create(const strata_profile *profile,
                                          const strata_hot_loop_options *options,
                                          const strata_task *task, strata_error *error) {
    strata_hot_loop_options whole;
    copy_sized_struct(&whole, sizeof whole, options);
    if (whole.limit == 0) whole.limit = DEFAULT_LIMIT;
    ProfiledCode own = {.profile = profile};
    strata_hot_loops *loops = calloc(1, sizeof *loops);
    bool found = loops ? find_loops(loops, whole.code ? whole.code : &own, &whole, task, error)
                       : FAIL_NO_MEMORY(error);
    profiled_code_deinit(&own);
    if (found) return loops;
    strata_hot_loops_destroy(loops);
    return NULL;
}

void strata_hot_loops_destroy(strata_hot_loops *loops) {
    if (!loops) return;
    array_deinit(&loops->all);
    arena_deinit(&loops->arena);
    free(loops);
}

const strata_hot_loop *strata_hot_loops_at(const strata_hot_loops *loops, uint32_t index) {
    return loops && index < loops->all.count ? &loops->all.items[index].public : NULL;
}

const char *strata_hot_loops_why_command(const strata_hot_loops *loops) {
    return loops ? loops->why_command : NULL;
}
