/* Short names and summaries as the renderer writes them, for programs that draw a listing
 * themselves. */
#include "analysis/summary.h"
#include "names/names.h"

#include <stdio.h>

/* Frees `written`. If memory ran out, `fallback` is copied instead. */
static bool copy_out(Buffer *written, const char *fallback, char *text, size_t capacity) {
    const char *whole = buffer_text(written);
    snprintf(text, capacity, "%s", written->failed ? fallback : whole);
    bool is_whole = !written->failed;
    buffer_deinit(written);
    return is_whole;
}

bool strata_summary_describe(const strata_summary *summary, char *text, size_t capacity) {
    Buffer written = {0};
    summary_describe(summary, &written);
    return copy_out(&written, "", text, capacity);
}

bool strata_short_name(const char *linkage_name, char *text, size_t capacity) {
    Buffer written = {0};
    name_append_bare(&written, str_of(linkage_name));
    return copy_out(&written, linkage_name, text, capacity);
}
