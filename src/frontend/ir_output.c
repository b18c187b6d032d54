#include "frontend/ir_output.h"

#include "base/text/escape.h"
#include "base/text/json.h"
#include "frontend/style.h"

#define STYLE_REMOVED "\033[31m"
#define STYLE_ADDED "\033[32m"
#define STYLE_HUNK "\033[36m"

static Str text_of(const strata_ir_diff_line *line) {
    return (Str){line->text.data, line->text.size};
}

void ir_output_line(Buffer *out, char sign, Str text, bool color) {
    color &= sign != ' ';
    output_style(out, color, sign == '-' ? STYLE_REMOVED : sign == '+' ? STYLE_ADDED : STYLE_HUNK);
    if (sign != '@') buffer_char(out, sign);
    escape_terminal_lines(out, text);
    output_style(out, color, STYLE_END);
    buffer_char(out, '\n');
}

void ir_output_hunks(Buffer *out, const strata_ir_diff *diff, bool color) {
    const strata_ir_diff_line *line;
    for (size_t i = 0; (line = strata_ir_diff_line_at(diff, i)); i++)
        ir_output_line(out, line->sign, text_of(line), color);
}

void ir_output_counts(Buffer *out, strata_ir_counts counts) {
    buffer_printf(out, "%u added, %u removed, %u changed", counts.added, counts.removed,
                  counts.changed);
}

void ir_output_json_counts(Buffer *out, strata_ir_counts counts) {
    json_put_number(out, "added", counts.added);
    json_put_number(out, "removed", counts.removed);
    json_put_number(out, "changed", counts.changed);
}

static void put_json_line(Buffer *out, const strata_ir_diff_line *line) {
    json_open(out, NULL, '{');
    json_put_str(out, "sign", (Str){&line->sign, 1});
    json_put_bool(out, "changed", line->changed);
    json_put_count(out, "before", line->before_line);
    json_put_count(out, "after", line->after_line);
    json_put_str(out, "text", text_of(line));
    buffer_char(out, '}');
}

void ir_output_json_hunks(Buffer *out, const strata_ir_diff *diff) {
    json_open(out, "hunks", '[');
    size_t next = 0;
    for (const strata_ir_diff_line *line = strata_ir_diff_line_at(diff, next++); line;) {
        json_open(out, NULL, '{');
        json_put_str(out, "heading", text_of(line));
        json_open(out, "lines", '[');
        while ((line = strata_ir_diff_line_at(diff, next++)) && line->sign != '@')
            put_json_line(out, line);
        buffer_puts(out, "]}");
    }
    buffer_char(out, ']');
}

bool ir_diff_has_changes(const strata_ir_diff *diff) {
    strata_ir_counts counts = strata_ir_diff_counts(diff);
    return counts.added || counts.removed || counts.changed;
}

void ir_output_diff(Buffer *out, const strata_ir_diff *diff, const char *before_name,
                    const char *after_name, bool color) {
    if (!ir_diff_has_changes(diff)) return;
    buffer_puts(out, "--- ");
    escape_terminal(out, str_of(before_name));
    buffer_puts(out, "\n+++ ");
    escape_terminal(out, str_of(after_name));
    buffer_char(out, '\n');
    ir_output_hunks(out, diff, color);
    ir_output_counts(out, strata_ir_diff_counts(diff));
    buffer_char(out, '\n');
}

void ir_output_diff_json(Buffer *out, const strata_ir_diff *diff) {
    buffer_char(out, '{');
    json_put_bool(out, "equal", !ir_diff_has_changes(diff));
    ir_output_json_counts(out, strata_ir_diff_counts(diff));
    ir_output_json_hunks(out, diff);
    buffer_puts(out, "}\n");
}
