#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void strata_error_clear(strata_error *error) {
    if (!error) return;
    free(error->detail);
    error->detail = NULL;
    error->status = STRATA_OK;
    error->message[0] = '\0';
}

void error_set(Error *error, strata_status status, const char *format, ...) {
    if (!error) return;
    strata_error_clear(error);
    error->status = status;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
}

void error_set_errno(Error *error, const char *subject) {
    int number = errno;
    char text[128];
    if (number == ENOMEM) error_set(error, STRATA_NO_MEMORY, "%s: out of memory", subject);
    else error_set(error, STRATA_SYSTEM, "%s: %s", subject, strerror_r(number, text, sizeof text));
}

void error_prefix(Error *error, const char *format, ...) {
    if (!error) return;
    char cause[sizeof error->message];
    memcpy(cause, error->message, sizeof cause);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    size_t used = strlen(error->message);
    size_t room = sizeof error->message - used;
    if (room > 3) snprintf(error->message + used, room, ": %.*s", (int)(room - 3), cause);
}

void error_set_detail(Error *error, Str detail) {
    if (!error) return;
    char *copy = detail.size ? strndup(detail.data, detail.size) : NULL;
    free(error->detail);
    error->detail = copy;
    if (detail.size && !copy) error_set_no_memory(error);
}

void error_move(Error *to, Error *from) {
    if (to) {
        free(to->detail);
        *to = *from;
        from->detail = NULL;
    }
    strata_error_clear(from);
}
