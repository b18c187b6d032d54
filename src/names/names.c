#include "names/names.h"

#include "names/demangle.h"
#include "names/microsoft.h"
#include "names/parts.h"

static bool append_demangled(Buffer *out, Str symbol, DemangleDetail detail) {
    if (name_is_mangled(symbol) || !microsoft_name_is_readable(symbol))
        return demangle(out, symbol, detail);
    microsoft_name_respell(out, symbol);
    return true;
}

bool name_append_readable(Buffer *out, Str symbol) {
    return append_demangled(out, symbol, DEMANGLE_FULL);
}

void name_append_qualified(Buffer *out, Str symbol) {
    size_t start = out->size;
    if (append_demangled(out, symbol, DEMANGLE_NAME_ONLY) || str_find_char(symbol, '(') == STR_NONE)
        return;
    NameParts parts = name_parse(symbol);
    if (parts.prefix.size || parts.own.parameters.size == 0) return;
    out->size = start;
    buffer_str(out, name_without_signature(&parts));
    buffer_str(out, parts.version);
}

/* The size of the template arguments, ABI tag or hash at `at`, or 0. */
static size_t droppable_size(Str name, size_t at) {
    Str rest = str_skip(name, at);
    /* A leading `<` is Rust's `<T as Trait>::f`, which would be left with no type. */
    if (at == 0) return 0;
    if (rest.data[0] == '<') return may_open_arguments(name, at) ? bracket_group_size(rest) : 0;
    if (rest.data[0] == ':') return rust_hash_size(rest);
    bool is_go = str_starts_with(rest, "[go.shape.") || str_starts_with(rest, "[...]");
    return is_go || str_starts_with(rest, "[abi:") ? bracket_group_size(rest) : 0;
}

/* Copies `name` to `out`, which has room for it, and returns the size of the copy. */
static size_t drop_arguments(char *out, Str name) {
    size_t size = 0;
    for (size_t at = 0; at < name.size;) {
        char c = name.data[at];
        size_t dropped = c == '<' || c == '[' || c == ':' ? droppable_size(name, at) : 0;
        if (dropped) {
            /* With the arguments go the colons of Rust's `f::<T>` and the space of `operator< <T>`.
             */
            if (c == '<' && str_ends_with((Str){out, size}, "::")) size -= strlen("::");
            else if (c == '<' && str_ends_with((Str){out, size}, " ")) size--;
            at += dropped;
            continue;
        }
        size_t kept = is_in_identifier(c) ? name_token_size(name, at) : 1;
        memcpy(out + size, name.data + at, kept);
        size += kept;
        at += kept;
    }
    return size;
}

void name_append_without_arguments(Buffer *out, Str name) {
    if (name.size && buffer_reserve(out, name.size))
        out->size += drop_arguments(out->data + out->size, name);
}

void name_append_bare(Buffer *out, Str symbol) {
    size_t start = out->size;
    name_append_qualified(out, symbol);
    size_t size = out->size - start;
    if (size == 0 || !buffer_reserve(out, size)) return;
    char *spare = out->data + out->size;
    size = drop_arguments(spare, (Str){out->data + start, size});
    memcpy(out->data + start, spare, size);
    out->size = start + size;
}

Str name_original(Str symbol) {
    symbol = name_without_version(symbol);
    return str_take(symbol, name_find_clone(symbol));
}
