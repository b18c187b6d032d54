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
        cmocka_unit_test(only_a_fault_loads_the_disassembler),
    };
    return RUN_TESTS(tests);
}
