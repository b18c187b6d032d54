#include "base/system/wait.h"

#include <limits.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A fifth of a millisecond, or less. */
#define MAX_SPINS 5000

bool wait_spin(unsigned *spins) {
    if (*spins == MAX_SPINS) return false;
    ++*spins;
#if defined(__x86_64__) || defined(__i386__)
    __builtin_ia32_pause();
#endif
    return true;
}

void wait_while_equal(const atomic_uint *word, unsigned value) {
    for (unsigned spins = 0; *word == value;)
        if (!wait_spin(&spins)) syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, value, NULL, NULL, 0);
}

void wait_wake_all(const atomic_uint *word) {
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}
