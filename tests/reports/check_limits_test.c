/* The rules about bytes and the stack, against nm, objdump and the compilers' -fstack-usage. */
#include "support/test.h"

#define FIXED "none|small|page|large|pushes|saves|sometimes|leaf"

/* Turns lines of a name and a figure into rules: all hold at that figure, and none below it. */
static void expect_limits(const char *input, const char *rule, const char *figures) {
    write_file("figures", figures);
    run("awk '{print $1 \": %s <= \" $2}' figures > exact; "
        "awk '$2 > 0 {print $1 \": %s <= \" $2 - 1}' figures > less",
        rule, rule);
    assert_matches(attempt("strata check %s exact", input).out, "^[1-9][0-9]* rules passed$");
    assert_contains(attempt("strata check %s less", input).out,
                    run("n=$(wc -l < less); echo $n of $n rules failed"));
}

static int copy_fixture(void **state) {
    if (scratch_enter(state) != 0) return -1;
    run("cp $FIXTURES/reports/frames.c .");
    return 0;
}

static void frames_are_as_the_compiler_says(void **state) {
    const char *compiler = *state;
    run("%s -fstack-usage -c frames.c -o f.o", compiler);
    expect_limits("f.o", "stack-frame",
                  run("sed 's/.*://' f.su | awk '$1 ~ /^(" FIXED ")$/ {print $1, $2}'"));
    assert_contains(
        attempt("printf '%%s: stack-frame <= 1000000\\n' variable variable_leaf repeated "
                "| strata check f.o -")
            .out,
        "3 of 3 rules failed");
    /* It has 256 bytes, and aligning them wastes up to as many again. */
    run("echo 'aligned: stack-frame <= 1024' | strata check f.o -");
    assert_int_equal(attempt("echo 'aligned: stack-frame <= 256' | strata check f.o -").status, 1);
}

static void the_red_zone_counts(void **state) {
    (void)state;
    /* The array has 80 bytes, and the return address 8. */
    assert_matches(attempt("echo 'leaf: stack-frame <= 87' | strata check frames.c -").out,
                   "leaf has a frame of (88|96) bytes");
}

static void bytes_are_as_nm_says(void **state) {
    (void)state;
    run("gcc -O2 -c frames.c -o f.o");
    const char *sizes = run("nm -S -t d f.o | awk '$3 == \"T\" {print $4, $2 + 0}'");
    expect_limits("f.o", "bytes", sizes);
    expect_limits("frames.c --compiler gcc", "bytes", sizes);
    run("gcc -O2 -S frames.c -o f.s");
    Outcome saved = attempt("echo 'none: bytes <= 9' | strata check f.s -");
    assert_int_equal(saved.status, 2);
    assert_contains(saved.err, "is about machine code");
}

static void stack_accesses_are_as_objdump_shows(void **state) {
    (void)state;
    run("aarch64-linux-gnu-gcc -O2 -c frames.c -o f.o");
    static const char *const kinds[][2] = {{"stack-loads", "ld"}, {"stack-stores", "st"}};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        expect_limits("f.o", kinds[i][0],
                      run("for f in none small page pushes saves; do echo $f $(llvm-objdump-22 "
                          "--disassemble-symbols=$f f.o | grep -cP '\\t%s.*\\[(sp|x29)'); done",
                          kinds[i][1]));
}

#define FRAMES(compiler) {compiler, frames_are_as_the_compiler_says, .initial_state = (compiler)}

int main(void) {
    const struct CMUnitTest tests[] = {
        FRAMES("gcc -O2 -mno-red-zone"),
        FRAMES("gcc -O0 -mno-red-zone"),
        FRAMES("gcc -O2 -mno-red-zone -fstack-clash-protection"),
        FRAMES("gcc -O2 -m32 -fno-pic"),
        FRAMES("aarch64-linux-gnu-gcc -O2"),
        FRAMES("arm-linux-gnueabihf-gcc -O2"),
        FRAMES("riscv64-linux-gnu-gcc -O2"),
        FRAMES("clang-22 --target=aarch64-linux-gnu -O2"),
        FRAMES("clang-22 --target=riscv64-linux-gnu -O2"),
        cmocka_unit_test(the_red_zone_counts),
        cmocka_unit_test(bytes_are_as_nm_says),
        cmocka_unit_test(stack_accesses_are_as_objdump_shows),
    };
    return cmocka_run_group_tests(tests, copy_fixture, scratch_leave);
}
