/* Reads a rules file.
 *
 *     line     = [ subject ":" rule ] [ comment ]
 *     subject  = [ file ":" ] name | file ":" number
 *     rule     = word | word comparison number | word expression */
#include "reports/check/rules.h"

#include "base/arena_text.h"
#include "base/text/encoding.h"
#include "base/text/path.h"
#include "base/text/patterns.h"

#define MAX_LINE_SIZE (4 * KIB)
#define MAX_NUMBER 1000000000

/* A colon after one of these belongs to FILE:NAME. */
#define SOURCE_EXTENSIONS ".{c,cc,cp,cpp,cxx,c++,C,h,hh,hpp,hxx,h++,H,inc,inl,ipp,tcc,rs,cs,s,S}"

typedef enum { TAKES_NOTHING, TAKES_NUMBER, TAKES_EXPRESSION } Argument;

static const struct {
    const char *word;
    Argument argument;
    const char *comparison;
} forms[] = {
    [RULE_VECTORIZED] = {"vectorized", TAKES_NOTHING, NULL},
    [RULE_VECTOR_WIDTH] = {"vector-width", TAKES_NUMBER, ">="},
    [RULE_NO_CALLS] = {"no-calls", TAKES_NOTHING, NULL},
    [RULE_INLINED] = {"inlined", TAKES_NOTHING, NULL},
    [RULE_INSTRUCTIONS] = {"instructions", TAKES_NUMBER, "<="},
    [RULE_CONTAINS] = {"contains", TAKES_EXPRESSION, NULL},
    [RULE_LACKS] = {"lacks", TAKES_EXPRESSION, NULL},
    [RULE_LOOPS_VECTORIZED] = {"loops-vectorized", TAKES_NOTHING, NULL},
    [RULE_BYTES] = {"bytes", TAKES_NUMBER, "<="},
    [RULE_STACK_LOADS] = {"stack-loads", TAKES_NUMBER, "<="},
    [RULE_STACK_STORES] = {"stack-stores", TAKES_NUMBER, "<="},
    [RULE_STACK_FRAME] = {"stack-frame", TAKES_NUMBER, "<="},
};

/* The first colon that is neither half of `::` nor in a tag such as [abi:cxx11]. A comment ends the
 * search. */
static size_t find_colon(Str text) {
    for (size_t i = 0; i < text.size; i++) {
        Str rest = str_skip(text, i);
        if (rest.data[0] == '#' && (i == 0 || is_space(text.data[i - 1]))) break;
        if (str_starts_with(rest, "::")) i++;
        else if (rest.data[0] == ':' && !str_ends_with(str_take(text, i), "[abi")) return i;
    }
    return STR_NONE;
}

static Str leading_word(Str text) {
    size_t size = 0;
    while (size < text.size && !is_space(text.data[size]) && !strchr("<=>#", text.data[size]))
        size++;
    return str_take(text, size);
}

/* Its index in `forms`, or STR_NONE. */
static size_t find_form(Str word) {
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        if (str_is(word, forms[i].word)) return i;
    return STR_NONE;
}

/* The rules after `lacks` are younger than the format. Their words could already be part of a path,
 * so they are a rule only where no other colon follows. */
static bool starts_with_rule(Str text) {
    size_t form = find_form(leading_word(text));
    return form <= RULE_LACKS || (form != STR_NONE && find_colon(text) == STR_NONE);
}

/* Where the file of FILE:NAME ends, or STR_NONE. A path may have colons, so this is the last colon
 * that follows a source file, of those before the one that a rule follows. */
static size_t find_file_colon(Str line) {
    size_t file_colon = STR_NONE, name_start = 0;
    for (size_t at = 0, step; (step = find_colon(str_skip(line, at))) != STR_NONE; at++) {
        at += step;
        Str before = str_trim(str_take(line, at));
        bool is_file = pattern_matches(SOURCE_EXTENSIONS, path_extension(before));
        bool has_rule = starts_with_rule(str_trim_left(str_skip(line, at + 1)));
        /* In `a.c:inlined: no-calls` a function has a rule's name, and in `a.c:b.c: inlined` a
         * file's. */
        bool ends_name = file_colon != STR_NONE && at - step == name_start;
        if (has_rule &&
            (!is_file || (ends_name && !str_contains(str_skip(before, name_start), "/"))))
            break;
        if (!is_file) continue;
        file_colon = at;
        name_start = at + 1;
    }
    return file_colon;
}

static bool is_number(Str text) {
    size_t digits = 0;
    while (digits < text.size && is_digit(text.data[digits])) digits++;
    return digits && digits == text.size;
}

/* The first colon, if a line's number follows it. The file may then be of any language, since no
 * rule starts with a digit. */
static size_t find_line_colon(Str line) {
    size_t colon = find_colon(line);
    if (colon == STR_NONE || colon == 0) return STR_NONE;
    Str rest = str_skip(line, colon + 1);
    size_t next = find_colon(rest);
    return next != STR_NONE && is_number(str_trim(str_take(rest, next))) ? colon : STR_NONE;
}

static bool read_loop_line(Rule *rule, Str text, Error *error) {
    uint64_t number;
    if (!str_to_decimal(text, &number) || number == 0 || number > MAX_NUMBER)
        return FAIL(error, STRATA_BAD_INPUT, "lines are numbered from 1 to %d", MAX_NUMBER);
    rule->loop_line = (uint32_t)number;
    return true;
}

/* Takes the function or the loop, and the colon after it. */
static bool read_subject(Rule *rule, Str *line, Arena *arena, Error *error) {
    Str whole = *line;
    size_t colon = find_file_colon(*line);
    if (colon == STR_NONE) colon = find_line_colon(*line);
    if (colon != STR_NONE) {
        rule->file = arena_str(arena, str_trim(str_take(*line, colon)));
        *line = str_skip(*line, colon + 1);
    }
    colon = find_colon(*line);
    Str name = str_trim(str_take(*line, colon));
    if (colon == STR_NONE)
        return FAIL(error, STRATA_BAD_INPUT, "expected %sFUNCTION: RULE",
                    rule->file.size ? "FILE:" : "");
    if (name.size == 0) return FAIL(error, STRATA_BAD_INPUT, "no function before the colon");
    rule->pattern = arena_text(arena, str_between(whole.data, name.data + name.size));
    Buffer compiled = {0};
    name_pattern_compile(&compiled, name);
    rule->name = arena_take_str(arena, &compiled);
    *line = str_trim(str_skip(*line, colon + 1));
    return !rule->file.size || !is_number(name) || read_loop_line(rule, name, error);
}

static bool read_word(Rule *rule, Str *rest, Error *error) {
    Str word = leading_word(*rest);
    *rest = str_skip(*rest, word.size);
    size_t form = find_form(word);
    if (form != STR_NONE) {
        rule->kind = (RuleKind)form;
        return true;
    }
    if (word.size == 0) return FAIL(error, STRATA_BAD_INPUT, "no rule after the colon");
    return FAIL(
        error, STRATA_BAD_INPUT,
        "unknown rule '%.*s'; the rules are vectorized, loops-vectorized, vector-width >= N, "
        "no-calls, inlined, instructions <= N, bytes <= N, stack-loads <= N, "
        "stack-stores <= N, stack-frame <= N, contains REGEX and lacks REGEX",
        STR_ARG(word));
}

static bool read_number(Rule *rule, Str argument, Error *error) {
    const char *word = forms[rule->kind].word, *comparison = forms[rule->kind].comparison;
    uint64_t number;
    if (!str_consume(&argument, comparison) || !str_to_decimal(str_trim(argument), &number) ||
        number > MAX_NUMBER)
        return FAIL(error, STRATA_BAD_INPUT, "expected %s %s N, with a whole number up to %d", word,
                    comparison, MAX_NUMBER);
    rule->number = (uint32_t)number;
    return true;
}

/* ARM's immediates start with `#`, so here a comment's has a blank on each side. Before a word it
 * could be either, and a wrong guess would make `lacks` pass for ever. */
static bool drop_comment_from_expression(Str *text, Error *error) {
    for (size_t i = 1; i < text->size; i++) {
        if (text->data[i] != '#' || !is_space(text->data[i - 1])) continue;
        Str after = str_skip(*text, i + 1);
        while (str_consume(&after, "#")) continue;
        if (after.size == 0 || is_space(after.data[0])) *text = str_take(*text, i);
        else if (is_letter(after.data[0]))
            return FAIL(error, STRATA_BAD_INPUT,
                        "'%.*s' may be a comment or not: put a space after the # for a comment, or "
                        "write \\# to match one",
                        STR_ARG(str_skip(*text, i)));
    }
    return true;
}

static bool read_expression(strata_rules *rules, Rule *rule, Str argument, Error *error) {
    if (str_trim(argument).size == 0 || !is_space(argument.data[0]))
        return FAIL(error, STRATA_BAD_INPUT, "expected %s REGEX", forms[rule->kind].word);
    regex_t *expression = arena_new(&rules->arena, regex_t, 1);
    if (!expression) return FAIL_NO_MEMORY(error);
    if (!expression_compile(expression, argument, &rules->added, error)) return false;
    rule->expression = expression;
    return true;
}

static bool read_rule(strata_rules *rules, Rule *rule, Str line, Error *error) {
    Arena *arena = &rules->arena;
    if (!read_subject(rule, &line, arena, error)) return false;
    Str rest = line;
    if (!read_word(rule, &rest, error)) return false;
    if (rule->loop_line && rule->kind == RULE_STACK_FRAME)
        return FAIL(error, STRATA_BAD_INPUT, "stack-frame is a rule for a function, not a loop");
    /* This has always been a rule that matches no function. */
    if (rule->kind == RULE_INLINED) rule->loop_line = 0;
    Argument takes = forms[rule->kind].argument;
    if (takes != TAKES_EXPRESSION) rest = str_take(rest, str_find_char(rest, '#'));
    else if (!drop_comment_from_expression(&rest, error)) return false;

    Buffer text = {0};
    append_squeezed(&text, str_between(line.data, rest.data + rest.size));
    rule->text = arena_take_text(arena, &text);

    if (takes == TAKES_EXPRESSION) return read_expression(rules, rule, rest, error);
    if (takes == TAKES_NUMBER) return read_number(rule, str_trim(rest), error);
    return str_trim(rest).size == 0 ||
           FAIL(error, STRATA_BAD_INPUT, "unexpected '%.*s' after %s; a line has one rule",
                STR_ARG(str_trim(rest)), forms[rule->kind].word);
}

static bool read_line(strata_rules *rules, Str line, uint32_t number, Error *error) {
    if (str_find_char(line, '\0') != STR_NONE)
        return FAIL(error, STRATA_BAD_INPUT, "has a NUL byte, so is not text");
    if (line.size == 0 || line.data[0] == '#') return true;
    if (line.size > MAX_LINE_SIZE)
        return FAIL(error, STRATA_OVER_LIMIT, "the rule is longer than %zu bytes", MAX_LINE_SIZE);
    if (!array_push(&rules->rules, (Rule){.line = number})) return FAIL_NO_MEMORY(error);
    return read_rule(rules, array_last(&rules->rules), line, error) &&
           (!rules->arena.failed || FAIL_NO_MEMORY(error));
}

/* Takes a line and its LF, CRLF or CR. Word processors' no-break spaces become spaces, and files
 * that were joined may have a byte-order mark on any line. */
static Str take_line(Str *text, Buffer *line) {
    line->size = 0;
    *text = str_skip_bom(*text);
    while (text->size && !str_consume(text, "\r\n") && !str_consume(text, "\r") &&
           !str_consume(text, "\n")) {
        bool is_no_break = str_consume(text, "\xc2\xa0");
        buffer_bytes(line, is_no_break ? " " : text->data, 1);
        *text = str_skip(*text, !is_no_break);
    }
    return str_trim(buffer_view(line));
}

static bool read_text(strata_rules *rules, const char *name, Str text, Error *error) {
    if (text.size > STRATA_MAX_RULES_SIZE)
        return FAIL(error, STRATA_OVER_LIMIT, "%s: is larger than %d bytes", name,
                    STRATA_MAX_RULES_SIZE);
    Buffer scratch = {0};
    bool is_read = text_check_encoding(text, name, error);
    for (uint32_t number = 1; is_read && text.size; number++) {
        Str line = take_line(&text, &scratch);
        is_read = scratch.failed ? FAIL_NO_MEMORY(error) : read_line(rules, line, number, error);
        if (!is_read) error_prefix(error, "%s:%u", name, number);
    }
    buffer_deinit(&scratch);
    return is_read;
}

strata_rules *strata_rules_create(const char *name, const char *text, size_t size,
                                  strata_error *error) {
    strata_rules *rules = calloc(1, sizeof *rules);
    if (rules ? read_text(rules, name, (Str){text, size}, error) : FAIL_NO_MEMORY(error))
        return rules;
    strata_rules_destroy(rules);
    return NULL;
}

void strata_rules_destroy(strata_rules *rules) {
    if (!rules) return;
    for (size_t i = 0; i < rules->rules.count; i++)
        if (rules->rules.items[i].expression) regfree(rules->rules.items[i].expression);
    array_deinit(&rules->rules);
    arena_deinit(&rules->arena);
    free(rules);
}
