/* /api/why explains a loop of a listing, and /api/experiment says what one of its experiments was.
 */
#include "server/api/api.h"

#include <inttypes.h>

/* What `strata why` would be asked. It comes from the listing, and none of it from the request. */
typedef struct {
    const char *identity, *target;
    uint32_t column, call_line; /* these tell it from other loops of that line */
} AskedLoop;

static bool describe_loop(const Listing *listing, const Loop *loop, Arena *arena, AskedLoop *asked,
                          Error *error) {
    size_t section = 0;
    while (listing_function_extent(listing, section).end_line <= loop->header)
        section = listing_next_function(listing, section);
    const char *identity = listing->sections.items[section].identity;
    const Position *at = strata_listing_position(listing, loop->statement);
    strata_line line = {.size = sizeof line};
    for (uint32_t i = loop->header; i <= loop->last_line && !line.has_address; i++)
        strata_listing_line(listing, i, &line);
    if (!identity || !((at && at->line) || line.has_address))
        return FAIL(error, STRATA_UNSUPPORTED, "this loop has no source line and no address");
    *asked = (AskedLoop){.identity = arena_text(arena, str_of(identity))};
    if (at && at->line) {
        asked->target = arena_printf(arena, "%s:%u", at->file, at->line);
        asked->column = at->column;
        for (; at->caller != STRATA_NONE; asked->call_line = at->line)
            at = &listing->positions.items[at->caller];
    } else {
        asked->target = arena_printf(arena, "0x%" PRIx64, line.address);
    }
    return !arena->failed || FAIL_NO_MEMORY(error);
}

static bool read_loop(const ApiRequest *request, AskedLoop *asked, Error *error) {
    uint64_t index;
    if (!exchange_number(request->exchange, "loop", &index, error)) return false;
    ServedListing *served = api_find_listing(request, "id", error);
    if (!served) return false;
    const Listing *listing = served->listing;
    bool is_read = index < listing->loops.count
                       ? describe_loop(listing, &listing->loops.items[index],
                                       &request->exchange->arena, asked, error)
                       : FAIL(error, STRATA_BAD_INPUT, "the listing has no such loop");
    served_listing_release(served);
    return is_read;
}

static bool reply_with_report(const ApiRequest *request, const AskedLoop *asked,
                              const strata_why *why, Error *error) {
    size_t first;
    if (!experiments_keep(&request->state->experiments, why, request->snapshot->generation, &first,
                          error))
        return false;
    Buffer out = {0};
    json_open(&out, NULL, '{');
    json_put_count(&out, "column", asked->column);
    json_put_count(&out, "call_line", asked->call_line);
    json_put_number(&out, "first_experiment", first);
    json_put_key(&out, "report");
    strata_render_options options = {sizeof options, .json = true};
    bool is_written = strata_why_render(why, &options, api_gather, &out, error);
    buffer_char(&out, '}');
    return api_reply_gathered(request, is_written, &out, error);
}

bool api_why(const ApiRequest *request, Error *error) {
    AskedLoop asked;
    strata_why_options options = {sizeof options, .build = &request->options};
    if (!choices_read_switch(request->exchange, "experiments", "on", "off",
                             &options.omit_experiments, error) ||
        !read_loop(request, &asked, error))
        return false;
    options.identity = asked.identity;
    Task task = api_task(request);
    strata_why *why =
        strata_why_create(request->snapshot->input, asked.target, &options, &task, error);
    bool replied = why && reply_with_report(request, &asked, why, error);
    strata_why_destroy(why);
    return replied;
}

bool api_experiment(const ApiRequest *request, Error *error) {
    KeptExperiment found;
    if (!experiments_find(&request->state->experiments, request->exchange, &found, error))
        return false;
    Buffer out = {0};
    json_open(&out, NULL, '{');
    json_put_text(&out, "change", found.change);
    buffer_char(&out, '}');
    return exchange_reply_json(request->exchange, &out, error);
}
