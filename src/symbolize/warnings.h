/* A bounded list of distinct messages, which many threads add to. */
#pragma once

#include "base/common.h"

#include <pthread.h>
#include <stdatomic.h>
#include <strata/symbolize.h>

typedef struct {
    pthread_mutex_t lock;
    const char *messages[STRATA_MAX_WARNINGS + 1];
    atomic_size_t count;
    atomic_bool out_of_memory; /* one of them said so, even if it was left out */
} Warnings;

void warnings_init(Warnings *warnings);
void warnings_deinit(Warnings *warnings);

void warnings_add(Warnings *warnings, const char *format, ...) PRINTF_LIKE(2);
/* NULL past the last. */
const char *warnings_get(const Warnings *warnings, size_t index);
