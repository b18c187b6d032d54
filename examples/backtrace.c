/* Prints its own stack, with files, lines and inlined calls, from inside a callback of libc's. */
#include <execinfo.h>
#include <stdio.h>
#include <stdlib.h>
#include <strata/trace.h>

enum { MOST_CALLS = 64, MOST_FRAMES = 16 };

static void print_stack(void) {
    void *stack[MOST_CALLS];
    size_t count = (size_t)backtrace(stack, MOST_CALLS);

    strata_error error = {0};
    strata_symbolizer_options options = {.size = sizeof options, .demangle = true};
    strata_symbolizer *symbolizer = strata_symbolizer_create(&options, &error);
    strata_batch *batch =
        symbolizer ? strata_symbolize_backtrace(symbolizer, stack, count, NULL, &error) : NULL;
    if (!batch) fprintf(stderr, "%s\n", error.message);

    for (size_t i = 0; batch && i < count; i++) {
        strata_frame frames[MOST_FRAMES];
        size_t depth = strata_batch_frames(batch, i, frames, MOST_FRAMES);
        for (size_t j = 0; j < depth && j < MOST_FRAMES; j++)
            printf("#%zu %s at %s:%u%s\n", i, frames[j].function, frames[j].file, frames[j].line,
                   frames[j].inlined ? " (inlined)" : "");
    }
    strata_batch_destroy(batch);
    strata_symbolizer_destroy(symbolizer);
    strata_error_clear(&error);
}

static int compare(const void *a, const void *b) {
    print_stack();
    return *(const char *)a - *(const char *)b;
}

int main(void) {
    char letters[] = {'b', 'a'};
    qsort(letters, sizeof letters, 1, compare);
    return 0;
}
