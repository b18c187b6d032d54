/* What the tests of profiles share. */
#pragma once

#include "support/test.h"

/* As RUN_TESTS, for tests that read perf's cache of binaries: $HOME is the scratch folder. */
#define RUN_PERF_TESTS(tests) cmocka_run_group_tests(tests, scratch_enter_with_home, scratch_leave)
int scratch_enter_with_home(void **state);

/* Runs `perf record -o FILE` with further arguments, which end with the command. perf's cache goes
 * in the scratch folder. */
void record(const char *file, const char *arguments);

/* What a jq filter makes of a command's output, without the last newline. */
const char *query(const char *command, const char *filter);
double query_number(const char *command, const char *filter);

/* cmocka's own would round both to floats. */
#define assert_near(actual, expected, margin) \
    check_near(actual, expected, margin, __FILE__, __LINE__)
void check_near(double actual, double expected, double margin, const char *file, int line);
