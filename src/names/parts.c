#include "names/parts.h"

#include "base/text/word_set.h"

/* How deep pointers to functions that return pointers to functions may nest. */
#define MAX_DECLARATOR_DEPTH 8
/* Each segment looks this far ahead for a slash. */
#define MAX_PACKAGE_PATH 256

static Str take(Str *text, size_t size) {
    Str taken = str_take(*text, size);
    *text = str_skip(*text, size);
    return taken;
}

static Str take_group(Str *text) {
    return take(text, bracket_group_size(*text));
}

/* What was taken from `start` to leave `rest`. */
static Str taken_from(Str start, Str rest) {
    return str_take(start, start.size - rest.size);
}

static bool starts_with_any(Str text, const char *characters) {
    return text.size && text.data[0] && strchr(characters, text.data[0]);
}

static bool starts_with_word(Str text, const char *word) {
    return str_starts_with(text, word) && str_is(leading_identifier(text), word);
}

/* Whether a bracket opens a declarator, as in `int (*)(char)`. No list of parameters starts with
 * `*` or `&`. */
static bool starts_declarator(Str text) {
    return str_starts_with(text, "(*") || str_starts_with(text, "(&");
}

/* ---- Segments ---- */

/* A dot separates in Go and C#, but not before the number that a compiler gave a local symbol. */
static size_t separator_size(Str text) {
    if (str_starts_with(text, "::")) return strlen("::");
    /* Go's linker marks what it made itself: glob..func1, type:.eq.main.T. */
    if (str_starts_with(text, "..") || str_starts_with(text, ":."))
        return leading_identifier(str_skip(text, 2)).size ? 2 : 0;
    if (text.size < 2 || text.data[0] != '.') return 0;
    char next = text.data[1];
    return (is_in_identifier(next) && !is_digit(next)) || next == '(' || next == '<';
}

/* A Go package's path may have dots before its last slash: golang.org/x/net.F. */
static size_t package_folder_size(Str text) {
    size_t size = 0;
    for (size_t at = 0; at < MIN(text.size, MAX_PACKAGE_PATH); at++) {
        char c = text.data[at];
        if (c == '/') size = at + 1;
        else if (!is_in_identifier(c) && c != '.' && c != '-' && c != '%' && c != '~') break;
    }
    return size;
}

size_t name_module_size(Str text) {
    Str rest = text;
    do take(&rest, 1 + leading_identifier(str_skip(rest, 1)).size);
    while (starts_with_any(rest, ".:") && leading_identifier(str_skip(rest, 1)).size);
    return text.size - rest.size;
}

/* Whether `text` is `@module` in a C++ name, and not a version, which nothing follows. */
static bool is_module(Str text) {
    return starts_with_any(str_skip(text, name_module_size(text)), "(<[:");
}

/* Takes an identifier, with what some languages join to it: C#'s List`1, Go's M-fm and yaml%2ev2,
 * and gcc's count.0. */
static void take_word(Str *text) {
    for (;;) {
        take(text, leading_identifier(*text).size);
        if (text->size < 2 || !is_in_identifier(text->data[1])) return;
        char c = text->data[0];
        bool joins = c == '`' || c == '%' || (c == '-' && is_letter(text->data[1])) ||
                     (c == '.' && is_digit(text->data[1])) || (c == '@' && is_module(*text));
        if (!joins) return;
        take(text, c == '@' ? name_module_size(*text) : 1);
    }
}

/* LLVM gives no sign of where a constraint ends, even when a local name follows it. */
static bool ends_constraint(Str rest) {
    if (str_consume(&rest, "::"))
        return str_starts_with(rest, "'") || str_starts_with(rest, "$_") ||
               starts_with_word(rest, "operator") || starts_with_word(rest, "__invoke");
    return rest.size == 0 || starts_with_any(rest, ",)@:#\t") ||
           str_starts_with(rest, " [clone ") || str_starts_with(rest, " (.") ||
           str_starts_with(rest, "  ") || str_starts_with(rest, " = ");
}

/* constraint = "requires" expression */
static Str take_constraint(Str *text) {
    Str start = str_trim_left(*text), rest = start;
    if (!starts_with_word(start, "requires")) return (Str){0};
    while (!ends_constraint(rest))
        if (!str_consume(&rest, "::")) take(&rest, name_token_size(start, start.size - rest.size));
    *text = rest;
    return str_trim_right(taken_from(start, rest));
}

/* qualifiers = { "const" | "volatile" | "restrict" | "&" | "&&" | "noexcept" | attribute } */
static Str take_qualifiers(Str *text) {
    Str start = str_trim_left(*text);
    for (Str rest = start;; rest = str_trim_left(rest)) {
        Str word = leading_identifier(rest);
        if (word.size && word_matches(word, "const volatile restrict noexcept transaction_safe"))
            take(&rest, word.size);
        else if (str_starts_with(rest, "[enable_if:")) take_group(&rest);
        else if (!str_consume(&rest, "&")) break;
        *text = rest;
    }
    return text->size < start.size ? taken_from(start, *text) : (Str){0};
}

/* conversion = "operator " type
 *
 * The type ends at `()`, unless that belongs to a pointer to a function: operator int (*)()(). */
static void take_conversion(Str *text) {
    Str start = *text;
    bool follows_declarator = false;
    while (text->size && !starts_with_any(*text, ",)@") && !str_starts_with(*text, "[abi:")) {
        if (str_starts_with(*text, "()") && !follows_declarator) break;
        Str token = take(text, name_token_size(start, start.size - text->size));
        follows_declarator = str_ends_with(token, "*)") || str_ends_with(token, "&)") ||
                             str_ends_with(token, "* const)");
    }
}

/* LLVM's: "'lambda" [number] "'" [arguments] [constraint] parameters; "'unnamed'"
 * C#'s: "'" identifier "'" */
static SegmentKind take_quoted(Str *text) {
    take(text, 1);
    Str quoted = str_cut(text, '\'');
    if (str_starts_with(quoted, "unnamed")) return SEGMENT_UNNAMED;
    if (!str_starts_with(quoted, "lambda")) return SEGMENT_IDENTIFIER;
    if (str_starts_with(*text, "<")) take_group(text);
    Str rest = *text;
    if (take_constraint(&rest).size) *text = rest;
    else if (str_starts_with(*text, "(")) take_group(text);
    rest = *text;
    if (take_constraint(&rest).size) *text = rest;
    return SEGMENT_CLOSURE;
}

static SegmentKind take_base(Str *text) {
    Str start = *text;
    switch (text->size ? text->data[0] : '\0') {
    case '\'': return take_quoted(text);
    case '[': take_group(text); return SEGMENT_UNNAMED; /* a structured binding */
    case '(':
        return str_is(take_group(text), ANONYMOUS_NAMESPACE) ? SEGMENT_UNNAMED : SEGMENT_IDENTIFIER;
    case '{':
        take_group(text);
        return str_starts_with(start, "{lambda") || str_starts_with(start, "{closure") ||
                       str_starts_with(start, "{{closure")
                   ? SEGMENT_CLOSURE
                   : SEGMENT_UNNAMED;
    case '<':
        take_group(text);
        if (leading_identifier(*text).size == 0) return SEGMENT_IMPL;
        break; /* C#'s <Main>m__0 */
    case '~':
        take(text, 1);
        take_word(text);
        return SEGMENT_DESTRUCTOR;
    case '.': take(text, 1); break; /* C#'s .ctor */
    case 'o':
        if (take(text, operator_name_size(*text)).size) return SEGMENT_OPERATOR;
        if (!str_consume(text, "operator ")) break;
        take_conversion(text);
        return SEGMENT_CONVERSION;
    default: break;
    }
    take_word(text);
    return str_starts_with(start, "$_") ? SEGMENT_UNNAMED : SEGMENT_IDENTIFIER;
}

/* arguments = [" " | "::"] "<" items ">" | "[" items "]"
 *
 * GNU has the space after `operator<`, Rust has the colons, and Go the square brackets. */
static Str take_arguments(Str start, Str *text, SegmentKind kind) {
    Str rest = *text;
    if (kind == SEGMENT_OPERATOR) str_consume(&rest, " ");
    else if (str_starts_with(rest, "::<") && !str_starts_with(rest, "::<impl ")) take(&rest, 2);
    bool opens =
        str_starts_with(rest, "<") || (kind == SEGMENT_IDENTIFIER && str_starts_with(rest, "["));
    size_t size = opens ? name_token_size(start, start.size - rest.size) : 0;
    /* After C#'s `Type::`, a method's name may start with a bracket. */
    if (size < strlen("<>") || leading_identifier(str_skip(rest, size)).size) return (Str){0};
    *text = str_skip(rest, size);
    return str_take(rest, size);
}

static void take_signature(Str *text, NameSegment *segment) {
    segment->parameters = take_group(text);
    segment->qualifiers = take_qualifiers(text);
    Str rest = *text;
    if (take_constraint(&rest).size && str_starts_with(rest, "::")) *text = rest;
}

/* People type a space before the parameters. */
static void take_spaced_signature(Str *text, NameSegment *segment) {
    *text = str_trim_left(*text);
    take_signature(text, segment);
    segment->text = str_between(segment->text.data, text->data);
}

/* segment = base { "[abi:" tag "]" | "{{" shim "}}" } [arguments] [parameters qualifiers] [hash]
 *
 * `text` is the end of `whole`. */
static void take_segment(Str whole, Str *text, NameSegment *segment) {
    Str start = *text;
    if (text->data == whole.data && !starts_with_word(*text, "operator"))
        take(text, package_folder_size(*text));
    *segment = (NameSegment){.kind = take_base(text)};
    segment->base = taken_from(start, *text);
    if (segment->base.size == 0) return;
    Str tags = *text;
    while (str_starts_with(*text, "[abi:") || str_starts_with(*text, "{{")) take_group(text);
    segment->tags = taken_from(tags, *text);
    segment->arguments = take_arguments(whole, text, segment->kind);
    if (str_starts_with(*text, "(") && !starts_declarator(*text)) take_signature(text, segment);
    take(text, rust_hash_size(*text));
    segment->text = taken_from(start, *text);
}

/* path = ["::"] segment { ("::" | ".") segment } */
static bool take_path(Str *text, NameParts *parts) {
    Str start = *text, rest = *text;
    str_consume(&rest, "::");
    Str first = rest, scopes = {0};
    bool found = false;
    for (NameSegment segment; take_segment(start, &rest, &segment), segment.base.size;) {
        found = true;
        parts->own = segment;
        parts->scopes = scopes;
        parts->path = scopes = taken_from(first, rest);
        *text = rest;
        if (take(&rest, separator_size(rest)).size == 0) break;
    }
    return found;
}

bool name_next_segment(Str *path, NameSegment *segment) {
    if (path->size == 0) return false;
    Str rest = *path;
    take_segment(*path, &rest, segment);
    if (segment->base.size && str_starts_with(rest, " (")) take_spaced_signature(&rest, segment);
    size_t separator = separator_size(rest);
    if (segment->base.size == 0 || (rest.size && separator == 0)) {
        *segment = (NameSegment){.text = *path, .base = *path};
        separator = rest.size;
    }
    *path = str_skip(rest, separator);
    return true;
}

NameSegment name_take_last_segment(Str *path) {
    NameSegment last = {0}, segment;
    size_t size = 0;
    for (Str rest = *path; name_next_segment(&rest, &segment); last = segment)
        if (last.text.size) size = (size_t)(last.text.data + last.text.size - path->data);
    path->size = size;
    return last;
}

Str segment_identifier(const NameSegment *segment) {
    if (segment->kind == SEGMENT_UNNAMED) return (Str){0};
    return leading_identifier(str_skip(segment->base, segment->kind == SEGMENT_DESTRUCTOR));
}

/* ---- Whole names ---- */

/* What a demangler writes before a name that the compiler derived from another. */
static Str take_prefix(Str *text) {
    static const char words[] =
        "non-virtual virtual covariant return thunk construction vtable VTT typeinfo name fn guard "
        "variable TLS init wrapper function thread-local initialization routine reference "
        "temporary #* transaction non-transaction clone hidden alias global constructors "
        "destructors keyed template parameter object initializer invocation";
    Str rest = *text;
    for (bool is_first = true;; is_first = false) {
        size_t size = leading_identifier(rest).size;
        if (size == rest.size || !starts_with_any(str_skip(rest, size), " -#")) return (Str){0};
        Str word = str_cut(&rest, ' ');
        if (!is_first && rest.size && (str_is(word, "for") || str_is(word, "to"))) break;
        if (!word_matches(word, words)) return (Str){0};
    }
    return str_trim_right(take(text, text->size - rest.size));
}

static bool starts_path(Str text) {
    return leading_identifier(text).size || starts_with_any(text, "~{'<") ||
           str_starts_with(text, "::") || str_starts_with(text, ANONYMOUS_NAMESPACE);
}

static Str skip_pointers(Str text) {
    while (starts_with_any(text, " *&") || str_starts_with(text, "::*"))
        take(&text, text.data[0] == ':' ? strlen("::*") : 1);
    return text;
}

static bool take_declaration(Str *text, NameParts *parts, int depth);

/* declarator = "(" [path "::"] ("*" | "&") (declaration | declarator) ")"
 *              { parameters | "[" size "]" } */
static bool take_declarator(Str *text, NameParts *parts, int depth) {
    Str rest = *text, inside = name_list_items(take_group(&rest)), member = inside;
    NameParts inner = {0};
    if (!starts_with_any(inside, "*&") && take_path(&member, &inner) && str_consume(&member, "::"))
        inside = member;
    if (depth == MAX_DECLARATOR_DEPTH || !starts_with_any(inside, "*&")) return false;
    inside = skip_pointers(inside);
    inner = (NameParts){0};
    bool is_nested = str_starts_with(inside, "(") && !starts_path(inside);
    if (!(is_nested ? take_declarator : take_declaration)(&inside, &inner, depth + 1) ||
        inside.size || !inner.own.parameters.size)
        return false;
    while (str_starts_with(rest, "(") || str_starts_with(rest, "[") ||
           (str_starts_with(rest, " [") && !str_starts_with(rest, " [clone "))) {
        rest = str_trim_left(rest);
        take_group(&rest);
        take_qualifiers(&rest);
    }
    *parts = inner;
    parts->result_end = str_between(inner.path.data + inner.path.size, rest.data);
    *text = rest;
    return true;
}

/* Whether brackets that stand after the path and a space are its parameters. */
static bool has_spaced_signature(Str text, const NameParts *parts) {
    Str rest = str_trim_left(text);
    return text.data == parts->path.data + parts->path.size && str_starts_with(rest, "(") &&
           !starts_declarator(rest);
}

/* declaration = { path | "*" | "&" | "(" ... ")" } (path | declarator)
 *
 * A return type is made of paths too, so the name is the last one. */
static bool take_declaration(Str *text, NameParts *parts, int depth) {
    if (!starts_path(*text) || !take_path(text, parts)) return false;
    for (Str rest; rest = skip_pointers(*text), !starts_with_word(rest, "requires"); *text = rest) {
        if (starts_path(rest)) {
            if (take_path(&rest, parts)) continue;
            break;
        }
        if (!str_starts_with(rest, "(") || str_starts_with(rest, "(.")) break;
        if (take_declarator(&rest, parts, depth)) {
            *text = rest;
            break;
        }
        if (parts->own.parameters.size) break;
        if (has_spaced_signature(*text, parts)) {
            take_spaced_signature(&rest, &parts->own);
            parts->path = str_between(parts->path.data, rest.data);
        } else {
            take_group(&rest);
        }
    }
    return true;
}

/* clone = { " [clone " suffix "]" | " (" suffix ")" | " [" words "structor]" }
 *
 * The last is how Compiler Explorer tells the variants of a constructor or destructor apart. */
static Str take_clone(Str *text) {
    Str start = *text;
    for (Str rest = *text; str_consume(&rest, " ") && starts_with_any(rest, "[(");) {
        Str group = take_group(&rest);
        if (!str_starts_with(group, "[clone ") && !str_starts_with(group, "(.") &&
            !str_ends_with(group, "structor]"))
            break;
        *text = rest;
    }
    return str_trim_left(taken_from(start, *text));
}

bool name_take(Str *text, NameParts *parts) {
    *parts = (NameParts){0};
    Str rest = *text, prefix = take_prefix(&rest), start = rest;
    if (!take_declaration(&rest, parts, 0)) return false;
    parts->prefix = prefix;
    parts->result = str_trim_right(str_between(start.data, parts->path.data));
    if (str_is(parts->result, "::")) parts->result.size = 0;
    parts->constraint = take_constraint(&rest);
    /* typeinfo for char const* */
    while (prefix.size && starts_with_any(rest, "*&")) take(&rest, 1);
    /* construction vtable for A<int>-in-B */
    NameParts derived;
    if (prefix.size && str_consume(&rest, "-in-")) take_path(&rest, &derived);
    parts->clone = take_clone(&rest);
    *text = rest;
    return true;
}

/* Whether `text`, which follows a dot, is a compiler's suffix for a clone. Go joins its names with
 * dots too, so only a whole word counts: main.coldStart and main.part.Size are no clones. */
static bool is_clone_suffix(Str text) {
    Str word = leading_identifier(text), rest = str_skip(text, word.size);
    if (word_matches(word, "cold constprop lto_priv localalias specialized")) return true;
    if (!str_consume(&rest, ".")) return false;
    return str_is(word, "llvm") ||
           (word_matches(word, "isra part __uniq") && rest.size && is_digit(rest.data[0]));
}

size_t name_find_clone(Str text) {
    for (size_t at = 0, step; (step = str_find_char(str_skip(text, at + 1), '.')) != STR_NONE;) {
        at += step + 1;
        Str before = str_take(text, at);
        if (str_ends_with(before, " [clone ")) return at - strlen(" [clone ");
        if (str_ends_with(before, " (") && !str_starts_with(str_skip(text, at), "..."))
            return at - strlen(" (");
        if (is_clone_suffix(str_skip(text, at + 1))) return at;
    }
    return STR_NONE;
}

NameParts name_parse(Str text) {
    Str version = {0};
    size_t at = str_find_last_char(text, '@');
    if (at != STR_NONE && at > 0 && text.data[0] != '?' && !is_module(str_skip(text, at)))
        version = str_skip(text, at - (text.data[at - 1] == '@'));
    Str name = str_take(text, text.size - version.size);
    Str clone = str_skip(name, name_find_clone(name));
    name.size -= clone.size;

    NameParts parts;
    Str rest = name;
    if (!name_take(&rest, &parts) || rest.size)
        parts = (NameParts){.path = name, .own = {.text = name, .base = name}};
    if (parts.clone.size) parts.clone.size += clone.size;
    else parts.clone = str_trim_left(clone);
    parts.version = version;
    return parts;
}

Str name_without_signature(const NameParts *parts) {
    if (parts->own.parameters.size == 0) return parts->path;
    return str_trim_right(str_between(parts->path.data, parts->own.parameters.data));
}

Str name_own_identifier(Str name) {
    NameParts parts = name_parse(name);
    return segment_identifier(&parts.own);
}

bool name_equal(Str a, Str b) {
    for (;; take(&a, 1), take(&b, 1)) {
        a = str_trim_left(a);
        b = str_trim_left(b);
        if (!a.size || !b.size || a.data[0] != b.data[0]) return !a.size && !b.size;
    }
}

/* ---- Nested names ---- */

Str name_list_items(Str list) {
    return list.size < strlen("()") ? (Str){0} : str_take(str_skip(list, 1), list.size - 2);
}

bool name_next_item(Str *items, Str *item) {
    *items = str_trim_left(*items);
    if (items->size == 0) return false;
    size_t size = 0;
    while (size < items->size && items->data[size] != ',') size += name_token_size(*items, size);
    *item = str_trim_right(take(items, size));
    str_consume(items, ",");
    return true;
}

bool name_next_path(Str *type, Str *path) {
    for (Str whole = *type; type->size; take(type, 1)) {
        bool is_sign =
            str_starts_with(*type, "~") ||
            (str_starts_with(*type, "<") && !may_open_arguments(whole, whole.size - type->size));
        NameParts parts;
        if (is_sign || !starts_path(*type) || !take_path(type, &parts)) continue;
        *path = parts.path;
        return true;
    }
    return false;
}
