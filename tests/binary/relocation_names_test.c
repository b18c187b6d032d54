/* The names that relocations give to operands. The compiler's own assembly is the reference. */
#include "support/test.h"

static const char source[] =
    "extern __thread int far_thread; static __thread int near_thread[4];\n"
    "extern int far_data[]; static int near_data[9]; int far_function(int);\n"
    "int use(int x) { near_thread[x]++; near_data[x]++;\n"
    "return far_function(far_thread + near_thread[2] + far_data[x] + near_data[3]) + 1; }\n";

static void knows_every_type_that_compilers_emit(void **state) {
    (void)state;
    static const char *const compilers[] = {
        "gcc -fPIC -mtls-dialect=gnu2",
        "gcc -fPIC -mcmodel=large",
        "gcc -m32 -fPIC -mtls-dialect=gnu2",
        "gcc -m32 -fno-pic",
        "clang-22 -fPIC -mapxf -fno-plt -mllvm -x86-enable-apx-for-relocation=true",
        "aarch64-linux-gnu-gcc -fpic -mtls-dialect=trad",
        "aarch64-linux-gnu-gcc -fPIC -mcmodel=tiny",
        "aarch64-linux-gnu-gcc -fno-pic -mcmodel=large -mtls-size=48",
        "clang-22 --target=aarch64-linux-pauthtest -fPIC -fptrauth-elf-got",
        "arm-linux-gnueabihf-gcc -fPIC -mtls-dialect=gnu2",
        "clang-22 --target=thumbv7a-linux-gnueabihf -fno-pic",
        "clang-22 --target=riscv64-linux-gnu -fPIC -mtls-dialect=desc",
        "riscv64-linux-gnu-gcc -fno-pic",
    };
    write_file("use.c", source);
    for (size_t i = 0; i < COUNT_OF(compilers); i++) {
        run("%s -O2 -c use.c", compilers[i]);
        Outcome outcome = attempt("strata show use.o use");
        if (outcome.status || *outcome.err) fail_msg("%s: %s", compilers[i], outcome.err);
        assert_contains(outcome.out, "far_thread");
        assert_contains(outcome.out, "far_data");
        assert_contains(outcome.out, "far_function");
    }
}

/* Assembles lines, checks that a relocation came of them, and expects to read them back. */
static void check_round_trip(const char *flags, const char *relocation, const char *lines) {
    write_file("lines.s", format(".type f, %%function\nf:\n%s.size f, . - f\n", lines));
    run("clang-22 %s -c lines.s", flags);
    assert_contains(run("llvm-readelf-22 -r lines.o"), relocation);
    assert_string_equal(run("strata show lines.o f --json | jq -r '.lines[1:][].text' | tr -s '\\t "
                            "' ' ' | sed 's/^ //'"),
                        lines);
}

static void spells_operands_as_assemblers_do(void **state) {
    (void)state;
    check_round_trip("-masm=intel", "R_X86_64_CODE_4_GOTPCRELX",
                     "mov r16, qword ptr [rip + data@GOTPCREL]\n");
    check_round_trip("-masm=intel", "R_X86_64_CODE_4_GOTPC32_TLSDESC",
                     "lea r17, [rip + data@TLSDESC]\n");
    check_round_trip("-masm=intel", "R_X86_64_CODE_6_GOTTPOFF",
                     "add r18, r19, qword ptr [rip + data@GOTTPOFF]\n");
    check_round_trip("--target=aarch64-linux", "R_AARCH64_TLSLE_LDST32_TPREL_LO12_NC",
                     "ldr w0, [x8, :tprel_lo12_nc:data+8]\n");
}

static void names_thread_local_slots_before_and_after_linking(void **state) {
    (void)state;
    static const struct {
        const char *compiler, *operand;
    } cases[] = {
        {"gcc", "far_thread@TLSGD"},
        {"gcc -mtls-dialect=gnu2", "far_thread@TLSDESC"},
        {"aarch64-linux-gnu-gcc", ":tlsdesc_lo12:far_thread"},
        {"arm-linux-gnueabihf-gcc", "far_thread(TLSGD)"},
        {"clang-22 --target=riscv64-linux-gnu -mtls-dialect=desc", "%tlsdesc_hi(far_thread)"},
    };
    write_file("use.c", source);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        run("%s -O2 -fPIC -c use.c && ld.lld-22 -shared use.o -o use.so", cases[i].compiler);
        assert_contains(run("strata show use.o use"), cases[i].operand);
        assert_contains(run("strata show use.so use"), cases[i].operand);
    }
}

static void another_element_of_a_thread_local_array_is_a_difference(void **state) {
    (void)state;
    run("for n in 1 2; do gcc -O2 -c -xc - -o $n.o <<< \"__thread int t[4]; int f(void) { return "
        "t[$n]; }\"; done");
    assert_int_equal(attempt("strata diff 1.o 2.o").status, 1);
}

static void warns_of_a_type_that_it_does_not_know(void **state) {
    (void)state;
    write_file("odd.s", ".type f, %function\nf: .reloc ., R_AARCH64_MOVW_GOTOFF_G3, data\nadr x0, "
                        "f\nret\n.size f, 8\n");
    Outcome outcome = attempt("clang-22 --target=aarch64-linux -c odd.s && strata show odd.o f");
    assert_int_equal(outcome.status, 0);
    assert_contains(outcome.err, "odd.o: relocations of type 306 are not known");
    assert_matches(outcome.out, "adr +x0, #0 +// data@RELOCATION_306$");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(knows_every_type_that_compilers_emit),
        cmocka_unit_test(spells_operands_as_assemblers_do),
        cmocka_unit_test(names_thread_local_slots_before_and_after_linking),
        cmocka_unit_test(another_element_of_a_thread_local_array_is_a_difference),
        cmocka_unit_test(warns_of_a_type_that_it_does_not_know),
    };
    return RUN_TESTS(tests);
}
