/* What a function refers to outside its own text is part of it, in every way to compare it. The
 * real tools check that each edited file is valid, and that it means something else. */
#include "ir/text.h"

typedef struct {
    const char *old, *new;
    bool differs; /* for the function `f` */
} Edit;

/* `@other` uses nothing that is edited. */
static const char llvm_text[] =
    "%inner = type { i32, i8 }\n%outer.3 = type { ptr, %inner }\n%unused = type { i8, i16 }\n"
    "$f = comdat any\n$group = comdat any\n"
    "@.str = private unnamed_addr constant [2 x i8] c\"a\\00\"\n"
    "@0 = private unnamed_addr constant [1 x ptr] [ptr @.str]\n"
    "@head = constant { i32, ptr } { i32 11, ptr @tail }, comdat($group)\n"
    "@tail = constant { i32, ptr, ptr } { i32 22, ptr @head, ptr @far }\n"
    "@far = global i32 33\n@count = thread_local global i32 44\n@spare = global %unused undef\n"
    "@jumps = constant ptr blockaddress(@f, %one)\n@either = alias i32, ptr @count\n"
    "define void @f(ptr byval(%inner) %p) #0 comdat {\n"
    "  %a = alloca %outer.3\n  %b = load i32, ptr @count, !range !0\n"
    "  call void @use(ptr @0, ptr @head, ptr @jumps, ptr @either) #1\n"
    "  br label %one\none:\n  br label %two, !llvm.loop !1\ntwo:\n  ret void\n}\n"
    "define void @other() {\n  ret void\n}\ndeclare void @use(ptr, ptr, ptr, ptr)\n"
    "attributes #0 = { \"target-cpu\"=\"x86-64\" }\nattributes #1 = { nounwind }\n"
    "!0 = !{i32 0, i32 2}\n!1 = distinct !{!1, !2}\n!2 = !{!\"llvm.loop.unroll.count\", i32 4}\n";

static const Edit llvm_edits[] = {
    {"{ i32, i8 }", "{ i32, i64 }", true},
    {"{ ptr, %inner }", "{ %inner, ptr }", true},
    {"$f = comdat any", "$f = comdat largest", true},
    {"$group = comdat any", "$group = comdat nodeduplicate", true},
    {"c\"a", "c\"b", true},
    {"i32 11", "i32 12", true},
    {"i32 22", "i32 23", true},
    {"i32 44", "i32 45", true},
    {"thread_local ", "", true},
    {"(@f, %one)", "(@f, %two)", true},
    {"alias i32, ptr @count", "alias i32, ptr @far", true},
    {"x86-64", "znver4", true},
    {"nounwind", "cold", true},
    {"i32 0, i32 2", "i32 0, i32 3", true},
    {"count\", i32 4", "count\", i32 8", true},
    {"i32 33", "i32 34", false},
    {"{ i8, i16 }", "{ i8, i32 }", false},
    {"@count = thread_local", "@count = internal thread_local unnamed_addr", false},
};

static const char mlir_text[] =
    "#map-1 = affine_map<(d0) -> (d0 + 1)>\n#both = [#map-1, dense_resource<listed> : "
    "tensor<1xi8>]\n"
    "!t = tensor<1xi32>\n"
    "memref.global constant @table : memref<1xi32> = dense_resource<weights>\n"
    "memref.global @spare : memref<1xi32> = dense_resource<spare>\n"
    "llvm.mlir.global constant @made() : i32 {\n  %a = llvm.mlir.constant(5 : i32) : i32\n"
    "  %b = llvm.mlir.constant(6 : i32) : i32\n  llvm.return %a : i32\n}\n"
    "func.func @f() attributes {a = #both, b = distinct[0]<>, c = distinct[1]<>, d = "
    "distinct[0]<>} {\n"
    "  %0 = arith.constant dense_resource<\"w 0\"> : !t\n"
    "  %1 = memref.get_global @table : memref<1xi32>\n"
    "  %2 = llvm.mlir.addressof @made : !llvm.ptr\n  return\n}\n"
    "func.func @other() {\n  return\n}\n"
    "{-#\n  dialect_resources: {\n    builtin: {\n      weights: \"0x0400000011000000\",\n"
    "      \"w 0\": \"0x0400000022000000\",\n      spare: \"0x0400000033000000\",\n"
    "      listed: \"0x0100000044\"\n    }\n  }\n#-}\n";

static const Edit mlir_edits[] = {
    {"0011", "0012", true},
    {"0022", "0023", true},
    {"0044", "0045", true},
    {"d0 + 1", "d0 + 2", true},
    {"!t = tensor<1xi32>", "!t = tensor<1xf32>", true},
    {"(5 : i32)", "(7 : i32)", true},
    {"llvm.return %a", "llvm.return %b", true},
    {"d = distinct[0]", "d = distinct[1]", true},
    {"0033", "0034", false},
};

static void assert_verdict(const char *edit, const char *command, bool differs) {
    Outcome outcome = attempt("%s", command);
    assert_string_equal(format("%s: %s: %d%s", edit, command, outcome.status, outcome.err),
                        format("%s: %s: %d", edit, command, differs));
}

/* `banner` starts a dump of a pass log. */
static void check_edits(const char *text, const Edit *edits, size_t count, const char *tool,
                        const char *banner) {
    write_file("a", text);
    const char *printed = run("%s < a | tee a.out", tool);
    for (const Edit *edit = edits; edit < edits + count; edit++) {
        write_file("b", replaced(text, edit->old, edit->new));
        assert_string_not_equal(run("%s < b | tee b.out", tool), printed);
        assert_verdict(edit->new, "strata ir diff a b", true);
        assert_verdict(edit->new, "strata ir diff a b --function f", edit->differs);
        assert_verdict(edit->new, "strata diff a b f", edit->differs);
        assert_verdict(edit->new,
                       "strata diff a b --json | jq -e 'all(.functions[]; .name != \"f\")'",
                       edit->differs);
        assert_verdict(edit->new, "strata ir diff a b --function other", false);
        run("for f in a b; do echo \"%s\"; cat $f.out; done > log", banner);
        assert_verdict(edit->new, "strata ir passes log --function f | grep -q '^0 changes'",
                       edit->differs);
    }
}

static void llvm_definitions_count_for_the_functions_that_use_them(void **state) {
    (void)state;
    check_edits(llvm_text, llvm_edits, COUNT_OF(llvm_edits), "opt-22 -S",
                "*** IR Dump After $f on [module] ***");
}

static void mlir_definitions_count_for_the_functions_that_use_them(void **state) {
    (void)state;
    check_edits(mlir_text, mlir_edits, COUNT_OF(mlir_edits), "mlir-opt-22",
                "// -----// IR Dump After $f ($f) //----- //");
}

static void made_up_names_are_no_difference(void **state) {
    (void)state;
    write_file("a", llvm_text);
    run("sed 's/outer.3/outer.17/; s/@0/@anon.5/; s/@.str/@.str.2/' a > b; llvm-as-22 b -o b.bc");
    assert_verdict("llvm", "strata ir diff a b --function f && strata diff a b", false);
    write_file("a", mlir_text);
    run("sed 's/weights/w/; s/w 0/x/; s/listed/y/; s/distinct.0/distinct[7/g' a > b; mlir-opt-22 "
        "b");
    assert_verdict(
        "mlir", "strata ir diff a b && strata ir diff a b --function f && strata diff a b", false);
}

static void a_blob_is_shown_in_part_and_printed_whole(void **state) {
    (void)state;
    const char *digits = run("printf '%%04000d' 0");
    const char *text = replaced(replaced(mlir_text, "tensor<1xi32>", "tensor<501xi32>"),
                                "0022000000", format("00%s22000000", digits));
    write_file("a", text);
    write_file("b", replaced(text, "22000000", "23000000"));
    const char *diff = attempt("strata ir diff a b").out;
    assert_matches(diff, "^-\"w 0\": \"0x040+\\.\\.\\.\" // 4018 characters, hash [0-9a-f]{16}$");
    assert_in_range(strlen(diff), 1, 2000);
    assert_string_equal(run("strata ir print a | sed -n '/^{-#/,$p'"), strstr(text, "{-#"));

    write_file("a", replaced(text,
                             "  %1 = memref.get_global @table : memref<1xi32>\n"
                             "  %2 = llvm.mlir.addressof @made : !llvm.ptr\n",
                             ""));
    const char *part = run("strata ir print a --function f | mlir-opt-22");
    assert_contains(part, digits);
    assert_contains(part, "0x0100000044");
}

static void data_that_was_left_out_is_not_passed_in_silence(void **state) {
    (void)state;
    write_file("a", mlir_text);
    run("mlir-opt-22 a -o b; mlir-opt-22 a --mlir-print-local-scope -o c");
    const char *commands[] = {"ir diff b c", "ir diff c c --function f", "diff b c", "diff c c f"};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        Outcome outcome = attempt("strata %s", commands[i]);
        assert_contains(outcome.err, "c: leaves out the data of a dense_resource");
        assert_int_equal(outcome.status, 0);
    }
}

static void a_change_to_a_blob_shows_across_dumps_of_functions(void **state) {
    (void)state;
    write_file("a", mlir_text);
    run("mlir-opt-22 a --mlir-disable-threading --mlir-print-ir-after-all -o /dev/null "
        "--pass-pipeline="
        "'builtin.module(symbol-dce,func.func(loop-invariant-code-motion),strip-debuginfo)' 2> "
        "log");
    assert_contains(run("strata ir passes log"), "0 changes");
    assert_matches(
        run("sed '/StripDebugInfo/,$s/0022/0023/' log | strata ir passes - --function f"),
        " 1  StripDebugInfo .* f\n1 change in");
}

static void each_chunk_of_a_split_file_has_its_own_aliases(void **state) {
    (void)state;
    const char *chunk =
        "#map = affine_map<(d0) -> (d0 + %d)>\nfunc.func @%s() attributes {m = #map} {\n"
        "  return\n}\n";
    const char *first = replaced(replaced(chunk, "%d", "1"), "%s", "f");
    const char *second = replaced(replaced(chunk, "%d", "2"), "%s", "g");
    write_file("a", format("%s// -----\n%s", first, second));
    run("sed 's/+ 2/+ 3/' a > b; mlir-opt-22 --split-input-file b");
    assert_verdict("f", "strata ir diff a b --function f", false);
    assert_verdict("g", "strata ir diff a b --function g", true);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(llvm_definitions_count_for_the_functions_that_use_them),
        cmocka_unit_test(mlir_definitions_count_for_the_functions_that_use_them),
        cmocka_unit_test(made_up_names_are_no_difference),
        cmocka_unit_test(a_blob_is_shown_in_part_and_printed_whole),
        cmocka_unit_test(data_that_was_left_out_is_not_passed_in_silence),
        cmocka_unit_test(a_change_to_a_blob_shows_across_dumps_of_functions),
        cmocka_unit_test(each_chunk_of_a_split_file_has_its_own_aliases),
    };
    return RUN_TESTS(tests);
}
