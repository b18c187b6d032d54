/* rustc's il view. A stable compiler's MIR has no source positions, and shortens paths as it likes,
 * so a function is found by its own name, its module and the line of its `impl`. */
#include "inputs/toolchains/views/views.h"

#include "base/text/path.h"
#include "inputs/toolchains/views/labelled_flow.h"
#include "names/demangle.h"
#include "names/parts.h"

/* Takes the next `fn PATH(...) ... {` ... `}` from the text. */
static bool next_body(Str *mir, Str *path, Str *body) {
    size_t start = str_find(*mir, STR("\nfn "));
    if (start == STR_NONE) return false;
    *mir = str_skip(*mir, start + 1);
    size_t end = str_find(*mir, STR("\n}\n"));
    *body = str_take(*mir, end == STR_NONE ? end : end + strlen("\n}"));
    *mir = str_skip(*mir, body->size);
    Str rest = str_skip(*body, strlen("fn "));
    *path = str_cut(&rest, '(');
    return true;
}

/* Takes the last part of a path, less its generic arguments. Every closure is "{closure". */
static Str take_last_part(Str *path) {
    NameSegment last = name_take_last_segment(path);
    return last.kind == SEGMENT_CLOSURE ? STR("{closure") : last.base;
}

/* Whether a part of a path names a type rather than a module, going by Rust's naming
 * conventions. */
static bool is_type(Str part) {
    return part.size && (part.data[0] == '<' || to_lower(part.data[0]) != part.data[0]);
}

/* 0 if MIR's path can't mean the function; else more for a likelier one. */
static uint64_t score_path(Str path, Str name, uint32_t line) {
    uint64_t score = 0;
    while (path.size) {
        Str part = take_last_part(&path), wanted = take_last_part(&name);
        PrintedLocation impl;
        if (str_consume(&part, "<impl at ") && printed_location_take(&part, &impl))
            return is_type(wanted) && impl.line <= line ? score + impl.line : 0;
        if (!str_equal(part, wanted)) return 0;
        score += (uint64_t)1 << 32;
    }
    /* A path that is used up while a type is left is a free function with a method's name. */
    return is_type(take_last_part(&name)) ? 1 : score;
}

typedef struct {
    const FunctionSink *sink;
    Map identifiers; /* a hash of each listed function's own */
    Buffer name;
} MirLister;

static void add_compiled(void *context, const Function *function) {
    MirLister *lister = context;
    lister->name.size = 0;
    if (function) demangle(&lister->name, str_of(function->linkage_name), DEMANGLE_NAME_ONLY);
    Str path = buffer_view(&lister->name);
    bool is_foreign = function && path_is_system_source(str_of(function->file));
    lister->name.failed |=
        !is_foreign && !map_insert(&lister->identifiers, hash_str(take_last_part(&path)), NULL);
    lister->sink->add(lister->sink->context, function);
}

/* A generic function that has no instance has MIR but no symbol, and so goes by MIR's path. */
static bool list_generic(Build *build, MirLister *lister, Error *error) {
    const Artifact *artifact = build_artifact(build, PRODUCT_IL, error);
    if (!artifact) return false;
    for (Str mir = artifact->parts[PART_TEXT], path, body; next_body(&mir, &path, &body);) {
        Str scopes = path;
        if (map_find(&lister->identifiers, hash_str(take_last_part(&scopes)))) continue;
        Function function = {.linkage_name = arena_text(&build->arena, path)};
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

static bool add_function(Build *build, const Function *function, Listing *listing, Error *error) {
    const Artifact *artifact = build_artifact(build, PRODUCT_IL, error);
    if (!artifact) return false;
    Buffer name = {0};
    demangle(&name, str_of(function->linkage_name), DEMANGLE_NAME_ONLY);
    Str best = {0};
    uint64_t best_score = 0;
    for (Str mir = artifact->parts[PART_TEXT], path, body; next_body(&mir, &path, &body);) {
        uint64_t score = str_is(path, function->linkage_name)
                             ? UINT64_MAX
                             : score_path(path, buffer_view(&name), function->line);
        if (score > best_score) best = body, best_score = score;
    }
    bool is_foreign = path_is_rust_library(str_of(function->file));
    bool found = (best.size && !is_foreign) ||
                 FAIL(error, STRATA_NOT_FOUND, "%s: %s has no MIR in this crate; --view ir has it",
                      build->unit->name, buffer_text(&name));
    if (name.failed) found = FAIL_NO_MEMORY(error);
    buffer_deinit(&name);
    if (!found) return false;
    begin_function(listing, function);
    add_lines(best, listing);
    return true;
}

static bool add_all(Build *build, Listing *listing, Error *error) {
    const Artifact *artifact = build_artifact(build, PRODUCT_IL, error);
    if (!artifact) return false;
    for (Str mir = artifact->parts[PART_TEXT], path, body; next_body(&mir, &path, &body);) {
        listing_begin_section(listing, STRATA_SECTION_FUNCTION, path, STRATA_NONE);
        add_lines(body, listing);
    }
    return true;
}

const View mir_view = {
    .precedes_inlining = true, .list = list_all, .add = add_function, .add_all = add_all};
