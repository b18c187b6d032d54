#include "stacktrace/report_line.h"

#include "base/text/path.h"

/* Takes a leading "#3 " or "3: ". After a logger's prefix an address must follow, since a kernel's
 * version has "#1 SMP". */
static Str take_number(Str *rest) {
    size_t hash = str_find_char(*rest, '#');
    Str digits = hash == STR_NONE ? *rest : str_skip(*rest, hash + 1), after = digits;
    if (!str_consume_decimal(&after, &(uint64_t){0})) return (Str){0};
    digits.size -= after.size;
    if (!str_consume(&after, hash == STR_NONE ? ": " : " ")) return (Str){0};
    after = str_trim_left(after);
    if (hash && hash != STR_NONE && !str_starts_with(after, "0x") && !str_starts_with(after, "pc "))
        return (Str){0};
    *rest = after;
    return digits;
}

/* Takes "0x4005d6 in ", or all up to the end of "by 0x4005D6: ". */
static uint64_t take_address(Str *rest) {
    Str after = str_skip(*rest, str_find(*rest, STR("0x")));
    uint64_t address;
    if (!str_consume(&after, "0x") || !str_consume_hex(&after, &address) ||
        !(str_consume(&after, " in ") || str_consume(&after, ": ")))
        return 0;
    *rest = after;
    return address;
}

/* FILE:LINE, perhaps in parentheses or with a column. An address such as 10.0.0.1:80 is none. */
static bool read_place(Str word, ReportLine *report) {
    str_consume(&word, "(");
    Str file = str_cut(&word, ':'), extension = str_skip(path_extension(file), 1);
    uint64_t line;
    if (!str_consume_decimal(&word, &line) || line == 0 || line > UINT32_MAX) return false;
    if (extension.size ? !is_letter(extension.data[0]) : !path_is_absolute(file)) return false;
    report->file = file;
    report->line = (uint32_t)line;
    return true;
}

ReportLine report_line_read(Str line) {
    Str rest = str_trim(line);
    ReportLine report = {.number = take_number(&rest)};
    report.address = take_address(&rest);
    report.function = rest;
    for (Str words = rest; words.size;) {
        Str word = str_cut(&words, ' ');
        if (!read_place(word, &report)) continue;
        Str before = str_trim(str_between(rest.data, word.data));
        if (str_is(before, "at") || str_ends_with(before, " at")) before.size -= strlen("at");
        /* "a.c:12:3: runtime error: …" has the place first. */
        report.function = word.data == rest.data ? words : str_trim(before);
    }
    return report;
}
