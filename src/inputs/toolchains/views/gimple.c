/* gcc's il, ir and ir-opt views: its dumps of GIMPLE, with `[FILE:LINE:COLUMN]` before whatever has
 * a position. */
#include "inputs/toolchains/views/gimple_flow.h"
#include "inputs/toolchains/views/gimple_links.h"
#include "inputs/toolchains/views/views.h"

static Product product_of(const Build *build) {
    static const Product products[VIEW_COUNT] = {[STRATA_VIEW_IL] = PRODUCT_IL,
                                                 [STRATA_VIEW_IR] = PRODUCT_IR,
                                                 [STRATA_VIEW_IR_OPT] = PRODUCT_IR_OPT};
    return products[build->options->view];
}

/* Takes the next function from a dump: its linkage name, and the text after its heading. */
static bool next_function(Str *dump, Str *symbol, Str *body) {
    *dump = str_skip(*dump, str_find(*dump, STR(";; Function ")));
    Str heading;
    if (!str_next_line(dump, &heading)) return false;
    *symbol = gcc_dump_heading(heading);
    *body = str_take(*dump, str_find(*dump, STR("\n;; Function ")));
    *dump = str_skip(*dump, body->size);
    return true;
}

static Str cut_function(Str *dump, Str *symbol) {
    Str record = *dump, body;
    if (!next_function(dump, symbol, &body)) *symbol = (Str){0};
    return str_take(record, record.size - dump->size);
}

/* Takes "[FILE:LINE:COLUMN] ", which newer releases may give a discriminator, from the front. */
static bool take_marker(Str *text, PrintedLocation *place) {
    Str rest = *text;
    if (!str_consume(&rest, "[")) return false;
    size_t end = str_find(rest, STR("] "));
    Str inside = str_take(rest, end);
    if (end == STR_NONE || !printed_location_take(&inside, place) ||
        str_contains(place->file, " [") || (inside.size && !str_starts_with(inside, " discrim")))
        return false;
    *text = str_skip(rest, end + strlen("] "));
    return true;
}

/* Appends a line without its markers, and returns the first of them that names a line. */
static PrintedLocation strip_markers(Str line, Buffer *out) {
    PrintedLocation first = {0};
    while (line.size) {
        PrintedLocation place;
        if (take_marker(&line, &place)) {
            if (!first.line) first = place;
            continue;
        }
        size_t next = str_find_char(str_skip(line, 1), '[');
        Str plain = str_take(line, next == STR_NONE ? next : next + 1);
        buffer_str(out, plain);
        line = str_skip(line, plain.size);
    }
    return first;
}

/* A dump does not say where a function is defined; its earliest statement comes closest. */
static PrintedLocation first_place(Str body, Buffer *scratch) {
    PrintedLocation first = {0};
    for (Str line; str_next_line(&body, &line);) {
        scratch->size = 0;
        PrintedLocation place = strip_markers(line, scratch);
        if (place.line &&
            (!first.line || (place.line < first.line && str_equal(place.file, first.file))))
            first = place;
    }
    return first;
}

static bool list_dump(Build *build, const FunctionSink *sink, Error *error) {
    const Artifact *artifact = build_artifact(build, product_of(build), error);
    if (!artifact) return false;
    Buffer scratch = {0};
    for (Str dump = artifact->parts[PART_TEXT], symbol, body;
         next_function(&dump, &symbol, &body);) {
        PrintedLocation place = first_place(body, &scratch);
        Function function = {.linkage_name = arena_text(&build->arena, symbol),
                             .file = build_source_path(build, place.file),
                             .line = place.line};
        if (function.linkage_name) sink->add(sink->context, &function);
    }
    buffer_deinit(&scratch);
    return !build->arena.failed || FAIL_NO_MEMORY(error);
}

/* Skips the messages that the pass prints before the function. The function starts on the line
 * before its opening brace. */
static Str skip_preamble(Str body) {
    Str rest = body, line, previous = {0};
    for (; str_next_line(&rest, &line); previous = line)
        if (previous.size && line.size && !is_space(line.data[0]) && str_ends_with(line, "{"))
            return str_between(previous.data, body.data + body.size);
    return body;
}

static bool add_body(Build *build, Str body, Listing *listing, Error *error) {
    Buffer text = {0};
    GimpleLinks links = {.listing = listing};
    GimpleFlow flow;
    gimple_flow_init(&flow, listing, body);
    body = str_trim_right(skip_preamble(body));
    listing_set_syntax(listing, STRATA_SYNTAX_GENERIC);
    for (Str line; str_next_line(&body, &line);) {
        text.size = 0;
        PrintedLocation place = strip_markers(line, &text);
        if (!build->options->full_debug_info &&
            str_starts_with(str_trim(buffer_view(&text)), "# DEBUG "))
            continue;
        /* A scope's position is that of its closing brace. */
        bool is_scope = str_is(str_trim(buffer_view(&text)), "{");
        uint32_t position = is_scope ? STRATA_NONE : build_position(build, place, listing);
        Str shown = build->options->full_debug_info ? line : buffer_view(&text);
        uint32_t added = listing_add_line(listing, shown, position);
        if (added == STRATA_NONE) continue;
        gimple_flow_add_line(&flow, buffer_view(&text), added);
        gimple_links_add_line(&links, shown, buffer_view(&text), added);
    }
    gimple_links_finish(&links);
    gimple_flow_finish(&flow);
    bool whole = !text.failed;
    buffer_deinit(&text);
    return whole || FAIL_NO_MEMORY(error);
}

static bool add_function(Build *build, const Function *function, Listing *listing, Error *error) {
    const Artifact *artifact = build_artifact(build, product_of(build), error);
    if (!artifact) return false;
    const Records *records =
        records_find(&build->records[product_of(build)], artifact->parts[PART_TEXT], cut_function,
                     str_of(function->linkage_name), &build->arena);
    for (; records; records = records->next) {
        for (Str dump = records->text, symbol, body; next_function(&dump, &symbol, &body);) {
            if (!str_is(symbol, function->linkage_name)) continue;
            begin_function(listing, function);
            return add_body(build, body, listing, error);
        }
    }
    return FAIL(error, STRATA_NOT_FOUND, "%s: %s has no GIMPLE; it is made later, or in assembly",
                build->unit->name, function->linkage_name);
}

static bool add_optimized(Build *build, const Function *function, Listing *listing, Error *error) {
    Function code;
    return find_code(build, function, &code, listing, error) &&
           add_function(build, &code, listing, error);
}

const View gimple_view = {.precedes_inlining = true, .list = list_dump, .add = add_function};
const View ssa_opt_view = {
    .second_product = PRODUCT_IR_OPT, .list = list_assembly, .add = add_optimized};
