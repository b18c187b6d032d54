/* Rust and C#. */
#include "project/sample_project.h"

#define RUST FIXTURES "/project/kernels.rs"
#define CSHARP FIXTURES "/project/Kernels.cs"

static void rust_has_each_view(void **state) {
    (void)state;
    assert_matches(run("strata list " RUST " kernels::total"),
                   "^kernels::total +[0-9]+ instructions .*kernels.rs:1$");
    assert_matches(run("strata show " RUST " Left::get"), "// in Left\n +add ");
    assert_matches(run("strata show " RUST " Left::get --view machine"), " 57 04 00 00");
    assert_contains(run("strata show " RUST " total --view ir"), "alloca");
    assert_contains(run("strata show " RUST " accumulate --view ir-opt"), "<4 x i32>");
    assert_contains(run("strata show " RUST " accumulate --cpu avx2"), "ymm");
    assert_contains(run("strata show " RUST " accumulate --view passes"), "LoopVectorizePass");
}

static void the_mir_is_that_of_the_right_function(void **state) {
    (void)state;
    const char *cases[][2] = {
        {"Left::get", "1111"}, {"Right::get", "2222"}, {"kernels::get", "3333"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(
            run("strata show " RUST " %s --view il | grep -oP '(?<=const )[0-9]{4}'", cases[i][0]),
            format("%s\n", cases[i][1]));
}

static void the_mir_of_namesakes_is_told_apart(void **state) {
    (void)state;
    write_file("a.rs", "pub struct A;\nimpl A {\n\n\n    pub fn make() -> u32 { 1001 }\n}\n");
    write_file("b.rs", "pub struct B;\n\nimpl B { pub fn make() -> u32 { 1002 } }\n");
    write_file("twins.rs",
               "pub mod a;\npub mod b;\n"
               "pub fn apart() -> [fn() -> u32; 2] {\n"
               "    [|| 1003,\n"
               "     || 1004]\n}\n"
               "pub fn close() -> [fn() -> u32; 2] { [|| 1005, || 1006] }\n"
               "macro_rules! with_get {\n"
               "    ($t:ident, $n:expr) => { pub struct $t; impl $t { pub fn get(&self) -> u32 "
               "{ $n } } }\n}\n"
               "with_get!(P, 1007);\nwith_get!(Q, 1008);\n"
               "pub const fn fixed() -> u32 { 1009 }\n");
    const char *cases[][2] = {{"A::make", "1001"}, {"B::make", "1002"}, {"twins.rs:5", "1004"},
                              {"P::get", "1007"},  {"Q::get", "1008"},  {"fixed", "1009"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(
            run("strata show twins.rs %s --view il | grep -oP '(?<=const )[0-9]{4}'", cases[i][0]),
            format("%s\n", cases[i][1]));
    assert_contains(run("strata show twins.rs 'close::{{closure}}' --view il"),
                    "is one of these 2; MIR does not say which");
}

static void rusts_remarks_go_to_the_function_that_they_are_about(void **state) {
    (void)state;
    const char *shown = run("strata show " RUST " total --view remarks");
    assert_contains(shown, "reorder floating-point");
    assert_lacks(shown, "vectorized loop");
    assert_contains(run("strata show " RUST " accumulate"), "passed: vectorized loop");
}

static void rusts_safety_checks_are_for_overflow(void **state) {
    (void)state;
    assert_lacks(run("strata show " RUST " Left::get"), "overflow");
    assert_contains(run("strata show " RUST " Left::get --safety-checks"), "overflow");
}

static void rusts_options_count_however_they_are_spelt(void **state) {
    (void)state;
    write_file("level.rs", "pub fn twice(x: u32) -> u32 { x.wrapping_add(x) }\n");
    write_file("level.args", "-C\r\nopt-level=0\r\n");
    const char *show = "strata show level.rs twice --style plain -- %s";
    const char *unoptimized = run(show, "-Copt-level=0");
    assert_string_not_equal(unoptimized, run(show, ""));
    const char *spellings[] = {"--codegen opt-level=0", "--codegen=opt_level=0", "-gC opt-level=0",
                               "@level.args", "-C opt-level=0 --codegen incremental=made"};
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        assert_string_equal(run(show, spellings[i]), unoptimized);
    assert_lacks(run("ls"), "made");
}

static void an_edit_to_a_rust_module_is_seen(void **state) {
    (void)state;
    write_file("my-crate.rs", "mod part;\npub fn value() -> i32 { part::VALUE }\n");
    write_file("part.rs", "pub const VALUE: i32 = 111;\n");
    assert_contains(run("strata show my-crate.rs value"), "eax, 111");
    write_file("part.rs", "pub const VALUE: i32 = 222;\n");
    assert_contains(run("strata show my-crate.rs value"), "eax, 222");
}

static void a_variable_that_rust_asks_for_is_seen(void **state) {
    (void)state;
    write_file(
        "asks.rs",
        "pub fn size() -> u32 {\n"
        "    match option_env!(\"WORD\") { Some(w) => w.len() as u32 + 100, None => 7 }\n}\n");
    assert_contains(run("strata show asks.rs asks::size"), "eax, 7");
    assert_contains(run("WORD= strata show asks.rs asks::size"), "eax, 100");
    assert_contains(run("WORD=four strata show asks.rs asks::size"), "eax, 104");
}

static void csharp_methods_are_listed_by_their_own_names(void **state) {
    (void)state;
    const char *listed = run("strata list " CSHARP);
    assert_matches(listed,
                   format("^Demo.Kernels::Scale\\(int32\\) +[0-9]+ instructions .*Kernels.cs:%u$",
                          line_of(CSHARP, "squares")));
    assert_matches(listed, "^Demo.Kernels::Missing\\(\\) +not compiled");
    assert_matches(listed, "^Demo.Kernels.Inner::get_Size\\(\\) +[0-9]+ instructions");
    assert_int_equal(attempt("strata show " CSHARP " Scale").status, 1);
    assert_contains(run("strata show " CSHARP " 'Scale(int32)'"), "// squares");
}

static void csharp_has_il_and_code(void **state) {
    (void)state;
    const char *shown = run("strata show " CSHARP " 'Kernels.Scale(int32)' --view il");
    assert_matches(shown, "// adds\n.*ldloc.0.*\n.*ldc.i4 +1111");
    assert_lacks(shown, "2222");
    assert_matches(run("strata show " CSHARP " 'Scale(int64, string)' | grep -v ';'"),
                   "2222|0x8ae");
    assert_matches(run("strata show " CSHARP " get_Size --view machine"), " 05 0d 00 00");
    assert_contains(run("strata show " CSHARP " Kernels.cs:%u --view il --safety-checks",
                        line_of(CSHARP, "adds")),
                    "add.ovf");
    Outcome refused = attempt("strata show " CSHARP " get_Size --view ir");
    assert_int_equal(refused.status, 2);
    assert_contains(refused.err, "asm, il and machine");
}

static void compile_errors_show_the_compilers_message(void **state) {
    (void)state;
    const char *cases[][3] = {
        {"bad.c", "int f(void) { return lost; }", "bad.c:1:22: error"},
        {"bad.rs", "pub fn f() -> i32 { lost }", "cannot find value `lost`"},
        {"Bad.cs", "class B { int f() { return lost; } }", "error CS0103"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_file(cases[i][0], cases[i][1]);
        Outcome outcome = attempt("strata show %s f", cases[i][0]);
        assert_int_equal(outcome.status, 2);
        assert_contains(outcome.err, cases[i][2]);
        assert_contains(attempt("PATH=$BUILD/bin strata show %s f", cases[i][0]).err,
                        "install the package");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rust_has_each_view),
        cmocka_unit_test(the_mir_is_that_of_the_right_function),
        cmocka_unit_test(the_mir_of_namesakes_is_told_apart),
        cmocka_unit_test(rusts_remarks_go_to_the_function_that_they_are_about),
        cmocka_unit_test(rusts_safety_checks_are_for_overflow),
        cmocka_unit_test(rusts_options_count_however_they_are_spelt),
        cmocka_unit_test(an_edit_to_a_rust_module_is_seen),
        cmocka_unit_test(a_variable_that_rust_asks_for_is_seen),
        cmocka_unit_test(csharp_methods_are_listed_by_their_own_names),
        cmocka_unit_test(csharp_has_il_and_code),
        cmocka_unit_test(compile_errors_show_the_compilers_message),
    };
    return RUN_TESTS(tests);
}
