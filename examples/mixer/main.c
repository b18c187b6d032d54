/* usage: mixer [SAMPLES]
 * Mixes a track many times over. It trusts SAMPLES, so a large number makes it crash. */
#include "mix.h"

#include <execinfo.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { SAMPLES = 4096, ROUNDS = 20000, MOST_CALLS = 16 };

static float out[SAMPLES], track[SAMPLES];

static void on_crash(int number) {
    (void)number;
    void *stack[MOST_CALLS];
    backtrace_symbols_fd(stack, backtrace(stack, MOST_CALLS), STDERR_FILENO);
    _exit(1);
}

int main(int argc, char **argv) {
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = on_crash}, NULL);
    int count = argc > 1 ? (int)strtol(argv[1], NULL, 10) : SAMPLES;
    for (int i = 0; i < SAMPLES; i++) track[i] = (float)(i % 7);
    double total = 0;
    for (int round = 0; round < ROUNDS; round++) {
        total += energy(out, count);
        mix(out, track, count);
    }
    printf("%g\n", total);
    return 0;
}
