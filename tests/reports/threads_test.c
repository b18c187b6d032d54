/* Reports on inputs that are just large enough to be shared among threads. Each must be what one
 * thread makes. ThreadSanitizer runs this too. */
#include "profile/recordings.h"

#define FUNCTIONS 1200
#define ONE_CORE "taskset -c $(taskset -pc $$ | sed -E 's/.*: ([0-9]+).*/\\1/') "

static const char *on_any_cores(const char *arguments) {
    Outcome many = attempt("strata %s", arguments);
    assert_in_range(many.status, 0, 1);
    assert_string_equal(many.out, attempt(ONE_CORE "strata %s", arguments).out);
    return many.out;
}

static void many_functions(void **state) {
    (void)state;
    run("seq %d | sed 's/.*/template int add<Box<&>>(Box<&> *);/' > instances.h", FUNCTIONS);
    write_file("many.cc", "template <int N> struct Box { int value; };\n"
                          "template <class T> int add(T *box) { return box->value + STEP; }\n"
                          "#include \"instances.h\"\n");
    run("for step in 1 2; do clang++-22 -g -DSTEP=$step -fPIC -shared -nostdlib many.cc "
        "-o $step.so; done");
    assert_int_equal(count_occurrences(on_any_cores("list 1.so"), "many.cc:2"), FUNCTIONS);
    assert_contains(on_any_cores("diff 1.so 2.so"), format("%d changed", FUNCTIONS));
    assert_contains(on_any_cores("size 1.so 2.so --by inlined --json"), "\"total\"");
    run("nm 1.so | awk '/ W / { for (i = 0; i < 10; i++) print \"0x\" $1 }' > addresses");
    assert_int_equal(count_occurrences(on_any_cores("symbolize 1.so < addresses"), "many.cc:2"),
                     10 * FUNCTIONS);
    write_file("rules", "*: no-calls\n");
    assert_contains(on_any_cores("check 1.so rules"), "passed");
}

static void a_long_text(void **state) {
    (void)state;
    run("(echo 'f: ret'; seq 300000 | sed 's/^/# /') > long.s");
    assert_contains(on_any_cores("list long.s"), "1 instruction");
}

static void a_built_project_and_its_history(void **state) {
    (void)state;
    run("mkdir project && cd project && echo '#define STEP 1' > step.h && for n in {1..6}; do "
        "printf '#include \"step.h\"\\nint f%%d(int x) { return x + STEP; }' $n > $n.c; "
        "echo \"build $n.o: cc $n.c\"; done > edges && "
        "printf 'rule cc\\n command = gcc -O2 -g -MD -c $in -o $out\\ninclude edges\\n' "
        "> build.ninja && ninja -t compdb cc > compile_commands.json && git init -q && git add . "
        "&& git -c user.name=A -c user.email=a@example.org commit -qm a && "
        "sed -i s/1/2/ step.h && ninja");
    assert_int_equal(count_occurrences(on_any_cores("list project --built"), ".c:2"), 6);
    assert_contains(on_any_cores("size project --by function"), "f6");
    assert_contains(on_any_cores("diff project --rev HEAD"), "6 changed");
}

static void profiles(void **state) {
    (void)state;
    run("gcc -O2 -g $FIXTURES/profile/kernels.c -o kernels");
    record("perf.data", "-e cpu-clock:u -c 2000000 ./kernels");
    /* The C library's debug file, where it is installed, would take most of the time. */
    run("perf script -F pid,tid,period,event,ip,dso --show-mmap-events | "
        "sed 's,/usr/lib/,/gone/,' > profile.txt");
    assert_contains(on_any_cores("hot profile.txt"), "churn");
    assert_contains(on_any_cores("hot profile.txt profile.txt --json"), "churn");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(many_functions),
        cmocka_unit_test(a_long_text),
        cmocka_unit_test(a_built_project_and_its_history),
        cmocka_unit_test(profiles),
    };
    return RUN_PERF_TESTS(tests);
}
