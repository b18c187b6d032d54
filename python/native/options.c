#include "native/options.h"

#include "frontend/choices.h"

bool option_is_given(const Call *call, const char *name) {
    PyObject *value = call->unread ? PyDict_GetItemString(call->unread, name) : NULL;
    return value && value != Py_None;
}

/* `unread` is a copy, so the caller's dictionary keeps the value alive. */
PyObject *option_object(Call *call, const char *name) {
    PyObject *value = call->unread ? PyDict_GetItemString(call->unread, name) : NULL;
    if (value) PyDict_DelItemString(call->unread, name);
    return value == Py_None ? NULL : value;
}

/* Puts the option's name into the TypeError that reading it raised. */
static void refuse(Call *call, const char *name, const char *expected, PyObject *value) {
    if (PyErr_ExceptionMatches(PyExc_TypeError)) {
        PyErr_Clear();
        PyErr_Format(PyExc_TypeError, "%s takes %s, not %.80R", name, expected, value);
    }
    call_refuse(call);
}

static const char *copy_text(Call *call, const char *name, PyObject *value) {
    PyObject *bytes;
    if (!PyUnicode_FSConverter(value, &bytes)) {
        refuse(call, name, "a string", value);
        return NULL;
    }
    const char *text = arena_text(&call->arena, str_of(PyBytes_AsString(bytes)));
    Py_DECREF(bytes);
    return text;
}

const char *option_text(Call *call, const char *name) {
    PyObject *value = option_object(call, name);
    return value ? copy_text(call, name, value) : NULL;
}

const char *option_needed_text(Call *call, const char *name) {
    PyObject *value = option_object(call, name);
    return call->unread ? copy_text(call, name, value ? value : Py_None) : NULL;
}

const char *const *option_list(Call *call, const char *name) {
    PyObject *value = option_object(call, name);
    if (!value) return NULL;
    bool is_one = PyUnicode_Check(value) || PyBytes_Check(value) ||
                  PyObject_HasAttrString(value, "__fspath__");
    PyObject *items = is_one ? PyTuple_Pack(1, value) : PySequence_Tuple(value);
    if (!items) {
        refuse(call, name, "a list of strings", value);
        return NULL;
    }
    Py_ssize_t count = PyTuple_Size(items);
    const char **list = arena_new(&call->arena, const char *, (size_t)count + 1);
    for (Py_ssize_t i = 0; list && call->unread && i < count; i++)
        list[i] = copy_text(call, name, PyTuple_GetItem(items, i));
    Py_DECREF(items);
    return list;
}

Str option_bytes(Call *call, const char *name) {
    PyObject *value = option_object(call, name);
    char *data = NULL;
    Py_ssize_t size = 0;
    if (value && PyBytes_AsStringAndSize(value, &data, &size) < 0)
        refuse(call, name, "bytes", value);
    return (Str){data, (size_t)size};
}

bool option_flag(Call *call, const char *name) {
    PyObject *value = option_object(call, name);
    int truth = value ? PyObject_IsTrue(value) : 0;
    if (truth < 0) call_refuse(call);
    return truth > 0;
}

uint32_t option_number(Call *call, const char *name, uint32_t most) {
    PyObject *value = option_object(call, name);
    if (!value) return 0;
    int overflow;
    long long number = PyLong_AsLongLongAndOverflow(value, &overflow);
    if (number >= 0 && number <= most) return (uint32_t)number;
    error_set(&call->error, STRATA_BAD_INPUT, "%s takes a number from 0 to %u", name, most);
    refuse(call, name, "an integer", value);
    return 0;
}

int option_choice(Call *call, const char *name, const char *const *choices) {
    int choice = 0;
    if (!choice_read(name, option_text(call, name), choices, &choice, &call->error))
        call_refuse(call);
    return choice;
}

void *option_handle(Call *call, const char *name, const HandleKind *kind) {
    PyObject *value = option_object(call, name);
    if (!call->unread) return NULL;
    Handle *handle = handle_of(value, kind);
    if (!handle) {
        call_refuse(call);
        return NULL;
    }
    call->handles[call->handle_count++] = handle;
    return handle->object;
}

void *option_handle_or_none(Call *call, const char *name, const HandleKind *kind) {
    return option_is_given(call, name) ? option_handle(call, name, kind)
                                       : option_object(call, name);
}

static bool is_second_of(Call *call, const char *name, const char *usual, const char *other) {
    return option_choice(call, name, (const char *[]){usual, other, NULL});
}

/* It may be a number. */
static const char *read_level(Call *call) {
    PyObject *value = option_object(call, "opt");
    if (!value) return NULL;
    PyObject *text = PyObject_Str(value);
    const char *given = text ? copy_text(call, "opt", text) : NULL, *level = NULL;
    Py_XDECREF(text);
    if (!text || !choice_read_level("opt", given, &level, &call->error)) call_refuse(call);
    return level;
}

strata_view_options options_of_build(Call *call) {
    strata_view_options options = {.size = sizeof options};
    options.cpu = option_text(call, "cpu");
    options.compiler = option_text(call, "compiler");
    options.optimization = read_level(call);
    options.flags = option_list(call, "flags");
    options.safety_checks = option_flag(call, "safety_checks");
    bool is_chosen = option_is_given(call, "built");
    options.built = option_flag(call, "built");
    if (is_chosen && !options.built) options.omissions |= STRATA_OMIT_BUILT_OBJECTS;
    return options;
}

strata_view_options options_of_view(Call *call) {
    strata_view_options options = options_of_build(call);
    const char *views[16] = {0};
    for (size_t i = 0; i + 1 < COUNT_OF(views); i++) views[i] = strata_view_name((strata_view)i);
    options.view = (strata_view)option_choice(call, "view", views);
    options.plain = is_second_of(call, "style", "enhanced", "plain");
    options.full_debug_info = is_second_of(call, "debug_info", "minimal", "full");
    options.att_syntax = is_second_of(call, "syntax", "intel", "att");
    options.remark_pass = option_text(call, "remark_pass");
    const char *const *kinds = option_list(call, "remark_kinds");
    for (; kinds && *kinds && call->unread; kinds++)
        if (!choice_add_remark_kinds("remark_kinds", str_of(*kinds), &options.remark_kinds,
                                     &call->error))
            call_refuse(call);
    return options;
}

strata_view_options options_of_view_in(Call *call, const char *name) {
    PyObject *group = option_object(call, name), *others = call->unread;
    if (!group) return (strata_view_options){.size = sizeof(strata_view_options)};
    call->unread = PyDict_Copy(group);
    strata_view_options options = options_of_view(call);
    /* Any that are unknown stay, for call_start to name. */
    if (call->unread && PyDict_Update(call->unread, others) < 0) call_refuse(call);
    Py_DECREF(others);
    return options;
}

uint64_t options_of_names(Call *call) {
    return is_second_of(call, "names", "short", "full") ? STRATA_DETAIL_FULL_NAMES : 0;
}
