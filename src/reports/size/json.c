/* A report of sizes as one JSON object, with a row on each line. */
#include "base/text/json.h"
#include "reports/size/sizes.h"

static void put_amounts(Buffer *out, strata_size_grouping by, const SizeRow *row) {
    json_put_signed(out, "bytes", row->bytes);
    if (by == STRATA_SIZE_BY_SECTION) json_put_signed(out, "memory_bytes", row->memory_bytes);
    if (row->inclusive_bytes) json_put_signed(out, "inclusive_bytes", row->inclusive_bytes);
    if (row->count) json_put_signed(out, "count", row->count);
}

static void put_side(Buffer *out, const char *key, strata_size_grouping by, const SizeRow *row) {
    if (!row) return;
    json_open(out, key, '{');
    put_amounts(out, by, row);
    buffer_char(out, '}');
}

static void put_row(Renderer *renderer, strata_size_grouping by, const SizeRow *row) {
    Buffer *out = &renderer->out;
    render_json_names(out, &renderer->names, row->name);
    put_amounts(out, by, row);
    json_put_flag(out, "remainder", row->is_remainder);
    json_put_text(out, "linkage_name", row->linkage_name);
    json_put_text(out, "identity", row->identity);
    json_put_text(out, "section", row->section);
    json_put_text(out, "file", row->file);
    json_put_count(out, "line", row->line);
    put_side(out, "before", by, row->before);
    put_side(out, "after", by, row->after);
}

static void put_total(Buffer *out, const strata_size_total *total) {
    if (!total->before) json_put_text(out, "path", total->path);
    json_put_signed(out, "total", total->bytes);
    json_put_signed(out, "memory_bytes", total->memory_bytes);
    if (total->file_bytes) json_put_signed(out, "file_bytes", total->file_bytes);
    if (!total->before) json_put_signed(out, "objects", total->objects);
}

static void put_side_total(Buffer *out, const char *key, const strata_size_total *total) {
    if (!total) return;
    json_open(out, key, '{');
    put_total(out, total);
    buffer_char(out, '}');
}

void sizes_write_json(const ShownSizes *shown, Renderer *renderer) {
    const strata_size_total *total = &shown->sizes->total;
    Buffer *out = &renderer->out;
    buffer_char(out, '{');
    json_put_text(out, "by", strata_size_grouping_name(total->by));
    json_put_text(out, "measure", strata_size_measure_name(total->measure));
    put_total(out, total);
    put_side_total(out, "before", total->before);
    put_side_total(out, "after", total->after);
    json_open(out, "rows", '[');
    const SizeRow *row;
    for (size_t i = 0; (row = shown_size_row(shown, i)) && renderer_continue(renderer); i++) {
        buffer_puts(out, i ? ",\n{" : "\n{");
        put_row(renderer, total->by, row);
        buffer_char(out, '}');
    }
    buffer_puts(out, "]}\n");
}
