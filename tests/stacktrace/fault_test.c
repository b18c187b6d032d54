/* What `strata trace` says of the faulting instruction, in real crashes. */
#include "support/test.h"

#define SOURCE "$FIXTURES/layout/fault.c"

static const char *trace_of(const char *arguments, const char *options) {
    return run("(ASAN_OPTIONS=symbolize=0 ./fault %s || true) 2>&1 | strata trace %s", arguments,
               options);
}

static void check_faults(const char *more_arguments) {
    const char *text = trace_of(format("read %s", more_arguments), "");
    assert_matches(text, "successor at .*fault.c:[0-9:]+, reading node->next$");
    /* main goes on to read `value`, just past its call. */
    assert_int_equal(count_occurrences(text, ", reading"), 1);
    assert_matches(trace_of(format("write %s", more_arguments), ""),
                   "reset at .*, writing node->visits$");
    assert_contains(trace_of(format("read %s", more_arguments), "--json"),
                    "\"access\":{\"kind\":\"read\",\"text\":\"node->next\",\"type\":\"node\","
                    "\"member\":\"next\"}");
}

static void a_signal_handler_s_backtrace(void **state) {
    (void)state;
    run("gcc -O1 -g " SOURCE " -o fault");
    check_faults("handled");
    run("gcc -O1 -g1 " SOURCE " -o fault");
    const char *text = trace_of("read handled", "");
    assert_contains(text, "successor at");
    assert_lacks(text, "reading");
}

static void a_sanitizer_s_report(void **state) {
    (void)state;
    static const char *const compilers[] = {"gcc", "clang-22"};
    for (size_t i = 0; i < COUNT_OF(compilers); i++) {
        run("%s -O1 -g -fsanitize=address " SOURCE " -o fault", compilers[i]);
        check_faults("");
        /* This one's first frame is a call to the sanitizer. */
        const char *text = trace_of("overflow", "");
        assert_contains(text, "successor at");
        assert_lacks(text, ", reading");
    }
}

/* Every frame is at the load in `successor`, but only the first is said to be stopped there. */
static void the_first_frame_of_other_logs(void **state) {
    (void)state;
    run("gcc -O1 -g " SOURCE " -o fault; gcc -O1 -g -c " SOURCE " -o driver.ko; xz driver.ko; "
        "nm -S fault | awk '$4 == \"successor\" {print $1, $2}' > place");
    static const char *const logs[] = {
        "#00 pc $at  /data/app/fault\\n#01 pc $at  /data/app/fault",
        "#0  0x00007f0000000000 n/a (fault + 0x$at)",
        "RIP: 0010:successor+0x0/0x$size\\n successor+0x0/0x$size",
        "RIP: 0010:successor+0x0/0x$size [driver]\\n successor+0x0/0x$size [driver]",
        "pc : successor+0x0/0x$size",
        "fault[7]: segfault at 8 ip 7f000000${at: -4} sp 7ffd0 error 4 in fault[7f0000001000+1000]",
        "# Problematic frame:\\n# C  [fault+0x$at]",
        " 0  fault + 0x$at",
    };
    for (size_t i = 0; i < COUNT_OF(logs); i++) {
        const char *text = run("read at size < place; printf \"%s\\n\" | "
                               "strata trace --binary fault --binary driver.ko.xz",
                               logs[i]);
        assert_int_equal(count_occurrences(text, ", reading node->next\n"), 1);
    }
}

static void only_a_fault_loads_the_disassembler(void **state) {
    (void)state;
    run("gcc -O1 -g " SOURCE
        " -o fault; ./fault read handled 2>whole.log || true; tail -4 whole.log "
        ">callers.log");
    static const char command[] = "LD_DEBUG=files strata trace %s 2>&1";
    assert_matches(run(command, "whole.log"), "libLLVM|libstrata-llvm");
    const char *text = run(command, "callers.log");
    assert_contains(text, "main at");
    assert_lacks(text, "libLLVM");
    assert_lacks(text, "libstrata-llvm");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_signal_handler_s_backtrace),
        cmocka_unit_test(a_sanitizer_s_report),
        cmocka_unit_test(the_first_frame_of_other_logs),
        cmocka_unit_test(only_a_fault_loads_the_disassembler),
    };
    return RUN_TESTS(tests);
}
