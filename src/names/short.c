#include "names/short.h"

#include "base/hash.h"
#include "base/text/source.h"
#include "names/names.h"
#include "names/short_std.h"

#define FOLD "…"
#define TAG_DIGITS 6
/* Bounds the stack and the time. What is nested deeper is copied as it is. */
#define MAX_NESTING 24
#define UNFOLDED UINT8_MAX

/* How many levels of lists are kept, counting the function's own as the first. */
typedef struct {
    uint8_t arguments, parameters;
    bool trims_parameters; /* those that don't fit are folded, from the last */
} FoldDepths;

typedef struct {
    Buffer *out;
    FoldDepths depths;
    Str scopes;   /* the function's own, which the types in its lists leave out; may be empty */
    uint64_t tag; /* for the first fold */
    bool has_folded;
} NameShortener;

/* Where in a name the shortener is. */
typedef struct {
    unsigned nesting; /* brackets of any kind that are open */
    unsigned room;    /* levels of lists that may still be written */
} NameLevel;

static const char *end_of(Str text) {
    return text.data + text.size;
}

static void put_path(NameShortener *shortener, Str path, NameLevel level);

/* A type, an expression or a list of them: its qualified names, and the signs between those. */
static void put_types(NameShortener *shortener, Str types, NameLevel level) {
    Str rest = types, path;
    level.nesting++;
    while (level.nesting < MAX_NESTING && name_next_path(&rest, &path)) {
        buffer_str(shortener->out, str_between(types.data, path.data));
        put_path(shortener, path, level);
        types = rest;
    }
    buffer_str(shortener->out, types);
}

static void put_fold(NameShortener *shortener) {
    buffer_puts(shortener->out, FOLD);
    if (shortener->has_folded) return;
    shortener->has_folded = true;
    buffer_char(shortener->out, '#');
    buffer_hex(shortener->out, shortener->tag >> (64 - 4 * TAG_DIGITS), TAG_DIGITS);
}

/* `items` are those of `list` that are wanted. A short list is not worth a fold. */
static void put_list(NameShortener *shortener, Str list, Str items, NameLevel level) {
    if (list.size < strlen("()")) {
        buffer_str(shortener->out, list);
        return;
    }
    buffer_char(shortener->out, list.data[0]);
    if (level.room == 0 && items.size > strlen("std::string")) put_fold(shortener);
    else put_types(shortener, items, (NameLevel){level.nesting, level.room - (level.room > 0)});
    buffer_char(shortener->out, list.data[list.size - 1]);
}

/* The function's own parameters, as many as fit. `after` is the size of what follows them. */
static void put_first_parameters(NameShortener *shortener, Str list, size_t after,
                                 NameLevel level) {
    Buffer *out = shortener->out;
    Str rest = name_list_items(list), item;
    level.room--;
    buffer_char(out, '(');
    for (bool is_first = true; name_next_item(&rest, &item); is_first = false) {
        if (!is_first) buffer_puts(out, ", ");
        size_t start = out->size;
        bool had_folded = shortener->has_folded;
        put_types(shortener, item, level);
        size_t fold = strlen(", .") + (shortener->has_folded ? 0 : 1 + TAG_DIGITS);
        if (text_width(buffer_view(out)) + (rest.size ? fold : 0) + 1 + after <= SHORT_NAME_WIDTH)
            continue;
        out->size = start;
        shortener->has_folded = had_folded;
        put_fold(shortener);
        break;
    }
    buffer_char(out, ')');
}

/* Rust's <T as Trait>, a conversion and a lambda have types in their base. */
static void put_base(NameShortener *shortener, const NameSegment *segment, NameLevel level) {
    Str base = segment->base;
    size_t open = segment->kind == SEGMENT_CLOSURE ? str_find_char(base, '(') : STR_NONE;
    if (segment->kind == SEGMENT_IMPL) {
        buffer_char(shortener->out, '<');
        put_types(shortener, str_skip(base, 1), level);
    } else if (segment->kind == SEGMENT_CONVERSION && str_consume(&base, "operator ")) {
        buffer_puts(shortener->out, "operator ");
        put_types(shortener, base, level);
    } else if (open != STR_NONE) {
        Str list = str_take(str_skip(base, open), bracket_group_size(str_skip(base, open)));
        buffer_str(shortener->out, str_take(base, open));
        put_list(shortener, list, name_list_items(list), level);
        buffer_str(shortener->out, str_skip(base, open + list.size));
    } else {
        buffer_str(shortener->out, str_is(base, ANONYMOUS_NAMESPACE) ? STR("{anon}") : base);
    }
}

static void put_segment(NameShortener *shortener, Str root, const NameSegment *segment,
                        NameLevel level) {
    Buffer *out = shortener->out;
    Str list = segment->arguments, prefix, alias;
    Str arguments = list.size ? std_explicit_arguments(root, segment) : list;
    const char *done = end_of(segment->base) + segment->tags.size;
    if (list.size && std_find_alias(root, segment->base, arguments, &prefix, &alias)) {
        buffer_str(out, prefix);
        buffer_str(out, alias);
    } else {
        put_base(shortener, segment, level);
        if (!str_starts_with(segment->tags, "[abi:")) buffer_str(out, segment->tags);
        if (list.size) buffer_str(out, str_between(done, list.data));
        put_list(shortener, list, arguments, level);
    }
    if (list.size) done = end_of(list);
    if ((list = segment->parameters).size) {
        buffer_str(out, str_between(done, list.data));
        if (level.nesting == 0) level.room = shortener->depths.parameters;
        if (level.nesting == 0 && shortener->depths.trims_parameters)
            put_first_parameters(shortener, list, (size_t)(end_of(segment->text) - end_of(list)),
                                 level);
        else put_list(shortener, list, name_list_items(list), level);
        done = end_of(list);
    }
    buffer_str(out, str_between(done, end_of(segment->text)));
}

/* A type as the function's own source would name it: without the scopes that the two share. */
static Str without_shared_scopes(Str path, Str scopes) {
    if (str_starts_with(path, "std::")) return path;
    for (;;) {
        Str word = leading_identifier(path), rest = str_skip(path, word.size);
        if (!word.size || !str_equal(word, leading_identifier(scopes)) || !str_consume(&rest, "::"))
            return path;
        path = rest;
        scopes = str_skip(scopes, word.size);
        if (!str_consume(&scopes, "::")) scopes.size = 0;
    }
}

static void put_path(NameShortener *shortener, Str path, NameLevel level) {
    Str root = leading_identifier(path);
    if (root.size == path.size) {
        buffer_str(shortener->out, path);
        return;
    }
    if (level.nesting)
        path = without_shared_scopes(std_without_rust_modules(path), shortener->scopes);
    for (NameSegment segment; name_next_segment(&path, &segment);) {
        if (path.size && std_is_abi_namespace(root, segment.text)) continue;
        put_segment(shortener, root, &segment, level);
        buffer_str(shortener->out, str_between(end_of(segment.text), path.data));
    }
}

/* Writes a name that `parts` were parsed from. */
static void put_name(NameShortener *shortener, Str name, const NameParts *parts) {
    NameLevel level = {.room = shortener->depths.arguments};
    if (parts->own.parameters.size == 0 || parts->prefix.size) {
        /* Here what precedes the path is no return type: "typeinfo for unsigned long". */
        put_types(shortener, str_between(name.data, parts->path.data), level);
        put_path(shortener, parts->path, level);
        put_types(shortener, str_between(end_of(parts->path), end_of(name)), level);
    } else {
        put_path(shortener, parts->path, level);
    }
}

static bool has_char(Str text, char c) {
    return str_find_char(text, c) != STR_NONE;
}

/* Most names, and all of C's, are settled without being parsed. */
static bool may_shorten(Str name) {
    if (has_char(name, '<') || has_char(name, '[')) return true;
    if (name.size > SHORT_NAME_WIDTH && has_char(name, '(')) return true;
    return has_char(name, ':') &&
           (str_contains(name, ANONYMOUS_NAMESPACE) || std_may_have_abi_namespace(name));
}

bool short_name_may_matter(Str name) {
    return has_char(name, '(') || has_char(name, ':') || may_shorten(name);
}

/* A name less its clone suffix and its version, which go to `suffix`. */
static Str split_suffix(Str name, NameParts *parts, Str *suffix) {
    *parts = name_parse(name);
    Str first = parts->clone.size ? parts->clone : parts->version;
    Str original = first.size ? str_trim_right(str_between(name.data, first.data)) : name;
    original.size = MAX(original.size, (size_t)(end_of(parts->path) - name.data));
    *suffix = str_skip(name, original.size);
    return original;
}

static Str written_since(const Buffer *out, size_t start) {
    return str_skip(buffer_view(out), start);
}

/* Rewrites the unfolded name that is in `out` from `start` on. It takes the first step that fits,
 * or else the one that comes nearest. */
static void fold(Buffer *out, size_t start, uint64_t tag) {
    static const FoldDepths steps[] = {{UNFOLDED, UNFOLDED, false},
                                       {2, 2, false},
                                       {1, 1, false},
                                       {1, 1, true},
                                       {0, 1, true},
                                       {0, 0, false}};
    Buffer unfolded = {0}, trial = {0};
    buffer_str(&unfolded, written_since(out, start));
    Str name = buffer_view(&unfolded);
    NameParts parts = name_parse(name);
    size_t width = text_width(name);
    for (size_t i = 0; i < COUNT_OF(steps) && width > SHORT_NAME_WIDTH && name.data; i++) {
        /* With no template in it, the name has no deeper list to fold. */
        if (i && !steps[i].trims_parameters && steps[i].parameters && !has_char(name, '<'))
            continue;
        trial.size = 0;
        put_name(&(NameShortener){&trial, steps[i], parts.scopes, .tag = tag}, name, &parts);
        size_t trial_width = text_width(buffer_view(&trial));
        if (trial_width >= width) continue;
        width = trial_width;
        out->size = start;
        buffer_str(out, buffer_view(&trial));
    }
    out->failed |= unfolded.failed || trial.failed;
    buffer_deinit(&unfolded);
    buffer_deinit(&trial);
}

static void append_shortened(Buffer *out, Str name, bool folds) {
    if (!may_shorten(name)) {
        buffer_str(out, name);
        return;
    }
    NameParts parts;
    Str suffix, original = split_suffix(name, &parts, &suffix);
    size_t start = out->size;
    put_name(&(NameShortener){out, .depths = {UNFOLDED, UNFOLDED, false}}, original, &parts);
    if (folds && out->size - start > SHORT_NAME_WIDTH) fold(out, start, hash_str(original));
    buffer_str(out, suffix);
}

void short_name_append(Buffer *out, Str name) {
    append_shortened(out, name, true);
}

void short_name_append_unfolded(Buffer *out, Str name) {
    append_shortened(out, name, false);
}

void short_name_append_symbol(Buffer *out, Str symbol) {
    Buffer name = {0};
    name_append_readable(&name, symbol);
    short_name_append(out, buffer_view(&name));
    out->failed |= name.failed;
    buffer_deinit(&name);
}

void short_name_append_bare(Buffer *out, Str symbol) {
    Buffer qualified = {0};
    name_append_qualified(&qualified, symbol);
    short_name_append_without_arguments(out, buffer_view(&qualified));
    out->failed |= qualified.failed;
    buffer_deinit(&qualified);
}

void short_name_append_without_arguments(Buffer *out, Str name) {
    Buffer unfolded = {0};
    short_name_append_unfolded(&unfolded, name);
    name_append_without_arguments(out, buffer_view(&unfolded));
    out->failed |= unfolded.failed;
    buffer_deinit(&unfolded);
}

void short_names_append_prose(Buffer *out, Str text) {
    Str rest = text, path;
    if (str_contains(text, "::")) {
        while (name_next_path(&rest, &path)) {
            if (!str_contains(path, "::")) continue;
            buffer_str(out, str_between(text.data, path.data));
            short_name_append_unfolded(out, path);
            text = rest;
        }
    }
    buffer_str(out, text);
}
