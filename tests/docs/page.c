#include "docs/page.h"

#include "support/test.h"

#include <fnmatch.h>
#include <regex.h>

static int status_in_comment(const char *command) {
    const char *comment = strstr(command, " # ");
    const char *status = comment ? strstr(comment, "exits ") : NULL;
    return status ? status[strlen("exits ")] - '0' : 0;
}

static void add_step(Page *page, unsigned line, const char *command) {
    assert_true(array_push(&page->steps, (Step){line, command, status_in_comment(command), NULL}));
}

static void read_commands(Page *page, unsigned number, Str block, const char *prompt) {
    size_t first = page->steps.count;
    for (Str line; str_next_line(&block, &line); number++) {
        Step *last = page->steps.count > first ? array_last(&page->steps) : NULL;
        if (last && str_ends_with(str_of(last->command), "\\")) {
            last->command = format("%s\n%.*s", last->command, STR_ARG(line));
            last->status = status_in_comment(last->command);
        } else if (str_consume(&line, prompt)) {
            if (line.size) add_step(page, number, format("%.*s", STR_ARG(line)));
        } else if (last) {
            last->shown = format("%s%.*s\n", last->shown ? last->shown : "", STR_ARG(line));
        } else {
            fail_msg("line %u: output with no command", number);
        }
    }
}

static void read_block(Page *page, unsigned number, Str language, Str block) {
    if (str_is(language, "sh")) read_commands(page, number, block, "");
    else if (str_is(language, "console")) read_commands(page, number, block, "$ ");
    else if (str_is(language, "diff"))
        add_step(page, number, format("patch -p1 <<'END'\n%.*sEND", STR_ARG(block)));
    else if (!str_is(language, "text") && !str_is(language, "pycon"))
        fail_msg("line %u: a block must be sh, console, diff, pycon or text", number - 1);
}

static void read_mentions(Page *page, unsigned number, Str line) {
    while (line.size) {
        str_cut(&line, '`');
        Str code = str_cut(&line, '`');
        if (str_starts_with(code, "strata ") || str_starts_with(code, "make "))
            assert_true(array_push(&page->mentions,
                                   (Step){number, .command = format("%.*s", STR_ARG(code))}));
    }
}

void page_init(Page *page, const char *path) {
    *page = (Page){0};
    Str rest = read_file(path), line, previous = {0};
    for (unsigned number = 1; str_next_line(&rest, &line); number++, previous = line) {
        Str language = str_trim(line);
        if (str_consume(&language, "```")) {
            unsigned first = ++number;
            const char *start = rest.data;
            while (str_next_line(&rest, &line) && !str_is(str_trim(line), "```")) number++;
            read_block(page, first, language, str_between(start, line.data));
        } else if (previous.size == 0 && str_starts_with(line, "    ")) {
            fail_msg("line %u: an indented block would not be run; fence it", number);
        } else {
            read_mentions(page, number, line);
        }
    }
}

void page_deinit(Page *page) {
    array_deinit(&page->steps);
    array_deinit(&page->mentions);
}

/* Two recordings never have the same samples, and those move the columns too. */
static const char *without_samples_and_spaces(Str line) {
    regex_t noise;
    assert_int_equal(
        regcomp(&noise, "\\(?[0-9]+\\.[0-9]+%\\)?|[0-9]+ samples|[0-9.]+( ms|×)| +", REG_EXTENDED),
        0);
    const char *kept = "", *rest = format("%.*s", STR_ARG(line));
    for (regmatch_t match; regexec(&noise, rest, 1, &match, 0) == 0; rest += match.rm_eo)
        kept = format("%s%.*s", kept, (int)match.rm_so, rest);
    regfree(&noise);
    return format("%s%s", kept, rest);
}

static bool line_is_as_shown(Str line, Str shown) {
    const char *pattern = "";
    for (Str rest = str_of(without_samples_and_spaces(shown)); rest.size;) {
        if (str_consume(&rest, "…")) {
            pattern = format("%s*", pattern);
        } else {
            pattern = format("%s\\%c", pattern, rest.data[0]);
            rest = str_skip(rest, 1);
        }
    }
    return fnmatch(pattern, without_samples_and_spaces(line), 0) == 0;
}

static bool lines_are_as_shown(Str output, Str shown) {
    Str wanted, line;
    if (!str_next_line(&shown, &wanted)) return output.size == 0;
    if (!str_is(wanted, "⋮"))
        return str_next_line(&output, &line) && line_is_as_shown(line, wanted) &&
               lines_are_as_shown(output, shown);
    while (!lines_are_as_shown(output, shown))
        if (!str_next_line(&output, &line)) return false;
    return true;
}

bool output_is_as_shown(const char *output, const char *shown) {
    return lines_are_as_shown(str_of(output), str_of(shown));
}
