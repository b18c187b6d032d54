/* Edits that leave a function's instructions as they were, and change only its exception table or
 * the data that it uses. Each is made to one function, and exactly those must be reported. */
#include "support/test.h"

#define CLANG_AARCH64 "clang++-22 --target=aarch64-linux-gnu"

/* The names of the functions that differ, in order. */
static const char *changed(const char *before, const char *after) {
    return run("{ strata diff %s %s --json || [ $? = 1 ]; } | "
               "jq -r '[.functions[].name | sub(\"[(].*\"; \"\")] | sort | join(\" \")'",
               before, after);
}

/* Builds a source as assembly, an object and a library, before and after its edits. */
static void build(const char *compiler, const char *source) {
    run("for n in 0 1; do %s -O2 -fPIC -w -DEDITED=$n -S %s -o $n.s && %s -c $n.s -o $n.o && "
        "ld.lld-22 -shared $n.o -o $n.so && ld.lld-22 -shared -s $n.o -o $n.stripped; done",
        compiler, source, compiler);
}

static const char picker[] =
    "#if EDITED\n#define PICK(old, new) new\n#else\n#define PICK(old, new) old\n#endif\n";

static void what_is_caught_and_where(void **state) {
    (void)state;
    write_file(
        "a.cpp",
        format(
            "%s%s", picker,
            "struct Open {}; struct Shut {}; namespace { struct Near {}; struct Far {}; }\n"
            "void risky(), other();\n"
            "#if EDITED\nint fresh() { try { other(); } catch (char) { return 9; } return 8; }\n"
            "#endif\n"
            "int kept() { try { risky(); } catch (Shut &) { return 5; } return 0; }\n"
            "int type() { try { risky(); } catch (PICK(Open, Shut) &) { return 1; } return 0; }\n"
            "int local() { try { risky(); } catch (PICK(Near, Far) &) { return 2; } return 0; }\n"
            "int second() { try { risky(); } catch (Open &) { return 3; }\n"
            "               catch (PICK(int, long)) { return 4; } return 0; }\n"
            "int range() { PICK(other(); try {, try { other();) risky(); }\n"
            "              catch (...) { return 6; } return 0; }\n"));
    static const char *const compilers[] = {"g++ -fno-reorder-blocks-and-partition", "clang++-22",
                                            CLANG_AARCH64};
    static const char *const kinds[] = {"s", "o", "so", "stripped"};
    for (size_t c = 0; c < COUNT_OF(compilers); c++) {
        build(compilers[c], "a.cpp");
        for (size_t k = 0; k < COUNT_OF(kinds); k++) {
            assert_string_equal(changed(format("0.%s", kinds[k]), format("1.%s", kinds[k])),
                                "fresh local range second type\n");
            assert_contains(attempt("strata diff 0.%s 1.%s local", kinds[k], kinds[k]).out,
                            "on an exception: catches (anonymous namespace)::Near → "
                            "catches (anonymous namespace)::Far");
        }
        assert_contains(attempt("strata diff 0.so 1.so range").out, "unwinds → catches anything");
        /* Text with no unwind directives does not say what is caught. */
        run("grep -v cfi_ 0.s > filtered.s && strata diff 0.s filtered.s second");
    }
}

static void a_catch_in_a_cold_part_or_a_fixed_program(void **state) {
    (void)state;
    write_file("b.cpp", "void risky();\n[[gnu::cold]] void rare();\n"
                        "int f(int x) { if (x) try { rare(); } catch (TYPE) { return 1; }\n"
                        "               return 0; }\n");
    write_file("rest.cpp", "void rare() {} int main() {}\n");
    run("for t in int long; do g++ -O2 -fno-pie -DTYPE=$t -S b.cpp -o $t.s && "
        "g++ -no-pie $t.s rest.cpp -o $t; done");
    assert_contains(attempt("strata diff int.s long.s f").out, "catches int → catches long");
    assert_contains(attempt("strata diff int long f").out, "catches int → catches long");
}

static void the_end_of_a_constant_with_no_symbol(void **state) {
    (void)state;
    write_file("c.c",
               format("%s%s", picker,
                      "#define TEN 3, 1, 4, 1, 5, 9, 2, 6, 5, 300\n"
                      "#define FIFTY TEN, TEN, TEN, TEN, TEN\nvoid take(const void *);\n"
                      "void wide(void) { take(L\"a long string of wide\" PICK(L\"!\", L\"?\")); }\n"
                      "void half(void) { take(u\"a long string of half\" PICK(u\"!\", u\"?\")); }\n"
                      "void before(void) { int a[] = {7, TEN, TEN, 7}; take(a); }\n"
                      "void loaded(void) { int a[] = {8, TEN, TEN, PICK(1, 2)}; take(a); }\n"
                      "void copied(void) { int a[] = {FIFTY, FIFTY, PICK(1, 2)}; take(a); }\n"
                      "void after(void) { int a[] = {9, FIFTY, FIFTY}; take(a); }\n"));
    static const char *const compilers[] = {"gcc", "clang-22", "aarch64-linux-gnu-gcc"};
    for (size_t c = 0; c < COUNT_OF(compilers); c++) {
        build(compilers[c], "c.c");
        assert_string_equal(changed("0.o", "1.o"), "copied half loaded wide\n");
        assert_string_equal(changed("0.so", "1.so"), "copied half loaded wide\n");
    }
}

static void a_table_that_only_another_points_to(void **state) {
    (void)state;
    write_file("d.c", format("%s%s", picker,
                             "static const int low[] = {1, 2}, high[] = {3, PICK(4, 5)};\n"
                             "static const int *const both[] = {low, high};\n"
                             "int look(int i, int j) { return both[i][j]; }\n"));
    build("gcc", "d.c");
    assert_string_equal(changed("0.s", "1.s"), "look\n");
}

static void an_initial_value_is_warned_of(void **state) {
    (void)state;
    write_file("e.c", "const char *word = \"one\"; int seed = 7; _Thread_local int depth = 1;\n"
                      "int next(void) { static int count = 3; return seed++ + count++; }\n");
    run("git init -q && git add e.c && git -c user.name=A -c user.email=a@example.org commit -qm "
        "A");
    static const char *const edits[][2] = {{"s/= 7/= 8/", "seed"},
                                           {"s/one/two/", "word"},
                                           {"s/= 1/= 2/", "depth"},
                                           {"s/= 3/= 4/", "count"}};
    for (size_t i = 0; i < COUNT_OF(edits); i++) {
        run("git checkout -q e.c && sed -i '%s' e.c", edits[i][0]);
        assert_contains(attempt("strata diff e.c --rev HEAD").err,
                        format("no function differs, but the data does, first in %s", edits[i][1]));
    }
    run("git checkout -q e.c && sed -i '1i const char *fresh = \"new\";' e.c");
    assert_string_equal(attempt("strata diff e.c --rev HEAD").err, "");
}

static void a_pointer_that_the_loader_fills_in_is_warned_of(void **state) {
    (void)state;
    write_file("f.c", "int one(void), two(void);\nint (*hooks[])(void) = {one, two, LAST};\n");
    run("for f in one two; do gcc -shared -fPIC -s -DLAST=$f f.c -o $f.so; done");
    assert_contains(attempt("strata diff one.so two.so").err, "the data does, first at .rela.dyn");
}

static void the_end_of_a_very_long_jump_table(void **state) {
    (void)state;
    write_file("g.s", ".type f, @function\nf: movl %edi, %edi\njmp *table(, %rdi, 8)\n"
                      "1: incl %eax\n2: ret\n.size f, .-f\n"
                      ".section .rodata\ntable: .quad 2b\n.rept 70000\n.quad 1b\n.endr\n"
                      ".quad 1b + LAST\n");
    run("for n in 0 2; do as --defsym LAST=$n g.s && ld -e 0 a.out -o table$n; done");
    assert_int_equal(attempt("strata diff table0 table2 f").status, 1);
    assert_string_equal(changed("table0", "table2"), "f\n");
}

static void bodies_that_fit_alike_are_numbered(void **state) {
    (void)state;
    write_file("h.cpp", "int g(int (*)(int), int (*)(int));\n"
                        "int f() { return g([](int x) { return x + 5; }, "
                        "[](int x) { return x - 7; }); }\n");
    run("sed 's/- 7/- 8/' h.cpp > i.cpp");
    const char *out = attempt("strata diff h.cpp i.cpp 'f()::$_0::operator()' --view il "
                              "--compiler clang++-22 --opt 0")
                          .out;
    assert_contains(out, "const (1 of 2) is the same");
    assert_contains(out, "const (2 of 2):");
}

/* The call is in a loop only if it may return. */
static void a_weak_function_may_be_replaced_by_one_that_returns(void **state) {
    (void)state;
    write_file("j.c", "__attribute__((weak)) void hook(void) { for (;;); }\n"
                      "void poll(int n) { while (n--) hook(); }\n");
    run("gcc -O1 -fno-pie -S j.c && gcc -c j.s");
    assert_string_equal(run("strata show j.s poll --json | jq '.loops | length'"), "1\n");
    assert_string_equal(run("strata show j.o poll --json | jq '.loops | length'"), "1\n");
}

static void a_limit_on_every_function_leaves_out_none(void **state) {
    (void)state;
    write_file("k.c",
               "static int helper(int x) { return x * x; }\n"
               "int host(int x) { return helper(x) + 1; }\n"
               "__asm__(\".section .padding, \\\"ax\\\"\\n.fill 5 << 20, 1, 0x90\\n.text\");\n");
    run("gcc -O2 -g -shared -nostdlib k.c -o k.so");
    assert_string_equal(attempt("echo '*: lacks div' | strata check k.so -").err, "");
    assert_contains(attempt("echo 'h*: lacks div' | strata check k.so -").err, "leaves out");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_caught_and_where),
        cmocka_unit_test(a_catch_in_a_cold_part_or_a_fixed_program),
        cmocka_unit_test(the_end_of_a_constant_with_no_symbol),
        cmocka_unit_test(a_table_that_only_another_points_to),
        cmocka_unit_test(an_initial_value_is_warned_of),
        cmocka_unit_test(a_pointer_that_the_loader_fills_in_is_warned_of),
        cmocka_unit_test(the_end_of_a_very_long_jump_table),
        cmocka_unit_test(bodies_that_fit_alike_are_numbered),
        cmocka_unit_test(a_weak_function_may_be_replaced_by_one_that_returns),
        cmocka_unit_test(a_limit_on_every_function_leaves_out_none),
    };
    return RUN_TESTS(tests);
}
