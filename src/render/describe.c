/* The renderer's words for names and summaries, for front ends that draw a listing themselves. */
#include "analysis/summary.h"
#include "names/names.h"

#include <stdio.h>

/* Frees `words`. If memory ran out, `fallback` stands in for them. */
static bool hand_over(Buffer *words, const char *fallback, char *text, size_t capacity) {
    const char *whole = buffer_text(words);
    snprintf(text, capacity, "%s", words->failed ? fallback : whole);
    bool is_whole = !words->failed;
    buffer_deinit(words);
    return is_whole;
}

bool strata_summary_describe(const strata_summary *summary, char *text, size_t capacity) {
    Buffer words = {0};
    summary_describe(summary, &words);
    return hand_over(&words, "", text, capacity);
}

bool strata_short_name(const char *linkage_name, char *text, size_t capacity) {
    Buffer words = {0};
    name_append_short(&words, str_of(linkage_name));
    return hand_over(&words, linkage_name, text, capacity);
}
