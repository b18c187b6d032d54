#include "project/sample_project.h"

#include <stdlib.h>

#define INLINE_ASSEMBLY FIXTURES "/project/inline_assembly.c"

static const char *const compilers[] = {"gcc", "clang-22"};

/* Without the lines of source, which would match what is looked for in the code. */
static const char *code_of(const char *file, const char *compiler, const char *arguments) {
    return run("strata show %s --compiler %s %s | grep -vE '; [^ ]+:[0-9]+ '", file, compiler,
               arguments);
}

/* The line that `strata show --json` ties the first line with `text` to. */
static unsigned source_line_of(const char *file, const char *compiler, const char *arguments,
                               const char *text) {
    return (unsigned)strtoul(
        run("strata show %s --compiler %s %s --json | jq '. as $all | "
            "first(.lines[] | select(.text | contains(\"%s\"))) | $all.positions[.position].line'",
            file, compiler, arguments, text),
        NULL, 10);
}

static void each_view_shows_one_function_tied_to_its_source(void **state) {
    (void)state;
    const struct {
        const char *compiler, *view, *function, *text;
    } cases[] = {
        {"gcc", "asm", "first_user", "24680"},
        {"gcc", "il", "blend", "_1 + 24680"},
        {"gcc", "ir", "blend", "= _1 + 24680"},
        {"gcc", "ir-opt", "first_user", "+ 24680"},
        {"gcc", "machine", "first_user", "imul"},
        {"clang-22", "asm", "first_user", "imul"},
        {"clang-22", "il", "blend", "24680"},
        {"clang-22", "ir", "blend", "add nsw i32 %mul, 24680"},
        {"clang-22", "ir-opt", "first_user", " mul "},
        {"clang-22", "machine", "first_user", "imul"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *arguments = format("%s --view %s", cases[i].function, cases[i].view);
        assert_int_equal(source_line_of(KERNELS, cases[i].compiler, arguments, cases[i].text),
                         line_of(KERNELS, "in blend"));
        assert_lacks(code_of(KERNELS, cases[i].compiler, arguments), "second_user");
    }
}

static void the_early_views_still_have_the_call(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(compilers); i++) {
        assert_lacks(code_of(KERNELS, compilers[i], "first_user --view il"), "24680");
        assert_matches(code_of(KERNELS, compilers[i], "first_user --view ir"), "blend ?\\(");
        assert_contains(code_of(KERNELS, compilers[i], "blend --view ir-opt"),
                        "inlined into first_user, second_user");
    }
}

/* The two take different roads to the same answer: by label, and by address. */
static void assembly_and_machine_code_agree_on_inlined_calls(void **state) {
    (void)state;
    const char *chains = "--json | jq -c '.positions as $p | def chain: if . then [$p[.].line] + "
                         "($p[.].caller | chain) else [] end; "
                         ".lines[] | select(.kind == \"instruction\" and (.text | "
                         "test(\"nop|xchg\") | not)) | .position | chain[1:]'";
    write_file("deep.cc",
               "#include <algorithm>\nvoid order(int *a, int n) { std::sort(a, a + n); }\n");
    for (size_t i = 0; i < COUNT_OF(compilers); i++) {
        const char *by_label =
            run("strata show deep.cc order --compiler %s %s", compilers[i], chains);
        assert_matches(by_label, "^\\[([0-9]+,){2,}2\\]");
        assert_string_equal(
            by_label,
            run("strata show deep.cc order --compiler %s --view machine %s", compilers[i], chains));
    }
}

static void inlined_calls_are_named_and_their_lines_found(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(compilers); i++) {
        assert_contains(run("strata show " KERNELS " first_user --compiler %s", compilers[i]),
                        "inlined blend");
        assert_matches(code_of(KERNELS, compilers[i], "blend"), "●.*imul");
        const char *shown =
            code_of(KERNELS, compilers[i], format("kernels.c:%u", line_of(KERNELS, "calls blend")));
        assert_matches(shown, "●.*imul");
        assert_lacks(shown, "second_user");
        assert_matches(run("strata list " KERNELS " --compiler %s", compilers[i]),
                       format("^total .*kernels.c:%u$", line_of(KERNELS, "float total")));
    }
}

static void the_tree_is_that_of_the_right_overload_or_instance(void **state) {
    (void)state;
    const char *cases[][3] = {
        {"'Box<double>::area'", "area 'double () const'", "'int'"},
        {"'Box<int>::area'", "area 'int () const'", "'double'"},
        {"'first<char const*>'", "first 'int (const char *)'", "'char *'"},
        {"'first<char*>'", "first 'int (char *)'", "const"},
        {"'scale(long)'", "555", "444"},
        {"'operator<<'", "222", "111"},
        {"_ZN3geo7CounterC1Ei", "111", "222"},
        {"'operator()'", "FloatingLiteral", "area"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *shown = code_of(SHAPES, "clang++-22", format("%s --view il", cases[i][0]));
        assert_int_equal(count_occurrences(shown, cases[i][1]), 1);
        assert_lacks(shown, cases[i][2]);
        assert_lacks(shown, " 0x");
    }
}

static void trees_that_differ_only_in_a_number_are_told_apart(void **state) {
    (void)state;
    write_file("twins.cc", "template <long N> struct Row { long size() { return N; } };\n"
                           "long all() { return Row<3>().size() + Row<-3>().size() + "
                           "Row<4>().size(); }\n"
                           "int both() { return [] { return 1; }() + [] { return 2; }(); }\n");
    const char *show = "strata show twins.cc '%s' --compiler clang++-22 --view il";
    const char *sizes[] = {"3", "-3", "4"};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        const char *shown = run(show, format("Row<%sl>::size", sizes[i]));
        assert_int_equal(count_occurrences(shown, "IntegerLiteral"), 1);
        assert_contains(shown, format("'long' %s", sizes[i]));
    }
    assert_contains(run(show, "_ZZ4bothvENK3$_1clEv"), "is one of these 2; the AST does not say");
}

static void a_line_in_an_early_view_is_in_the_function_around_it(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(compilers); i++) {
        const char *shown =
            code_of(SHAPES, compilers[i],
                    format("shapes.cc:%u --view ir", line_of(SHAPES, "after the lambda")));
        assert_matches(shown, "^geo::measure\\([^{]*: ");
        assert_lacks(shown, "5.0");
        shown = code_of(SHAPES, compilers[i],
                        format("shapes.cc:%u --view ir", line_of(SHAPES, "in area")));
        assert_int_equal(count_occurrences(shown, "area() const: "), 2);
    }
}

static void remarks_stand_under_their_line_and_can_be_filtered(void **state) {
    (void)state;
    const char *shown = run("strata show " KERNELS " total --compiler clang-22 --view remarks");
    assert_matches(shown, "ordered sum \\*/\n +analysis: .*reorder floating-point");
    assert_lacks(shown, "stack bytes");
    assert_lacks(shown, "instructions in function");
    shown = code_of(KERNELS, "clang-22", "total --view remarks --remark-kind passed");
    assert_contains(shown, "unrolled");
    assert_lacks(shown, "not vectorized");
    assert_lacks(code_of(KERNELS, "clang-22", "total --view remarks --remark-pass vectorize"),
                 "unrolled");

    for (size_t i = 0; i < COUNT_OF(compilers); i++) {
        shown =
            run("strata show " KERNELS " first_user --compiler %s --view remarks", compilers[i]);
        assert_matches(shown, "calls blend \\*/\n +passed: .*blend.* into .*first_user");
        assert_lacks(shown, "second_user");
    }
    assert_matches(code_of(SHAPES, "g++", "measure --view remarks"),
                   "missed: .*area.*not inlinable|missed: +not inlinable.*area");
}

static void each_loop_has_the_vectorisers_verdict(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(compilers); i++) {
        assert_matches(code_of(KERNELS, compilers[i], "accumulate --opt 3"),
                       "; loop: .*\n.*; passed: .*vectorized");
        assert_matches(code_of(KERNELS, compilers[i], "total"),
                       "; loop: .*\n.*; missed: .*vectorize[a-z ]*: [a-z]");
    }
}

static void the_plain_style_is_the_compilers_own_text(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(compilers); i++) {
        const char *mnemonics = "awk '/^\\s+[a-z]/ { print $1, $2 }'";
        assert_string_equal(run("strata show " KERNELS
                                " --compiler %s --style plain --syntax att | %s",
                                compilers[i], mnemonics),
                            run("%s -O2 -S -o - " KERNELS " | %s", compilers[i], mnemonics));
        assert_lacks(code_of(KERNELS, compilers[i], "total --style plain"), ".loc");
        assert_contains(code_of(KERNELS, compilers[i], "total --style plain --debug-info full"),
                        ".loc");
    }
    assert_contains(code_of(KERNELS, "clang-22", "total --view ir --debug-info full"),
                    "dbg_declare");
    assert_contains(code_of(KERNELS, "gcc", "total --view ir --debug-info full"), "kernels.c:");
    assert_lacks(code_of(KERNELS, "gcc", "total --view ir"), "DEBUG");
}

/* Some flags that are meant only to describe the code change it, in a unit that is large enough. */
static void the_code_is_what_the_compiler_makes_unwatched(void **state) {
    (void)state;
    const char *unit = "/usr/include/stb/stb_image.h",
               *flags = "-DSTB_IMAGE_IMPLEMENTATION -DSTBI_ONLY_BMP -DSTBI_NO_SIMD";
    const char *mnemonics = "awk '/^\\s+[a-z]/ { print $1 }' | md5sum";
    for (size_t i = 0; i < COUNT_OF(compilers); i++)
        assert_string_equal(
            run("strata show %s --compiler %s --style plain --syntax att -- %s | %s", unit,
                compilers[i], flags, mnemonics),
            run("%s -O2 -S -o - -xc %s %s | %s", compilers[i], unit, flags, mnemonics));
}

static void gccs_lines_are_the_same_with_less_debug_information(void **state) {
    (void)state;
    const char *lines = "--opt 3 --json | jq -c '.positions as $p | [.lines[] | select(.kind == "
                        "\"instruction\") | $p[.position].line]'";
    assert_string_equal(
        run("strata show " KERNELS " total --compiler gcc %s", lines),
        run("strata show " KERNELS " total --compiler gcc --debug-info full %s", lines));
}

static void safety_checks_add_a_trap(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(compilers); i++) {
        assert_lacks(code_of(KERNELS, compilers[i], "look_up"), "cmp");
        assert_matches(code_of(KERNELS, compilers[i], "look_up --safety-checks"),
                       "cmp(.*\n)+.*ud[12]");
    }
    write_file("array.cc",
               "#include <array>\nint get(std::array<int, 4> &a, int i) { return a[i]; }\n");
    assert_contains(code_of("array.cc", "g++", "get --safety-checks"), "assert");
}

static void inline_assembly_stays_right_under_intel_syntax(void **state) {
    (void)state;
    assert_contains(code_of(INLINE_ASSEMBLY, "clang-22", "copy_through"), "rax, 7");
    const char *shown = code_of(INLINE_ASSEMBLY, "gcc", "copy_through");
    assert_contains(shown, "shown in AT&T syntax");
    assert_contains(shown, "%rdi, %rax");
    for (size_t i = 0; i < COUNT_OF(compilers); i++) {
        assert_matches(code_of(INLINE_ASSEMBLY, compilers[i], "copy_through --view machine"),
                       "mov +rax, rdi");
        assert_matches(code_of(INLINE_ASSEMBLY, compilers[i], "awkward --view machine"), " e8 ");
        shown = run("strata show " INLINE_ASSEMBLY " ordinary --compiler %s", compilers[i]);
        assert_contains(shown, "inlined doubled");
        assert_lacks(shown, "%r");
    }
}

static void a_merged_function_says_where_its_code_is(void **state) {
    (void)state;
    write_file(
        "twins.c",
        "int one(int x) { return x * 321; }\nint other(int) __attribute__((alias(\"one\")));\n");
    const char *views[] = {"asm", "ir-opt", "machine"};
    for (size_t i = 0; i < COUNT_OF(views); i++) {
        const char *shown = code_of("twins.c", "gcc", format("other --view %s", views[i]));
        assert_int_equal(count_occurrences(shown, "other was merged into one"), 1);
        assert_matches(shown, "321|0x141");
    }
}

static void clang_shows_which_passes_changed_a_function(void **state) {
    (void)state;
    const char *shown = code_of(KERNELS, "clang-22", "accumulate --view passes");
    assert_contains(shown, "LoopVectorizePass");
    assert_matches(shown, "^ *\\+.*<4 x i32>");
    Outcome refused = attempt("strata show " KERNELS " total --compiler gcc --view passes");
    assert_int_equal(refused.status, 2);
    assert_contains(refused.err, "clang");
}

static void sources_as_people_save_them_show_the_right_lines(void **state) {
    (void)state;
    write_file("-odd name.h", "\xef\xbb\xbf/* caf\xe9 */\r\n\r\nint f(int x) {\r\n\treturn x * 77; "
                              "/* \x1b[31m */\r\n}\r\n");
    for (size_t i = 0; i < COUNT_OF(compilers); i++) {
        const char *shown = run("strata show './-odd name.h' f --compiler %s", compilers[i]);
        assert_matches(shown, "name.h:4 +return x \\* 77; /\\* \\\\x1b");
        assert_lacks(shown, "\r");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_view_shows_one_function_tied_to_its_source),
        cmocka_unit_test(the_early_views_still_have_the_call),
        cmocka_unit_test(assembly_and_machine_code_agree_on_inlined_calls),
        cmocka_unit_test(inlined_calls_are_named_and_their_lines_found),
        cmocka_unit_test(the_tree_is_that_of_the_right_overload_or_instance),
        cmocka_unit_test(trees_that_differ_only_in_a_number_are_told_apart),
        cmocka_unit_test(a_line_in_an_early_view_is_in_the_function_around_it),
        cmocka_unit_test(remarks_stand_under_their_line_and_can_be_filtered),
        cmocka_unit_test(each_loop_has_the_vectorisers_verdict),
        cmocka_unit_test(the_plain_style_is_the_compilers_own_text),
        cmocka_unit_test(the_code_is_what_the_compiler_makes_unwatched),
        cmocka_unit_test(gccs_lines_are_the_same_with_less_debug_information),
        cmocka_unit_test(safety_checks_add_a_trap),
        cmocka_unit_test(inline_assembly_stays_right_under_intel_syntax),
        cmocka_unit_test(a_merged_function_says_where_its_code_is),
        cmocka_unit_test(clang_shows_which_passes_changed_a_function),
        cmocka_unit_test(sources_as_people_save_them_show_the_right_lines),
    };
    return RUN_TESTS(tests);
}
