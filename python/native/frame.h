/* strata.Frame. A profile has millions, so a frame keeps its numbers unboxed, shares its strings
 * with the others of its batch, and is no concern of the garbage collector. */
#pragma once

#include <Python.h>

#include <stdbool.h>

enum { FUNCTION, LINKAGE_NAME, SOURCE_FILE, FUNCTION_FILE, LIBRARY, TEXT_COUNT };

typedef struct {
    PyObject header;
    PyObject *texts[TEXT_COUNT]; /* each a string or None */
    unsigned long long address, function_address;
    unsigned line, column, discriminator, function_line;
    bool inlined;
} FrameObject;

extern PyTypeObject *frame_type;

/* Creates the type, and adds it to the module. */
bool frame_type_add(PyObject *module);
