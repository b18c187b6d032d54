/* strata symbolize, as people and scripts use it. */
#include "symbolize/probe.h"

#include <inttypes.h>

static const char *mark(void) {
    static const char *address;
    if (!address) {
        build_in("program", "gcc -g " NEST " && cp out ..");
        address = format("%" PRIx64, mark_address("out"));
    }
    return address;
}

static void frames_are_readable(void **state) {
    (void)state;
    const char *said = run("strata symbolize out %s", mark());
    assert_matches(said, format("^0x%s  core at /.*/nest.h:%u:5$", mark(),
                                line_of("program/nest.h", "at the mark")));
    assert_matches(said, format("^ +inlined into crust at /.*/nest.c:%u:5$",
                                line_of("program/nest.c", "calls mantle")));
    assert_lacks(said, "\033");
    assert_contains(run("strata symbolize --color always out %s", mark()), "\033[");
    assert_string_equal(
        run("strata symbolize --json out %s | jq -c '[.address, [.frames[] | .function, "
            ".inlined]]'",
            mark()),
        format("[\"0x%s\",[\"core\",true,\"mantle\",true,\"crust\",false]]\n", mark()));
}

static void addresses_are_taken_as_typed(void **state) {
    (void)state;
    const char *once = run("strata symbolize out %s", mark());
    const char *said = run("a=%s; printf '\\xef\\xbb\\xbf0x%%s\\r\\n\\r\\n  0X%%s\\t\\n000%%s' $a "
                           "${a^^} $a | strata symbolize out",
                           mark());
    assert_string_equal(said, format("%s%s%s", once, once, once));
}

static void nonsense_is_named_and_the_rest_is_answered(void **state) {
    (void)state;
    Outcome outcome = attempt("strata symbolize out $'wh\\033at' %s", mark());
    assert_int_equal(outcome.status, 2);
    assert_contains(outcome.err, "'wh\\x1bat' is not a hexadecimal address");
    assert_contains(outcome.out, "core at");
    assert_lacks(outcome.out, "\033");

    outcome = attempt("strata symbolize out ffff0000");
    assert_int_equal(outcome.status, 0);
    assert_string_equal(outcome.out, "0xffff0000  ??\n");
    assert_contains(outcome.err, "is outside its code");

    outcome = attempt("head -c 3000000 /dev/zero | strata symbolize out");
    assert_contains(outcome.err, "a line is over the limit");
}

static void each_request_on_a_pipe_is_answered_before_the_next(void **state) {
    (void)state;
    const char *said = run("coproc strata symbolize --json out\n"
                           "for i in 1 2 3; do echo %s >&${COPROC[1]}; read -r -t 60 reply "
                           "<&${COPROC[0]}; echo \"$reply\"; done",
                           mark());
    assert_int_equal(count_occurrences(said, "\"function\":\"crust\""), 3);
}

static void long_input_keeps_its_order(void **state) {
    (void)state;
    mark();
    run("seq 1 150000 >asked && cat asked | $COMPAT/addr2line -a -e out | sed -n 's/^0x0*//p' | "
        "cmp - asked");
    /* A larger file gets larger batches. */
    run("cp out large && truncate -s 100M large && "
        "cmp <($COMPAT/addr2line -a -e large <asked) <($COMPAT/addr2line -a -e out <asked)");
}

static void bad_files_get_one_line_that_names_the_cause(void **state) {
    (void)state;
    mark();
    run("mkdir folder && : >empty && echo text >text && head -c 20 out >stub && head -c 5000 out "
        ">cut && mkfifo pipe");
    const char *cases[][2] = {{"absent", "No such file"},    {"folder", "is a folder"},
                              {"empty", "is empty"},         {"text", "not an ELF file"},
                              {"stub", "cut short"},         {"cut", "cut short"},
                              {"pipe", "not a regular file"}};
    const struct {
        const char *command;
        int status;
    } programs[] = {{"strata symbolize", 2}, {"strata index", 2}, {"$COMPAT/addr2line -e", 1}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        for (size_t j = 0; j < COUNT_OF(programs); j++) {
            Outcome outcome = attempt("%s %s", programs[j].command, cases[i][0]);
            assert_int_equal(outcome.status, programs[j].status);
            assert_matches(outcome.err, format("%s.*: .*%s", cases[i][0], cases[i][1]));
            assert_int_equal(count_occurrences(outcome.err, "\n"), 1);
            assert_string_equal(outcome.out, "");
        }
    }
}

static void a_section_that_claims_an_absurd_size_is_refused(void **state) {
    (void)state;
    build_in("absurd", "gcc -g -gz " NEST);
    uint64_t size = (uint64_t)1 << 34;
    overwrite("absurd/out", section_offset("absurd/out", ".debug_info", NULL) + 8, &size,
              sizeof size);
    Outcome outcome = attempt("strata symbolize absurd/out %" PRIx64, mark_address("absurd/out"));
    assert_matches(outcome.err,
                   "absurd/out: .debug_info: its [0-9]+ bytes claim to inflate to 17179869184");
    assert_contains(outcome.out, "crust+0x");
}

static void a_closed_pipe_ends_it_quietly_and_a_full_disk_does_not(void **state) {
    (void)state;
    assert_string_equal(attempt("yes %s | strata symbolize out | head -1", mark()).err, "");
    Outcome outcome = attempt("strata symbolize out %s >/dev/full", mark());
    assert_int_equal(outcome.status, 2);
    assert_contains(outcome.err, "No space left");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(frames_are_readable),
        cmocka_unit_test(addresses_are_taken_as_typed),
        cmocka_unit_test(nonsense_is_named_and_the_rest_is_answered),
        cmocka_unit_test(each_request_on_a_pipe_is_answered_before_the_next),
        cmocka_unit_test(long_input_keeps_its_order),
        cmocka_unit_test(bad_files_get_one_line_that_names_the_cause),
        cmocka_unit_test(a_section_that_claims_an_absurd_size_is_refused),
        cmocka_unit_test(a_closed_pipe_ends_it_quietly_and_a_full_disk_does_not),
    };
    return RUN_TESTS(tests);
}
