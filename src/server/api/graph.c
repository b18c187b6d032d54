/* /api/listing/graph: the blocks, edges and loops of one function of a listing. */
#include "analysis/loops/loops.h"
#include "render/flow_graph.h"
#include "server/api/api.h"

static void emit_index_if_any(Buffer *out, const char *key, uint32_t index) {
    if (index != STRATA_NONE) json_put_number(out, key, index);
}

static void count_columns(void *columns, const RowSpan *span) {
    *(size_t *)columns += utf16_length(span->text);
}

/* Its row, and the columns of that which have the code, without the address or the comment. */
static void emit_line(ServedListing *served, uint32_t line, Buffer *out) {
    uint32_t number = served->lines[line].own;
    ListingRow row = served->rows.items[number];
    if (row.kind != ROW_LINE || row.index != line) return;
    size_t columns = 0;
    served->spans.output = (SpanOutput){count_columns, &columns, .wants_tokens = false};
    if (row_has_gutter(served->listing, row))
        spans_write_encoding(&served->spans, served->columns, row);
    size_t start = columns;
    spans_write_row(&served->spans, row);
    served->spans.output = (SpanOutput){0};
    json_put_number(out, NULL, number);
    json_put_number(out, NULL, start);
    json_put_number(out, NULL, start + utf16_length(served->spans.spelling.text));
}

static void emit_edges(const Listing *listing, const Block *block, Buffer *out) {
    json_open(out, "edges", '[');
    for (uint32_t i = 0; i < block->successor_count; i++) {
        const Edge *edge = &block->successors[i];
        json_open(out, NULL, '{');
        json_put_number(out, "to", edge->block);
        json_put_text(out, "sense", edge_sense_name(flow_edge_sense(block, edge)));
        json_put_flag(out, "repeats", flow_edge_repeats(listing, block, edge));
        buffer_char(out, '}');
    }
    buffer_char(out, ']');
}

static void emit_block(ServedListing *served, uint32_t index, const FlowBlock *flow, Buffer *out) {
    const Listing *listing = served->listing;
    const Block *block = &listing->blocks.items[index];
    json_open(out, NULL, '{');
    json_put_number(out, "index", index);
    json_put_number(out, "first_row", served->lines[block->first_line].first);
    emit_index_if_any(out, "loop", block->loop);
    emit_index_if_any(out, "fold", flow->fold);
    emit_index_if_any(out, "fold_loop", flow->fold_loop);
    json_put_measure(out, "share", strata_listing_share(listing, STRATA_PART_BLOCK, index));
    json_put_flag(out, "has_unknown_edges", block->has_unknown_successors);
    json_open(out, "lines", '[');
    for (uint32_t line = block->first_line; line < block_end(block); line++)
        if (flow_shows_line(&listing->lines.items[line])) emit_line(served, line, out);
    buffer_char(out, ']');
    emit_edges(listing, block, out);
    buffer_char(out, '}');
}

static void emit_loops(const ServedListing *served, const FunctionExtent *function, Buffer *out) {
    const Listing *listing = served->listing;
    const Loop *loop;
    Buffer title = {0};
    json_open(out, "loops", '[');
    for (uint32_t i = 0; (loop = strata_listing_loop(listing, i)); i++) {
        if (!extent_has_code_at(function, loop->header)) continue;
        title.size = 0;
        flow_append_loop_title(listing, loop, &title);
        json_open(out, NULL, '{');
        json_put_number(out, "index", i);
        emit_index_if_any(out, "parent", loop->parent);
        json_put_str(out, "title", buffer_view(&title));
        json_put_flag(out, "is_vector", loop_is_vector(loop));
        json_put_measure(out, "share", strata_listing_share(listing, STRATA_PART_LOOP, i));
        buffer_char(out, '}');
    }
    buffer_char(out, ']');
    out->failed |= title.failed;
    buffer_deinit(&title);
}

/* The last function with blocks that starts by a row, or else the first. It may be empty. */
static FunctionExtent function_at(const ServedListing *served, uint64_t row) {
    const Listing *listing = served->listing;
    FunctionExtent found = {0};
    if (!listing_has_flow(listing)) return found;
    for (size_t i = 0; i < listing->sections.count; i = listing_next_function(listing, i)) {
        FunctionExtent function = listing_function_extent(listing, i);
        if (graph_size(function_graph(listing, &function)) == 0) continue;
        if (found.code_end && served->lines[function.first_line].first > row) break;
        found = function;
    }
    return found;
}

static void emit_graph(ServedListing *served, uint64_t row, Buffer *out) {
    FunctionExtent function = function_at(served, row);
    FlowGraph flow;
    out->failed |=
        !flow_graph_init(&flow, served->listing, function_graph(served->listing, &function));
    json_open(out, NULL, '{');
    if (function.code_end)
        json_put_text(out, "name", served->listing->sections.items[function.section].name);
    json_open(out, "blocks", '[');
    pthread_mutex_lock(&served->lock);
    for (uint32_t i = flow.graph.first; i < flow.graph.end && !out->failed; i++)
        if (!flow_block(&flow, i)->is_padding) emit_block(served, i, flow_block(&flow, i), out);
    out->failed |= span_writer_failed(&served->spans);
    pthread_mutex_unlock(&served->lock);
    buffer_char(out, ']');
    emit_loops(served, &function, out);
    buffer_char(out, '}');
    flow_graph_deinit(&flow);
}

bool api_listing_graph(const ApiRequest *request, Error *error) {
    uint64_t row;
    if (!exchange_number(request->exchange, "row", &row, error)) return false;
    ServedListing *served = api_find_listing(request, "id", error);
    if (!served) return false;
    Buffer out = {0};
    emit_graph(served, row, &out);
    served_listing_release(served);
    return exchange_reply_json(request->exchange, &out, error);
}
