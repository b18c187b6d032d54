/* Builds a small program that has a dialect's type in it, and prints it.
 *
 * usage: build_ir [pir-2023 | pir | mlir] */
#include <stdio.h>
#include <strata/ir.h>
#include <string.h>

/* The dialect's one type: a matrix whose rows may be unknown (-1). */
typedef struct {
    int32_t rows, columns;
    strata_ir_type element;
} Tensor;

static void print_tensor(void *context, const void *data, size_t size, strata_ir_form form,
                         strata_ir_output *output) {
    (void)context, (void)size;
    const Tensor *tensor = data;
    char shape[64];
    if (tensor->rows < 0 && form == STRATA_IR_MLIR)
        snprintf(shape, sizeof shape, "tensor<?x%dx", tensor->columns);
    else snprintf(shape, sizeof shape, "tensor<%dx%dx", tensor->rows, tensor->columns);
    strata_ir_write(output, shape);
    strata_ir_write_type(output, tensor->element);
    strata_ir_write(output, ">");
}

/* Adds an operation at the program's end, and returns its first result. */
static strata_ir_value add(strata_ir_program *program, strata_ir_new_operation operation) {
    operation.size = sizeof operation;
    return strata_ir_result(
        program, strata_ir_add_operation(program, strata_ir_body(program), &operation), 0);
}

static strata_ir_value get_parameter(strata_ir_program *program, const char *name,
                                     strata_ir_type type) {
    strata_ir_new_attribute attribute = {.name = "name", .kind = STRATA_IR_STRING, .text = name};
    return add(program, (strata_ir_new_operation){.name = "builtin.get_parameter",
                                                  .result_types = &type,
                                                  .result_count = 1,
                                                  .attributes = &attribute,
                                                  .attribute_count = 1});
}

static strata_ir_value compute(strata_ir_program *program, const char *name,
                               const strata_ir_value *operands, size_t operand_count,
                               const strata_ir_type *types, size_t result_count) {
    return add(program, (strata_ir_new_operation){.name = name,
                                                  .operands = operands,
                                                  .operand_count = operand_count,
                                                  .result_types = types,
                                                  .result_count = result_count});
}

static void build(strata_ir_program *program) {
    strata_ir_type f16 = strata_ir_scalar_type(program, STRATA_IR_F16);
    strata_ir_type f32 = strata_ir_scalar_type(program, STRATA_IR_F32);
    strata_ir_type f64 = strata_ir_scalar_type(program, STRATA_IR_F64);
    strata_ir_type i16 = strata_ir_scalar_type(program, STRATA_IR_I16);
    strata_ir_type i32 = strata_ir_scalar_type(program, STRATA_IR_I32);
    strata_ir_type i64 = strata_ir_scalar_type(program, STRATA_IR_I64);
    strata_ir_type pair = strata_ir_vec_type(program, (strata_ir_type[]){f32, f32}, 2);
    strata_ir_type inner = strata_ir_vec_type(program, (strata_ir_type[]){i32, i64}, 2);
    strata_ir_dialect pd = strata_ir_add_dialect(program, "pd", print_tensor, NULL);
    strata_ir_type parts[] = {
        strata_ir_dialect_type(program, pd, &(Tensor){-1, 3, f16}, sizeof(Tensor)),
        strata_ir_vec_type(program, (strata_ir_type[]){i16, inner, f64}, 3),
    };

    strata_ir_value a = get_parameter(program, "a", f32);
    strata_ir_value b = get_parameter(program, "b", f32);
    strata_ir_value sum = compute(program, "pd.add", (strata_ir_value[]){a, b}, 2, &f32, 1);
    strata_ir_value both =
        compute(program, "builtin.combine", (strata_ir_value[]){a, sum}, 2, &pair, 1);
    compute(program, "pd.split", &both, 1, parts, 2);
    compute(program, "builtin.set_parameter", &sum, 1, NULL, 0);
}

static bool write_out(void *file, const char *data, size_t size, strata_error *error) {
    if (fwrite(data, 1, size, file) == size) return true;
    *error = (strata_error){STRATA_SYSTEM, "can't write the program", NULL};
    return false;
}

static bool find_form(const char *name, strata_ir_form *form) {
    for (*form = STRATA_IR_PIR_2023; *form <= STRATA_IR_MLIR; ++*form)
        if (strcmp(name, strata_ir_form_name(*form)) == 0) return true;
    return false;
}

int main(int argc, char **argv) {
    strata_ir_print_options options = {.size = sizeof options};
    if (!find_form(argc > 1 ? argv[1] : "pir-2023", &options.form)) {
        fprintf(stderr, "usage: build_ir [pir-2023 | pir | mlir]\n");
        return 2;
    }

    strata_error error = {0};
    strata_ir_program *program = strata_ir_program_create(&error);
    if (program) build(program);
    bool printed = program && strata_ir_verify(program, NULL, &error) &&
                   strata_ir_print(program, &options, write_out, stdout, &error);
    if (!printed) fprintf(stderr, "build_ir: %s\n", error.message);
    strata_error_clear(&error);
    strata_ir_program_destroy(program);
    return printed ? 0 : 1;
}
