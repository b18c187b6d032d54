/* A comparison of two profiles as one JSON object, with a change on each line. */
#include "base/text/json.h"
#include "analysis/loops/loops.h"
#include "reports/hot/compare/compare.h"

#include <math.h>

static void put_cost(Buffer *out, const char *key, const strata_cost *cost, bool is_loop) {
    if (!cost) return;
    json_open(out, key, '{');
    json_put_number(out, "weight", (uint64_t)round(cost->weight));
    json_put_real(out, "share", cost->share);
    json_put_text(out, "file", cost->file);
    json_put_count(out, "line", cost->line);
    if (cost->function) {
        json_put_text(out, "linkage_name", cost->function->linkage_name);
        json_put_text(out, "identity", cost->function->identity);
        json_put_text(out, "module", cost->function->module->name);
    }
    json_put_text(out, "inlined", cost->inlined_linkage_name);
    if (is_loop) json_put_text(out, "kind", loop_kind_name(cost->kind));
    buffer_char(out, '}');
}

static void put_change(Buffer *out, const strata_cost_change *change, bool is_loop) {
    static const char *const trends[] = {"noise", "less", "more", "unknown"};
    put_cost(out, "before", change->before, is_loop);
    put_cost(out, "after", change->after, is_loop);
    json_put_signed(out, "change", llround(change->change));
    json_put_number(out, "noise", (uint64_t)round(change->noise));
    json_put_text(out, "trend", trends[change->trend]);
    json_put_text(out, "note", change->note);
}

static void put_changes(Renderer *renderer, const char *key, const CostChanges *rows,
                        uint32_t limit, bool are_loops) {
    Buffer *out = &renderer->out;
    buffer_printf(out, ",\n\"%s\":[", key);
    for (size_t i = 0; i < MIN(rows->count, limit) && renderer_continue(renderer); i++) {
        buffer_puts(out, i ? ",\n{" : "\n{");
        render_json_names(out, &renderer->names, rows->items[i].public.name);
        put_change(out, &rows->items[i].public, are_loops);
        buffer_char(out, '}');
    }
    buffer_char(out, ']');
}

void profile_diff_write_json(const ProfileDiff *diff, const strata_profile_render_options *options,
                             Renderer *renderer) {
    Buffer *out = &renderer->out;
    buffer_char(out, '{');
    json_put_text(out, "unit", diff->is_time ? "ns" : "events");
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        const Profile *profile = diff->profiles[side];
        json_open(out, side_name(side), '{');
        json_put_text(out, "path", profile->name);
        json_put_text(out, "event", profile->events.items[0].name);
        json_put_number(out, "samples", profile->events.items[0].samples);
        buffer_char(out, '}');
    }
    json_open(out, "total", '{');
    put_change(out, &diff->total.public, false);
    buffer_char(out, '}');
    put_changes(renderer, "functions", &diff->functions, options->limit, false);
    put_changes(renderer, "loops", &diff->loops, options->limit, true);
    buffer_puts(out, "}\n");
}
