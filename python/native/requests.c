#include "native/requests.h"

typedef struct {
    PythonRequests *requests;
    PyObject *libraries; /* a dictionary from each that was given to the address of its name */
    PyObject *last_library;
    const char *last_name;
} RequestReader;

static void destroy(void *object) {
    PythonRequests *requests = object;
    array_deinit(&requests->list);
    arena_deinit(&requests->arena);
    free(requests);
}

const HandleKind requests_kind = {"batch of requests", destroy, .survives_fork = true};

static bool fail_no_memory(void) {
    PyErr_NoMemory();
    return false;
}

static const char *add_library(RequestReader *reader, PyObject *path) {
    PyObject *bytes;
    if (!PyUnicode_FSConverter(path, &bytes)) return NULL;
    char *name = arena_text(&reader->requests->arena, str_of(PyBytes_AsString(bytes)));
    Py_DECREF(bytes);
    PyObject *address = name ? PyLong_FromVoidPtr(name) : PyErr_NoMemory();
    bool added = address && PyDict_SetItem(reader->libraries, path, address) == 0;
    Py_XDECREF(address);
    return added ? name : NULL;
}

/* Makes a library the one that the next addresses are in. */
static bool choose_library(RequestReader *reader, PyObject *library) {
    if (library == reader->last_library) return true;
    PyObject *path = PyOS_FSPath(library);
    if (!path) return false;
    PyObject *known = PyDict_GetItem(reader->libraries, path);
    reader->last_name = known ? PyLong_AsVoidPtr(known) : add_library(reader, path);
    Py_DECREF(path);
    Py_XDECREF(reader->last_library);
    reader->last_library = Py_NewRef(library);
    return reader->last_name != NULL;
}

static bool add_address(RequestReader *reader, uint64_t address) {
    return array_push(&reader->requests->list,
                      (strata_request){reader->last_name, address, NULL}) ||
           fail_no_memory();
}

static bool add_integer(RequestReader *reader, PyObject *item) {
    PyObject *integer = PyNumber_Index(item);
    if (!integer) return false;
    uint64_t address = PyLong_AsUnsignedLongLong(integer);
    Py_DECREF(integer);
    if (address != UINT64_MAX || !PyErr_Occurred()) return add_address(reader, address);
    PyErr_Clear();
    PyErr_Format(PyExc_ValueError, "an address is from 0 to 2**64 - 1, not %.80R", item);
    return false;
}

static bool add_pair(RequestReader *reader, PyObject *item) {
    PyObject *pair = PySequence_Check(item) ? PySequence_Tuple(item) : NULL;
    bool added = false;
    if (pair && PyTuple_Size(pair) == 2)
        added = choose_library(reader, PyTuple_GetItem(pair, 0)) &&
                add_integer(reader, PyTuple_GetItem(pair, 1));
    else if (!PyErr_Occurred())
        PyErr_Format(PyExc_TypeError, "expected a pair of a library and an address, not %.80R",
                     item);
    Py_XDECREF(pair);
    return added;
}

static bool add_each(RequestReader *reader, PyObject *items,
                     bool (*add)(RequestReader *reader, PyObject *item)) {
    PyObject *iterator = PyObject_GetIter(items);
    bool added = iterator != NULL;
    for (PyObject *item; added && (item = PyIter_Next(iterator));) {
        added = add(reader, item) && PyErr_CheckSignals() == 0;
        Py_DECREF(item);
    }
    Py_XDECREF(iterator);
    return !PyErr_Occurred();
}

/* Reads a row of this machine's 64-bit integers in place, and refuses plain bytes. False, with no
 * exception, for any other object and for a negative number: iterating deals with those. */
static bool add_buffer(RequestReader *reader, PyObject *addresses) {
    Py_buffer view;
    if (PyObject_GetBuffer(addresses, &view, PyBUF_RECORDS_RO) < 0) {
        PyErr_Clear();
        return false;
    }
    if (view.itemsize == 1)
        PyErr_SetString(PyExc_TypeError,
                        "bytes do not say how wide an address is: use memoryview(…).cast('Q')");
    Str format = str_of(view.format);
    bool is_signed = str_is(format, "l") || str_is(format, "q");
    bool fits = view.ndim == 1 && view.itemsize == sizeof(uint64_t) && view.strides &&
                (is_signed || str_is(format, "L") || str_is(format, "Q"));
    for (Py_ssize_t i = 0; fits && i < view.shape[0]; i++) {
        uint64_t address;
        memcpy(&address, (const char *)view.buf + i * view.strides[0], sizeof address);
        fits = !(is_signed && address > INT64_MAX) && add_address(reader, address);
    }
    PyBuffer_Release(&view);
    if (!fits) reader->requests->list.count = 0;
    return fits;
}

static bool add_addresses(RequestReader *reader, PyObject *library, PyObject *addresses) {
    return choose_library(reader, library) &&
           (add_buffer(reader, addresses) ||
            (!PyErr_Occurred() && add_each(reader, addresses, add_integer)));
}

static PyObject *requests_read(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *first, *addresses;
    if (!PyArg_ParseTuple(arguments, "OO", &first, &addresses)) return NULL;
    RequestReader reader = {.requests = calloc(1, sizeof(PythonRequests))};
    PyObject *capsule = handle_create(&requests_kind, reader.requests), *result = NULL;
    if (capsule && (reader.libraries = PyDict_New()) &&
        (addresses == Py_None ? add_each(&reader, first, add_pair)
                              : add_addresses(&reader, first, addresses)))
        result = Py_BuildValue("(OnN)", capsule, (Py_ssize_t)reader.requests->list.count,
                               PyDict_Keys(reader.libraries));
    Py_XDECREF(reader.last_library);
    Py_XDECREF(reader.libraries);
    Py_XDECREF(capsule);
    return result;
}

PyMethodDef request_functions[] = {{"requests_read", requests_read, METH_VARARGS, NULL}, {0}};
