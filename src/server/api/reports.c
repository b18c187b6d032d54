/* /api/layout and /api/size: what the commands of those names print with --json. */
#include "server/api/api.h"

#include <strata/layout.h>
#include <strata/size.h>

/* A treemap of more would have boxes too small to point at. */
#define MAX_SIZE_ROWS 3000

static const strata_render_options as_json = {sizeof as_json, .json = true};

bool api_layout(const ApiRequest *request, Error *error) {
    const char *type = exchange_parameter(request->exchange, "type");
    if (!type) return FAIL(error, STRATA_BAD_INPUT, "the parameter 'type' is missing");
    strata_view_options build = request->options;
    build.profile = NULL;
    strata_layout_options options = {sizeof options, .build = &build};
    /* The shares are read from the program that ran, so only there is the struct surely the same.
     */
    if (snapshot_is_binary(request->snapshot)) options.profile = request->options.profile;
    Task task = {.size = sizeof task, .cancel = request->cancel};
    strata_layout *layout =
        strata_layout_create(request->snapshot->input, type, &options, &task, error);
    Buffer out = {0};
    bool is_written = layout && strata_layout_render(layout, &as_json, api_gather, &out, error);
    strata_layout_destroy(layout);
    return api_reply_gathered(request, is_written, &out, error);
}

static bool read_grouping(HttpExchange *exchange, strata_size_grouping *by, Error *error) {
    const char *given = exchange_parameter(exchange, "by"), *name;
    for (*by = 0; (name = strata_size_grouping_name(*by)); ++*by)
        if (strcmp(name, given ? given : "function") == 0) return true;
    return FAIL(error, STRATA_BAD_INPUT, "'%s' is not a choice for 'by'", given);
}

bool api_size(const ApiRequest *request, Error *error) {
    strata_view_options build = request->options;
    build.profile = NULL;
    strata_size_options options = {sizeof options, .build = &build};
    if (!read_grouping(request->exchange, &options.by, error)) return false;
    Task task = api_task(request);
    strata_sizes *sizes = strata_sizes_create(request->snapshot->input, &options, &task, error);
    Buffer out = {0};
    bool is_written =
        sizes && strata_sizes_render(sizes, MAX_SIZE_ROWS, &as_json, api_gather, &out, error);
    strata_sizes_destroy(sizes);
    return api_reply_gathered(request, is_written, &out, error);
}
