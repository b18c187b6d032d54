#include "inputs/toolchains/views/gimple_flow.h"

#include <inttypes.h>

/* ";; edges: 2>3 3!7 3>4". `>` is an edge that may be a
 * fall-through, and `!` is any other. */
#define EDGES_COMMENT ";; edges:"

enum { ENTRY_BLOCK, EXIT_BLOCK };

/* edge = "fn_" function "_basic_block_" from ":s -> fn_" function "_basic_block_" to attributes */
static bool take_node(Str *text, uint64_t *function, uint64_t *block) {
    return str_consume(text, "fn_") && str_consume_decimal(text, function) &&
           str_consume(text, "_basic_block_") && str_consume_decimal(text, block);
}

/* Appends the edges of function number `wanted` as a comment, and takes them from `graphviz`. Each
 * function's graph is a cluster there, and they come in the order of the dump. */
static void append_edges(Str *graphviz, uint64_t wanted, Buffer *out) {
    bool has_edges = false;
    for (Str rest = *graphviz, line; str_next_line(&rest, &line);) {
        uint64_t function, from, to;
        if (!str_consume(&line, "\t") || !take_node(&line, &function, &from)) continue;
        if (function != wanted) break;
        *graphviz = rest;
        if (!str_consume(&line, ":s -> ") || !take_node(&line, &function, &to)) continue;
        if (!has_edges) buffer_puts(out, EDGES_COMMENT);
        has_edges = true;
        /* gcc draws a fall-through with more weight, unless it is a back edge. */
        bool may_fall = str_contains(line, "weight=100") || str_contains(line, "color=blue");
        if (to != EXIT_BLOCK)
            buffer_printf(out, " %" PRIu64 "%c%" PRIu64, from, may_fall ? '>' : '!', to);
    }
    if (has_edges) buffer_char(out, '\n');
}

void gimple_merge_graph(Str dump, Str graphviz, Buffer *out) {
    for (Str line; str_next_line(&dump, &line);) {
        buffer_str(out, line);
        buffer_char(out, '\n');
        if (!str_starts_with(line, ";; Function ")) continue;
        line = str_skip(line, str_find(line, STR("funcdef_no=")));
        uint64_t number;
        if (str_consume(&line, "funcdef_no=") && str_consume_decimal(&line, &number))
            append_edges(&graphviz, number, out);
    }
}

void gimple_flow_init(GimpleFlow *flow, Listing *listing, Str body) {
    *flow = (GimpleFlow){{.listing = listing}, .block.first_line = STRATA_NONE};
    flow->has_edges = str_consume(&body, EDGES_COMMENT);
    flow->edges = str_cut(&body, '\n');
}

/* label = "<" … ">" | name */
static Str leading_label(Str text) {
    if (str_starts_with(text, "<")) return str_take(text, str_find_char(text, '>') + 1);
    size_t size = 0;
    while (size < text.size && !strchr(" ;:,>", text.data[size])) size++;
    return str_take(text, size);
}

static void add_goto(GimpleFlow *flow, Str target, uint32_t line, strata_edge_kind kind) {
    labelled_flow_add_branch(&flow->labelled, line, leading_label(target), kind);
    flow->block.last_statement = line;
    flow->block.has_ended = true;
}

/* switch = "switch (" index ") <" case ": " label { ", " case ": " label } ">" */
static void add_switch(GimpleFlow *flow, Str text, uint32_t line) {
    text = str_skip(text, str_find(text, STR(") <")));
    for (size_t at; (at = str_find(text, STR(": "))) != STR_NONE;) {
        text = str_skip(text, at + strlen(": "));
        add_goto(flow, text, line, STRATA_EDGE_CASE);
    }
}

/* if = "if (" condition ") goto " label "; else goto " label ";", where that is all on one line */
static void add_if(GimpleFlow *flow, Str text, uint32_t line) {
    size_t taken = str_find(text, STR(") goto ")), other = str_find(text, STR("; else goto "));
    if (taken == STR_NONE || other == STR_NONE) return;
    add_goto(flow, str_skip(text, taken + strlen(") goto ")), line, STRATA_EDGE_TAKEN);
    add_goto(flow, str_skip(text, other + strlen("; else goto ")), line, STRATA_EDGE_FALL_THROUGH);
}

static void read_statement(GimpleFlow *flow, Str text, uint32_t line) {
    bool is_after_else = flow->is_after_else;
    flow->is_after_else = str_is(text, "else");
    if (str_consume(&text, "goto ")) {
        add_goto(flow, text, line, is_after_else ? STRATA_EDGE_FALL_THROUGH : STRATA_EDGE_TAKEN);
    } else if (str_starts_with(text, "if (")) {
        add_if(flow, text, line);
    } else if (str_starts_with(text, "switch (")) {
        add_switch(flow, text, line);
    } else if (str_is(text, "return;") || str_starts_with(text, "return ") ||
               str_starts_with(text, "resx ")) {
        flow->block.has_ended = true;
    } else if (str_starts_with(text, "__asm__") && str_contains(str_cut(&text, '('), " goto")) {
        labelled_flow_add_branch(&flow->labelled, line, (Str){0}, STRATA_EDGE_TAKEN);
    }
}

static void start_block(GimpleFlow *flow, uint32_t line, bool is_fallen_into) {
    Listing *listing = flow->labelled.listing;
    listing_start_block(listing, line, is_fallen_into);
    if (flow->block.first_line != STRATA_NONE && !array_push(&flow->blocks, flow->block))
        listing_fail(listing);
    flow->block = (GimpleBlock){line, .last_statement = line};
}

/* ---- Before gcc has made its graph ---- */

static void add_exit(GimpleFlow *flow, uint32_t line) {
    if (!flow->block.has_ended && !array_push(&flow->exits, line))
        listing_fail(flow->labelled.listing);
}

/* What is tried does not run into its handlers, but past them. A `finally` is run into.
 *
 *     handlers = "catch" "{" ( cleanup | { "catch (" type ")" "{" … "}" } ) "}"  */
static void follow_handlers(GimpleFlow *flow, Str text, size_t indent, uint32_t line) {
    GimpleHandlers *open = flow->handlers.count ? array_last(&flow->handlers) : NULL;
    if (open && open->is_closed) {
        if (open->clause_count == 0) flow->block.has_ended = true; /* a cleanup goes on unwinding */
        start_block(flow, line, !flow->block.has_ended);
        while (flow->exits.count > open->first_exit)
            listing_add_branch(flow->labelled.listing, flow->exits.items[--flow->exits.count], line,
                               STRATA_EDGE_TAKEN);
        open = --flow->handlers.count ? open - 1 : NULL;
    }
    if (str_is(text, "catch")) {
        if (!array_push(&flow->handlers, (GimpleHandlers){indent, .first_exit = flow->exits.count}))
            listing_fail(flow->labelled.listing);
        add_exit(flow, line - 1);
        start_block(flow, line, false);
    } else if (open && str_starts_with(text, "catch (")) {
        if (open->clause_count++ == 0) return;
        add_exit(flow, line - 1);
        start_block(flow, line, false);
    } else if (open && str_is(text, "}") && indent == open->indent + 2) {
        open->is_closed = true;
    }
}

/* A label starts a block, and so does what follows a jump. */
static void follow_labels(GimpleFlow *flow, Str text, bool is_label, uint32_t line) {
    bool is_statement = str_ends_with(text, ";") || str_starts_with(text, "switch (");
    bool is_first = flow->block.first_line == line;
    if (!is_first && (is_label || (flow->block.has_ended && is_statement)))
        start_block(flow, line, !flow->block.has_ended);
}

/* ---- After gcc has made its graph ---- */

static void follow_blocks(GimpleFlow *flow, Str text, uint32_t line) {
    Str rest = text;
    uint64_t number;
    if (!str_consume(&rest, "<bb ") || !str_consume_decimal(&rest, &number)) return;
    /* Without gcc's edges, a block that does not end in a jump is taken to fall through. */
    start_block(flow, line, !flow->has_edges && !flow->block.has_ended);
    MapValue *index = map_insert(&flow->block_indexes, number, NULL);
    if (index) index->number = flow->blocks.count;
    else listing_fail(flow->labelled.listing);
}

static uint64_t edge_key(uint32_t from_line, uint32_t to_line) {
    return (uint64_t)from_line << 32 | to_line;
}

/* Notes the edges that the text shows. A branch with no known label is left to gcc's edges. */
static void gather_shown_edges(GimpleFlow *flow, Map *shown) {
    LabelledFlow *labelled = &flow->labelled;
    GimpleBlock *block = flow->blocks.items;
    size_t kept = 0;
    for (size_t i = 0; i < labelled->branches.count; i++) {
        LabelledBranch branch = labelled->branches.items[i];
        while (block < array_last(&flow->blocks) && block[1].first_line <= branch.from) block++;
        uint32_t target = labelled_flow_find(labelled, branch.label);
        block->has_unnamed_cases |= target == STRATA_NONE;
        if (target == STRATA_NONE) continue;
        labelled->branches.items[kept++] = branch;
        if (!map_insert(shown, edge_key(block->first_line, target), NULL))
            listing_fail(labelled->listing);
    }
    labelled->branches.count = kept;
}

static const GimpleBlock *block_numbered(const GimpleFlow *flow, uint64_t number) {
    const MapValue *index = map_find(&flow->block_indexes, number);
    if (number == ENTRY_BLOCK) return flow->blocks.items;
    return index && index->number < flow->blocks.count ? &flow->blocks.items[index->number] : NULL;
}

static void add_hidden_edges(GimpleFlow *flow) {
    Listing *listing = flow->labelled.listing;
    Map shown = {0};
    gather_shown_edges(flow, &shown);
    Str edges = flow->edges;
    for (uint64_t number; str_consume(&edges, " ") && str_consume_decimal(&edges, &number);) {
        const GimpleBlock *from = block_numbered(flow, number);
        bool may_fall = str_starts_with(edges, ">");
        edges = str_skip(edges, 1);
        const GimpleBlock *to =
            str_consume_decimal(&edges, &number) ? block_numbered(flow, number) : NULL;
        if (!from || !to || map_find(&shown, edge_key(from->first_line, to->first_line))) continue;
        if (may_fall && to == from + 1 && !from->has_ended)
            listing_start_block(listing, to->first_line, true);
        else
            listing_add_branch(listing, from->last_statement, to->first_line,
                               from->has_unnamed_cases ? STRATA_EDGE_CASE : STRATA_EDGE_UNWIND);
    }
    map_deinit(&shown);
}

void gimple_flow_add_line(GimpleFlow *flow, Str text, uint32_t line) {
    Str statement = str_trim(text), label = leading_label(statement);
    if (flow->block.first_line == STRATA_NONE) start_block(flow, line, false);
    bool is_label =
        str_starts_with(statement, "<bb ") ||
        (label.size && str_ends_with(statement, ":") && label.size + 1 == statement.size);
    follow_blocks(flow, statement, line);
    if (flow->block_indexes.count == 0) {
        follow_handlers(flow, statement, text.size - str_trim_left(text).size, line);
        follow_labels(flow, statement, is_label, line);
    }
    if (is_label) labelled_flow_define(&flow->labelled, label, flow->block.first_line);
    else read_statement(flow, statement, line);
    bool is_code = statement.size && !strchr("#/}", statement.data[0]);
    if (is_code && !flow->block.has_ended) flow->block.last_statement = line;
}

void gimple_flow_finish(GimpleFlow *flow) {
    if (!array_push(&flow->blocks, flow->block)) listing_fail(flow->labelled.listing);
    else if (flow->has_edges) add_hidden_edges(flow);
    labelled_flow_finish(&flow->labelled);
    array_deinit(&flow->blocks);
    map_deinit(&flow->block_indexes);
    array_deinit(&flow->handlers);
    array_deinit(&flow->exits);
}
