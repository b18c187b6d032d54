#include "project/sample_project.h"

/* What only that preset makes of a loop of additions, or of one in half precision. */
static const char *const signs[][2] = {
    {"native", "add"},
    {"x86-sse2", "paddd +xmm.*\\[e|movdqu .*\\[e"},
    {"x86-sse4", "movdqu .*\\[e"},
    {"sse2", " paddd +xmm"},
    {"sse4", " paddd +xmm"},
    {"avx", "vpaddd +xmm"},
    {"avx2", "vpaddd +ymm"},
    {"avx512", "vpaddd +zmm"},
    {"armv7a-neon", "vadd.i32 +q"},
    {"thumb2-neon", "vadd.i32 +q"},
    {"armv8a", "add +v[0-9]+\\.4s"},
    {"armv8a-fp16", "add +v[0-9]+\\.4s"},
    {"armv9a", "add +z[0-9]+\\.s"},
    {"riscv64", "vadd.vv|addw? +a"},
    {"wasm32", "i32x4.add"},
    {"wasm64", "i64.add"},
};

static void every_preset_is_listed_and_reaches_its_machine(void **state) {
    (void)state;
    const char *names = "";
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        names = format("%s%s\n", names, signs[i][0]);
        assert_matches(run("strata show " KERNELS
                           " accumulate --opt 3 --compiler clang-22 --cpu %s",
                           signs[i][0]),
                       signs[i][1]);
        assert_matches(
            run("strata show " KERNELS " accumulate --opt 3 --compiler gcc --cpu %s", signs[i][0]),
            signs[i][1]);
    }
    assert_string_equal(run("strata cpus | cut -d ' ' -f 1"), names);
    assert_string_equal(run("strata cpus --json | jq -r '.[].name'"), names);
}

static void the_presets_have_the_extensions_that_they_name(void **state) {
    (void)state;
    const char *cases[][2] = {
        {"sse2", "__SSE2__ && !__SSE3__"},
        {"x86-sse4", "__SSE4_2__ && __i386__"},
        {"sse4", "__SSE4_2__ && !__AVX__"},
        {"thumb2-neon", "__thumb2__"},
        {"armv7a-neon", "!__thumb__"},
        {"armv8a-fp16", "__ARM_FEATURE_FP16_VECTOR_ARITHMETIC"},
        {"riscv64", "__riscv_vector"},
        {"znver3", "__znver3__"},
        {"neoverse-n1", "__ARM_FEATURE_DOTPROD"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_file("probe.c",
                   format("#if %s\nint present(void) { return 1; }\n#endif\n", cases[i][1]));
        assert_contains(run("strata list probe.c --cpu %s", cases[i][0]), "present");
    }
}

static void a_change_of_compiler_is_announced(void **state) {
    (void)state;
    assert_contains(run("strata show " KERNELS " total --compiler gcc --cpu armv8a"),
                    "compiled with aarch64-linux-gnu-gcc");
    assert_contains(run("strata show " KERNELS " total --compiler gcc --cpu wasm32"),
                    "compiled with clang");
}

static void other_machines_have_inlined_calls_and_machine_code(void **state) {
    (void)state;
    const char *cpus[] = {"x86-sse2", "thumb2-neon", "armv8a", "riscv64"},
               *compilers[] = {"gcc", "clang-22"};
    for (size_t i = 0; i < COUNT_OF(cpus) * COUNT_OF(compilers); i++) {
        const char *options = format("--cpu %s --compiler %s", cpus[i / 2], compilers[i % 2]);
        assert_contains(run("strata show " KERNELS " first_user %s", options), "inlined blend");
        assert_matches(run("strata show " KERNELS " first_user --view machine %s", options),
                       "mul|madd|mla");
    }
}

static void what_a_machine_lacks_is_named(void **state) {
    (void)state;
    write_file("hosted.c", "#include <stdio.h>\n");
    const char *cases[][2] = {
        {"hosted.c --cpu riscv64 -- -nostdinc", "libc6-dev-riscv64-cross"},
        {"hosted.c --cpu x86-sse2 -- -nostdinc", "libc6-dev-i386"},
        {KERNELS " total --cpu wasm32 --view machine", "no machine view"},
        {KERNELS " total --cpu pentium9", "pentium9"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Outcome outcome = attempt("strata show %s", cases[i][0]);
        assert_int_equal(outcome.status, 2);
        assert_contains(outcome.err, cases[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_preset_is_listed_and_reaches_its_machine),
        cmocka_unit_test(the_presets_have_the_extensions_that_they_name),
        cmocka_unit_test(a_change_of_compiler_is_announced),
        cmocka_unit_test(other_machines_have_inlined_calls_and_machine_code),
        cmocka_unit_test(what_a_machine_lacks_is_named),
    };
    return RUN_TESTS(tests);
}
