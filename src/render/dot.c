/* A listing's control-flow graph in Graphviz's DOT language: a cluster for each function and each
 * loop, and a box for each block, which is named `b` and its index. */
#include "base/task.h"
#include "base/text/escape.h"
#include "base/text/wording.h"
#include "render/flow_graph.h"
#include "render/render.h"
#include "render/spelling.h"

#include <strata/graph.h>

#define MAX_BOX_LINES 48
#define MAX_LINE_SIZE 72
/* Each box names all the clusters that it is in. */
#define MAX_CLUSTER_DEPTH 64
/* Even with `whole`. Graphviz reads no string longer than 16 KiB, and a byte may take five. */
#define MAX_STRING_SIZE 3000

typedef struct {
    Renderer renderer;
    FlowGraph flow;
    double greatest_share; /* of the function's blocks */
    LineSpelling spelling;
    Map drawn; /* the edges, since those of folded blocks may be the same */
    Buffer text, escaped;
} DotWriter;

/* Graphviz gives a meaning to backslashes, and to HTML's entities. */
static void put_string(DotWriter *writer, Str text, const char *ending) {
    Buffer *out = &writer->renderer.out;
    writer->escaped.size = 0;
    escape_terminal(&writer->escaped, text);
    Str shown = buffer_view(&writer->escaped);
    size_t size =
        text_cut(shown, writer->renderer.options.whole ? MAX_STRING_SIZE : MAX_LINE_SIZE).size;
    buffer_char(out, '"');
    for (size_t i = 0; i < size; i++) {
        if (shown.data[i] == '"' || shown.data[i] == '\\') buffer_char(out, '\\');
        buffer_char(out, shown.data[i]);
        if (shown.data[i] == '&') buffer_puts(out, "amp;");
    }
    buffer_printf(out, "%s%s\"", size < shown.size ? "…" : "", ending);
}

static void append_share(Buffer *out, double share) {
    if (share <= 0) return;
    buffer_puts(out, "  ");
    buffer_fixed(out, share, 2);
    buffer_char(out, '%');
}

/* Boxes */

static uint32_t fold_of(const DotWriter *writer, uint32_t block) {
    return writer->renderer.options.hot ? flow_block(&writer->flow, block)->fold : STRATA_NONE;
}

static uint32_t box_of(const DotWriter *writer, uint32_t block) {
    return fold_of(writer, block) == STRATA_NONE ? block : fold_of(writer, block);
}

/* A long block keeps its start, and its end, which says where it goes. */
static void put_lines(DotWriter *writer, const Block *block) {
    Renderer *renderer = &writer->renderer;
    const Line *first = &renderer->listing->lines.items[block->first_line];
    uint32_t count = 0, at = 0;
    for (uint32_t i = 0; i < block->line_count; i++) count += flow_shows_line(&first[i]);
    uint32_t hidden =
        renderer->options.whole || count <= MAX_BOX_LINES ? 0 : count - MAX_BOX_LINES + 1;
    for (const Line *line = first; line < first + block->line_count; line++) {
        if (!flow_shows_line(line)) continue;
        uint32_t past_start = at++ - MAX_BOX_LINES / 2;
        if (hidden && past_start == 0)
            buffer_printf(&renderer->out, " +\n  \"  ⋮ %u lines\\l\"", hidden);
        if (past_start < hidden) continue;
        line_spelling_find(&writer->spelling, renderer->listing, line, &renderer->names);
        buffer_puts(&renderer->out, " +\n  ");
        put_string(writer, writer->spelling.text, "\\l");
    }
    if (block->has_unknown_successors)
        buffer_puts(&renderer->out, " +\n  \"(it may go elsewhere too)\\l\"");
}

static void put_block(DotWriter *writer, uint32_t index) {
    const Listing *listing = writer->renderer.listing;
    Buffer *out = &writer->renderer.out;
    double share = strata_listing_share(listing, STRATA_PART_BLOCK, index);
    buffer_printf(out, "b%u [", index);
    if (share > 0) {
        unsigned heat = (unsigned)(16 + 144 * share / writer->greatest_share);
        buffer_printf(out, "fillcolor=\"#ff%02x%02x\" ", 255 - heat * 2 / 3, 255 - heat);
    }
    buffer_puts(out, "label=\"");
    append_share(out, share);
    buffer_puts(out, share > 0 ? "\\r\"" : "\"");
    put_lines(writer, &listing->blocks.items[index]);
    buffer_puts(out, "]\n");
}

static void put_fold(DotWriter *writer, uint32_t first) {
    Buffer *out = &writer->renderer.out;
    uint32_t count = 0;
    double share = 0;
    for (uint32_t i = first; i < writer->flow.graph.end; i++) {
        if (fold_of(writer, i) != first) continue;
        count++;
        share += strata_listing_share(writer->renderer.listing, STRATA_PART_BLOCK, i);
    }
    buffer_printf(out, "b%u [style=\"rounded,dashed\" label=\"%u cold block%s", first, count,
                  plural(count));
    append_share(out, share);
    buffer_puts(out, "\"]\n");
}

/* Clusters. DOT adds to one that is opened again, so each box opens those that it is in. */

/* Returns how many it opened. */
static uint32_t open_loops(DotWriter *writer, uint32_t innermost) {
    const Loop *loops = writer->renderer.listing->loops.items;
    if (innermost == STRATA_NONE) return 0;
    while (loops[innermost].depth > MAX_CLUSTER_DEPTH) innermost = loops[innermost].parent;
    uint32_t around = open_loops(writer, loops[innermost].parent);
    buffer_printf(&writer->renderer.out, "subgraph cluster_loop%u { ", innermost);
    return around + 1;
}

static void put_loop_title(DotWriter *writer, uint32_t loop) {
    const Listing *listing = writer->renderer.listing;
    Buffer *out = &writer->renderer.out;
    writer->text.size = 0;
    flow_append_loop_title(listing, &listing->loops.items[loop], &writer->text);
    append_share(&writer->text, strata_listing_share(listing, STRATA_PART_LOOP, loop));
    uint32_t opened = open_loops(writer, loop);
    buffer_puts(out, "color=\"#7436c4\" fontcolor=\"#7436c4\" label=");
    put_string(writer, buffer_view(&writer->text), "");
    buffer_repeat(out, '}', opened);
    buffer_char(out, '\n');
}

static void put_box(DotWriter *writer, uint32_t index) {
    const Listing *listing = writer->renderer.listing;
    const Block *block = &listing->blocks.items[index];
    bool is_fold = fold_of(writer, index) == index;
    uint32_t opened =
        open_loops(writer, is_fold ? flow_block(&writer->flow, index)->fold_loop : block->loop);
    (is_fold ? put_fold : put_block)(writer, index);
    buffer_repeat(&writer->renderer.out, '}', opened);
    if (opened) buffer_char(&writer->renderer.out, '\n');
    for (uint32_t loop = block->loop; !is_fold && loop != STRATA_NONE;
         loop = listing->loops.items[loop].parent)
        if (listing->loops.items[loop].depth <= MAX_CLUSTER_DEPTH &&
            listing_block_at(listing, listing->loops.items[loop].header) == index)
            put_loop_title(writer, loop);
}

/* Edges */

static void put_edge(DotWriter *writer, uint32_t index, const Edge *edge) {
    static const char *const colors[] = {[SENSE_TAKEN] = "#0c7036",
                                         [SENSE_NOT_TAKEN] = "#b82432",
                                         [SENSE_CASE] = "#1a56c4",
                                         [SENSE_UNWIND] = "#a04800"};
    const Listing *listing = writer->renderer.listing;
    const Block *block = &listing->blocks.items[index];
    Buffer *out = &writer->renderer.out;
    uint32_t from = box_of(writer, index), to = box_of(writer, edge->block);
    bool is_folded = fold_of(writer, index) != STRATA_NONE, is_new;
    if (is_folded && from == to) return;
    EdgeSense sense = is_folded ? SENSE_ALWAYS : flow_edge_sense(block, edge);
    /* A branch keeps both of its edges, even where they lead into one fold. */
    uint64_t key = ((uint64_t)from << 32 | to) ^ (uint64_t)(sense == SENSE_TAKEN) << 63;
    out->failed |= !map_insert(&writer->drawn, key, &is_new);
    if (out->failed || !is_new) return;
    buffer_printf(out, "b%u -> b%u [", from, to);
    if (sense != SENSE_ALWAYS)
        buffer_printf(out, "label=\" %s\" color=\"%s\" fontcolor=\"%s\"", edge_sense_name(sense),
                      colors[sense], colors[sense]);
    if (flow_edge_repeats(listing, block, edge)) buffer_puts(out, " penwidth=2");
    buffer_puts(out, "]\n");
}

static void put_function(DotWriter *writer, uint32_t section) {
    Renderer *renderer = &writer->renderer;
    const Listing *listing = renderer->listing;
    Graph graph = writer->flow.graph;
    writer->greatest_share = 0;
    for (uint32_t i = graph.first; i < graph.end; i++)
        writer->greatest_share =
            MAX(writer->greatest_share, strata_listing_share(listing, STRATA_PART_BLOCK, i));
    buffer_printf(&renderer->out,
                  "subgraph cluster_function%u {\ncolor=\"#c6cbd6\" label=", section);
    put_string(writer,
               short_names_get(&renderer->names, str_of(listing->sections.items[section].name)),
               "");
    buffer_char(&renderer->out, '\n');
    for (uint32_t i = graph.first; i < graph.end && renderer_continue(renderer); i++)
        if (!flow_block(&writer->flow, i)->is_padding && box_of(writer, i) == i) put_box(writer, i);
    buffer_puts(&renderer->out, "}\n");
    for (uint32_t i = graph.first; i < graph.end && renderer_continue(renderer); i++) {
        if (flow_block(&writer->flow, i)->is_padding) continue;
        for (uint32_t k = 0; k < graph.blocks[i].successor_count; k++)
            put_edge(writer, i, &graph.blocks[i].successors[k]);
    }
}

static void put_functions(DotWriter *writer) {
    Renderer *renderer = &writer->renderer;
    const Listing *listing = renderer->listing;
    for (size_t i = 0; i < listing->sections.count && renderer_continue(renderer);
         i = listing_next_function(listing, i)) {
        FunctionExtent extent = listing_function_extent(listing, i);
        Graph graph = function_graph(listing, &extent);
        if (graph_size(graph) == 0) continue;
        if (flow_graph_init(&writer->flow, listing, graph)) put_function(writer, (uint32_t)i);
        else renderer->out.failed = true;
        flow_graph_deinit(&writer->flow);
        renderer->out.failed |=
            writer->text.failed || writer->escaped.failed || writer->spelling.buffer.failed;
    }
}

bool strata_listing_render_graph(const strata_listing *listing,
                                 const strata_render_options *options, strata_writer *write,
                                 void *context, strata_error *error) {
    if (!listing_has_flow(listing))
        return FAIL(error, STRATA_UNSUPPORTED,
                    "there is no graph to draw: this %s view has no blocks of code",
                    strata_view_name(listing->view));
    DotWriter writer = {{.listing = listing, .write = write, .context = context, .error = error},
                        .greatest_share = 0};
    Renderer *renderer = &writer.renderer;
    copy_sized_struct(&renderer->options, sizeof renderer->options, options);
    if (!(renderer->options.details & STRATA_DETAIL_FULL_NAMES))
        spelling_add_names(&renderer->names, listing);
    buffer_puts(&renderer->out,
                "digraph {\ngraph [fontname=\"sans-serif\" fontsize=11 labeljust=l style=rounded]\n"
                "node [fontname=monospace fontsize=10 shape=box style=filled fillcolor=white]\n"
                "edge [fontname=\"sans-serif\" fontsize=9]\n");
    put_functions(&writer);
    buffer_puts(&renderer->out, "}\n");
    line_spelling_deinit(&writer.spelling);
    map_deinit(&writer.drawn);
    buffer_deinit(&writer.text);
    buffer_deinit(&writer.escaped);
    return renderer_finish(renderer);
}
