/* The names in a rules file. A compiled pattern has no blanks, and a NUL for each wildcard. */
#include "names/demangle.h"
#include "names/names.h"
#include "reports/check/rules.h"
#include "reports/diff/pairing.h"

#define WILDCARD '\0'

static bool ends_in_operator(Str text) {
    if (!str_ends_with(text, "operator") && !str_ends_with(text, "operator->")) return false;
    text.size -= strlen(str_ends_with(text, ">") ? "operator->" : "operator");
    return text.size == 0 || str_ends_with(text, "::") || text.data[text.size - 1] == WILDCARD;
}

/* A star is itself where C++ has one: in operator*, and among parameters. */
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

static NameMatch match_form(Str pattern, Str name) {
    bool is_rooted = str_consume(&pattern, "::");
    if (matches(pattern, name)) return NAME_WHOLE;
    int depth = 0;
    for (; name.size && !is_rooted; name = str_skip(name, 1)) {
        char c = name.data[0];
        depth += (c == '<' || c == '(') - (c == '>' || c == ')');
        if (depth == 0 && str_starts_with(name, "::") && matches(pattern, str_skip(name, 2)))
            return NAME_UNQUALIFIED;
    }
    return NAME_UNMATCHED;
}

/* The name that is in `scratch`, with and without its template arguments. */
static NameMatch match_readable(Str pattern, Buffer *scratch) {
    size_t size = scratch->size;
    NameMatch match = match_form(pattern, buffer_view(scratch));
    /* With the room made first, the name stays where it is. */
    if (match == NAME_WHOLE || !buffer_reserve(scratch, size)) return match;
    name_append_without_arguments(scratch, buffer_view(scratch));
    NameMatch bare = match_form(pattern, str_skip(buffer_view(scratch), size));
    return MAX(match, bare);
}

NameMatch name_pattern_match(Str pattern, const strata_function *function, Buffer *scratch) {
    Str symbol = str_of(function->linkage_name), original = name_original(symbol);
    bool has_wildcard = str_find_char(pattern, WILDCARD) != STR_NONE;
    bool has_parameters = str_find_char(pattern, '(') != STR_NONE;
    scratch->size = 0;
    bool is_mangled = demangle(scratch, original, DEMANGLE_NAME_ONLY);
    /* `*add*` must not find the parameter types that a mangled name spells out. */
    bool takes_symbol = !is_mangled || !has_wildcard || str_starts_with(pattern, "_");
    if (takes_symbol && (matches(pattern, symbol) || matches(pattern, original))) return NAME_WHOLE;
    if (!is_mangled) {
        Str name = function_family(str_of(function->name));
        scratch->size = 0;
        buffer_str(scratch, str_take(name, str_find_char(name, '(')));
    }
    NameMatch match = match_readable(pattern, scratch);
    if (match == NAME_WHOLE || !has_parameters) return match;

    /* A template's full name starts with its return type, which a rule leaves out. */
    scratch->size = 0;
    demangle(scratch, original, DEMANGLE_NAME_ONLY);
    Str full = function_family(str_of(function->name));
    size_t start = str_find(full, buffer_view(scratch));
    scratch->size = 0;
    buffer_str(scratch, str_skip(full, start == STR_NONE ? 0 : start));
    NameMatch typed = match_readable(pattern, scratch);
    return MAX(match, typed);
}
