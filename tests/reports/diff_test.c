/* strata diff, as a user runs it. */
#include "support/test.h"

static int build(void **state) {
    if (scratch_enter(state) != 0) return -1;
    run("cp $FIXTURES/reports/kernels.c old.c && "
        "{ echo 'void effect(int); const char *extra(float *f) { *f *= 7.3f; effect(1); "
        "return \"more\"; }'; sed s/1.5f/2.5f/ old.c; } > new.c && "
        "for v in old new; do gcc -O2 -g -fPIC -shared $v.c -o $v.so; done");
    return 0;
}

static const char *differing(const char *arguments) {
    Outcome outcome = attempt("strata diff %s", arguments);
    assert_string_equal(outcome.err, "");
    assert_int_equal(outcome.status, 1);
    return outcome.out;
}

static void a_constant_is_compared_by_content(void **state) {
    (void)state;
    const char *out = differing("old.so new.so gain");
    /* The bits of 1.5f and 2.5f. */
    assert_matches(out, "^- +\\.long +1069547520$");
    assert_matches(out, "^\\+ +\\.long +1075838976$");
    assert_matches(out, "^\\+ +mulss .*refers to other data$");
    assert_contains(out, "return x * 2.5f;");
    assert_lacks(out, "\033");
    assert_string_equal(run("strata diff old.so new.so greeting"), "greeting is the same\n");
}

/* Neither function shows how far it reads, and the constants have no symbols. */
static void the_end_of_a_rust_constant_is_compared(void **state) {
    (void)state;
    write_file("c.rs",
               "const TABLE: [u32; 12] = [1, 5, 3, 9, 11, 2, 4, 100, 6, 12, 777, 99];\n"
               "#[no_mangle]\npub fn table(f: fn(&[u32])) { f(&TABLE) }\n"
               "#[no_mangle]\npub fn text(f: fn(&str)) {\n"
               "    f(\"a message that goes on for more than four dozen bytes: 777\")\n}\n");
    run("rustc -O --crate-type lib --emit obj c.rs -o first.o && sed -i s/777/888/ c.rs && "
        "rustc -O --crate-type lib --emit obj c.rs -o second.o");
    assert_matches(differing("first.o second.o table"), "^\\+ +\\.long +888$");
    assert_matches(differing("first.o second.o text"), "^\\+ +\\.ascii .*888\"$");
    assert_contains(differing("first.o second.o"), "2 changed");
}

static void every_view_sees_a_change_and_not_a_move(void **state) {
    (void)state;
    static const char *const options[] = {
        "gcc --view il",          "gcc --view ir-opt",
        "gcc --view machine",     "gcc --style plain",
        "gcc --debug-info full",  "clang-22 --view il",
        "clang-22 --view ir",     "clang-22 --view ir-opt",
        "clang-22 --view passes", "clang-22 --style plain --debug-info full",
        "clang-22 --syntax att",  "clang-22 --view ir-opt --debug-info full",
    };
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        differing(format("old.c new.c gain --compiler %s", options[i]));
        run("for f in total greeting; do strata diff old.c new.c $f --compiler %s; done",
            options[i]);
    }
}

static void remarks_are_compared_in_their_view(void **state) {
    (void)state;
    const char *out =
        differing("old.c total --compiler clang-22 --view remarks --vs --flag=-ffast-math");
    assert_matches(out, "^- .*loop not vectorized");
    assert_matches(out, "^\\+ .*vectorized loop");
}

static void vs_starts_from_the_first_side(void **state) {
    (void)state;
    const char *out =
        differing("old.c accumulate --compiler gcc --opt 3 --cpu sse2 --vs --cpu avx2");
    assert_contains(out, "--- old.c --compiler gcc --opt 3 --cpu sse2\n"
                         "+++ old.c --compiler gcc --opt 3 --cpu avx2\n");
    assert_matches(out, "^\\+ +vpaddd +ymm");
    assert_matches(out, "^  vector bits +128 → 256 +\\+128$");

    out = differing("old.c total --compiler gcc --opt 2 --vs --opt 3 --flag=-ffast-math");
    assert_matches(out, "^  packed +0 → [1-9]");
    /* A flag stays on its side, and those after `--` are for both. */
    out = differing("old.c total --compiler gcc --opt 3 --flag=-ffast-math --vs");
    assert_matches(out, "^  packed +[1-9][0-9]* → 0");
    run("strata diff old.c total --compiler gcc --opt 3 --flag=-ffast-math --vs -- -ffast-math");
}

static void a_real_reallocation_is_hidden(void **state) {
    (void)state;
    const char *sides = "old.c caller --compiler gcc --vs --flag=-ffixed-rbx";
    assert_matches(differing(sides), "^- +push +rbx$");
    run("strata diff %s --ignore-registers", sides);
}

static void layouts(void **state) {
    (void)state;
    assert_matches(differing("old.so new.so gain --width 140"),
                   "^- +\\.long +1069547520 +│ \\+ +\\.long +1075838976$");
    assert_lacks(differing("old.so new.so gain --width 100"), "│");
    assert_contains(differing("old.so new.so gain --color always"), "\033[31m");
    /* A narrow column wraps a line, so the change at its end still shows. */
    write_file("narrow", differing("old.so new.so gain --layout side-by-side --width 50"));
    run("export LC_ALL=C.UTF-8; [ $(grep │ narrow | wc -L) -le 50 ]");
    assert_contains(run("sed -n 's/.*│//p' narrow | tr -d ' \\n'"), ".long1075838976");
    const char *terminal = run(
        "script -qc 'stty cols 160; strata diff old.so new.so gain --no-pager' /dev/null; true");
    assert_contains(terminal, "│");
}

static void json(void **state) {
    (void)state;
    assert_string_equal(
        run("{ strata diff old.so new.so gain --json || true; } | jq -c "
            "'[.same, (.functions[0] | .name, .changed, .after.instructions, "
            "[.rows[].kind])]'"),
        "[false,\"gain\",2,2,[\"same\",\"changed\",\"same\",\"same\",\"changed\"]]\n");
}

static void changed_functions_come_largest_first(void **state) {
    (void)state;
    const char *out = differing("old.so new.so");
    assert_matches(
        out,
        "^extra +added; .*\ngain +2 lines changed\n\nfunctions: 1 changed, 0 removed, 1 added,");
    assert_matches(differing("new.so old.so"), "^extra +removed");
    assert_matches(differing("old.c new.c"), "^extra +added; .*\ngain +2 lines changed\n\n");
    assert_contains(run("strata diff old.so old.so"), "0 changed, 0 removed, 0 added");
}

static void namesakes_and_nameless_functions_find_their_partners(void **state) {
    (void)state;
    run("for n in 1 2 3; do echo \"int e(int); static __attribute__((noinline)) int twin(int x) "
        "{ return e(x) * 100$n; } int user$n(int x) { return twin(x) + 1; }\" > u$n.c; done; "
        "link() { gcc -O2 -fPIC -shared \"$@\"; }; link u1.c u2.c u3.c -o a.so; link u3.c u1.c "
        "u2.c -o b.so; "
        "sed -i s/1002/1007/ u2.c; link u1.c u2.c u3.c -o c.so; for f in a b c; do strip $f.so -o "
        "bare-$f.so; done");
    run("strata diff a.so b.so && strata diff a.so b.so twin && strata diff bare-a.so bare-b.so");
    assert_matches(differing("b.so c.so"),
                   "^twin +1 line changed\n\nfunctions: 1 changed, 0 removed");
    assert_matches(differing("bare-a.so bare-c.so"),
                   "^sub_[0-9a-f]+ +1 line changed\n\nfunctions: 1 changed, 0 removed");
}

static void a_program_with_no_functions_is_compared_whole(void **state) {
    (void)state;
    write_file("a.mlir", "%0 = \"t.one\"() : () -> i32\n%1 = \"t.two\"() : () -> i32\n"
                         "%2 = \"t.sub\"(%0, %1) : (i32, i32) -> i32\n");
    run("sed 's/%%0/%%x/' a.mlir > renamed.mlir; sed 's/%%0, %%1/%%1, %%0/' a.mlir > swapped.mlir");
    assert_contains(run("strata diff a.mlir renamed.mlir"),
                    "0 changed, 0 removed, 0 added, 1 the same");
    assert_matches(differing("a.mlir swapped.mlir"), "^\\+ .*t.sub\"\\(%1, %0\\)");
}

static void bad_usage(void **state) {
    (void)state;
    static const struct {
        const char *arguments, *message;
        int status;
    } cases[] = {
        {"old.so", "nothing to compare old.so with", 2},
        {"old.so gain", "gain is not a file", 2},
        {"old.so missing.so gain", "missing.so: No such file", 2},
        {"old.c gain --vs --vs", "--vs is given twice", 2},
        {"old.so new.so gain --layout wide", "--layout takes", 2},
        {"old.so new.so extra", "old.so: no function named 'extra'", 1},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Outcome outcome = attempt("strata diff %s", cases[i].arguments);
        assert_contains(outcome.err, cases[i].message);
        assert_int_equal(outcome.status, cases[i].status);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_constant_is_compared_by_content),
        cmocka_unit_test(the_end_of_a_rust_constant_is_compared),
        cmocka_unit_test(every_view_sees_a_change_and_not_a_move),
        cmocka_unit_test(remarks_are_compared_in_their_view),
        cmocka_unit_test(vs_starts_from_the_first_side),
        cmocka_unit_test(a_real_reallocation_is_hidden),
        cmocka_unit_test(layouts),
        cmocka_unit_test(json),
        cmocka_unit_test(changed_functions_come_largest_first),
        cmocka_unit_test(namesakes_and_nameless_functions_find_their_partners),
        cmocka_unit_test(a_program_with_no_functions_is_compared_whole),
        cmocka_unit_test(bad_usage),
    };
    return cmocka_run_group_tests(tests, build, scratch_leave);
}
