#include "names/microsoft.h"

#include "base/text/word_set.h"
#include "names/parts.h"

/* How deep quotes may nest: a lambda in a lambda has one more. */
#define MAX_QUOTE_DEPTH 32

static void respell(Buffer *out, Str text, unsigned depth);

/* quote = "`" text "'"
 *
 * Quotes nest, and an inner one may open with "'" too, after a space. Takes the quote that `text`
 * starts with, unless it is never closed. */
static bool take_quote(Str *text, Str *inside) {
    size_t at = 1;
    for (size_t open = 1; at < text->size; at++) {
        char c = text->data[at];
        if (c == '`' || (c == '\'' && text->data[at - 1] == ' ')) open++;
        else if (c == '\'' && --open == 0) break;
    }
    if (at >= text->size) return false;
    *inside = str_skip(str_take(*text, at), 1);
    *text = str_skip(*text, at + 1);
    return true;
}

/* A local name's function is followed by the number of its block. */
static bool take_block_number(Str *text) {
    Str rest = *text;
    uint64_t number;
    bool is_number =
        str_consume(&rest, "::`") && str_consume_decimal(&rest, &number) && str_consume(&rest, "'");
    if (is_number) *text = rest;
    return is_number;
}

/* The function around a local name is printed whole. Only its path is kept. */
static void put_enclosing_function(Buffer *out, Str declaration, unsigned depth) {
    size_t start = out->size;
    respell(out, declaration, depth + 1);
    if (out->failed || out->size == start) return;
    Str path = name_parse(str_skip(buffer_view(out), start)).path;
    if (!path.size) return;
    memmove(out->data + start, path.data, path.size);
    out->size = start + path.size;
}

static void put_quote(Buffer *out, Str *text, bool follows_name, unsigned depth) {
    Str inside;
    if (!take_quote(text, &inside)) {
        buffer_str(out, *text);
        *text = str_skip(*text, text->size);
    } else if (str_is(inside, "anonymous namespace") || str_is(inside, "anonymous-namespace")) {
        buffer_puts(out, ANONYMOUS_NAMESPACE);
    } else if (take_block_number(text)) {
        put_enclosing_function(out, inside, depth);
    } else if (!follows_name) { /* or else it is a thunk's adjustment */
        buffer_char(out, '{');
        respell(out, inside, depth + 1);
        buffer_char(out, '}');
    }
}

static void put_word(Buffer *out, Str *text) {
    Str word = leading_identifier(*text);
    *text = str_skip(*text, word.size);
    if (str_is(word, "__int64")) buffer_puts(out, "long long");
    else if (word_matches(word, "__cdecl __stdcall __thiscall __fastcall __vectorcall"))
        str_consume(text, " ");
    else if (!(word_matches(word, "class struct union enum") && str_consume(text, " ")) &&
             !(word_matches(word, "public protected private") && str_consume(text, ": ")))
        buffer_str(out, word);
}

/* lambda = "<lambda_" id ">", and likewise "<unnamed-tag>" and "<unnamed-type-" name ">" */
static bool starts_made_up_name(Str text, char before) {
    return !is_in_identifier(before) &&
           (str_starts_with(text, "<lambda_") || str_starts_with(text, "<unnamed-"));
}

static void respell(Buffer *out, Str text, unsigned depth) {
    const char *start = text.data;
    while (text.size && depth < MAX_QUOTE_DEPTH) {
        char c = text.data[0], before = text.data > start ? text.data[-1] : ' ';
        if (c == '`') {
            put_quote(out, &text, !strchr(" :<,(&`", before), depth);
        } else if (is_in_identifier(c)) {
            put_word(out, &text);
        } else if (starts_made_up_name(text, before)) {
            text = str_skip(text, 1);
            Str made_up = str_cut(&text, '>');
            buffer_printf(out, "{%.*s}", STR_ARG(made_up));
        } else if (str_consume(&text, "(void)")) {
            buffer_puts(out, "()");
        } else {
            bool is_before_pointer =
                before != ')' && (str_starts_with(text, " *") || str_starts_with(text, " &"));
            if (!is_before_pointer) buffer_char(out, c);
            text = str_skip(text, 1);
        }
    }
    buffer_str(out, text);
}

void microsoft_name_respell(Buffer *out, Str name) {
    if (str_consume(&name, "[thunk]: "))
        buffer_puts(out, str_contains(name, "`adjustor{") ? "non-virtual thunk to "
                                                          : "virtual thunk to ");
    str_consume(&name, "const "); /* before the name of a table */
    if (str_ends_with(name, "\"") || str_ends_with(name, "\"...")) buffer_str(out, name);
    else respell(out, name, 0);
}
