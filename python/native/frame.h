/* strata.Frame. A profile has millions, so a frame keeps its numbers unboxed, shares its strings
 * with the others of its batch, and is no concern of the garbage collector. */
#pragma once

#include <Python.h>

#include <stdbool.h>

enum { FUNCTION, LINKAGE_NAME, SOURCE_FILE, FUNCTION_FILE, LIBRARY, TEXT_COUNT };

typedef struct {
    PyObject header;
    /* Each is a string or None, which `owner` keeps alive. Counting references to each would miss
     * the processor's cache once to make a frame, and again to free it. */
    PyObject *texts[TEXT_COUNT];
    PyObject *owner;
    unsigned long long address, function_address;
    unsigned line, column, discriminator, function_line;
    bool inlined;
} FrameObject;

extern PyTypeObject *frame_type;

/* Creates the type, and adds it to the module. */
bool frame_type_add(PyObject *module);
