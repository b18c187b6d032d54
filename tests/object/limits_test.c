/* Binaries that pass a limit of their format or of a report, within a cap on memory and time. */
#include "fuzz/caps.h"
#include "support/test.h"

static void assert_says(const char *arguments, int status, const char *text) {
    Outcome outcome = attempt(CAPS "; strata %s", arguments);
    assert_contains(status ? outcome.err : outcome.out, text);
    assert_int_equal(outcome.status, status);
}

/* `offset` is a word for the shell, and `bytes` is for printf. */
static void overwrite(const char *file, const char *offset, const char *bytes) {
    run("printf '%s' | dd of=%s bs=1 seek=%s conv=notrunc", bytes, file, offset);
}

/* Makes a.dll and a.pdb, with the function `f` and more. */
static void link_dll(const char *more) {
    write_file("a.s", format(".globl f\nf: xorl %%eax, %%eax\nret\nend:\n%s", more));
    run("clang-22 --target=x86_64-windows-msvc -c a.s -o a.obj && "
        "lld-link-22 /dll /noentry /debug /export:f a.obj");
}

static void too_many_sections(void **state) {
    (void)state;
    link_dll("");
    overwrite("a.dll", "$(($(od -An -tu4 -j60 -N4 a.dll) + 6))", "\\xff\\xff");
    run("truncate -s 4M a.dll");
    assert_says("list a.dll", 2, "has more than 1024 sections");
}

static void pages_that_are_too_small(void **state) {
    (void)state;
    link_dll("");
    overwrite("a.pdb", "32", "\\0\\1");
    assert_says("symbolize a.pdb 0x1000", 2, "has pages of 256 bytes");
}

/* 20,000 libraries share a table of 20,000 names. */
static void imports_that_overlap(void **state) {
    (void)state;
    link_dll(".section .idata$2,\"dr\"\n"
             ".rept 20000\n.long names@IMGREL, 0, 0, library@IMGREL, names@IMGREL\n.endr\n"
             ".section .idata$5,\"dr\"\nnames: .rept 20000\n.quad 1 << 63 | 1\n.endr\n.quad 0\n"
             ".section .idata$4,\"dr\"\n.quad 0\n"
             ".section .idata$7,\"dr\"\nlibrary: .asciz \"b.dll\"\n");
    assert_says("show a.dll f", 0, "xor");
}

static void an_unwind_entry_that_continues_itself(void **state) {
    (void)state;
    link_dll(".section .xdata,\"dr\"\ninfo: .byte 0x21, 0, 0, 0\n"
             ".long f@IMGREL, end@IMGREL, info@IMGREL\n"
             ".section .pdata,\"dr\"\n.long f@IMGREL, end@IMGREL, info@IMGREL\n");
    assert_says("show a.dll f", 0, "2 instructions");
}

/* The opcodes rebase one pointer 2^56 times, with a step of -8 after each. */
static void fixups_without_end(void **state) {
    (void)state;
    write_file("a.c", "int f(void) { return 7; }\n"
                      "struct { int (*f)(void); char gap[300]; } a[] = {{f}, {f}}, b = {f};\n"
                      "int (*c[])(void) = {f, 0, f, f, 0, 0, f, f, f, 0, f, 0, 0, 0, f, f, 0, f};");
    run("clang-22 -O2 --target=x86_64-apple-macos13 -c a.c && ld64.lld-22 -arch x86_64 -dylib "
        "-platform_version macos 13 13 -no_fixup_chains a.o -o a.dylib && "
        "llvm-objdump-22 --macho -p a.dylib | awk '/rebase_off/ { print $2 }' > offset && "
        "llvm-objdump-22 --macho -p a.dylib | awk '/rebase_size/ { exit $2 < 22 }'");
    overwrite("a.dylib", "$(cat offset)",
              "\\x21\\0\\x80\\x80\\x80\\x80\\x80\\x80\\x80\\x80\\x80\\1"
              "\\xf8\\xff\\xff\\xff\\xff\\xff\\xff\\xff\\xff\\1");
    assert_says("show a.dylib f", 0, "eax, 7");
}

static void sizes_past_what_json_holds(void **state) {
    (void)state;
    run("printf 'f: ret\n.bss\n.zero 1 << 54\n' | as -o huge.o");
    assert_says("size huge.o", 2, "more than 2^53 bytes");
}

static void thousands_of_namesakes(void **state) {
    (void)state;
    run("for side in 1 2; do seq 5000 | sed \"s/.*/.file & \\\"$side\\/&\\/a.c\\\"\\n.loc & 1\\n"
        ".type f&, @function\\nf&: .fill $side - 1, 1, 0x90\\nret\\n.size f&, .-f&/\" | "
        "as -o $side.o; done");
    assert_says("size 1.o 2.o --by file", 0, "a.c");
}

static void types_that_are_huge(void **state) {
    (void)state;
    run("{ echo 'struct wide {'; seq 100001 | sed 's/.*/char m&;/'; echo '} wide; struct deep {'; "
        "printf 'struct { %%.0s' {1..300}; echo 'char m;'; printf '}; %%.0s' {1..300}; "
        "echo '} deep;'; } > types.c && gcc -g -c types.c");
    assert_says("layout types.o wide", 2, "more than 100000 members or 256 levels");
    assert_says("layout types.o deep", 2, "more than 100000 members or 256 levels");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(too_many_sections),
        cmocka_unit_test(pages_that_are_too_small),
        cmocka_unit_test(imports_that_overlap),
        cmocka_unit_test(an_unwind_entry_that_continues_itself),
        cmocka_unit_test(fixups_without_end),
        cmocka_unit_test(sizes_past_what_json_holds),
        cmocka_unit_test(thousands_of_namesakes),
        cmocka_unit_test(types_that_are_huge),
    };
    return RUN_TESTS(tests);
}
