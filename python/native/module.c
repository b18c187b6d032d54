/* strata._native: the library's calls, for the package's own use. */
#include "native/frame.h"
#include "native/functions.h"
#include "native/requests.h"
#include "native/task.h"

PyMODINIT_FUNC PyInit__native(void);

PyMODINIT_FUNC PyInit__native(void) {
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "strata._native", .m_size = -1};
    PyMethodDef *tables[] = {handle_functions,     task_functions,  request_functions,
                             symbolizer_functions, input_functions, profile_functions,
                             ir_functions};
    PyObject *module = PyModule_Create(&definition);
    bool whole = module && frame_type_add(module) &&
                 PyModule_AddStringConstant(module, "version", strata_version()) == 0;
    for (size_t i = 0; whole && i < COUNT_OF(tables); i++)
        whole = PyModule_AddFunctions(module, tables[i]) == 0;
    if (!whole) Py_CLEAR(module);
    return module;
}
