#include "project/sample_project.h"

/* Each test has a folder of its own, and so finds nothing in the cache. */
static void start(const char *name) {
    enter_project(name);
    write_file("shared.h", "int parse(int);\n"
                           "static inline int mix(int x) {\n    return x * x + 8642;\n}\n"
                           "#define MAKE(name) int made_##name(void) { return 97531; }\n");
    write_file("a.c", "#include \"shared.h\"\nstatic int __attribute__((noinline)) init(int x) { "
                      "return x * 11; }\n"
                      "int alpha(int x) { if (parse(x)) { return init(x); } return 0; }\n");
    write_file("b.c", "#include \"shared.h\"\nint beta(int x) { return mix(x) ^ 1; }\n");
    write_file("c.c", "#include \"shared.h\"\nstatic int __attribute__((noinline)) init(int x) { "
                      "return x * 22; }\n"
                      "int\nparse(int x)\n{ return mix(init(x)); }\n");
    write_file("d.c", "#include \"part.c\"\n");
    write_file("part.c", "int in_part(void) { return 44; }\n");
    write_file("e.c", "#include \"shared.h\"\nMAKE(thing)\n");
    write_database("a.c b.c c.c d.c e.c", "");
}

static void only_the_likeliest_units_are_compiled(void **state) {
    (void)state;
    start("likeliest");
    assert_matches(run("strata show . parse"), "^parse: +c.c:4");
    assert_string_equal(take_compiled(), "c.c ");
    assert_contains(run("strata show . in_part"), "eax, 44");
    assert_string_equal(take_compiled(), "d.c ");
    assert_matches(run("strata show . BET"), "^beta:");
    assert_string_equal(take_compiled(), "b.c ");
    assert_contains(run("strata show . made_thing"), "eax, 97531");
}

static void an_ambiguous_name_lists_the_candidates(void **state) {
    (void)state;
    start("ambiguous");
    Outcome outcome = attempt("strata show . init");
    assert_int_equal(outcome.status, 1);
    assert_contains(outcome.err, "a.c:2");
    assert_contains(outcome.err, "c.c:2");
    assert_string_equal(take_compiled(), "a.c c.c ");
    assert_contains(run("strata show . c.c:init"), "x * 22");
}

static void an_unknown_name_suggests_the_nearest(void **state) {
    (void)state;
    start("unknown");
    Outcome outcome = attempt("strata show . alhpa");
    assert_int_equal(outcome.status, 1);
    assert_contains(outcome.err, "alpha");
    assert_int_equal(attempt("strata show .").status, 2);
    assert_int_equal(attempt("strata show . 0x10").status, 2);
}

static void a_function_that_was_inlined_away_is_shown_where_it_went(void **state) {
    (void)state;
    start("inlined");
    const char *shown = run("strata show . mix");
    assert_contains(shown, "inlined into beta, parse");
    assert_int_equal(count_occurrences(run("strata show . mix | grep -v ';'"), "8642"), 2);
    assert_string_equal(take_compiled(), "b.c c.c ");
    assert_matches(run("strata list . mix"), "^mix +inlined into .*shared.h:2");
}

static void a_line_is_found_in_every_unit_that_has_its_code(void **state) {
    (void)state;
    start("line");
    assert_string_equal(run("strata show . shared.h:3 | grep -oE '^[a-z]+:'"), "beta:\nparse:\n");
    assert_string_equal(take_compiled(), "a.c b.c c.c e.c ");
    assert_int_equal(attempt("strata show . shared.h:1").status, 1);
}

static void a_unit_that_fails_is_reported_and_the_rest_go_on(void **state) {
    (void)state;
    start("failing");
    write_file("b.c", "int beta(void) { return undeclared; }\n");
    Outcome listed = attempt("strata list .");
    assert_int_equal(listed.status, 0);
    assert_matches(listed.err, "b.c:1:.*undeclared");
    assert_matches(listed.out, "^alpha +[0-9]+ instructions +a.c:3");
    assert_matches(listed.out, "^b.c +failed to compile");

    Outcome shown = attempt("strata show . beta");
    assert_int_equal(shown.status, 2);
    assert_int_equal(count_occurrences(shown.err, "b.c:1:25: error"), 1);
    assert_int_equal(attempt("strata list . -- -include gone.h").status, 2);
}

static void a_function_with_no_code_at_all_says_so(void **state) {
    (void)state;
    Outcome outcome = attempt("strata show " KERNELS " never_called");
    assert_int_equal(outcome.status, 1);
    assert_contains(outcome.err, "has no code");
}

static void cxx_functions_answer_to_each_of_their_names(void **state) {
    (void)state;
    const char *compilers[] = {"g++", "clang++-22"};
    const char *targets[][2] = {
        {"'scale(long)'", "555"},
        {"_ZN3geo5scaleEi", "444"},
        {"'operator<<'", "222"},
        {"Counter::Counter", "111"},
        {"_ZN3geo7CounterC1Ei", "111"},
        {"'Box<double>::area'", "mulsd"},
        {"geo::margin", "inlined into geo::scale"},
    };
    for (size_t i = 0; i < COUNT_OF(compilers); i++) {
        for (size_t j = 0; j < COUNT_OF(targets); j++)
            assert_contains(
                run("strata show " SHAPES " %s --compiler %s", targets[j][0], compilers[i]),
                targets[j][1]);
        assert_int_equal(attempt("strata show " SHAPES " scale --compiler %s", compilers[i]).status,
                         1);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_likeliest_units_are_compiled),
        cmocka_unit_test(an_ambiguous_name_lists_the_candidates),
        cmocka_unit_test(an_unknown_name_suggests_the_nearest),
        cmocka_unit_test(a_function_that_was_inlined_away_is_shown_where_it_went),
        cmocka_unit_test(a_line_is_found_in_every_unit_that_has_its_code),
        cmocka_unit_test(a_unit_that_fails_is_reported_and_the_rest_go_on),
        cmocka_unit_test(a_function_with_no_code_at_all_says_so),
        cmocka_unit_test(cxx_functions_answer_to_each_of_their_names),
    };
    return RUN_TESTS(tests);
}
