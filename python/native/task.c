#include "native/task.h"

#include "base/array.h"
#include "native/call.h"

#include <pthread.h>

typedef struct {
    Task task;
    strata_cancel *cancel;
    pthread_mutex_t lock;
    ARRAY(char *) warnings;
} KeepingTask;

static void keep_warning(void *context, const char *message) {
    KeepingTask *task = context;
    char *copy = strdup(message);
    pthread_mutex_lock(&task->lock);
    if (!copy || !array_push(&task->warnings, copy)) free(copy);
    pthread_mutex_unlock(&task->lock);
}

static void destroy(void *object) {
    KeepingTask *task = object;
    for (size_t i = 0; i < task->warnings.count; i++) free(task->warnings.items[i]);
    array_deinit(&task->warnings);
    strata_cancel_destroy(task->cancel);
    free(task);
}

static const HandleKind task_kind = {"task", destroy, .survives_fork = false};

const Task *task_of(PyObject *capsule) {
    Handle *handle = handle_of(capsule, &task_kind);
    return handle ? handle->object : NULL;
}

static PyObject *task_create(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(arguments)) {
    strata_cancel *cancel = strata_cancel_create();
    KeepingTask *task = cancel ? malloc(sizeof *task) : NULL;
    if (task)
        *task = (KeepingTask){{sizeof(Task), cancel, .warn = keep_warning, .context = task},
                              cancel,
                              .lock = PTHREAD_MUTEX_INITIALIZER};
    else strata_cancel_destroy(cancel);
    return handle_create(&task_kind, task);
}

static PyObject *task_cancel(PyObject *Py_UNUSED(module), PyObject *capsule) {
    Handle *handle = handle_of(capsule, &task_kind);
    if (!handle) return NULL;
    strata_cancel_request(((KeepingTask *)handle->object)->cancel);
    return Py_NewRef(Py_None);
}

PyObject *list_new_warnings(const char *(*warning_at)(void *source, size_t index), void *source,
                            size_t *given) {
    PyObject *list = PyList_New(0);
    for (const char *message; list && (message = warning_at(source, *given)); ++*given) {
        PyObject *text = string_from(str_of(message));
        if (!text || PyList_Append(list, text) < 0) Py_CLEAR(list);
        Py_XDECREF(text);
    }
    return list;
}

static const char *warning_at(void *source, size_t index) {
    KeepingTask *task = source;
    pthread_mutex_lock(&task->lock);
    const char *message = index < task->warnings.count ? task->warnings.items[index] : NULL;
    pthread_mutex_unlock(&task->lock);
    return message;
}

static PyObject *task_warnings(PyObject *Py_UNUSED(module), PyObject *capsule) {
    Handle *handle = handle_of(capsule, &task_kind);
    return handle ? list_new_warnings(warning_at, handle->object, &handle->warnings_given) : NULL;
}

PyMethodDef task_functions[] = {
    {"task_create", task_create, METH_NOARGS, NULL},
    {"task_cancel", task_cancel, METH_O, NULL},
    {"task_warnings", task_warnings, METH_O, NULL},
    {0},
};
