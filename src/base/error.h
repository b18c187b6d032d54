/* A function that can fail takes an `Error *` last, and returns false or NULL when it does. */
#pragma once

#include "base/str.h"

#include <strata/common.h>

typedef strata_error Error;

void error_set(Error *error, strata_status status, const char *format, ...) PRINTF_LIKE(3);
/* "SUBJECT: " and the text for errno. */
void error_set_errno(Error *error, const char *subject);
/* Puts "CONTEXT: " before the message. */
void error_prefix(Error *error, const char *format, ...) PRINTF_LIKE(2);
/* Attaches a copy of `detail` to an error that has been set. */
void error_set_detail(Error *error, Str detail);
/* Hands `from`, with its detail, over to `to`. */
void error_move(Error *to, Error *from);

/* For `return FAIL(...)`. These are macros so that the compiler and the analyser see the false. */
#define FAIL(error, ...) (error_set(error, __VA_ARGS__), false)
#define FAIL_ERRNO(error, subject) (error_set_errno(error, subject), false)
#define FAIL_NO_MEMORY(error) (error_set_no_memory(error), false)

static inline void error_set_no_memory(Error *error) {
    error_set(error, STRATA_NO_MEMORY, "out of memory");
}
