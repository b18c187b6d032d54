/* Diffs and lists of changes as JSON. A member that does not apply is left out. */
#include "base/text/json.h"
#include "analysis/loops/loops.h"
#include "reports/coverage.h"
#include "reports/diff/render/render.h"

static void put_place(Buffer *out, const StatementPlace *place) {
    json_put_text(out, "file", place->file);
    json_put_number(out, "line", place->line);
    json_put_text(out, "function", place->function);
}

static void put_loop(Buffer *out, const char *key, const ComparedLoop *loop) {
    if (!loop) return;
    json_open(out, key, '{');
    if (loop->statement) put_place(out, loop->statement);
    if (loop->statement && loop->statement->call) {
        json_open(out, "inlined_at", '[');
        for (const StatementPlace *call = loop->statement->call; call; call = call->call) {
            json_open(out, NULL, '{');
            put_place(out, call);
            buffer_char(out, '}');
        }
        buffer_char(out, ']');
    }
    json_put_text(out, "kind", loop_kind_name(loop->kind));
    json_put_number(out, "vector_bits", loop->vector_bits);
    json_put_number(out, "machine_loops", loop->machine_loops);
    json_put_count(out, "elements", loop->elements);
    json_put_measure(out, "cycles", loop->cycles);
    render_json_summary(out, "summary", loop->summary);
    buffer_char(out, '}');
}

static void put_loops(Buffer *out, const LoopChange *const *loops) {
    if (!loops) return;
    json_open(out, "loops", '[');
    for (; *loops; loops++) {
        json_open(out, NULL, '{');
        json_put_text(out, "kind", row_kind_name((*loops)->kind));
        put_loop(out, "before", (*loops)->before);
        put_loop(out, "after", (*loops)->after);
        buffer_char(out, '}');
    }
    buffer_char(out, ']');
}

/* For a change or for the totals, unless neither size is known. */
static void put_bytes(Buffer *out, uint64_t before, uint64_t after) {
    if (!before && !after) return;
    json_put_number(out, "before_bytes", before);
    json_put_number(out, "after_bytes", after);
}

static void put_totals(Buffer *out, const strata_change_totals *totals) {
    json_open(out, "totals", '{');
    put_bytes(out, totals->before_bytes, totals->after_bytes);
    json_put_number(out, "loops_gained", totals->loops_gained);
    json_put_number(out, "loops_lost", totals->loops_lost);
    if (totals->units) json_put_number(out, "units_compared", totals->units_compared);
    json_put_count(out, "units", totals->units);
    buffer_char(out, '}');
}

/* Leaves the object open. */
static void begin_change(Renderer *renderer, const Change *change, bool is_first) {
    Buffer *out = &renderer->out;
    buffer_puts(out, is_first ? "\n{" : ",\n{");
    json_put_text(out, "kind", row_kind_name(change->kind));
    render_json_names(out, &renderer->names, change->name);
    json_put_text(out, "linkage_name", change->linkage_name);
    json_put_text(out, "origin", change->origin);
    json_put_text(out, "before_identity", change->before_identity);
    json_put_text(out, "after_identity", change->after_identity);
    json_put_number(out, "changed", change->changed);
    json_put_number(out, "removed", change->removed);
    json_put_number(out, "added", change->added);
    render_json_summary(out, "before", change->before);
    render_json_summary(out, "after", change->after);
    put_bytes(out, change->before_bytes, change->after_bytes);
    put_loops(out, change->loops);
}

static void put_line(Buffer *out, const Diff *diff, const DiffRow *row, size_t side) {
    const Listing *listing = diff->listings[side];
    const char *key = side == BEFORE ? "before" : "after";
    uint32_t index = row_line(row, side);
    if (index == STRATA_NONE) return;
    const Line *line = &listing->lines.items[index];
    json_open(out, key, '{');
    json_put_number(out, "index", index);
    json_put_str(out, "text", listing_text(listing, line));
    const Position *position = strata_listing_position(listing, line->position);
    if (position) {
        json_put_text(out, "file", diff_real_path(diff, side, position->file));
        json_put_number(out, "line", position->line);
    }
    size_t count = 0;
    for (size_t i = listing_first_note_from(listing, index);
         i < listing->notes.count && listing->notes.items[i].line == index; i++) {
        if (count++ == 0) json_open(out, "notes", '[');
        json_put_text(out, NULL, listing->notes.items[i].text);
    }
    buffer_puts(out, count ? "]}" : "}");
}

void render_diff_json(DiffRenderer *renderer, const Diff *diff) {
    Buffer *out = &renderer->renderer.out;
    buffer_char(out, '{');
    json_put_bool(out, "same", strata_diff_is_same(diff));
    json_put_text(out, "before", renderer->options.before_name);
    json_put_text(out, "after", renderer->options.after_name);
    json_open(out, "functions", '[');
    for (size_t i = 0; i < diff->changes.count; i++) {
        const Change *change = &diff->changes.items[i];
        begin_change(&renderer->renderer, change, i == 0);
        json_open(out, "rows", '[');
        for (uint32_t k = 0; k < change->row_count && renderer_continue(&renderer->renderer); k++) {
            const DiffRow *row = &diff->rows.items[change->first_row + k];
            buffer_puts(out, k ? ",\n{" : "\n{");
            json_put_text(out, "kind", row_kind_name(row->kind));
            for (size_t side = 0; side < SIDE_COUNT; side++) put_line(out, diff, row, side);
            json_put_text(out, "reason", row->reason);
            buffer_char(out, '}');
        }
        buffer_puts(out, "]}");
    }
    buffer_puts(out, "]}\n");
}

void render_changes_json(DiffRenderer *renderer, const ChangeList *list) {
    Buffer *out = &renderer->renderer.out;
    buffer_char(out, '{');
    json_put_bool(out, "same", list->changes.count == 0);
    json_put_text(out, "before", renderer->options.before_name);
    json_put_text(out, "after", renderer->options.after_name);
    coverage_put_json(out, "before_coverage", &list->coverages[BEFORE]);
    coverage_put_json(out, "after_coverage", &list->coverages[AFTER]);
    put_totals(out, &list->totals);
    json_put_number(out, "same_count", list->same_count);
    json_open(out, "functions", '[');
    for (size_t i = 0; i < list->changes.count && renderer_continue(&renderer->renderer); i++) {
        begin_change(&renderer->renderer, &list->changes.items[i], i == 0);
        buffer_char(out, '}');
    }
    buffer_puts(out, "]}\n");
}
