/* The regular expressions of `contains` and `lacks`: POSIX's extended ones, with a few escapes. */
#include "base/text/patterns.h"
#include "reports/check/rules.h"

/* regcomp writes each repetition out in full, and then takes memory by the square of the size. It
 * is worse with anchors that follow one another, and exponential in an endless repetition of what
 * may be empty. */
#define MAX_ADDED 1024
#define MAX_ADDED_IN_FILE 32768
#define MAX_ANCHORS 24
#define MAX_GROUP_DEPTH 64

typedef struct {
    uint64_t elements, anchors;
} RegexSize;

/* The whole expression, or a group in it that is still open. */
typedef struct {
    RegexSize before;
    /* Whether these can match nothing: any earlier alternative, and this one less its last part. */
    bool has_empty_alternative, starts_empty;
} RegexGroup;

/* An expression as far as it has been read, with its repetitions written out. */
typedef struct {
    RegexSize size;
    RegexSize before_last; /* the element or group that a repetition would repeat */
    bool last_may_be_empty;
    RegexGroup groups[MAX_GROUP_DEPTH + 1];
    size_t depth;
    uint64_t added; /* by repetitions */
    bool repeats_empty;
} RegexMeasure;

void append_squeezed(Buffer *out, Str text) {
    text = str_trim(text);
    for (size_t i = 0; i < text.size; i++) {
        if (!is_space(text.data[i])) buffer_char(out, text.data[i]);
        else if (!is_space(text.data[i - 1])) buffer_char(out, ' ');
    }
}

/* The size of the bracket expression that starts the text. A backslash in one escapes nothing. */
static size_t bracket_size(Str text) {
    Str rest = str_skip(text, 1);
    str_consume(&rest, "^");
    str_consume(&rest, "]");
    while (rest.size && !str_consume(&rest, "]")) {
        /* [:class:], [=equivalent=] or [.element.] */
        bool opens = rest.size > 1 && rest.data[0] == '[' && strchr(":=.", rest.data[1]);
        size_t end =
            opens ? str_find(str_skip(rest, 2), (Str){(char[]){rest.data[1], ']'}, 2}) : STR_NONE;
        rest = str_skip(rest, end == STR_NONE ? 1 : end + 4);
    }
    return text.size - rest.size;
}

/* An escape that regcomp does not know would stand for its letter, and quietly never match. */
static bool translate_escape(Buffer *out, Str escape, Error *error) {
    if (escape.size == 1)
        return FAIL(error, STRATA_BAD_INPUT, "bad regular expression: it ends in a backslash");
    char c = escape.data[1];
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

#define ENDLESS UINT64_MAX

/* Whether the piece is `*`, `+`, `?` or `{M,N}`. */
static bool read_repetition(Str piece, uint64_t *least, uint64_t *most) {
    *least = str_is(piece, "+");
    *most = str_is(piece, "?") ? 1 : ENDLESS;
    if (!str_consume(&piece, "{")) return strchr("*+?", piece.data[0]);
    str_consume_decimal(&piece, least);
    if (str_consume(&piece, ",")) str_consume_decimal(&piece, most);
    else *most = *least;
    return true;
}

static void measure_repetition(RegexMeasure *measure, uint64_t least, uint64_t most) {
    RegexSize *size = &measure->size;
    uint64_t more_copies = MIN(most == ENDLESS ? least : MAX(most, 1) - 1, UINT32_MAX);
    uint64_t added = (size->elements - measure->before_last.elements) * more_copies;
    measure->added += added;
    size->elements += added + 1;
    size->anchors += (size->anchors - measure->before_last.anchors) * more_copies;
    measure->repeats_empty |= most == ENDLESS && measure->last_may_be_empty;
    measure->last_may_be_empty |= least == 0;
}

static void measure_element(RegexMeasure *measure, Str piece) {
    RegexGroup *group = &measure->groups[measure->depth];
    bool is_anchor = pattern_matches("^ $ \\b \\B", piece);
    group->starts_empty &= measure->last_may_be_empty;
    measure->last_may_be_empty = is_anchor || str_is(piece, "(") || str_is(piece, "|");
    if (str_is(piece, "|") && measure->depth == 0) measure->size.anchors = 0;
    measure->before_last = measure->size;
    if (str_is(piece, "(")) {
        measure->groups[++measure->depth] = (RegexGroup){measure->size, false, true};
    } else if (str_is(piece, "|")) {
        group->has_empty_alternative |= group->starts_empty;
        group->starts_empty = true;
    } else if (str_is(piece, ")")) {
        measure->before_last = group->before;
        measure->last_may_be_empty = group->has_empty_alternative || group->starts_empty;
        measure->depth--;
    }
    measure->size.elements++;
    measure->size.anchors += is_anchor;
}

static bool check_measure(const RegexMeasure *measure, Error *error) {
    if (measure->repeats_empty)
        return FAIL(error, STRATA_BAD_INPUT,
                    "the regular expression endlessly repeats what may be empty, as (a*)* does");
    if (measure->added > MAX_ADDED)
        return FAIL(error, STRATA_OVER_LIMIT,
                    "the regular expression's repetitions multiply to more than %d elements",
                    MAX_ADDED);
    if (measure->size.anchors > MAX_ANCHORS)
        return FAIL(error, STRATA_OVER_LIMIT,
                    "the regular expression has more than %d of ^, $, \\b and \\B", MAX_ANCHORS);
    return measure->depth < MAX_GROUP_DEPTH ||
           FAIL(error, STRATA_OVER_LIMIT, "the regular expression's groups nest %d deep",
                MAX_GROUP_DEPTH);
}

static size_t piece_size(Str text) {
    switch (text.data[0]) {
    case '\\': return 2;
    case '[': return bracket_size(text);
    case '{': return MIN(str_find_char(text, '}'), text.size) + 1;
    default: return 1;
    }
}

static bool translate(Buffer *out, Str text, RegexMeasure *measure, Error *error) {
    while (text.size) {
        Str piece = str_take(text, piece_size(text));
        text = str_skip(text, piece.size);
        if (str_is(piece, ")") && measure->depth == 0) piece = STR("\\)");
        /* regcomp would take `{1\,999}` for a repetition. */
        if (piece.data[0] == '{' && str_contains(piece, "\\"))
            return FAIL(error, STRATA_BAD_INPUT, "bad regular expression: a count has a backslash");
        uint64_t least, most;
        if (read_repetition(piece, &least, &most)) measure_repetition(measure, least, most);
        else measure_element(measure, piece);
        if (!check_measure(measure, error)) return false;
        if (piece.data[0] != '\\') buffer_str(out, piece);
        else if (!translate_escape(out, piece, error)) return false;
    }
    return true;
}

static bool compile(regex_t *expression, Buffer *text, Error *error) {
    if (text->failed) return FAIL_NO_MEMORY(error);
    int code = regcomp(expression, buffer_text(text), REG_EXTENDED | REG_NOSUB);
    if (code == 0) return true;
    if (code == REG_ESPACE) return FAIL_NO_MEMORY(error);
    char cause[128];
    regerror(code, expression, cause, sizeof cause);
    return FAIL(error, STRATA_BAD_INPUT, "bad regular expression: %s", cause);
}

bool expression_compile(regex_t *expression, Str text, uint64_t *added, Error *error) {
    Buffer squeezed = {0}, posix = {0};
    RegexMeasure measure = {0};
    append_squeezed(&squeezed, text);
    /* This has regexec read a line once, rather than once from each of its bytes. */
    buffer_puts(&posix, "^.*(");
    bool compiled = translate(&posix, buffer_view(&squeezed), &measure, error);
    buffer_char(&posix, ')');
    posix.failed |= squeezed.failed;
    *added += measure.added;
    if (compiled && *added > MAX_ADDED_IN_FILE)
        compiled =
            FAIL(error, STRATA_OVER_LIMIT, "the file's repetitions add up to more than %d elements",
                 MAX_ADDED_IN_FILE);
    compiled = compiled && compile(expression, &posix, error);
    buffer_deinit(&squeezed);
    buffer_deinit(&posix);
    return compiled;
}
