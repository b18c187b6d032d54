#include "inputs/project/scan/rust_source.h"

#include "base/text/word_set.h"
#include "names/parts.h"

/* A place where a name follows a keyword. */
typedef struct {
    Str above;  /* the lines before its own */
    Str before; /* its line, up to the name */
    Str after;  /* all that follows the name */
} RustItem;

static Str last_word(Str text) {
    text = str_trim_right(text);
    size_t start = text.size;
    while (start && is_in_identifier(text.data[start - 1])) start--;
    return str_skip(text, start);
}

/* Finds the next item from `*at` on. Those in line comments, as in examples, don't count. */
static bool next_item(Str text, size_t *at, Str name, const char *keywords, RustItem *item) {
    for (size_t found; name.size && (found = str_find(str_skip(text, *at), name)) != STR_NONE;) {
        Str before = str_take(text, *at + found);
        *at = before.size + name.size;
        item->after = str_skip(text, *at);
        if (!str_ends_with(before, " ") || !word_matches(last_word(before), keywords) ||
            (item->after.size && is_in_identifier(item->after.data[0])))
            continue;
        item->above = str_take(before, str_find_last_char(before, '\n') + 1);
        item->before = str_skip(before, item->above.size);
        if (!str_contains(item->before, "//")) return true;
    }
    return false;
}

static Str take_last_line(Str *text) {
    Str rest = str_take(*text, text->size - 1);
    *text = str_take(rest, str_find_last_char(rest, '\n') + 1);
    return str_skip(rest, text->size);
}

static size_t indentation(Str line) {
    return line.size - str_trim_left(line).size;
}

/* Whether text starts with a list of parameters that are not all lifetimes. */
static bool starts_with_generics(Str text) {
    if (!str_consume(&text, "<")) return false;
    for (Str list = str_cut(&text, '>'); list.size;) {
        Str parameter = str_trim(str_cut(&list, ','));
        if (parameter.size && parameter.data[0] != '\'') return true;
    }
    return false;
}

/* Whether the block around an item is a trait or a generic `impl`, going by indentation. */
static bool is_in_generic_block(RustItem item) {
    while (indentation(item.before) && item.above.size) {
        Str line = take_last_line(&item.above), text = str_trim(line);
        if (!text.size || indentation(line) >= indentation(item.before) ||
            word_matches(text, "{ where* >* //* #*"))
            continue;
        str_consume(&text, "unsafe ");
        if (str_consume(&text, "impl")) return starts_with_generics(text);
        return str_starts_with(text, "trait ") || str_contains(text, " trait ");
    }
    return false;
}

static bool is_marked_inline(RustItem item) {
    for (Str line = item.before;;) {
        if (str_contains(line, "#[inline")) return !str_contains(line, "never");
        if (!item.above.size) return false;
        line = str_trim(take_last_line(&item.above));
        if (!word_matches(line, "#* //*")) return false;
    }
}

static RustDefinition classify_function(RustItem item) {
    Str rest = item.after, signature = str_cut(&rest, '{');
    Str parameters = str_take(signature, str_find(signature, STR("->")));
    if (starts_with_generics(signature) || str_contains(parameters, "impl ") ||
        is_in_generic_block(item))
        return RUST_DEFINED_GENERIC;
    return is_marked_inline(item) ? RUST_DEFINED_INLINE : RUST_DEFINED;
}

/* A trait or an `extern` block may only declare a function. An array's type has a `;` too. */
static bool has_body(Str rest) {
    int depth = 0;
    for (size_t at = 0; at < rest.size && rest.data[at] != '{'; at++) {
        depth += (rest.data[at] == '[') - (rest.data[at] == ']');
        if (rest.data[at] == ';' && depth == 0) return false;
    }
    return true;
}

RustDefinition rust_find_function(Str text, Str name) {
    RustDefinition greatest = RUST_UNDEFINED;
    RustItem item;
    for (size_t at = 0; next_item(text, &at, name, "fn", &item);) {
        RustDefinition found = has_body(item.after) ? classify_function(item) : RUST_UNDEFINED;
        greatest = MAX(greatest, found);
    }
    return greatest;
}

RustDefinition rust_find_type(Str text, Str name) {
    RustDefinition greatest = RUST_UNDEFINED;
    RustItem item;
    for (size_t at = 0; next_item(text, &at, name, "struct enum union", &item);) {
        RustDefinition found =
            starts_with_generics(item.after) ? RUST_DEFINED_GENERIC : RUST_DEFINED;
        greatest = MAX(greatest, found);
    }
    return greatest;
}
