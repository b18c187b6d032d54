#include "reports/hot/loops.h"

#include "analysis/samples.h"
#include "base/path.h"
#include "inputs/binary/profiled.h"
#include "names/names.h"

#define DEFAULT_LIMIT 10
/* Bounds the work on a flat profile, in which few of the hot functions may have a loop. */
#define FUNCTIONS_PER_LOOP 5

/* One loop of a listing. */
typedef struct {
    const Listing *listing;
    const Loop *loop;
    ARRAY(const Line *) lines; /* its own instructions */
} LoopBody;

static bool gather_body(LoopBody *body, uint32_t loop) {
    const Listing *listing = body->listing;
    body->loop = &listing->loops.items[loop];
    body->lines.count = 0;
    for (uint32_t i = body->loop->first_line; i <= body->loop->last_line; i++) {
        const Line *line = &listing->lines.items[i];
        if (line->flags & LINE_MACHINE && listing_loop_at(listing, i) == loop &&
            !array_push(&body->lines, line))
            return false;
    }
    return true;
}

/* The step of a chain of inlined calls that is in the same call as `frame`, or NULL. */
static const Position *step_in(const Listing *listing, uint32_t chain, const Position *frame) {
    const Position *at = strata_listing_position(listing, chain);
    while (at && at->caller != frame->caller) at = strata_listing_position(listing, at->caller);
    return at;
}

/* Where a loop is written. The branch that repeats it may be in an inlined iterator, so this goes
 * out from there to the first function that holds most of the loop's instructions. */
static const Position *find_statement(const LoopBody *body) {
    const Listing *listing = body->listing;
    const Position *statement = strata_listing_position(listing, body->loop->position);
    for (size_t i = 0; (!statement || !statement->line) && i < body->lines.count; i++)
        statement = strata_listing_position(listing, body->lines.items[i]->position);
    for (; statement && statement->caller != STRATA_NONE;
         statement = strata_listing_position(listing, statement->caller)) {
        size_t inside = 0;
        for (size_t i = 0; i < body->lines.count; i++)
            inside += step_in(listing, body->lines.items[i]->position, statement) != NULL;
        if (2 * inside > body->lines.count) break;
    }
    return statement;
}

/* Collects the source lines that the compiler may know a loop by. An outer loop gets only its own,
 * since it has pieces of its inner loops, whose lines would lead to their verdicts. */
static bool gather_source_lines(HotLoop *hot, const LoopBody *body, const Position *statement,
                                Arena *arena) {
    const Listing *listing = body->listing;
    ARRAY(LoopLine) source_lines = {0};
    bool whole =
        array_push(&source_lines, (LoopLine){source_line_key(statement->file, statement->line),
                                             LOOP_LINE_REPEATS_IT});
    for (size_t i = 0; i < body->lines.count && body->loop->innermost; i++) {
        const Line *line = body->lines.items[i];
        const Position *last = step_in(listing, line->position, statement);
        for (const Position *at = strata_listing_position(listing, line->position); last && whole;
             at = strata_listing_position(listing, at->caller)) {
            uint64_t key = source_line_key(at->file, at->line);
            if (line->target != STRATA_NONE)
                whole = array_push(&source_lines, (LoopLine){key, LOOP_LINE_BRANCHES_IN_IT});
            else if (at == last)
                whole = array_push(&source_lines, (LoopLine){key, LOOP_LINE_IS_IN_IT});
            if (at == last) break;
        }
    }
    hot->source_lines = arena_copy(arena, source_lines.items, source_lines.count);
    hot->source_line_count = source_lines.count;
    array_deinit(&source_lines);
    return whole;
}

static bool place_loop(HotLoop *hot, const LoopBody *body, Arena *arena) {
    const Position *statement = find_statement(body);
    if (!statement || !statement->line) return true;
    char *file = arena_text(arena, str_of(statement->file));
    if (file) path_normalize(file);
    hot->public.file = file;
    hot->public.line = statement->line;
    if (statement->caller != STRATA_NONE && statement->function) {
        Buffer name = {0};
        name_append_readable(&name, str_of(statement->function));
        hot->public.inlined = arena_text(arena, buffer_view(&name));
        hot->public.inlined_linkage_name = arena_text(arena, str_of(statement->function));
        name.size = 0;
        identity_append(&name, &(Identity){str_of(statement->function), .file.path = str_of(file),
                                           .is_local = true});
        hot->inlined_identity = arena_text(arena, buffer_view(&name));
        arena->failed |= name.failed;
        buffer_deinit(&name);
    }
    return gather_source_lines(hot, body, statement, arena);
}

/* A few vector moves among much else are only a struct being copied. */
static strata_loop_kind kind_of(const LoopBody *body) {
    size_t moves = 0;
    for (size_t i = 0; i < body->lines.count; i++) {
        const Line *line = body->lines.items[i];
        if (line->simd == STRATA_SIMD_PACKED) return STRATA_LOOP_PACKED;
        moves += line->vector_bits != 0;
    }
    bool is_mostly_moves = moves && 4 * moves >= body->lines.count && !body->loop->summary->scalar;
    return is_mostly_moves ? STRATA_LOOP_VECTOR_MOVES : STRATA_LOOP_SCALAR;
}

static uint64_t entry_address(const Listing *listing, const Loop *loop) {
    for (uint32_t i = loop->header; i <= loop->last_line; i++)
        if (listing->lines.items[i].encoding != STRATA_NONE)
            return listing->encodings.items[listing->lines.items[i].encoding].address;
    return 0;
}

/* Inserts a loop by its share, unless it is there already: a cold part is a function of its own in
 * the profile, and leads to the same loops. */
static bool add_loop(strata_hot_loops *loops, HotLoop hot, uint32_t limit) {
    size_t place = 0;
    for (size_t i = 0; i < loops->all.count; i++) {
        const strata_hot_loop *other = &loops->all.items[i].public;
        if (other->address == hot.public.address &&
            other->function->module == hot.public.function->module)
            return true;
        place += other->own_share >= hot.public.own_share;
    }
    if (!array_reserve(&loops->all, 1)) return false;
    HotLoop *at = loops->all.items + place;
    memmove(at + 1, at, (loops->all.count - place) * sizeof *at);
    *at = hot;
    loops->all.count = MIN(loops->all.count + 1, limit);
    return true;
}

/* The share that a loop must pass to be among the hottest. */
static double threshold(const strata_hot_loops *loops, uint32_t limit) {
    return loops->all.count < limit ? 0 : array_last(&loops->all)->public.own_share;
}

static bool add_loops_of(strata_hot_loops *loops, const strata_hot_function *function,
                         const Listing *listing, uint32_t limit) {
    double *own_shares = arena_new(&loops->arena, double, listing->loops.count);
    for (uint32_t i = 0; own_shares && i < listing->blocks.count; i++)
        if (listing->blocks.items[i].loop != STRATA_NONE)
            own_shares[listing->blocks.items[i].loop] +=
                strata_listing_share(listing, STRATA_PART_BLOCK, i);

    LoopBody body = {.listing = listing};
    bool whole = own_shares != NULL;
    for (uint32_t i = 0; whole && i < listing->loops.count; i++) {
        if (own_shares[i] <= threshold(loops, limit) || !listing->loops.items[i].summary) continue;
        whole = gather_body(&body, i);
        HotLoop hot = {.public = {function, entry_address(listing, body.loop),
                                  .share = strata_listing_share(listing, STRATA_PART_LOOP, i),
                                  .own_share = own_shares[i],
                                  .summary = arena_copy(&loops->arena, body.loop->summary, 1)}};
        hot.public.kind = kind_of(&body);
        hot.is_innermost = body.loop->innermost;
        whole = whole && place_loop(&hot, &body, &loops->arena) && add_loop(loops, hot, limit);
    }
    array_deinit(&body.lines);
    return whole && !loops->arena.failed;
}

static bool find_loops(strata_hot_loops *loops, const Profile *profile,
                       const strata_hot_loop_options *options, const Task *task, Error *error) {
    ProfiledCode code = {.profile = profile};
    Error failure = {0};
    uint64_t budget = (uint64_t)options->limit * FUNCTIONS_PER_LOOP + DEFAULT_LIMIT;
    for (size_t i = 0; i < profile->functions.count && budget && failure_is_local(&failure); i++) {
        const strata_hot_function *function = &profile->functions.items[i]->public;
        if (function->share <= threshold(loops, options->limit)) break;
        if (!function->module->path || (options->module && function->module != options->module))
            continue;
        budget--;
        strata_error_clear(&failure);
        Listing *listing = profiled_code_view(&code, function, task, &failure);
        if (listing && !add_loops_of(loops, function, listing, options->limit))
            error_set_no_memory(&failure);
        strata_listing_destroy(listing);
        if (failure.status != STRATA_UNSUPPORTED) continue;
        task_warn(task, "loops can't be found: %s", failure.message);
        break;
    }
    profiled_code_deinit(&code);
    bool done = failure_is_local(&failure);
    error_move(done ? NULL : error, &failure);
    return done;
}

strata_hot_loops *strata_hot_loops_create(const strata_profile *profile,
                                          const strata_hot_loop_options *options,
                                          const strata_task *task, strata_error *error) {
    strata_hot_loop_options whole;
    copy_sized_struct(&whole, sizeof whole, options);
    if (whole.limit == 0) whole.limit = DEFAULT_LIMIT;
    strata_hot_loops *loops = calloc(1, sizeof *loops);
    if (!loops) error_set_no_memory(error);
    else if (find_loops(loops, profile, &whole, task, error) &&
             hot_loops_add_remarks(loops, &whole, task, error))
        return loops;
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
