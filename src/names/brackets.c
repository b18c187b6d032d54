#include "names/brackets.h"

/* How many `<`s in one list of arguments can be found to be comparisons, from the brackets that are
 * left open. */
#define MAX_COMPARISONS 8

/* The character at `at`, or NUL outside the text. `at - 1` is outside when `at` is 0. */
static char char_at(Str text, size_t at) {
    return at < text.size ? text.data[at] : '\0';
}

static bool is_one_of(char c, const char *set) {
    return c && strchr(set, c);
}

Str leading_identifier(Str text) {
    size_t size = 0;
    while (size < text.size && is_in_identifier(text.data[size])) size++;
    return str_take(text, size);
}

size_t rust_hash_size(Str text) {
    uint64_t hash;
    bool is_hash = str_consume(&text, "::h") && leading_identifier(text).size == 2 * sizeof hash &&
                   str_consume_hex(&text, &hash) && leading_identifier(text).size == 0;
    return is_hash ? strlen("::h") + 2 * sizeof hash : 0;
}

static size_t plain_group_size(Str text) {
    size_t depth = 0;
    for (size_t at = 0; at < text.size; at++) {
        char c = text.data[at];
        if (c == '(' || c == '[' || c == '{') depth++;
        else if ((c == ')' || c == ']' || c == '}') && --depth == 0) return at + 1;
        else if (c == '\'' && char_at(text, at + 2) == '\'') at += 2; /* Rust's '(' */
    }
    return text.size;
}

/* LLVM puts no space between `operator<` and its arguments. Whether `rest`, which follows
 * `operator<<`, is the inside of such arguments. */
static bool continues_arguments(Str rest) {
    char next = char_at(rest, 0);
    if (next == '(') {
        Str after = str_skip(rest, plain_group_size(rest));
        return str_starts_with(rest, ANONYMOUS_NAMESPACE) || is_digit(char_at(after, 0));
    }
    return is_in_identifier(next) || is_one_of(next, "-&'") || str_starts_with(rest, ">(");
}

size_t operator_name_size(Str text) {
    /* Each comes before any that it starts with. */
    static const char signs[][sizeof " delete[]"] = {
        "()", "[]", "<=>", "<<=", ">>=", "->*", "<<", ">>", "<=", ">=", "->", "==", "!=",
        "&&", "||", "++",  "--",  "+=",  "-=",  "*=", "/=", "%=", "&=", "|=", "^=", "<",
        ">",  "=",  "+",   "-",   "*",   "/",   "%",  "&",  "|",  "^",  "~",  "!",  ","};
    static const char words[][sizeof "co_await"] = {"new", "delete", "co_await"};
    Str rest = text;
    if (!str_consume(&rest, "operator") || is_in_identifier(char_at(rest, 0))) return 0;
    rest = str_trim_left(rest);
    if (str_consume(&rest, "\"\"")) {
        rest = str_trim_left(rest);
        return text.size - rest.size + leading_identifier(rest).size;
    }
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (!str_is(leading_identifier(rest), words[i])) continue;
        str_consume(&rest, words[i]);
        if (!str_consume(&rest, "[]")) str_consume(&rest, " []");
        return text.size - rest.size;
    }
    if (str_starts_with(rest, "(anonymous")) return 0;
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        if (signs[i][0] != char_at(rest, 0) || !str_consume(&rest, signs[i])) continue;
        bool took_bracket = strcmp(signs[i], "<<") == 0 && continues_arguments(rest);
        return text.size - rest.size - took_bracket;
    }
    return 0;
}

/* Whether a text that ends in `}` ends in a name that rustc made up, which may have arguments:
 * {closure_env#0}, {{closure}} or {{vtable.shim}}. In C++, braces before a `<` are an operand. */
static bool ends_in_made_up_name(Str text) {
    if (str_ends_with(text, "}}")) return is_letter(char_at(text, text.size - strlen("x}}")));
    do text.size--;
    while (is_digit(char_at(text, text.size - 1)));
    return str_ends_with(text, "#") && !str_ends_with(text, "{parm#");
}

/* Rules out a `<` that is plainly an operator: GNU writes `(a)<(b)` and `{parm#1}<(b)`, and LLVM
 * writes `a < b` and `a << b`. */
bool may_open_arguments(Str text, size_t at) {
    size_t first = at - (char_at(text, at - 1) == '<');
    char before = char_at(text, first - 1), after = char_at(text, at + 1);
    if (after == '<' && at == first) after = char_at(text, at + 2);
    if (after == '=') return false;
    if (before == '}') return ends_in_made_up_name(str_take(text, first));
    if (before == ')') return str_ends_with(str_take(text, first), "operator()");
    return before != ' ' || after != ' ';
}

/* Whether the `>` at `at` ends `->`, `<=>`, or the ` .>` that Rust's legacy names have for `->`. */
static bool is_arrow(Str text, size_t at) {
    return is_one_of(text.data[at - 1], "-=") || str_ends_with(str_take(text, at), " .");
}

/* Whether the `>>` at `at` is a shift. GNU writes one as `(a)>>(b)`, at the end of an argument. Two
 * closing brackets before a function's parameters look the same, but then the parentheses hold a
 * type. */
static bool is_shift(Str text, size_t at) {
    Str operand = str_skip(text, at + strlen(">>"));
    if (!str_starts_with(str_skip(text, at), ">>(")) return false;
    char first = char_at(operand, 1), after = char_at(operand, plain_group_size(operand));
    return is_one_of(after, ",>") && (char_at(text, at - 1) == ')' || is_digit(first));
}

/* How likely the `<` at `at` is to be a comparison; 0 if not at all. GNU writes the comparison
 * `A<T>::value<(5)` just as it would a template. */
static unsigned likeness_to_comparison(Str text, size_t at) {
    size_t end = at - (char_at(text, at - 1) == '<'), start = end;
    while (is_in_identifier(char_at(text, start - 1))) start--;
    if (start == end || char_at(text, start - 1) != ':') return 0;
    Str member = str_skip(str_take(text, end), start), after = str_skip(text, end + 1);
    bool has_operand = str_starts_with(after, "(") || str_starts_with(after, "<(");
    return 1U + has_operand + 2U * (char_at(text, start - strlen(">::")) == '>') +
           4U * str_is(member, "value");
}

/* The `<`s that are most like comparisons, likeliest first. */
typedef struct {
    struct {
        size_t at;
        unsigned likeness;
    } items[MAX_COMPARISONS];
    size_t count;
} Comparisons;

static void offer_comparison(Comparisons *best, Str text, size_t at) {
    unsigned likeness = likeness_to_comparison(text, at);
    size_t place = MIN(best->count, MAX_COMPARISONS - 1);
    if (!likeness || (place < best->count && best->items[place].likeness >= likeness)) return;
    best->count = place + 1;
    for (; place > 0 && best->items[place - 1].likeness < likeness; place--)
        best->items[place] = best->items[place - 1];
    best->items[place].at = at;
    best->items[place].likeness = likeness;
}

static bool is_comparison(const Comparisons *comparisons, size_t at) {
    for (size_t i = 0; i < comparisons->count; i++)
        if (comparisons->items[i].at == at) return true;
    return false;
}

typedef struct {
    size_t end;  /* past the closing bracket, or where the text or its outer group ended */
    size_t open; /* brackets that were still open there */
} AngleScan;

/* Reads the arguments that open at `start`, taking `known` for comparisons. If `likeliest` is not
 * NULL, each opening bracket is offered to it. */
static AngleScan scan_angles(Str text, size_t start, const Comparisons *known,
                             Comparisons *likeliest) {
    size_t open = 0;
    for (size_t at = start; at < text.size; at++) {
        switch (text.data[at]) {
        case '(':
        case '[':
        case '{': at += plain_group_size(str_skip(text, at)) - 1; break;
        case ')':
        case ']':
        case '}': return (AngleScan){at, open};
        case '\'': at += char_at(text, at + 2) == '\'' ? 2 : 0; break;
        case 'o':
            if (char_at(text, at + 1) == 'p' && !is_in_identifier(char_at(text, at - 1)))
                at += MAX(operator_name_size(str_skip(text, at)), 1) - 1;
            break;
        case '<':
            if (at > start && (!may_open_arguments(text, at) || is_comparison(known, at))) break;
            if (likeliest) offer_comparison(likeliest, text, at);
            open++;
            break;
        case '>':
            if (is_arrow(text, at) || char_at(text, at + 1) == '=') break;
            if (is_shift(text, at)) at++;
            else if (--open == 0) return (AngleScan){at + 1, 0};
            break;
        default: break;
        }
    }
    return (AngleScan){text.size, open};
}

/* The size of the template arguments that open at `start`, or 0 if that `<` is a comparison. For
 * each bracket that a scan leaves open, one `<` must have been a comparison, so it scans again
 * without the likeliest. */
static size_t angle_group_size(Str text, size_t start) {
    static const Comparisons none;
    AngleScan scan = scan_angles(text, start, &none, NULL);
    if (scan.open == 0) return scan.end - start;
    Comparisons likeliest = {0};
    scan_angles(text, start, &none, &likeliest);
    if (likeliest.count < scan.open) return scan.end - start;
    likeliest.count = scan.open;
    if (is_comparison(&likeliest, start)) return 0;
    return scan_angles(text, start, &likeliest, NULL).end - start;
}

size_t bracket_group_size(Str text) {
    return str_starts_with(text, "<") ? angle_group_size(text, 0) : plain_group_size(text);
}

size_t name_token_size(Str text, size_t at) {
    Str rest = str_skip(text, at);
    char c = char_at(rest, 0);
    size_t size = 0;
    if (c == '(' || c == '[' || c == '{') size = plain_group_size(rest);
    else if (c == '<' && may_open_arguments(text, at)) size = angle_group_size(text, at);
    else if (c == 'o') size = operator_name_size(rest);
    if (size == 0) size = leading_identifier(rest).size;
    return size ? size : MIN(rest.size, 1);
}
