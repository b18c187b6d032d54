/* One call from Python into the library, of the form `function(task, **options)`.
 *
 *     Call call;
 *     call_init(&call, arguments, keywords);
 *     const char *path = option_text(&call, "path");
 *     bool done = call_start(&call) && work(path, call.task, &call.error);
 *     return call_finish(&call, done) ? result : NULL;
 *
 * A call remembers that an option was bad, so read them all, and check once in call_start. */
#pragma once

#include "native/handle.h"

#include "base/arena.h"
#include "base/buffer.h"
#include "base/task.h"

/* The texts that a report is rendered as, in the order in which Python gets them. Some have a
 * fourth after these. */
typedef enum { FORM_TEXT, FORM_COLOR, FORM_JSON, FORM_COUNT } ReportForm;

typedef struct {
    const Task *task;
    Error error;
    Arena arena;      /* has copies of the options */
    PyObject *unread; /* a dictionary of options; NULL once one was bad */
    Handle *handles[2];
    size_t handle_count;
    PyThreadState *thread; /* while the interpreter's lock is released */
    Buffer texts[FORM_COUNT + 1];
    size_t text_count;
} Call;

/* A row of a table of functions. */
#define CALL_FUNCTION(function) \
    {#function, (PyCFunction)(void (*)(void))(function), METH_VARARGS | METH_KEYWORDS, NULL}

void call_init(Call *call, PyObject *arguments, PyObject *keywords);
/* Raises the exception for `error`, and reads no further option. */
void call_refuse(Call *call);
/* Releases the interpreter's lock, unless an option was bad or is unknown. */
bool call_start(Call *call);
/* Takes the lock back, and frees the call. Unless `done`, it raises the call's error. */
bool call_finish(Call *call, bool done);

/* Begins another text, which call_write appends to. */
Buffer *call_add_text(Call *call);
/* A strata_writer, whose context is the call. */
bool call_write(void *context, const char *data, size_t size, Error *error);
/* As call_finish, and gives a tuple of the texts. */
PyObject *call_finish_with_texts(Call *call, bool done);

/* From UTF-8. A byte that is not part of a character becomes \xNN. */
PyObject *string_from(Str text);
/* Raises the strata.Error for a failure, and clears that. Returns NULL. */
PyObject *raise_error(Error *error);
