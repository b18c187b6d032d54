/* Resume points: left unasked, within the cache's rules, and never the cause of another answer. */
#include "support/test.h"

#include <strata/symbolize.h>

#define ASK "$COMPAT/addr2line -f -e program <addresses | cmp - expected"

/* Long names make a .debug_str of 10 MB. GNU's addr2line gives the truth. */
static void build(char letter) {
    run("awk 'BEGIN { name = \"%c\"; while (length(name) < 30000) name = name name;"
        " for (i = 0; i < 320; i++) print \"void \" name i \"(void) {}\"; print \"int main() {}\" "
        "}'"
        " >program.c && gcc -g -gz=zlib program.c -o program",
        letter);
    run("nm program | awk '/ T %c%c/ { print $1 }' >addresses &&"
        " addr2line -f -e program <addresses >expected && grep -c program.c expected | grep -x 320",
        letter, letter);
}

static bool has_points(void) {
    return strstr(run("strata cache"), "resume") != NULL;
}

static void a_look_up_leaves_them_unless_it_may_not(void **state) {
    (void)state;
    build('a');
    run("STRATA_RESUME_POINTS=off " ASK);
    run("STRATA_CACHE_LIMIT=100K " ASK);
    run("ulimit -f 100; set -o pipefail; " ASK);
    run("STRATA_CACHE=/proc/nowhere " ASK);
    strata_symbolizer_options options = {sizeof options, .no_resume_points = true};
    strata_symbolizer *symbolizer = strata_symbolizer_create(&options, NULL);
    assert_true(strata_symbolizer_save_index(symbolizer, "program", NULL, NULL, NULL));
    strata_symbolizer_destroy(symbolizer);
    assert_false(has_points());

    run("strata cache --clear && " ASK);
    assert_true(has_points());
    run(ASK);
}

static void those_of_another_build_are_not_used(void **state) {
    (void)state;
    build('b');
    run(ASK);
    build('c');
    run(ASK);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_look_up_leaves_them_unless_it_may_not),
        cmocka_unit_test(those_of_another_build_are_not_used),
    };
    return RUN_TESTS(tests);
}
