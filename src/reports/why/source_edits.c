/* Finds the places in a loop's source where a pragma or a `restrict` would go. A wrong place does
 * no harm: the copy then fails to compile, or the loop stays as it was. */
#include "base/text/path.h"
#include "listing/compiler.h"
#include "names/brackets.h"
#include "reports/why/why.h"

/* How far above a loop its function's parameters may be. */
#define MAX_LINES_TO_PARAMETERS 400

/* Where a whole word is in a line from `start` on, outside a `//` comment; or STR_NONE. */
static size_t find_word(Str line, size_t start, const char *word) {
    line = str_take(line, str_find(line, STR("//")));
    for (size_t at = start, found; (found = str_find(str_skip(line, at), str_of(word))) != STR_NONE;
         at++) {
        at += found;
        size_t end = at + strlen(word);
        if ((at == 0 || !is_in_identifier(line.data[at - 1])) &&
            (end == line.size || !is_in_identifier(line.data[end])))
            return at;
    }
    return STR_NONE;
}

/* The column of the loop's keyword, or of the macro that makes the loop; 0 if it is not known. */
static uint32_t find_statement(Str line, uint32_t column) {
    if (column && column <= line.size && is_in_identifier(line.data[column - 1]) &&
        (column == 1 || !is_in_identifier(line.data[column - 2])))
        return column;
    size_t at = MIN(find_word(line, 0, "for"), find_word(line, 0, "do"));
    at = MIN(at, find_word(line, 0, "while"));
    return at == STR_NONE ? 0 : (uint32_t)at + 1;
}

/* Whether the last word is `restrict` in some spelling. */
static bool is_restricted(Str before) {
    before = str_trim_right(before);
    size_t start = before.size;
    while (start && is_in_identifier(before.data[start - 1])) start--;
    return str_find_ignoring_case(str_skip(before, start), STR("restrict")) != STR_NONE;
}

/* Whether a name is that of a parameter, as in `const float *name,`. */
static bool declares_parameter(Str before, Str after) {
    before = str_trim_right(before);
    if (str_ends_with(before, "const")) before = str_trim_right(str_take(before, before.size - 5));
    if (!str_ends_with(before, "*") && !str_ends_with(before, "&")) return false;
    Str type = str_trim_right(str_take(before, before.size - 1));
    if (!type.size || str_ends_with(type, "return") || str_ends_with(type, "else")) return false;
    char last = type.data[type.size - 1];
    after = str_trim_left(after);
    bool ends_statement = str_contains(after, ";") && !str_contains(after, "{");
    return (is_in_identifier(last) || last == '*' || last == '>') && !ends_statement &&
           (str_starts_with(after, ",") || str_starts_with(after, ")"));
}

/* Looks upwards from the loop, as far as the brace that ends the function before. */
static bool find_parameter(SourceFiles *sources, const strata_insertion *loop, const char *name,
                           strata_insertion *place) {
    Str line;
    for (uint32_t number = loop->line;
         loop->line - number < MAX_LINES_TO_PARAMETERS &&
         source_line(sources, loop->file, number, &line) && !str_starts_with(line, "}");
         number--) {
        for (size_t at = 0; (at = find_word(line, at, name)) != STR_NONE; at++) {
            Str before = str_take(line, at);
            if (is_restricted(before)) return false;
            *place = (strata_insertion){loop->file, number, (uint32_t)at + 1, "__restrict"};
            if (declares_parameter(before, str_skip(line, at + strlen(name)))) return true;
        }
    }
    return false;
}

/* A member function's qualifiers apply to `this`. They go before the brace of its body. clang wants
 * a separate declaration to have them too, and that is not edited. */
static bool find_this(SourceFiles *sources, const strata_insertion *loop, bool is_clang,
                      strata_insertion *place) {
    Str line;
    for (uint32_t number = loop->line;
         loop->line - number < MAX_LINES_TO_PARAMETERS &&
         source_line(sources, loop->file, number, &line) && !str_starts_with(line, "}");
         number--) {
        if (number == loop->line) line = str_take(line, loop->column ? loop->column - 1 : 0);
        Str head = str_trim_right(str_take(line, str_find_char(line, '{')));
        Str rest = str_trim_left(line), first = str_trim(str_cut(&rest, '('));
        if ((!str_ends_with(head, ")") && !str_ends_with(head, ") const")) ||
            !str_contains(first, " ") || str_contains(first, "=") || str_contains(first, "else") ||
            !is_in_identifier(first.data[0]))
            continue;
        *place = (strata_insertion){loop->file, number, (uint32_t)head.size + 1, "__restrict"};
        return !is_clang || !str_contains(str_skip(first, str_find_last_char(first, ' ')), "::");
    }
    return false;
}

void find_source_edits(ExplainedLoop *loop, SourceFiles *sources) {
    const strata_why_loop *public = &loop->public;
    RemedyChoice *choice = &loop->choice;
    Str line;
    if (!public->file || path_is_system_source(str_of(public->file)) ||
        !source_line(sources, public->file, public->line, &line))
        return;
    choice->pragma =
        (strata_insertion){public->file, public->line, find_statement(line, public->column), NULL};
    bool is_clang = loop->listing->compiler->kind == COMPILER_CLANG;
    for (const char *const *name = loop->traits.pointers;
         name && *name && choice->restrict_count < MAX_RESTRICTED; name++) {
        strata_insertion *place = &choice->restricts[choice->restrict_count];
        if (strcmp(*name, "this") == 0 ? find_this(sources, &choice->pragma, is_clang, place)
                                       : find_parameter(sources, &choice->pragma, *name, place))
            choice->restricted[choice->restrict_count++] = *name;
    }
}
