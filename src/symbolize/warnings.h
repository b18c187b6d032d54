/* A bounded list of distinct messages, which many threads add to. */
#pragma once

#include "base/common.h"

#include <pthread.h>
#include <stdatomic.h>
#include <strata/symbolize.h>

typedef struct {
    pthread_mutex_t lock;
    const char *messages[STRATA_MAX_WARNINGS + 2];
    atomic_size_t count;
    atomic_bool out_of_memory; /* so answers may have gaps; one of the messages says so */
} Warnings;

/* Those that strata_symbolizer_warning gives. */
Warnings *symbolizer_warning_list(strata_symbolizer *symbolizer);

void warnings_init(Warnings *warnings);
void warnings_deinit(Warnings *warnings);

void warnings_add(Warnings *warnings, const char *format, ...) PRINTF_LIKE(2);
/* For a failure that was worked around. STRATA_NO_MEMORY sets `out_of_memory`. */
void warnings_add_error(Warnings *warnings, strata_status status, const char *message);
/* "SUBJECT: out of memory". `subject` may be NULL. */
void warnings_add_no_memory(Warnings *warnings, const char *subject);

/* Whether all further warnings are left out, but for a first "out of memory". */
static inline bool warnings_are_full(const Warnings *warnings) {
    return warnings->count > STRATA_MAX_WARNINGS;
}

/* NULL past the last. */
const char *warnings_get(const Warnings *warnings, size_t index);
