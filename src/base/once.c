#include "base/once.h"

#include <limits.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

bool once_claim_or_wait(Once *once) {
    unsigned state = ONCE_IDLE;
    if (atomic_compare_exchange_strong(&once->state, &state, ONCE_RUNNING)) return true;
    while (state != ONCE_DONE) {
        if (state == ONCE_AWAITED ||
            atomic_compare_exchange_strong(&once->state, &state, ONCE_AWAITED))
            syscall(SYS_futex, &once->state, FUTEX_WAIT_PRIVATE, ONCE_AWAITED, NULL, NULL, 0);
        state = atomic_load(&once->state);
    }
    return false;
}

void once_end(Once *once) {
    if (atomic_exchange(&once->state, ONCE_DONE) == ONCE_AWAITED)
        syscall(SYS_futex, &once->state, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}
