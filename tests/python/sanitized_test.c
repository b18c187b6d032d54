/* The Python tests that exercise the extension, on one that is built with ASan and UBSan. */
#include "support/test.h"

#include <stdio.h>

/* The interpreter is not sanitized, so it is given the runtime, and told to use malloc. */
static void the_python_tests_pass(void **state) {
    Outcome outcome = attempt(
        "runtime=$(ldd $BUILD/python/strata/_native.abi3.so | awk '/asan/ { print $3 }'); "
        "cd $(mktemp -dp .) && HOME=$PWD LD_PRELOAD=$runtime PYTHONMALLOC=malloc "
        "PYTHONPATH=$BUILD/python /usr/bin/python3 -B $PROJECT/tests/python/sanitized.py %s",
        (const char *)*state);
    if (outcome.status != 0) fprintf(stderr, "%s", outcome.err);
    assert_int_equal(outcome.status, 0);
    assert_matches(outcome.err, "^Ran [1-9]");
}

#define PYTHON_TESTS(arguments) {arguments, the_python_tests_pass, .initial_state = (arguments)}

int main(void) {
    const struct CMUnitTest tests[] = {
        PYTHON_TESTS("test_symbolizer"),
        PYTHON_TESTS("test_reports"),
        PYTHON_TESTS("test_ir"),
        /* ASan's allocator may be left locked by a fork that comes while other threads use it. */
        PYTHON_TESTS("test_process -k ctrl_c -k threads_share -k child_goes_on"),
    };
    return RUN_TESTS(tests);
}
