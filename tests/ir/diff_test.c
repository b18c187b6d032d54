#include "base/buffer.h"
#include "ir/text.h"

/* ---- A random program, which can be written in each form under any names ---- */

enum { BLOCKS = 4, BLOCK_SIZE = 6, SIZE = BLOCKS * BLOCK_SIZE, ARGUMENTS = 2 };

/* Few choices, so that many operations look alike. An operand is an argument's or operation's
 * index. */
typedef struct {
    unsigned name, type, constant, operands[2];
} Operation;

typedef struct {
    Operation operations[SIZE];
    unsigned targets[BLOCKS][2];
} Model;

static unsigned below(uint64_t *seed, unsigned limit) {
    return (unsigned)random_below(seed, limit);
}

static Model random_model(uint64_t *seed) {
    Model model;
    for (unsigned i = 0; i < SIZE; i++)
        model.operations[i] = (Operation){below(seed, 2),
                                          below(seed, 2),
                                          below(seed, 2),
                                          {below(seed, ARGUMENTS + i), below(seed, ARGUMENTS + i)}};
    for (unsigned i = 0; i < BLOCKS * 2; i++)
        model.targets[i / 2][i % 2] = 1 + below(seed, BLOCKS - 1);
    return model;
}

/* May leave the model as it was. */
static void edit(Model *model, uint64_t *seed, bool has_branches) {
    unsigned index = below(seed, SIZE);
    Operation *operation = &model->operations[index];
    unsigned first = operation->operands[0];
    switch (below(seed, has_branches ? 6 : 5)) {
    case 0: operation->name ^= 1; break;
    case 1: operation->type ^= 1; break;
    case 2: operation->constant ^= 1; break;
    case 3: operation->operands[below(seed, 2)] = below(seed, ARGUMENTS + index); break;
    case 4:
        operation->operands[0] = operation->operands[1];
        operation->operands[1] = first;
        break;
    default: model->targets[below(seed, BLOCKS)][below(seed, 2)] = 1 + below(seed, BLOCKS - 1);
    }
}

static void write_operation(Buffer *out, strata_ir_form form, const Operation *operation,
                            const unsigned names[3]) {
    const char *name = operation->name ? "sub" : "shl", *type = operation->type ? "i32" : "i64";
    if (form == STRATA_IR_LLVM)
        buffer_printf(out, "%%v%u = call %s @%s(i8 %%v%u, i8 %%v%u, i8 %u)\n", names[0], type, name,
                      names[1], names[2], operation->constant);
    else if (form == STRATA_IR_MLIR)
        buffer_printf(out, "%%v%u = t.%s %%v%u, %%v%u {k = %u} : %s\n", names[0], name, names[1],
                      names[2], operation->constant, type);
    else
        buffer_printf(out, "(%%v%u) = \"%s\" [id:%u] (%%v%u, %%v%u) {k:%u} : (b, b) -> %s\n",
                      names[0], name, names[0], names[1], names[2], operation->constant, type);
}

static const char *write_model(const Model *model, strata_ir_form form, uint64_t *seed) {
    unsigned names[ARGUMENTS + SIZE] = {0}, turn = below(seed, BLOCKS);
    for (unsigned i = 0; i < COUNT_OF(names); i++) {
        unsigned other = below(seed, i + 1);
        names[i] = names[other];
        names[other] = i;
    }
    Buffer out = {0};
    if (form == STRATA_IR_LLVM)
        buffer_printf(&out, "define void @f(i8 %%v%u, i8 %%v%u) {\n", names[0], names[1]);
    else if (form == STRATA_IR_MLIR)
        buffer_printf(&out, "func.func @f(%%v%u: i8, %%v%u: i8) {\n", names[0], names[1]);
    else buffer_printf(&out, "{\n^%%v%u, %%v%u\n", names[0], names[1]);
    for (unsigned i = 0; i < SIZE; i++) {
        const Operation *operation = &model->operations[i];
        unsigned block = i / BLOCK_SIZE;
        if (form != STRATA_IR_PIR && i % BLOCK_SIZE == 0)
            buffer_printf(&out, "%sb%u:\n", form == STRATA_IR_MLIR ? "^" : "",
                          (block + turn) % BLOCKS);
        write_operation(&out, form, operation,
                        (unsigned[]){names[ARGUMENTS + i], names[operation->operands[0]],
                                     names[operation->operands[1]]});
        if (form != STRATA_IR_PIR && i % BLOCK_SIZE == BLOCK_SIZE - 1)
            buffer_printf(&out,
                          form == STRATA_IR_MLIR ? "t.br ^b%u, ^b%u\n"
                                                 : "br i1 true, label %%b%u, label %%b%u\n",
                          (model->targets[block][0] + turn) % BLOCKS,
                          (model->targets[block][1] + turn) % BLOCKS);
    }
    const char *text = format("%s}\n", buffer_text(&out));
    buffer_deinit(&out);
    return text;
}

static void programs_are_equal_exactly_when_their_models_are(void **state) {
    (void)state;
    uint64_t seed = 11;
    for (int round = 0; round < 6000; round++) {
        strata_ir_form form = (strata_ir_form)(STRATA_IR_PIR + round % 3);
        Model before = random_model(&seed), after = before;
        for (unsigned edits = below(&seed, 3); edits--;) edit(&after, &seed, form != STRATA_IR_PIR);
        strata_ir_counts counts =
            diff_counts(write_model(&before, form, &seed), write_model(&after, form, &seed));
        assert_int_equal(counts.added + counts.removed + counts.changed == 0,
                         memcmp(&before, &after, sizeof before) == 0);
    }
}

/* ---- Real IR ---- */

/* Any digit of an instruction is part of a name, a type or a constant. Only another name for what
 * nothing uses, or another number for the same attributes or metadata, leaves the same program. */
static void any_digit_of_an_operand_matters(void **state) {
    (void)state;
    char *text =
        (char *)format("%s", run("clang-22 -S -emit-llvm -O2 $FIXTURES/ir/shapes.cc -o -"));
    const char *original = format("%s", text);
    size_t tried = 0;
    for (char *line = text; (line = strstr(line, "\n  ")); line++) {
        for (char *at = line + 4; !strchr("\n!#", *at); at++) {
            if (!is_digit(*at) || (line[3] == '%' && at < strchr(line, '='))) continue;
            *at ^= 1;
            assert_string_not_equal(diff_summary(original, text), "0 0 0");
            *at ^= 1;
            tried++;
        }
    }
    assert_true(tried > 300);
}

static void names_and_debug_information_are_no_difference(void **state) {
    (void)state;
    run("cp $FIXTURES/ir/shapes.cc a.cc && (echo; cat a.cc) > b.cc &&"
        "clang-22 -S -emit-llvm -O2 -g a.cc && clang-22 -S -emit-llvm -O2 -g "
        "-fno-discard-value-names b.cc");
    assert_string_equal(run("strata ir diff a.ll b.ll"), "");
    run("sed -i 's/effect(9)/effect(8)/' b.cc && clang-22 -S -emit-llvm -O2 b.cc");
    Outcome outcome = attempt("strata ir diff a.ll b.ll --function guarded --context 0");
    assert_int_equal(outcome.status, 1);
    assert_matches(outcome.out, "^@@ -[0-9]+,2 \\+[0-9]+,2 @@ _Z7guardedi\n-  invoke .*noundef 9");
    assert_contains(outcome.out, "\n0 added, 0 removed, 1 changed\n");
    run("strata ir diff a.ll b.ll --function sum");
    /* What has a body is code, whatever its name. */
    const char *defined = "define i8 @llvm.dbg.f() {\n  ret i8 1\n}\n";
    assert_string_equal(diff_summary(defined, defined), "0 0 0");
    assert_string_equal(diff_summary(defined, replaced(defined, "i8 1", "i8 2")), "0 0 1");
}

static const char *chain(unsigned inserted_before, unsigned changed) {
    Buffer out = {0};
    buffer_puts(&out, "define i32 @chain(i32 %0) {\n");
    unsigned next = 2, last = 0;
    for (unsigned i = 1; i <= 200; i++) {
        if (i == inserted_before) buffer_printf(&out, "  %%%u = mul i32 %%0, 3\n", next++);
        buffer_printf(&out, "  %%%u = %s i32 %%%u, %u\n", next, i == changed ? "sub" : "add", last,
                      i % 2);
        last = next++;
    }
    const char *text = format("%s  ret i32 %%%u\n}\n", buffer_text(&out), last);
    buffer_deinit(&out);
    return text;
}

static void one_edit_in_a_chain_is_one_operation(void **state) {
    (void)state;
    for (unsigned place = 1; place <= 200; place++) {
        assert_string_equal(diff_summary(chain(0, 0), chain(place, 0)), "1 0 0");
        assert_string_equal(diff_summary(chain(place, 0), chain(0, 0)), "0 1 0");
        assert_string_equal(diff_summary(chain(0, 0), chain(0, place)), "0 0 1");
    }
    write_file("a.ll", chain(0, 0));
    write_file("b.ll", chain(5, 0));
    assert_string_equal(
        attempt("strata ir diff a.ll b.ll --context 1").out,
        "--- a.ll\n+++ b.ll\n@@ -5,2 +5,3 @@ chain\n   %5 = add i32 %4, 0\n"
        "+  %6 = mul i32 %0, 3\n   %7 = add i32 %5, 1\n1 added, 0 removed, 0 changed\n");
    assert_string_equal(run("(strata ir diff a.ll b.ll --json; true) | jq -c '[.equal, .added, "
                            "(.hunks[].lines[] | select(.sign == \"+\").after)]'"),
                        "[false,1,6]\n");
}

static const char module[] =
    "@.str = private unnamed_addr constant [2 x i8] c\"a\\00\"\n"
    "define i32 @f(ptr %p) #0 {\n"
    "  %a = load i32, ptr %p, !range !0, !alias.scope !1\n"
    "  store ptr @.str, ptr %p, !noalias !1\n"
    "  ret i32 %a\n}\n"
    "declare void @g()\n"
    "attributes #0 = { nounwind }\n"
    "!0 = !{i32 0, i32 2}\n!1 = !{!2}\n!2 = distinct !{!2}\n!3 = !{!4}\n!4 = distinct !{!4}\n";

static void definitions_count_by_content_not_number(void **state) {
    (void)state;
    write_file("a.ll", module);
    const char *renamed =
        run("sed 's/#0/#7/; s/!0/!9/; s/@.str/@.str.5/; /^declare/d; 1i declare void @g()' a.ll");
    assert_string_equal(diff_summary(module, renamed), "0 0 0");
    const char *edits[][2] = {
        {"i32 0, i32 2", "i32 0, i32 3"},
        {"nounwind", "cold"},
        {"!noalias !1", "!noalias !3"},
        {", !range !0", ""},
        {"!range", "!other"},
        {"@g()", "@g(i8)"},
    };
    for (size_t i = 0; i < COUNT_OF(edits); i++)
        assert_string_equal(diff_summary(module, replaced(module, edits[i][0], edits[i][1])),
                            "0 0 1");
    assert_string_equal(diff_summary(module, replaced(module, "c\"a", "c\"b")), "0 0 2");

    write_file("b.ll", replaced(module, edits[0][0], edits[0][1]));
    assert_contains(attempt("strata ir diff a.ll b.ll").out,
                    "-!0 = !{i32 0, i32 2}\n+!0 = !{i32 0, i32 3}\n");
}

static void mlir_is_compared_through_its_aliases(void **state) {
    (void)state;
    const char *text = run("mlir-opt-22 --allow-unregistered-dialect $FIXTURES/ir/forms.mlir");
    const char *others[] = {"--mlir-print-local-scope", "--mlir-print-debuginfo",
                            "--no-implicit-module --mlir-print-unique-ssa-ids"};
    write_file("a.mlir", text);
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_string_equal(
            diff_summary(text,
                         run("mlir-opt-22 --allow-unregistered-dialect %s a.mlir", others[i])),
            "0 0 0");
    assert_string_equal(diff_summary(text, replaced(text, "d0 + 1", "d0 + 2")), "0 0 1");
    assert_string_equal(diff_summary(text, replaced(text, "a } %b", "a }  %b")), "0 0 1");
    assert_string_equal(diff_summary("module {\n t.a\n}\n", "t.a @x\n"), "0 0 1");
    assert_string_equal(
        diff_summary("t.a dense<0x7FC00000>\nt.b @x\n", "t.a dense<0x7F800000>\nt.b @x\n"),
        "0 0 1");
    assert_string_not_equal(
        diff_summary("func.call @a()\nfunc.call @b()\n", "func.call @b()\nfunc.call @a()\n"),
        "0 0 0");
    assert_string_not_equal(
        diff_summary("t.a @x {\n t.b %0\n}\nt.c %0\n", "t.a @x {\n t.b %0\n t.c %0\n}\n"), "0 0 0");
}

static void paddles_ids_and_pointers_are_no_difference(void **state) {
    (void)state;
    const char *text = read_file(IR_FIXTURES "/control.pir").data;
    const char *same[][2] = {
        {"[id:7]", "[id:1234]"}, {" [id:8]", ""}, {"0x55aa01b2c3d0", "0x7f0000001000"}};
    for (size_t i = 0; i < COUNT_OF(same); i++)
        assert_string_equal(diff_summary(text, replaced(text, same[i][0], same[i][1])), "0 0 0");
    const char *different[][2] = {{"0x-1x2048", "0x-1x1024"},
                                  {"2.5", "2.6"},
                                  {"{%9}", "{%8}"},
                                  {"<<NULL VALUE>>", "%1"},
                                  {"\"cf.yield\" (%0)", "\"cf.yield\" (%1)"},
                                  {"S0", "S1"},
                                  {"^kw:\n    %kwarg_gain", "^kw:\n    %kwarg_gain {k:1}"}};
    for (size_t i = 0; i < COUNT_OF(different); i++)
        assert_string_equal(diff_summary(text, replaced(text, different[i][0], different[i][1])),
                            "0 0 1");
    /* Of a value that was cut out, only the name is known. */
    assert_string_equal(diff_summary("(%9) = \"sub\" (%1, %2) {} : (b, b) -> b",
                                     "(%9) = \"sub\" (%2, %1) {} : (b, b) -> b"),
                        "0 0 1");
}

static void different_forms_are_refused(void **state) {
    (void)state;
    Outcome outcome = attempt("strata ir diff $FIXTURES/ir/control.pir $FIXTURES/ir/forms.mlir");
    assert_int_equal(outcome.status, 2);
    assert_contains(outcome.err, "can't be compared");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(programs_are_equal_exactly_when_their_models_are),
        cmocka_unit_test(any_digit_of_an_operand_matters),
        cmocka_unit_test(names_and_debug_information_are_no_difference),
        cmocka_unit_test(one_edit_in_a_chain_is_one_operation),
        cmocka_unit_test(definitions_count_by_content_not_number),
        cmocka_unit_test(mlir_is_compared_through_its_aliases),
        cmocka_unit_test(paddles_ids_and_pointers_are_no_difference),
        cmocka_unit_test(different_forms_are_refused),
    };
    return RUN_TESTS(tests);
}
