#include "cli/ir_output.h"

#include "base/escape.h"

static Str text_of(const strata_ir_diff_line *line) {
    return (Str){line->text.data, line->text.size};
}

void ir_output_line(Buffer *out, char sign, Str text, bool color) {
    color &= sign != ' ';
    if (color) buffer_puts(out, sign == '-' ? "\033[31m" : sign == '+' ? "\033[32m" : "\033[36m");
    if (sign != '@') buffer_char(out, sign);
    escape_terminal_lines(out, text);
    buffer_puts(out, color ? "\033[m\n" : "\n");
}

void ir_output_hunks(Buffer *out, const strata_ir_diff *diff, bool color) {
    const strata_ir_diff_line *line;
    for (size_t i = 0; (line = strata_ir_diff_line_at(diff, i)); i++)
        ir_output_line(out, line->sign, text_of(line), color);
}

void ir_output_json_counts(Buffer *out, strata_ir_counts counts) {
    buffer_printf(out, "\"added\":%u,\"removed\":%u,\"changed\":%u", counts.added, counts.removed,
                  counts.changed);
}

static void append_json_line(Buffer *out, const strata_ir_diff_line *line) {
    buffer_printf(out, "{\"sign\":\"%c\",\"changed\":%s,", line->sign,
                  line->changed ? "true" : "false");
    if (line->before_line) buffer_printf(out, "\"before\":%u,", line->before_line);
    if (line->after_line) buffer_printf(out, "\"after\":%u,", line->after_line);
    buffer_puts(out, "\"text\":");
    escape_json(out, text_of(line));
    buffer_char(out, '}');
}

void ir_output_json_hunks(Buffer *out, const strata_ir_diff *diff) {
    buffer_puts(out, "\"hunks\":[");
    const strata_ir_diff_line *line;
    size_t i = 0;
    for (size_t heading = 0; (line = strata_ir_diff_line_at(diff, i)); i++) {
        if (line->sign == '@') {
            buffer_puts(out, (heading = i) ? "]},{\"heading\":" : "{\"heading\":");
            escape_json(out, text_of(line));
            buffer_puts(out, ",\"lines\":[");
        } else {
            if (i > heading + 1) buffer_char(out, ',');
            append_json_line(out, line);
        }
    }
    buffer_puts(out, i ? "]}]" : "]");
}
