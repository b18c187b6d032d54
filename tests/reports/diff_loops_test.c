/* What diff says of loops and of sizes, and how it says it in Markdown. */
#include "support/test.h"

/* Three loops that differ only in their bodies, and one with two inlined copies. */
static const char source[] =
    "static inline void scale(float *restrict p, float by, int n) {\n"
    "    for (int i = 0; i < n; i++) p[i] *= by; // scale\n"
    "}\n"
    "void work(int *restrict a, int *restrict b, float *f, float *g, int n) {\n"
    "    for (int i = 0; i < n; i++) // add\n"
    "        a[i] += b[i];\n"
    "    for (int i = 1; i < n; i++) // chain\n"
    "        b[i] = b[i - 1] * 3 + 1;\n"
    "    for (int i = 0; i < n; i++) // mask\n"
    "        a[i] ^= 0x55 & b[i];\n"
    "    scale(f, 2.5f, n); // first call\n"
    "    scale(g, 3.5f, n); // second call\n"
    "}\n";

static int build(void **state) {
    if (scratch_enter(state) != 0) return -1;
    write_file("old.c", source);
    /* The edit moves each loop to where the next was, and makes the last depend on itself. */
    run("mkdir old new && cp old.c old/k.c && "
        "sed '4a\\\\n    b[0] = n;' old.c | sed 's/0x55 & b.i./0x55 \\& a[i - 1]/' > new/k.c");
    return 0;
}

static const char *differing(const char *arguments) {
    Outcome outcome = attempt("strata diff %s", arguments);
    assert_int_equal(outcome.status, 1);
    return outcome.out;
}

/* The line that the loop at a marker of one source has in the other, as the diff pairs them. */
static void assert_paired(const char *arguments, const char *before, const char *after) {
    static const char *const markers[] = {"// add", "// chain", "// mask"};
    write_file("diff.json", differing(format("%s work --json", arguments)));
    const char *pairs =
        run("jq -r '.functions[0].loops[] | \"\\(.before.line) \\(.after.line) "
            "\\(.before.inlined_at[0].line) \\(.after.inlined_at[0].line)\"' diff.json");
    for (size_t i = 0; i < COUNT_OF(markers); i++)
        assert_matches(pairs, format("^%u %u null null$", line_of(before, markers[i]),
                                     line_of(after, markers[i])));
    static const char *const calls[] = {"// first call", "// second call"};
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        assert_matches(pairs, format("^%u %u %u %u$", line_of(before, "// scale"),
                                     line_of(after, "// scale"), line_of(before, calls[i]),
                                     line_of(after, calls[i])));
    assert_int_equal(count_occurrences(pairs, "\n"), 5);
}

static void loops_are_paired_between_compilers(void **state) {
    (void)state;
    assert_paired("old.c --opt 3 --compiler gcc --vs --compiler clang-22", "old.c", "old.c");
}

static void loops_are_paired_after_an_edit(void **state) {
    (void)state;
    assert_paired("old/k.c new/k.c --opt 3 --compiler gcc", "old/k.c", "new/k.c");
    assert_paired("old/k.c new/k.c --opt 3 --compiler gcc --vs --compiler clang-22", "old/k.c",
                  "new/k.c");
}

static void loops_are_paired_when_the_old_text_is_gone(void **state) {
    (void)state;
    static const char *const compilers[] = {"gcc", "clang-22"};
    for (size_t i = 0; i < COUNT_OF(compilers); i++) {
        run("for v in old new; do cp $v/k.c k.c && %s -O3 -g -shared k.c -o $v.so; done",
            compilers[i]);
        assert_paired("old.so new.so", "old/k.c", "new/k.c");
    }
}

static void loops_that_only_look_alike_are_not_paired(void **state) {
    (void)state;
    write_file("alike.c", "void work(int *a, int *b, int n) {\n"
                          "    if (FIRST)\n"
                          "        for (int i = 1; i < n; i++)\n"
                          "            a[i] = a[i - 1] * 3 + b[i];\n"
                          "    a[0] = n;\n"
                          "    if (!FIRST)\n"
                          "        for (int i = 1; i < n; i++)\n"
                          "            b[i] ^= b[i - 1] >> (a[n] & 7);\n}\n");
    const char *text =
        differing("alike.c work --compiler gcc --flag=-DFIRST=1 --vs --flag=-DFIRST=0");
    assert_matches(text, "^  alike.c:3 +gone: ");
    assert_matches(text, "^  alike.c:7 +new: ");
}

static void the_sides_operands_are_in_one_column(void **state) {
    (void)state;
    write_file("short.s",
               ".intel_syntax noprefix\n.type f, @function\nf: mov eax, 1\nadd eax, 2\nret\n");
    run("sed 's/add eax, 2/vpbroadcastd ymm0, xmm0\\nsub eax, 2/' short.s > long.s");
    assert_matches(differing("short.s long.s f"), "^- {5}add {10}eax, 2$");
    assert_matches(differing("long.s short.s f"), "^ {6}mov {10}eax, 1$");
}

static void the_table_comes_before_the_rows(void **state) {
    (void)state;
    const char *out =
        differing("old.c work --compiler gcc --opt 3 --cpu sse2 --vs --cpu avx2 --mca");
    assert_matches(out, "^work:\n  loop +kind .*instructions .*cycles");
    assert_matches(out, format("^  old.c:%u +128-bit packed → 256-bit packed .*[0-9]\\.[0-9]{2}",
                               line_of("old.c", "// add")));
    assert_matches(out, format("^  old.c:%u from :%u +128-bit packed → 256",
                               line_of("old.c", "// scale"), line_of("old.c", "// second call")));

    run("sed '/chain/,+1d' old.c > fewer.c");
    unsigned line = line_of("old.c", "// chain");
    assert_matches(differing("old.c fewer.c work"), format("^  old.c:%u +gone: scalar", line));
    assert_matches(differing("fewer.c old.c work"), format("^  old.c:%u +new: scalar", line));
}

static void a_list_names_the_loops_that_lost_vector_code(void **state) {
    (void)state;
    run("for v in old new; do gcc -O3 -g -shared $v/k.c -o $v.so; done");
    static const char *const inputs[] = {"old/k.c new/k.c --opt 3 --compiler gcc", "old.so new.so"};
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        const char *out = differing(inputs[i]);
        assert_contains(out,
                        format("    loop at k.c:%u lost its vector code: 128-bit packed → scalar\n",
                               line_of("new/k.c", "// mask")));
        assert_contains(out, "loops: 1 lost vector code, 0 gained it\n");
    }
    assert_contains(differing("new.so old.so"), "loops: 0 lost vector code, 1 gained it\n");
}

static void a_scalar_that_shares_a_vector_s_constant_is_the_same(void **state) {
    (void)state;
    write_file("shared.c", "float one(float x) { return x * K; }\n"
                           "void many(float *p, int n) { while (n--) p[n] = p[n - D] * K; }\n");
    assert_contains(run("gcc -O3 -DK=1.5f -DD=0 -S shared.c -o -"), ".set");
    const char *command =
        "shared.c one --compiler gcc --opt 3 --flag=-DK=1.5f --flag=-DD=0 --vs --flag=-DD=-1";
    run("strata diff %s --flag=-DK=1.5f", command);
    differing(format("%s --flag=-DK=2.5f", command));
}

static void sizes_are_those_of_the_object(void **state) {
    (void)state;
    const char *sizes = run("for v in old new; do gcc -O3 -c $v/k.c && "
                            "nm -S -t d k.o | awk '$4 == \"work\" { print $2 + 0 }'; done");
    write_file("diff.json", differing("old/k.c new/k.c --opt 3 --compiler gcc --json"));
    assert_string_equal(run("jq '.functions[0] | .before_bytes, .after_bytes' diff.json"), sizes);
    assert_string_equal(run("jq '.totals | .before_bytes, .after_bytes' diff.json"), sizes);
}

static void names_stay_text_in_markdown(void **state) {
    (void)state;
    write_file("names.cc", "template <class T> struct Box { T v; };\n"
                           "int operator|(Box<int> a, Box<int> b) { return a.v + N; }\n"
                           "int odd() __asm__(\"\\\"a`b\\\"\"); int odd() { return N; }\n");
    const char *out = differing("names.cc --flag=-DN=1 --vs --flag=-DN=2 --markdown --names full");
    assert_matches(out,
                   "^\\| `operator\\\\\\|\\(Box<int>, Box<int>\\)` \\| 0 \\| 1 line changed \\|$");
    assert_contains(out, "| `` a`b `` |");
    out = differing("old/k.c new/k.c work --markdown");
    assert_matches(out, "^```diff\n--- old/k.c\n");
    assert_int_equal(attempt("strata diff old.c old.c --markdown --json").status, 2);
}

static void markdown_fits_in_a_comment(void **state) {
    (void)state;
    run("for n in 1 2; do for i in $(seq 1500); do f=function_with_a_long_name_$i; "
        "echo \".type $f, @function; $f: mov \\$$n, %%eax; ret; .size $f, . - $f\"; done | "
        "as -o many$n.o; done");
    Str out = str_of(differing("many1.o many2.o --markdown"));
    assert_in_range(out.size, 50000, 65536);
    assert_contains(out.data, "functions: 1500 changed");
    assert_contains(out.data, format("\n%zu more are left out",
                                     1500 - count_occurrences(out.data, "| `function_")));
    assert_true(str_ends_with(out, "</details>\n"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(loops_are_paired_between_compilers),
        cmocka_unit_test(loops_are_paired_after_an_edit),
        cmocka_unit_test(loops_are_paired_when_the_old_text_is_gone),
        cmocka_unit_test(loops_that_only_look_alike_are_not_paired),
        cmocka_unit_test(the_sides_operands_are_in_one_column),
        cmocka_unit_test(the_table_comes_before_the_rows),
        cmocka_unit_test(a_list_names_the_loops_that_lost_vector_code),
        cmocka_unit_test(a_scalar_that_shares_a_vector_s_constant_is_the_same),
        cmocka_unit_test(sizes_are_those_of_the_object),
        cmocka_unit_test(names_stay_text_in_markdown),
        cmocka_unit_test(markdown_fits_in_a_comment),
    };
    return cmocka_run_group_tests(tests, build, scratch_leave);
}
