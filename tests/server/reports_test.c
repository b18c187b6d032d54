/* The routes behind the graph, variables, experiments and sizes. */
#include "server/client.h"

static void an_experiment_goes_by_its_number(void **state) {
    (void)state;
    start_server("particles.c --compiler gcc --opt 3");
    assert_lacks(listing_text("function=sum"), "addps");
    assert_int_equal(api_status("listing?function=sum&experiment=0"), 400);
    const char *why = format("why?id=%s&loop=0", listing_id("function=sum"));
    assert_string_equal(api_query(format("%s&experiments=off", why),
                                  "[.report.loops[] | .causes[0].kind, .experiments]"),
                        "[\"float-order\",[]]");
    const char *number = api_query(
        why, ".first_experiment + (.report.loops[0].experiments | map(.vectorized) | index(true))");
    assert_contains(listing_text(format("function=sum&experiment=%s", number)), "addps");
    assert_int_equal(api_status("listing?function=sum&experiment=-ffast-math"), 400);
    assert_int_equal(api_status("listing?function=sum&experiment=9999"), 400);
}

static void numbers_that_name_nothing_are_refused(void **state) {
    (void)state;
    start_server("particles.c");
    const char *id = listing_id("function=sum");
    assert_int_equal(api_status(format("why?id=%s&loop=99", id)), 400);
    assert_int_equal(api_status(format("listing/variable?id=%s&variable=99", id)), 400);
    assert_int_equal(api_status("listing/graph?id=999&row=0"), 404);
    assert_int_equal(api_status("size?by=colour"), 400);
    assert_int_equal(api_status("layout"), 400);
    assert_int_equal(api_status("layout?type=nothing"), 404);
}

static void reports_are_those_of_the_commands(void **state) {
    (void)state;
    start_server("particles.c");
    assert_string_equal(api_query("size", ".rows"),
                        run("strata size particles.c --by function --json | jq -jc .rows"));
    assert_string_equal(api_query("layout?type=particle", "[.size, .holes]"), "[88,1]");
}

static void a_program_for_windows_has_its_pdbs_lines_and_no_types(void **state) {
    (void)state;
    run("clang-22 --target=aarch64-pc-windows-msvc -O2 -g -gcodeview -DFACTOR=5 -o a.obj "
        "-c $FIXTURES/pe/library.cc && lld-link-22 /dll /noentry /debug /force:unresolved a.obj");
    start_server("a.dll");
    assert_contains(listing_text("function=Box::area"), "mul");
    assert_contains(api_get("listing?function=plain"), "library.cc");
    assert_contains(api_query("size", ".rows"), "unexported");
    assert_contains(api_get("layout?type=Box"), "not read from a PDB");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(an_experiment_goes_by_its_number, stop_server),
        cmocka_unit_test_teardown(numbers_that_name_nothing_are_refused, stop_server),
        cmocka_unit_test_teardown(reports_are_those_of_the_commands, stop_server),
        cmocka_unit_test_teardown(a_program_for_windows_has_its_pdbs_lines_and_no_types,
                                  stop_server),
    };
    return RUN_TESTS(tests);
}
