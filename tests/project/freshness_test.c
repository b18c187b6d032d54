/* Whether objects and programs are up to date, under real build systems. */
#include "project/sample_project.h"

#include "inputs/project/built/ninja_hash.h"

#define SHOW "strata show %s scale --built"

static void assert_fresh(const char *project) {
    assert_contains(run(SHOW, project), "note: read from ");
}

static void assert_stale(const char *project, const char *cause) {
    Outcome outcome = attempt(SHOW, project);
    assert_contains(outcome.err, cause);
    assert_contains(outcome.err, "is out of date");
    assert_int_equal(outcome.status, 2);
}

/* config.h has only a macro, so it is in no debug information. */
static void start(const char *name) {
    enter_project(name);
    run("mkdir first second");
    write_file("second/config.h", "#define FACTOR 4242\n");
    write_file("scale.c", "#include <config.h>\n#ifndef MORE\n#define MORE 0\n#endif\n"
                          "__attribute__((noinline)) int scale(int x) {\n"
                          "    return x * FACTOR + MORE;\n}\n");
    write_file("main.c", "int scale(int);\nint main(int n, char **v) { return scale(n) + !v; }\n");
    write_file("CMakeLists.txt",
               "cmake_minimum_required(VERSION 3.20)\nproject(p C)\n"
               "set(CMAKE_EXPORT_COMPILE_COMMANDS ON)\n"
               "include_directories(first second)\n"
               "add_compile_definitions(\"TEXT=\\\"a \\$ b\\\"\")\n"
               "add_library(scale STATIC scale.c)\nadd_executable(program main.c)\n"
               "target_link_libraries(program scale)\n");
    write_file(
        "meson.build",
        "project('p', 'c')\ninc = [include_directories('first'), include_directories('second')]\n"
        "lib = static_library('scale', 'scale.c', include_directories: inc)\n"
        "executable('program', 'main.c', link_with: lib)\n");
    write_file("Makefile", "CFLAGS = -O2 -g\nCPPFLAGS = -Ifirst -Isecond\n"
                           "program: main.o scale.o\n\t$(CC) $(CFLAGS) -o $@ $^\n");
}

static void edits_are_seen(const char *project, const char *rebuild) {
    assert_fresh(project);
    assert_contains(run("strata show %s scale --view machine", project), "read from");
    write_file("second/config.h", "#define FACTOR 5353\n");
    assert_stale(project, "second/config.h has changed");
    const char *compiled = run("strata show %s scale --view machine", project);
    assert_contains(compiled, "5353");
    assert_lacks(compiled, "read from");
    run("%s", rebuild);
    assert_contains(run(SHOW, project), "5353");

    write_file("first/config.h", "#define FACTOR 1\n");
    assert_stale(project, "first/config.h");
    run("rm first/config.h");
    assert_fresh(project);

    write_file("old.h", "#define FACTOR 6464\n");
    run("touch -d 2001-01-01 old.h && mv old.h second/config.h");
    assert_stale(project, "second/config.h may have been replaced");
    run("rm second/config.h");
}

static void cmake_with_ninja(void **state) {
    (void)state;
    start("ninja");
    run("cmake -B 'my build' -G Ninja -DCMAKE_C_FLAGS='-O2 -g' -DCMAKE_C_COMPILER_LAUNCHER=env && "
        "ninja -C 'my build' && ln -s 'my build' out");
    assert_fresh("out");
    run("cmake -B 'my build' -DCMAKE_C_FLAGS='-O2 -g -DMORE=1'");
    assert_stale("out", "ninja made it with another command");
    run("ninja -C 'my build'");
    assert_fresh("out");

    run("cp out/compile_commands.json saved && sed -i s/MORE=1/MORE=2/ out/compile_commands.json");
    assert_stale("out", "differ on it, first at -DMORE=2");
    run("cp saved out/compile_commands.json && touch out/CMakeFiles/scale.dir/scale.c.o");
    assert_stale("out", "it is not the file that ninja last made");
    run("rm out/.ninja_log");
    assert_stale("out", "no record");
    run("ninja -C 'my build'");
    edits_are_seen("out", "ninja -C 'my build'");
    assert_stale("out", "second/config.h is gone");
}

/* The hash agrees only if every variable, escape and quote is read just as ninja reads it. */
static void a_manifest_written_by_hand(void **state) {
    (void)state;
    start("manifest");
    write_file("build.ninja",
               "builddir = logs\nlevel = 1\ninclude rules.ninja\nsubninja sub.ninja\n");
    write_file("rules.ninja",
               "flags = -g $\n    -Ifirst -Isecond\n# A comment that ends in $\n"
               "rule cc\n  command = gcc -O${level} $flags -MD -MF $out.d -c $in -o $out\n"
               "  depfile = $out.d\n  deps = gcc\n"
               "  rspfile = $out.rsp\n  rspfile_content = $in_newline\n");
    write_file("sub.ninja",
               "level = 2\nbuild ready: phony\n"
               "build ./a$ b/../it's$:$ here.o | extra: cc scale.c | Makefile || ready\n"
               "  flags = $flags '-DPRICE=$$5'\n");
    run("ninja -t compdb cc > compile_commands.json && ninja");
    assert_fresh(".");
    run("touch Makefile");
    assert_stale(".", "Makefile has changed");
    run("ninja && sed -i 's/rspfile_content = /&x/' rules.ninja");
    assert_stale(".", "ninja made it with another command");
}

static void a_header_that_was_only_asked_about_counts(void **state) {
    (void)state;
    start("probed");
    write_file("second/config.h", "#if __has_include(<local/more.h>)\n#define MORE 1\n#endif\n"
                                  "#define FACTOR 4242\n");
    run("mkdir first/local && sleep 0.02");
    build_project("gcc", "scale.c", "-O2 -g -MD -Ifirst -Isecond");
    assert_fresh(".");
    run("touch first/local/more.h");
    assert_stale(".", "first/local/more.h is new");
}

/* CMake's database has the `$` of the macro twice, as its Makefile does. */
static void a_dollar_from_cmake_is_one_dollar(void **state) {
    (void)state;
    start("dollar");
    run("echo 'const char *text(void) { return TEXT; }' >> scale.c && cmake -B out");
    assert_contains(run("strata show out text"), "\"a $ b\"");
}

/* The .cmd file is laid out as Linux's scripts/basic/fixdep.c writes it. */
static void kbuild(void **state) {
    (void)state;
    start("kbuild");
    const char *command = "gcc -Wp,-MMD,.scale.o.d -O2 -Isecond -DMORE=1 -c -o scale.o scale.c";
    write_file("record", format("savedcmd_scale.o := %s ; ./objtool scale.o\n\n"
                                "source_scale.o := scale.c\n\ndeps_scale.o := \\\n"
                                "    $(wildcard config/SET) \\\n  second/config.h \\\n"
                                "    $(wildcard config/UNSET) \\\n\n"
                                "scale.o: $(deps_scale.o)\n\n$(deps_scale.o):\n",
                                command));
    run("mkdir config && touch config/SET && sleep 0.02");
    const char *make = format("sleep 0.02; %s && rm .scale.o.d && cp record .scale.o.cmd", command);
    run("%s", make);
    write_command("scale.c", command);
    assert_fresh(".");
    run("touch config/UNSET");
    assert_stale(".", "config/UNSET has changed");
    run("%s && touch second/config.h", make);
    assert_stale(".", "second/config.h has changed");
    run("%s && sed -i s/MORE=1/MORE=2/ .scale.o.cmd", make);
    assert_stale(".", "differ on it, first at -DMORE=1");
    run("cp record .scale.o.cmd && sleep 0.02 && %s", command);
    assert_stale(".", "newer than the .cmd file");
}

static void cmake_with_makefiles(void **state) {
    (void)state;
    start("makefiles");
    run("cmake -B out -DCMAKE_C_FLAGS='-O2 -g' && make -C out");
    run("cmake -B out");
    assert_fresh("out");
    run("cmake -B out -DCMAKE_C_FLAGS='-O2 -g -DMORE=1'");
    assert_stale("out", "flags.make has changed");
    run("make -C out && cp out/compile_commands.json saved");
    run("sed -i s/MORE=1/MORE=2/ out/compile_commands.json");
    assert_stale("out", "differ on it, first at -DMORE=2");
    run("cp saved out/compile_commands.json");
    edits_are_seen("out", "make -C out");
    assert_stale("out", "second/config.h is gone");
}

static void meson(void **state) {
    (void)state;
    start("meson");
    run("CC=gcc meson setup out --buildtype debugoptimized && ninja -C out");
    edits_are_seen("out", "ninja -C out");
}

static void make_under_bear(void **state) {
    (void)state;
    start("bear");
    run("bear -- make");
    assert_fresh(".");
    run("cp compile_commands.json saved && sed -i s/-Ifirst/-DMORE=1/ compile_commands.json");
    assert_stale(".", "its command has changed");
    run("cp saved compile_commands.json && make -B CFLAGS='-O3 -g'");
    assert_stale(".", "compiled with -O3, and its command has -O2");
    run("make -B CFLAGS='-O2 -g -funroll-loops'");
    assert_stale(".", "compiled with -funroll-loops, which its command lacks");
    run("make -B");
    edits_are_seen(".", "make -B");
}

static void a_database_alone_is_thin_evidence(void **state) {
    (void)state;
    start("thin");
    build_project("gcc", "scale.c", "-O2 -g -Isecond -fno-plt -fPIC -march=native -std=c2x");
    assert_contains(run("strata show . scale --view machine"), "read from");
    run("sed -i 's/-fno-plt/& -fwrapv/' compile_commands.json");
    assert_stale(".", "compiled without -fwrapv");
    run("sed -i 's/-fwrapv/-DMORE=1/' compile_commands.json");
    assert_stale(".", "older than the compile database");
    run("sed -i 's/\"gcc /\"clang /' compile_commands.json");
    assert_stale(".", "compiled by gcc");

    build_project("clang", "scale.c", "-O2 -g -Isecond");
    assert_contains(run(SHOW, "."), "nothing records the command");
    assert_lacks(run("strata show . scale --view machine"), "read from");

    build_project("gcc", "scale.c", "-O2 -g -Isecond");
    run("jq '. + map(.command += \" -DMORE\")' compile_commands.json > twice.json");
    run("gcc -O2 -g -Isecond -c scale.c");
    assert_stale("twice.json", "two commands that write it");
    run("gcc -O2 -g -c main.c -o scale.o");
    assert_stale(".", "compiled from main.c");
    write_file("scale.o", "not an object");
    assert_stale(".", "can't be read");
}

static void headers_are_found_without_a_list_of_them(void **state) {
    (void)state;
    start("macro");
    run("sed -i 's/#include <config.h>/#include CONFIG/' scale.c");
    build_project("gcc", "scale.c", "-O2 -g -Isecond -DCONFIG='<config.h>'");
    assert_stale(".", "a macro names one of its headers");
    build_project("gcc", "scale.c", "-O2 -g -Isecond -DCONFIG='<config.h>' -MMD");
    assert_fresh(".");

    /* A list from -MD leaves out what a precompiled header stood for. */
    write_file("all.h", "#include \"second/config.h\"\n");
    write_file("scale.c", "int scale(int x) { return x * FACTOR; }\n");
    run("gcc -O2 -g all.h");
    build_project("gcc", "scale.c", "-O2 -g -include all.h -MD");
    assert_fresh(".");
    run("touch second/config.h");
    assert_stale(".", "config.h has changed");
}

static void an_embedded_file_is_an_input(void **state) {
    (void)state;
    start("embed");
    write_file("factor.bin", "A");
    write_file("scale.c", "int scale(int x) {\n    return x *\n#embed \"factor.bin\"\n    ;\n}\n");
    build_project("clang-22", "scale.c", "-O2 -g -std=c23");
    assert_fresh(".");
    write_file("factor.bin", "B");
    assert_stale(".", "factor.bin has changed");

    write_file("scale.c", "__asm__(\".data; .incbin \\\"factor.bin\\\"; .text\");\n"
                          "int scale(int x) { return x; }\n");
    build_project("gcc", "scale.c", "-O2 -g -MD");
    assert_stale(".", "scale.c has the assembler read a file");
}

static void a_link_to_a_header_is_watched_too(void **state) {
    (void)state;
    start("link");
    write_file("other.h", "#define FACTOR 1\n");
    run("ln -s second/config.h config.h");
    build_project("gcc", "scale.c", "-O2 -g -I. -MD -flto=auto -ffat-lto-objects");
    assert_fresh(".");
    run("ln -sf other.h config.h");
    assert_stale(".", "config.h may have been replaced");
}

static void an_md5_outranks_the_time(void **state) {
    (void)state;
    start("md5");
    build_project("clang", "scale.c", "-O2 -g -gdwarf-5 -Isecond");
    run("touch scale.c");
    assert_fresh(".");
    /* As if it was edited while the compiler ran. */
    run("echo >> scale.c && sleep 0.02 && touch scale.o");
    assert_stale(".", "scale.c has changed");
}

static void lto_is_read_from_the_program(const char *project, const char *relink) {
    const char *shown = run(SHOW, project);
    assert_matches(shown, "read from (out/)?program");
    assert_contains(shown, "4242");
    assert_contains(run("strata list %s --built", project), "scale");
    assert_int_equal(attempt("strata diff %s %s --built", project, project).status, 0);
    assert_int_equal(attempt("strata show %s scael --built", project).status, 1);
    assert_lacks(run("strata show %s scale --view machine", project), "read from");
    /* Its code may have been inlined into any function of the program. */
    run("echo >> main.c");
    assert_stale(project, "main.c has changed");
    run("%s", relink);
    assert_stale(project, "has changed");
}

static void lto(void **state) {
    (void)state;
    start("lto-ninja");
    run("cmake -B out -G Ninja -DCMAKE_BUILD_TYPE=Release -DCMAKE_INTERPROCEDURAL_OPTIMIZATION=ON "
        "&& ninja -C out");
    lto_is_read_from_the_program("out", "ninja -C out CMakeFiles/program.dir/main.c.o");
    start("lto-makefiles");
    run("CC=clang-22 LDFLAGS=-fuse-ld=lld-22 cmake -B out -DCMAKE_C_FLAGS='-O2 -g -flto=thin' "
        "-DCMAKE_AR=$(command -v ar) && make -C out");
    lto_is_read_from_the_program("out", "make -C out main.o");
    start("lto-bear");
    run("cp /bin/true unrelated && bear -- make CFLAGS='-O2 -g -flto'");
    lto_is_read_from_the_program(".", "make CFLAGS='-O2 -g -flto' main.o");
}

static void a_command_that_links_is_read_from_its_program(void **state) {
    (void)state;
    start("linking");
    run("bear -- gcc -O2 -g -Isecond main.c scale.c -o program");
    assert_contains(run(SHOW, "."), "read from program");
    run("echo >> scale.c");
    assert_stale(".", "scale.c has changed");
}

/* These are from the logs of ninja 1.11 and 1.13, for a command of each length that matters. */
static void commands_are_hashed_as_ninja_does(void **state) {
    (void)state;
    static const struct {
        size_t size;
        uint64_t hashes[2];
    } cases[] = {
        {5, {0x963b9276e2fc0c47, 0x5f584930193fed91}},
        {8, {0x6f72e0df4cb6d6cc, 0xebda31f0a5e57017}},
        {16, {0x2e00939600acb5c7, 0x932e5e3440dec74b}},
        {17, {0xa5ffd7e9733380ef, 0xb12098250ca530ba}},
        {33, {0x70de4f21d614c88c, 0xb2f06b8450e9fd10}},
        {48, {0x701da955caa5eeb2, 0xe1410b9a534ccbde}},
        {49, {0xa594a1443174875f, 0x1ff7c878e365a68c}},
        {96, {0xf6c3eb718eb57e7b, 0x764557b0b9cd123d}},
        {100, {0x50ebe4f24ba7acd0, 0xf5f3463b5c8c3d41}},
        {143, {0x5f350754a78e8fab, 0x3b15509358a1b5b8}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Str command = str_of(format(": %0*d", (int)cases[i].size - 2, 0));
        assert_int_equal(ninja_hash(command, 5), cases[i].hashes[0]);
        assert_int_equal(ninja_hash(command, 7), cases[i].hashes[1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cmake_with_ninja),
        cmocka_unit_test(a_manifest_written_by_hand),
        cmocka_unit_test(cmake_with_makefiles),
        cmocka_unit_test(a_dollar_from_cmake_is_one_dollar),
        cmocka_unit_test(kbuild),
        cmocka_unit_test(a_header_that_was_only_asked_about_counts),
        cmocka_unit_test(meson),
        cmocka_unit_test(make_under_bear),
        cmocka_unit_test(a_database_alone_is_thin_evidence),
        cmocka_unit_test(headers_are_found_without_a_list_of_them),
        cmocka_unit_test(an_embedded_file_is_an_input),
        cmocka_unit_test(a_link_to_a_header_is_watched_too),
        cmocka_unit_test(an_md5_outranks_the_time),
        cmocka_unit_test(lto),
        cmocka_unit_test(a_command_that_links_is_read_from_its_program),
        cmocka_unit_test(commands_are_hashed_as_ninja_does),
    };
    return RUN_TESTS(tests);
}
