/* The names in a rules file. A compiled pattern has no blanks, and a NUL for each wildcard. */
#include "names/demangle.h"
#include "names/names.h"
#include "names/parts.h"
#include "reports/check/rules.h"

#define WILDCARD '\0'

static bool ends_in_operator(Str text) {
    if (!str_ends_with(text, "operator") && !str_ends_with(text, "operator->")) return false;
    text.size -= strlen(str_ends_with(text, ">") ? "operator->" : "operator");
    return text.size == 0 || str_ends_with(text, "::") || text.data[text.size - 1] == WILDCARD;
}

/* A star is a wildcard, except where C++ has one: in operator*, and among parameters. */
void name_pattern_compile(Buffer *out, Str pattern) {
    for (size_t depth = 0; pattern.size; pattern = str_skip(pattern, 1)) {
        char c = pattern.data[0];
        if (c == '(') depth++;
        if (c == ')' && depth) depth--;
        if (str_starts_with(pattern, "\\*")) {
            pattern = str_skip(pattern, 1);
            c = '*';
        } else if (c == '*' && depth == 0 && !ends_in_operator(buffer_view(out))) {
            c = WILDCARD;
        }
        if (!is_space(c)) buffer_char(out, c);
    }
}

bool name_pattern_has_wildcard(Str pattern) {
    return str_find_char(pattern, WILDCARD) != STR_NONE;
}

static bool matches(Str pattern, Str name) {
    size_t at = 0, star = STR_NONE, resume = 0;
    for (size_t i = 0; i < name.size;) {
        if (is_space(name.data[i])) i++;
        else if (at < pattern.size && pattern.data[at] == WILDCARD) star = at++, resume = i;
        else if (at < pattern.size && pattern.data[at] == name.data[i]) at++, i++;
        else if (star == STR_NONE) return false;
        else at = star + 1, i = ++resume;
    }
    while (at < pattern.size && pattern.data[at] == WILDCARD) at++;
    return at == pattern.size;
}

/* Tries a readable name from its start, and then from after each `::` in its path. */
static NameMatch match_form(Str pattern, Str name) {
    bool is_rooted = str_consume(&pattern, "::");
    if (matches(pattern, name)) return NAME_WHOLE;
    if (is_rooted || !str_contains(name, "::")) return NAME_UNMATCHED;
    Str scopes = name_parse(name).scopes;
    for (NameSegment scope; name_next_segment(&scopes, &scope);) {
        Str rest = str_between(scope.text.data + scope.text.size, name.data + name.size);
        if (str_consume(&rest, "::") && matches(pattern, rest)) return NAME_UNQUALIFIED;
    }
    return NAME_UNMATCHED;
}

/* Matches the name that is in `scratch`, with and without its template arguments. */
static NameMatch match_readable(Str pattern, Buffer *scratch) {
    size_t size = scratch->size;
    NameMatch match = match_form(pattern, buffer_view(scratch));
    /* With the room made first, the name stays where it is. */
    if (match == NAME_WHOLE || !buffer_reserve(scratch, size)) return match;
    name_append_without_arguments(scratch, buffer_view(scratch));
    NameMatch bare = match_form(pattern, str_skip(buffer_view(scratch), size));
    return MAX(match, bare);
}

static NameMatch match_text(Str pattern, Str name, Buffer *scratch) {
    scratch->size = 0;
    buffer_str(scratch, name);
    return match_readable(pattern, scratch);
}

/* A rule leaves out the return type, and may leave out a constraint. */
static NameMatch match_signature(Str pattern, Str name, Buffer *scratch) {
    NameParts parts = name_parse(name);
    if (parts.prefix.size) return match_text(pattern, name, scratch);
    NameMatch match = match_text(pattern, parts.path, scratch);
    Str to_end = str_between(parts.path.data, name.data + name.size);
    if (match == NAME_WHOLE || to_end.size == parts.path.size) return match;
    NameMatch longer = match_text(pattern, to_end, scratch);
    return longer == NAME_UNMATCHED ? match : longer;
}

NameMatch name_pattern_match(Str pattern, const strata_function *function, Buffer *scratch) {
    Str symbol = str_of(function->linkage_name), original = name_original(symbol);
    Str name = name_original(str_of(function->name));
    bool has_wildcard = name_pattern_has_wildcard(pattern);
    bool has_parameters = str_find_char(pattern, '(') != STR_NONE;
    scratch->size = 0;
    bool is_mangled = demangle(scratch, original, DEMANGLE_NAME_ONLY);
    if (!is_mangled) {
        scratch->size = 0;
        name_append_qualified(scratch, name);
    }
    /* `*add*` must not find the parameter types that a symbol spells out. */
    bool spells_types = is_mangled || (str_equal(original, name) && scratch->size < name.size);
    bool takes_symbol = !spells_types || !has_wildcard || str_starts_with(pattern, "_");
    if (takes_symbol && (matches(pattern, symbol) || matches(pattern, original))) return NAME_WHOLE;
    NameMatch match = match_readable(pattern, scratch);
    if (match == NAME_WHOLE || !has_parameters || name.size == 0) return match;
    NameMatch typed = match_signature(pattern, name, scratch);
    return MAX(match, typed);
}
