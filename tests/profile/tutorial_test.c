/* The walk-through of docs/tutorial.md, with the patch and the rule that it prints. */
#include "profile/recordings.h"

#define TUTORIAL "$PROJECT/docs/tutorial.md"

static void a_slow_loop_is_found_explained_fixed_and_kept_fast(void **state) {
    (void)state;
    run("cp $PROJECT/examples/tutorial/* . && cmake -S . -B build -G Ninja -DCMAKE_C_COMPILER=gcc "
        "&& ninja -C build");
    record("perf.data", "-e cpu-clock build/photo");
    const char *hot = run("strata hot perf.data --project . --top 2");
    assert_matches(hot, "Functions\n +[0-9.]+%  brighten ");
    assert_matches(hot, "add_clamped +image.c:3 +in brighten");
    assert_matches(hot, format("Loops\n +[0-9.]+%%  brighten +image.c:%u +scalar: .*\n"
                               " +missed: .*number of iterations cannot be computed",
                               line_of("image.c", "i < image->size")));
    assert_matches(hot, "total_light +image.c:[0-9]+ +packed: ");
    assert_matches(run("strata show build/photo brighten --profile perf.data --mca --cpu avx2"),
                   "[0-9.]+ cycles for each iteration on haswell");

    run("sed -n 's/^\\$ \\(echo .*> rules\\)$/\\1/p' " TUTORIAL " | sh");
    Outcome check = attempt("strata check . rules");
    assert_int_equal(check.status, 1);
    assert_contains(check.out, "number of iterations cannot be computed");

    run("cp build/photo photo.old && sed -n '/^```diff$/,/^```$/p' " TUTORIAL
        " | grep -v '^```' | patch -p1 && ninja -C build");
    assert_string_equal(run("build/photo"), run("./photo.old"));
    Outcome diff = attempt("strata diff photo.old build/photo brighten");
    assert_int_equal(diff.status, 1);
    assert_matches(diff.out, "^\\+ +paddb ");
    assert_matches(diff.out, "^ +packed +0 → [1-9]");
    assert_contains(run("strata check . rules"), "1 rule passed");
    assert_contains(attempt("strata hot perf.data").err, "was rebuilt since the recording");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_slow_loop_is_found_explained_fixed_and_kept_fast),
    };
    return RUN_PERF_TESTS(tests);
}
