/* The regular expressions of `contains` and `lacks`: POSIX's extended ones, with a few escapes. */
#include "compare/rules.h"

/* regcomp writes a counted repetition out in full, so nested ones multiply. */
#define MAX_REPETITIONS 4096

void append_squeezed(Buffer *out, Str text) {
    text = str_trim(text);
    for (size_t i = 0; i < text.size; i++) {
        if (!is_space(text.data[i])) buffer_char(out, text.data[i]);
        else if (!is_space(text.data[i - 1])) buffer_char(out, ' ');
    }
}

/* Of the bracket expression that starts the text, in which a backslash is only itself. */
static size_t bracket_size(Str text) {
    Str rest = str_skip(text, 1);
    str_consume(&rest, "^");
    str_consume(&rest, "]");
    while (rest.size && !str_consume(&rest, "]")) {
        size_t class_end = str_starts_with(rest, "[:") ? str_find(rest, STR(":]")) : STR_NONE;
        rest = str_skip(rest, class_end == STR_NONE ? 1 : class_end + 2);
    }
    return text.size - rest.size;
}

/* An escape that regcomp does not know would stand for its letter, and quietly never match. */
static bool translate_escape(Buffer *out, Str escape, Error *error) {
    char c = escape.data[escape.size - 1];
    if (c == 'd' || c == 'D') buffer_puts(out, c == 'd' ? "[0-9]" : "[^0-9]");
    else if (c == 't') buffer_char(out, ' ');
    else if (strchr("#<>`'", c)) buffer_char(out, c);
    else if ((is_letter(c) && !strchr("bBsSwW", c)) || is_digit(c))
        return FAIL(error, STRATA_BAD_INPUT,
                    "the regular expression has \\%c; the escapes are \\b \\d \\s \\w, their "
                    "capitals, and \\t",
                    c);
    else buffer_str(out, escape);
    return true;
}

/* The most that `{M,N}` at the start of the text repeats; 1 for anything else. */
static uint64_t repetitions(Str text) {
    uint64_t least = 1, most = 1;
    if (!str_consume(&text, "{")) return 1;
    str_consume_decimal(&text, &least);
    if (str_consume(&text, ",")) str_consume_decimal(&text, &most);
    return MIN(MAX(MAX(least, most), 1), MAX_REPETITIONS + 1);
}

static bool translate(Buffer *out, Str text, Error *error) {
    uint64_t product = 1;
    for (char previous = 0; text.size;) {
        char c = text.data[0];
        Str piece = str_take(text, c == '\\' ? 2 : c == '[' ? bracket_size(text) : 1);
        /* `+` is written out too: once, and then starred. */
        product *= c == '+' && previous && strchr(")+*?}", previous) ? 2 : repetitions(text);
        if (product > MAX_REPETITIONS)
            return FAIL(error, STRATA_OVER_LIMIT,
                        "the regular expression's repetitions multiply to more than %d",
                        MAX_REPETITIONS);
        if (c != '\\') buffer_str(out, piece);
        else if (!translate_escape(out, piece, error)) return false;
        text = str_skip(text, piece.size);
        previous = c;
    }
    return true;
}

static bool compile(regex_t *expression, const char *text, Error *error) {
    int code = regcomp(expression, text, REG_EXTENDED | REG_NOSUB);
    if (code == 0) return true;
    if (code == REG_ESPACE) return FAIL_NO_MEMORY(error);
    char cause[128];
    regerror(code, expression, cause, sizeof cause);
    return FAIL(error, STRATA_BAD_INPUT, "bad regular expression: %s", cause);
}

bool expression_compile(regex_t *expression, Str text, Error *error) {
    Buffer squeezed = {0}, translated = {0};
    append_squeezed(&squeezed, text);
    bool compiled = translate(&translated, buffer_view(&squeezed), error);
    const char *posix = buffer_text(&translated);
    if (compiled)
        compiled = squeezed.failed || translated.failed ? FAIL_NO_MEMORY(error)
                                                        : compile(expression, posix, error);
    buffer_deinit(&squeezed);
    buffer_deinit(&translated);
    return compiled;
}
