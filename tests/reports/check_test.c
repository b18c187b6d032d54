/* strata check, and the format of its rules. A file that one of these tests accepts must mean the
 * same in every later release. */
#include "support/test.h"

#include <strata/compare.h>

static int build(void **state) {
    if (scratch_enter(state) != 0) return -1;
    run("cp $FIXTURES/reports/kernels.c k.c && gcc -O3 -g -mavx2 k.c -c -o k.o && "
        "g++ -O2 -c $FIXTURES/reports/names.cc -o names.o");
    return 0;
}

static Outcome check(const char *arguments, const char *rules) {
    write_file("rules", rules);
    return attempt("strata check %.*s rules%s", (int)strcspn(arguments, " "), arguments,
                   arguments + strcspn(arguments, " "));
}

static void each_rule_passes_and_fails(void **state) {
    (void)state;
    static const char *const passing =
        "rectify: vectorized\naccumulate: vector-width >= 256\ngain: no-calls\n"
        "square: inlined\nexported: inlined\nsquare: no-calls\nsquare: contains imul\n"
        "square: instructions <= 4\ngain: instructions <= 2\ngain: contains ^vmulss xmm0, xmm0\n"
        "accumulate: lacks call|div\ngreeting: contains hello \\# world\nk.c:gain: lacks gain\n";
    static const char *const failing =
        "total: vectorized\ncopy: vectorized\nmagnitude: vectorized\ncopy: vector-width >= 128\n"
        "accumulate: vector-width >= 512\ncaller: no-calls\nforward: no-calls\n"
        "stubborn: inlined\ngain: inlined\ngain: instructions <= 1\ngain: contains addss\n"
        "gain: lacks mulss\nsquare: contains call\nmissing: no-calls\nother.c:gain: no-calls\n"
        "*: no-calls\n";
    static const char *const inputs[] = {"k.o", "k.c --compiler gcc --opt 3 --cpu avx2",
                                         "k.c --compiler clang-22 --cpu avx2"};
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        Outcome outcome = check(inputs[i], passing);
        assert_string_equal(outcome.out, "13 rules passed\n");
        assert_int_equal(outcome.status, 0);
        outcome = check(inputs[i], failing);
        assert_contains(outcome.out, "\n16 of 16 rules failed\n");
        assert_int_equal(outcome.status, 1);
    }
}

static void a_failure_shows_the_code_and_the_remark(void **state) {
    (void)state;
    unsigned loop = line_of("k.c", "the reduction"), call = line_of("k.c", "the call to stubborn");
    const char *out =
        check("k.c --compiler clang-22", "\ntotal: vectorized\nstubborn: inlined\ncaller: no-calls")
            .out;
    assert_matches(out, "^rules:2: failed: total: vectorized: total has no packed arithmetic$");
    assert_matches(out, format("^k.c:%u: code: addss ", loop));
    assert_matches(out, format("^k.c:%u: remark: loop not vectorized: .*floating-point", loop));
    assert_matches(
        out, format("^k.c:%u: code: call stubborn \\(in caller\\)\nk.c:%u: remark: .*noinline",
                    call, call));
    assert_matches(out, format("^k.c:%u: remark: effect will not be inlined",
                               line_of("k.c", "the call to effect")));
    assert_lacks(out, "disagree");
}

static void the_code_overrules_the_remark(void **state) {
    (void)state;
    Outcome outcome = check("k.c --compiler gcc --opt 3", "total: vectorized");
    assert_int_equal(outcome.status, 1);
    assert_contains(outcome.out, "remark: loop vectorized");
    assert_contains(outcome.out, "the remark and the code disagree");
    assert_int_equal(check("k.c --compiler gcc --opt 3 -- -ffast-math", "total: vectorized").status,
                     0);
}

static void a_function_that_left_no_code_was_inlined(void **state) {
    (void)state;
    assert_int_equal(check("k.c --compiler clang-22", "answer: inlined").status, 0);
    assert_int_equal(check("k.c --compiler gcc", "answer: inlined").status, 0);
    assert_int_equal(check("k.c --compiler clang-22", "answe: inlined").status, 1);
}

static void expressions_see_the_chosen_view(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"--view ir-opt", "accumulate: contains add nsw <\\d+ x i32>\naccumulate: vectorized"},
        {"--view remarks", "total: contains not vectorized\naccumulate: lacks not vectorized"},
        {"--syntax att", "gain: contains %xmm0$"},
        {"--cpu armv8a", "exported: contains , #77$  # a comment\n"
                         "accumulate: vector-width>=128"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_matches(check(format("k.c --compiler clang-22 %s", cases[i][0]), cases[i][1]).out,
                       "^[12] rules? passed$");
}

/* An expression is wrapped and measured before regcomp sees it, which must not change
 * its meaning. */
static void expressions_match_as_grep_says(void **state) {
    (void)state;
    static const char *const expressions[] = {
        "^add|x$", "^(dec|sub) a",   "\\bax\\b",  "\\Bax\\b", "a)|ret",  "(e?[a-d]x,? ?)+$",
        "[]()[]",  "[[:digit:]]{2}", "(a|b*c)*x", "^.{3}$",   "(|e)ax$", "[^[:alpha:] ]{3,}"};
    write_file("lines", "add eax, 12\nsub ax, bx\nmov ebx, [rax]\nret\n");
    run("(echo .intel_syntax; echo f:; cat lines) > lines.s");
    for (size_t i = 0; i < COUNT_OF(expressions); i++)
        assert_contains(check("lines.s --verbose", format("f: contains %s", expressions[i])).out,
                        run("printf 'has %%d matching' $(grep -cE '%s' lines)", expressions[i]));
}

static void names(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"geo::Vec::operator*", "geo::Vec::operator*(float) const"},
        {"Vec::operator *=", "geo::Vec::operator*=(float)"},
        {"*operator\\*", "geo::Vec::operator*(float) const"},
        {"operator**", "geo::Vec::operator*(float) const;geo::Vec::operator*=(float)"},
        {"geo::*::size", "geo::Vec::size() const"},
        {"size", "size()"},
        {"::size", "size()"},
        {"::first", "null"},
        {"twice", "double geo::twice<double>(double);int geo::twice<int>(int)"},
        {"geo::twice<int>", "int geo::twice<int>(int)"},
        {"twice<int>(int)", "int geo::twice<int>(int)"},
        {"first(char *)", "geo::first(char*)"},
        {"_ZN3geo5firstEPPc", "geo::first(char**)"},
        {"*Pc*", "null"},
        {"siz", "null"},
    };
    const char *rules = "", *expected = "";
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        rules = format("%s%s: no-calls\n", rules, cases[i][0]);
        expected = format("%s%s\n", expected, cases[i][1]);
    }
    write_file("report", check("names.o --json", rules).out);
    assert_string_equal(run("jq -r '.verdicts | group_by(.rule_line)[] | map(.name // \"null\") | "
                            "join(\";\")' report"),
                        expected);
}

static void the_way_a_file_is_saved_makes_no_difference(void **state) {
    (void)state;
    static const char *const variants[] = {
        "\xef\xbb\xbf# rules\r\ngain: lacks mulss xmm0\r\n\r\ngain: instructions <= 1\r\n",
        "# rules\rgain: lacks mulss xmm0\r\rgain: instructions <= 1",
        " # a: b\n\t gain \t:lacks \t mulss   xmm0  \n \t\n gain:  instructions  <=  1\t\n\n",
        "#\ngain:\xc2\xa0lacks mulss xmm0 # why: not\n\ngain: instructions <= 1# two\n",
    };
    const char *expected =
        check("k.o", "\ngain: lacks mulss xmm0\n\ngain: instructions <= 1\n").out;
    assert_contains(expected, "2 of 2 rules failed");
    for (size_t i = 0; i < COUNT_OF(variants); i++)
        assert_string_equal(check("k.o", variants[i]).out, expected);
}

static void a_path_may_have_colons(void **state) {
    (void)state;
    run("mkdir -p run-12:30:00/old.c:x && cp k.c run-12:30:00/old.c:x");
    const char *rules =
        "run-12:30:00/old.c:x/k.c:gain: no-calls\nold.c:x/k.c : gain : lacks a.c:b: inlined\n";
    assert_string_equal(check("run-12:30:00/old.c:x/k.c", rules).out, "2 rules passed\n");
    assert_contains(check("k.o", rules).out, "2 of 2 rules failed");
    /* The compilers' remarks and dumps have the path before a line and a column. */
    static const char *const views[] = {"remarks --compiler gcc", "il --compiler gcc",
                                        "il --compiler clang-22"};
    for (size_t i = 0; i < COUNT_OF(views); i++)
        assert_string_equal(run("strata show run-12:30:00/old.c:x/k.c rectify --opt 3 --view %s "
                                "--json | jq -c '[.positions[].line]'",
                                views[i]),
                            run("strata show k.c rectify --opt 3 --view %s --json | jq -ce "
                                "'[.positions[].line] | select(length > 1)'",
                                views[i]));
}

static void a_malformed_rule_names_its_line(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"gain vectorized", "expected FUNCTION: RULE"},
        {"ns::gain # note: this", "expected FUNCTION: RULE"},
        {"k.c: vectorized", "expected FILE:FUNCTION: RULE"},
        {": vectorized", "no function"},
        {"gain:", "no rule"},
        {"gain: vectorised", "unknown rule 'vectorised'"},
        {"gain: no-calls inlined", "unexpected 'inlined'"},
        {"gain: vector-width > 128", "expected vector-width >= N"},
        {"gain: instructions <= -1", "expected instructions <= N"},
        {"gain: instructions <= 99999999999999999999", "expected instructions <= N"},
        {"gain: contains # nothing", "expected contains REGEX"},
        {"gain: lacks (call", "bad regular expression"},
        {"gain: lacks call #why", "may be a comment"},
        {"gain: lacks (a)\\1", "has \\1"},
        {"gain: lacks call\\", "ends in a backslash"},
        {"gain: lacks ((a{99}){99}){99}", "repetitions multiply"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Outcome outcome = check("k.o", format("gain: no-calls\r\n\n%s\n", cases[i][0]));
        assert_contains(outcome.err, "rules:3: ");
        assert_contains(outcome.err, cases[i][1]);
        assert_string_equal(outcome.out, "");
        assert_int_equal(outcome.status, 2);
    }
    assert_contains(attempt("echo 'gain: no-calls' | iconv -t UTF-16 | strata check k.o -").err,
                    "is UTF-16; save it as UTF-8");
    assert_int_equal(attempt("strata check k.o /dev/zero").status, 2);
}

static void any_text_is_read_or_refused(void **state) {
    (void)state;
    static const char *const pieces[] = {
        "f", ":", "::",  " ",   "#",    "*",        "\\",        "\n",      "\r", "[", "]",
        "(", ")", "{2}", "a.c", "[abi", "operator", "f: lacks ", "inlined", "<=", "7", "\xc2"};
    for (uint64_t round = 0, seed = 3; round < 5000; round++) {
        const char *text = "";
        for (uint64_t count = random_below(&seed, 8); count--;)
            text = format("%s%s", text, pieces[random_below(&seed, COUNT_OF(pieces))]);
        Error error = {0};
        strata_rules *rules = strata_rules_create("r", text, strlen(text), &error);
        if (!rules) assert_matches(error.message, "^r:[0-9]+: ");
        strata_rules_destroy(rules);
    }
}

static void a_project_is_checked_whole(void **state) {
    (void)state;
    run("mkdir p && cp k.c p && cd p && echo 'int exported(int); int far(int x) { return "
        "exported(x) * 2; }' > far.c && "
        "jq -n --arg d \"$PWD\" '[\"k.c\", \"far.c\"] | map({directory: $d, file: ., "
        "arguments: [\"gcc\", \"-O3\", \"-c\", .]})' > compile_commands.json");
    Outcome outcome = check("p", "square: inlined\naccumulate: vectorized\nexported: inlined");
    assert_matches(outcome.out, "^p/far.c:1: code: call exported.* \\(in far\\)$");
    assert_contains(outcome.out, "1 of 3 rules failed");

    run("echo 'not C' > p/far.c");
    outcome = check("p", "*: instructions <= 1000");
    assert_contains(outcome.err, "far.c failed to compile");
    assert_int_equal(outcome.status, 2);
}

static void a_source_that_is_built_twice_fails_once(void **state) {
    (void)state;
    run("mkdir twice && cd twice && echo 'void put(int); void f(void) { put(N); }' > f.c && "
        "jq -n --arg d \"$PWD\" '[\"-DN=1\", \"-DN=2\"] | map({directory: $d, file: \"f.c\", "
        "arguments: [\"gcc\", \"-O2\", ., \"-c\", \"f.c\"]})' > compile_commands.json");
    assert_int_equal(count_occurrences(check("twice", "f: no-calls").out, "failed: f"), 1);
    /* Here the two builds break the rule with different code. */
    assert_int_equal(count_occurrences(check("twice", "f: lacks mov").out, "failed: f"), 2);

    write_file("twice/f.c",
               "__attribute__((noipa)) int g(int x) { return x; }\n"
               "int f(int x) {\n    x = g(g(x));\n    return N > 1 ? g(x) * x : x;\n}\n");
    assert_contains(check("twice", "g: inlined").out, "is still called in 3 places");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_rule_passes_and_fails),
        cmocka_unit_test(a_failure_shows_the_code_and_the_remark),
        cmocka_unit_test(the_code_overrules_the_remark),
        cmocka_unit_test(a_function_that_left_no_code_was_inlined),
        cmocka_unit_test(expressions_see_the_chosen_view),
        cmocka_unit_test(expressions_match_as_grep_says),
        cmocka_unit_test(names),
        cmocka_unit_test(the_way_a_file_is_saved_makes_no_difference),
        cmocka_unit_test(a_path_may_have_colons),
        cmocka_unit_test(a_malformed_rule_names_its_line),
        cmocka_unit_test(any_text_is_read_or_refused),
        cmocka_unit_test(a_project_is_checked_whole),
        cmocka_unit_test(a_source_that_is_built_twice_fails_once),
    };
    return cmocka_run_group_tests(tests, build, scratch_leave);
}
