/* A listing knows what its code is for, whichever input it came from. */
#include "support/test.h"

static const char *platform(const char *arguments) {
    return run("strata show --json %s | jq -j '\"\\(.architecture) \\(.abi)\"'", arguments);
}

static void write_source(void) {
    write_file("f.c", "int g(int *); int f(int x) { return g(&x) + 1; }\n");
}

static void each_input_says_what_its_evidence_shows(void **state) {
    (void)state;
    static const struct {
        const char *compiler, *flags;
        const char *built; /* of the source and of the object */
        const char *saved; /* of the assembly text, where that shows less */
        bool is_elf;
    } cases[] = {
        {"gcc", "-O2", "x86_64 sysv", .is_elf = true},
        {"gcc", "-m32", "i386 sysv", .is_elf = true},
        {"clang-22", "-m32 -masm=intel", "i386 sysv", .is_elf = true},
        {"clang-22", "--target=x86_64-pc-windows-msvc", .built = "x86_64 win64"},
        {"clang-22", "--target=i686-w64-windows-gnu", .built = "i386 win32"},
        {"clang-22", "--target=arm64-apple-macos11", .built = "aarch64 darwin"},
        {"aarch64-linux-gnu-gcc", "-O2", "aarch64 aapcs64", .is_elf = true},
        {"arm-linux-gnueabihf-gcc", "-O2", "arm aapcs-vfp", .is_elf = true},
        {"clang-22", "--target=armv7a-linux-gnueabi", "arm aapcs", .is_elf = true},
        {"riscv64-linux-gnu-gcc", "-O2", "riscv64 lp64d", "riscv64 null", true},
        {"clang-22", "--target=riscv32 -march=rv32imc", "riscv32 ilp32", "riscv32 null", true},
        {"clang-22", "--target=s390x-linux-gnu", "s390x null", "null null", true},
    };
    write_source();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *compiler = cases[i].compiler, *flags = cases[i].flags;
        run("%s %s -O2 -S f.c && %s %s -O2 -c f.c -o f.o", compiler, flags, compiler, flags);
        assert_string_equal(platform("f.s"), cases[i].saved ? cases[i].saved : cases[i].built);
        if (!cases[i].is_elf) continue;
        assert_string_equal(platform(format("f.c --compiler %s -- %s", compiler, flags)),
                            cases[i].built);
        assert_string_equal(platform("f.o f"), cases[i].built);
    }
}

static void nothing_is_claimed_without_evidence(void **state) {
    (void)state;
    write_source();
    write_file("bare.s", "f:\n\tmovl $1, %eax\n\tret\n");
    assert_string_equal(platform("bare.s"), "null null");
    write_file("wide.s", "f:\n\tmovq %rdi, %rax\n\tret\n");
    assert_string_equal(platform("wide.s"), "x86_64 null");
    assert_string_equal(platform("f.c --view ir --compiler clang-22"), "null null");
    assert_string_equal(platform("f.c --compiler gcc -- -mabi=ms"), "x86_64 win64");
}

static int diff_status(const char *header, const char *before, const char *after) {
    write_file("a.s", format("%s\nf:\n\tpushq %%rbx\n%s\n\tcall g\n\tpopq %%rbx\n\tret\n", header,
                             before));
    write_file("b.s",
               format("%s\nf:\n\tpushq %%rbx\n%s\n\tcall g\n\tpopq %%rbx\n\tret\n", header, after));
    return attempt("strata diff a.s b.s f --ignore-registers").status;
}

/* rsi and rdi carry the first arguments on Linux, and rcx and rdx do on Windows. */
static void conventions_follow_the_abi(void **state) {
    (void)state;
    const char *linux_header = ".text\n.globl f\n.type f,@function";
    const char *windows_header = ".text\n.def f; .scl 2; .type 32; .endef\n.globl f";
    const char *pattern = "\tmovl x(%%rip), %%%1$s\n\tmovl y(%%rip), %%%2$s\n\tcmpl %%%1$s, %%%2$s";
    const char *si_di = format(pattern, "esi", "edi"), *di_si = format(pattern, "edi", "esi");
    const char *cx_dx = format(pattern, "ecx", "edx"), *dx_cx = format(pattern, "edx", "ecx");
    assert_int_equal(diff_status(linux_header, si_di, di_si), 1);
    assert_int_equal(diff_status(windows_header, si_di, di_si), 0);
    assert_int_equal(diff_status(windows_header, cx_dx, dx_cx), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_input_says_what_its_evidence_shows),
        cmocka_unit_test(nothing_is_claimed_without_evidence),
        cmocka_unit_test(conventions_follow_the_abi),
    };
    return RUN_TESTS(tests);
}
