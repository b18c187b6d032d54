/* The rules about loops. What is vectorised follows from loops.c: a recurrence can't be. */
#include "support/test.h"

static const char *const inputs[] = {"gcc.o", "clang.o",
                                     "loops.c --compiler gcc --opt 3 --cpu avx2",
                                     "loops.c --compiler clang-22 --cpu armv8a"};

static int build(void **state) {
    if (scratch_enter(state) != 0) return -1;
    run("cp $FIXTURES/reports/loops.c . && gcc -O3 -g -mavx2 -c loops.c -o gcc.o && "
        "clang-22 -O2 -g -mavx2 -c loops.c -o clang.o");
    return 0;
}

static Outcome check(const char *input, const char *rule) {
    write_file("rules", rule);
    size_t size = strcspn(input, " ");
    return attempt("strata check %.*s rules%s", (int)size, input, input + size);
}

static const char *at(const char *comment, const char *rule) {
    return format("loops.c:%u: %s", line_of("loops.c", comment), rule);
}

static void expect(const char *rule, int status) {
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        Outcome outcome = check(inputs[i], rule);
        if (outcome.status != status)
            fail_msg("%s on %s: %s%s", rule, inputs[i], outcome.out, outcome.err);
    }
}

static void every_innermost_loop_needs_a_vector_body(void **state) {
    (void)state;
    expect("swap: loops-vectorized\nin_place: loops-vectorized\nrows: loops-vectorized", 0);
    expect("both: loops-vectorized", 1);
    expect("beside: loops-vectorized", 1);
    expect("blend: loops-vectorized", 1);
    assert_matches(check("gcc.o", "both: loops-vectorized").out,
                   format("1 of 2 innermost loops\nloops.c:%u: note: a scalar loop",
                          line_of("loops.c", "the recurrence")));
}

static void a_function_with_no_loop_passes_only_under_a_wildcard(void **state) {
    (void)state;
    expect("straight: loops-vectorized", 1);
    expect("s*: loops-vectorized", 0);
}

static void vectorized_keeps_its_meaning_and_names_the_other_rule(void **state) {
    (void)state;
    Outcome swap = check("gcc.o", "swap: vectorized"),
            beside = check("gcc.o", "beside: vectorized");
    assert_int_equal(swap.status, 1);
    assert_contains(swap.out, "`loops-vectorized`");
    assert_int_equal(beside.status, 0);
    assert_contains(beside.out, "`loops-vectorized`");
    assert_string_equal(check("gcc.o", "in_place: vectorized").out, "1 rule passed\n");
}

static void a_line_names_one_loop(void **state) {
    (void)state;
    expect(at("the doubling", "vectorized"), 0);
    expect(at("its body", "vector-width >= 128"), 0);
    expect(at("the doubling", "vector-width >= 512"), 1);
    expect(at("the swap", "vectorized"), 0);
    expect(at("the recurrence", "vectorized"), 1);
    expect(at("the rows", "vectorized"), 1);
    expect(at("the rows", "loops-vectorized"), 0);
    expect(at("the rows", "no-calls"), 1);
    expect(at("the columns", "no-calls"), 0);
    expect(at("the columns", "lacks note"), 0);
    expect(at("the rows", "contains note"), 0);
    expect(at("the endless one", "stack-loads <= 0"), 0);
    expect(at("the endless one", "instructions <= 2"), 1);
    expect(at("no loop", "no-calls"), 1);
    expect("loops.c:900: no-calls", 1);
}

static void a_failure_says_what_became_of_the_loop(void **state) {
    (void)state;
    write_file("few.c", "void unrolled(int *a, int x) {\n"
                        "    for (int i = 0; i < 2; i++)\n"
                        "        a[i * 9] = x;\n}\n"
                        "typedef float Pair __attribute__((vector_size(8)));\n"
                        "float mixed(Pair *p, float *f, float x, long n) {\n"
                        "    for (long i = 0; i < n; i++) p[i] += p[i], x = x * f[i] + 1;\n"
                        "    return x;\n}\n");
    assert_contains(check("few.c --compiler gcc", "few.c:2: no-calls").out, "it was unrolled");
    assert_contains(check("few.c --compiler gcc", "few.c:7: vectorized").out,
                    "despite 1 packed instruction");
}

static void each_copy_has_a_verdict(void **state) {
    (void)state;
    write_file("rules", at("the blend", "vectorized"));
    for (size_t i = 0; i < 2; i++)
        assert_string_equal(
            attempt(
                "strata check %s rules --json | jq -r '.verdicts[] | \"\\(.name) \\(.passed)\"'",
                inputs[i])
                .out,
            "in_place true\nlagging false\n");
}

static void a_loop_may_be_in_any_language(void **state) {
    (void)state;
    write_file("scale.f90", "subroutine scale(a, n)\n  real a(n)\n  do i = 1, n\n"
                            "    a(i) = a(i) * 3\n  end do\nend\n");
    run("gfortran -O3 -g -c scale.f90");
    assert_int_equal(check("scale.o", " scale.f90 : 3 : vectorized  # spaced out\r\n").status, 0);
}

static void malformed_rules_are_refused(void **state) {
    (void)state;
    assert_contains(check("gcc.o", "loops.c:0: vectorized").err, "numbered from 1");
    assert_contains(check("gcc.o", "loops.c:5: stack-frame <= 8").err, "for a function");
    assert_contains(check("gcc.o", "swap: bytes >= 8").err, "expected bytes <= N");
}

static void a_new_rule_s_word_may_still_be_in_a_path(void **state) {
    (void)state;
    run("mkdir 'a:bytes 2' && cp loops.c 'a:bytes 2' && gcc -O2 -g -c 'a:bytes 2/loops.c' -o p.o");
    assert_int_equal(check("p.o", "a:bytes 2/loops.c:straight: no-calls").status, 0);
}

static void rusts_library_is_named_without_its_hash(void **state) {
    (void)state;
    write_file("total.rs",
               "#[no_mangle]\npub fn total(a: &[f32]) -> f32 {\n    a.iter().sum()\n}\n");
    const char *text = check("total.rs", "total: lacks addss").out;
    /* Debian's rustc gives the folder of its own package, which stays whole. */
    assert_matches(text, "^(…|/usr/src/rustc-[0-9.]+)/.*core/src/.*: code: addss");
    assert_lacks(text, "/rustc/");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_innermost_loop_needs_a_vector_body),
        cmocka_unit_test(a_function_with_no_loop_passes_only_under_a_wildcard),
        cmocka_unit_test(vectorized_keeps_its_meaning_and_names_the_other_rule),
        cmocka_unit_test(a_line_names_one_loop),
        cmocka_unit_test(a_failure_says_what_became_of_the_loop),
        cmocka_unit_test(each_copy_has_a_verdict),
        cmocka_unit_test(a_loop_may_be_in_any_language),
        cmocka_unit_test(malformed_rules_are_refused),
        cmocka_unit_test(a_new_rule_s_word_may_still_be_in_a_path),
        cmocka_unit_test(rusts_library_is_named_without_its_hash),
    };
    return cmocka_run_group_tests(tests, build, scratch_leave);
}
