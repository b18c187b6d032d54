/* Functions of one name in different modules. */
#include "ir/text.h"

/* cse changes only the second @f, and canonicalize only the first. */
static void write_modules(const char *first, const char *second, const char *type) {
    write_file("a.mlir",
               format("module %1$s {\n func.func @f(%%a: i32) -> i32 {\n"
                      "  %%z = arith.constant 0 : i32\n  %%b = arith.addi %%a, %%z : i32\n"
                      "  return %%b : i32\n }\n}\n"
                      "module %2$s {\n func.func @f(%%a: %3$s) -> %3$s {\n"
                      "  %%b = arith.muli %%a, %%a : %3$s\n  %%c = arith.muli %%a, %%a : %3$s\n"
                      "  %%d = arith.addi %%b, %%c : %3$s\n  return %%d : %3$s\n }\n}\n",
                      first, second, type));
}

/* Its output is a line for each change. */
static Outcome follow(const char *pipeline, const char *flags, const char *options) {
    run("mlir-opt-22 a.mlir --mlir-disable-threading --mlir-print-ir-after-all %s "
        "--pass-pipeline='builtin.module(%s)' > a.log 2>&1",
        flags, pipeline);
    return attempt(
        "strata ir passes a.log --json %s | jq -r '.changes[] | \"\\(.pass) \\(.path)\"'", options);
}

#define NESTED_CSE "builtin.module(func.func(cse))"

static void a_signature_tells_namesakes_apart(void **state) {
    (void)state;
    write_modules("@a", "@b", "i64");
    Outcome outcome =
        follow("symbol-dce,builtin.module(func.func(cse,canonicalize)),symbol-dce", "", "");
    assert_string_equal(outcome.out, "Canonicalizer (canonicalize) a::f\nCSE (cse) b::f\n");
    assert_string_equal(outcome.err, "");
    assert_string_equal(follow("symbol-dce,canonicalize", "", "--function a::f").out,
                        "Canonicalizer (canonicalize) a::f\n");
    assert_string_equal(follow("symbol-dce,canonicalize,cse", "", "--function b::f").out,
                        "CSE (cse) b::f\n");
}

static void a_dump_that_fits_two_is_not_guessed_at(void **state) {
    (void)state;
    write_modules("@a", "@b", "i32");
    Outcome outcome = follow("symbol-dce," NESTED_CSE ",symbol-dce", "", "");
    assert_matches(outcome.out, "^some pass since line [0-9]+ b::f$");
    assert_int_equal(count_occurrences(outcome.out, "\n"), 1);
    assert_contains(outcome.err, "does not say which module's @f this is");

    const char *remedies[] = {"--mlir-print-ir-module-scope", "--mlir-print-ir-before-all"};
    for (size_t i = 0; i < COUNT_OF(remedies); i++) {
        outcome = follow("symbol-dce," NESTED_CSE ",symbol-dce", remedies[i], "");
        assert_string_equal(outcome.out, "CSE (cse) b::f\n");
        assert_string_equal(outcome.err, "");
    }
}

static void namesakes_are_not_compared_before_their_modules_are_seen(void **state) {
    (void)state;
    const char *pipelines[] = {NESTED_CSE, NESTED_CSE ",symbol-dce",
                               "builtin.module(cse),symbol-dce",
                               "builtin.module(func.func(cse),symbol-dce),symbol-dce"};
    for (size_t i = 0; i < 2 * COUNT_OF(pipelines); i++) {
        write_modules(i % 2 ? "" : "@a", i % 2 ? "" : "@b", "i64");
        assert_string_equal(follow(pipelines[i / 2], "", "").out, "");
    }
    assert_contains(follow(NESTED_CSE, "", "").err, "not compared with the dump before");
}

static void a_nested_module_is_followed_by_its_name(void **state) {
    (void)state;
    write_modules("@a", "@b", "i32");
    Outcome outcome = follow("symbol-dce,builtin.module(cse),symbol-dce", "", "");
    assert_string_equal(outcome.out, "CSE (cse) b::f\n");
    assert_string_equal(outcome.err, "");
}

static void each_source_of_a_build_is_followed_by_itself(void **state) {
    (void)state;
    write_file("a.c", "int f(int x) { return x * 8; }\nint g(void) { return 1; }\n");
    write_file("b.c", "int f(int x) { return x / 3; }\nint h(void) { return 2; }\n");
    run("for f in a b; do clang-22 -O1 -c $f.c -mllvm -print-after-all 2> $f.log; done");
    const char *changes = "strata ir passes - --json | jq -c '.changes[] | del(.step, .line)'";
    assert_string_equal(run("cat a.log b.log | %s", changes),
                        run("for f in a b; do cat $f.log | %s; done", changes));
    assert_contains(run("cat a.log b.log | %s", changes), "InstCombinePass");
}

static void a_path_picks_one_namesake_and_a_name_picks_all(void **state) {
    (void)state;
    write_modules("@a", "@b", "i32");
    run("sed 's/%%b, %%c/%%b, %%a/' a.mlir > changed.mlir;"
        "{ sed -n '/@b/,$p' a.mlir; sed '/@b/,$d' a.mlir; } | mlir-opt-22 > swapped.mlir");
    assert_string_equal(run("strata list a.mlir | cut -d' ' -f1"), "a::f\nb::f\n");
    assert_string_equal(run("strata show a.mlir f | grep ':$'"), "a::f:\nb::f:\n");
    assert_string_equal(run("strata show a.mlir @b::@f | grep -c muli"), "2\n");
    assert_lacks(run("strata ir print a.mlir --function a::f"), "muli");
    assert_contains(attempt("strata ir print a.mlir --function f").err, "a::f\n  b::f\n");

    const char *commands[] = {"ir diff a.mlir %s", "ir diff a.mlir %s --function f",
                              "diff a.mlir %s", "ir diff a.mlir %s --function b::f",
                              "diff a.mlir %s f"};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        run("strata %s", replaced(commands[i], "%s", "swapped.mlir"));
        Outcome outcome = attempt("strata %s", replaced(commands[i], "%s", "changed.mlir"));
        assert_int_equal(outcome.status, 1);
        assert_contains(outcome.out, "b::f");
    }
    run("strata ir diff a.mlir changed.mlir --function a::f");
    assert_contains(
        attempt(
            "sed '/@b/,$c func.func private @g()' a.mlir | strata ir diff a.mlir - --function f")
            .out,
        "0 added, 5 removed");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_signature_tells_namesakes_apart),
        cmocka_unit_test(a_dump_that_fits_two_is_not_guessed_at),
        cmocka_unit_test(namesakes_are_not_compared_before_their_modules_are_seen),
        cmocka_unit_test(a_nested_module_is_followed_by_its_name),
        cmocka_unit_test(a_path_picks_one_namesake_and_a_name_picks_all),
        cmocka_unit_test(each_source_of_a_build_is_followed_by_itself),
    };
    return RUN_TESTS(tests);
}
