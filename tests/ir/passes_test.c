#include "ir/text.h"

#define COUNTS \
    "jq -r '.changes[] | \"\\(.pass) \\(.function) \\(.added) \\(.removed) \\(.changed)\"'"

static const char *changes(const char *arguments) {
    Outcome outcome = attempt("strata ir passes --json %s | " COUNTS, arguments);
    assert_string_equal(outcome.err, "");
    return outcome.out;
}

static void make_log(const char *path, int version, const char *flags) {
    run("clang-%d -O1 -c $FIXTURES/ir/hoist.c -o /dev/null %s 2> %s", version, flags, path);
}

static void llvm_agrees_on_which_passes_changed_something(void **state) {
    (void)state;
    make_log("all.log", 22, "-mllvm -print-after-all -mllvm -print-loop-func-scope");
    make_log("changed.log", 22, "-mllvm -print-changed -mllvm -print-loop-func-scope");
    const char *ours = run("strata ir passes all.log --json --function hoist | jq -r "
                           "'.changes[].pass' | grep 'Pass$'");
    /* GlobalOptPass is the one module pass that touches it. */
    assert_string_equal(replaced(ours, "GlobalOptPass\n", ""),
                        run("sed -nE 's/^\\*\\*\\* IR Dump After (\\w+Pass) on (.* )?\\(?hoist\\)? "
                            "\\*\\*\\*$/\\1/p' changed.log"));
    assert_string_equal(changes("all.log --function hoist --pass pass"),
                        changes("changed.log --function hoist --pass pass"));
    assert_matches(run("strata ir passes all.log"),
                   "^ +[0-9]+ +0 +[0-9]+ +[0-9]+  SROAPass +shift$");
}

static void a_pass_shows_its_diff_and_takes_the_blame(void **state) {
    (void)state;
    for (int version = 14; version <= 22; version += 8) {
        make_log("a.log", version, "-mllvm -print-after-all");
        assert_matches(run("strata ir passes a.log --function shift --pass instcombine"),
                       "^-  %[0-9]+ = mul nsw i32 %0, 8\n\\+  %[0-9]+ = shl nsw i32 %0, 3$");
        assert_matches(run("strata ir passes a.log --blame 'shl nsw i32  %%0,3'"),
                       "^in shift:\n  created by InstCombinePass ");
        assert_matches(run("strata ir passes a.log --blame 'mul nsw i32 %%0, 8' --json | jq -r "
                           "'.events[] | .kind + \" \" + .pass'"),
                       "^present .*\nchanged SROAPass\nremoved InstCombinePass$");
    }
    const char *missing[] = {"--blame fdiv", "--pass nosuch", "--function nosuch"};
    for (size_t i = 0; i < COUNT_OF(missing); i++)
        assert_int_equal(attempt("strata ir passes a.log %s", missing[i]).status, 1);
    Outcome outcome = attempt("strata ir passes $FIXTURES/ir/forms.mlir");
    assert_int_equal(outcome.status, 2);
    assert_contains(outcome.err, "has no dumps of passes");
}

static void a_loop_is_compared_on_its_own_blocks(void **state) {
    (void)state;
    const char *namings[] = {"", "-fno-discard-value-names"};
    for (size_t i = 0; i < COUNT_OF(namings); i++) {
        run("clang-22 -O1 -Xclang -disable-llvm-passes %s -S -emit-llvm $FIXTURES/ir/hoist.c -o "
            "a.ll &&"
            "opt-22 a.ll -passes='sroa,loop-mssa(licm),verify,no-op-function' -print-after-all "
            "-disable-output 2> a.log",
            namings[i]);
        assert_contains(read_file("a.log").data, "; Preheader:");
        /* Each loop loses one operation to its preheader, and no later pass is held to have done
         * it. */
        const char *found = changes("a.log --function hoist");
        assert_string_equal(strstr(found, "LICM"), "LICMPass hoist 1 1 0\nLICMPass hoist 1 1 0\n");
        assert_matches(run("strata ir passes a.log --blame 'sub nsw'"), "^  moved by LICMPass");
    }
    for (int version = 14; version <= 22; version += 8) {
        make_log("a.log", version, "-mllvm -print-after-all");
        assert_lacks(run("strata ir passes a.log --blame 'call void @effect' --function hoist"),
                     "removed");
    }
}

/* LLVM 14's banner does not name a loop's function, and here another was the last to change. */
static void a_loop_belongs_to_the_function_that_passes_are_on(void **state) {
    (void)state;
    write_file("a.c", "void f(int *a, int n) { for (int i = 0; i < n; i++) a[i] = n; }\n"
                      "int g(int *a, int n) { while (*a < n) a++; return *a; }\n");
    run("clang-14 -O1 -Xclang -disable-llvm-passes -S -emit-llvm a.c");
    const char *opt = "opt-14 a.ll -disable-output 2> a.log "
                      "-passes='function(mem2reg,loop-simplify,lcssa),function(loop-rotate)'";
    const char *options[] = {"-print-after-all", "-print-changed"};
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        run("%s %s", opt, options[i]);
        assert_matches(changes("a.log --pass LoopRotate"),
                       "^LoopRotatePass f [0-9 ]+\nLoopRotatePass g [0-9 ]+$");
    }
    run("%s -print-changed=quiet", opt);
    assert_contains(attempt("strata ir passes a.log").err, "which function this loop is in");
}

static void an_exit_block_may_be_dumped_twice(void **state) {
    (void)state;
    write_file("a.ll", "define void @f(i1 %a, i1 %b, i32 %x, ptr %p) {\n  br label %top\ntop:\n"
                       "  %y = mul i32 %x, %x\n  store volatile i32 %y, ptr %p\n  br i1 %a, label "
                       "%out, label %end\n"
                       "end:\n  br i1 %b, label %out, label %top\nout:\n  ret void\n}\n");
    run("opt-22 a.ll -passes='loop-mssa(licm),no-op-function' -print-after-all -disable-output 2> "
        "a.log");
    assert_matches(read_file("a.log").data, "ret void\n\nout:");
    assert_string_equal(changes("a.log"), "LICMPass f 1 1 0\n");
}

static void the_inliner_answers_for_what_it_deletes(void **state) {
    (void)state;
    run("clang-22 -O1 -c $FIXTURES/ir/shapes.cc -o /dev/null -mllvm -print-after-all 2> a.log");
    assert_matches(changes("a.log --function square"), "^InlinerPass _ZL6squarei 0 [1-9] 0$");
}

static void machine_ir_is_compared_with_itself(void **state) {
    (void)state;
    make_log("a.log", 22, "-g -mllvm -print-after-all");
    const char *found = changes("a.log --function shift");
    assert_matches(found, "-isel\\) shift [1-9][0-9]* 0 0$");
    assert_lacks(found, "slotindexes");
    assert_lacks(found, "livedebug");
    assert_lacks(run("strata ir passes a.log --blame 'ret i32'"), "removed");
    assert_matches(run("strata ir passes a.log --function shift --pass virtregrewriter"),
                   "^-.*%[0-9]+:gr.*\n(.*\n)*\\+.*\\$e");
}

static void mlir_logs_mix_functions_and_modules(void **state) {
    (void)state;
    write_file("a.mlir", "func.func @f(%a: index) -> index {\n %b = affine.apply affine_map<(d) -> "
                         "(d floordiv 3)>(%a)\n"
                         " %c = arith.muli %b, %b : index\n %d = arith.muli %b, %b : index\n"
                         " %e = arith.addi %c, %d : index\n return %e : index\n}\n"
                         "func.func private @dead() {\n return\n}\n");
    const char *scopes[] = {"", "--mlir-print-ir-module-scope",
                            "--mlir-print-ir-before-all --mlir-print-debuginfo"};
    for (size_t i = 0; i < COUNT_OF(scopes); i++) {
        run("mlir-opt-22 a.mlir --mlir-disable-threading --mlir-print-ir-after-all %s "
            "--pass-pipeline="
            "'builtin.module(strip-debuginfo,func.func(cse),symbol-dce,func.func(cse))' > a.log "
            "2>&1",
            scopes[i]);
        assert_string_equal(changes("a.log"),
                            "CSE (cse) f 0 1 1\nSymbolDCE (symbol-dce) dead 0 2 0\n");
    }
}

static const char *paddle_dump(const char *when, const char *pass, const char *program) {
    return format("--- Running PIR pass [%s]\n===------===\n   IRPrinting on builtin.module %s %s "
                  "pass\n===------===\n%s\n",
                  pass, when, pass, program);
}

static void paddle_logs_read_through_a_logger(void **state) {
    (void)state;
    const char *first = read_file(IR_FIXTURES "/control.pir").data;
    const char *second = replaced(first, "0x55aa01b2c3d0", "0x55aa01b2ffff");
    const char *third = replaced(second, "pd_op.scale", "pd_op.fused_scale");
    write_file("a.log", format("%s%s%s", paddle_dump("before", "idle_pass", first),
                               paddle_dump("after", "idle_pass", second),
                               paddle_dump("after", "fuse_pass", third)));
    assert_string_equal(changes("a.log"), "fuse_pass null 0 0 1\n");
    run("sed 's/^/41: /; s/$/\\r/' a.log > b.log");
    assert_string_equal(changes("- < b.log"), "fuse_pass null 0 0 1\n");
    assert_contains(run("strata ir passes b.log --blame fused"), "created by fuse_pass (step 2)");

    Outcome cut = attempt("head -n -8 a.log | strata ir passes -");
    assert_int_equal(cut.status, 0);
    assert_contains(cut.err, "this dump is cut short");
    assert_string_equal(cut.out, "0 changes in 2 steps\n");
}

/* What real tools write on standard error. Several quote IR, or source that looks like it. */
static void write_messages(void) {
    write_file("noisy.c",
               "int store, ret;\nint f(int x) {\n  store = x == 1.5;\nunused:\n  ret;\n}\n");
    write_file("noisy.mlir", "func.func @f(%a: index) -> i64 {\n  return %a : index\n}\n");
    write_file("noisy.ll", "define void @hoist(void %x) {\n");
    write_file("noisy.rs", "fn main() { let call = 1; }\n");
    write_file("quiet.mlir", "func.func @f() {\n return\n}\n");
    run("mkdir -p messages && cd messages && { "
        "clang-22 -Wall -c ../noisy.c 2> clang; "
        "clang-22 -Wall -fno-diagnostics-show-line-numbers -fcolor-diagnostics -c ../noisy.c 2> "
        "old;"
        "clang-22 -O2 -Rpass=. -Rpass-analysis=asm -c $FIXTURES/ir/hoist.c 2> remarks; "
        "clang-22 -O1 -ftime-report -c ../noisy.c 2> timers; "
        "rustc --emit=metadata ../noisy.rs 2> rustc; "
        "opt-22 ../noisy.ll 2> opt; mlir-opt-22 ../noisy.mlir 2> mlir; "
        "mlir-opt-22 ../quiet.mlir --cse --mlir-timing --mlir-pass-statistics 2> report; "
        "mlir-opt-22 ../quiet.mlir --cse --mlir-timing --mlir-output-format=json 2> json; "
        "rm *.o *.rmeta; } > /dev/null; for f in *; do test -s $f || exit 1; done");
    write_file("messages/build", "[3/10] Building CXX object a.o\n   Compiling a v0.1.0\nSummary:\n"
                                 "call to f was inlined\ntarget a failed\n{\n  \"a\": 1\n}\n"
                                 "make[1]: *** [Makefile:2: a.o] Error 1\n");
}

/* `next_dump` is an awk condition for the line that a message may stand before. */
static void assert_messages_change_nothing(const char *log, const char *next_dump) {
    const char *summary = "jq -c '.steps, (.changes[] | del(.line))'";
    const char *expected = run("strata ir passes %s --json | %s", log, summary);
    assert_contains(expected, "\"pass\"");
    Str names = str_of(run("ls messages/*"));
    for (Str name; str_next_line(&names, &name);) {
        /* After every other dump, since one after each would be no change. */
        run("awk '%s && n++ %% 2 == 0 { while ((getline m < f) > 0) print m; close(f) } 1' f=%.*s "
            "%s "
            "> noisy.log",
            next_dump, STR_ARG(name), log);
        Outcome outcome = attempt("strata ir passes noisy.log --json | %s", summary);
        assert_string_equal(format("%.*s %s%s", STR_ARG(name), outcome.err, outcome.out),
                            format("%.*s %s", STR_ARG(name), expected));
    }
}

static void messages_between_dumps_change_nothing(void **state) {
    (void)state;
    write_messages();
    make_log("all.log", 22, "-mllvm -print-after-all -mllvm -filter-print-funcs=hoist");
    make_log("changed.log", 22, "-mllvm -print-changed");
    assert_messages_change_nothing("all.log", "/\\*\\*\\* IR /");
    assert_messages_change_nothing("changed.log", "/\\*\\*\\* IR /");

    write_file("a.mlir", "func.func private @g()\nfunc.func @f(%a: index) -> index {\n"
                         " %b = arith.muli %a, %a : index\n %c = arith.muli %a, %a : index\n"
                         " %d = arith.addi %b, %c : index\n return %d : index\n}\n");
    run("mlir-opt-22 a.mlir --mlir-disable-threading --mlir-print-ir-after-all --pass-pipeline="
        "'builtin.module(sccp,func.func(cse,sccp,cse),symbol-dce,sccp,cse)' 2>&1 > /dev/null | "
        "grep . > mlir.log");
    assert_messages_change_nothing("mlir.log", "/IR Dump/");

    const char *programs[] = {IR_FIXTURES "/control.pir", IR_FIXTURES "/first-form.pir"};
    for (size_t i = 0; i < COUNT_OF(programs); i++) {
        const char *first = read_file(programs[i]).data, *second = replaced(first, "= \"", "= \"x");
        write_file("paddle.log",
                   format("%s%s%s%s", paddle_dump("before", "a", first),
                          paddle_dump("after", "a", first), paddle_dump("after", "b", second),
                          paddle_dump("after", "c", second)));
        assert_messages_change_nothing("paddle.log", "/^--- Running/");
    }
}

static void a_log_is_read_in_colour_and_refused_as_diffs(void **state) {
    (void)state;
    make_log("a.log", 22, "-mllvm -print-changed");
    run("sed 's/^\\(.\\)/\\x1b[1;32m\\1\\x1b[0m/' a.log > colour.log; tr '\\n' '\\r' < a.log > "
        "cr.log");
    assert_contains(changes("a.log"), "SROAPass");
    assert_string_equal(changes("colour.log"), changes("a.log"));
    run("sed '/\"/!s/ /\\xc2\\xa0/g' a.log > pasted.log");
    assert_string_equal(changes("pasted.log"), changes("a.log"));
    assert_contains(attempt("strata ir passes cr.log").err, "its lines end in CR alone");
    const char *forms[] = {"-mllvm -print-changed=diff", "-mllvm -print-changed=cdiff-quiet"};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        make_log("a.log", 22, forms[i]);
        assert_contains(attempt("strata ir passes a.log").err, "has diffs in place of dumps");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(llvm_agrees_on_which_passes_changed_something),
        cmocka_unit_test(a_pass_shows_its_diff_and_takes_the_blame),
        cmocka_unit_test(a_loop_is_compared_on_its_own_blocks),
        cmocka_unit_test(a_loop_belongs_to_the_function_that_passes_are_on),
        cmocka_unit_test(an_exit_block_may_be_dumped_twice),
        cmocka_unit_test(the_inliner_answers_for_what_it_deletes),
        cmocka_unit_test(machine_ir_is_compared_with_itself),
        cmocka_unit_test(mlir_logs_mix_functions_and_modules),
        cmocka_unit_test(paddle_logs_read_through_a_logger),
        cmocka_unit_test(messages_between_dumps_change_nothing),
        cmocka_unit_test(a_log_is_read_in_colour_and_refused_as_diffs),
    };
    return RUN_TESTS(tests);
}
