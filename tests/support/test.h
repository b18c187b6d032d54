/* What every test includes: cmocka, a scratch folder, a shell, and seeded random numbers. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/error.h"

#define FIXTURES PROJECT_FOLDER "/tests/fixtures"

/* Runs the tests inside a new scratch folder, with an empty cache. Commands find the programs just
 * built on PATH, and see $FIXTURES, $PROJECT, $BUILD and $COMPAT (the folder of the compat
 * programs). */
#define RUN_TESTS(tests) cmocka_run_group_tests(tests, scratch_enter, scratch_leave)
int scratch_enter(void **state);
int scratch_leave(void **state);

/* Text returned by anything in this header lives until the tests end. */
const char *format(const char *pattern, ...) PRINTF_LIKE(1);
void write_file(const char *path, const char *text);
Str read_file(const char *path);

typedef struct {
    int status; /* as a shell gives it: 128 + N for signal N */
    const char *out, *err;
} Outcome;

/* Runs a bash command. A sanitizer's report from one of our programs fails the test. */
Outcome attempt(const char *pattern, ...) PRINTF_LIKE(1);
/* The same for a command that must succeed; returns its standard output. */
const char *run(const char *pattern, ...) PRINTF_LIKE(1);

size_t count_occurrences(const char *text, const char *part);
/* The number of the first line of a file that holds `marker`. */
unsigned line_of(const char *path, const char *marker);

#define assert_contains(text, part) check_contains(text, part, true, __FILE__, __LINE__)
#define assert_lacks(text, part) check_contains(text, part, false, __FILE__, __LINE__)
/* `pattern` is a POSIX extended expression in which ^ and $ match at each line. */
#define assert_matches(text, pattern) check_matches(text, pattern, __FILE__, __LINE__)
#define assert_str(actual, expected) assert_string_equal(format("%.*s", STR_ARG(actual)), expected)
void check_contains(const char *text, const char *part, bool wanted, const char *file, int line);
void check_matches(const char *text, const char *pattern, const char *file, int line);

/* The next number below `limit` in the sequence that `seed` stands at. */
uint64_t random_below(uint64_t *seed, uint64_t limit);
