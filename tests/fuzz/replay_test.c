/* Runs the fuzz targets on their seeds and past findings: as they are, and with each of the
 * library's allocations failing in turn. The sanitized build adds the checks for leaks and stray
 * reads. */
#include "memory/allocator.h"
#include "support/test.h"
#include "target.h"

#include <stdlib.h>

#define MOST_FAILURES 60

typedef struct {
    const FuzzTarget *target;
    const char *path;
    Str input;
    Digest expected;
} Replay;

/* The library must either say that memory ran out, or give the answer that it gives otherwise. */
static void attempt_input(void *context, size_t failure) {
    Replay *replay = context;
    bool said_so;
    Digest output = fuzz_run(replay->target, replay->input, ".", &said_so);
    if (!failure) replay->expected = output;
    if (said_so ? failure != 0 : digest_equal(output, replay->expected)) return;
    allocator_print_failure();
    fail_msg("%s: %s", replay->path,
             said_so ? "ran out of memory" : "the answer changed in silence");
}

static void replay(const FuzzTarget *target, const char *path) {
    /* Aligned and of its exact size, as libFuzzer gives it. */
    Str text = read_file(path);
    char *copy = malloc(text.size);
    assert_non_null(copy);
    Str input = {memcpy(copy, text.data, text.size), text.size};
    fail_allocations_in_turn(attempt_input, &(Replay){target, path, .input = input}, MOST_FAILURES);
    free(copy);
}

static void replay_target(void **state) {
    const FuzzTarget *target = *state;
    run("test -d seeds || $PROJECT/scripts/make-seeds $BUILD/bin/strata seeds");
    setenv("STRATA_FUZZ_ROOT", "seeds/binary", 1);
    Str paths = str_of(run("ls seeds/%s/*", target->name));
    for (Str path; str_next_line(&paths, &path);) replay(target, format("%.*s", STR_ARG(path)));
}

/* An argument is a pattern for the names of the targets to run. */
int main(int argument_count, char **arguments) {
    if (argument_count > 1) cmocka_set_test_filter(arguments[1]);
    struct CMUnitTest tests[32];
    size_t count = 0;
    for (const FuzzTarget *target = fuzz_targets; target->name; target++)
        tests[count++] =
            (struct CMUnitTest){target->name, replay_target, .initial_state = (void *)target};
    return _cmocka_run_group_tests("replay", tests, count, scratch_enter, scratch_leave);
}
