/* Diffs and lists of changes as JSON. A member that does not apply is left out. */
#include "base/escape.h"
#include "base/json.h"
#include "reports/coverage.h"
#include "reports/diff/render.h"

/* Leaves the object open. */
static void begin_change(Renderer *renderer, const Change *change, bool is_first) {
    Buffer *out = &renderer->out;
    buffer_printf(out, "%s\n{\"kind\":\"%s\"", is_first ? "" : ",", row_kind_name(change->kind));
    render_json_names(out, &renderer->names, change->name);
    json_put_text(out, "linkage_name", change->linkage_name);
    json_put_text(out, "before_identity", change->before_identity);
    json_put_text(out, "after_identity", change->after_identity);
    buffer_printf(out, ",\"changed\":%u,\"removed\":%u,\"added\":%u", change->changed,
                  change->removed, change->added);
    render_json_summary(out, "before", change->before);
    render_json_summary(out, "after", change->after);
}

static void put_line(Buffer *out, const char *key, const Listing *listing, uint32_t index) {
    if (index == STRATA_NONE) return;
    const Line *line = &listing->lines.items[index];
    buffer_printf(out, ",\"%s\":{\"index\":%u,\"text\":", key, index);
    escape_json(out, listing_text(listing, line));
    const Position *position = strata_listing_position(listing, line->position);
    if (position) {
        json_put_text(out, "file", position->file);
        buffer_printf(out, ",\"line\":%u", position->line);
    }
    size_t count = 0;
    for (size_t i = listing_first_note_from(listing, index);
         i < listing->notes.count && listing->notes.items[i].line == index; i++) {
        buffer_puts(out, count++ ? "," : ",\"notes\":[");
        escape_json(out, str_of(listing->notes.items[i].text));
    }
    buffer_puts(out, count ? "]}" : "}");
}

void render_diff_json(DiffRenderer *renderer, const Diff *diff) {
    Buffer *out = &renderer->renderer.out;
    buffer_printf(out, "{\"same\":%s", strata_diff_is_same(diff) ? "true" : "false");
    json_put_text(out, "before", renderer->options.before_name);
    json_put_text(out, "after", renderer->options.after_name);
    buffer_puts(out, ",\"functions\":[");
    for (size_t i = 0; i < diff->changes.count; i++) {
        const Change *change = &diff->changes.items[i];
        begin_change(&renderer->renderer, change, i == 0);
        buffer_puts(out, ",\"rows\":[");
        for (uint32_t k = 0; k < change->row_count && renderer_continue(&renderer->renderer); k++) {
            const DiffRow *row = &diff->rows.items[change->first_row + k];
            buffer_printf(out, "%s\n{\"kind\":\"%s\"", k ? "," : "", row_kind_name(row->kind));
            put_line(out, "before", diff->listings[BEFORE], row->before);
            put_line(out, "after", diff->listings[AFTER], row->after);
            json_put_text(out, "reason", row->reason);
            buffer_char(out, '}');
        }
        buffer_puts(out, "]}");
    }
    buffer_puts(out, "]}\n");
}

void render_changes_json(DiffRenderer *renderer, const ChangeList *list) {
    Buffer *out = &renderer->renderer.out;
    buffer_printf(out, "{\"same\":%s", list->changes.count ? "false" : "true");
    json_put_text(out, "before", renderer->options.before_name);
    json_put_text(out, "after", renderer->options.after_name);
    coverage_put_json(out, "before_coverage", &list->coverages[BEFORE]);
    coverage_put_json(out, "after_coverage", &list->coverages[AFTER]);
    buffer_printf(out, ",\"same_count\":%zu,\"functions\":[", list->same_count);
    for (size_t i = 0; i < list->changes.count && renderer_continue(&renderer->renderer); i++) {
        begin_change(&renderer->renderer, &list->changes.items[i], i == 0);
        buffer_char(out, '}');
    }
    buffer_puts(out, "]}\n");
}
