#include "project/sample_project.h"

#define VALUE_SOURCE "int value(void) { return VALUE; }\n"

static void commands_are_read_in_every_form(void **state) {
    (void)state;
    enter_project("forms");
    run("mkdir build 'my src' && for f in a b c d; do echo \"int $f(void) { return VALUE; }\" > "
        "\"my src/$f.c\"; done");
    write_file("build/outer.rsp", "\xef\xbb\xbf@inner.rsp\r\n'../my src/c.c'\r\n");
    write_file("build/inner.rsp", "\"-DVALUE=3000 + 3\"");
    const char *entries =
        "\xef\xbb\xbf[\r\n"
        "{'directory': '.', 'file': '../my src/a.c', 'command': 'ccache distcc gcc -O1 "
        "-DVALUE=sizeof\\\\ \\\\\\'four\\\\\\'*1001 -c \\'../my src/a.c\\''},\r\n"
        "{'directory': 'ROOT', 'file': 'my src/b.c', 'arguments': ['/opt/sccache', 'clang-22', "
        "'-DVALUE=2000 + 2', 'my src/b.c', 'lib.a']},\r\n"
        "{'directory': 'ROOT/build', 'file': 'ROOT/my src/c.c', 'command': 'env LANG=C gcc "
        "@outer.rsp'},\r\n"
        "{'directory': 'ROOT', 'file': 'my src/d.c', 'arguments': ['aarch64-linux-gnu-gcc', "
        "'-DVALUE=4004', '-c', 'my src/d.c']},\r\n"
        "{'directory': 'ROOT', 'file': 'start.S', 'command': 'gcc -c start.S'}]";
    write_file("entries", entries);
    run("sed \"s|ROOT|$PWD|g\" entries | tr \"'\" '\"' > build/compile_commands.json");
    Outcome listed = attempt("strata list . | cut -d ' ' -f 1");
    assert_string_equal(listed.out, "a\nb\nc\nd\n");
    assert_string_equal(listed.err, "");
    assert_contains(run("strata show . a"), "eax, 5005");
    assert_contains(run("cd / && strata show $OLDPWD b"), "eax, 2002");
    assert_contains(run("strata show build/compile_commands.json c"), "eax, 3003");
    assert_contains(run("strata show build d"), "w0, 4004");
}

static void a_file_listed_twice_is_shown_each_way_that_differs(void **state) {
    (void)state;
    enter_project("twice");
    write_file("a.c", VALUE_SOURCE "int same(int x) { return x * 789; }\n");
    write_file(
        "compile_commands.json",
        "[{\"directory\": \".\", \"file\": \"a.c\", \"command\": \"gcc -O2 -DVALUE=123 -c a.c\"},"
        " {\"directory\": \".\", \"file\": \"a.c\", \"command\": \"gcc -O2 -DVALUE=456 -c a.c\"}]");
    assert_int_equal(count_occurrences(run("strata list ."), "same"), 1);
    assert_int_equal(count_occurrences(run("strata show . same"), "imul"), 1);
    assert_matches(run("strata show . value | tr -d '\\n'"), "eax, 123.*eax, 456");
}

static void nothing_in_the_project_is_written_and_no_shell_runs(void **state) {
    (void)state;
    enter_project("untouched");
    write_file("a.c", VALUE_SOURCE);
    const char *common =
        "-DVALUE=77 -flto -MD -MF a.d -Wp,-MMD,b.d -save-temps -gsplit-dwarf -g0 -Werror -Wall "
        "-fstack-usage "
        "--coverage -Wl,-Map=a.map -fsave-optimization-record -DA=$(touch${IFS}made) -DB=`>made`";
    const char *own[][2] = {{"gcc", "-fdump-tree-all -Wa,-adhln=a.lst"},
                            {"clang-22", "-MJ a.json -ftime-trace"}};
    for (size_t i = 0; i < COUNT_OF(own); i++) {
        write_database("a.c", format("%s %s", common, own[i][1]));
        const char *before = run(SNAPSHOT);
        assert_contains(run("strata show . value --compiler %s", own[i][0]),
                        "shipped code may differ");
        assert_contains(run("for view in asm il ir ir-opt remarks machine; do strata show . value "
                            "--compiler %s --view $view; done",
                            own[i][0]),
                        "eax, 77");
        assert_string_equal(run(SNAPSHOT), before);
    }
    assert_contains(attempt("strata list . --compiler clang-22").err, "link-time optimisation");
}

static void a_precompiled_header_gives_way_to_its_text(void **state) {
    (void)state;
    const char *ways[][3] = {
        {"gcc", "all.h.gch", "-Winvalid-pch -include all.h"},
        {"clang-22", "all.h.pch", "-include all.h"},
        {"clang-22", "all.h.pch", "-include-pch all.h.pch"},
        {"clang-22", "all.h.pch",
         "-Xclang -include-pch -Xclang all.h.pch -Xclang -include -Xclang all.h"},
    };
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        enter_project(format("precompiled%zu", i));
        write_file("a.c", VALUE_SOURCE);
        run("echo '#define VALUE 111' > all.h && %s -O2 -g all.h -o %s && echo '#define VALUE 222' "
            "> all.h",
            ways[i][0], ways[i][1]);
        write_database("a.c", ways[i][2]);
        assert_contains(
            run("strata show . value --compiler %s %s", ways[i][0], i ? "--cpu avx2" : ""),
            "eax, 222");
    }
}

static void another_compiler_goes_without_the_flags_that_it_rejects(void **state) {
    (void)state;
    enter_project("borrowed");
    write_file("a.c", VALUE_SOURCE);
    write_database("a.c", "-DVALUE=55 -fconserve-stack");
    for (int i = 0; i < 2; i++) {
        const char *shown = run("strata show . value --compiler clang++-22");
        assert_contains(shown, "without -fconserve-stack");
        assert_matches(shown, "^value:");
    }
    assert_int_equal(attempt("strata show . value --compiler clang-22 -- -fipa-pta").status, 2);
}

static void the_options_outrank_the_projects_flags(void **state) {
    (void)state;
    enter_project("outranked");
    run("cp " KERNELS " .");
    write_database("kernels.c", "-O3 -march=x86-64-v3 -mavx2");
    assert_contains(run("strata show . accumulate"), "ymm");
    assert_lacks(run("strata show . accumulate --cpu sse2"), "ymm");
    assert_lacks(run("strata show . accumulate --opt 1"), "ymm");
    assert_lacks(run("strata show . accumulate --flag=-fno-tree-vectorize"), "ymm");
    assert_matches(run("strata show . accumulate --cpu armv8a"), "add +v[0-9]+\\.4s");
}

static void a_bad_database_is_refused_with_the_cause(void **state) {
    (void)state;
    enter_project("bad");
    const char *cases[][2] = {
        {"[\n{\"file\": \"a.c\",\n\"command\" \"gcc\"}]", "compile_commands.json:3:"},
        {"{}", "is not a JSON array"},
        {"[]", "lists no C or C++ file"},
        {"[{\"command\": \"gcc\"}]", "entry 1: has no \"file\""},
        {"[{\"file\": \"a.c\"}]", "entry 1: has no \"command\""},
        {"[{\"file\": \"a.c\", \"arguments\": [1]}]", "not a string"},
        {"[{\"file\": \"a.c\", \"command\": \"gcc 'a\"}]", "is not closed"},
        {"[{\"file\": \"a.c\", \"command\": \"gcc @gone.rsp\"}]", "gone.rsp: No such file"},
        {"[{\"file\": \"a.c\", \"command\": \"gcc @loop.rsp\"}]", "at most 64 response files"},
        {"[{\"file\": \"a.c\", \"command\": \"gcc\", \"directory\": \"gone\"}]", "no such folder"},
        {"[{\"file\": \"a.c\", \"command\": \"clang++-7 a.c\"}]", "install the package clang-7"},
        {"[{\"file\": \"a.c\", \"command\": \"/x/mips-linux-gnu-g++-9 a.c\"}]",
         "package g++-9-mips-linux-gnu"},
    };
    assert_contains(attempt("strata list .").err, "no compile_commands.json");
    write_file("loop.rsp", "@loop.rsp");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_file("compile_commands.json", cases[i][0]);
        Outcome outcome = attempt("strata list .");
        assert_int_equal(outcome.status, 2);
        assert_contains(outcome.err, cases[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(commands_are_read_in_every_form),
        cmocka_unit_test(a_file_listed_twice_is_shown_each_way_that_differs),
        cmocka_unit_test(nothing_in_the_project_is_written_and_no_shell_runs),
        cmocka_unit_test(a_precompiled_header_gives_way_to_its_text),
        cmocka_unit_test(another_compiler_goes_without_the_flags_that_it_rejects),
        cmocka_unit_test(the_options_outrank_the_projects_flags),
        cmocka_unit_test(a_bad_database_is_refused_with_the_cause),
    };
    return RUN_TESTS(tests);
}
