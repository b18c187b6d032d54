/* What debug information says of a unit: its source file, and the functions that never return. */
#include "symbolize/details.h"
#include "symbolize/probe.h"

typedef struct {
    const char *name, *commands;
    bool is_cxx;
    bool lacks_declarations; /* clang does not describe a callee that never returns */
} DetailsBuild;

#define SOURCES " -O2 -fPIC -shared caller.c other.c -o out"

static const DetailsBuild builds[] = {
    {.name = "gcc", "gcc -g" SOURCES},
    {.name = "gcc-4", "gcc -gdwarf-4" SOURCES},
    {.name = "gcc-split", "gcc -g -gsplit-dwarf" SOURCES},
    {.name = "gcc-lto", "gcc -g -flto" SOURCES},
    {.name = "dwz", "gcc -g" SOURCES " && cp out copy && dwz -m shared.debug out copy"},
    {.name = "clang", "clang -g" SOURCES, .lacks_declarations = true},
    {.name = "clang-split", "clang -g -gsplit-dwarf" SOURCES, .lacks_declarations = true},
    {.name = "g++", "g++ -g" SOURCES, .is_cxx = true},
    {.name = "clang++", "clang++ -g -xc++" SOURCES, .is_cxx = true, .lacks_declarations = true},
};

static void check_build(void **state) {
    const DetailsBuild *build = *state;
    run("mkdir %s", build->name);
    write_file(format("%s/caller.c", build->name),
               "__attribute__((noreturn)) void die(int);\n"
               "void die_later(int);\n"
               "__attribute__((noreturn, noinline)) void spin(void) { for (;;) die_later(0); }\n"
               "int caller(int x) { if (x == 1) die(x); if (x == 2) spin(); return x; }\n");
    write_file(format("%s/other.c", build->name),
               "void spin(void);\nint other(int x) { return x + 1; }\n");
    build_in(build->name, build->commands);

    strata_symbolizer *symbolizer = strata_symbolizer_create(NULL, NULL);
    const char *path = format("%s/out", build->name);
    Module *module = symbolizer_module(symbolizer, path, NULL);
    uint64_t caller = symbol_address(path, build->is_cxx ? "_Z6calleri" : "caller");
    uint64_t other = symbol_address(path, build->is_cxx ? "_Z5otheri" : "other");
    Str die = str_of(build->is_cxx ? "_Z3diei" : "die");
    if (!build->lacks_declarations) assert_true(module_declares_noreturn(module, caller, die));
    assert_true(
        module_declares_noreturn(module, caller, str_of(build->is_cxx ? "_Z4spinv" : "spin")));
    assert_false(module_declares_noreturn(module, caller,
                                          str_of(build->is_cxx ? "_Z9die_lateri" : "die_later")));
    assert_false(module_declares_noreturn(module, caller, STR("spi")));
    /* In C++, `spin` is another symbol than that of `spin()`. */
    assert_int_equal(module_declares_noreturn(module, caller, STR("spin")), !build->is_cxx);
    assert_false(module_declares_noreturn(module, other, die));

    Arena arena = {0};
    assert_string_equal(format("%s\n", module_unit_path(module, caller, &arena)),
                        run("echo $PWD/%s/caller.c", build->name));
    assert_string_equal(format("%s\n", module_unit_path(module, other, &arena)),
                        run("echo $PWD/%s/other.c", build->name));
    assert_null(strata_symbolizer_warning(symbolizer, 0));
    arena_deinit(&arena);
    strata_symbolizer_destroy(symbolizer);
}

int main(void) {
    struct CMUnitTest tests[COUNT_OF(builds)];
    for (size_t i = 0; i < COUNT_OF(builds); i++)
        tests[i] =
            (struct CMUnitTest){builds[i].name, check_build, .initial_state = (void *)&builds[i]};
    return RUN_TESTS(tests);
}
