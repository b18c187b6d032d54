/* The public calls for a batch: making one, and reading its frames. batch_solver.c fills it in. */
#include "symbolize/batch.h"

#include "base/system/pages.h"

/* How many requests apart the stages of prefetch_after are. */
#define LOOK_AHEAD ((size_t)4)
#define CACHE_LINE 64

/* The answers, their slots, and the solver's scratch space. */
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
    batch->slot_of = (uint32_t *)(batch->answers + count);
    if (batch_solve(batch, symbolizer, requests, batch->slot_of + count, task, error)) return batch;
    strata_batch_destroy(batch);
    return NULL;
}

void strata_batch_destroy(strata_batch *batch) {
    if (!batch) return;
    pages_destroy(batch->answers, storage_size(batch->count));
    array_deinit(&batch->placements);
    free(batch);
}

static const Answer *answer_to(const strata_batch *batch, size_t index) {
    return &batch->answers[batch->slot_of[index]];
}

/* An answer's innermost scope. NULL unless the answer came from the debug information. */
static const Scope *scope_of(const Answer *answer) {
    return answer->state == ANSWER_FROM_DEBUG_INFO ? answer->compact.scope : NULL;
}

ALWAYS_INLINE void prefetch_two_lines(const void *start, size_t size) {
    __builtin_prefetch(start);
    __builtin_prefetch((const char *)start + size - 1);
}

/* Prefetches what later answers point to, since callers read a batch in order and that memory is
 * scattered. It works in stages, following each pointer once what holds it has arrived. Unless this
 * is inlined, gcc drops it as having no effect. */
ALWAYS_INLINE void prefetch_after(const strata_batch *batch, size_t index) {
    prefetch_two_lines(answer_to(batch, index + 4 * LOOK_AHEAD), sizeof(Answer));

    const Answer *answer = answer_to(batch, index + 3 * LOOK_AHEAD);
    const Scope *scope = scope_of(answer);
    if (scope) prefetch_two_lines(scope, sizeof *scope);
    if (scope && answer->compact.file) prefetch_two_lines(answer->compact.file, CACHE_LINE);

    scope = scope_of(answer_to(batch, index + 2 * LOOK_AHEAD));
    if (scope && scope->name) prefetch_two_lines(scope->name, CACHE_LINE);
    if (scope && scope->caller) prefetch_two_lines(scope->caller, sizeof *scope);

    scope = scope_of(answer_to(batch, index + LOOK_AHEAD));
    for (; scope && scope->caller; scope = scope->caller) {
        __builtin_prefetch(scope->call_file);
        __builtin_prefetch(scope->caller->name);
    }
}

size_t strata_batch_frames(const strata_batch *batch, size_t index, strata_frame *frames,
                           size_t capacity) {
    if (index >= batch->count) return 0;
    if (batch->count - index > 4 * LOOK_AHEAD) prefetch_after(batch, index);
    const Answer *answer = answer_to(batch, index);
    return answer_frames(answer, &batch->placements.items[answer->placement], frames, capacity);
}
