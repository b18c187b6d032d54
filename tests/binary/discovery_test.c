/* Finding the functions of stripped programs. The symbols of the unstripped twin are the truth. */
#include "support/test.h"

#define NO_TABLES " -fno-asynchronous-unwind-tables -fno-unwind-tables "

static const char *const triples[] = {"x86_64-linux-gnu", "aarch64-linux-gnu",
                                      "arm-linux-gnueabihf", "riscv64-linux-gnu"};

static size_t count_lines(const char *command) {
    return count_occurrences(run("%s", command), "\n");
}

/* Writes the sorted addresses of the functions to `true` and `found`. */
static void list_both(const char *unstripped, const char *stripped) {
    run("llvm-nm-22 %s | awk '$2 ~ /^[tTwWi]$/ {print $1}' | sed 's/^0*/0x/' | sort -u > true",
        unstripped);
    run("strata list %s --json | jq -r '.[] | select(.unidentified | not) | .address' | sort -u > "
        "found",
        stripped);
}

static void finds_functions_in_eh_frame_with_no_header(void **state) {
    (void)state;
    run("echo 'int main(void) { return 0; }' | gcc -O2 -static -xc - -o whole && strip whole -o "
        "bare");
    assert_lacks(run("readelf -SW bare"), ".eh_frame_hdr");
    list_both("whole", "bare");
    size_t count = count_lines("cat true");
    assert_true(count > 500);
    assert_true(100 * count_lines("comm -12 true found") > 98 * count);
    assert_true(count_lines("comm -13 true found") <= 2);
}

/* Much of a static C library is never called, and so can't be told apart. */
static void infers_functions_with_no_tables_at_all(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(triples); i++) {
        run("%s-gcc -O2 -w -static" NO_TABLES "-xc - -o whole <<< '#include <stdio.h>\n"
            "int main(int n, char **v) { return printf(\"%%d %%s\", n, *v); }' && "
            "%s-objcopy -S --rename-section .eh_frame=.hidden whole bare",
            triples[i], triples[i]);
        list_both("whole", "bare");
        size_t right = count_lines("comm -12 true found"),
               wrong = count_lines("comm -13 true found");
        if (100 * right < 60 * count_lines("cat true") || 200 * wrong > right)
            fail_msg("%s: %zu right and %zu wrong, of %zu", triples[i], right, wrong,
                     count_lines("cat true"));
    }
}

static void names_the_functions_of_stripped_go(void **state) {
    (void)state;
    write_file("hello.go", "package main\n//go:noinline\nfunc twice(x int) int { return 2 * x }\n"
                           "func main() { println(twice(21)) }\n");
    run("GOCACHE=$PWD/go-cache go build -o whole hello.go && strip whole -o bare");
    assert_contains(run("strata show bare main.main --style plain"), "main.twice");
    assert_string_equal(
        run("strata list bare main.twice --json | jq -r '.[] | \"\\(.address) \\(.bytes)\"'"),
        run("readelf -sW whole | awk '$8 == \"main.twice\" {print $2, $3}' | sed 's/^0*/0x/'"));
}

/* `idle` is kept, but nothing refers to it. */
static const char program[] =
    "#define APART static __attribute__((noipa))\n"
    "APART int first(int x) { return x * 7 + 1; }\n"
    "APART int second(int x) { return (x ^ 77) - 5; }\n"
    "APART __attribute__((used)) int idle(int x, int y) { return IDLE; }\n"
    "static volatile int one, other;\n"
    "APART int reads(void) { return one * 3 + other; }\n"
    "APART int reads_too(void) { return one - 9 * other; }\n"
    "APART void writes(int x) { WRITTEN = x; }\n"
    "__attribute__((noipa)) int chooses(int x) { return CALLED(x) + 3; }\n"
    "int main(int n) { writes(n); return first(n) * second(n) + chooses(n) + reads() * "
    "reads_too(); }\n";

static void build(const char *triple, const char *output, const char *changes) {
    write_file("program.c", program);
    run("%s-gcc -O2 -w -s -rdynamic -fno-section-anchors" NO_TABLES
        "'-DIDLE=x*y' -DCALLED=first -DWRITTEN=one %s program.c -o %s",
        triple, changes, output);
}

static const char *changed_names(const char *other) {
    return run(
        "{ strata diff old %s --json; [ $? = 1 ]; } | jq -r '.functions[] | .kind + \" \" + .name'",
        other);
}

static void compares_all_the_code_of_stripped_programs(void **state) {
    (void)state;
    write_file("ballast.c", "const char text[5000] = \"x\"; int data[999] = {1};");
    for (size_t i = 0; i < COUNT_OF(triples); i++) {
        build(triples[i], "old", "");
        build(triples[i], "moved", "ballast.c");
        assert_contains(run("strata diff old moved"), "bytes of code lie in no known function");
        build(triples[i], "new", "'-DIDLE=x-y'");
        assert_matches(changed_names("new"), "\\`changed unidentified_[0-9a-f]+\n\\'");
        build(triples[i], "new", "-DCALLED=second");
        assert_string_equal(changed_names("new"), "changed chooses\n");
        assert_contains(attempt("strata diff old new chooses").out,
                        "an unnamed function with other code");
        run("strata diff old moved chooses");
    }
    build(triples[0], "old", "");
    build(triples[0], "new", "-DWRITTEN=other");
    assert_matches(changed_names("new"), "\\`changed sub_[0-9a-f]+\n\\'");
}

static void holds_unidentified_code_to_rules_and_counts_it(void **state) {
    (void)state;
    build(triples[0], "old", "'-DIDLE=x/y'");
    Outcome outcome = attempt("echo '*: lacks div' | strata check old -");
    assert_int_equal(outcome.status, 1);
    assert_matches(outcome.out, "failed: .* unidentified_[0-9a-f]+ has 1 matching line");
    assert_contains(run("echo 'main: lacks div' | strata check old -"), "bytes unexamined");

    /* mov eax, edi; cdq; idiv esi; ret */
    assert_string_equal(run("strata list old --json | jq '.[] | select(.unidentified) | .bytes'"),
                        "6\n");
    assert_contains(attempt("strata list old main").err, "old: 6 of ");
    assert_contains(run("strata diff old old --color always"), "old: 6 of ");
    assert_string_equal(run("strata diff old old --json | jq -c '.after_coverage | "
                            "[.unidentified_bytes, .unexamined_bytes]'"),
                        "[6,0]\n");
    assert_string_equal(run("echo 'main: lacks div' | strata check old - --json | jq '.coverage | "
                            ".code_bytes - .unexamined_bytes'"),
                        run("readelf -W --dyn-syms old | awk '$8 == \"main\" {print $3}'"));
    assert_contains(run("strata show old $(strata list old unidentified | cut -d' ' -f1)"), "idiv");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_functions_in_eh_frame_with_no_header),
        cmocka_unit_test(infers_functions_with_no_tables_at_all),
        cmocka_unit_test(names_the_functions_of_stripped_go),
        cmocka_unit_test(compares_all_the_code_of_stripped_programs),
        cmocka_unit_test(holds_unidentified_code_to_rules_and_counts_it),
    };
    return RUN_TESTS(tests);
}
