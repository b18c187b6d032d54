#include "compat/llvm_markup_text.h"

#include <stdarg.h>

enum { GREEN = '2', BLUE = '4', CYAN = '6' };

/* The first element of `line`, or an empty slice at its end. */
static Str find_element(Str line) {
    for (size_t start; (start = str_find(line, STR("{{{"))) != STR_NONE;) {
        line = str_skip(line, start);
        size_t end = str_find(line, STR("}}}"));
        if (end == STR_NONE) break;
        if (end > 3 && line.data[3] != ':') return str_take(line, end + 3);
        line = str_skip(line, end + 3);
    }
    return (Str){line.data + line.size, 0};
}

bool markup_next_node(Str *line, MarkupNode *node) {
    if (line->size == 0) return false;
    Str element = find_element(*line);
    bool is_element = element.data == line->data;
    *node = (MarkupNode){.text = is_element ? element : str_between(line->data, element.data)};
    *line = str_skip(*line, node->text.size);
    if (!is_element) return true;
    Str content = {element.data + 3, element.size - 6};
    for (size_t i = 0; i < content.size; i++) node->field_count += content.data[i] == ':';
    node->tag = str_cut(&content, ':');
    for (size_t i = 0; i < MIN(node->field_count, MAX_MARKUP_FIELDS); i++)
        node->fields[i] = str_cut(&content, ':');
    return true;
}

static void put_code(MarkupOutput *out, const char *code) {
    if (out->has_colors) buffer_puts(&out->text, code);
}

static void put_color(MarkupOutput *out, char color, bool is_bold) {
    if (out->has_colors) buffer_printf(&out->text, "\033[0;%s3%cm", is_bold ? "1;" : "", color);
}

void markup_reset_color(MarkupOutput *out) {
    if (out->color || out->is_bold) put_code(out, "\033[0m");
    out->color = 0;
    out->is_bold = false;
}

void markup_put_plain(MarkupOutput *out, Str text) {
    while (text.size) {
        if (str_consume(&text, "\033[0m")) {
            markup_reset_color(out);
        } else if (str_consume(&text, "\033[1m")) {
            out->is_bold = true;
            put_code(out, "\033[1m");
        } else if (str_starts_with(text, "\033[3") && text.size >= 5 && text.data[3] >= '0' &&
                   text.data[3] <= '7' && text.data[4] == 'm') {
            put_color(out, out->color = text.data[3], false);
            text = str_skip(text, 5);
        } else {
            Str plain =
                str_take(text, 1 + MIN(str_find_char(str_skip(text, 1), '\033'), text.size));
            buffer_str(&out->text, plain);
            text = str_skip(text, plain.size);
        }
    }
}

void markup_begin_element(MarkupOutput *out) {
    put_color(out, out->color == BLUE ? CYAN : BLUE, out->is_bold);
}

void markup_end_element(MarkupOutput *out) {
    if (out->color) put_color(out, out->color, out->is_bold);
    else put_code(out, out->is_bold ? "\033[0m\033[1m" : "\033[0m");
}

void markup_put_value(MarkupOutput *out, const char *format, ...) {
    put_color(out, GREEN, out->is_bold);
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&out->text, format, arguments);
    va_end(arguments);
    markup_begin_element(out);
}
