/* MIR has no symbols, and shortens paths as it likes. So a function is known by the end of its
 * path, by where its `impl` or its closure starts, and by its type's name. */
#include "inputs/toolchains/views/mir_bodies.h"

#include "inputs/toolchains/views/location.h"
#include "names/parts.h"

bool mir_next_body(Str *mir, MirBody *body) {
    size_t start = str_find(*mir, STR("\nfn "));
    if (start == STR_NONE) return false;
    body->is_for_constants = str_ends_with(str_take(*mir, start), "// MIR FOR CTFE");
    *mir = str_skip(*mir, start + 1);
    size_t end = str_find(*mir, STR("\n}\n"));
    body->text = str_take(*mir, end == STR_NONE ? end : end + strlen("\n}"));
    *mir = str_skip(*mir, body->text.size);
    body->heading = str_take(body->text, str_find_char(body->text, '\n'));
    Str rest = str_skip(body->heading, strlen("fn "));
    body->path = str_take(rest, MIN(str_find(rest, STR("(_1: ")), str_find(rest, STR("() "))));
    return true;
}

static Str name_of(NameSegment segment) {
    return segment.kind == SEGMENT_CLOSURE ? STR("{closure") : segment.base;
}

Str mir_own_name(Str path) {
    return name_of(name_take_last_segment(&path));
}

/* Only Rust's newer mangling numbers a closure, as MIR does. */
static bool may_be_same(NameSegment in_mir, NameSegment wanted) {
    if (str_starts_with(wanted.base, "{closure#")) return str_equal(in_mir.base, wanted.base);
    return str_equal(name_of(in_mir), name_of(wanted));
}

/* Whether a part of a path names a type rather than a module, going by Rust's naming
 * conventions. */
static bool is_type(Str part) {
    return part.size && (part.data[0] == '<' || to_lower(part.data[0]) != part.data[0]);
}

/* `Square`, for `Square`, `<shapes::Square<T> as Shape>` and `<impl Shape for shapes::Square>`. */
static Str name_of_type(Str part) {
    str_consume(&part, "<");
    if (str_consume(&part, "impl ") && str_contains(part, " for "))
        part = str_skip(part, str_find(part, STR(" for ")) + strlen(" for "));
    part = str_take(part, MIN(str_find(part, STR(" as ")), str_find_char(part, '<')));
    while (part.size && !is_in_identifier(part.data[part.size - 1])) part.size--;
    size_t start = part.size;
    while (start && is_in_identifier(part.data[start - 1])) start--;
    return str_skip(part, start);
}

static bool has_identifier(Str text, Str wanted) {
    for (Str word; text.size; text = str_skip(text, MAX(word.size, 1))) {
        word = leading_identifier(text);
        if (word.size && str_equal(word, wanted)) return true;
    }
    return false;
}

/* The signs that a body is a function's, the strongest first. More is better in each. */
enum {
    SIGN_PATH,         /* 1 + how many parts of its path agree; 0 if it can't be the function */
    SIGN_OWN_SELF,     /* it has no `self` of another type */
    SIGN_IMPL_LINE,    /* of its `impl`, if that is above the function in the function's file */
    SIGN_TYPE_NAMED,   /* in its signature, which tells apart what one macro made */
    SIGN_CLOSURE_LINE, /* it is a closure that starts on the function's line */
    SIGN_COUNT,
};

typedef struct {
    uint32_t signs[SIGN_COUNT];
} MirFit;

static int compare_fits(const MirFit *a, const MirFit *b) {
    for (size_t i = 0; i < SIGN_COUNT; i++)
        if (a->signs[i] != b->signs[i]) return COMPARE(a->signs[i], b->signs[i]);
    return 0;
}

static Str signature_of(const MirBody *body) {
    return str_skip(body->heading, strlen("fn ") + body->path.size);
}

/* A closure's first parameter is itself: `&{closure@src/lib.rs:7:19: 7:22}`. */
static uint32_t line_of_closure(const MirBody *body) {
    Str rest = signature_of(body);
    PrintedLocation start;
    rest = str_skip(rest, str_find_char(rest, '@'));
    bool is_closure = str_is(mir_own_name(body->path), "{closure");
    return is_closure && printed_location_take(&rest, &start) ? start.line : 0;
}

/* Adds what a method's `impl` and type say. Another crate's macro leaves the `impl` in its own
 * file, so there only the type can tell. */
static MirFit fit_method(Build *build, const MirBody *body, const Function *function,
                         PrintedLocation impl, Str type, MirFit fit) {
    bool names_type = has_identifier(signature_of(body), name_of_type(type));
    bool is_in_file =
        function->file && str_is(str_of(build_source_path(build, impl.file)), function->file);
    if (!is_type(type) || (is_in_file ? impl.line > function->line : !names_type))
        return (MirFit){0};
    fit.signs[SIGN_OWN_SELF] = names_type || !str_contains(body->text, "debug self => _1;");
    fit.signs[SIGN_IMPL_LINE] = is_in_file ? impl.line : 0;
    fit.signs[SIGN_TYPE_NAMED] = names_type;
    return fit;
}

static MirFit fit_body(Build *build, const MirBody *body, const Function *function, Str name) {
    if (str_is(body->path, function->linkage_name)) return (MirFit){{[SIGN_PATH] = UINT32_MAX}};
    MirFit fit = {{[SIGN_PATH] = 1}};
    fit.signs[SIGN_CLOSURE_LINE] = function->line && line_of_closure(body) == function->line;
    for (Str path = body->path; path.size; fit.signs[SIGN_PATH]++) {
        NameSegment part = name_take_last_segment(&path), wanted = name_take_last_segment(&name);
        Str place = part.base;
        PrintedLocation impl;
        if (str_consume(&place, "<impl at ") && printed_location_take(&place, &impl))
            return fit_method(build, body, function, impl, wanted.base, fit);
        if (!may_be_same(part, wanted)) return (MirFit){0};
    }
    /* A path that is used up while a type is left is a free function with a method's name. */
    if (is_type(mir_own_name(name))) fit.signs[SIGN_PATH] = 1;
    return fit;
}

bool mir_find_bodies(Build *build, Str mir, const Function *function, Str name, MirBodies *found) {
    MirFit best = {0};
    for (MirBody body; mir_next_body(&mir, &body);) {
        if (body.is_for_constants) continue;
        MirFit fit = fit_body(build, &body, function, name);
        int order = compare_fits(&fit, &best);
        if (!fit.signs[SIGN_PATH] || order < 0) continue;
        if (order > 0) found->count = 0;
        best = fit;
        if (!array_push(found, body)) return false;
    }
    return true;
}
