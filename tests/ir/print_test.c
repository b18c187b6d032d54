#include "base/buffer.h"
#include "ir/read/recognize.h"
#include "ir/text.h"

#define MLIR_OPT "mlir-opt-22 --allow-unregistered-dialect"

/* The compiler's text prints back to the byte, and the renumbered one is the same to LLVM. */
static void check_llvm(const char *compile, int version) {
    run("%s -o made.ll", compile);
    Outcome printed = attempt("strata ir print made.ll | cmp - made.ll");
    assert_string_equal(printed.err, "");
    assert_int_equal(printed.status, 0);
    run("strata ir print --renumber made.ll > new.ll && strata ir diff made.ll new.ll");
    const char *strip = format("opt-%d -S -passes=strip -preserve-ll-uselistorder=false", version);
    run("llvm-as-%d new.ll && cmp <(%s < made.ll | sed 's/ *;.*//') <(%s < new.ll | sed 's/ "
        "*;.*//')",
        version, strip, strip);
    assert_string_equal(run("grep -E '^ +%%[^0-9].* = ' new.ll || true"), "");
}

static void llvm_ir_survives_printing_and_renumbering(void **state) {
    (void)state;
    for (int version = 14; version <= 22; version += 8) {
        const char *clang = format("clang-%d -S -emit-llvm $FIXTURES/ir/shapes.cc", version);
        check_llvm(format("%s -O2 -g -fno-discard-value-names", clang), version);
        check_llvm(format("%s -O0", clang), version);
    }
    check_llvm("rustc --crate-type lib -g --emit llvm-ir $FIXTURES/ir/words.rs", 22);
}

static void llvm_counts_what_the_text_leaves_unnamed(void **state) {
    (void)state;
    write_file("hand.ll", "%T = type { i32 }\n"
                          "declare i32 @g()\n"
                          "define %T @f(i32, %T %T) { call i32 @g()\n"
                          "  %\"a b\" = add i32 %0, %2\n"
                          "  br label %3\n"
                          "  %x = phi %T [ %T, %1 ]\n"
                          "  %y = insertvalue %T %x, i32 %\"a b\", 0 ; not %x\n"
                          "  ret %T %y }\n");
    run("llvm-as-22 hand.ll && strata ir print --renumber hand.ll | llvm-as-22 -o new.bc");
    assert_contains(run("strata ir print --renumber hand.ll 2>&1"),
                    "define %T @f(i32, %T %1) {\n  call i32 @g()\n  %4 = add i32 %0, %3\n"
                    "  br label %5\n  %6 = phi %T [ %1, %2 ]\n"
                    "  %7 = insertvalue %T %6, i32 %4, 0 ; not %x\n  ret %T %7\n}\n");
}

static void mlir_means_the_same_after_renumbering(void **state) {
    (void)state;
    const char *makers[] = {"cat", MLIR_OPT, MLIR_OPT " --mlir-print-op-generic",
                            MLIR_OPT " --mlir-print-debuginfo"};
    const char *expected = run(MLIR_OPT " --mlir-print-op-generic $FIXTURES/ir/forms.mlir");
    for (size_t i = 0; i < COUNT_OF(makers); i++) {
        const char *text = run("%s $FIXTURES/ir/forms.mlir", makers[i]);
        strata_ir_program_destroy(read_ir(text, NULL));
        const char *renumbered = reprint(text, true);
        write_file("new.mlir", renumbered);
        assert_string_equal(run(MLIR_OPT " --mlir-print-op-generic new.mlir"), expected);
        assert_string_equal(reprint(renumbered, true), renumbered);
        assert_string_equal(diff_summary(text, renumbered), "0 0 0");
        assert_lacks(renumbered, "%c");
    }
}

static void paddle_prints_back_and_renumbers(void **state) {
    (void)state;
    const char *text = read_file(IR_FIXTURES "/control.pir").data;
    strata_ir_program_destroy(read_ir(text, NULL));
    assert_string_equal(reprint(text, false), text);
    const char *shifted =
        run("sed -E '/note/!s/%%(arg_)?([2-9]|0 \\{)/%%\\15\\2/g' $FIXTURES/ir/control.pir");
    assert_contains(shifted, "(%57, %58)");
    assert_string_equal(reprint(shifted, true), text);

    const char *banner = "===----===\nSome Program\n===----===\n";
    const char *two = format("%s%s\n%s%s", banner, text, banner, text);
    strata_ir_program_destroy(read_ir(two, NULL));
    assert_string_equal(reprint(two, true), two);
}

static void how_a_file_was_saved_makes_no_difference(void **state) {
    (void)state;
    run("clang-22 -S -emit-llvm -O1 -g $FIXTURES/ir/shapes.cc -o a.ll && cp "
        "$FIXTURES/ir/{control.pir,forms.mlir} .");
    const char *files[] = {"a.ll", "control.pir", "forms.mlir"};
    const char *edits[] = {
        "s/$/\\r/",
        "1s/^/\\xef\\xbb\\xbf/",
        "s/^ *//",
        "s/^/\\t /; s/$/  /",
        "s/^/332: /",
        "s/.*/\\x1b[1;32m&\\x1b[0m/",
        ":more; s/^\\([^\"]*\\) /\\1\\xc2\\xa0/; t more", /* as copied from a web page */
        "s/^/I0312 09:15:02.123456 881 print.cc:41] /",
        "s/^/[2025-01-02 03:04:05,678] [INFO] /; s/$/\\r/",
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const char *expected = run("strata ir print %s", files[i]);
        for (size_t j = 0; j < COUNT_OF(edits); j++)
            assert_string_equal(run("sed '%s' %s | strata ir print -", edits[j], files[i]),
                                expected);
    }
    assert_string_equal(run("tr '\\n' '\\r' < control.pir | strata ir print -"),
                        read_file("control.pir").data);
    assert_string_equal(
        run("printf '\"a.b\"() {c = \"\\302\\240\"} : () -> ()' | strata ir print -"),
        "\"a.b\"() {c = \"\xc2\xa0\"} : () -> ()\n");
    /* glog marks only a message's first line. */
    assert_string_equal(
        run("sed '1s/^/W1130 23:01:02.000003 77 a_b.cc:9] /' control.pir | strata ir print -"),
        read_file("control.pir").data);
}

static void damage_is_pointed_at_and_kept(void **state) {
    (void)state;
    static const struct {
        const char *text, *warning;
    } cases[] = {
        {"{\n(%0) = \"a\" () {} : () -> f32\n  ....(略)\n}\n",
         "in:3:3: something is left out here\n      ....(略)\n      ^"},
        {"{\n(%0) = \"a\" () {} : () -> f32\n", "in:1:1: the text ends before the closing brace"},
        {"7: (%1) = \"é\" (%0) {} : (f32) -> f32\n",
         "in:1:16: %0 is never defined\n    7: (%1) = \"é\" (%0) {} : (f32) -> f32\n               "
         "    ^"},
        {"(%0) = \"a\" () {k:[1,\n(%1) = \"b\" () {} : () -> f32\n",
         "in:1:18: this '[' is never closed"},
        {"(%0) = \"a\" () {} : () -> f32\n() = \"b\" (%0) {} : (i64) -> \n",
         "in:2:11: %0 is used as i64, but defined as f32"},
        {"(%0, %1) = \"a\" () {} : () -> f32\n", "the results and their types differ in number"},
        {"%0 = \"t.a\"() : () -> i1\n%0 = \"t.a\"() : () -> i1\n",
         "in:2:1: %0 is defined a second time"},
        {"%0 = \"t.a\"(%1,\n%1 = \"t.b\"() : () -> i1\n", "in:1:15: expected an operand"},
        {"%0 = \"t.a\"() : () -> i1\n\"t.b\"(%0) : (f32) -> ()\n",
         "in:2:7: %0 is used as f32, but defined as i1"},
        {"!a = memref<8\nfunc.func @f() {\n}\n", "in:1:12: this '<' is never closed"},
        {"func.func @f() {\n  cf.br ^gone\n}\n", "in:2:9: no block is named ^gone"},
        {"func.func @f() {\n  t.a \"open\n  return\n}\n", "in:2:7: this string is never closed"},
        {"define void @f() {\n  call void @g(i32 1,\n  ret void\n}\n",
         "in:2:15: this '(' is never closed"},
        {"define void @f() {\n  ret void\ndefine void @g() {\n  ret void\n}\n",
         "in:1:1: the text ends before"},
        {"define i64 @f(i32 %a) {\n  ret i64 %a\n}\n",
         "in:2:11: %a is used as i64, but defined as i32"},
        {"define void @f() {\n  ret void\n}\nSegmentation fault\n", "in:4:1: this line is not IR"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *warnings;
        strata_ir_program_destroy(read_ir(cases[i].text, &warnings));
        assert_contains(warnings, cases[i].warning);
        write_file("damaged", cases[i].text);
        run("strata ir print damaged > out && cmp <(sed 's/^7://' damaged | tr -d ' \\n') <(tr -d "
            "' \\n' < out)");
    }
}

static void what_is_not_ir_is_refused(void **state) {
    (void)state;
    static const struct {
        const char *command, *message;
    } cases[] = {
        {"echo", "is empty"},
        {"echo 'int main(void) { return 0; }'", "is not LLVM IR, MLIR or Paddle's IR"},
        {"echo '@a = global i8 0' | llvm-as-22", "is LLVM bitcode"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Outcome outcome = attempt("(%s) > bad; strata ir print bad", cases[i].command);
        assert_int_equal(outcome.status, 2);
        assert_contains(outcome.err, cases[i].message);
    }
}

static void a_function_or_a_slice_can_be_picked(void **state) {
    (void)state;
    write_file("a.ll",
               "define i32 @_ZN2ns3addEi(i32 %a) {\n  %b = add i32 %a, 1\n  %c = add i32 %a, 2\n"
               "  br label %end\n\nend:\n  %d = mul i32 %b, %b\n  ret i32 %c\n}\n\n"
               "define i32 @g() {\n  %d = add i32 1, 1\n  ret i32 %d\n}\n");
    assert_string_equal(run("strata ir print a.ll --function @g --renumber"),
                        "define i32 @g() {\n  %1 = add i32 1, 1\n  ret i32 %1\n}\n");
    assert_string_equal(run("strata ir print a.ll --function ns::add --slice %%d"),
                        "define i32 @_ZN2ns3addEi(i32 %a) {\n  %b = add i32 %a, 1\n\nend:\n  %d = "
                        "mul i32 %b, %b\n}\n");
    Outcome several = attempt("strata ir print a.ll --slice d");
    assert_int_equal(several.status, 1);
    assert_contains(several.err, "2 functions have a %d");
    assert_int_equal(attempt("strata ir print a.ll --slice %%e").status, 1);
    assert_int_equal(attempt("strata ir print a.ll --function h").status, 1);
    assert_string_equal(run("strata ir print a.ll --json | jq -r '.form, .lines[1]'"),
                        "llvm\n  %b = add i32 %a, 1\n");

    /* A loop's argument depends on what the loop yields. */
    const char *slice =
        run("strata ir print $FIXTURES/ir/forms.mlir --function loops --slice %%next");
    assert_contains(slice, "!row = memref<8xf32>\nfunc.func @loops");
    assert_contains(slice, "%zero = arith.constant");
    assert_contains(slice, "scf.yield %next");
    assert_lacks(slice, "scf.parallel");
    run("strata ir print $FIXTURES/ir/forms.mlir --function loops | " MLIR_OPT);
}

static void mutate(Buffer *text, uint64_t *seed) {
    static const char bytes[] = "%^@!#\"(){}[]<>,:;= \n\\0a/-";
    size_t at = random_below(seed, text->size);
    size_t size = random_below(seed, MIN(40, text->size - at));
    switch (random_below(seed, 4)) {
    case 0: memmove(text->data + at, text->data + at + size, (text->size -= size) - at); break;
    case 1: text->size = MAX(at, text->size / 2); break;
    default: text->data[at] = bytes[random_below(seed, sizeof bytes - 1)];
    }
}

static size_t count_ink(const char *text) {
    size_t count = 0;
    for (; *text; text++) count += !is_space(*text);
    return count;
}

static void any_damage_reads_without_loss(void **state) {
    (void)state;
    const char *texts[] = {
        read_file(IR_FIXTURES "/control.pir").data,
        read_file(IR_FIXTURES "/forms.mlir").data,
        run(MLIR_OPT " --mlir-print-op-generic --mlir-print-debuginfo $FIXTURES/ir/forms.mlir"),
        run("clang-22 -S -emit-llvm -O1 -g $FIXTURES/ir/shapes.cc -o -"),
    };
    uint64_t seed = 5;
    for (int round = 0; round < 1200; round++) {
        const char *whole = texts[round % COUNT_OF(texts)];
        Buffer text = {0};
        buffer_puts(&text, whole);
        for (uint64_t edits = 1 + random_below(&seed, 6); edits--;) mutate(&text, &seed);
        const char *warnings, *damaged = buffer_text(&text);
        if (!ir_recognize(str_of(damaged), &(Str){0})) {
            buffer_deinit(&text);
            continue;
        }
        strata_ir_program *program = read_ir(damaged, &warnings);
        const char *printed = print_ir(program, (strata_ir_print_options){0});
        if (!strstr(warnings, "prefix")) assert_int_equal(count_ink(printed), count_ink(damaged));
        print_ir(program, (strata_ir_print_options){.renumber = true});
        assert_string_equal(diff_summary(damaged, damaged), "0 0 0");
        strata_ir_program *original = read_ir(whole, NULL);
        strata_ir_diff_destroy(strata_ir_diff_create(original, program, NULL, NULL, NULL));
        strata_ir_program_destroy(original);
        strata_ir_program_destroy(program);
        buffer_deinit(&text);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(llvm_ir_survives_printing_and_renumbering),
        cmocka_unit_test(llvm_counts_what_the_text_leaves_unnamed),
        cmocka_unit_test(mlir_means_the_same_after_renumbering),
        cmocka_unit_test(paddle_prints_back_and_renumbers),
        cmocka_unit_test(how_a_file_was_saved_makes_no_difference),
        cmocka_unit_test(damage_is_pointed_at_and_kept),
        cmocka_unit_test(what_is_not_ir_is_refused),
        cmocka_unit_test(a_function_or_a_slice_can_be_picked),
        cmocka_unit_test(any_damage_reads_without_loss),
    };
    return RUN_TESTS(tests);
}
