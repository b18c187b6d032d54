/* The same source has the same names, whatever compiles it and for whichever processor. */
#include "variables/expected.h"

typedef struct {
    const char *name, *compiler, *flag;
    bool att_syntax;
} Compiler;

static const Compiler compilers[] = {
    {"gcc", "gcc", "-m64", false},
    {"gcc-att", "gcc", "-m64", true},
    {"gcc-i386", "gcc", "-m32", false},
    {"gcc-aarch64", "aarch64-linux-gnu-gcc", "-mlittle-endian", false},
    {"gcc-arm", "arm-linux-gnueabihf-gcc", "-mthumb", false},
    {"gcc-riscv64", "riscv64-linux-gnu-gcc", "-mrelax", false},
    {"clang", "clang-22", "-m64", false},
    {"clang-att", "clang-22", "-m64", true},
    {"clang-i386", "clang-22", "-m32", false},
    {"clang-aarch64", "clang-22", "--target=aarch64-linux-gnu", false},
    {"clang-arm", "clang-22", "--target=armv7a-linux-gnueabihf", false},
    {"clang-riscv64", "clang-22", "--target=riscv64-linux-gnu", false},
};

static void check(const char *path, const strata_view_options *options, const char *fixture) {
    print_message("%s\n", path);
    strata_listing *listing = view_all(path, options);
    assert_accesses(listing, fixture);
    strata_listing_destroy(listing);
}

static void check_each_input(const Compiler *compiler, const char *fixture, const char *flag) {
    strata_view_options options = {sizeof options, .att_syntax = compiler->att_syntax};
    const char *command = format("%s %s %s", compiler->compiler, compiler->flag, flag);
    run("%s -O2 -g -fPIC -c %s -o names.o && %s -shared -nostdlib %s names.o -o names.so", command,
        fixture, command, strstr(command, "clang") ? "-fuse-ld=lld" : "");
    check("names.o", &options, fixture);
    check("names.so", &options, fixture);
    options.compiler = compiler->compiler;
    options.flags = (const char *const[]){compiler->flag, flag, NULL};
    check(fixture, &options, fixture);
}

/* The loop steps its sums in the order of their names, and keeps nothing else. A compiler may
 * rotate it. */
static void assert_sums_in_order(const char *const *names) {
    size_t count = 0, descents = 0;
    for (; names[count]; count++) {
        assert_matches(names[count], "^sum_[a-p]$");
        descents += count && strcmp(names[count - 1], names[count]) > 0;
    }
    assert_true(count >= 3 && descents <= 1);
}

static void check_spills(const Compiler *compiler) {
    strata_view_options options = {sizeof options, .att_syntax = compiler->att_syntax,
                                   .compiler = compiler->compiler,
                                   .flags = (const char *const[]){compiler->flag, NULL}};
    strata_listing *listing = view_all(VARIABLES "/pressure.c", &options);
    const strata_loop *loop = strata_listing_loop(listing, 0);
    assert_true(loop && loop->spills && loop->reloads);
    assert_sums_in_order(loop->spills);
    assert_sums_in_order(loop->reloads);
    strata_listing_destroy(listing);
}

static void check_compiler(void **state) {
    const Compiler *compiler = *state;
    check_each_input(compiler, VARIABLES "/members.c", "-std=c11");
    check_spills(compiler);
    /* There is no cross g++ here. */
    bool is_clang = strstr(compiler->compiler, "clang");
    if (is_clang || strcmp(compiler->compiler, "gcc") == 0)
        check_each_input(compiler, VARIABLES "/classes.cc",
                         is_clang ? "-fstandalone-debug" : "-femit-class-debug-always");
}

/* The calling convention puts `single` in s0, `wide` in d1, and then `last` in s1. */
static void arm_s_floating_point_registers(void **state) {
    (void)state;
    write_file("real.c", "float f(float single, double wide, float last) {\n"
                         "    return single * last + (float)(wide * wide);\n}\n");
    run("arm-linux-gnueabihf-gcc -O2 -g -c real.c -o gcc.o && "
        "clang-22 --target=armv7a-linux-gnueabihf -O2 -g -c real.c -o clang.o");
    const char *pairs = "jq -r '[.lines[].variables[]? | .register + \"=\" + .name] | unique[]'";
    assert_string_equal(run("strata show gcc.o f --json | %s", pairs),
                        "d1=wide\ns0=single\ns1=last\n");
    assert_string_equal(run("strata show clang.o f --json | %s", pairs), "d1=wide\ns0=single\n");
}

static void rust(void **state) {
    (void)state;
    run("rustc -O -g --crate-type=lib --emit=obj " VARIABLES "/shapes.rs");
    check("shapes.o", NULL, VARIABLES "/shapes.rs");
    check(VARIABLES "/shapes.rs", NULL, VARIABLES "/shapes.rs");
}

static void standard_library(void **state) {
    (void)state;
    static const char *const names[] = {"g++", "clang++-22"};
    static const char *const flags[][2] = {{NULL}, {"-fstandalone-debug"}};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        check(VARIABLES "/library.cc",
              &(strata_view_options){sizeof(strata_view_options), .compiler = names[i],
                                     .flags = flags[i]},
              VARIABLES "/library.cc");
}

int main(void) {
    struct CMUnitTest tests[COUNT_OF(compilers) + 3] = {
        cmocka_unit_test(rust), cmocka_unit_test(arm_s_floating_point_registers),
        cmocka_unit_test(standard_library)};
    for (size_t i = 0; i < COUNT_OF(compilers); i++)
        tests[i + 3] = (struct CMUnitTest){compilers[i].name, check_compiler,
                                           .initial_state = (void *)&compilers[i]};
    return RUN_TESTS(tests);
}
