/* What every program does when its standard output can't be written. */
#include "support/test.h"

#include <signal.h>

/* Each has something to say. */
static const char *const commands[] = {
    "strata --help",
    "strata --version",
    "strata show --help",
    "strata list mix.s",
    "strata show mix.s gain",
    "strata layout $FIXTURES/layout/shapes.c holes",
    "strata size mix.o",
    "strata open mix.s --no-browser",
    "strata symbolize mix.o 0",
    "strata symbolize mix.o <<<0",
    "strata trace mix.s",
    "strata index mix.o",
    "strata tokens mix.s",
    "strata ir print $FIXTURES/seeds/ir/generic.mlir",
    "strata ir diff --json $FIXTURES/seeds/ir/generic.mlir{,}",
    "strata ir passes $FIXTURES/seeds/passes/mlir.log",
    "strata hot --folded profile.txt",
    "strata why mix.s gain",
    "strata diff mix.s mix.s gain",
    "strata check mix.s - <<<'gain: no-calls'",
    "strata cache",
    "strata cpus",
};

static void prepare(void) {
    run("[ -e pipe ] || { mkfifo pipe && gcc -O2 -g -S $PROJECT/examples/mixer/mix.c && "
        "gcc -c mix.s; }");
    write_file("profile.txt",
               "7/7 PERF_RECORD_MMAP2 7/7: [0x1000(0x1000) @ 0 00:00 0 0]: r-xp //anon\n"
               "7/7 1000 cpu-clock: 1000 (//anon)\n");
}

/* `strata open` may have been left out. */
static bool is_built(const char *command) {
    return !strstr(command, " open ") || strstr(run("strata --help"), "  open ");
}

static void every_command_is_tried(void **state) {
    (void)state;
    const char *all = "";
    for (size_t i = 0; i < COUNT_OF(commands); i++) all = format("%s%s \n", all, commands[i]);
    Str name;
    for (Str names = str_of(run("strata --help | sed -nE 's/^  ([a-z]+( [a-z]+)?) .*/\\1/p'"));
         str_next_line(&names, &name);)
        assert_contains(all, format("strata %.*s ", STR_ARG(name)));
}

static void check_closed_pipe(const char *command) {
    static const char *const parents[] = {"", "trap '' PIPE"};
    for (size_t i = 0; i < COUNT_OF(parents); i++) {
        /* The pipe's only reader has gone before the command starts. */
        Outcome outcome = attempt("%s\nexec 3<>pipe 4>pipe 3<&-\n%s >&4", parents[i], command);
        if (outcome.status != 128 + SIGPIPE || outcome.err[0])
            fail_msg("%s `%s` exited with %d: %s", parents[i], command, outcome.status,
                     outcome.err);
    }
}

static void check_full_disk(const char *command, int status) {
    Outcome outcome = attempt("%s >/dev/full", command);
    if (outcome.status != status ||
        count_occurrences(outcome.err, "standard output: No space left on device\n") != 1)
        fail_msg("`%s` exited with %d: %s", command, outcome.status, outcome.err);
}

static void a_closed_pipe_ends_a_command_quietly(void **state) {
    (void)state;
    prepare();
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (is_built(commands[i])) check_closed_pipe(commands[i]);
}

static void a_full_disk_is_an_error(void **state) {
    (void)state;
    prepare();
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (is_built(commands[i])) check_full_disk(commands[i], 2);
}

/* They fail with the status that the originals fail with. */
static void the_drop_in_programs_do_the_same(void **state) {
    (void)state;
    prepare();
    static const char *const programs[] = {"addr2line", "llvm-symbolizer"};
    static const char *const requests[] = {"-e mix.o 0", "-e mix.o <<<0", "--help", "--version"};
    for (size_t i = 0; i < COUNT_OF(programs) * COUNT_OF(requests); i++) {
        const char *command = format("$COMPAT/%s %s", programs[i % 2], requests[i / 2]);
        check_closed_pipe(command);
        check_full_disk(command, 1);
    }
}

static void a_compilers_errors_show_under_a_parent_that_ignores_children(void **state) {
    (void)state;
    write_file("broken.c", "int f(void) { return undeclared_name; }\n");
    assert_contains(attempt("env --ignore-signal=CHLD strata show broken.c f").err,
                    "undeclared_name");
}

int main(void) {
    /* A shell can't undo an ignored signal that it inherits. */
    signal(SIGPIPE, SIG_DFL);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_command_is_tried),
        cmocka_unit_test(a_closed_pipe_ends_a_command_quietly),
        cmocka_unit_test(a_compilers_errors_show_under_a_parent_that_ignores_children),
        cmocka_unit_test(a_full_disk_is_an_error),
        cmocka_unit_test(the_drop_in_programs_do_the_same),
    };
    return RUN_TESTS(tests);
}
