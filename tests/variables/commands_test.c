/* Where the names show, and where they must not. */
#include "variables/expected.h"

static int build(void **state) {
    if (scratch_enter(state) != 0) return -1;
    write_file("a.c", "struct Mail { int id, flags; };\n"
                      "int get(struct Mail *mail, int mask) {\n"
                      "    int bits = mail->flags;\n"
                      "    return bits * bits & mask;\n"
                      "}\n");
    run("gcc -O2 -g -c a.c && sed 's/mail/post/g; s/flags/state/' a.c >b.c && gcc -O2 -g -c b.c");
    return 0;
}

static void comments_can_be_turned_off(void **state) {
    (void)state;
    static const char *const inputs[] = {"a.o", "a.c"};
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        const char *shown = run("strata show %s get", inputs[i]);
        assert_matches(shown, "mov .*rdi.* ; bits = mail->flags$");
        assert_matches(shown, "and .* ; esi: mask$");
        assert_lacks(run("strata show %s get --no-variables", inputs[i]), "; bits =");
        assert_lacks(run("strata show %s get --style plain", inputs[i]), "; bits =");
        const char *json = run("strata show %s get --no-variables --json", inputs[i]);
        assert_lacks(json, "\"access\"");
        assert_lacks(json, "\"variables\"");
    }
}

static void the_plain_style_is_compiled_without_them(void **state) {
    (void)state;
    write_file("sum.rs", "pub fn sum(values: &[u32]) -> u32 {\n"
                         "    values.iter().fold(0, |total, value| total ^ value)\n"
                         "}\n");
    write_file("sum.cc", "#include <vector>\n"
                         "void sum(std::vector<int> &values) { values.push_back(1); }\n");
    static const char *const requests[] = {"sum.rs sum", "sum.cc sum --compiler g++ --view ir-opt"};
    for (size_t i = 0; i < COUNT_OF(requests); i++) {
        run("strata show %s --style plain --no-variables >without", requests[i]);
        run("strata show %s --style plain | cmp - without", requests[i]);
    }
}

static void part_of_a_class_that_is_only_declared_has_its_bytes(void **state) {
    (void)state;
    /* clang describes a class only in the unit that has its vtable. */
    write_file("part.cc", "struct List { virtual ~List(); long first, last; };\n"
                          "struct Owner { long id; List items; };\n"
                          "long last(Owner *owner) { return owner->items.last; }\n");
    assert_contains(run("strata show part.cc last --compiler clang-22"),
                    "; owner->items (bytes 16 to 23)");
}

static void json_has_each_part(void **state) {
    (void)state;
    assert_string_equal(
        run("strata show a.o get --json | jq -c '.lines[] | select(.access) | .access, "
            ".variables'"),
        "{\"kind\":\"read\",\"text\":\"mail->flags\",\"type\":\"Mail\",\"member\":\"flags\","
        "\"variable\":\"bits\"}\n"
        "[{\"register\":\"eax\",\"name\":\"bits\",\"written\":true},"
        "{\"register\":\"rdi\",\"name\":\"mail\",\"read\":true}]\n");
}

static void the_library_has_each_part(void **state) {
    (void)state;
    strata_listing *listing = view_all("a.o", NULL);
    uint32_t line = 0, count = strata_listing_line_count(listing);
    while (line < count && !strata_listing_access(listing, line)) line++;
    const strata_access *access = strata_listing_access(listing, line);
    assert_non_null(access);
    assert_int_equal(access->line, line);
    assert_int_equal(access->kind, STRATA_ACCESS_READ);
    assert_string_equal(format("%s %s %s", access->type, access->member, access->variable),
                        "Mail flags bits");
    const strata_variable *base = strata_listing_variable(listing, line, 1);
    assert_string_equal(format("%s %s", base->register_name, base->name), "rdi mail");
    assert_true(base->is_read && base->is_in_address && !base->is_written);
    assert_null(strata_listing_variable(listing, line, 2));
    assert_null(strata_listing_access(listing, count));
    assert_null(strata_listing_variable(listing, STRATA_NONE, 0));
    strata_listing_destroy(listing);

    strata_view_options options = {sizeof options, .omissions = STRATA_OMIT_VARIABLES};
    listing = view_all("a.o", &options);
    assert_null(strata_listing_access(listing, line));
    assert_null(strata_listing_variable(listing, line, 0));
    strata_listing_destroy(listing);
}

static void diff_and_rules_see_no_comments(void **state) {
    (void)state;
    assert_contains(run("strata show b.o get"), "; bits = post->state");
    assert_int_equal(attempt("strata diff a.o b.o get").status, 0);
    write_file("rules", "get: lacks mail|mask\nget: contains rdi \\+ 4\\]$\n");
    assert_string_equal(run("strata check a.o rules"), "2 rules passed\n");
}

/* Each of a thousand variables is in a register throughout, which no compiler would write. */
static void a_function_past_the_bounds_has_a_note(void **state) {
    (void)state;
    assert_matches(run("as $FIXTURES/variables/damaged.s -o damaged.o && strata show damaged.o"),
                   "crowded is too large or complex for all its variables to be named");
}

static void cyclic_types_end(void **state) {
    (void)state;
    const char *shown = run("as $FIXTURES/variables/damaged.s -o damaged.o && "
                            "strata show damaged.o cyclic");
    assert_matches(shown, "mov .*rdi.*; rdi: nest$");
    assert_matches(shown, "mov .*rsi.*; rsi: loop$");
}

/* Read as C's, w(1,2) would be called w[0][2]. */
static void a_fortran_array_is_not_taken_for_one_of_c(void **state) {
    (void)state;
    write_file("grid.f90", "real function get(n)\n real, save :: w(2,3)\n w(n,n) = 2\n"
                           " get = w(1,2)\nend function\n");
    const char *shown = run("gfortran -O1 -g -c grid.f90 && strata show grid.o get");
    assert_contains(shown, "w.0+8");
    assert_lacks(shown, "w[");
}

static void a_fortran_module_has_types(void **state) {
    (void)state;
    write_file("shapes.f90", "module shapes\n type particle\n integer(1) :: tag\n real(8) :: x\n"
                             " real :: w(2,3)\n end type\n type(particle) :: first\nend module\n");
    const char *shown = run("gfortran -g -c shapes.f90 && strata layout shapes.o particle");
    assert_matches(shown, "^40 bytes");
    assert_matches(shown, "^ +8 +8 +x +real");
    assert_matches(shown, "^ +16 +[?] +w +array$");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(comments_can_be_turned_off),
        cmocka_unit_test(the_plain_style_is_compiled_without_them),
        cmocka_unit_test(part_of_a_class_that_is_only_declared_has_its_bytes),
        cmocka_unit_test(json_has_each_part),
        cmocka_unit_test(the_library_has_each_part),
        cmocka_unit_test(diff_and_rules_see_no_comments),
        cmocka_unit_test(a_function_past_the_bounds_has_a_note),
        cmocka_unit_test(cyclic_types_end),
        cmocka_unit_test(a_fortran_array_is_not_taken_for_one_of_c),
        cmocka_unit_test(a_fortran_module_has_types),
    };
    return cmocka_run_group_tests(tests, build, scratch_leave);
}
