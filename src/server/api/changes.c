/* /api/changes: the functions that differ from the baseline's, largest change first. */
#include "names/short.h"
#include "render/render.h"
#include "server/api/api.h"

#include <strata/compare.h>

static void emit_change(const strata_change *change, Buffer *out, Buffer *scratch) {
    json_open(out, NULL, '{');
    json_put_text(out, "kind", row_kind_name(change->kind));
    json_put_text(out, "name", change->name);
    scratch->size = 0;
    short_name_append_bare(scratch, str_of(change->linkage_name));
    json_put_str(out, "short", buffer_view(scratch));
    json_put_text(out, "identity",
                  change->after_identity ? change->after_identity : change->before_identity);
    buffer_char(out, '}');
    out->failed |= scratch->failed;
}

static bool reply_with_changes(const ApiRequest *request, const strata_change_list *list,
                               Error *error) {
    Buffer out = {0}, scratch = {0};
    const strata_change *change;
    json_open(&out, NULL, '[');
    for (size_t i = 0; (change = strata_change_list_at(list, i)); i++)
        if (change->name) emit_change(change, &out, &scratch);
    buffer_char(&out, ']');
    buffer_deinit(&scratch);
    return exchange_reply_json(request->exchange, &out, error);
}

bool api_changes(const ApiRequest *request, Error *error) {
    WatchedInput *baseline = api_require_baseline(request, error);
    InputSnapshot *before = baseline ? watched_input_acquire(baseline, error) : NULL;
    if (!before) return false;
    Task task = {.size = sizeof task, .cancel = request->cancel};
    strata_change_list *list =
        strata_input_compare(before->input, &request->options, request->snapshot->input,
                             &request->options, NULL, &task, error);
    snapshot_release(before);
    bool replied = list && reply_with_changes(request, list, error);
    strata_change_list_destroy(list);
    return replied;
}
