/* Commands as builds record them. A real shell runs each, and its object says what the code is. */
#include "project/sample_project.h"

/* It compiles whatever the flags are, so that a lost one gives a wrong number, and no error. */
static void start(const char *name) {
    enter_project(name);
    run("mkdir inc sub bin && echo '#define K 4242' > inc/k.h && ln -s $(command -v gcc) "
        "bin/own-cc");
    write_file("a.c", "#if __has_include(<k.h>)\n#include <k.h>\n#endif\n"
                      "#ifndef K\n#define K 1\n#endif\nint f(void) { return K; }\n");
    write_file("launch", "#!/bin/sh\nexec \"$@\"\n");
    run("chmod +x launch");
}

static void assert_followed(const char *command) {
    write_file("command", command);
    run("sh command");
    assert_contains(run("objdump -d $(find . -name '*.o' -o -name '*.obj')"), "$0x1092");
    run("find . -name '*.o' -delete -o -name '*.obj' -delete");
    write_command("a.c", command);
    const char *before = run(SNAPSHOT);
    assert_contains(run("strata show . f"), "eax, 4242");
    assert_string_equal(run(SNAPSHOT), before);
}

static void variables_folders_and_redirections_are_followed(void **state) {
    (void)state;
    start("scripts");
    const char *commands[] = {
        "CPATH=inc gcc -c a.c",
        "CPATH=none env -u CPATH C_INCLUDE_PATH=inc gcc -c a.c",
        "exec env - PATH=bin:/usr/bin CPATH=inc own-cc -c a.c",
        "cmake -E env --unset=X CPATH=../inc cmake -E chdir sub gcc -c ../a.c",
        "cd sub && gcc -I../inc -c ../a.c >log 2>&1",
        "set -e; echo gcc -c a.c; (cd inc); export CPATH=inc; gcc -c a.c 2> log; touch done",
        "gcc -MM a.c > a.d && if gcc -Iinc -c a.c -o t.o; then mv t.o a.o; fi",
        "/bin/sh -ec '(cd sub;gcc -I../inc -c ../a.c)' | cat",
        "gcc -Iinc -xc -c - -o a.o < a.c",
    };
    for (size_t i = 0; i < COUNT_OF(commands); i++) assert_followed(commands[i]);
    assert_followed("cp a.c data.c; cp a.c sub; cc -c data.c; (cd sub; cc -c a.c); "
                    "./logged -Iinc -c a.c; cc -r a.o");
    assert_followed("depbase=`echo a.o | sed 's|[.]o$||'`; "
                    "gcc -Iinc -MD -MF $depbase.Tpo -c `test -f 'a.c' || echo './'`a.c");

    write_file(
        "compile_commands.json",
        "[{\"directory\": \".\", \"file\": \"a.c\", \"arguments\": [\"cd\", \"sub\", \"&&\", "
        "\"gcc\", \"-I../inc\", \"-c\", \"../a.c\", \">\", \"a.txt\", \"2>&1\"]}]");
    assert_contains(run("strata show . f"), "eax, 4242");
}

static void any_launcher_gives_way_to_a_known_compiler(void **state) {
    (void)state;
    start("launchers");
    assert_followed("nice -n 5 timeout 60 env CPATH=inc x86_64-linux-gnu-gcc-12 -c a.c");
    assert_lacks(run("strata show . f"), "launcher");
    assert_followed(
        "cmake -E __run_co_compile '--cpplint=true;-x' --source=a.c -- cc -Iinc -c a.c");
    assert_followed("./launch clang-22 -Iinc -c a.c");
    assert_contains(run("strata show . f"), "without the launcher ./launch");
    assert_followed("./logged -x c++ -Iinc -c a.c");
    assert_string_equal(take_compiled(), "a.c ");
}

static void long_spellings_count(void **state) {
    (void)state;
    start("spellings");
    const char *flags[] = {
        "--include inc/k.h",       "--include=inc/k.h",     "-includeinc/k.h",
        "--imacros inc/k.h",       "--define-macro K=4242", "--include-directory-after=inc",
        "--include-directory inc",
    };
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        assert_followed(format("%s %s --compile a.c --output a.o --write-dependencies --optimize=2",
                               i % 2 ? "clang-22" : "gcc", flags[i]));
}

static void the_front_end_and_cl_have_their_own_flags(void **state) {
    (void)state;
    start("syntaxes");
    assert_followed(run("clang-22 -### -O2 -g -Iinc -MD -c a.c 2>&1 | grep -e -cc1"));
    assert_contains(run("strata show . f --view ir-opt --opt 3"), "ret i32 4242");
    assert_contains(run("strata show . f --view il"), "IntegerLiteral");
    assert_contains(run("strata show . f --view machine"), "b8 92 10 00 00");
    assert_contains(attempt("strata show . f --compiler gcc").err, "those of clang -cc1");

    assert_followed("clang-22 --driver-mode=cl /nologo -MD /O2 /I inc /Z7 /c /Fosub/ -- a.c");
    assert_followed("clang-cl-22 /DK#4242 -FAs /showIncludes /W4 /WX -TC /c $PWD/a.c");
    assert_followed("clang-cl-22 /FIinc/k.h /clang:-MD /clang:-MFa.d /c a.c /link /DEBUG");
    assert_contains(run("strata show . f --view ir"), "ret i32 4242");
    assert_matches(run("strata show . f --view machine"), "mov +eax, 4242");
}

static void what_takes_a_shell_is_refused_with_the_cause(void **state) {
    (void)state;
    start("refused");
    const char *cases[][2] = {
        {"gcc $(touch made; echo -Iinc) -c a.c", "because of $(touch made; echo -Iinc)"},
        {"gcc -I \"$HOME/inc\" -c a.c", "because of $HOME/inc"},
        {"CPATH=`pwd`/inc gcc -c a.c", "because of CPATH=`pwd`/inc"},
        {"cd ~/src && gcc -c a.c", "because of ~/src"},
        {"source settings; gcc -c a.c", "because of source"},
        {"sed s/1/2/ a.c | gcc -xc -c -", "the pipe"},
        {"zig cc -c a.c", "a.c: its compiler is one that only zig can run"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_command("a.c", cases[i][0]);
        Outcome outcome = attempt("strata show . f");
        assert_int_equal(outcome.status, 2);
        assert_contains(outcome.err, cases[i][1]);
    }
    assert_lacks(run("ls"), "made");

    write_file("compile_commands.json",
               "[{\"directory\": \".\", \"file\": \"b.c\", \"command\": \"$CC -c b.c\"},"
               " {\"directory\": \".\", \"file\": \"a.c\", \"command\": \"cc -c a.c\"}]");
    Outcome listed = attempt("touch b.c; strata list .");
    assert_matches(listed.out, "^f ");
    assert_contains(listed.err, "b.c: its command can't be run without a shell");
}

/* The format asks only for spaces, quotes and backslashes to be quoted. */
static void an_operator_in_a_macro_or_a_path_is_text(void **state) {
    (void)state;
    start("text");
    run("cp -r inc 'R&D(1)'");
    const char *flags[] = {"-DK=(2>1&&3)*4242;", "-D K=8484>>1", "-I R&D(1)"};
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        write_command("a.c", format("gcc %s -c a.c", flags[i]));
        assert_contains(run("strata show . f"), "eax, 4242");
    }
}

static void ninjas_own_database_lists_every_step(void **state) {
    (void)state;
    start("ninja");
    write_file("build.ninja", "rule cc\n  command = : && gcc -Iinc -c $in -o $out && :\n"
                              "rule copy\n  command = cmake -E copy $in $out\n"
                              "rule link\n  command = gcc -shared $in -o $out\n"
                              "build a.o: cc a.c\nbuild b.c: copy a.c\nbuild a.so: link a.o\n"
                              "build all: phony a.c\n");
    run("ninja -t compdb > compile_commands.json");
    assert_string_equal(attempt("strata list .").err, "");
    assert_contains(run("strata show . f"), "eax, 4242");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(variables_folders_and_redirections_are_followed),
        cmocka_unit_test(any_launcher_gives_way_to_a_known_compiler),
        cmocka_unit_test(long_spellings_count),
        cmocka_unit_test(the_front_end_and_cl_have_their_own_flags),
        cmocka_unit_test(what_takes_a_shell_is_refused_with_the_cause),
        cmocka_unit_test(an_operator_in_a_macro_or_a_path_is_text),
        cmocka_unit_test(ninjas_own_database_lists_every_step),
    };
    return RUN_TESTS(tests);
}
