#include "reports/loop_target.h"

/* Declarations and comments may come between a loop's line and its first code. */
#define MAX_LINES_WITHOUT_CODE 32

static Listing *view_line(strata_input *input, Str file, uint32_t line, const ViewOptions *options,
                          const Task *task, Error *error) {
    Buffer target = {0};
    buffer_printf(&target, "%.*s:%u", STR_ARG(file), line);
    const char *text = buffer_text(&target);
    if (target.failed) error_set_no_memory(error);
    Listing *listing = target.failed ? NULL : strata_input_view(input, text, options, task, error);
    buffer_deinit(&target);
    return listing;
}

static bool has_statement_at(const Listing *listing, Str file, uint32_t line) {
    for (size_t i = 0; i < listing->loops.count; i++) {
        const Position *at = strata_listing_position(listing, listing->loops.items[i].statement);
        if (at && at->line == line && file_answers_to(str_of(at->file), file)) return true;
    }
    return false;
}

Listing *input_view_loop(strata_input *input, Str file, uint32_t line, const ViewOptions *options,
                         const Task *task, Error *error) {
    bool has_code_below = false;
    Error first = {0}, later = {.status = STRATA_NOT_FOUND};
    Listing *listing = view_line(input, file, line, options, task, &first);
    if (first.status == STRATA_NOT_FOUND) {
        for (uint32_t i = 1; i <= MAX_LINES_WITHOUT_CODE && later.status == STRATA_NOT_FOUND; i++) {
            strata_error_clear(&later);
            listing = view_line(input, file, line + i, options, task, &later);
        }
        if (listing && !has_statement_at(listing, file, line)) {
            strata_listing_destroy(listing);
            listing = NULL;
            has_code_below = true;
        }
    }
    bool failed_later = later.status != STRATA_OK && later.status != STRATA_NOT_FOUND;
    if (has_code_below)
        error_set(error, STRATA_NOT_FOUND,
                  "%s; if a loop starts there, it was unrolled or optimised away", first.message);
    else if (!listing) error_move(error, failed_later ? &later : &first);
    strata_error_clear(&first);
    strata_error_clear(&later);
    return listing;
}
