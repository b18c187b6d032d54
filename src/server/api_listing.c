/* /api/listing makes a sheet and gives its outline, and /api/diff does that for the two sides of a
 * diff. The paths under /api/listing give a sheet's rows. */
#include "server/api.h"

#define ROWS_PER_WRITE 8192
#define MAX_SPAN_ROWS 4096

typedef struct {
    pthread_mutex_t lock;
    Buffer items;
} Warnings;

static void keep_warning(void *context, const char *message) {
    Warnings *warnings = context;
    pthread_mutex_lock(&warnings->lock);
    json_put_text(&warnings->items, NULL, message);
    pthread_mutex_unlock(&warnings->lock);
}

bool api_listing(const Call *call, Error *error) {
    Warnings warnings = {.lock = PTHREAD_MUTEX_INITIALIZER};
    Task task = {sizeof task, call->cancel, .warn = keep_warning, .context = &warnings};
    const char *target = exchange_parameter(call->exchange, "function");
    strata_listing *listing =
        strata_input_view(call->edition->input, target, &call->options, &task, error);
    Sheet *sheet = listing ? sheet_create(listing, &call->options, error) : NULL;
    Buffer out = {0};
    if (sheet) {
        shelf_add(&call->site->shelf, sheet);
        json_open(&out, NULL, '{');
        sheet_write_outline(sheet, &out);
        json_open(&out, "warnings", '[');
        buffer_str(&out, buffer_view(&warnings.items));
        buffer_puts(&out, "]}");
        out.failed |= warnings.items.failed;
    }
    bool replied = sheet && exchange_reply_json(call->exchange, &out, error);
    sheet_release(sheet);
    pthread_mutex_destroy(&warnings.lock);
    buffer_deinit(&warnings.items);
    return replied;
}

static Sheet *find_sheet(const Call *call, const char *parameter, Error *error) {
    uint64_t id;
    if (!exchange_number(call->exchange, parameter, &id, error)) return NULL;
    Sheet *sheet = shelf_find(&call->site->shelf, id);
    if (!sheet) error_set(error, STRATA_NOT_FOUND, "that listing is not kept; ask for it again");
    return sheet;
}

bool api_listing_text(const Call *call, Error *error) {
    Sheet *sheet = find_sheet(call, "id", error);
    if (!sheet) return false;
    Buffer out = {0};
    exchange_begin_stream(call->exchange, TEXT_TYPE);
    for (size_t first = 0; first < sheet->rows.count; first += ROWS_PER_WRITE) {
        out.size = 0;
        sheet_write_text(sheet, first, ROWS_PER_WRITE, &out);
        if (out.failed || !exchange_write(call->exchange, buffer_view(&out))) break;
    }
    buffer_deinit(&out);
    sheet_release(sheet);
    return true;
}

bool api_listing_spans(const Call *call, Error *error) {
    uint64_t first, count;
    if (!exchange_number(call->exchange, "first", &first, error) ||
        !exchange_number(call->exchange, "count", &count, error))
        return false;
    if (count > MAX_SPAN_ROWS)
        return FAIL(error, STRATA_OVER_LIMIT, "ask for at most %d rows at once", MAX_SPAN_ROWS);
    Sheet *sheet = find_sheet(call, "id", error);
    if (!sheet) return false;
    Buffer out = {0};
    sheet_write_spans(sheet, first, count, &out);
    sheet_release(sheet);
    return exchange_reply_json(call->exchange, &out, error);
}

static bool emit_side(const Call *call, Sheet *original, const strata_diff *diff, bool is_after,
                      Buffer *out, Error *error) {
    Sheet *side = sheet_create_side(original, diff, is_after, error);
    if (!side) return false;
    shelf_add(&call->site->shelf, side);
    json_open(out, is_after ? "after" : "before", '{');
    sheet_write_outline(side, out);
    buffer_char(out, '}');
    sheet_release(side);
    return true;
}

static bool reply_with_diff(const Call *call, Sheet *before, Sheet *after, Error *error) {
    strata_diff_options options = {.size = sizeof options};
    if (!choices_read_switch(call->exchange, "registers", "compare", "ignore",
                             &options.ignore_registers, error))
        return false;
    Task task = {.size = sizeof task, .cancel = call->cancel};
    strata_diff *diff = strata_diff_create(before->listing, after->listing, &options, &task, error);
    Buffer out = {0};
    json_open(&out, NULL, '{');
    bool written = diff && emit_side(call, before, diff, false, &out, error) &&
                   emit_side(call, after, diff, true, &out, error);
    buffer_char(&out, '}');
    strata_diff_destroy(diff);
    if (!written) buffer_deinit(&out);
    return written && exchange_reply_json(call->exchange, &out, error);
}

bool api_diff(const Call *call, Error *error) {
    Sheet *before = find_sheet(call, "before", error);
    Sheet *after = before ? find_sheet(call, "after", error) : NULL;
    bool replied = after && reply_with_diff(call, before, after, error);
    sheet_release(before);
    sheet_release(after);
    return replied;
}
