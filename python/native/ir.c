/* Programs of IR. A part goes to Python as a tuple, which names other parts by their numbers. */
#include "native/functions.h"

#include "frontend/ir_output.h"

typedef uint32_t IrPartAt(const strata_ir_program *program, uint32_t owner, size_t index);

static void destroy(void *program) {
    strata_ir_program_destroy(program);
}

static const HandleKind program_kind = {"program", destroy, .survives_fork = true};

static PyObject *ir_read(PyObject *Py_UNUSED(module), PyObject *arguments, PyObject *keywords) {
    Call call;
    call_init(&call, arguments, keywords);
    const char *name = option_needed_text(&call, "name");
    Str text = option_bytes(&call, "text");
    strata_ir_program *program =
        call_start(&call) ? strata_ir_read(name, text.data, text.size, call.task, &call.error)
                          : NULL;
    return call_finish(&call, program) ? handle_create(&program_kind, program) : NULL;
}

static PyObject *ir_print(PyObject *Py_UNUSED(module), PyObject *arguments, PyObject *keywords) {
    Call call;
    call_init(&call, arguments, keywords);
    const strata_ir_program *program = option_handle(&call, "program", &program_kind);
    strata_ir_print_options options = {.size = sizeof options};
    options.renumber = option_flag(&call, "renumber");
    options.operation = option_number(&call, "operation", UINT32_MAX);
    options.function = option_text(&call, "function");
    options.slice = option_text(&call, "slice");
    call_add_text(&call);
    return call_finish_with_texts(
        &call,
        call_start(&call) && strata_ir_print(program, &options, call_write, &call, &call.error));
}

static PyObject *ir_verify(PyObject *Py_UNUSED(module), PyObject *arguments, PyObject *keywords) {
    Call call;
    call_init(&call, arguments, keywords);
    const strata_ir_program *program = option_handle(&call, "program", &program_kind);
    return call_finish_with_texts(&call, call_start(&call) &&
                                             strata_ir_verify(program, call.task, &call.error));
}

static PyObject *ir_diff(PyObject *Py_UNUSED(module), PyObject *arguments, PyObject *keywords) {
    Call call;
    call_init(&call, arguments, keywords);
    const strata_ir_program *before = option_handle(&call, "before", &program_kind);
    const strata_ir_program *after = option_handle(&call, "after", &program_kind);
    const char *before_name = option_text(&call, "before_name");
    const char *after_name = option_text(&call, "after_name");
    unsigned context = option_number(&call, "context", INT32_MAX);
    strata_ir_diff_options options = {sizeof options, option_text(&call, "function"), &context};
    strata_ir_diff *diff =
        call_start(&call) ? strata_ir_diff_create(before, after, &options, call.task, &call.error)
                          : NULL;
    if (!diff) return call_finish_with_texts(&call, false);
    ir_output_diff(call_add_text(&call), diff, before_name, after_name, false);
    ir_output_diff(call_add_text(&call), diff, before_name, after_name, true);
    ir_output_diff_json(call_add_text(&call), diff);
    strata_ir_diff_destroy(diff);
    return call_finish_with_texts(&call, true);
}

/* Reads the arguments `(program, number)`. */
static const strata_ir_program *read_part(PyObject *arguments, uint32_t *part) {
    PyObject *capsule;
    Handle *handle = PyArg_ParseTuple(arguments, "OI", &capsule, part)
                         ? handle_of(capsule, &program_kind)
                         : NULL;
    return handle ? handle->object : NULL;
}

static PyObject *raise_no_part(uint32_t part) {
    return PyErr_Format(PyExc_LookupError, "the program has no such part as %u", part);
}

static PyObject *string_of(strata_ir_text text) {
    return string_from((Str){text.data, text.size});
}

/* Takes over the reference to `item`, which may be NULL. A failure clears the list. */
static void append(PyObject **list, PyObject *item) {
    if (!item || PyList_Append(*list, item) < 0) Py_CLEAR(*list);
    Py_XDECREF(item);
}

static PyObject *list_parts(const strata_ir_program *program, uint32_t owner, IrPartAt *part_at,
                            uint32_t count) {
    PyObject *list = PyErr_Occurred() ? NULL : PyList_New(0);
    for (uint32_t i = 0; list && i < count; i++)
        append(&list, PyLong_FromUnsignedLong(part_at(program, owner, i)));
    return list;
}

static PyObject *ir_program(PyObject *Py_UNUSED(module), PyObject *capsule) {
    Handle *handle = handle_of(capsule, &program_kind);
    if (!handle) return NULL;
    return Py_BuildValue("(sI)", strata_ir_form_name(strata_ir_program_form(handle->object)),
                         strata_ir_body(handle->object));
}

static PyObject *ir_operation(PyObject *Py_UNUSED(module), PyObject *arguments) {
    uint32_t number;
    const strata_ir_program *program = read_part(arguments, &number);
    strata_ir_operation_info info = {.size = sizeof info};
    if (!program) return NULL;
    if (!strata_ir_get_operation(program, number, &info)) return raise_no_part(number);
    return Py_BuildValue("(NNIIIINNN)", string_from(str_of(info.name)), string_of(info.symbol),
                         info.line, info.block, info.next, info.first_region,
                         list_parts(program, number, strata_ir_operand, info.operand_count),
                         list_parts(program, number, strata_ir_result, info.result_count),
                         list_parts(program, number, strata_ir_successor, info.successor_count));
}

static PyObject *ir_attributes(PyObject *Py_UNUSED(module), PyObject *arguments) {
    uint32_t number;
    const strata_ir_program *program = read_part(arguments, &number);
    PyObject *list = program ? PyList_New(0) : NULL;
    strata_ir_text name, value;
    for (size_t i = 0; list && strata_ir_get_attribute(program, number, i, &name, &value); i++)
        append(&list, Py_BuildValue("(NN)", string_of(name), string_of(value)));
    return list;
}

static PyObject *ir_region(PyObject *Py_UNUSED(module), PyObject *arguments) {
    uint32_t number;
    const strata_ir_program *program = read_part(arguments, &number);
    strata_ir_region_info info = {.size = sizeof info};
    if (!program) return NULL;
    if (!strata_ir_get_region(program, number, &info)) return raise_no_part(number);
    return Py_BuildValue("(III)", info.operation, info.next, info.first_block);
}

static PyObject *ir_block(PyObject *Py_UNUSED(module), PyObject *arguments) {
    uint32_t number;
    const strata_ir_program *program = read_part(arguments, &number);
    strata_ir_block_info info = {.size = sizeof info};
    if (!program) return NULL;
    if (!strata_ir_get_block(program, number, &info)) return raise_no_part(number);
    return Py_BuildValue("(IIIN)", info.region, info.next, info.first_operation,
                         list_parts(program, number, strata_ir_argument, info.argument_count));
}

static bool write_to_buffer(void *context, const char *data, size_t size, Error *error) {
    Buffer *text = context;
    buffer_bytes(text, data, size);
    return !text->failed || FAIL_NO_MEMORY(error);
}

static PyObject *type_name(const strata_ir_program *program, strata_ir_type type) {
    if (!type) return Py_NewRef(Py_None);
    Buffer text = {0};
    Error error = {0};
    PyObject *name =
        strata_ir_print_type(program, type, STRATA_IR_OWN_FORM, write_to_buffer, &text, &error)
            ? string_from(buffer_view(&text))
            : raise_error(&error);
    buffer_deinit(&text);
    return name;
}

static PyObject *ir_value(PyObject *Py_UNUSED(module), PyObject *arguments) {
    uint32_t number;
    const strata_ir_program *program = read_part(arguments, &number);
    strata_ir_value_info info = {.size = sizeof info};
    if (!program) return NULL;
    if (!strata_ir_get_value(program, number, &info)) return raise_no_part(number);
    return Py_BuildValue("(NNIII)", string_of(info.name), type_name(program, info.type),
                         info.operation, info.block, info.first_use);
}

static PyObject *ir_use(PyObject *Py_UNUSED(module), PyObject *arguments) {
    uint32_t number;
    const strata_ir_program *program = read_part(arguments, &number);
    strata_ir_use_info info = {.size = sizeof info};
    if (!program) return NULL;
    if (!strata_ir_get_use(program, number, &info)) return raise_no_part(number);
    return Py_BuildValue("(III)", info.operation, info.operand, info.next);
}

static strata_ir_step note_operation(void *context, strata_ir_operation operation) {
    PyObject **list = context;
    append(list, PyLong_FromUnsignedLong(operation));
    return *list ? STRATA_IR_ENTER : STRATA_IR_STOP;
}

static PyObject *ir_walk(PyObject *Py_UNUSED(module), PyObject *arguments) {
    uint32_t inside;
    const strata_ir_program *program = read_part(arguments, &inside);
    PyObject *list = program ? PyList_New(0) : NULL;
    if (list) strata_ir_walk(program, inside, note_operation, &list);
    return list;
}

PyMethodDef ir_functions[] = {
    CALL_FUNCTION(ir_read),
    CALL_FUNCTION(ir_print),
    CALL_FUNCTION(ir_verify),
    CALL_FUNCTION(ir_diff),
    {"ir_program", ir_program, METH_O, NULL},
    {"ir_operation", ir_operation, METH_VARARGS, NULL},
    {"ir_attributes", ir_attributes, METH_VARARGS, NULL},
    {"ir_region", ir_region, METH_VARARGS, NULL},
    {"ir_block", ir_block, METH_VARARGS, NULL},
    {"ir_value", ir_value, METH_VARARGS, NULL},
    {"ir_use", ir_use, METH_VARARGS, NULL},
    {"ir_walk", ir_walk, METH_VARARGS, NULL},
    {0},
};
