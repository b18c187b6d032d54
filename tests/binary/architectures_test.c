/* One source, built for each architecture as an object, a library and a program. Expected values
 * come from the source, and from llvm-objdump. */
#include "support/test.h"

#define SOURCE FIXTURES "/binary/portable.c"
#define CASE_COUNT 13

typedef struct {
    const char *name, *compiler;
} Toolchain;

static const Toolchain toolchains[] = {
    {"x86-64, gcc", "gcc"},
    {"x86-64, clang", "clang-22"},
    {"i386, gcc", "gcc -m32"},
    {"i386, clang", "clang-22 --target=i686-linux-gnu"},
    {"Thumb, gcc", "arm-linux-gnueabihf-gcc"},
    {"ARM, clang", "clang-22 --target=armv7a-linux-gnueabihf"},
    {"Thumb, clang", "clang-22 --target=thumbv7a-linux-gnueabihf -mthumb"},
    {"AArch64, gcc", "aarch64-linux-gnu-gcc"},
    {"AArch64, clang", "clang-22 --target=aarch64-linux-gnu"},
    {"RISC-V 64, gcc", "riscv64-linux-gnu-gcc"},
    {"RISC-V 32, clang", "clang-22 --target=riscv32-linux-gnu"},
};

static const char *show(const char *file, const char *function) {
    return run("strata show %s %s --style plain | sed -E 's/^[0-9a-f]+ +//; s/[ \t]+/ /g; s/^ //'",
               file, function);
}

/* Entry N of the table leads to the code that calls effect(100 + N). */
static void check_jump_table(const char *file) {
    const char *text = show(file, "choose");
    Str entries = str_of(
        run("strata show %s choose | grep -oP '\\.(byte|short|long|quad) +\\(?\\K\\.L\\d+'", file));
    int count = 0;
    for (Str label; str_next_line(&entries, &label); count++) {
        const char *code = strstr(text, format("\n%.*s:\n", STR_ARG(label)));
        assert_non_null(code);
        const char *call = strstr(code, "effect");
        assert_matches(format("%.*s", (int)(call - code), code), format("[ #]%d$", 100 + count));
    }
    assert_int_equal(count, CASE_COUNT);
    assert_contains(text, ".asciz \"eleven\"");
}

static void check_data(const char *file) {
    assert_contains(show(file, "greet"), ".asciz \"say \\\"grüß\\\"\\n\"");
    /* The halves of 1.2345. */
    assert_contains(show(file, "stretch"), ".long 309237645\n.long 1072939139\n");
    assert_contains(show(file, "prime"), "primes:\n.long 2\n.long 3\n.long 5\n.long 7\n.long 11\n"
                                         ".long 13\n.long 17\n.long 19\n");
    const char *text = show(file, "count");
    assert_contains(text, "calls");
    assert_contains(text, "elsewhere");
}

static void check_flow(const char *file) {
    assert_string_equal(
        run("strata show %s greet --json | jq -r '.lines[].callee // empty' | grep -v pc_thunk | "
            "sed 's/^__Thumb.*Thunk_//'",
            file),
        "say\neffect\n");
    assert_string_equal(run("strata show %s repeat --json | jq '.loops | length'", file), "1\n");
    assert_contains(run("strata show %s blend", file),
                    "blend was inlined into first_host and second_host");
}

/* The same instructions at the same addresses, over the range that the symbol table gives. `list`
 * counts them all but the padding. */
static void check_against_objdump(const char *file) {
    /* An `addi` of a placeholder reads as `mv`. */
    const char *ours = run("strata show %s choose --json | jq -r '.sections[0] as $s | "
                           ".lines[$s.first_line : $s.first_line + $s.line_count][] | select(.kind "
                           "== \"instruction\") | "
                           ".address + .text' | awk '{print $1, $2}' | sed 's/addi$/mv/'",
                           file);
    assert_true(count_occurrences(ours, "\n") > 5 * CASE_COUNT);
    run("f=%s; read -r start size _ < <(llvm-nm-22 -S $f | grep ' choose$'); "
        "llvm-objdump-22 -d -j .text --no-show-raw-insn $(readelf -h $f | grep -q 'Machine.*86' && "
        "echo -M intel) --start-address=0x$start --stop-address=$((0x$start + 0x$size)) $f | "
        "grep -P '^ *[0-9a-f]+: +\\t[a-z]' > dump",
        file);
    assert_string_equal(ours,
                        run("tr -d : < dump | awk '{print \"0x\" $1, $2}' | sed 's/addi$/mv/'"));
    /* The nop that a linker leaves before AArch64's adr aligns nothing. */
    run("sed -z -i -E 's/\\tnop(\\n[^\\n]*\\tadr\\t)/\\trelaxed\\1/g' dump");
    assert_string_equal(
        run("strata list %s choose --json | jq '.[0].instructions'", file),
        run("grep -cvP '\\t(nop|xchg\\tax, ax|lea\\t(e.i), \\[\\2( \\+ eiz)?\\])' dump"));
}

static void check_file(const char *file) {
    check_jump_table(file);
    check_data(file);
    check_flow(file);
    check_against_objdump(file);
}

static void reads_what_a_toolchain_built(void **state) {
    const Toolchain *toolchain = *state;
    write_file("rest.c", "int elsewhere; void effect(int n) { elsewhere = n; } void say(const char "
                         "*s) { elsewhere = *s; }"
                         "void __aeabi_unwind_cpp_pr0(void) {}");
    run("%s -O2 -g -fPIC -c " SOURCE " -o pic.o && ld.lld-22 -shared pic.o -o library.so",
        toolchain->compiler);
    run("%s -O2 -g -fno-pic -c " SOURCE
        " rest.c && ld.lld-22 portable.o rest.o -e greet -o program",
        toolchain->compiler);
    check_file("pic.o");
    check_file("library.so");
    check_file("program");
}

static void sees_through_the_plt_of_gnu_ld(void **state) {
    (void)state;
    static const char *const compilers[] = {"gcc -m32", "arm-linux-gnueabihf-gcc",
                                            "arm-linux-gnueabihf-gcc -marm",
                                            "aarch64-linux-gnu-gcc", "riscv64-linux-gnu-gcc"};
    for (size_t i = 0; i < COUNT_OF(compilers); i++) {
        run("%s -O2 -g -fPIC -shared -nostdlib " SOURCE " -o gnu.so", compilers[i]);
        check_flow("gnu.so");
        check_data("gnu.so");
    }
}

static void finds_literal_pools_without_mapping_symbols(void **state) {
    (void)state;
    run("arm-linux-gnueabihf-gcc -O2 -fPIC -shared -nostdlib -s " SOURCE " -o stripped.so");
    check_jump_table("stripped.so");
    assert_contains(show("stripped.so", "stretch"), ".long 309237645\n.long 1072939139\n");
}

static void decodes_the_extensions_that_a_file_was_built_for(void **state) {
    (void)state;
    static const struct {
        const char *flags, *code, *expected;
    } cases[] = {
        {"--target=aarch64 -march=armv9-a", "whilelo p0.s, x0, x1", "whilelo p0.s, x0, x1"},
        {"--target=riscv64 -march=rv64gcv", "vadd.vv v1, v2, v3", "vadd.vv v1, v2, v3"},
        /* These two have the same encoding. */
        {"--target=riscv32 -march=rv32imc_zcmp", "cm.push {ra}, -16", "cm.push {ra}, -16"},
        {"--target=riscv32 -march=rv32gc", ".insn 2, 0xb842", "fsd fa6, 48(sp)"},
        {"--target=thumbv8.1m.main-none-eabi -mcpu=cortex-m55 -mfloat-abi=hard", "vctp.32 r0",
         "vctp.32 r0"},
        {"--target=x86_64", "vpternlogd $1, %zmm1, %zmm2, %zmm30",
         "vpternlogd zmm30, zmm2, zmm1, 1"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_file("one.c", format("void f(void) { __asm__(\"%s\"); }", cases[i].code));
        run("clang-22 %s -O2 -c one.c", cases[i].flags);
        assert_contains(show("one.o", "f"), cases[i].expected);
        assert_string_equal(attempt("strata show one.o f").err, "");
    }
}

/* `check` returns by that one instruction alone, and its code ends in a call. */
static void knows_the_returns_of_extensions(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"--target=riscv32 -march=rv32imc_zcmp", "cm.popret"},
        {"--target=aarch64 -march=armv9.5-a+pauth-lr -mbranch-protection=pac-ret+pc", "retaasppc"},
    };
    write_file("each.c", "int probe(int);\n_Noreturn void die(void);\n"
                         "__attribute__((noinline)) static void check(int i) {\n"
                         "    if (probe(i)) die();\n}\n"
                         "void each(int n) { while (n--) check(n); }\n");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        run("clang-22 %s -Os -c each.c && "
            "ld.lld-22 -e each --defsym probe=0 --defsym die=0 each.o -o each",
            cases[i][0]);
        assert_contains(show("each", "check"), cases[i][1]);
        assert_string_equal(run("strata show each each --json | jq '.loops | length'"), "1\n");
    }
}

static void disassembles_other_architectures(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"s390x-linux-gnu", "brasl %r14, say"}, {"powerpc64le-linux-gnu", "mflr 0"},
        {"mips-linux-gnu", "jalr $25"},         {"loongarch64-linux-gnu", "addi.d $sp"},
        {"sparcv9-linux-gnu", "save %sp"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        run("clang-22 --target=%s -O2 -c " SOURCE " -o other.o", cases[i][0]);
        const char *text = show("other.o", "greet");
        assert_contains(text, cases[i][1]);
        assert_contains(text, "effect");
    }
}

/* Versions of LLVM differ in how they print a number, and never in what we make of it. */
static void older_llvm_gives_the_same_names(void **state) {
    (void)state;
    static const char *const targets[] = {"s390x",    "x86_64",  "i686",   "armv7a",
                                          "thumbv7m", "aarch64", "riscv64"};
    const char *links = "jq -c '[.lines[] | [.address, .callee, .target]], [.links[] | [.line, "
                        ".definition_line, .symbol]]'";
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        run("clang-22 --target=%s-linux-gnu -O2 -fPIC -c " SOURCE " -o old.o", targets[i]);
        const char *text =
            run("STRATA_LLVM=libLLVM-14.so.1 strata show old.o repeat --style plain");
        assert_matches(text, "\\s\\.L[0-9]+$");
        assert_string_equal(run("STRATA_LLVM=libLLVM-14.so.1 strata show old.o --json | %s", links),
                            run("strata show old.o --json | %s", links));
    }
    run("clang-22 --target=s390x-linux-gnu -O2 -c " SOURCE " -o old.o");
    assert_string_equal(run("STRATA_LLVM=libLLVM-14.so.1 strata show old.o repeat"),
                        run("strata show old.o repeat"));
}

int main(void) {
    enum { OTHERS = 6 };
    struct CMUnitTest tests[OTHERS + COUNT_OF(toolchains)] = {
        cmocka_unit_test(sees_through_the_plt_of_gnu_ld),
        cmocka_unit_test(finds_literal_pools_without_mapping_symbols),
        cmocka_unit_test(decodes_the_extensions_that_a_file_was_built_for),
        cmocka_unit_test(knows_the_returns_of_extensions),
        cmocka_unit_test(disassembles_other_architectures),
        cmocka_unit_test(older_llvm_gives_the_same_names),
    };
    for (size_t i = 0; i < COUNT_OF(toolchains); i++)
        tests[OTHERS + i] = (struct CMUnitTest){toolchains[i].name, reads_what_a_toolchain_built,
                                                .initial_state = (void *)&toolchains[i]};
    return RUN_TESTS(tests);
}
