/* /api/listing makes a listing and gives its outline, and /api/diff does that for the two sides of
 * a diff. The paths under /api/listing give a listing's rows. */
#include "inspect/renamed.h"
#include "server/advice.h"
#include "server/api/api.h"

#define ROWS_PER_WRITE 8192
#define MAX_SPAN_ROWS 4096

/* What the library says while it makes a listing. */
typedef struct {
    const ApiRequest *request;
    pthread_mutex_t lock;
    Buffer items;
} WarningCollector;

static void keep_warning(void *context, const char *message) {
    WarningCollector *warnings = context;
    pthread_mutex_lock(&warnings->lock);
    advice_put_json(&warnings->items, NULL, message);
    pthread_mutex_unlock(&warnings->lock);
}

static void keep_progress(void *context, const char *activity, uint64_t done, uint64_t total) {
    const ApiRequest *request = ((const WarningCollector *)context)->request;
    job_set_progress(&request->state->jobs, request->job, activity, done, total);
}

/* Only the notes about the whole listing give advice. One stays as it is if memory runs out. */
static void reword_notes(Listing *listing) {
    Buffer text = {0};
    for (size_t i = listing_first_note_from(listing, STRATA_NONE); i < listing->notes.count; i++) {
        Note *note = &listing->notes.items[i];
        text.size = 0;
        advice_append(&text, str_of(note->text));
        const char *copy = text.failed ? NULL : arena_text(&listing->arena, buffer_view(&text));
        if (copy) note->text = copy;
    }
    buffer_deinit(&text);
}

static strata_listing *view_function(const ApiRequest *request, const Task *task, Error *error) {
    strata_input *input = request->snapshot->input;
    const strata_view_options *options = &request->options;
    const char *identity = exchange_parameter(request->exchange, "identity");
    const char *target = exchange_parameter(request->exchange, identity ? "mark" : "function");
    if (!identity) return strata_input_view(input, target, options, task, error);
    strata_listing *listing =
        strata_input_view_identity(input, identity, target, options, task, error);
    if (listing || error->status != STRATA_NOT_FOUND ||
        request->watched != &request->state->baseline ||
        strcmp(strata_input_kind(input), "project") == 0)
        return listing;
    Buffer renamed = {0};
    if (input_find_in_renamed_file(input, identity, options, &renamed, task, error) &&
        renamed.size) {
        strata_error_clear(error);
        listing =
            strata_input_view_identity(input, buffer_text(&renamed), NULL, options, task, error);
    }
    buffer_deinit(&renamed);
    return listing;
}

bool api_listing(const ApiRequest *request, Error *error) {
    HttpExchange *exchange = request->exchange;
    PaneLayout pane = {0};
    if (!choices_read_switch(exchange, "source", "rows", "pane", &pane.is_beside_source, error) ||
        !choices_read_switch(exchange, "remarks", "wide", "narrow", &pane.is_narrow, error))
        return false;
    WarningCollector warnings = {request, .lock = PTHREAD_MUTEX_INITIALIZER};
    Task task = {sizeof task, request->cancel, .progress = keep_progress, .warn = keep_warning,
                 .context = &warnings};
    strata_listing *listing = view_function(request, &task, error);
    if (listing) reword_notes(listing);
    ServedListing *served = listing ? served_listing_create(listing, pane, error) : NULL;
    Buffer out = {0};
    if (served) {
        listing_cache_add(&request->state->listings, served);
        json_open(&out, NULL, '{');
        served_listing_write_outline(served, &out);
        json_open(&out, "warnings", '[');
        buffer_str(&out, buffer_view(&warnings.items));
        buffer_puts(&out, "]}");
        out.failed |= warnings.items.failed;
    }
    bool replied = served && exchange_reply_json(exchange, &out, error);
    served_listing_release(served);
    pthread_mutex_destroy(&warnings.lock);
    buffer_deinit(&warnings.items);
    return replied;
}

bool api_listing_pin(const ApiRequest *request, Error *error) {
    ServedListing *served = api_find_listing(request, "id", error);
    if (!served) return false;
    listing_cache_add(&request->state->pinned, served);
    served_listing_release(served);
    exchange_reply(request->exchange, JSON_TYPE, STR("{}\n"));
    return true;
}

bool api_listing_text(const ApiRequest *request, Error *error) {
    ServedListing *served = api_find_listing(request, "id", error);
    if (!served) return false;
    Buffer out = {0};
    exchange_begin_stream(request->exchange, TEXT_TYPE);
    for (size_t first = 0; first < served->rows.count; first += ROWS_PER_WRITE) {
        out.size = 0;
        served_listing_write_text(served, first, ROWS_PER_WRITE, &out);
        if (out.failed || !exchange_write(request->exchange, buffer_view(&out))) break;
    }
    buffer_deinit(&out);
    served_listing_release(served);
    return true;
}

bool api_listing_spans(const ApiRequest *request, Error *error) {
    uint64_t first, count;
    if (!exchange_number(request->exchange, "first", &first, error) ||
        !exchange_number(request->exchange, "count", &count, error))
        return false;
    if (count > MAX_SPAN_ROWS)
        return FAIL(error, STRATA_OVER_LIMIT, "ask for at most %d rows at once", MAX_SPAN_ROWS);
    ServedListing *served = api_find_listing(request, "id", error);
    if (!served) return false;
    Buffer out = {0};
    served_listing_write_spans(served, first, count, &out);
    served_listing_release(served);
    return exchange_reply_json(request->exchange, &out, error);
}

static bool emit_side(const ApiRequest *request, ServedListing *const compared[2],
                      const strata_diff *diff, bool is_after, Buffer *out, Error *error) {
    ServedListing *side = served_listing_create_side(compared, diff, is_after, error);
    if (!side) return false;
    listing_cache_add(&request->state->listings, side);
    json_open(out, is_after ? "after" : "before", '{');
    served_listing_write_outline(side, out);
    buffer_char(out, '}');
    served_listing_release(side);
    return true;
}

static bool reply_with_diff(const ApiRequest *request, ServedListing *before, ServedListing *after,
                            Error *error) {
    strata_diff_options options = {.size = sizeof options};
    if (!choices_read_switch(request->exchange, "registers", "compare", "ignore",
                             &options.ignore_registers, error))
        return false;
    Task task = {.size = sizeof task, .cancel = request->cancel};
    strata_diff *diff = strata_diff_create(before->listing, after->listing, &options, &task, error);
    Buffer out = {0};
    json_open(&out, NULL, '{');
    ServedListing *const compared[] = {before, after};
    bool written = diff && emit_side(request, compared, diff, false, &out, error) &&
                   emit_side(request, compared, diff, true, &out, error);
    buffer_char(&out, '}');
    strata_diff_destroy(diff);
    return api_reply_gathered(request, written, &out, error);
}

bool api_diff(const ApiRequest *request, Error *error) {
    ServedListing *before = api_find_listing(request, "before", error);
    ServedListing *after = before ? api_find_listing(request, "after", error) : NULL;
    bool replied = after && reply_with_diff(request, before, after, error);
    served_listing_release(before);
    served_listing_release(after);
    return replied;
}
