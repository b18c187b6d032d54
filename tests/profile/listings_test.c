/* Samples, remarks and llvm-mca's cycles on listings and loops. */
#include "profile/recordings.h"

#include <stdlib.h>
#include <strata/profile.h>

#define SOURCE FIXTURES "/profile/kernels.c"
#define MCA "/usr/lib/llvm-22/bin/llvm-mca"

static void build_and_record(const char *compiler) {
    run("rm -f kernels; %s -O3 -g -no-pie " SOURCE " -o kernels", compiler);
    write_file("compile_commands.json", format("[{\"directory\": \"/\", \"file\": \"" SOURCE "\", "
                                               "\"command\": \"%s -O3 -g -c " SOURCE "\"}]",
                                               compiler));
    record("perf.data", "-e cpu-clock:u ./kernels");
}

static const char *loop_at(const char *marker, const char *rest) {
    return format(
        "first(.loops[] | select(.line == %u and (.file | endswith(\"kernels.c\")))) | %s",
        line_of(SOURCE, marker), rest);
}

static void loops_are_packed_or_have_the_compilers_reason(void **state) {
    (void)state;
    static const struct {
        const char *compiler, *remark;
    } cases[] = {
        /* It loads vectors, and then adds their elements one by one. */
        {"gcc", "passed: loop vectorized.*but this code has no packed arithmetic"},
        {"clang-22", "missed: .*reorder floating-point operations"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        build_and_record(cases[i].compiler);
        const char *hot = "strata hot --project . --json";
        assert_string_equal(
            query(hot, loop_at("the packed loop", "[.function, .kind, .remark_kind]")),
            "[\"scale\",\"packed\",\"passed\"]");
        assert_string_equal(
            query(hot, loop_at("the inner loop", "[.function, .kind, .remark_kind]")),
            "[\"churn\",\"scalar\",\"missed\"]");
        assert_int_equal(query_number(hot, ".loops[0].line"), line_of(SOURCE, "the inner loop"));
        assert_matches(run("strata hot --project ."),
                       format("sum .*kernels.c:%u +scalar: .*\n +%s",
                              line_of(SOURCE, "the scalar loop"), cases[i].remark));
    }
    build_and_record("gcc -fno-tree-vectorize");
    assert_contains(run("strata hot --project ."), "the vectoriser said nothing");
    Outcome outcome = attempt("strata hot --project kernels");
    assert_int_equal(outcome.status, 2);
    assert_contains(outcome.err, "give its source file or project");
}

static void a_loop_over_iterators_is_placed_where_it_was_written(void **state) {
    (void)state;
    run("cp $FIXTURES/profile/iterators.rs . && rustc -O -g iterators.rs");
    record("rust.data", "-e cpu-clock:u ./iterators");
    const char *report = run("strata hot rust.data --project iterators.rs --opt 3");
    assert_matches(report,
                   format("iterators::dot +iterators.rs:%u +scalar: .*\n +missed: .*floating-point",
                          line_of("iterators.rs", "the loop")));
}

static void each_instruction_has_the_samples_at_its_address(void **state) {
    (void)state;
    build_and_record("gcc");
    double total = strtod(run("perf script -F ip | wc -l"), NULL);
    const char *show = "strata show kernels churn --profile perf.data --json";
    assert_string_equal(
        query(show,
              format(".lines[] | select(.share) | \"\\(.share * %f / 100 | round) \\(.address)\"",
                     total)),
        query("perf script -F ip,sym | awk '$2 == \"churn\" { print \"\\\"0x\" $1 \"\\\"\" }' | "
              "sort | uniq -c "
              "| awk '{ print \"[\" $1 \",\" $2 \"]\" }'",
              "\"\\(.[0]) \\(.[1])\""));

    double whole = 100 * strtod(run("perf script -F ip,sym | grep -c ' churn$'"), NULL) / total;
    assert_near(query_number(show, ".sections[0].share"), whole, 0.001);
    assert_near(query_number(show, "[.blocks[].share] | add"), whole, 0.001);
    assert_near(
        query_number(
            show, ". as $all | .loops[0].share - ([$all.blocks[] | select(.loop) | .share] | add)"),
        0, 0.001);

    /* A line that calls an inlined function has its samples too. */
    const char *at_line = "first(.positions[] | select(.line == %u)) | .share";
    double slow = query_number(show, format(at_line, line_of(SOURCE, "the slow line")));
    assert_true(slow > whole / 10);
    assert_true(query_number(show, format(at_line, line_of(SOURCE, "the inlined call"))) >= slow);

    const char *text = run("strata show kernels churn --profile perf.data");
    assert_matches(text, "^churn: .* [0-9.]+% of the profile$");
    assert_matches(text, "^ +\\([0-9.]+%\\) .*; loop at depth 2");
    assert_matches(text, "^ +\\([0-9.]+%\\) .*the slow line");
    assert_matches(text, "^ +[0-9.]+%  [0-9a-f]+ ");
}

static void recompiled_code_has_samples_where_it_is_the_same(void **state) {
    (void)state;
    const char *shares = "[.lines[].share | values]";
    const char *source_shares = "[.positions[] | select(.share) | [.line, .share]] | unique";
    static const char *const compilers[] = {"gcc", "clang-22"};
    for (size_t i = 0; i < COUNT_OF(compilers); i++) {
        build_and_record(compilers[i]);
        const char *binary = "strata show kernels sum --profile perf.data --json";
        assert_string_not_equal(query(binary, shares), "[]");
        assert_near(query_number("strata show . sum --profile perf.data --json --syntax att",
                                 format("%s | max", shares)),
                    query_number(binary, format("%s | max", shares)), 0.2);
        assert_lacks(run("strata show . churn --profile perf.data"), "is not the code that ran");

        const char *other = "strata show . sum --profile perf.data --json --cpu avx2";
        assert_string_equal(query(other, shares), "[]");
        assert_contains(query(other, ".notes[].text"), "is not the code that ran");
        assert_string_equal(query(other, source_shares), query(binary, source_shares));
        assert_matches(run("strata show . scramble --profile perf.data --view ir"),
                       "\\([0-9.]+%\\) .*the slow line");
    }
    assert_contains(attempt("cp /bin/true other; strata show other 0x$(readelf -h other | awk "
                            "'/Entry/ { print substr($4, 3) }') --profile perf.data")
                        .err,
                    "did not run in perf.data");
}

static void samples_in_a_clone_are_mentioned(void **state) {
    (void)state;
    build_and_record("gcc -DMAY_CLONE");
    assert_matches(run("strata show kernels sum --profile perf.data"),
                   "^note: [0-9.]+% of the profile is in sum.constprop.0$");
    assert_string_equal(query("strata hot --project . --json",
                              loop_at("the packed loop", "[.function, .remark_kind]")),
                        "[\"scale.constprop.0\",\"passed\"]");
}

static void copies_inside_the_function_itself_are_not_mentioned(void **state) {
    (void)state;
    write_file("fib.c", "int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }\n"
                        "int main(int argc, char **argv) { return !fib(36 + argc); }\n");
    run("gcc -O2 -g fib.c -o fib");
    record("perf.data", "-e cpu-clock:u ./fib");
    assert_string_equal(query("strata hot --json", ".inlined[0] | [.name, .host]"),
                        "[\"fib\",\"fib\"]");
    assert_lacks(run("strata show fib fib --profile perf.data"), "copies of this function");
}

static void cycles_are_those_of_llvm_mca(void **state) {
    (void)state;
    write_file("loop.s", "imul %rax, %rax\ndec %ecx\njnz .Linner\n");
    run("(echo '.text; .type _ZN1a1fEv, @function\n_ZN1a1fEv:\n.Louter: mov %%edi, "
        "%%ecx\n.Linner:'; cat loop.s; "
        "echo 'dec %%esi\njnz .Louter\n.Lcalls: call _ZN1a1fEv\ndec %%edx\njnz .Lcalls\n"
        ".Lwide: vaddps %%zmm0, %%zmm0, %%zmm0\njnz .Lwide\nret\n.size _ZN1a1fEv, .-_ZN1a1fEv') > "
        "f.s; gcc -c f.s");
    double cycles =
        strtod(run(MCA " -mcpu=haswell loop.s | awk '/^Total Cycles/ { print $3 / 100 }'"), NULL);
    assert_near(cycles, 3, 0.1);
    static const char *const inputs[] = {"f.s", "f.o", "f.o --syntax att",
                                         "f.o --view machine --style plain"};
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        const char *show = format("strata show %s a::f --mca --cpu avx2 --json", inputs[i]);
        assert_string_equal(query(show, "[.loops[] | has(\"cycles\")]"), "[false,true,true,true]");
        assert_near(query_number(show, ".loops[1].cycles"), cycles, 0.001);
    }
    const char *text = run("strata show f.o a::f --mca --cpu avx2");
    assert_contains(text, "3.0 cycles for each iteration on haswell [llvm-mca]");
    assert_contains(text, "with a guess for each call");
    text = run("strata show f.o a::f --mca --cpu btver2");
    assert_matches(text, "can't be timed on btver2: .*unsupported instruction");
    assert_int_equal(count_occurrences(text, "cycles for each iteration"), 2);
    assert_contains(attempt("strata show f.o a::f --mca --cpu z80").err,
                    "no model of a CPU called 'z80'");
    assert_contains(attempt("PATH=$BUILD/bin strata show f.s a::f --mca").err,
                    "llvm-mca is not installed");
}

static void every_preset_but_webassembly_can_be_timed(void **state) {
    (void)state;
    write_file("k.c", "extern float k; void f(float *restrict a, int n) { for (int i = 0; i < n; "
                      "i++) a[i] *= k + i; }");
    strata_cpu cpu = {.size = sizeof cpu};
    for (size_t i = 0; strata_cpu_at(i, &cpu); i++) {
        const char *show =
            format("strata show k.c f --compiler clang-22 --mca --cpu %s --json", cpu.name);
        if (str_starts_with(str_of(cpu.name), "wasm"))
            assert_contains(attempt("%s", show).err, "llvm-mca times");
        else
            assert_string_equal(
                query(show, "[.loops[] | select(.innermost) | .cycles > 0] | unique"), "[true]");
    }
    assert_string_equal(
        query("strata show k.c f --compiler gcc --opt 3 --mca --json", ".loops[0].cycles > 0"),
        "true");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(loops_are_packed_or_have_the_compilers_reason),
        cmocka_unit_test(a_loop_over_iterators_is_placed_where_it_was_written),
        cmocka_unit_test(each_instruction_has_the_samples_at_its_address),
        cmocka_unit_test(recompiled_code_has_samples_where_it_is_the_same),
        cmocka_unit_test(samples_in_a_clone_are_mentioned),
        cmocka_unit_test(copies_inside_the_function_itself_are_not_mentioned),
        cmocka_unit_test(cycles_are_those_of_llvm_mca),
        cmocka_unit_test(every_preset_but_webassembly_can_be_timed),
    };
    return RUN_TESTS(tests);
}
