#include "ir/model/warn.h"

#include "base/text/escape.h"
#include "base/text/source.h"

#include <inttypes.h>

/* How much of a long line is shown on each side of the caret. */
#define EXCERPT_REACH 80

typedef struct {
    uint64_t line;
    size_t column; /* in bytes, from 0 */
    Str text;
} TextPosition;

/* Finds where an offset in the cleaned text lies in the original. That works because cleaning keeps
 * every line, and takes only from their fronts and ends. */
static TextPosition locate(const IrProgram *program, uint32_t offset) {
    Str clean_rest = program->text, original_rest = program->original;
    Str clean = {program->text.data, 0}, original = clean;
    uint64_t line = 0;
    while (clean_rest.size && clean_rest.data <= program->text.data + offset) {
        str_next_line(&clean_rest, &clean);
        if (!str_next_line(&original_rest, &original)) original = clean;
        line++;
    }
    size_t column = MIN((size_t)(program->text.data + offset - clean.data), clean.size);
    size_t prefix = original.size - MIN(original.size, clean.size);
    return (TextPosition){MAX(line, 1), MIN(prefix + column, original.size), original};
}

static bool continues_character(char c) {
    return ((uint8_t)c & 0xc0) == 0x80;
}

static void append_excerpt(Buffer *out, TextPosition place) {
    Str line = place.text;
    size_t start = place.column - MIN(place.column, EXCERPT_REACH);
    size_t end = MIN(line.size, place.column + EXCERPT_REACH);
    while (start < place.column && continues_character(line.data[start])) start++;
    while (end < line.size && continues_character(line.data[end])) end++;

    size_t margin = out->size;
    buffer_puts(out, start ? "    ..." : "    ");
    escape_terminal_lines(out, str_skip(str_take(line, place.column), start));
    size_t width = text_width(str_skip(buffer_view(out), margin));
    escape_terminal_lines(out, str_skip(str_take(line, end), place.column));
    for (size_t i = margin; i < out->size; i++)
        if (out->data[i] == '\t') out->data[i] = ' ';
    buffer_puts(out, end < line.size ? "...\n" : "\n");
    buffer_repeat(out, ' ', width);
    buffer_char(out, '^');
}

void ir_warn(IrWarnings *warnings, const IrProgram *program, uint32_t offset, const char *format,
             ...) {
    if (++warnings->count > IR_MAX_WARNINGS || !task_wants_warnings(warnings->task)) return;
    bool has_text = program->text.size != 0;
    TextPosition place = has_text ? locate(program, offset) : (TextPosition){0};
    Buffer message = {0};
    if (has_text)
        buffer_printf(&message, "%s:%" PRIu64 ":%zu: ", program->name,
                      program->first_line + place.line,
                      text_width(str_take(place.text, place.column)) + 1);
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&message, format, arguments);
    va_end(arguments);
    if (has_text) {
        buffer_char(&message, '\n');
        append_excerpt(&message, place);
    }
    task_warn(warnings->task, "%s", buffer_text(&message));
    buffer_deinit(&message);
}

void ir_warnings_finish(const IrWarnings *warnings, const char *name) {
    if (warnings->count > IR_MAX_WARNINGS)
        task_warn(warnings->task, "%s: %zu more warnings are not shown", name,
                  warnings->count - IR_MAX_WARNINGS);
}
