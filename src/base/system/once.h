/* Lazy work that many threads may ask for, in four bytes. A zeroed Once has not run.
 *
 *     if (once_begin(&unit->lines_once)) {
 *         read_lines(unit);
 *         once_end(&unit->lines_once);
 *     }
 */
#pragma once

#include "base/common.h"

#include <stdatomic.h>

typedef struct {
    atomic_uint state;
} Once;

enum { ONCE_IDLE, ONCE_RUNNING, ONCE_AWAITED, ONCE_DONE };

static inline bool once_is_done(const Once *once) {
    return atomic_load_explicit(&once->state, memory_order_acquire) == ONCE_DONE;
}

bool once_claim_or_wait(Once *once);

/* True for the one caller that must do the work. The others wait for it, and get false. */
static inline bool once_begin(Once *once) {
    return UNLIKELY(!once_is_done(once)) && once_claim_or_wait(once);
}

void once_end(Once *once);
