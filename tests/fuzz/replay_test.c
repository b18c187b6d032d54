/* Runs the fuzz targets on their seeds and past findings: as they are, and with each of the
 * library's allocations failing in turn. The sanitized build adds the checks for leaks and stray
 * reads. */
#include "support/test.h"
#include "target.h"

#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/mman.h>

/* An input with more allocations than this has them sampled evenly. */
#define MOST_FAILURES 60

static atomic_long allocations, doomed;

static bool is_doomed(void) {
    if (++allocations != doomed) return false;
    errno = ENOMEM;
    return true;
}

/* The linker's --wrap sends our calls here, and not those that other libraries make. */
// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses)
#define WRAP(Result, name, failure, parameters, arguments)      \
    Result __real_##name parameters;                            \
    Result __wrap_##name parameters {                           \
        return is_doomed() ? failure : __real_##name arguments; \
    }
WRAP(void *, malloc, NULL, (size_t size), (size))
WRAP(void *, calloc, NULL, (size_t count, size_t size), (count, size))
WRAP(void *, realloc, NULL, (void *old, size_t size), (old, size))
WRAP(void *, reallocarray, NULL, (void *old, size_t count, size_t size), (old, count, size))
WRAP(void *, aligned_alloc, NULL, (size_t alignment, size_t size), (alignment, size))
WRAP(char *, strdup, NULL, (const char *text), (text))
WRAP(void *, mmap, MAP_FAILED,
     (void *at, size_t size, int rights, int flags, int file, off_t offset),
     (at, size, rights, flags, file, offset))
// NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses)

static Digest run_with_failure(const FuzzTarget *target, Str input, long failure, bool *said_so) {
    allocations = 0;
    doomed = failure;
    Digest output = fuzz_run(target, input, ".", said_so);
    doomed = 0;
    return output;
}

/* The library must either say that memory ran out, or give the answer that it gives otherwise. */
static void replay(const FuzzTarget *target, const char *path) {
    /* Aligned and of its exact size, as libFuzzer gives it. */
    Str text = read_file(path);
    Str input = {memcpy(__real_malloc(text.size), text.data, text.size), text.size};
    bool said_so;
    Digest expected = run_with_failure(target, input, 0, &said_so);
    long count = allocations;
    if (said_so) fail_msg("%s ran out of memory", path);
    long stride = getenv("STRATA_EVERY_FAILURE") ? 1 : count / MOST_FAILURES + 1;
    for (long failure = 1; failure <= count; failure += stride) {
        Digest output = run_with_failure(target, input, failure, &said_so);
        if (!said_so && !digest_equal(output, expected))
            fail_msg("%s: allocation %ld failed, and the answer changed in silence", path, failure);
    }
    free((void *)input.data);
}

static void replay_target(void **state) {
    const FuzzTarget *target = *state;
    run("test -d seeds || $PROJECT/scripts/make-seeds $BUILD/bin/strata seeds");
    setenv("STRATA_FUZZ_ROOT", "seeds/binary", 1);
    Str paths = str_of(run("ls seeds/%s/*", target->name));
    for (Str path; str_next_line(&paths, &path);) replay(target, format("%.*s", STR_ARG(path)));
}

/* On one core the library starts no threads, so its allocations come in the same order each time.
 */
static void keep_to_one_core(void) {
    cpu_set_t cores;
    CPU_ZERO(&cores);
    CPU_SET((size_t)sched_getcpu(), &cores);
    sched_setaffinity(0, sizeof cores, &cores);
}

int main(void) {
    keep_to_one_core();
    struct CMUnitTest tests[16];
    size_t count = 0;
    for (const FuzzTarget *target = fuzz_targets; target->name; target++)
        tests[count++] =
            (struct CMUnitTest){target->name, replay_target, .initial_state = (void *)target};
    return _cmocka_run_group_tests("replay", tests, count, scratch_enter, scratch_leave);
}
