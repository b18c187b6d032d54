/* Finds Fortran's `do` loops. They are taken as whole lines, since a statement has a line to itself
 * and compilers give almost any column for it. */
#include "analysis/loops/statements.h"

/* A loop that has not ended yet. */
typedef struct {
    uint32_t index;
    uint64_t label; /* of its last line, as in `do 10 i = 1, n`; or 0 */
} OpenDo;

typedef ARRAY(OpenDo) OpenDos;

static bool is_in_name(char c) {
    return is_letter(c) || is_digit(c) || c == '_';
}

/* Takes a keyword in any case, and the space after it. */
static bool take_keyword(Str *text, const char *keyword) {
    size_t size = strlen(keyword);
    if (str_find_ignoring_case(str_take(*text, size), str_of(keyword)) != 0) return false;
    *text = str_trim_left(str_skip(*text, size));
    return true;
}

/* Takes the name of a construct, as in `rows: do`. */
static void skip_name(Str *text) {
    size_t size = 0;
    while (size < text->size && is_in_name(text->data[size])) size++;
    Str rest = str_trim_left(str_skip(*text, size));
    if (!str_starts_with(rest, "::") && str_consume(&rest, ":")) *text = str_trim_left(rest);
}

/* Not `done = 1`, nor `do = 1`. */
static bool take_do(Str *text) {
    bool stands_alone = text->size == 2 || (text->size > 2 && is_space(text->data[2]));
    return stands_alone && take_keyword(text, "do") && !str_starts_with(*text, "=");
}

static void end_loop(LoopStatements *statements, OpenDos *open, uint32_t line) {
    statements->items[open->items[--open->count].index].last = source_place(line, UINT32_MAX);
}

static bool read_statement(LoopStatements *statements, OpenDos *open, Str text, uint32_t line) {
    uint64_t label = 0;
    str_consume_decimal(&text, &label);
    text = str_trim(text);
    skip_name(&text);
    if (label && open->count && array_last(open)->label == label) {
        while (open->count && array_last(open)->label == label) end_loop(statements, open, line);
    } else if (take_keyword(&text, "end")) {
        if (open->count && take_do(&text)) end_loop(statements, open, line);
    } else if (take_do(&text)) {
        SourcePlace start = source_place(line, 1), last = source_place(line, UINT32_MAX);
        OpenDo loop = {(uint32_t)statements->count, 0};
        str_consume_decimal(&text, &loop.label);
        LoopStatement statement = {text.size ? STATEMENT_LOOP : STATEMENT_ENDLESS,
                                   open->count ? array_last(open)->index : STRATA_NONE,
                                   start,
                                   last,
                                   start,
                                   last,
                                   .has_goto = false};
        return array_push(statements, statement) && array_push(open, loop);
    }
    return true;
}

StatementsResult fortran_loops_parse(LoopStatements *statements, Str text, bool is_fixed_form) {
    OpenDos open = {0};
    bool whole = true, is_too_deep = false;
    uint32_t number = 1;
    for (Str line; whole && str_next_line(&text, &line); number++) {
        if (is_fixed_form && line.size && (to_lower(line.data[0]) == 'c' || line.data[0] == '*'))
            continue;
        for (line = str_cut(&line, '!'); whole && line.size;) {
            whole = read_statement(statements, &open, str_trim(str_cut(&line, ';')), number);
            is_too_deep |= open.count > MAX_STATEMENT_NESTING;
        }
    }
    array_deinit(&open);
    return !whole ? STATEMENTS_NO_MEMORY : is_too_deep ? STATEMENTS_UNKNOWN : STATEMENTS_READ;
}
