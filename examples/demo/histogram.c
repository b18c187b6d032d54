/* What `make demo` looks at: a loop with two calls inlined into it. */
#include <stdio.h>

enum { BUCKETS = 16 };

static inline int clamp(int value, int most) {
    return value > most ? most : value;
}

static inline int bucket_of(unsigned char sample) {
    return clamp(sample / 10, BUCKETS - 1);
}

__attribute__((noinline)) void histogram(const unsigned char *samples, int count, int *buckets) {
    for (int i = 0; i < count; i++) {
        buckets[bucket_of(samples[i])]++;
    }
}

int main(void) {
    static const unsigned char samples[] = "what the compiler made of your code";
    int buckets[BUCKETS] = {0};
    histogram(samples, sizeof samples - 1, buckets);
    for (int i = 0; i < BUCKETS; i++) printf("%d%c", buckets[i], i + 1 < BUCKETS ? ' ' : '\n');
    return 0;
}
