/* Prints a built program from the model alone, in either of Paddle's forms or as generic MLIR. */
#include "ir/model/types.h"
#include "ir/print/print.h"

typedef struct {
    const IrProgram *program;
    IrForm form;
    IrSink *sink;
    Buffer *out;
    uint32_t *numbers; /* of each value, plus 1; 0 before its first mention */
    uint32_t results, arguments;
    const char *comma;
} BuiltPrinter;

static void print_op(BuiltPrinter *printer, IrId op, unsigned depth);

static void print_value(BuiltPrinter *printer, IrId value) {
    if (!value) {
        buffer_puts(printer->out, "<<NULL VALUE>>");
        return;
    }
    bool is_argument =
        printer->form == STRATA_IR_PIR && ir_value(printer->program, value)->kind == IR_ARGUMENT;
    if (!printer->numbers[value])
        printer->numbers[value] = is_argument ? ++printer->arguments : ++printer->results;
    buffer_puts(printer->out, is_argument ? "%arg_" : "%");
    buffer_decimal(printer->out, printer->numbers[value] - 1);
}

static void print_type(BuiltPrinter *printer, IrId type) {
    ir_append_type(printer->program, type, printer->form, printer->out);
}

static void print_type_of_value(BuiltPrinter *printer, IrId value) {
    print_type(printer, ir_value(printer->program, value)->type);
}

static void print_typed_value(BuiltPrinter *printer, IrId value) {
    print_value(printer, value);
    buffer_puts(printer->out, ": ");
    print_type_of_value(printer, value);
}

static void print_operand(BuiltPrinter *printer, IrId use) {
    print_value(printer, printer->program->uses.items[use].value);
}

static void print_type_of_operand(BuiltPrinter *printer, IrId use) {
    print_type(printer, printer->program->uses.items[use].type);
}

static void print_list(BuiltPrinter *printer, const char *before, IrRange items,
                       void (*print)(BuiltPrinter *, IrId), const char *after) {
    buffer_puts(printer->out, before);
    for (uint32_t i = 0; i < items.count; i++) {
        if (i) buffer_puts(printer->out, printer->comma);
        print(printer, items.first + i);
    }
    buffer_puts(printer->out, after);
}

static void print_string(BuiltPrinter *printer, Str text) {
    buffer_char(printer->out, '"');
    for (size_t i = 0; i < text.size; i++) {
        uint8_t c = (uint8_t)text.data[i];
        if (c == '"' || (c == '\\' && printer->form == STRATA_IR_MLIR))
            buffer_printf(printer->out, "\\%c", c);
        else if (c < ' ') buffer_printf(printer->out, "\\%02X", c);
        else buffer_char(printer->out, (char)c);
    }
    buffer_char(printer->out, '"');
}

/* MLIR wants a point in a real number, and bits for one that is not finite. */
static void print_mlir_real(Buffer *out, Str text) {
    size_t digits = MIN(str_find_char(text, 'e'), text.size);
    if (str_contains(text, "nan")) buffer_puts(out, "0x7FF8000000000000");
    else if (str_contains(text, "inf"))
        buffer_puts(out, text.data[0] == '-' ? "0xFFF0000000000000" : "0x7FF0000000000000");
    else
        buffer_printf(out, "%.*s%s%.*s", STR_ARG(str_take(text, digits)),
                      str_contains(text, ".") ? "" : ".0", STR_ARG(str_skip(text, digits)));
    buffer_puts(out, " : f64");
}

static bool is_bare_name(Str name) {
    for (size_t i = 0; i < name.size; i++) {
        char c = name.data[i];
        if (!is_letter(c) && c != '_' && (i == 0 || (!is_digit(c) && c != '.'))) return false;
    }
    return name.size != 0;
}

static void print_attribute(BuiltPrinter *printer, const IrAttribute *attribute) {
    bool is_mlir = printer->form == STRATA_IR_MLIR;
    Str name = printer->program->names.items[attribute->name];
    Str text = {attribute->text, attribute->size};
    if (is_mlir && !is_bare_name(name)) print_string(printer, name);
    else buffer_str(printer->out, name);
    if (is_mlir && attribute->kind == STRATA_IR_VERBATIM && text.size == 0) return;
    buffer_puts(printer->out, is_mlir ? " = " : ":");
    if (attribute->kind == STRATA_IR_STRING) print_string(printer, text);
    else if (attribute->kind == STRATA_IR_TYPE) print_type(printer, attribute->type);
    else if (attribute->kind == STRATA_IR_REAL && is_mlir) print_mlir_real(printer->out, text);
    else buffer_str(printer->out, text);
    if (attribute->kind == STRATA_IR_INTEGER && is_mlir) buffer_puts(printer->out, " : i64");
}

static int compare_by_name(const void *a, const void *b, void *context) {
    const IrProgram *program = context;
    return str_compare(program->names.items[((const IrAttribute *)a)->name],
                       program->names.items[((const IrAttribute *)b)->name]);
}

static void print_attributes(BuiltPrinter *printer, IrRange range) {
    IrAttribute *sorted = calloc(range.count + 1, sizeof *sorted);
    printer->out->failed |= !sorted;
    if (!sorted) return;
    memcpy(sorted, &printer->program->attributes.items[range.first], range.count * sizeof *sorted);
    qsort_r(sorted, range.count, sizeof *sorted, compare_by_name, (void *)printer->program);
    buffer_puts(printer->out, " {");
    for (uint32_t i = 0; i < range.count; i++) {
        if (i) buffer_puts(printer->out, printer->form == STRATA_IR_MLIR ? ", " : ",");
        print_attribute(printer, &sorted[i]);
    }
    buffer_char(printer->out, '}');
    free(sorted);
}

static void indent(BuiltPrinter *printer, unsigned depth) {
    size_t step = printer->form == STRATA_IR_MLIR ? 2 : 4;
    buffer_repeat(printer->out, ' ', step * depth + (printer->form == STRATA_IR_PIR_2023));
}

static void print_ops(BuiltPrinter *printer, IrId block, unsigned depth) {
    IR_EACH_OP (op, printer->program, block) {
        print_op(printer, op, depth);
        ir_sink_drain(printer->sink);
    }
}

static void print_paddle_block(BuiltPrinter *printer, IrId block, unsigned depth) {
    IrRange arguments = ir_block(printer->program, block)->arguments;
    indent(printer, depth);
    buffer_puts(printer->out, "{\n");
    if (arguments.count) {
        indent(printer, depth + 1);
        print_list(printer, "^", arguments, print_value, "\n");
    }
    print_ops(printer, block, depth + 1);
    indent(printer, depth);
    buffer_puts(printer->out, "}\n");
}

static void print_paddle_op(BuiltPrinter *printer, IrId id, unsigned depth) {
    const IrOp *op = ir_op(printer->program, id);
    bool is_first_form = printer->form == STRATA_IR_PIR_2023;
    print_list(printer, "(", op->results, print_value, is_first_form ? ")  = " : ") = ");
    print_string(printer, ir_op_name(printer->program, id));
    print_list(printer, " (", op->uses, print_operand, ")");
    if (is_first_form) {
        print_list(printer, "  { ATTRIBUTE }  : ", op->uses, print_type_of_operand, "");
    } else {
        print_attributes(printer, op->attributes);
        print_list(printer, " : (", op->uses, print_type_of_operand, ")");
    }
    print_list(printer, " -> ", op->results, print_type_of_value, "\n");
    IR_EACH_REGION (region, printer->program, id)
        IR_EACH_BLOCK (block, printer->program, region) print_paddle_block(printer, block, depth);
}

static void print_label(BuiltPrinter *printer, IrId block) {
    buffer_printf(printer->out, "^bb%u", ir_block(printer->program, block)->index);
}

static void print_successor(BuiltPrinter *printer, uint32_t mark) {
    print_label(printer, ir_mark(printer->program, mark)->target);
}

static void print_mlir_region(BuiltPrinter *printer, IrId region, unsigned depth) {
    buffer_puts(printer->out, "{\n");
    IR_EACH_BLOCK (id, printer->program, region) {
        const IrBlock *block = ir_block(printer->program, id);
        if (block->index || block->arguments.count || !block->first_op) {
            indent(printer, depth);
            print_label(printer, id);
            if (block->arguments.count)
                print_list(printer, "(", block->arguments, print_typed_value, ")");
            buffer_puts(printer->out, ":\n");
        }
        print_ops(printer, id, depth + 1);
    }
    indent(printer, depth);
    buffer_char(printer->out, '}');
}

static void print_mlir_op(BuiltPrinter *printer, IrId id, unsigned depth) {
    const IrOp *op = ir_op(printer->program, id);
    if (op->results.count) print_list(printer, "", op->results, print_value, " = ");
    print_string(printer, ir_op_name(printer->program, id));
    print_list(printer, "(", op->uses, print_operand, ")");
    IrRange successors = {op->first_mark, op->end_mark - op->first_mark};
    if (successors.count) print_list(printer, "[", successors, print_successor, "]");
    IR_EACH_REGION (region, printer->program, id) {
        buffer_puts(printer->out, region == op->first_region ? " (" : ", ");
        print_mlir_region(printer, region, depth);
    }
    if (op->first_region) buffer_char(printer->out, ')');
    if (op->attributes.count) print_attributes(printer, op->attributes);
    print_list(printer, " : (", op->uses, print_type_of_operand, ") -> ");
    bool is_bare = op->results.count == 1;
    print_list(printer, is_bare ? "" : "(", op->results, print_type_of_value,
               is_bare ? "\n" : ")\n");
}

static void print_op(BuiltPrinter *printer, IrId op, unsigned depth) {
    indent(printer, depth);
    (printer->form == STRATA_IR_MLIR ? print_mlir_op : print_paddle_op)(printer, op, depth);
}

static void print_program(BuiltPrinter *printer) {
    if (printer->form == STRATA_IR_PIR_2023) {
        print_ops(printer, IR_ROOT, 0);
    } else if (printer->form == STRATA_IR_PIR) {
        print_paddle_block(printer, IR_ROOT, 0);
    } else {
        buffer_puts(printer->out, "\"builtin.module\"() (");
        print_mlir_region(printer, IR_ROOT, 0);
        buffer_puts(printer->out, ") : () -> ()\n");
    }
}

bool ir_print_built(const IrProgram *program, IrId op, IrForm form, IrSink *sink) {
    if (!ir_is_paddle(form) && form != STRATA_IR_MLIR)
        return FAIL(sink->error, STRATA_UNSUPPORTED,
                    "a built program prints as pir-2023, pir or mlir");
    if (ir_is_paddle(form) && program->marks.count > 1)
        return FAIL(sink->error, STRATA_UNSUPPORTED, "Paddle's IR has no way to print successors");
    BuiltPrinter printer = {
        .program = program,
        .form = form,
        .sink = sink,
        .out = &sink->text,
        .numbers = calloc(program->values.count, sizeof(uint32_t)),
        .comma = form == STRATA_IR_PIR_2023 ? "," : ", ",
    };
    if (!printer.numbers) return FAIL_NO_MEMORY(sink->error);
    if (op) print_op(&printer, op, 0);
    else print_program(&printer);
    free(printer.numbers);
    return ir_sink_finish(sink);
}

bool strata_ir_print_type(const strata_ir_program *program, strata_ir_type type,
                          strata_ir_form form, strata_writer *write, void *context,
                          strata_error *error) {
    if (!ir_check(program, error)) return false;
    if (form == STRATA_IR_OWN_FORM) form = strata_ir_program_form(program);
    IrSink sink = {.write = write, .context = context, .error = error};
    if (!type && ir_is_paddle(form)) buffer_puts(&sink.text, "<!TypeNull>");
    else ir_append_type(program, type, form, &sink.text);
    return ir_sink_finish(&sink);
}
