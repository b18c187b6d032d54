/* What the code depends on besides its sources: profiles, the object's name, modules, and the
 * variables that a wrapper reads. The build's own object says what the code is. */
#include "project/sample_project.h"

#define CODE_OF(input) "strata show " input " %s --view machine --style plain"

/* `pick` is static, so gcc keys its counts by the object's name. */
static const char biased[] =
    "int g, h;\n"
    "__attribute__((noinline)) void a(void) { g++; }\n"
    "__attribute__((noinline)) void b(void) { h++; }\n"
    "static __attribute__((noinline)) int pick(int x) { if (x) { a(); return g; } b(); return h; "
    "}\n"
    "int main(int c, char **v) { int s = 0; for (int i = 0; i < 100000; i++) s ^= pick(c - 1);\n"
    "    return s == -1; }\n";

static void start(const char *name) {
    enter_project(name);
    run("mkdir obj");
    write_file("a.c", biased);
}

/* Runs the command, and compares its output's code with ours, which must write nothing. */
static const char *assert_same_code(const char *source, const char *command, const char *output,
                                    const char *function) {
    run("%s && mv %s built", command, output);
    write_command(source, command);
    const char *before = run(SNAPSHOT), *code = run(CODE_OF("."), function);
    assert_string_equal(code, run(CODE_OF("built"), function));
    assert_string_equal(run(SNAPSHOT), before);
    return code;
}

static void gcc_finds_its_profile_wherever_the_build_does(void **state) {
    (void)state;
    const char *ways[][2] = {
        {"", "-o obj/a.c.o"},
        {"=store", "-o obj/../obj/a.c.o"},
        {"=store", "-o obj/a.c.o -dumpdir obj/x- -dumpbase other"},
    };
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        start(format("gcc%zu", i));
        const char *use = format("gcc -O2 -fprofile-use%s -c a.c %s", ways[i][0], ways[i][1]);
        const char *unguided = assert_same_code("a.c", use, "obj/a.c.o", "pick");
        assert_contains(run("strata show . pick"), "without a profile");
        assert_same_code("a.c",
                         format("gcc -O2 -fprofile-generate%s -c a.c %s", ways[i][0], ways[i][1]),
                         "obj/a.c.o", "pick");
        run("gcc -fprofile-generate built -o train && ./train");
        const char *guided = assert_same_code("a.c", use, "obj/a.c.o", "pick");
        assert_string_not_equal(guided, unguided);
        assert_lacks(run("strata show . pick"), "profile");
        run("find . -name '*.gcda' -delete && ./train other way");
        assert_string_not_equal(assert_same_code("a.c", use, "obj/a.c.o", "pick"), guided);
    }
    const char *before = run(SNAPSHOT);
    assert_contains(run("strata show . main --view remarks"), "only the vectoriser's");
    assert_string_equal(run(SNAPSHOT), before);
    run("sed -i 's/b(); return/if (g) b(); return/' a.c");
    assert_contains(run("strata show . pick"), "the profile does not fit");
}

static void a_command_that_links_names_its_profile_after_the_program(void **state) {
    (void)state;
    start("linked");
    run("gcc -O2 -fprofile-generate a.c -o obj/program && obj/program");
    write_command("a.c", "gcc -O2 -fprofile-use a.c -o obj/program");
    assert_contains(run("gcc -O2 -fprofile-use a.c -o obj/program && nm obj/program"), "pick.cold");
    assert_contains(run("rm obj/program; strata show . pick"), "pick.cold");
}

static void clang_sees_a_new_profile(void **state) {
    (void)state;
    start("clang");
    run("clang-22 -O2 -fprofile-instr-generate a.c -o train");
    const char *merge =
        "./train %s && llvm-profdata-22 merge default.profraw -o obj/default.profdata";
    const char *use = "clang-22 -O2 -fprofile-use=obj -c a.c";
    run(merge, "");
    const char *first = assert_same_code("a.c", use, "a.o", "pick");
    run(merge, "other way");
    assert_string_not_equal(assert_same_code("a.c", use, "a.o", "pick"), first);
}

static void coverage_keeps_its_counters(void **state) {
    (void)state;
    start("coverage");
    assert_contains(assert_same_code("a.c", "gcc -O1 --coverage -c a.c", "a.o", "pick"), "gcov");
    assert_contains(assert_same_code("a.c", "clang-22 -O1 --coverage -c a.c", "a.o", "pick"),
                    "gcov");
}

static void a_file_that_a_flag_names_counts(void **state) {
    (void)state;
    start("named");
    const char *cases[][3] = {
        {"clang-22 -O1 -fsanitize=signed-integer-overflow -fsanitize-ignorelist=list", "#",
         "fun:a"},
        {"gcc --specs list", "*cc1_options:\n+ -O1", "*cc1_options:\n+ -O0"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *command = format("%s -c a.c", cases[i][0]);
        write_file("list", format("%s\n", cases[i][1]));
        const char *first = assert_same_code("a.c", command, "a.o", "a");
        write_file("list", format("%s\n", cases[i][2]));
        assert_string_not_equal(assert_same_code("a.c", command, "a.o", "a"), first);
    }
}

static void modules_are_read_from_the_build_and_not_written_there(void **state) {
    (void)state;
    const char *ways[][2] = {
        {"g++ -std=c++20 -O2 -fmodules-ts", ""},
        {"g++ -std=c++20 -O2 -fmodules-ts -fmodule-mapper=map", ""},
        {"clang++-22 -std=c++20 -O2 -fprebuilt-module-path=.", "-fmodule-output -x c++-module"},
    };
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        enter_project(format("modules%zu", i));
        write_file("map", "$root .\nm obj/m.gcm\n");
        write_file("use.cc", "import m;\nint use() { return value(); }\n");
        for (int value = 111; value <= 222; value += 111) {
            write_file("m.cc", format("export module m;\nexport inline int value() { return %d; }\n"
                                      "export int own() { return 5; }\n",
                                      value));
            assert_same_code("m.cc", format("%s %s -c m.cc", ways[i][0], ways[i][1]), "m.o",
                             "own@m");
            assert_contains(
                assert_same_code("use.cc", format("%s -c use.cc", ways[i][0]), "use.o", "use"),
                format("eax, %d", value));
        }
    }
}

static void a_wrapper_follows_its_variables_but_not_the_terminal(void **state) {
    (void)state;
    enter_project("wrapper");
    write_file("a.c",
               "#if __has_include(<k.h>)\n#include <k.h>\n#endif\nint f(void) { return K; }\n");
    run("mkdir inc && echo '#define K 333' > inc/k.h");
    run("sed -i 's/^exec gcc/CPATH=$ROOT exec gcc $MORE/' logged");
    write_database("a.c", "");
    assert_contains(run("MORE=-DK=111 strata show . f"), "eax, 111");
    assert_contains(run("MORE=-DK=222 strata show . f"), "eax, 222");
    assert_contains(run("MORE=-DK=222 ROOT=inc strata show . f"), "eax, 333");
    assert_string_equal(take_compiled(), "a.c a.c a.c ");
    assert_contains(run("cd inc && MORE=-DK=111 TERM=other ANY_WINDOW=7 strata show .. f"),
                    "eax, 111");
    assert_string_equal(take_compiled(), "");

    run("sed -i '2i [ $1 = -v ] && exec gcc -v' logged");
    assert_contains(run("MORE=-DK=111 strata show . f"), "eax, 111");
    assert_contains(run("MORE=-DK=222 strata show . f"), "eax, 222");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gcc_finds_its_profile_wherever_the_build_does),
        cmocka_unit_test(a_command_that_links_names_its_profile_after_the_program),
        cmocka_unit_test(clang_sees_a_new_profile),
        cmocka_unit_test(coverage_keeps_its_counters),
        cmocka_unit_test(a_file_that_a_flag_names_counts),
        cmocka_unit_test(modules_are_read_from_the_build_and_not_written_there),
        cmocka_unit_test(a_wrapper_follows_its_variables_but_not_the_terminal),
    };
    return RUN_TESTS(tests);
}
