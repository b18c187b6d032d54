/* rustc's il view. A stable compiler's MIR has no source positions, and shortens paths as it likes,
 * so a function is found by its own name, its module and the line of its `impl`. */
#include "inputs/toolchains/views/views.h"

#include "names/demangle.h"
#include "names/parts.h"

static bool list_all(Build *build, const FunctionSink *sink, Error *error) {
    return list_assembly(build, sink, error) && list_inlined_away(build, sink, error);
}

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

/* As against a module, by Rust's conventions. */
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

static void add_lines(Str text, Listing *listing) {
    listing_set_syntax(listing, STRATA_SYNTAX_GENERIC);
    for (Str line; str_next_line(&text, &line);) listing_add_line(listing, line, STRATA_NONE);
}

static bool add_function(Build *build, const Function *function, Listing *listing, Error *error) {
    const Artifact *artifact = build_artifact(build, PRODUCT_IL, error);
    if (!artifact) return false;
    Buffer name = {0};
    demangle(&name, str_of(function->linkage_name), DEMANGLE_NAME_ONLY);
    Str best = {0};
    uint64_t best_score = 0;
    for (Str mir = artifact->parts[PART_TEXT], path, body; next_body(&mir, &path, &body);) {
        uint64_t score = score_path(path, buffer_view(&name), function->line);
        if (score > best_score) best = body, best_score = score;
    }
    bool is_foreign = str_starts_with(str_of(function->file), "/rustc/");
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
