/* Listings of IR, compared by the structure that they keep. */
#include "support/test.h"

#include <strata/compare.h>

/* By the time that this returns, the input is closed and its file has other content. */
static strata_listing *list_and_overwrite(const char *path, const char *text, const char *target) {
    write_file(path, text);
    strata_input *input = strata_input_create(path, NULL, NULL, NULL);
    assert_non_null(input);
    strata_listing *listing = strata_input_view(input, target, NULL, NULL, NULL);
    assert_non_null(listing);
    strata_input_destroy(input);
    run("tr -c '' x <%s >blank && dd if=blank of=%s conv=notrunc status=none", path, path);
    return listing;
}

static const char *text_of(const strata_listing *listing, uint32_t index) {
    strata_line line = {.size = sizeof line};
    if (!strata_listing_line(listing, index, &line)) return "";
    return format("%.*s", STR_ARG(str_trim((Str){line.text, line.text_size})));
}

/* "BEFORE|AFTER\n" for each row that differs. Every line must have a row. */
static const char *differences(const char *path, const char *old, const char *new,
                               const char *target) {
    strata_listing *before = list_and_overwrite(path, old, target);
    strata_listing *after = list_and_overwrite(path, new, target);
    strata_diff *diff = strata_diff_create(before, after, NULL, NULL, NULL);
    assert_non_null(diff);
    const char *found = "";
    uint32_t before_count = 0, after_count = 0;
    const strata_diff_row *row;
    for (uint32_t i = 0; (row = strata_diff_row_at(diff, i)); i++) {
        before_count += row->before != STRATA_NONE;
        after_count += row->after != STRATA_NONE;
        if (row->kind != STRATA_ROW_SAME)
            found = format("%s%s|%s\n", found, text_of(before, row->before),
                           text_of(after, row->after));
    }
    assert_int_equal(before_count, strata_listing_line_count(before));
    assert_int_equal(after_count, strata_listing_line_count(after));
    strata_diff_destroy(diff);
    strata_listing_destroy(before);
    strata_listing_destroy(after);
    return found;
}

static const char llvm_before[] = "@limit = constant i32 7\n\n"
                                  "define i32 @f(i32 %a, ptr %p) {\n"
                                  "entry:\n"
                                  "  store i32 0, ptr %p\n"
                                  "  %sum = add i32 %a, 1\n"
                                  "  switch i32 %sum, label %done [\n"
                                  "    i32 0, label %more\n"
                                  "  ]\n"
                                  "more:\n"
                                  "  %top = load i32, ptr @limit\n"
                                  "  ret i32 %top\n"
                                  "done:\n"
                                  "  ret i32 %sum\n"
                                  "}\n\n"
                                  "declare void @g()\n";

static const char *edited(const char *text, const char *script) {
    write_file("original", text);
    return run("sed -E '%s' original", script);
}

static void a_listing_outlives_its_file(void **state) {
    (void)state;
    const char *renamed = edited(llvm_before, "s/%sum/%total/; s/done/out/; s/%a\\b/%x/");
    const char *targets[] = {"f", NULL};
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        assert_string_equal(differences("m.ll", llvm_before, renamed, targets[i]), "");
        assert_string_equal(differences("m.ll", llvm_before,
                                        edited(renamed, "s/ret i32 %total/ret i32 %x/"),
                                        targets[i]),
                            "ret i32 %sum|ret i32 %x\n");
        assert_contains(
            differences("m.ll", llvm_before, edited(renamed, "s/i32 7/i32 8/"), targets[i]),
            "@limit = constant i32 7|@limit = constant i32 8\n");
    }
}

static void a_changed_operation_is_level_with_what_it_became(void **state) {
    (void)state;
    const char *after = edited(llvm_before, "/store/d; s/%a, 1/%a, 2\\n  call void @g()/");
    assert_string_equal(differences("m.ll", llvm_before, after, "f"),
                        "store i32 0, ptr %p|\n"
                        "%sum = add i32 %a, 1|%sum = add i32 %a, 2\n"
                        "|call void @g()\n");
}

/* The lines between the functions open and close modules, and are no program by themselves. */
static void a_whole_file_is_compared_across_its_modules(void **state) {
    (void)state;
    const char *before = "module @outer {\n"
                         "  module @first {\n"
                         "    func.func @f(%a: i32) -> i32 {\n"
                         "      %0 = arith.muli %a, %a : i32\n"
                         "      return %0 : i32\n"
                         "    }\n"
                         "  }\n"
                         "  module @second attributes {t.level = 1} {\n"
                         "    func.func @g(%a: i32, %b: i32) -> i32 {\n"
                         "      %0 = arith.subi %a, %b : i32\n"
                         "      return %0 : i32\n"
                         "    }\n"
                         "  }\n"
                         "}\n";
    assert_string_equal(differences("m.mlir", before, edited(before, "s/%0/%r/"), NULL), "");
    assert_string_equal(
        differences("m.mlir", before,
                    edited(before, "s/level = 1/level = 2/; s/%a, %b :/%b, %a :/"), NULL),
        "module @second attributes {t.level = 1} {|module @second attributes {t.level = 2} {\n"
        "%0 = arith.subi %a, %b : i32|%0 = arith.subi %b, %a : i32\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_listing_outlives_its_file),
        cmocka_unit_test(a_changed_operation_is_level_with_what_it_became),
        cmocka_unit_test(a_whole_file_is_compared_across_its_modules),
    };
    return RUN_TESTS(tests);
}
