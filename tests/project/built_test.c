/* What a project's own objects are used for. Whether they are fresh is freshness_test's concern. */
#include "project/sample_project.h"

#include <strata/inspect.h>
#include <unistd.h>

#define SOURCES "a.c b.c c.c"

static void start(const char *name, const char *flags) {
    enter_project(name);
    write_file("shared.h", "int parse(int);\n"
                           "static inline int mix(int x) {\n    return x * x + 8642;\n}\n"
                           "#define MAKE(name) int made_##name(void) { return 97531; }\n");
    write_file("a.c", "#include \"shared.h\"\n"
                      "static int __attribute__((noinline)) init(int x) { return x * 11; }\n"
                      "int alpha(int x) { return parse(x) ? init(x) : 0; }\n");
    write_file("b.c", "#include \"shared.h\"\nint beta(int x) { return mix(x) ^ 1; }\n"
                      "int beta_too(int) __attribute__((alias(\"beta\")));\nMAKE(thing)\n");
    write_file("c.c", "#include \"shared.h\"\n"
                      "static int __attribute__((noinline)) init(int x) { return x * 22; }\n"
                      "int parse(int x) { return mix(init(x)); }\n"
                      "int alpha(int), beta(int);\n"
                      "int main(int n, char **v) { return alpha(n) + beta(n) + !v; }\n");
    build_project("./logged", SOURCES, flags);
    take_compiled();
}

static void objects_give_the_answers_that_a_compile_would(void **state) {
    (void)state;
    start("same", "-O2 -g -MD");
    static const char *const commands[] = {
        "list . --json",
        "show . alpha --view machine --style plain",
        "show . mix --view machine --style plain",
        "show . b.c:2 --view machine --style plain",
        "show . c.c:init --view machine | grep -v '^note: read from\\|^$'",
        "show . beta_too --view machine | grep -v '^note: read from\\|^$'",
    };
    const char *answers[COUNT_OF(commands)];
    for (size_t i = 0; i < COUNT_OF(commands); i++) answers[i] = run("strata %s", commands[i]);
    /* Only the two hosts of `mix` were compiled, to keep the plain style's order. */
    assert_string_equal(take_compiled(), "b.c c.c ");
    assert_contains(run("strata show . alpha --view machine"), "read from a.o");
    run("rm *.o");
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        assert_string_equal(run("strata %s", commands[i]), answers[i]);
}

static void cxx_is_listed_alike_from_an_object(void **state) {
    (void)state;
    enter_project("cxx");
    write_file("local.cc", "void use(int);\nstatic inline int twice(int x) { return 2 * x; }\n"
                           "namespace { struct Local {\n"
                           "    __attribute__((noinline)) Local(int x) { use(twice(x)); }\n"
                           "    __attribute__((noinline)) ~Local() { use(0); }\n}; }\n"
                           "void make(int x) { Local local(x); }\n");
    run("cp " SHAPES " shapes.cc");
    static const char *const compilers[] = {"g++", "clang++"};
    for (size_t i = 0; i < COUNT_OF(compilers); i++) {
        build_project(compilers[i], "local.cc shapes.cc", "-O2 -g -MD");
        assert_string_equal(run("strata list . --json --built"),
                            run("strata list . --json --no-built"));
    }
}

static void only_the_unit_that_has_the_function_is_compiled(void **state) {
    (void)state;
    start("search", "-O2 -g -MD");
    Outcome mistyped = attempt("strata show . alhpa");
    assert_int_equal(mistyped.status, 1);
    assert_contains(mistyped.err, "alpha");
    assert_contains(attempt("strata show . init").err, "c.c:2");
    assert_int_equal(attempt("strata show . nowhere.c:3").status, 1);
    assert_int_equal(attempt("strata show . alhpa --view ir").status, 1);
    assert_string_equal(take_compiled(), "");
    const char *shown = run("strata show . made_thing");
    assert_contains(shown, "eax, 97531");
    assert_lacks(shown, "note");
    assert_string_equal(take_compiled(), "b.c ");
}

static void other_flags_and_thin_debug_information_take_a_compile(void **state) {
    (void)state;
    start("other", "-O2 -g -MD");
    assert_lacks(run("strata show . alpha --view machine --opt 1"), "read from");
    assert_lacks(run("strata show . alpha --view machine -- -DX"), "read from");
    assert_lacks(run("strata show . alpha --view machine --no-built"), "read from");
    static const char *const thin[] = {"", "-g1", "-g -ffile-prefix-map=/=/elsewhere/"};
    for (size_t i = 0; i < COUNT_OF(thin); i++) {
        run("rm *.o");
        build_project("./logged", SOURCES, format("-O2 -MD %s", thin[i]));
        assert_lacks(run("strata show . alpha --view machine"), "read from");
        assert_matches(run("strata list ."), "^mix +inlined into");
        assert_contains(run("strata show . alpha --built"), "read from a.o");
    }
}

static void symbols_are_enough_for_a_mistyped_name(void **state) {
    (void)state;
    enter_project("symbols");
    write_file("a.c", "#define MAKE(name) int made_##name(void) { return 97531; }\nMAKE(thing)\n");
    write_file("b.c", "int beta(void) { return 2; }\n");
    trace_project("a.c b.c", "-O2");
    Outcome mistyped = attempt("strata show . bta");
    assert_contains(mistyped.err, "beta");
    assert_contains(mistyped.err, "2 objects have no debug information");
    assert_string_equal(take_compiled(), "");
    assert_matches(run("strata show . made_thing --view machine"), "^made_thing: +a.c:2");
    assert_string_equal(take_compiled(), "a.c ");
}

static void built_shows_diffs_and_checks_with_no_compile(void **state) {
    (void)state;
    start("built", "-O2 -g -MD");
    run("mkdir other && cp *.[ch] logged other && sed -i s/11/13/ other/a.c");
    assert_int_equal(chdir("other"), 0);
    build_project("./logged", SOURCES, "-O2 -g -MD");
    assert_int_equal(chdir(".."), 0);
    write_file("rules", "beta: no-calls\nalpha: no-calls\n");
    const char *before = run("ls -lR --full-time");

    const char *shown = run("strata show . beta --built");
    assert_contains(shown, "note: read from b.o\n");
    assert_contains(shown, "8642");
    assert_contains(run("strata show . mix --built"), "inlined into beta, parse");
    Outcome plain = attempt("strata show . beta --built --style plain");
    assert_contains(plain.err, "read from b.o");
    assert_lacks(plain.out, "read from");

    Outcome changes = attempt("strata diff . other --built --json");
    assert_int_equal(changes.status, 1);
    assert_contains(changes.out, "\"init\"");
    assert_lacks(changes.out, "\"beta\"");
    assert_contains(attempt("strata diff . other a.c:init --built").out, "read from other/a.o");

    Outcome checked = attempt("strata check . rules --built");
    assert_int_equal(checked.status, 1);
    assert_contains(checked.out, "1 of 2 rules failed");
    assert_string_equal(checked.err, "strata: note: read from a.o and 2 more\n");
    assert_string_equal(take_compiled(), "");
    assert_string_equal(run("ls -lR --full-time"), before);

    assert_int_equal(attempt("strata diff . --built --vs").status, 0);
    assert_int_equal(attempt("strata diff . beta --built --vs --opt 0").status, 1);
}

static void built_refuses_what_it_cannot_show(void **state) {
    (void)state;
    start("refusals", "-O2 -g -MD");
    assert_contains(attempt("strata show . beta --built --opt 3").err, "can't go with --opt");
    assert_contains(attempt("strata show . beta --built --view ir").err,
                    "only the asm and machine");
    assert_contains(attempt("strata show b.c beta --built").err, "a lone source has no build");
    assert_contains(attempt("strata show . beta --built --no-built").err, "not both");
    assert_contains(run("strata show b.o beta --built"), "8642");

    run("rm a.o");
    assert_contains(attempt("strata show . alpha --built").err, "a.o: has not been built");
    Outcome listed = attempt("strata list . --built");
    assert_int_equal(listed.status, 0);
    assert_contains(listed.err, "a.o: has not been built");

    run("echo >> b.c");
    write_file("rules", "parse: instructions <= 99\n");
    static const char *const commands[] = {"show . beta", "show . made_thing", "show . b.c:2",
                                           "list .",      "diff . .",          "check . rules"};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        Outcome outcome = attempt("strata %s --built", commands[i]);
        assert_int_equal(outcome.status, 2);
        assert_contains(outcome.err, "b.o: is out of date, since b.c has changed");
    }
    assert_contains(run("strata show . parse --built"), "read from c.o");
    assert_string_equal(take_compiled(), "");
}

/* The wrapper compiles otherwise in the build than it does for us. */
static void code_that_differs_from_the_object_is_noted(void **state) {
    (void)state;
    static const char *const compilers[] = {"gcc", "clang"};
    for (size_t i = 0; i < COUNT_OF(compilers); i++) {
        enter_project(format("net-%s", compilers[i]));
        write_file("cc", format("#!/bin/sh\ncase \"$*\" in *'-o a.o'*) set -- \"$@\" -DBUILT;; "
                                "esac\nexec %s \"$@\"\n",
                                compilers[i]));
        write_file("a.c", "#ifdef BUILT\n#define K 2.5\n#define MORE + next(x)\n#else\n"
                          "#define K 3.5\n#define MORE\n#endif\nint next(int);\n"
                          "int longer(int x) { return x MORE; }\n"
                          "double scaled(double x) { return x * K; }\n"
                          "int same(int x) { switch (x) { case 0: return next(1); case 1: return 9;"
                          " case 2: return next(7) + 1; case 3: return next(x) * 3;"
                          " case 4: return next(2) ^ 5; } return 0; }\n"
                          "int fenced(int x) { __asm__ volatile(\"nop; nop\"); return x; }\n");
        run("chmod +x cc");
        build_project("./cc", "a.c", "-O2 -g -MD");
        assert_matches(run("strata show . longer"),
                       "not the code that was built: longer has [0-9]+ instructions in a.o");
        assert_contains(run("strata show . scaled"), "scaled differs in a.o");
        assert_contains(attempt("strata show . longer --style plain").err, "not the code");
        write_file("rules", "longer: no-calls\n");
        assert_contains(attempt("strata check . rules").err, "not the code that was built");
        assert_contains(attempt("strata diff . --vs --opt 1").err, "not the code that was built");
        assert_lacks(run("strata show . same; strata show . fenced"), "was built");
        assert_lacks(run("strata show . longer --opt 1"), "note");
        run("echo '/* edited */' >> a.c");
        assert_lacks(run("strata show . longer"), "note");
    }
}

static void a_lone_source_names_the_project_that_lists_it(void **state) {
    (void)state;
    enter_project("lone");
    run("mkdir 'my src' build");
    write_file("my src/a b.c", "int f(void) { return K; }\n");
    write_file("my src/other.c", "int f(void) { return 1; }\n");
    write_file("build/compile_commands.json",
               "[{\"directory\": \"..\", \"file\": \"my src/a b.c\", \"arguments\": "
               "[\"gcc\", \"-DK=4242\", \"-c\", \"my src/a b.c\"]}]");
    assert_contains(attempt("strata show 'my src/a b.c' f").err, "build/compile_commands.json");
    assert_contains(attempt("strata list 'my src/a b.c' -- -DK=1").err, "compile_commands.json");
    assert_contains(run("eval $(strata show 'my src/a b.c' f -- -DK=1 | cut -s -d '`' -f 2)"),
                    "4242");
    assert_contains(run("strata why 'my src/a b.c' f -- -DK=1"), "`strata why build 'a b.c:f'`");
    assert_lacks(run("strata diff 'my src/a b.c' f --flag=-DK=1 --vs --flag=-DK=1 2>&1"),
                 "strata show");
    assert_lacks(run("strata show 'my src/other.c' f 2>&1"), "compile_commands");
}

static void note_progress(void *context, const char *activity, uint64_t done, uint64_t total) {
    (void)done, (void)total;
    if (strstr(activity, "--built")) *(bool *)context = true;
}

static void the_library_notices_a_rebuilt_object(void **state) {
    (void)state;
    enter_project("library");
    write_file("slow", "#!/bin/sh\ncase \"$*\" in *-S*) sleep 0.4;; esac\nexec gcc \"$@\"\n");
    write_file("a.c", "int f(void) { return 1; }\n");
    run("chmod +x slow");
    build_project("./slow", "a.c", "-O2 -g");
    strata_input *input = strata_input_create(".", NULL, NULL, NULL);
    strata_view_options options = {sizeof options, .built = true};
    strata_listing *listing = strata_input_view(input, "f", &options, NULL, NULL);
    assert_non_null(listing);
    strata_listing_destroy(listing);

    bool is_mentioned = false;
    strata_task task = {sizeof task, .progress = note_progress, .context = &is_mentioned};
    strata_listing_destroy(strata_input_view(input, "f", NULL, &task, NULL));
    assert_true(is_mentioned);

    assert_false(strata_input_changed(input));
    run("gcc -O0 -g -c a.c");
    assert_true(strata_input_changed(input));
    strata_error error = {0};
    assert_null(strata_input_view(input, "f", &options, NULL, &error));
    assert_contains(error.message, "compiled with -O0, and its command has -O2");
    strata_error_clear(&error);
    strata_input_destroy(input);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(objects_give_the_answers_that_a_compile_would),
        cmocka_unit_test(cxx_is_listed_alike_from_an_object),
        cmocka_unit_test(only_the_unit_that_has_the_function_is_compiled),
        cmocka_unit_test(other_flags_and_thin_debug_information_take_a_compile),
        cmocka_unit_test(symbols_are_enough_for_a_mistyped_name),
        cmocka_unit_test(built_shows_diffs_and_checks_with_no_compile),
        cmocka_unit_test(built_refuses_what_it_cannot_show),
        cmocka_unit_test(code_that_differs_from_the_object_is_noted),
        cmocka_unit_test(a_lone_source_names_the_project_that_lists_it),
        cmocka_unit_test(the_library_notices_a_rebuilt_object),
    };
    return RUN_TESTS(tests);
}
