/* Real builds of generated programs. The second build has its functions in another order, among
 * others of random sizes, and some of them edited: exactly those must be reported. */
#include "base/buffer.h"
#include "support/test.h"

/* `@` is the function's name, and `$` is one of the two variants. */
static const struct {
    const char *text, *variants[2];
} templates[] = {
    {"float @(float x) { return x * $; }", {"1.37f", "2.37f"}},
    {"double @(double x) { return x / $ + 0.1; }", {"1e-7", "1.0000000001e-7"}},
    {"void @(void) { say(\"@: the file is $\"); }", {"open", "shut"}},
    {"void @(int x) { say(x ? \"@ yes\" : \"@ $\"); }", {"no", "nO"}},
    {"int @(int x) { return $(x) + 1; }", {"effect", "other"}},
    {"int @(int x) { return $(x) * 3; }", {"near_one", "near_two"}},
    {"int @(void) { return $ + 1; }", {"first_global", "second_global"}},
    {"int @(int x) { return elements[$] + x; }", {"3", "4"}},
    {"int @(int a, int b) { return $; }", {"a - b", "b - a"}},
    {"int @(unsigned i) { static const int t[] = {5, 900, 17, 4, 81, 6, 22, $}; return t[i & 7]; }",
     {"70", "71"}},
    {"int @(int x) { switch (x) { case 0: return effect(1) + 1; case 1: return other(2) + 2;\n"
     "case 2: return effect(x * 9) - 3; case 3: case $: return other(4) * 4;\n"
     "case 4: say(0); return 7; case 5: return effect(other(6)) + 6; case 8: case 11: return -x;\n"
     "case 9: return effect(0) ^ 5; case 10: return other(0) | 9; case 12: return other(3) & 6; }\n"
     "return 0; }",
     {"6", "7"}},
    {"int @(int *a, int n) { int s = 0; for (int i = 0; i < n; i++) { if (effect(a[i])) $;\n"
     "s += other(i); } return s; }",
     {"continue", "break"}},
    {"void @(int *a, int n) { for (int i = 0; i < n; i++) a[i] = a[i] * $ + 12345; }",
     {"77", "79"}},
    {"int @(int x) { if (x < 0) { effect($); __builtin_abort(); } return x + 1; }", {"1", "2"}},
    {"void @(void) { static const int u[] = {3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7, 9, 3, 2, 3, "
     "$};\n"
     "_Pragma(\"GCC unroll 1\") for (const int *p = u; p != u + 19; p++) effect(*p); }",
     {"8", "7"}},
};

enum { COUNT = COUNT_OF(templates) };

static const char prologue[] =
    "int effect(int), other(int); void say(const char *);\n"
    "extern int first_global, second_global, elements[9];\n"
    "static __attribute__((noinline)) int near_one(int x) { return effect(x) + 11; }\n"
    "static __attribute__((noinline)) int near_two(int x) { return effect(x) + 22; }\n"
    "int both(int x) { return near_one(x) * near_two(x); }\n";

static const char definitions[] =
    "int first_global, second_global, elements[9];\n"
    "int effect(int x) { return x; } int other(int x) { return -x; }\n"
    "void say(const char *s) { (void)s; } int main(void) { return 0; }\n";

static void add_function(Buffer *out, size_t index, const char *name, bool is_edited) {
    for (const char *c = templates[index].text; *c; c++) {
        if (*c == '@') buffer_puts(out, name);
        else if (*c == '$') buffer_puts(out, templates[index].variants[is_edited]);
        else buffer_char(out, *c);
    }
    buffer_char(out, '\n');
}

static void add_filler(Buffer *out, size_t index, uint64_t *seed) {
    buffer_printf(out, "const char filler_data%zu[%d] = {1};\n", index,
                  1 + (int)random_below(seed, 900));
    buffer_printf(out, "float filler%zu(float x) { say(\"%*s\");", index,
                  1 + (int)random_below(seed, 30), "-");
    buffer_printf(out, "__asm__(\".rept %d; nop; .endr\");", (int)random_below(seed, 300));
    buffer_printf(out, "return x * %d.3f; }\n", (int)random_below(seed, 1000));
}

static void write_program(const char *path, const bool *edited, uint64_t *seed) {
    size_t order[COUNT] = {0};
    for (size_t i = 0; i < COUNT; i++) {
        size_t other = random_below(seed, i + 1);
        order[i] = order[other];
        order[other] = i;
    }
    Buffer out = {0};
    buffer_puts(&out, prologue);
    for (size_t i = 0; i < COUNT; i++) {
        add_filler(&out, i, seed);
        add_function(&out, order[i], format("case_%02zu", order[i]), edited[order[i]]);
    }
    write_file(path, buffer_text(&out));
    buffer_deinit(&out);
}

/* The first round edits some functions, and the second the rest. */
static void check_builds(const char *command, const char *extension, uint64_t seed) {
    bool edited[COUNT] = {0};
    write_file("definitions.c", definitions);
    write_program("old.c", edited, &seed);
    run("%s old.c -o old%s", command, extension);
    for (int round = 0; round < 2; round++) {
        const char *expected = "";
        for (size_t i = 0; i < COUNT; i++) {
            edited[i] = round ? !edited[i] : random_below(&seed, 2);
            if (edited[i]) expected = format("%scase_%02zu\n", expected, i);
        }
        write_program("new.c", edited, &seed);
        run("%s new.c -o new%s", command, extension);
        const char *found = run("{ strata diff old%s new%s %s --json; [ $? = 1 ]; } | "
                                "jq -r '.functions[].name' | grep -v filler | sort",
                                extension, extension, round ? "--ignore-registers" : "");
        if (strcmp(found, expected) != 0)
            fail_msg("%s, round %d: expected\n%sbut found\n%s", command, round, expected, found);
    }
}

#define CLANG_AARCH64 "clang-22 --target=aarch64-linux-gnu"
#define SHARED " -fPIC -shared -nostdlib"

static void x86_binaries(void **state) {
    (void)state;
    check_builds("gcc -O2" SHARED, ".so", 1);
    check_builds("gcc -O0 -g" SHARED, ".so", 2);
    check_builds("gcc -O2 -fno-pie -no-pie definitions.c", ".exe", 3);
    check_builds("clang-22 -O2 -fuse-ld=lld definitions.c", ".exe", 4);
    /* Unaligned functions have other padding before their loops. */
    check_builds("gcc -O3 -fno-align-functions -fno-plt" SHARED, ".so", 5);
}

static void aarch64_binaries(void **state) {
    (void)state;
    check_builds(CLANG_AARCH64 " -O2 -fuse-ld=lld" SHARED, ".so", 6);
    /* With anchors, gcc's instructions do depend on what lies beside a function's data. */
    check_builds("aarch64-linux-gnu-gcc -O2 -fno-section-anchors" SHARED, ".so", 7);
}

static void objects(void **state) {
    (void)state;
    check_builds("gcc -O2 -c", ".o", 8);
    check_builds("clang-22 -O2 -ffunction-sections -fdata-sections -c", ".o", 9);
    check_builds(CLANG_AARCH64 " -O2 -c", ".o", 10);
}

static void assembly(void **state) {
    (void)state;
    check_builds("gcc -O2 -g -S", ".s", 11);
    check_builds("clang-22 -O2 -masm=intel -fno-pie -S", ".s", 12);
    check_builds(CLANG_AARCH64 " -O2 -S", ".s", 13);
    check_builds("aarch64-linux-gnu-gcc -O2 -fno-section-anchors -S", ".s", 14);
    check_builds("clang-22 --target=riscv64-linux-gnu -O2 -S", ".s", 15);
}

static void llvm_ir(void **state) {
    (void)state;
    check_builds("clang-22 -O2 -g -S -emit-llvm", ".ll", 18);
}

/* With no relocations, each of these addresses is only a number. What follows the empty cold part
 * differs too, but it is not that function's. */
static void fixed_addresses_and_empty_cold_parts(void **state) {
    (void)state;
    write_file("fixed.s", ".macro function name\n.type \\name, @function\n\\name:\n.endm\n"
                          ".macro finish name\n.size \\name, . - \\name\n.endm\n"
                          ".globl _start\nfunction _start\n"
                          "mov large(%rip), %rcx\nmov $large + 4002, %esi\nmov $.Lbytes, %edx\n"
                          "ret\nfinish _start\n"
                          "function _start.cold\nfinish _start.cold\n.fill SHIFT, 1, 0xf4\n"
                          "function other\nret\nfinish other\n"
                          ".section .rodata\n.skip SHIFT\n"
                          ".type large, @object\nlarge: .fill 5000, 1, 1\nfinish large\n"
                          ".asciz \"text\"\n.Lbytes: .asciz \"\\177\\2\"\n");
    run("for n in 16 48; do as --defsym SHIFT=$n fixed.s -o fixed.o && ld fixed.o -o fixed$n; "
        "done");
    assert_int_equal(attempt("strata diff fixed16 fixed48 _start").status, 0);
    assert_lacks(run("strata show fixed16 _start"), "hlt");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(x86_binaries), cmocka_unit_test(aarch64_binaries),
        cmocka_unit_test(objects),      cmocka_unit_test(assembly),
        cmocka_unit_test(llvm_ir),      cmocka_unit_test(fixed_addresses_and_empty_cold_parts),
    };
    return RUN_TESTS(tests);
}
