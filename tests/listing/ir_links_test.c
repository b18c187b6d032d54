/* What the names in GIMPLE and MLIR are tied to, and what is said of LLVM's instructions. */
#include "listing/listings.h"

static Listing *gimple_of(const char *source, strata_view view, bool full_debug_info) {
    write_file("f.c", source);
    Error error = {0};
    ViewOptions options = {sizeof options, .view = view, .compiler = "gcc",
                           .full_debug_info = full_debug_info};
    strata_input *input = strata_input_create("f.c", NULL, NULL, &error);
    Listing *listing = input ? strata_input_view(input, "f", &options, NULL, &error) : NULL;
    strata_input_destroy(input);
    assert_string_equal(error.message, "");
    return listing;
}

/* The link of the first `name` on the first line that has `part`, or NULL. */
static const Link *link_at(const Listing *listing, const char *part, const char *name) {
    uint32_t line = find_line(listing, part);
    size_t offset = str_find(listing_text(listing, &listing->lines.items[line]), str_of(name));
    assert_true(offset != STR_NONE);
    for (size_t i = 0; i < listing->links.count; i++)
        if (listing->links.items[i].line == line && listing->links.items[i].offset == offset)
            return &listing->links.items[i];
    return NULL;
}

/* The text from what that name is tied to on, or "". */
static const char *definition_of(const Listing *listing, const char *part, const char *name) {
    const Link *link = link_at(listing, part, name);
    if (!link || link->definition_line == STRATA_NONE) return "";
    Str text = listing_text(listing, &listing->lines.items[link->definition_line]);
    return format("%.*s", STR_ARG(str_skip(text, link->definition_offset)));
}

static void gimple_variables_keep_to_their_scopes(void **state) {
    (void)state;
    Listing *listing = gimple_of("struct s { int n; };\n"
                                 "void f(int n, struct s *p) {\n"
                                 "    { volatile char n[3]; n[1] = 11; }\n"
                                 "    p->n = 22;\n"
                                 "    if (n == 33) goto n;\n"
                                 "    p->n = 44;\n"
                                 "n:  p[1].n = 55;\n"
                                 "}\n",
                                 STRATA_VIEW_IL, false);
    assert_string_equal(definition_of(listing, " 11;", "n["), "n[3];");
    assert_string_equal(definition_of(listing, " 22;", "n "), "");
    assert_string_equal(definition_of(listing, " 22;", "p"), "p)");
    assert_string_equal(definition_of(listing, "== 33", "n "), "n, struct s * p)");
    assert_string_equal(definition_of(listing, "goto n;", "n;"), "n:");
    strata_listing_destroy(listing);
}

static void gimple_values_lead_to_their_statements(void **state) {
    (void)state;
    for (int full = 0; full < 2; full++) {
        Listing *listing =
            gimple_of("int f(int n) { int sum = 0; while (sum < n) sum += 77; return sum; }",
                      STRATA_VIEW_IR, full);
        assert_contains(definition_of(listing, "< n_", "sum_"), " = PHI <");
        assert_string_equal(definition_of(listing, "< n_", "n_"), "n)");
        assert_string_equal(definition_of(listing, "goto <bb 4>", "<bb 4>"), "<bb 4> :");
        strata_listing_destroy(listing);
    }
}

static void an_mlir_call_keeps_to_its_module(void **state) {
    (void)state;
    write_file("calls.mlir",
               "module @a {\n"
               "  func.func @f(%first: i8) {\n    return\n  }\n"
               "  func.func @only_in_a() {\n    return\n  }\n"
               "}\n"
               "module @b {\n"
               "  func.func private @only_in_a()\n"
               "  func.func @f(%second: i8) {\n    return\n  }\n"
               "  module @c {\n    func.func @f(%third: i8) {\n      return\n    }\n  }\n"
               "  func.func @g(%x: i8) {\n"
               "    func.call @f(%x) : (i8) -> ()\n"
               "    call @only_in_a() : () -> ()\n"
               "    \"x.launch\"() {kernel = @c::@f} : () -> ()\n"
               "    return\n  }\n"
               "}\n");
    Listing *listing = view_of("calls.mlir", NULL);
    assert_contains(definition_of(listing, "func.call @f", "@f"), "%second");
    assert_string_equal(link_at(listing, "func.call @f", "@f")->symbol, "f");
    assert_contains(definition_of(listing, "x.launch", "@f"), "%third");
    assert_null(link_at(listing, "call @only_in_a", "@only_in_a"));
    strata_listing_destroy(listing);
}

static void all_that_clang_emits_is_described(void **state) {
    (void)state;
    Str rest = str_of(run("for o in 0 3; do clang-22 -O$o -S -emit-llvm -o - " FIXTURES
                          "/analysis/handlers.cc; clang-22 -O$o -S -emit-llvm -o - " FIXTURES
                          "/server/kernels.c; done | "
                          "grep -oP '^  (%%\\S+ = )?(tail )?\\K[a-z_]+' | sort -u"));
    assert_true(str_contains(rest, "getelementptr"));
    for (Str name; str_next_line(&rest, &name);)
        if (!strata_describe_instruction(STRATA_SYNTAX_LLVM, name.data, name.size))
            fail_msg("%.*s has no description", STR_ARG(name));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gimple_variables_keep_to_their_scopes),
        cmocka_unit_test(gimple_values_lead_to_their_statements),
        cmocka_unit_test(an_mlir_call_keeps_to_its_module),
        cmocka_unit_test(all_that_clang_emits_is_described),
    };
    return RUN_TESTS(tests);
}
