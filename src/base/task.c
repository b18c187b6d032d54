#include "base/task.h"

#include "base/buffer.h"

#include <stdatomic.h>
#include <stdlib.h>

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

bool task_cancelled(const Task *task) {
    return task && task->cancel && atomic_load(&task->cancel->requested);
}

bool task_continue(const Task *task, Error *error) {
    return !task_cancelled(task) || FAIL(error, STRATA_CANCELLED, "cancelled");
}

void task_progress(const Task *task, const char *activity, uint64_t done, uint64_t total) {
    if (task && task->progress) task->progress(task->context, activity, done, total);
}

void task_warn(const Task *task, const char *format, ...) {
    if (!task || !task->warn) return;
    Buffer message = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&message, format, arguments);
    va_end(arguments);
    const char *text = buffer_text(&message);
    task->warn(task->context, message.failed ? "out of memory" : text);
    buffer_deinit(&message);
}

void copy_sized_struct(void *ours, size_t our_size, const void *theirs) {
    memset(ours, 0, our_size);
    if (theirs) memcpy(ours, theirs, MIN(our_size, *(const size_t *)theirs));
    *(size_t *)ours = our_size;
}
