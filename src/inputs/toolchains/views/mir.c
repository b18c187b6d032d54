/* rustc's il view: the MIR of each function, with its blocks and branches. A stable compiler gives
 * it no source positions. */
#include "inputs/toolchains/views/views.h"

#include "base/text/path.h"
#include "inputs/toolchains/views/labelled_flow.h"
#include "inputs/toolchains/views/mir_bodies.h"
#include "names/demangle.h"

typedef struct {
    const FunctionSink *sink;
    Map identifiers; /* a hash of each listed function's own */
    Buffer name;
} MirLister;

static void add_compiled(void *context, const Function *function) {
    MirLister *lister = context;
    lister->name.size = 0;
    if (function) demangle(&lister->name, str_of(function->linkage_name), DEMANGLE_NAME_ONLY);
    Str own = mir_own_name(buffer_view(&lister->name));
    bool is_foreign = function && path_is_system_source(str_of(function->file));
    lister->name.failed |= !is_foreign && !map_insert(&lister->identifiers, hash_str(own), NULL);
    lister->sink->add(lister->sink->context, function);
}

/* A generic function that has no instance has MIR but no symbol, and so goes by MIR's path. */
static bool list_generic(Build *build, MirLister *lister, Error *error) {
    const Artifact *artifact = build_artifact(build, PRODUCT_IL, error);
    if (!artifact) return false;
    Str mir = artifact->parts[PART_TEXT];
    for (MirBody body; mir_next_body(&mir, &body);) {
        if (body.is_for_constants ||
            map_find(&lister->identifiers, hash_str(mir_own_name(body.path))))
            continue;
        Function function = {.linkage_name = arena_text(&build->arena, body.path)};
        lister->sink->add(lister->sink->context, function.linkage_name ? &function : NULL);
    }
    return true;
}

static bool list_all(Build *build, const FunctionSink *sink, Error *error) {
    MirLister lister = {.sink = sink};
    FunctionSink compiled = {add_compiled, &lister};
    bool listed = list_assembly(build, &compiled, error) &&
                  list_inlined_away(build, &compiled, error) &&
                  (!lister.name.failed || FAIL_NO_MEMORY(error)) &&
                  (!build->unit->crate || list_generic(build, &lister, error));
    map_deinit(&lister.identifiers);
    buffer_deinit(&lister.name);
    return listed;
}

/* Takes a block's name, such as `bb3`. */
static bool take_block(Str *text, Str *name) {
    Str rest = *text;
    uint64_t number;
    if (!str_consume(&rest, "bb") || !str_consume_decimal(&rest, &number)) return false;
    *name = str_take(*text, text->size - rest.size);
    *text = rest;
    return true;
}

/* A call that never returns has only its cleanup after the arrow.
 *
 *     terminator = … " -> " ( block | "[" edge { ", " edge } "]" | "unwind " action ) ";"
 *     edge       = key ": " block | "unwind " action  */
static void add_successors(LabelledFlow *flow, Str terminator, uint32_t line) {
    Str rest = terminator, name;
    for (size_t at; (at = str_find(rest, STR(" -> "))) != STR_NONE;)
        rest = str_skip(rest, at + strlen(" -> "));
    if (take_block(&rest, &name) && str_is(rest, ";"))
        labelled_flow_add_branch(flow, line, name,
                                 str_starts_with(terminator, "goto ") ? STRATA_EDGE_TAKEN
                                                                      : STRATA_EDGE_UNWIND);
    if (!str_consume(&rest, "[") || !str_ends_with(rest, "];")) return;
    while (rest.size) {
        Str edge = str_trim(str_cut(&rest, ',')), key = str_cut(&edge, ' ');
        if (!take_block(&edge, &name)) continue;
        strata_edge_kind kind = STRATA_EDGE_FALL_THROUGH;
        if (str_is(key, "unwind:")) kind = STRATA_EDGE_UNWIND;
        else if (str_starts_with(terminator, "switchInt(")) kind = STRATA_EDGE_CASE;
        labelled_flow_add_branch(flow, line, name, kind);
    }
}

/* block = name [ " (cleanup)" ] ": {" { statement } terminator "}" */
static void add_lines(Str text, Listing *listing) {
    LabelledFlow flow = {.listing = listing};
    uint32_t first = strata_listing_line_count(listing), last = STRATA_NONE;
    Str last_statement = {0}, name;
    listing_set_syntax(listing, STRATA_SYNTAX_GENERIC);
    for (Str line; str_next_line(&text, &line);) {
        uint32_t added = listing_add_line(listing, line, STRATA_NONE);
        line = str_trim(line);
        if (str_ends_with(line, ": {") && take_block(&line, &name)) {
            /* Only the first block is fallen into, from the declarations above it. */
            listing_start_block(listing, added, flow.labels.count == 0);
            labelled_flow_define(&flow, name, added);
        } else if (str_is(line, "}")) {
            if (flow.labels.count) add_successors(&flow, last_statement, last);
            last_statement = (Str){0};
        } else if (!str_starts_with(line, "//")) {
            last_statement = line;
            last = added;
        }
    }
    listing_start_block(listing, first, false);
    labelled_flow_finish(&flow);
}

static void add_bodies(const MirBodies *bodies, const Function *function, const char *name,
                       Listing *listing) {
    if (bodies->count > 1)
        listing_add_note(listing, STRATA_NONE, "%s is one of these %zu; MIR does not say which",
                         name, bodies->count);
    for (size_t i = 0; i < bodies->count; i++) {
        begin_function(listing, function);
        add_lines(bodies->items[i].text, listing);
    }
}

static bool add_function(Build *build, const Function *function, Listing *listing, Error *error) {
    const Artifact *artifact = build_artifact(build, PRODUCT_IL, error);
    if (!artifact) return false;
    Buffer name = {0};
    demangle(&name, str_of(function->linkage_name), DEMANGLE_NAME_ONLY);
    const char *text = buffer_text(&name);
    MirBodies bodies = {0};
    bool whole =
        path_is_rust_library(str_of(function->file)) ||
        mir_find_bodies(build, artifact->parts[PART_TEXT], function, str_of(text), &bodies);
    bool found = ((whole && !name.failed) || FAIL_NO_MEMORY(error)) &&
                 (bodies.count ||
                  FAIL(error, STRATA_NOT_FOUND, "%s: %s has no MIR in this crate; --view ir has it",
                       build->unit->name, text));
    if (found) add_bodies(&bodies, function, text, listing);
    array_deinit(&bodies);
    buffer_deinit(&name);
    return found;
}

static bool add_all(Build *build, Listing *listing, Error *error) {
    const Artifact *artifact = build_artifact(build, PRODUCT_IL, error);
    if (!artifact) return false;
    Str mir = artifact->parts[PART_TEXT];
    for (MirBody body; mir_next_body(&mir, &body);) {
        listing_begin_section(listing, STRATA_SECTION_FUNCTION, body.path, STRATA_NONE);
        add_lines(body.text, listing);
    }
    return true;
}

const View mir_view = {
    .precedes_inlining = true, .list = list_all, .add = add_function, .add_all = add_all};
