#include "native/call.h"

#include "native/task.h"

PyObject *string_from(Str text) {
    return PyUnicode_DecodeUTF8(text.data, (Py_ssize_t)text.size, "backslashreplace");
}

PyObject *raise_error(Error *error) {
    PyObject *errors = PyImport_ImportModule("strata._errors");
    PyObject *exception = errors ? PyObject_CallMethod(errors, "from_status", "iyy", error->status,
                                                       error->message, error->detail)
                                 : NULL;
    if (exception) PyErr_SetObject((PyObject *)Py_TYPE(exception), exception);
    Py_XDECREF(exception);
    Py_XDECREF(errors);
    strata_error_clear(error);
    return NULL;
}

void call_init(Call *call, PyObject *arguments, PyObject *keywords) {
    *call = (Call){0};
    PyObject *task;
    if (PyArg_ParseTuple(arguments, "O", &task) && (call->task = task_of(task)))
        call->unread = keywords ? PyDict_Copy(keywords) : PyDict_New();
}

void call_refuse(Call *call) {
    if (!PyErr_Occurred()) raise_error(&call->error);
    Py_CLEAR(call->unread);
}

bool call_start(Call *call) {
    if (!call->unread) return false;
    PyObject *name;
    if (PyDict_Next(call->unread, &(Py_ssize_t){0}, &name, NULL)) {
        PyErr_Format(PyExc_TypeError, "unexpected keyword argument %R", name);
        return false;
    }
    if (call->arena.failed) return FAIL_NO_MEMORY(&call->error);
    for (size_t i = 0; i < call->handle_count; i++) call->handles[i]->calls++;
    call->thread = PyEval_SaveThread();
    return true;
}

static void take_lock(Call *call) {
    if (!call->thread) return;
    PyEval_RestoreThread(call->thread);
    call->thread = NULL;
    for (size_t i = 0; i < call->handle_count; i++) call->handles[i]->calls--;
}

bool call_finish(Call *call, bool done) {
    take_lock(call);
    if (!done) call_refuse(call);
    Py_CLEAR(call->unread);
    for (size_t i = 0; i < call->text_count; i++) buffer_deinit(&call->texts[i]);
    strata_error_clear(&call->error);
    arena_deinit(&call->arena);
    return done;
}

Buffer *call_add_text(Call *call) {
    return &call->texts[call->text_count++];
}

bool call_write(void *context, const char *data, size_t size, Error *error) {
    Call *call = context;
    buffer_bytes(&call->texts[call->text_count - 1], data, size);
    return task_continue(call->task, error);
}

PyObject *call_finish_with_texts(Call *call, bool done) {
    take_lock(call);
    PyObject *texts = done ? PyTuple_New((Py_ssize_t)call->text_count) : NULL;
    for (size_t i = 0; texts && i < call->text_count; i++) {
        Buffer *buffer = &call->texts[i];
        PyObject *text = buffer->failed ? PyErr_NoMemory() : string_from(buffer_view(buffer));
        buffer_deinit(buffer); /* so that only one text is in memory twice */
        if (text) PyTuple_SetItem(texts, (Py_ssize_t)i, text);
        else Py_CLEAR(texts);
    }
    call_finish(call, texts != NULL);
    return texts;
}
