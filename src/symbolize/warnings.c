#include "symbolize/warnings.h"

#include "base/str.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static const char no_memory[] = "out of memory";
static const char too_many[] = "further warnings are left out";

void warnings_init(Warnings *warnings) {
    *warnings = (Warnings){.lock = PTHREAD_MUTEX_INITIALIZER};
}

void warnings_deinit(Warnings *warnings) {
    for (size_t i = 0; i < warnings->count; i++) {
        const char *message = warnings->messages[i];
        if (message != no_memory && message != too_many) free((void *)message);
    }
    pthread_mutex_destroy(&warnings->lock);
}

static void add_if_new(Warnings *warnings, const char *message) {
    size_t count = warnings->count;
    if (count > STRATA_MAX_WARNINGS) return;
    for (size_t i = 0; i < count; i++)
        if (strcmp(warnings->messages[i], message) == 0) return;
    const char *kept = count == STRATA_MAX_WARNINGS ? too_many : strdup(message);
    warnings->messages[count] = kept ? kept : no_memory;
    warnings->count = count + 1;
}

void warnings_add(Warnings *warnings, const char *format, ...) {
    char message[PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (str_ends_with(str_of(message), no_memory)) warnings->out_of_memory = true;
    pthread_mutex_lock(&warnings->lock);
    add_if_new(warnings, message);
    pthread_mutex_unlock(&warnings->lock);
}

const char *warnings_get(const Warnings *warnings, size_t index) {
    return index < warnings->count ? warnings->messages[index] : NULL;
}
