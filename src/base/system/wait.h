/* Waiting for another thread that is nearly done. A core that goes to sleep takes longer to wake,
 * above all in a virtual machine, than most such waits last. So these spin first. */
#pragma once

#include "base/common.h"

#include <stdatomic.h>

/* Pauses for a moment. False, at once, when a wait has spun for long enough and should sleep.
 * `spins` starts at 0. */
bool wait_spin(unsigned *spins);

/* Returns once `*word` is no longer `value`. Whoever changes it calls wait_wake_all. */
void wait_while_equal(const atomic_uint *word, unsigned value);
void wait_wake_all(const atomic_uint *word);
