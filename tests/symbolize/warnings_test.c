/* Warnings that come last must still be heard. */
#include "support/test.h"
#include "symbolize/request_loop.h"
#include "symbolize/warnings.h"

#include <unistd.h>

static void running_out_of_memory_is_never_left_out(void **state) {
    (void)state;
    Warnings warnings;
    warnings_init(&warnings);
    for (int i = 0; i < 2 * STRATA_MAX_WARNINGS; i++) warnings_add(&warnings, "miss %d", i);
    warnings_add(&warnings, "a file that is named out of memory");
    assert_false(warnings.out_of_memory);
    warnings_add_no_memory(&warnings, "first");
    warnings_add_no_memory(&warnings, "second");
    assert_true(warnings.out_of_memory);
    assert_contains(warnings_get(&warnings, STRATA_MAX_WARNINGS), "left out");
    assert_non_null(warnings_get(&warnings, STRATA_MAX_WARNINGS + 1));
    assert_string_equal(warnings_get(&warnings, STRATA_MAX_WARNINGS + 1), "out of memory");
    assert_null(warnings_get(&warnings, STRATA_MAX_WARNINGS + 2));
    warnings_deinit(&warnings);
}

static const char *heard = "";

static void hear(const char *message) {
    heard = format("%s%s\n", heard, message);
}

static void ask_nothing(void *context, Str line, strata_request *request) {
    (void)context, (void)line, (void)request;
}

static void cause_a_warning(void *context, Str line, const strata_frame *frames, size_t depth,
                            Buffer *out) {
    (void)line, (void)frames, (void)depth, (void)out;
    strata_symbolize(context, "absent", 1, NULL, 0);
}

static void a_warning_from_the_last_reply_is_given(void **state) {
    (void)state;
    strata_symbolizer *symbolizer = strata_symbolizer_create(NULL, NULL);
    RequestLoop loop = {symbolizer,      symbolizer, ask_nothing,
                        cause_a_warning, hear,       .output = STDOUT_FILENO};
    assert_true(request_loop_answer_words(&loop, (const char *[]){"1"}, 1, NULL));
    assert_string_equal(heard, "absent: No such file or directory\n");
    strata_symbolizer_destroy(symbolizer);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(running_out_of_memory_is_never_left_out),
        cmocka_unit_test(a_warning_from_the_last_reply_is_given),
    };
    return RUN_TESTS(tests);
}
