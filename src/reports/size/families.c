#include "reports/size/families.h"

#include "names/names.h"
#include "names/parts.h"

/* Appends a segment without what differs among instances: its arguments and parameters, and the
 * parameters that the name of a lambda has. */
static void append_segment(Buffer *out, const NameSegment *segment) {
    Str base = segment->base;
    size_t open = segment->kind == SEGMENT_CLOSURE ? str_find_char(base, '(') : STR_NONE;
    if (segment->kind == SEGMENT_OPERATOR) buffer_str(out, base);
    else name_append_without_arguments(out, str_take(base, open));
    if (open != STR_NONE) buffer_str(out, str_skip(base, str_find_last_char(base, ')') + 1));
}

/* Appends the segments of a path, up to `limit` of them. With `stops_at_function`, it leaves off
 * where they become local to a function. */
static void append_path(Buffer *out, Str path, uint32_t limit, bool stops_at_function) {
    Str separator = {0};
    for (NameSegment segment; limit && name_next_segment(&path, &segment); limit--) {
        if (stops_at_function && (segment.parameters.size || segment.kind == SEGMENT_CLOSURE))
            break;
        buffer_str(out, separator);
        append_segment(out, &segment);
        separator = str_between(segment.text.data + segment.text.size, path.data);
    }
}

void family_append_template(Buffer *out, Str name) {
    NameParts parts = name_parse(name);
    buffer_str(out, parts.prefix);
    if (parts.prefix.size) buffer_char(out, ' ');
    append_path(out, parts.path, UINT32_MAX, false);
}

/* The path that a method of Rust's `<Type as Trait>` goes under: the type's, or for a type that is
 * in no crate, such as `T` or `&str`, the trait's. Empty if neither has one. */
static Str path_of_impl(Str impl) {
    Str inside = name_list_items(impl), path;
    while (name_next_path(&inside, &path))
        if (str_contains(path, "::")) return path;
    return (Str){0};
}

/* Whether a symbol such as `vtable for Shape` belongs to the class that it names. */
static bool is_about_a_type(Str prefix) {
    return str_contains(prefix, "vtable") || str_starts_with(prefix, "typeinfo") ||
           str_starts_with(prefix, "VTT");
}

void family_append_namespace(Buffer *out, Str name, uint32_t depth) {
    enum { MAX_NESTED_IMPLS = 8 };
    /* Go's compiler names what it makes for a type after the type: type:.eq.net/url.URL. */
    if (str_starts_with(name, "type..") || str_starts_with(name, "type:.")) {
        buffer_puts(out, "type");
        return;
    }
    NameParts parts = name_parse(name);
    Str scopes = is_about_a_type(parts.prefix) ? parts.path : parts.scopes;
    NameSegment first;
    for (int i = 0; i < MAX_NESTED_IMPLS; i++) {
        Str rest = scopes;
        if (!name_next_segment(&rest, &first) || first.kind != SEGMENT_IMPL) break;
        scopes = path_of_impl(first.base);
    }
    append_path(out, scopes, depth, true);
}
