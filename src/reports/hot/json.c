/* A profile as one JSON object, with an array for each of its parts and an item on each line. */
#include "base/text/json.h"
#include "analysis/loops/loops.h"
#include "reports/hot/accesses.h"
#include "reports/hot/report.h"

/* Writes the members of an item, or is false past the last. */
typedef bool ItemWriter(HotReport *report, Buffer *out, uint32_t index);

static void put_place(Buffer *out, const char *file, uint32_t line) {
    json_put_text(out, "file", file);
    if (line) json_put_number(out, "line", line);
}

static void put_share(Buffer *out, double share) {
    if (share > 0) json_put_measure(out, "share", share);
    else json_put_number(out, "share", 0);
}

/* What it takes to open the code at an address of a function. */
static void put_code(Buffer *out, const strata_hot_function *function, uint64_t address) {
    json_put_text(out, "linkage_name", function->linkage_name);
    json_put_text(out, "identity", function->identity);
    json_put_number(out, "module", ((const HotModule *)function->module)->index);
    if (function->module->path) json_put_address(out, "address", address);
}

static bool put_event(HotReport *report, Buffer *out, uint32_t index) {
    const strata_event *event = strata_profile_event(report->profile, index);
    if (!event) return false;
    json_put_text(out, "name", event->name);
    json_put_number(out, "samples", event->samples);
    json_put_number(out, "weight", event->weight);
    return true;
}

static bool put_module(HotReport *report, Buffer *out, uint32_t index) {
    const strata_hot_module *module = strata_profile_module(report->profile, index);
    if (!module) return false;
    json_put_text(out, "name", module->name);
    json_put_text(out, "path", module->path);
    json_put_flag(out, "rebuilt", module->rebuilt);
    json_put_number(out, "samples", module->samples);
    put_share(out, module->share);
    return true;
}

static bool put_any_function(const HotReport *report, Buffer *out,
                             const strata_hot_function *function) {
    if (!function) return false;
    render_json_names(out, &report->renderer.names, function->name);
    put_code(out, function, function->address);
    json_put_text(out, "shared_with", function->shared_with);
    json_put_count(out, "shared_count", function->shared_count);
    put_place(out, function->file, function->line);
    json_put_number(out, "samples", function->samples);
    put_share(out, function->share);
    json_put_measure(out, "own_share", function->own_share);
    if (report->profile->has_chains) json_put_measure(out, "total_share", function->total_share);
    if (!function->host) return true;
    json_put_text(out, "host", function->host->name);
    json_put_text(out, "host_identity", function->host->identity);
    json_put_number(out, "host_count", function->host_count);
    return true;
}

static bool put_function(HotReport *report, Buffer *out, uint32_t index) {
    return put_any_function(report, out, strata_profile_function(report->profile, index));
}

static bool put_inlined(HotReport *report, Buffer *out, uint32_t index) {
    return put_any_function(report, out, strata_profile_inlined(report->profile, index));
}

static bool put_line(HotReport *report, Buffer *out, uint32_t index) {
    const strata_hot_line *line = strata_profile_line(report->profile, index);
    if (!line) return false;
    put_place(out, line->file, line->line);
    json_put_text(out, "function", line->function->name);
    json_put_flag(out, "inlined", line->function->host != NULL);
    json_put_number(out, "samples", line->samples);
    put_share(out, line->share);
    json_put_text(out, "source_state", source_state_name(line->source_state));
    Str source;
    if (hot_report_source(report, line, &source)) json_put_str(out, "source", source);
    return true;
}

static bool put_loop(HotReport *report, Buffer *out, uint32_t index) {
    const strata_hot_loop *loop = strata_hot_loops_at(report->options.loops, index);
    if (!loop) return false;
    put_place(out, loop->file, loop->line);
    json_put_text(out, "function", loop->function->name);
    put_code(out, loop->function, loop->address);
    json_put_text(out, "inlined", loop->inlined);
    json_put_text(out, "library", loop->library_linkage_name);
    put_share(out, loop->share);
    json_put_measure(out, "own_share", loop->own_share);
    json_put_text(out, "kind", loop_kind_name(loop->kind));
    json_put_text(out, "role", loop_role_name(loop->role));
    json_put_text(out, "source_state", source_state_name(loop->source_state));
    render_json_summary(out, "summary", loop->summary);
    json_put_text(out, "remark", loop->remark);
    if (loop->remark) json_put_text(out, "remark_kind", note_kind_name(loop->remark_kind));
    return true;
}

static bool put_member(HotReport *report, Buffer *out, uint32_t index) {
    const strata_hot_member *member = strata_hot_members_at(report->options.members, index);
    if (!member) return false;
    json_put_text(out, "type", member->type);
    json_put_text(out, "member", member->member);
    json_put_number(out, "offset", member->offset);
    put_share(out, member->share);
    json_put_measure(out, "write_share", member->write_share);
    json_put_text(out, "function", member->function->name);
    put_code(out, member->function, member->address);
    return true;
}

static bool put_box(HotReport *report, Buffer *out, uint32_t index) {
    const FlameBox *box = strata_profile_box(report->profile, index);
    if (!box) return false;
    render_json_names(out, &report->renderer.names, box->name);
    if (box->parent != STRATA_NONE) json_put_number(out, "parent", box->parent);
    json_put_number(out, "depth", box->depth);
    json_put_number(out, "samples", box->samples);
    put_share(out, box->share);
    if (!box->function) return true;
    put_code(out, box->function, box->address);
    const FlameBox *host = box;
    while (host->function->host) host = strata_profile_box(report->profile, host->parent);
    json_put_flag(out, "inlined", host != box);
    if (host == box) return true;
    json_put_text(out, "host", host->function->linkage_name);
    json_put_text(out, "host_identity", box->identity);
    return true;
}

static void put_array(HotReport *report, const char *key, uint32_t limit, ItemWriter *put_item) {
    Buffer *out = &report->renderer.out;
    buffer_printf(out, ",\n\"%s\":[", key);
    for (uint32_t i = 0; i < limit && renderer_continue(&report->renderer); i++) {
        size_t start = out->size;
        buffer_puts(out, i ? ",\n{" : "\n{");
        if (!put_item(report, out, i)) {
            out->size = start;
            break;
        }
        buffer_char(out, '}');
    }
    buffer_char(out, ']');
}

void hot_report_json(HotReport *report) {
    Buffer *out = &report->renderer.out;
    buffer_char(out, '{');
    json_put_text(out, "event", report->profile->events.items[0].name);
    json_put_number(out, "samples", report->profile->events.items[0].samples);
    put_array(report, "events", UINT32_MAX, put_event);
    put_array(report, "modules", UINT32_MAX, put_module);
    put_array(report, "functions", report->options.limit, put_function);
    put_array(report, "inlined", report->options.limit, put_inlined);
    put_array(report, "lines", report->options.limit, put_line);
    if (report->options.loops) put_array(report, "loops", report->options.limit, put_loop);
    json_put_text(out, "why", strata_hot_loops_why_command(report->options.loops));
    if (report->options.members) {
        put_array(report, "members", report->options.limit, put_member);
        member_coverage_write_json(strata_hot_members_coverage(report->options.members), out);
    }
    if (report->options.boxes) put_array(report, "boxes", UINT32_MAX, put_box);
    buffer_puts(out, "}\n");
}
