/* Addresses, the running thread's stack, and logs. */
#include "native/functions.h"

#include "base/text/encoding.h"
#include "frontend/log_filter.h"
#include "native/answers.h"
#include "native/requests.h"
#include "native/task.h"
#include "symbolize/by_name.h"

#include <execinfo.h>

#define MAX_STACK_DEPTH 65536

static void destroy(void *symbolizer) {
    strata_symbolizer_destroy(symbolizer);
}

static const HandleKind symbolizer_kind = {"symbolizer", destroy, .survives_fork = true};

static PyObject *symbolizer_create(PyObject *Py_UNUSED(module), PyObject *arguments,
                                   PyObject *keywords) {
    Call call;
    call_init(&call, arguments, keywords);
    strata_symbolizer_options options = {.size = sizeof options};
    options.demangle = option_flag(&call, "demangle");
    options.debug_folders = option_list(&call, "debug_dirs");
    options.quiet_misses = option_flag(&call, "quiet_misses");
    options.copy_files = option_flag(&call, "copy_files");
    options.architecture = option_text(&call, "arch");
    strata_symbolizer *symbolizer =
        call_start(&call) ? strata_symbolizer_create(&options, &call.error) : NULL;
    return call_finish(&call, symbolizer) ? handle_create(&symbolizer_kind, symbolizer) : NULL;
}

static const char *warning_at(void *symbolizer, size_t index) {
    return strata_symbolizer_warning(symbolizer, index);
}

static PyObject *symbolizer_warnings(PyObject *Py_UNUSED(module), PyObject *capsule) {
    Handle *handle = handle_of(capsule, &symbolizer_kind);
    return handle ? list_new_warnings(warning_at, handle->object, &handle->warnings_given) : NULL;
}

/* The symbolizer, which is the call's first handle, is in use until the frames are read. */
static PyObject *finish_with_frames(Call *call, strata_batch *batch, size_t count) {
    if (!call_finish(call, batch)) return NULL;
    call->handles[0]->calls++;
    PyObject *frames = frames_of_batch(batch, count, call->task);
    call->handles[0]->calls--;
    strata_batch_destroy(batch);
    return frames;
}

static PyObject *symbolize(PyObject *Py_UNUSED(module), PyObject *arguments, PyObject *keywords) {
    Call call;
    call_init(&call, arguments, keywords);
    strata_symbolizer *symbolizer = option_handle(&call, "symbolizer", &symbolizer_kind);
    const PythonRequests *requests = option_handle(&call, "requests", &requests_kind);
    if (!call_start(&call)) return finish_with_frames(&call, NULL, 0);
    size_t count = requests->list.count;
    return finish_with_frames(
        &call,
        strata_symbolize_batch(symbolizer, requests->list.items, count, call.task, &call.error),
        count);
}

/* The return addresses of the calling thread, as bytes, from this function's caller outwards. A
 * sanitizer's wrapper of backtrace() adds a frame, so the caller is sought and not counted to. */
static PyObject *stack_capture(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(arguments)) {
    void **addresses = calloc(MAX_STACK_DEPTH, sizeof *addresses);
    if (!addresses) return PyErr_NoMemory();
    int depth = backtrace(addresses, MAX_STACK_DEPTH), first = 0;
    while (first < depth && addresses[first] != __builtin_return_address(0)) first++;
    PyObject *bytes = PyBytes_FromStringAndSize((const char *)(addresses + first),
                                                (depth - first) * (Py_ssize_t)sizeof *addresses);
    free(addresses);
    return bytes;
}

static PyObject *symbolize_stack(PyObject *Py_UNUSED(module), PyObject *arguments,
                                 PyObject *keywords) {
    Call call;
    call_init(&call, arguments, keywords);
    strata_symbolizer *symbolizer = option_handle(&call, "symbolizer", &symbolizer_kind);
    Str stack = option_bytes(&call, "stack");
    size_t count = stack.size / sizeof(void *);
    void **addresses =
        arena_duplicate(&call.arena, stack.data, count, sizeof(void *), _Alignof(void *));
    strata_batch *batch =
        call_start(&call)
            ? strata_symbolize_backtrace(symbolizer, addresses, count, call.task, &call.error)
            : NULL;
    return finish_with_frames(&call, batch, count);
}

static PyObject *build_id_of(PyObject *Py_UNUSED(module), PyObject *arguments, PyObject *keywords) {
    Call call;
    call_init(&call, arguments, keywords);
    strata_symbolizer *symbolizer = option_handle(&call, "symbolizer", &symbolizer_kind);
    const char *library = option_needed_text(&call, "library");
    const Module *found =
        call_start(&call) ? symbolizer_module(symbolizer, library, &call.error) : NULL;
    if (!call_finish(&call, found)) return NULL;
    Str id = module_binary(found)->build_id;
    return PyBytes_FromStringAndSize(id.data, (Py_ssize_t)id.size);
}

static const Module *find_module(strata_symbolizer *symbolizer, Str id, Error *error) {
    const Module *found = NULL;
    if (!is_build_id(id))
        error_set(error, STRATA_BAD_INPUT, "'%.*s' is not a build ID in hexadecimal", STR_ARG(id));
    else if (!(found = symbolizer_module_of_build(symbolizer, id)))
        error_set(error, STRATA_NOT_FOUND,
                  "neither a debug folder nor a server of $DEBUGINFOD_URLS has the build %.*s",
                  STR_ARG(id));
    return found;
}

static PyObject *find_build(PyObject *Py_UNUSED(module), PyObject *arguments, PyObject *keywords) {
    Call call;
    call_init(&call, arguments, keywords);
    strata_symbolizer *symbolizer = option_handle(&call, "symbolizer", &symbolizer_kind);
    Str id = str_of(option_needed_text(&call, "build_id"));
    const Module *found = call_start(&call) ? find_module(symbolizer, id, &call.error) : NULL;
    return call_finish(&call, found) ? PyUnicode_DecodeFSDefault(module_binary(found)->path) : NULL;
}

static PyObject *trace(PyObject *Py_UNUSED(module), PyObject *arguments, PyObject *keywords) {
    Call call;
    call_init(&call, arguments, keywords);
    strata_symbolizer *symbolizer = option_handle(&call, "symbolizer", &symbolizer_kind);
    Str log = option_bytes(&call, "log");
    const char *name = option_needed_text(&call, "name");
    LogFilterOptions options = {.tracer.size = sizeof options.tracer,
                                .write = call_write,
                                .write_context = &call,
                                .task = call.task};
    options.tracer.binaries = option_list(&call, "binaries");
    options.tracer.sysroot = option_text(&call, "sysroot");
    options.tracer.source_maps = option_list(&call, "source_maps");
    options.maps_path = option_text(&call, "maps");
    options.debug_folders = option_list(&call, "debug_dirs");
    options.shows_source = option_is_given(&call, "context");
    options.context = option_number(&call, "context", LOG_FILTER_MAX_CONTEXT);
    bool done = call_start(&call) && text_check_encoding(log, name, &call.error);
    for (ReportForm form = 0; done && form < FORM_COUNT; form++) {
        options.color = form == FORM_COLOR;
        options.json = form == FORM_JSON;
        call_add_text(&call);
        LogFilter filter;
        done = log_filter_init(&filter, symbolizer, &options, &call.error) &&
               log_filter_take(&filter, log, log.size, &call.error) &&
               log_filter_finish(&filter, name, &call.error);
        log_filter_deinit(&filter);
    }
    return call_finish_with_texts(&call, done);
}

PyMethodDef symbolizer_functions[] = {
    CALL_FUNCTION(symbolizer_create),
    {"symbolizer_warnings", symbolizer_warnings, METH_O, NULL},
    CALL_FUNCTION(symbolize),
    {"stack_capture", stack_capture, METH_NOARGS, NULL},
    CALL_FUNCTION(symbolize_stack),
    CALL_FUNCTION(build_id_of),
    CALL_FUNCTION(find_build),
    CALL_FUNCTION(trace),
    {0},
};
