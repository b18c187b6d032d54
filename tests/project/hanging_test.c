/* A compiler that never finishes. */
#include "project/sample_project.h"

/* It starts a child of its own, writes a temporary file, and says that it has. */
static void start(const char *name) {
    enter_project(name);
    write_file("a.c", "int f(void) { return 1; }\n");
    write_file("hangs", "#!/bin/sh\n[ \"$1\" = -v ] && exec gcc -v\n"
                        "sleep 600 &\nmktemp\necho $! > started\nwait\n");
    run("chmod +x hangs && mkdir temporary");
}

static void assert_nothing_is_left(void) {
    assert_string_equal(run("ls -A temporary"), "");
    assert_lacks(attempt("cut -d ' ' -f 3 /proc/$(cat started)/stat").out, "S");
}

static void it_is_stopped_at_the_limit(void **state) {
    (void)state;
    start("limit");
    Outcome outcome = attempt("TMPDIR=temporary strata show a.c f --compiler ./hangs --timeout 1");
    assert_int_equal(outcome.status, 2);
    assert_contains(outcome.err, "time limit of 1 s");
    assert_nothing_is_left();
}

static void an_interrupt_leaves_no_child_and_no_file(void **state) {
    (void)state;
    start("interrupt");
    Outcome outcome = attempt("set -m; TMPDIR=temporary strata list a.c --compiler ./hangs &\n"
                              "until [ -s started ]; do sleep 0.01; done; kill -INT $!; wait $!");
    assert_int_equal(outcome.status, 130);
    assert_nothing_is_left();
}

static void a_kill_takes_the_compiler_and_its_children_too(void **state) {
    (void)state;
    start("kill");
    attempt("TMPDIR=temporary strata list a.c --compiler ./hangs &\n"
            "until [ -s started ]; do sleep 0.01; done; kill -KILL $!; wait $!");
    run("timeout 60 sh -c 'while grep -qs \") [RS]\" /proc/$(cat started)/stat; do sleep 0.01; "
        "done'");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_is_stopped_at_the_limit),
        cmocka_unit_test(an_interrupt_leaves_no_child_and_no_file),
        cmocka_unit_test(a_kill_takes_the_compiler_and_its_children_too),
    };
    return RUN_TESTS(tests);
}
