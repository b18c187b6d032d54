#include "native/handle.h"

#include <stdlib.h>
#include <unistd.h>

#define CAPSULE_NAME "strata.handle"

/* A child has only the thread that forked. What another was using may be locked or half made. */
static bool is_usable(Handle *handle) {
    pid_t process = getpid();
    if (handle->kind->survives_fork && handle->calls == 0) handle->process = process;
    return handle->process == process;
}

static void destroy(PyObject *capsule) {
    Handle *handle = PyCapsule_GetPointer(capsule, CAPSULE_NAME);
    if (is_usable(handle)) handle->kind->destroy(handle->object);
    free(handle);
}

PyObject *handle_create(const HandleKind *kind, void *object) {
    Handle *handle = object ? malloc(sizeof *handle) : NULL;
    PyObject *capsule = handle ? PyCapsule_New(handle, CAPSULE_NAME, destroy) : PyErr_NoMemory();
    if (handle && capsule) {
        *handle = (Handle){kind, object, .process = getpid()};
        return capsule;
    }
    if (object) kind->destroy(object);
    free(handle);
    return NULL;
}

Handle *handle_of(PyObject *capsule, const HandleKind *kind) {
    Handle *handle = PyCapsule_GetPointer(capsule, CAPSULE_NAME);
    if (handle && handle->kind == kind && is_usable(handle)) return handle;
    PyErr_Format(PyExc_TypeError, "expected a usable %s", kind->name);
    return NULL;
}

static PyObject *handle_is_usable(PyObject *Py_UNUSED(module), PyObject *capsule) {
    Handle *handle = PyCapsule_GetPointer(capsule, CAPSULE_NAME);
    return handle ? PyBool_FromLong(is_usable(handle)) : NULL;
}

PyMethodDef handle_functions[] = {{"is_usable", handle_is_usable, METH_O, NULL}, {0}};
