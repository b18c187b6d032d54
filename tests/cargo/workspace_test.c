/* What can be found in a Cargo workspace. The tests share one copy of it, and so its build. */
#include "cargo/packages.h"

#include <strata/inspect.h>

static const char *refusal(const char *arguments, int status) {
    Outcome outcome = attempt("strata %s", arguments);
    assert_int_equal(outcome.status, status);
    return outcome.err;
}

static void the_members_are_listed_and_nothing_is_written(void **state) {
    (void)state;
    enter_workspace("members");
    const char *before = run(SNAPSHOT), *listed = run("strata list .");
    assert_matches(listed, "instructions +dsp::filter::amplify +dsp/src/filter.rs:2$");
    assert_matches(listed, "instructions +my_app::main +app/src/main.rs:5$");
    assert_matches(listed, "dsp::doubled +inlined into my_app::main");
    assert_lacks(listed, "rolling");
    assert_lacks(listed, "define_answer");
    assert_string_equal(run("strata list Cargo.toml"), listed);
    assert_string_equal(run(SNAPSHOT), before);
}

static void build_scripts_and_macros_have_run(void **state) {
    (void)state;
    assert_contains(run("strata show . offset"), "[rdi + 1234]");
    assert_matches(run("strata show . name_size"), "mov +eax, 4");
    assert_contains(run("strata show . answer"), "[rdi + 42]");
}

/* The build script has a copy of the dependency too, which is not optimised and so calls `fold`. */
static void a_dependency_is_shown_as_the_program_has_it(void **state) {
    (void)state;
    const char *shown = run("strata show . rolling");
    assert_int_equal(count_occurrences(shown, "checksum::rolling:"), 1);
    assert_matches(shown, "imul .*, 1009");
    assert_lacks(shown, "call ");
    assert_contains(run("strata list . --package checksum"), "checksum::rolling");
}

static void instances_are_found_where_they_are_used_and_told_apart(void **state) {
    (void)state;
    const char *both = run("strata show . sum");
    assert_contains(both, "dsp::sum<f32>:");
    assert_contains(both, "dsp::sum<u64>:");
    const char *floats = run("strata show . 'sum<f32>'");
    assert_contains(floats, "addss");
    assert_lacks(floats, "paddq");
    assert_contains(run("strata show . 'dsp::sum::<u64>'"), "paddq");
    assert_contains(run("strata list . 'sum<u64>'"), "dsp::sum<u64>");
    const char *at_line =
        run("strata show . dsp/src/lib.rs:%u", line_of("dsp/src/lib.rs", "in sum"));
    assert_contains(at_line, "addss");
    assert_contains(at_line, "paddq");
}

/* rustc's own -Cremark has none of these, and names no function. Both loops are at one line of
 * Rust's library. */
static void each_instance_has_its_own_verdict(void **state) {
    (void)state;
    const char *floats = run("strata show . 'sum<f32>'"),
               *integers = run("strata show . 'sum<u64>'");
    assert_matches(floats, "missed: .*floating-point");
    assert_lacks(floats, "passed:");
    assert_contains(integers, "passed: vectorized loop");
    assert_lacks(integers, "missed:");
}

static void a_part_of_a_project_leads_to_the_whole(void **state) {
    (void)state;
    assert_contains(run("strata show dsp/src/filter.rs amplify"),
                    "`strata show dsp filter.rs:amplify`");
    assert_contains(refusal("list dsp/src", 2), "give dsp/Cargo.toml");
}

static void a_function_with_no_code_is_explained(void **state) {
    (void)state;
    assert_contains(run("strata show . doubled"), "it was inlined into my_app::main");
    const char *alone = run("strata show . time_of");
    assert_contains(alone, "cargo's build has no code for this");
    assert_matches(alone, "mov +rax, qword ptr \\[rdi\\]");
    assert_contains(refusal("show . largest", 1), "is generic, and no instance");
    assert_contains(refusal("show . 'sum<i8>'", 1), "leave out the types");
    assert_contains(run("strata show . largest --view il"), "fn largest(_1: &[T])");
    assert_contains(refusal("show . shout", 1), "--features");
    assert_contains(refusal("show . only_in_demo", 1), "--cargo-flag=--example=demo");
    assert_contains(refusal("show . amplfy", 1), "dsp::filter::amplify");
}

static void a_library_by_itself_lists_its_small_functions(void **state) {
    (void)state;
    assert_matches(run("strata list dsp"), "dsp::time_of +2 instructions");
    write_file("../rules", "time_of: instructions <= 2\namplify: vectorized\n*: lacks div\n");
    run("strata check dsp ../rules");
}

static void features_and_targets_are_chosen(void **state) {
    (void)state;
    assert_contains(run("strata show . shout --package dsp --features loud"), "[rdi + 999]");
    assert_matches(run("strata show . only_in_demo --cargo-flag=--example=demo"), "imul .*, 77");
    assert_contains(refusal("list . --features none", 2), "none");
    assert_contains(refusal("list . --profile-name none", 2), "profile `none` is not defined");
    assert_contains(refusal("list . --cargo-flag=--target-dir=here", 2), "can't give cargo");
    assert_contains(attempt("strata list $FIXTURES/project/kernels.c --features loud").err,
                    "is not a Cargo project");
}

static void the_api_takes_the_same_choices(void **state) {
    (void)state;
    strata_input_options options = {.size = sizeof options,
                                    .packages = (const char *[]){"dsp", NULL},
                                    .features = (const char *[]){"loud", NULL},
                                    .profile_name = "release"};
    strata_input *input = strata_input_create(".", &options, NULL, NULL);
    assert_non_null(input);
    assert_string_equal(strata_input_kind(input), "project");
    strata_function_list *list = strata_input_list(input, "shout", NULL, NULL, NULL);
    const strata_function *function = strata_function_list_at(list, 0);
    assert_string_equal(function->name, "dsp::shout");
    strata_listing *listing =
        strata_input_view_identity(input, function->identity, NULL, NULL, NULL, NULL);
    assert_non_null(listing);
    strata_listing_destroy(listing);
    strata_function_list_destroy(list);
    strata_input_destroy(input);
}

static void every_view_and_report_works(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"show . amplify --view machine", "0f 59"},
        {"show . amplify --view il", "fn amplify(_1: &mut [f32])"},
        {"show . amplify --view ir", "fmul float"},
        {"show . amplify --view ir-opt", "fmul <4 x float>"},
        {"show . amplify --view remarks", "vectorized loop"},
        {"show . amplify --view passes", "LoopVectorizePass"},
        {"show . sum --built", "addss"},
        {"layout . Frame", "7 bytes of padding"},
        {"why . 'sum<f32>'", "floating-point"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(attempt("strata %s", cases[i][0]).out, cases[i][1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_members_are_listed_and_nothing_is_written),
        cmocka_unit_test(build_scripts_and_macros_have_run),
        cmocka_unit_test(a_dependency_is_shown_as_the_program_has_it),
        cmocka_unit_test(instances_are_found_where_they_are_used_and_told_apart),
        cmocka_unit_test(each_instance_has_its_own_verdict),
        cmocka_unit_test(a_part_of_a_project_leads_to_the_whole),
        cmocka_unit_test(a_function_with_no_code_is_explained),
        cmocka_unit_test(a_library_by_itself_lists_its_small_functions),
        cmocka_unit_test(features_and_targets_are_chosen),
        cmocka_unit_test(the_api_takes_the_same_choices),
        cmocka_unit_test(every_view_and_report_works),
    };
    return RUN_TESTS(tests);
}
