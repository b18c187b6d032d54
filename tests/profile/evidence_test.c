/* Shares and verdicts stand only beside the code that ran, and lead on to the next step. */
#include "profile/recordings.h"

#define KERNELS "kernels.c"
#define SOURCE_SHARES "[.positions[] | select(.share) | .line] | unique"
#define LINE_SHARES "[.lines[].share | values]"

static void write_project(const char *command) {
    run("jq -n --arg d \"$PWD\" '[$ARGS.positional[] | {directory: $d, file: ., command: \"%s -c "
        "\\(.)\"}]' --args *.c > compile_commands.json",
        command);
}

/* Builds all the C files as `program`, and records it. They are older than it, however coarse the
 * clock is. */
static void build_and_record(const char *command) {
    run("touch -d '2 minutes ago' *.[ch]; rm -f program; %s *.c -o program; "
        "touch -d '1 minute ago' program",
        command);
    write_project(command);
    record("perf.data", "-e cpu-clock:u ./program");
}

static void record_kernels(const char *command) {
    run("rm -f *.c; cp $FIXTURES/profile/{" KERNELS ",busy.h} .");
    build_and_record(command);
}

static const char *verdict_in(const char *function, const char *options) {
    return query(format("strata hot --project . --json %s", options),
                 format("first(.loops[] | select(.function == \"%s\")).remark", function));
}

static void a_compile_of_other_code_gives_no_verdict(void **state) {
    (void)state;
    static const char *const compilers[] = {"gcc -O3 -g", "clang-22 -O3 -g"};
    for (size_t i = 0; i < COUNT_OF(compilers); i++) {
        record_kernels(compilers[i]);
        assert_matches(verdict_in("scale", ""), "^(loop vectorized|vectorized loop)");
        assert_contains(verdict_in("scale", "--cpu avx2"), "no verdict: the options");
        write_project(format("%s -fno-tree-vectorize", compilers[i]));
        assert_contains(verdict_in("scale", ""), "other flags");
        write_project(compilers[i]);

        /* Only a constant changes, and no column does. */
        run("sed -i 's/from\\[i\\] + 1;/from[i] + 7;/' " KERNELS);
        assert_contains(verdict_in("scale", ""), "no verdict: kernels.c is newer");
        run("sed -i '1i\\\\' " KERNELS);
        assert_contains(verdict_in("scale", ""), "no verdict: kernels.c has changed");
        assert_lacks(verdict_in("churn", ""), "no verdict");
    }
}

static void link_time_optimisation_is_named_as_the_cause(void **state) {
    (void)state;
    run("rm -f *.c; cp $FIXTURES/profile/busy.h .");
    write_file("step.c", "float step(float x) { return x * 0.5f + 1; }\n");
    write_file("main.c", "#include \"busy.h\"\nfloat step(float), a[4096];\n"
                         "__attribute__((noinline)) void run(void) {\n"
                         "    for (int i = 1; i < 4096; i++) a[i] = step(a[i - 1]);\n}\n"
                         "int main(void) { FOR_MILLISECONDS(60) run(); return a[9] < 0; }\n");
    static const char *const compilers[] = {"gcc -O2 -g -flto", "clang-22 -O2 -g -flto=thin"};
    for (size_t i = 0; i < COUNT_OF(compilers); i++) {
        build_and_record(format("%s%s", compilers[i], i ? " -fuse-ld=lld" : ""));
        assert_contains(verdict_in("run", ""), "no verdict: this was built with link-time");
    }
}

/* Each function with the shares of the source lines of its instructions. */
static const char *functions_with_source_shares(const char *show) {
    return query(show, ". as $all | [.sections[] | select(.kind == \"function\") | "
                       "[$all.lines[.first_line:.first_line + .line_count][].position | values | "
                       "$all.positions[.].share | values] | length > 0]");
}

static void a_copy_that_did_not_run_has_no_shares(void **state) {
    (void)state;
    run("rm -f *.c; cp $FIXTURES/profile/busy.h .");
    write_file("mix.h", "static INLINING unsigned mix(unsigned x, int n) {\n"
                        "    while (n--)\n        x = x * x / (x | 3) + n;\n    return x;\n}\n");
    write_file("a.c",
               "#include \"mix.h\"\nunsigned never(unsigned x, int n) { return mix(x, n); }\n");
    write_file("b.c",
               "#include \"mix.h\"\nunsigned hot(unsigned x, int n) { return mix(x, n); }\n");
    write_file("main.c", "#include \"busy.h\"\nunsigned hot(unsigned, int);\n"
                         "int main(void) { FOR_MILLISECONDS(40) hot(5, 100000); }\n");
    run("echo '#define INLINING __attribute__((noipa))' > apart.h; "
        "echo '#define INLINING inline' > inlined.h");
    static const char *const builds[] = {"gcc -O2 -g -include apart.h",
                                         "gcc -O2 -g -include inlined.h"};
    for (size_t i = 0; i < COUNT_OF(builds); i++) {
        build_and_record(builds[i]);
        assert_string_equal(
            functions_with_source_shares("strata show program mix.h:3 --profile perf.data --json"),
            "[false,true]");
    }
    assert_string_equal(
        functions_with_source_shares("strata show . never --profile perf.data --json --opt 1"),
        "[false]");
    assert_string_equal(
        functions_with_source_shares("strata show . hot --profile perf.data --json --opt 1"),
        "[true]");
}

static void each_inlined_call_has_its_own_shares(void **state) {
    (void)state;
    run("rm -f *.c; cp $FIXTURES/profile/busy.h .");
    write_file("a.c", "#include \"busy.h\"\n"
                      "static inline unsigned mix(unsigned x, int n, int k) {\n"
                      "    while (n--) x = x * x / (x | k) + n;\n    return x;\n}\n"
                      "__attribute__((noipa)) unsigned both(unsigned x, int cold, int hot) {\n"
                      "    x = mix(x, cold, 3);\n    return mix(x, hot, 5);\n}\n"
                      "int main(void) { FOR_MILLISECONDS(40) both(5, 0, 100000); }\n");
    build_and_record("gcc -O2 -g");
    static const char *const inputs[] = {"program", ".", "a.c --compiler gcc --opt 1"};
    for (size_t i = 0; i < COUNT_OF(inputs); i++)
        assert_string_equal(
            query(format("strata show %s both --profile perf.data --json", inputs[i]),
                  ".positions as $all | [$all[] | select(.line == 3 and .share > 10) "
                  "| $all[.caller].line] | unique"),
            "[8]");
}

static void shares_do_not_stay_on_lines_that_an_edit_has_shifted(void **state) {
    (void)state;
    record_kernels("gcc -O2 -g");
    unsigned loop = line_of(KERNELS, "the scalar loop");
    const char *show = "strata show . sum --profile perf.data --json";
    const char *hottest = "[.positions[] | select(.share)] | max_by(.share).line";
    run("mkdir -p copy; cp busy.h copy; (echo; cat " KERNELS ") > copy/" KERNELS);
    assert_string_equal(
        query("strata show copy/" KERNELS " sum --profile perf.data --json --opt 0", SOURCE_SHARES),
        "[]");

    /* The same code takes its shares along to its new lines. */
    run("sed -i '1i\\\\' " KERNELS);
    assert_int_equal(query_number(show, hottest), loop + 1);
    const char *binary = run("strata show program sum --profile perf.data");
    assert_matches(binary, format("%%\\) .*; kernels.c:%u$", loop));
    assert_contains(binary, "kernels.c has changed since program was built");
    assert_matches(run("strata hot"),
                   format("kernels.c:%u\n(.*\n)*note: kernels.c has changed", loop));
    assert_string_equal(
        query("strata hot --json", "[.lines[] | select(.function == \"sum\").source] | unique"),
        "[null]");

    /* A compiler's text for this has the same registers and kinds of instruction. */
    run("sed -i 's/total += values/total *= values/' " KERNELS);
    assert_string_equal(query(show, LINE_SHARES), "[]");
    assert_string_equal(query(show, SOURCE_SHARES), "[]");
    assert_contains(query(show, ".notes[].text"), "kernels.c has changed since");
    assert_string_equal(query(format("%s --view ir", show), SOURCE_SHARES), "[]");
}

static void cold_blocks_are_folded(void **state) {
    (void)state;
    record_kernels("clang-22 -O3 -g");
    const char *show = "strata show program sum --profile perf.data";
    const char *folded = run("%s --hot", show), *json = format("%s --hot --json", show);
    assert_true(count_occurrences(folded, "\n") < count_occurrences(run("%s", show), "\n"));
    assert_matches(folded, "; loop");
    assert_int_equal(count_occurrences(folded, "⋮"), query_number(json, ".folds | length"));
    assert_true(query_number(json, "([.folds[].share // 0] | add) / .sections[0].share") <= 0.01);
    assert_string_equal(query(json,
                              "[.folds[] as $fold | .blocks[] | select(.hot and .first_line >= "
                              "$fold.first_line and .first_line < $fold.first_line + "
                              "$fold.line_count)]"),
                        "[]");
    assert_string_equal(run("%s --hot --whole", show), run("%s --whole", show));
    assert_contains(attempt("strata show program sum --hot").err, "--hot needs --profile");
}

/* The arguments that a shell makes of the last line, each in brackets. */
static const char *words_of_why_command(const char *options) {
    return run(
        "line=$(strata hot %s | tail -1); strata() { printf '[%%s]' \"$@\"; }; eval \"$line\"",
        options);
}

static void the_why_command_can_be_pasted(void **state) {
    (void)state;
    run("rm -f *.c compile_commands.json; mkdir \"it's here\"; cp $FIXTURES/profile/{" KERNELS
        ",busy.h} it*here; gcc -O2 -g it*here/" KERNELS " -o program");
    record("perf.data", "-e cpu-clock:u ./program");
    unsigned loop = line_of(FIXTURES "/profile/" KERNELS, "the inner loop");
    assert_string_equal(run("%s", "strata hot | tail -1 | cut -c3-"),
                        format("%s\n", query("strata hot --json", ".why")));
    assert_string_equal(words_of_why_command(""),
                        format("[why][it's here/kernels.c][it's here/kernels.c:%u]", loop));
    assert_contains(
        words_of_why_command("--project it*here/" KERNELS " --opt 2 -- $'-DA=\\t\\'$b'"),
        "[--opt][2][--][-DA=\t'$b]");
}

static void the_why_command_has_the_builds_options(void **state) {
    (void)state;
    run("rm -f *.c compile_commands.json; cp $FIXTURES/profile/busy.h .");
    write_file("mix.c", "#include \"busy.h\"\nvolatile unsigned long last;\n"
                        "__attribute__((noinline)) void mix(unsigned long x) {\n"
                        "    for (int i = 0; i < 9999; i++) last = x = x / (i + 3) + ~0U;\n}\n"
                        "int main(void) { FOR_MILLISECONDS(40) mix(last); }\n");
    static const char *const cases[][2] = {
        {"gcc -O3 -msse4.2 -fno-math-errno -fno-ident",
         "[--opt][3][--][-msse4.2][-fno-math-errno]"},
        {"clang-22 -O1", "[--compiler][clang-22]"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        run("%s -g mix.c -o program", cases[i][0]);
        record("perf.data", "-e cpu-clock:u ./program");
        assert_string_equal(words_of_why_command(""),
                            format("[why][mix.c][mix.c:4]%s", cases[i][1]));
    }
    assert_contains(run("strata hot"), "add any flags of your build that this lacks");
}

/* The outer loop has most of the samples, and copies a vector now and then. */
static void an_outer_loop_is_passed_over_and_is_plainly_scalar(void **state) {
    (void)state;
    run("rm -f *.c; cp $FIXTURES/profile/busy.h .");
    write_file("nest.c",
               "#include \"busy.h\"\nstruct { long a, b; } from, to;\n"
               "__attribute__((noipa)) unsigned long mix(unsigned long x, int n) {\n"
               "    for (int i = 0; i < 9999; i++) {\n"
               "        x = x / (i + 3) * x / (i + 5) * x / (i + 7) * x / (i + 9) + ~0UL;\n"
               "        for (int k = 0; k < n; k++) x = x / (k + 3) + ~0U;\n"
               "        to = from; __asm__(\"\" ::: \"memory\");\n"
               "    }\n    return x;\n}\n"
               "int main(void) { FOR_MILLISECONDS(100) mix(1, 2); }\n");
    build_and_record("gcc -O2 -g");
    const char *text = run("strata hot");
    assert_matches(text, "nest.c:4 +scalar: [0-9]+ instructions in [0-9]+ bytes; only parts");
    assert_matches(text, "strata why . nest.c:6$");
}

static void a_loop_in_a_library_is_shown_at_the_users_line(void **state) {
    (void)state;
    write_file("sum.cc", "#include \"busy.h\"\n#include <numeric>\nfloat values[9999];\n"
                         "__attribute__((noipa)) float sum(int count) {\n"
                         "    return std::accumulate(values, values + count, 0.f);\n}\n"
                         "int main() { FOR_MILLISECONDS(40) sum(9999); }\n");
    run("g++ -O2 -g -I$FIXTURES/profile sum.cc -o program");
    record("perf.data", "-e cpu-clock:u ./program");
    assert_matches(run("strata hot"), "sum\\(int\\) +sum.cc:5 +scalar: .* › std::accumulate$");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_compile_of_other_code_gives_no_verdict),
        cmocka_unit_test(link_time_optimisation_is_named_as_the_cause),
        cmocka_unit_test(a_copy_that_did_not_run_has_no_shares),
        cmocka_unit_test(each_inlined_call_has_its_own_shares),
        cmocka_unit_test(shares_do_not_stay_on_lines_that_an_edit_has_shifted),
        cmocka_unit_test(cold_blocks_are_folded),
        cmocka_unit_test(the_why_command_can_be_pasted),
        cmocka_unit_test(the_why_command_has_the_builds_options),
        cmocka_unit_test(an_outer_loop_is_passed_over_and_is_plainly_scalar),
        cmocka_unit_test(a_loop_in_a_library_is_shown_at_the_users_line),
    };
    return RUN_PERF_TESTS(tests);
}
