#include "symbolize/warnings.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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

static void append(Warnings *warnings, const char *message) {
    warnings->messages[warnings->count] = message;
    warnings->count++;
}

/* Returns false if it was left out. */
static bool add_if_new(Warnings *warnings, const char *message) {
    if (warnings_are_full(warnings)) return false;
    for (size_t i = 0; i < warnings->count; i++)
        if (strcmp(warnings->messages[i], message) == 0) return true;
    const char *kept = warnings->count == STRATA_MAX_WARNINGS ? too_many : strdup(message);
    append(warnings, kept ? kept : no_memory);
    return kept != too_many;
}

void warnings_add_error(Warnings *warnings, strata_status status, const char *message) {
    pthread_mutex_lock(&warnings->lock);
    bool is_listed = add_if_new(warnings, message);
    if (status == STRATA_NO_MEMORY && !warnings->out_of_memory) {
        warnings->out_of_memory = true;
        if (!is_listed) append(warnings, no_memory);
    }
    pthread_mutex_unlock(&warnings->lock);
}

void warnings_add(Warnings *warnings, const char *format, ...) {
    char message[PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    warnings_add_error(warnings, STRATA_BAD_INPUT, message);
}

void warnings_add_no_memory(Warnings *warnings, const char *subject) {
    char message[PATH_MAX];
    if (subject) snprintf(message, sizeof message, "%s: %s", subject, no_memory);
    warnings_add_error(warnings, STRATA_NO_MEMORY, subject ? message : no_memory);
}

const char *warnings_get(const Warnings *warnings, size_t index) {
    return index < warnings->count ? warnings->messages[index] : NULL;
}
