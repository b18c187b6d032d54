#include "native/frame.h"

#include "frontend/frames.h"

#include <stdio.h>
#include <structmember.h>

PyTypeObject *frame_type;

#define MEMBER(name, type, place, help) {name, type, offsetof(FrameObject, place), READONLY, help}

/* In the order of the constructor's arguments. */
static PyMemberDef members[] = {
    MEMBER("function", T_OBJECT_EX, texts[FUNCTION], "Its name, or \"??\" if that is not known."),
    MEMBER("linkage_name", T_OBJECT_EX, texts[LINKAGE_NAME], "As the linker knows it, or None."),
    MEMBER("file", T_OBJECT_EX, texts[SOURCE_FILE],
           "In the innermost frame, the instruction's source; in the others, the call's. Or None."),
    MEMBER("function_file", T_OBJECT_EX, texts[FUNCTION_FILE], "Where it is declared, or None."),
    MEMBER("library", T_OBJECT_EX, texts[LIBRARY], "The file that was asked about, or None."),
    MEMBER("address", T_ULONGLONG, address, "The address in that file."),
    MEMBER("function_address", T_ULONGLONG, function_address,
           "Where the function's code starts; 0 in an inlined frame."),
    MEMBER("line", T_UINT, line, "From 1; 0 if it is not known."),
    MEMBER("column", T_UINT, column, "From 1; 0 if it is not known."),
    MEMBER("discriminator", T_UINT, discriminator, "Tells apart the blocks of one line."),
    MEMBER("function_line", T_UINT, function_line, "The line of the declaration, or 0."),
    MEMBER("inlined", T_BOOL, inlined, "Whether it was inlined into the frame that follows."),
    {0},
};

static PyObject *as_tuple(PyObject *self) {
    const FrameObject *frame = (FrameObject *)self;
    PyObject *const *texts = frame->texts;
    return Py_BuildValue("(OOOOOKKIIIIO)", texts[0], texts[1], texts[2], texts[3], texts[4],
                         frame->address, frame->function_address, frame->line, frame->column,
                         frame->discriminator, frame->function_line,
                         frame->inlined ? Py_True : Py_False);
}

static PyObject *frame_new(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
    FrameObject given = {0};
    PyObject **texts = given.texts;
    int inlined;
    if (!PyArg_ParseTupleAndKeywords(
            arguments, keywords, "UOOOOKKIIIIp:Frame",
            (char *[]){"", "", "", "", "", "", "", "", "", "", "", "", NULL}, &texts[0], &texts[1],
            &texts[2], &texts[3], &texts[4], &given.address, &given.function_address, &given.line,
            &given.column, &given.discriminator, &given.function_line, &inlined))
        return NULL;
    for (size_t i = 0; i < TEXT_COUNT; i++)
        if (texts[i] != Py_None && !PyUnicode_CheckExact(texts[i]))
            return PyErr_Format(PyExc_TypeError, "%s takes a string", members[i].name);
    FrameObject *frame = PyObject_New(FrameObject, type);
    if (!frame) return NULL;
    given.header = frame->header;
    given.owner = Py_NewRef(arguments);
    given.inlined = inlined;
    *frame = given;
    return &frame->header;
}

static void frame_destroy(PyObject *self) {
    PyTypeObject *type = Py_TYPE(self);
    Py_DECREF(((FrameObject *)self)->owner);
    PyObject_Free(self);
    Py_DECREF(type);
}

static PyObject *frame_repr(PyObject *self) {
    const FrameObject *frame = (FrameObject *)self;
    if (frame->texts[SOURCE_FILE] == Py_None) {
        char address[sizeof "0x" + 16];
        snprintf(address, sizeof address, "0x%llx", frame->address);
        return PyUnicode_FromFormat("Frame(function=%R, library=%R, address=%s)",
                                    frame->texts[FUNCTION], frame->texts[LIBRARY], address);
    }
    return PyUnicode_FromFormat("Frame(function=%R, file=%R, line=%u%s)", frame->texts[FUNCTION],
                                frame->texts[SOURCE_FILE], frame->line,
                                frame->inlined ? ", inlined=True" : "");
}

static PyObject *frame_str(PyObject *self) {
    const FrameObject *frame = (FrameObject *)self;
    PyObject *known_file = frame->texts[SOURCE_FILE];
    PyObject *function = PyUnicode_EncodeFSDefault(frame->texts[FUNCTION]);
    if (!function) return NULL;
    PyObject *file = known_file == Py_None ? PyBytes_FromString(STRATA_UNKNOWN)
                                           : PyUnicode_EncodeFSDefault(known_file);
    PyObject *result = NULL;
    if (file) {
        Buffer text = {0};
        frame_write_text(&(strata_frame){PyBytes_AsString(function), .file = PyBytes_AsString(file),
                                         frame->line, frame->column, frame->discriminator,
                                         .function_address = frame->function_address,
                                         .address = frame->address},
                         false, &text);
        const char *whole = buffer_text(&text);
        result = text.failed ? PyErr_NoMemory() : PyUnicode_FromString(whole);
        buffer_deinit(&text);
    }
    Py_DECREF(function);
    Py_XDECREF(file);
    return result;
}

static Py_hash_t frame_hash(PyObject *self) {
    PyObject *tuple = as_tuple(self);
    Py_hash_t hash = tuple ? PyObject_Hash(tuple) : -1;
    Py_XDECREF(tuple);
    return hash;
}

static PyObject *frame_compare(PyObject *self, PyObject *other, int operation) {
    if (Py_TYPE(other) != Py_TYPE(self) || (operation != Py_EQ && operation != Py_NE))
        return Py_NewRef(Py_NotImplemented);
    PyObject *left = as_tuple(self), *right = left ? as_tuple(other) : NULL;
    PyObject *result = right ? PyObject_RichCompare(left, right, operation) : NULL;
    Py_XDECREF(left);
    Py_XDECREF(right);
    return result;
}

static PyObject *frame_reduce(PyObject *self, PyObject *Py_UNUSED(arguments)) {
    return Py_BuildValue("(ON)", Py_TYPE(self), as_tuple(self));
}

static PyMethodDef methods[] = {{"__reduce__", frame_reduce, METH_NOARGS, NULL}, {0}};

static PyType_Slot slots[] = {
    {Py_tp_doc, "A function, inlined or not, and the place in its source that an address is at."},
    {Py_tp_new, frame_new},
    {Py_tp_dealloc, frame_destroy},
    {Py_tp_repr, frame_repr},
    {Py_tp_str, frame_str},
    {Py_tp_hash, frame_hash},
    {Py_tp_richcompare, frame_compare},
    {Py_tp_members, members},
    {Py_tp_methods, methods},
    {0},
};

bool frame_type_add(PyObject *module) {
    static PyType_Spec spec = {"strata.Frame", sizeof(FrameObject), 0,
                               Py_TPFLAGS_DEFAULT | Py_TPFLAGS_IMMUTABLETYPE, slots};
    frame_type = (PyTypeObject *)PyType_FromSpec(&spec);
    return frame_type && PyModule_AddType(module, frame_type) == 0;
}
