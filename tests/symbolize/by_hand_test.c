/* The corners of the standard, in DWARF written by hand. */
#include "symbolize/probe.h"

static void assemble(int size, int operations, int depth, int cycle) {
    build_in("hand", format("as --defsym SIZE=%d --defsym OPERATIONS=%d --defsym DEPTH=%d --defsym "
                            "CYCLE=%d by_hand.s -o hand.o"
                            " && ld -Ttext=0x1000 hand.o -o out",
                            size, operations, depth, cycle));
}

static const char *lines_at(const char *addresses) {
    return run("strata symbolize --json hand/out %s | jq -j '.frames[0].line, \" \"'", addresses);
}

static void addresses_advance_by_the_instruction_length(void **state) {
    (void)state;
    assemble(1, 1, 1, 0);
    assert_string_equal(lines_at("1001 1002 1003 1004 101f 1020 103f 1040"),
                        "10 11 11 20 20 30 30 0 ");
    assemble(4, 1, 1, 0);
    assert_string_equal(lines_at("1007 1008 100f 1010"), "10 11 11 20 ");
    /* Three operations to a bundle: the first two rows share one, and the last of them wins. */
    assemble(16, 3, 1, 0);
    assert_string_equal(lines_at("1000 100f 1010"), "11 11 20 ");
}

static void files_defined_late_and_references_across_units(void **state) {
    (void)state;
    assemble(1, 1, 1, 0);
    assert_string_equal(run("strata symbolize hand/out 1004 1020"),
                        "0x1004  whole at /work/late.c:20:70000 (discriminator 3)\n"
                        "0x1020  part at /work/src/first.c:30\n"
                        "        inlined into whole at /work/src/first.c:500\n");
}

static void a_cycle_of_references_ends(void **state) {
    (void)state;
    assemble(1, 1, 1, 1);
    Outcome outcome = attempt("strata symbolize hand/out 1020");
    assert_contains(outcome.err, "references form a cycle");
    assert_contains(outcome.out, "inlined into whole");
}

static void nesting_is_followed_to_its_limit_and_refused_past_it(void **state) {
    (void)state;
    assemble(1, 1, 1023, 0);
    Outcome outcome = attempt("strata symbolize hand/out 1020");
    assert_string_equal(outcome.err, "");
    assert_int_equal(count_occurrences(outcome.out, "\n"), 1024);
    assert_string_equal(run("strata index hand/out >&2 && strata symbolize hand/out 1020"),
                        outcome.out);

    assemble(1, 1, 50000, 0);
    assert_contains(attempt("strata symbolize hand/out 1020").err, "nest over 1024 deep");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(addresses_advance_by_the_instruction_length),
        cmocka_unit_test(files_defined_late_and_references_across_units),
        cmocka_unit_test(a_cycle_of_references_ends),
        cmocka_unit_test(nesting_is_followed_to_its_limit_and_refused_past_it),
    };
    return RUN_TESTS(tests);
}
