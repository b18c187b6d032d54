/* Binaries that pass a limit of their format or of a report, within a cap on memory and time. */
#include "fuzz/caps.h"
#include "object/content.h"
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

/* Where a.dll has some fields of its headers, as words for the shell. */
#define AFTER_SIGNATURE(offset) "$(($(od -An -tu4 -j60 -N4 a.dll) + " #offset "))"
#define SECTION_COUNT AFTER_SIGNATURE(6)
#define IMAGE_BASE AFTER_SIGNATURE(48)
#define RDATA_SIZE AFTER_SIGNATURE(312)
#define RDATA_ADDRESS AFTER_SIGNATURE(316)

static void too_many_sections(void **state) {
    (void)state;
    link_dll("");
    overwrite("a.dll", SECTION_COUNT, "\\xff\\xff");
    run("truncate -s 4M a.dll");
    assert_says("list a.dll", 2, "has more than 1024 sections");
}

/* The code starts as an incremental link's does, and 0 must not pass for a thunk's target. */
static void a_section_at_address_zero(void **state) {
    (void)state;
    link_dll(".fill 16\n");
    overwrite("a.dll", "1024", "\\xcc\\xcc\\xcc\\xcc\\xcc");
    overwrite("a.dll", IMAGE_BASE, "\\0\\0\\0\\0\\0\\0\\0\\0");
    overwrite("a.dll", RDATA_ADDRESS, "\\0\\0\\0\\0");
    assert_says("size a.dll", 0, ".rdata");
}

static void a_section_that_is_larger_than_its_bytes(void **state) {
    (void)state;
    link_dll("");
    overwrite("a.dll", RDATA_SIZE, "\\0\\0\\0\\2");
    ObjectFile *file = object_file_create("a.dll", false, NULL);
    SectionContent content;
    assert_true(file && section_content_init(&content, file, ".rdata", true, NULL));
    assert_int_equal(content.size, 512); /* as the linker pads it in the file */
    section_content_deinit(&content);
    object_file_destroy(file);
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

static void the_end_of_a_long_string_is_compared(void **state) {
    (void)state;
    /* The first 4 KiB end within a character. */
    run("for side in 1 2; do text=x$(printf 'é%%.0s' {1..3000})$side; "
        "echo \"const char *f(void) { return \\\"$text\\\"; } "
        "const char *const t[] = {0, \\\"$text\\\"}; const char *g(int i) { return t[i]; }\" | "
        "gcc -O2 -shared -fPIC -fvisibility=hidden -xc - -o $side.so; done");
    assert_says("show 1.so f", 0, "1908, 0x");
    const char *changes = attempt("strata diff 1.so 2.so").out;
    assert_contains(changes, "functions: 2 changed");
}

static void a_jump_table_that_is_cut_says_so(void **state) {
    (void)state;
    write_file("a.s", ".type f, @function\nf: movl %edi, %edi\njmp *table(, %rdi, 8)\n"
                      "1: incl %eax\n2: ret\n.size f, .-f\n"
                      ".section .rodata\ntable: .rept COUNT - 1\n.quad 1b\n.endr\n.quad 2b\n");
    run("for count in 65536 65537; do as --defsym COUNT=$count a.s && ld -e 0 a.out -o $count; "
        "done");
    run("! strata show 65536 f | grep 'only the first'");
    assert_says("show 65537 f", 0, "only the first 65536 entries of its table are read");
}

/* Their edges would be 2,100 squared. */
static void many_jumps_through_one_table_are_no_calls(void **state) {
    (void)state;
    run("{ echo '.type f, @function; f:'; seq 2100 | sed 's/.*/.L&: jmp *table(, %%rax, 8)/'; "
        "echo '.size f, .-f; .section .rodata; table:'; seq 2100 | sed 's/.*/.quad .L&/'; } | "
        "as && ld -e 0 a.out -o threaded && echo 'f: no-calls' > rules");
    assert_says("check threaded rules", 0, "1 rule passed");
}

static void a_jump_table_far_from_its_jump(void **state) {
    (void)state;
    link_dll(".seh_proc g\n.globl g\ng: .seh_endprologue\nandl $1, %ecx\nleaq 3f(%rip), %rdx\n"
             "movslq (%rdx, %rcx, 4), %rax\naddq %rdx, %rax\njmpq *%rax\n"
             "1: .rept 30000\nmovabsq $1 << 40, %rax\n.endr\n2: ret\n"
             "3: .long 1b - 3b, 2b - 3b\n.seh_endproc\n");
    assert_says("show a.dll g", 0, "30006 instructions");
}

static void inlined_functions_among_much_code(void **state) {
    (void)state;
    write_file("a.c", "static int helper(int x) { return x * x; }\n"
                      "int host(int x) { return helper(x) + 1; }\n"
                      "__asm__(\".section .padding, \\\"ax\\\"\\n.zero 5 << 20\\n.text\");\n");
    run("gcc -O2 -g -shared a.c -o a.so && echo 'helper: no-calls' > name && "
        "echo 'h*: no-calls' > pattern");
    assert_says("list a.so helper", 0, "inlined into host");
    assert_says("check a.so name", 0, "1 rule passed");
    assert_contains(attempt("strata list a.so h").err, "always inlined are not listed");
    assert_contains(attempt("strata check a.so pattern").err, "'h*' leaves out functions");
}

static void a_log_that_fits_many_functions(void **state) {
    (void)state;
    run("for i in {1..17}; do printf '.type f, @function\nf: .fill 16, 1, 0x90\n.size f, 16\n' | "
        "as -o $i.o; done; ld -e 0 {1..17}.o -o vmlinux; echo ' f+0x4/0x10' > log");
    assert_contains(attempt("strata trace log --binary vmlinux").err,
                    "f: more than 16 functions fit");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(too_many_sections),
        cmocka_unit_test(a_section_at_address_zero),
        cmocka_unit_test(a_section_that_is_larger_than_its_bytes),
        cmocka_unit_test(pages_that_are_too_small),
        cmocka_unit_test(imports_that_overlap),
        cmocka_unit_test(an_unwind_entry_that_continues_itself),
        cmocka_unit_test(fixups_without_end),
        cmocka_unit_test(sizes_past_what_json_holds),
        cmocka_unit_test(thousands_of_namesakes),
        cmocka_unit_test(types_that_are_huge),
        cmocka_unit_test(the_end_of_a_long_string_is_compared),
        cmocka_unit_test(a_jump_table_that_is_cut_says_so),
        cmocka_unit_test(many_jumps_through_one_table_are_no_calls),
        cmocka_unit_test(a_jump_table_far_from_its_jump),
        cmocka_unit_test(inlined_functions_among_much_code),
        cmocka_unit_test(a_log_that_fits_many_functions),
    };
    return RUN_TESTS(tests);
}
