#include "names/scopes.h"

/* The size of "operator" and its signs, whose brackets pair with nothing; else 1. */
static size_t step_size(Str rest) {
    size_t size = strlen("operator");
    if (str_starts_with(rest, "->")) return 2;
    if (!str_starts_with(rest, "operator")) return 1;
    while (size < rest.size && strchr("<>=-", rest.data[size])) size++;
    return size;
}

Str name_take_last_part(Str *name) {
    size_t start = 0;
    int depth = 0;
    for (size_t at = 0; at < name->size;) {
        Str rest = str_skip(*name, at);
        /* The type of a conversion may have a scope of its own. */
        if (depth == 0 && str_starts_with(rest, "operator ")) break;
        if (depth == 0 && str_starts_with(rest, "::")) start = at + 2;
        char c = rest.data[0];
        depth += (c == '<' || c == '(' || c == '{') - (c == '>' || c == ')' || c == '}');
        at += step_size(rest);
    }
    Str part = str_skip(*name, start);
    *name = str_take(*name, start ? start - 2 : 0);
    return part;
}

Str name_identifier(Str part) {
    str_consume(&part, "~");
    size_t size = 0;
    while (size < part.size && is_in_identifier(part.data[size])) size++;
    return str_take(part, size);
}
