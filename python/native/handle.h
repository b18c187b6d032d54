/* A capsule that owns one of the library's objects, and knows whether a fork left that usable.
 * Everything here needs the interpreter's lock. */
#pragma once

#include <Python.h>

#include <stdbool.h>

typedef struct {
    const char *name;
    void (*destroy)(void *object);
    /* It is only memory, so a child may go on with its copy if no call was using it. */
    bool survives_fork;
} HandleKind;

typedef struct {
    const HandleKind *kind;
    void *object;
    pid_t process;
    unsigned calls; /* that are using it without the interpreter's lock */
    size_t warnings_given;
} Handle;

/* Takes the object over, even when it fails. A NULL object is a lack of memory. */
PyObject *handle_create(const HandleKind *kind, void *object);
/* Raises an exception unless the capsule is a usable one of that kind. */
Handle *handle_of(PyObject *capsule, const HandleKind *kind);

extern PyMethodDef handle_functions[];
