#include "base/buffer.h"
#include "ir/text.h"

static void the_example_prints_in_each_form(void **state) {
    (void)state;
    const char *expected = read_file(IR_FIXTURES "/first-form.pir").data;
    assert_string_equal(run("$BUILD/examples/build_ir"), expected);
    assert_string_equal(reprint(expected, false), expected);
    assert_string_equal(reprint(expected, true), expected);

    const char *today = run("$BUILD/examples/build_ir pir");
    assert_contains(today, "{\n    (%0) = \"builtin.get_parameter\" () {name:\"a\"} : () -> f32\n");
    assert_contains(today,
                    "(%3) {} : (vec[f32,f32]) -> tensor<-1x3xf16>, vec[i16,vec[i32,i64],f64]\n");
    assert_string_equal(reprint(today, false), today);

    /* `builtin` is a dialect that mlir-opt knows, with other operations. */
    assert_contains(run("$BUILD/examples/build_ir mlir | sed '2,$s/builtin/pd/' |"
                        "mlir-opt-22 --allow-unregistered-dialect"),
                    "(tuple<f32, f32>) -> (tensor<?x3xf16>, tuple<i16, tuple<i32, i64>, f64>)");
}

static strata_ir_operation add(strata_ir_program *program, strata_ir_block block,
                               strata_ir_new_operation operation) {
    operation.size = sizeof operation;
    return strata_ir_add_operation(program, block, &operation);
}

static strata_ir_value add_source(strata_ir_program *program, strata_ir_block block,
                                  strata_ir_type type) {
    strata_ir_new_operation source = {.name = "t.source", .result_types = &type, .result_count = 1};
    return strata_ir_result(program, add(program, block, source), 0);
}

static strata_ir_operation add_sink(strata_ir_program *program, strata_ir_block block,
                                    strata_ir_value value, const strata_ir_type *type) {
    return add(
        program, block,
        (strata_ir_new_operation){
            .name = "t.sink", .operands = &value, .operand_count = 1, .operand_types = type});
}

static void regions_and_attributes_make_sound_mlir(void **state) {
    (void)state;
    strata_ir_program *program = strata_ir_program_create(NULL);
    strata_ir_type i32 = strata_ir_scalar_type(program, STRATA_IR_I32);
    const strata_ir_new_attribute attributes[] = {
        {.name = "text", .kind = STRATA_IR_STRING, .text = "a\"b\\\n"},
        {.name = "big", .kind = STRATA_IR_REAL, .real = 1e20},
        {.name = "odd name", .kind = STRATA_IR_INTEGER, .integer = -3},
        {.name = "flag", .kind = STRATA_IR_BOOLEAN, .integer = 1},
        {.name = "type", .kind = STRATA_IR_TYPE, .type = strata_ir_text_type(program, "!t.thing")},
    };
    strata_ir_operation loop = add(
        program, strata_ir_body(program),
        (strata_ir_new_operation){
            .name = "t.loop", .attributes = attributes, .attribute_count = COUNT_OF(attributes)});
    strata_ir_region region = strata_ir_add_region(program, loop);
    strata_ir_block entry = strata_ir_add_block(program, region, &i32, 1);
    strata_ir_block exit = strata_ir_add_block(program, region, NULL, 0);
    strata_ir_operation sink = add_sink(program, exit, strata_ir_argument(program, entry, 0), NULL);
    add(program, entry,
        (strata_ir_new_operation){.name = "t.jump", .successors = &exit, .successor_count = 1});
    assert_true(strata_ir_verify(program, NULL, NULL));

    write_file("built.mlir", print_ir(program, (strata_ir_print_options){.form = STRATA_IR_MLIR}));
    const char *accepted = run("mlir-opt-22 --allow-unregistered-dialect built.mlir");
    assert_contains(accepted, "\"t.jump\"()[^bb1]");
    assert_contains(accepted, "{big = 1.000000e+20 : f64, flag = true, \"odd name\" = -3 : i64, "
                              "text = \"a\\22b\\\\\\0A\", type = !t.thing}");
    assert_string_equal(
        print_ir(program, (strata_ir_print_options){.form = STRATA_IR_MLIR, .operation = sink}),
        "\"t.sink\"(%0) : (i32) -> ()\n");
    strata_ir_program_destroy(program);
}

static const char *print_type(const strata_ir_program *program, strata_ir_type type) {
    Buffer text = {0};
    assert_true(strata_ir_print_type(program, type, STRATA_IR_PIR_2023, append_piece, &text, NULL));
    const char *kept = format("%s", buffer_text(&text));
    buffer_deinit(&text);
    return kept;
}

static void types_are_interned(void **state) {
    (void)state;
    strata_ir_program *program = strata_ir_program_create(NULL);
    strata_ir_type pair[] = {strata_ir_scalar_type(program, STRATA_IR_F16),
                             strata_ir_vec_type(program, NULL, 0)};
    strata_ir_type vec = strata_ir_vec_type(program, pair, 2);
    assert_int_equal(strata_ir_vec_type(program, pair, 2), vec);
    assert_int_not_equal(strata_ir_vec_type(program, pair, 1), vec);
    assert_string_equal(print_type(program, vec), "vec<f16,vec<>>");
    assert_string_equal(print_type(program, 0), "<!TypeNull>");

    for (int depth = 0; depth <= STRATA_IR_MAX_NESTING; depth++)
        vec = strata_ir_vec_type(program, &vec, 1);
    strata_error error = {0};
    assert_false(strata_ir_verify(program, NULL, &error));
    assert_int_equal(error.status, STRATA_OVER_LIMIT);
    strata_ir_program_destroy(program);
}

static void the_verifier_names_each_fault(void **state) {
    (void)state;
    strata_ir_program *program = strata_ir_program_create(NULL);
    strata_ir_block body = strata_ir_body(program);
    strata_ir_type f32 = strata_ir_scalar_type(program, STRATA_IR_F32);
    strata_ir_type i64 = strata_ir_scalar_type(program, STRATA_IR_I64);
    strata_ir_operation holder = add(program, body, (strata_ir_new_operation){.name = "t.holder"});
    strata_ir_block inner =
        strata_ir_add_block(program, strata_ir_add_region(program, holder), NULL, 0);
    add_sink(program, body, add_source(program, body, f32), &i64);
    add_sink(program, body, add_source(program, inner, f32), NULL);
    add_sink(program, inner, add_source(program, body, f32), NULL);
    add_sink(program, body, 0, NULL);

    Buffer said = {0};
    strata_error error = {0};
    assert_false(strata_ir_verify(
        program,
        &(strata_task){.size = sizeof(strata_task), .warn = append_warning, .context = &said},
        &error));
    assert_contains(error.message, "4 faults");
    assert_contains(buffer_text(&said),
                    "operand 0 of \"t.sink\" is used as i64, but defined as f32");
    assert_contains(buffer_text(&said), "is never defined");
    assert_int_equal(count_occurrences(buffer_text(&said), "not yet, or no longer"), 2);
    buffer_deinit(&said);

    assert_int_equal(add_sink(program, body, 12345, NULL), 0);
    assert_false(strata_ir_print(program, NULL, append_piece, &said, &error));
    assert_contains(error.message, "an operand that is not its own");
    strata_ir_program_destroy(program);
}

typedef struct {
    const strata_ir_program *program;
    Buffer text;
} Outline;

/* Appends "NAME(OPERANDS/RESULTS/SUCCESSORS)" and, for each result, its type's kind and uses. */
static strata_ir_step outline_operation(void *context, strata_ir_operation operation) {
    Outline *outline = context;
    const strata_ir_program *program = outline->program;
    strata_ir_operation_info info = {.size = sizeof info};
    assert_true(strata_ir_get_operation(program, operation, &info));
    buffer_printf(&outline->text, "%s(%u/%u/%u)", info.name, info.operand_count, info.result_count,
                  info.successor_count);
    strata_ir_value_info value = {.size = sizeof value};
    for (size_t i = 0;
         strata_ir_get_value(program, strata_ir_result(program, operation, i), &value); i++) {
        strata_ir_use_info use = {.size = sizeof use, .next = value.first_use};
        unsigned uses = 0;
        for (; strata_ir_get_use(program, use.next, &use); uses++)
            assert_int_equal(strata_ir_operand(program, use.operation, use.operand),
                             strata_ir_result(program, operation, i));
        buffer_puts(&outline->text, ":");
        if (value.type)
            strata_ir_print_type(program, value.type, STRATA_IR_OWN_FORM, append_piece,
                                 &outline->text, NULL);
        buffer_printf(&outline->text, "*%u", uses);
    }
    buffer_char(&outline->text, ' ');
    return STRATA_IR_ENTER;
}

static const char *outline_of(const char *text) {
    strata_ir_program *program = read_ir(text, NULL);
    Outline outline = {.program = program};
    assert_true(strata_ir_walk(program, 0, outline_operation, &outline));
    const char *kept = format("%s", buffer_text(&outline.text));
    buffer_deinit(&outline.text);
    strata_ir_program_destroy(program);
    return kept;
}

static void each_form_reads_into_the_one_model(void **state) {
    (void)state;
    assert_string_equal(
        outline_of("define i64 @f(i32 %a) {\n  %b = mul i32 %a, %a\n  br label %next\n"
                   "next:\n  %c = zext i32 %b to i64\n  ret i64 %c\n}\n"),
        "define(0/0/0) mul(2/1/0):i32*1 br(0/0/1) zext(1/1/0):i64*1 ret(1/0/0) ");
    assert_string_equal(
        outline_of("%a:2 = \"t.two\"() ({\n \"t.in\"() : () -> ()\n}) : () -> (f32, tuple<i1>)\n"
                   "t.custom %a#1 and %a#1 : tuple<i1>\n"),
        "t.two(0/2/0):f32*0:tuple<i1>*2 t.in(0/0/0) t.custom(2/0/0) ");
    assert_contains(
        outline_of(read_file(IR_FIXTURES "/control.pir").data),
        "pd_op.if(1/1/0):tensor<-1x4xf32>*1 pd_op.scale(2/1/0):tensor<-1x4xf32>*1 "
        "cf.yield(1/0/0) cf.yield(1/0/0) pd_op.while(2/1/0):*1 tanh(phi_kernel)(1/1/0)");
}

static void attributes_are_told_apart(void **state) {
    (void)state;
    const char *texts[] = {
        "\"t.op\"() <{a = [1, 2]}> {\"b\" = \"C:,\"} : () -> ()",
        "() = \"t.op\" () {a:[1, 2],b:\"C:,\"} : () -> ",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        strata_ir_program *program = read_ir(texts[i], NULL);
        strata_ir_block_info body = {.size = sizeof body};
        assert_true(strata_ir_get_block(program, strata_ir_body(program), &body));
        const char *all = "";
        strata_ir_text name, value;
        for (size_t j = 0; strata_ir_get_attribute(program, body.first_operation, j, &name, &value);
             j++)
            all = format("%s%.*s=%.*s;", all, STR_ARG(name), STR_ARG(value));
        assert_string_equal(all, "a=[1, 2];b=C:,;");
        strata_ir_program_destroy(program);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_example_prints_in_each_form),
        cmocka_unit_test(regions_and_attributes_make_sound_mlir),
        cmocka_unit_test(types_are_interned),
        cmocka_unit_test(the_verifier_names_each_fault),
        cmocka_unit_test(each_form_reads_into_the_one_model),
        cmocka_unit_test(attributes_are_told_apart),
    };
    return RUN_TESTS(tests);
}
