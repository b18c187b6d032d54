#include "memory/allocator.h"

#include "base/arena.h"
#include "base/array.h"
#include "base/hash.h"
#include "base/map.h"
#include "support/test.h"

#include <dirent.h>
#include <errno.h>
#include <execinfo.h>
#include <sched.h>
#include <stdio.h>
#include <strata/trace.h>
#include <sys/mman.h>
#include <unistd.h>

/* Two allocations come by the same chain if this many of their innermost calls agree. */
#define CHAIN_DEPTH 7

static struct {
    bool is_active, is_paused;
    size_t count, doomed;
    ARRAY(uint64_t) chains; /* of each allocation, noted when none is doomed */
    Map failed_chains;
    void *calls[32];
    int call_count;
    size_t mapped_bytes;
} state;

static void note_chain(void) {
    void *calls[CHAIN_DEPTH] = {0};
    backtrace(calls, CHAIN_DEPTH);
    state.is_active = false;
    if (!array_push(&state.chains, hash_bytes(calls, sizeof calls))) abort();
    state.is_active = true;
}

/* `arena` is NULL for the heap. */
static bool is_doomed(Arena *arena) {
    if (!state.is_active || state.is_paused) return false;
    if (!state.doomed) note_chain();
    if (++state.count != state.doomed) return false;
    state.call_count = backtrace(state.calls, COUNT_OF(state.calls));
    if (arena) arena->failed = true;
    errno = ENOMEM;
    return true;
}

// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses)
#define WRAP(Result, name, arena, parameters, arguments)                 \
    Result __real_##name parameters;                                     \
    Result __wrap_##name parameters {                                    \
        return is_doomed(arena) ? (Result){0} : __real_##name arguments; \
    }
WRAP(void *, malloc, NULL, (size_t size), (size))
WRAP(void *, calloc, NULL, (size_t count, size_t size), (count, size))
WRAP(void *, realloc, NULL, (void *old, size_t size), (old, size))
WRAP(void *, reallocarray, NULL, (void *old, size_t count, size_t size), (old, count, size))
WRAP(void *, aligned_alloc, NULL, (size_t alignment, size_t size), (alignment, size))
WRAP(char *, strdup, NULL, (const char *text), (text))
WRAP(char *, strndup, NULL, (const char *text, size_t size), (text, size))
WRAP(void *, arena_allocate, arena, (Arena * arena, size_t count, size_t size, size_t alignment),
     (arena, count, size, alignment))
WRAP(void *, arena_allocate_zeroed, arena,
     (Arena * arena, size_t count, size_t size, size_t alignment), (arena, count, size, alignment))
WRAP(void *, arena_duplicate, arena,
     (Arena * arena, const void *items, size_t count, size_t size, size_t alignment),
     (arena, items, count, size, alignment))
WRAP(char *, arena_text, arena, (Arena * arena, Str text), (arena, text))
WRAP(Str, arena_str, arena, (Arena * arena, Str text), (arena, text))

/* Its arguments can't be passed on, so it is done anew. */
char *__wrap_arena_printf(Arena *arena, const char *format, ...) {
    if (is_doomed(arena)) return NULL;
    char *text;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&text, format, arguments) < 0) abort();
    va_end(arguments);
    char *copy = __real_arena_text(arena, str_of(text));
    free(text);
    return copy;
}

void *__real_mmap(void *at, size_t size, int rights, int flags, int file, off_t offset);
void *__wrap_mmap(void *at, size_t size, int rights, int flags, int file, off_t offset) {
    void *start = is_doomed(NULL) ? MAP_FAILED : __real_mmap(at, size, rights, flags, file, offset);
    if (start != MAP_FAILED && !(flags & MAP_FIXED))
        state.mapped_bytes += align_up(size, (size_t)getpagesize());
    return start;
}

int __real_munmap(void *start, size_t size);
int __wrap_munmap(void *start, size_t size) {
    state.mapped_bytes -= align_up(size, (size_t)getpagesize());
    return __real_munmap(start, size);
}
// NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses)

void allocator_pause(bool paused) {
    state.is_paused = paused;
}

void allocator_print_failure(void) {
    state.is_active = false;
    fprintf(stderr, "allocation %zu failed, in:\n", state.doomed);
    strata_symbolizer *symbolizer = strata_symbolizer_create(NULL, NULL);
    size_t count = (size_t)state.call_count;
    strata_batch *batch = strata_symbolize_backtrace(symbolizer, state.calls, count, NULL, NULL);
    for (size_t i = 0; batch && i < count; i++) {
        strata_frame frames[STRATA_MAX_FRAMES];
        size_t depth = strata_batch_frames(batch, i, frames, COUNT_OF(frames));
        for (const strata_frame *frame = frames; frame < frames + depth; frame++) {
            const char *file = strstr(frame->file, "/src/");
            if (file) fprintf(stderr, "    %s  %s:%u\n", frame->function, file + 1, frame->line);
        }
    }
    strata_batch_destroy(batch);
    strata_symbolizer_destroy(symbolizer);
}

/* On one core the library starts no threads, so its allocations come in the same order
 * each time. */
static void keep_to_one_core(void) {
    cpu_set_t cores;
    CPU_ZERO(&cores);
    CPU_SET((size_t)sched_getcpu(), &cores);
    sched_setaffinity(0, sizeof cores, &cores);
}

static size_t count_open_files(void) {
    size_t count = 0;
    DIR *folder = opendir("/proc/self/fd");
    while (folder && readdir(folder)) count++;
    if (folder) closedir(folder);
    return count;
}

static void make_attempt(Attempt *attempt, void *context, size_t failure) {
    size_t files = count_open_files(), mapped_bytes = state.mapped_bytes;
    state.count = 0;
    state.doomed = failure;
    state.is_active = true;
    attempt(context, failure);
    state.is_active = false;
    if (count_open_files() == files && state.mapped_bytes == mapped_bytes) return;
    allocator_print_failure();
    fail_msg("a file or a mapping was left open");
}

/* The numbers of the allocations to fail. */
typedef ARRAY(size_t) Failures;

static void choose_failures(Failures *failures, bool wants_all) {
    Map met = {0};
    for (size_t i = 0; i < state.chains.count; i++) {
        uint64_t chain = state.chains.items[i];
        bool is_first;
        assert_non_null(map_insert(&met, chain, &is_first));
        if (wants_all || (is_first && !map_find(&state.failed_chains, chain)))
            assert_true(array_push(failures, i + 1));
    }
    map_deinit(&met);
}

void fail_allocations_in_turn(Attempt *attempt, void *context, size_t most) {
    keep_to_one_core();
    state.chains.count = 0;
    make_attempt(attempt, context, 0);
    bool wants_all = getenv("STRATA_EVERY_FAILURE");
    Failures failures = {0};
    choose_failures(&failures, wants_all);
    if (wants_all) printf("failing each of %zu allocations\n", failures.count);
    for (size_t i = 0; i < failures.count; i += wants_all ? 1 : failures.count / most + 1) {
        size_t failure = failures.items[i];
        assert_non_null(map_insert(&state.failed_chains, state.chains.items[failure - 1], NULL));
        make_attempt(attempt, context, failure);
    }
    array_deinit(&failures);
}
