/* Programs and files that were written for the last release still work. record.txt holds what that
 * release offered, and promises.py compares this build with it. */
#include "support/test.h"

#define PROMISES "python3 -B $PROJECT/tests/released/promises.py "

static void this_build_keeps_all_that_was_released(void **state) {
    (void)state;
    assert_matches(run(PROMISES "$PROJECT/include $BUILD"), "^0 broken, of [0-9]{4} facts$");
}

/* What the check says once a sed script has damaged a header. */
static const char *breaks_after(const char *header, const char *script) {
    run("rm -rf include && cp -r $PROJECT/include . && sed -i '%s' include/strata/%s", script,
        header);
    Outcome outcome = attempt(PROMISES "include");
    assert_int_equal(outcome.status, 1);
    return outcome.out;
}

static void each_kind_of_break_is_noticed(void **state) {
    (void)state;
    assert_contains(breaks_after("symbolize.h", "s/uint32_t line, column,/uint32_t column, line,/"),
                    "offset of strata_frame.line was 24, and is 28");
    assert_contains(breaks_after("symbolize.h", "s/bool inlined;/bool inlined, is_new;/"),
                    "strata_frame is frozen, but has gained is_new");
    assert_contains(breaks_after("symbolize.h", "s/bool copy_files;/bool copy_files, is_new;/"),
                    "strata_symbolizer_options.is_new lies in padding");
    assert_contains(breaks_after("common.h", "s/STRATA_OK,/STRATA_OK, STRATA_NEW,/"),
                    "value of STRATA_NOT_FOUND was 1, and is 2");
    assert_contains(breaks_after("common.h", "s/strata_version(void)/strata_version(int)/"),
                    "type of strata_version was");
    assert_contains(breaks_after("common.h", "/strata_cancel_request/d"),
                    "lost: type of strata_cancel_request");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(this_build_keeps_all_that_was_released),
        cmocka_unit_test(each_kind_of_break_is_noticed),
    };
    return RUN_TESTS(tests);
}
