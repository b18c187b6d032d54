/* An object is the code that it was linked into, and an edit is not. */
#include "analysis/same_code.h"
#include "support/test.h"

static const char *const functions[] = {"threads", "globals", "constants",
                                        "cases",   "copies",  "main"};

static Listing *disassemble(strata_input *input, const char *function) {
    ViewOptions options = {sizeof options, .view = STRATA_VIEW_MACHINE};
    Listing *listing = strata_input_view(input, function, &options, NULL, NULL);
    assert_non_null(listing);
    return listing;
}

/* The names of those that differ between fresh.o and the program, each with a space after it. */
static const char *differing_functions(void) {
    strata_input *object = strata_input_create("fresh.o", NULL, NULL, NULL);
    strata_input *program = strata_input_create("program", NULL, NULL, NULL);
    const char *names = "";
    CodeMatch match = {0};
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        Listing *fresh = disassemble(object, functions[i]);
        Listing *built = disassemble(program, functions[i]);
        if (!same_code((FunctionCode){fresh, 0}, (FunctionCode){built, 0}, &match))
            names = format("%s%s ", names, functions[i]);
        strata_listing_destroy(fresh);
        strata_listing_destroy(built);
    }
    code_match_deinit(&match);
    strata_input_destroy(object);
    strata_input_destroy(program);
    return names;
}

static void what_a_linker_rewrites_does_not_count(void **state) {
    (void)state;
    static const char *const builds[][2] = {
        {"gcc -fPIC", ""},
        {"gcc -fPIC -fno-plt -mtls-dialect=gnu2", ""},
        {"gcc -fno-pie", "-no-pie"},
        {"gcc -fPIC", "-shared"},
        {"clang-22 -fPIC", "-fuse-ld=lld"},
        {"aarch64-linux-gnu-gcc -fPIC", ""},
        {"clang-22 --target=aarch64-linux-gnu", "-fuse-ld=lld"},
        {"arm-linux-gnueabihf-gcc", ""},
        {"riscv64-linux-gnu-gcc", ""},
    };
    for (size_t i = 0; i < COUNT_OF(builds); i++) {
        run("%s -O2 -c $FIXTURES/linked.c -o fresh.o && %s %s fresh.o -o program -lm", builds[i][0],
            builds[i][0], builds[i][1]);
        assert_string_equal(format("%s: %s", builds[i][0], differing_functions()),
                            format("%s: ", builds[i][0]));
    }
}

static void the_smallest_edits_count(void **state) {
    (void)state;
    static const char *const edits[][2] = {
        {"s/argc + 11/argc + 12/", "main "},      {"s/2\\.5/3.5/", "constants "},
        {"s/i + 1/i + 2/", "globals "},           {"s/hello/jello/", "cases "},
        {"s/strcpy/strcat/", "copies "},          {"s/) + 7/) ^ 7/", "cases "},
        {"s/first++ \\*/first++ +/", "threads "},
    };
    run("gcc -O2 $FIXTURES/linked.c -o program -lm");
    for (size_t i = 0; i < COUNT_OF(edits); i++) {
        run("sed '%s' $FIXTURES/linked.c | gcc -O2 -c -xc - -o fresh.o", edits[i][0]);
        assert_string_equal(differing_functions(), edits[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_a_linker_rewrites_does_not_count),
        cmocka_unit_test(the_smallest_edits_count),
    };
    return RUN_TESTS(tests);
}
