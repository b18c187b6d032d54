/* Symbols that are named like registers and keywords are shown, linked and compared as any other.
 */
#include "support/test.h"

#define X86_NAMES "k1 es fs st dx ch al xmm0 mm1 cr0 byte word ptr offset flat"
/* In Intel's syntax, some uses of these are valid as registers too. */
#define X86_ADDRESS_NAMES "r8 rax eax si rip"

typedef struct {
    const char *name, *compiler, *flags, *names;
} SymbolsTarget;

static SymbolsTarget targets[] = {
    {"gcc, Intel", "gcc", "-masm=intel", X86_NAMES},
    {"gcc, Intel, fixed addresses", "gcc", "-masm=intel -fno-pic", X86_NAMES},
    {"gcc, Intel, i386", "gcc", "-masm=intel -m32 -fno-pic", X86_NAMES},
    {"clang, Intel", "clang-22", "-masm=intel", X86_NAMES},
    {"clang, Intel, fixed addresses", "clang-22", "-masm=intel -fno-pic", X86_NAMES},
    {"gcc", "gcc", "-fno-pic", X86_NAMES " " X86_ADDRESS_NAMES},
    {"clang", "clang-22", "-fno-pic", X86_NAMES " " X86_ADDRESS_NAMES},
    {"AArch64", "clang-22", "--target=aarch64-linux-gnu", "x0 w1 sp lr d1 v0 p0 z lsl eq all"},
    {"AArch64, tiny", "clang-22", "--target=aarch64-linux-gnu -mcmodel=tiny", "x0 sp d1 lsl"},
    {"ARM", "clang-22", "--target=armv7a-linux-gnueabihf -fno-pic", "r1 sp pc ip s0 lsl plt c1"},
    {"RISC-V", "clang-22", "--target=riscv64-linux-gnu", "a0 ra s1 zero f1 v0 w m1 e8"},
    {"RISC-V, gcc", "riscv64-linux-gnu-gcc", "-fno-section-anchors", "a0 ra s1 zero f1 v0 w m1 e8"},
};

/* For each name: a table that `read_NAME` indexes, or a function that `call_NAME` calls. */
static void write_sources(const SymbolsTarget *target) {
    run("for n in %s; do "
        "echo \"static const int $n[4] = {$((++k)), 2, 3, 5}; int read_$n(int i) { return $n[i]; "
        "}\" >&3; "
        "echo \"int v_$n; __attribute__((noinline)) static int $n(int i) { return v_$n++ * i; } "
        "int call_$n(int i) { return $n($n(i) + 1); }\" >&4; done 3> old.c 4> calls.c; "
        "sed 's/3, 5/3, 6/' old.c > new.c",
        target->names);
}

static void check_inputs(const SymbolsTarget *target, const char *extension, const char *options) {
    const char *names = run("printf '%%s\\n' %s | sort", target->names);
    assert_string_equal(run("strata show old.%s --json %s | jq -r '.links[] | "
                            "select(.definition_line != null) | .symbol // empty' | sort -u",
                            extension, options),
                        names);
    assert_string_equal(
        run("strata show calls.%s --json %s | jq -r '.lines[].callee // empty' | sort -u",
            extension, options),
        names);
    Outcome outcome = attempt("strata diff old.%s new.%s %s", extension, extension, options);
    assert_int_equal(outcome.status, 1);
    for (Str rest = str_of(target->names); rest.size;) {
        Str name = str_cut(&rest, ' ');
        assert_matches(outcome.out, format("read_%.*s\\b", STR_ARG(name)));
    }
}

static void symbols_are_symbols(void **state) {
    const SymbolsTarget *target = *state;
    write_sources(target);
    check_inputs(target, "c", format("--compiler %s -- %s", target->compiler, target->flags));
    run("%s %s -O2 -S old.c new.c calls.c", target->compiler, target->flags);
    check_inputs(target, "s", "");
    /* Assemblers have the same trouble with Intel's syntax. */
    if (strstr(target->flags, "intel")) return;
    run("%s %s -O2 -c old.c new.c calls.c", target->compiler, target->flags);
    check_inputs(target, "o", "");
    check_inputs(target, "o", "--syntax att");
}

/* The text does not assemble, and the inlined call is named all the same. */
static void inlined_calls_are_still_named(void **state) {
    (void)state;
    write_file("inlined.c", "static const int k1[4] = {1, 2, 3, 5};\nstatic inline int inner(int "
                            "i) { return k1[i] * 3; }\n"
                            "int outer(int i) { return inner(i) + 1; }\n");
    for (int i = 0; i < 2; i++)
        assert_string_equal(run("strata show inlined.c outer --json --compiler %s | jq -r "
                                "'.syntax, ([.positions[].function] | unique[])'",
                                i ? "gcc" : "clang-22"),
                            "intel\ninner\nouter\n");
}

static void check_sees_the_call(void **state) {
    (void)state;
    write_file("rules", "dx: inlined\n");
    write_file("callee.c", "static int dx(int i) { return i % 7 ? dx(i - 1) * dx(i - 2) : 1; }\n"
                           "int f(int i) { return dx(i) + 1; }\n");
    Outcome outcome = attempt("strata check callee.c rules --compiler gcc");
    assert_int_equal(outcome.status, 1);
    assert_matches(outcome.out, "call +dx");
}

int main(void) {
    enum { OTHERS = 2 };
    struct CMUnitTest tests[OTHERS + COUNT_OF(targets)] = {
        cmocka_unit_test(inlined_calls_are_still_named),
        cmocka_unit_test(check_sees_the_call),
    };
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        tests[OTHERS + i] =
            (struct CMUnitTest){targets[i].name, symbols_are_symbols, .initial_state = &targets[i]};
    return RUN_TESTS(tests);
}
