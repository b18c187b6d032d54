#include "base/task.h"

#include "base/buffer.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

struct strata_cancel {
    atomic_bool requested;
};

strata_cancel *strata_cancel_create(void) {
    return calloc(1, sizeof(strata_cancel));
}

void strata_cancel_destroy(strata_cancel *cancel) {
    free(cancel);
}

void strata_cancel_request(strata_cancel *cancel) {
    atomic_store(&cancel->requested, true);
}

/* The first release never read a task's size, so programs may have left it 0. */
#define FIRST_TASK_SIZE (offsetof(Task, context) + sizeof(void *))

/* The caller's task, with zero for each member that it lacks. */
static Task complete(const Task *task) {
    Task whole = {0};
    if (task) memcpy(&whole, task, task->size ? MIN(task->size, sizeof whole) : FIRST_TASK_SIZE);
    return whole;
}

bool task_cancelled(const Task *task) {
    const strata_cancel *cancel = complete(task).cancel;
    return cancel && atomic_load(&cancel->requested);
}

bool task_continue(const Task *task, Error *error) {
    return !task_cancelled(task) || FAIL(error, STRATA_CANCELLED, "cancelled");
}

void task_progress(const Task *task, const char *activity, uint64_t done, uint64_t total) {
    Task whole = complete(task);
    if (whole.progress) whole.progress(whole.context, activity, done, total);
}

bool task_wants_warnings(const Task *task) {
    return complete(task).warn != NULL;
}

void task_warn(const Task *task, const char *format, ...) {
    Task whole = complete(task);
    if (!whole.warn) return;
    Buffer message = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&message, format, arguments);
    va_end(arguments);
    const char *text = buffer_text(&message);
    whole.warn(whole.context, message.failed ? "out of memory" : text);
    buffer_deinit(&message);
}
