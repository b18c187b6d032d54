#include "base/system/once.h"

#include "base/system/wait.h"

bool once_claim_or_wait(Once *once) {
    unsigned state = ONCE_IDLE;
    if (atomic_compare_exchange_strong(&once->state, &state, ONCE_RUNNING)) return true;
    while (state != ONCE_DONE) {
        if (state == ONCE_AWAITED ||
            atomic_compare_exchange_strong(&once->state, &state, ONCE_AWAITED))
            wait_while_equal(&once->state, ONCE_AWAITED);
        state = atomic_load(&once->state);
    }
    return false;
}

void once_end(Once *once) {
    if (atomic_exchange(&once->state, ONCE_DONE) == ONCE_AWAITED) wait_wake_all(&once->state);
}
