#include "frontend/frames.h"

#include "base/text/escape.h"
#include "base/text/json.h"
#include "frontend/style.h"

#define STYLE_FUNCTION "\033[1;33m"
#define STYLE_PLACE "\033[32m"

static void put_place(const strata_frame *frame, Buffer *out) {
    escape_terminal(out, str_of(frame->file));
    if (frame->line == 0) return;
    buffer_char(out, ':');
    buffer_decimal(out, frame->line);
    if (frame->column == 0) return;
    buffer_char(out, ':');
    buffer_decimal(out, frame->column);
}

void frame_write_text(const strata_frame *frame, bool color, Buffer *out) {
    output_style(out, color, STYLE_FUNCTION);
    escape_terminal(out, str_of(frame->function));
    output_style(out, color, STYLE_END);
    if (frame->line == 0 && frame->function_address && frame->address > frame->function_address) {
        buffer_puts(out, "+0x");
        buffer_hex(out, frame->address - frame->function_address, 0);
    }
    if (strcmp(frame->file, STRATA_UNKNOWN) != 0) {
        buffer_puts(out, " at ");
        output_style(out, color, STYLE_PLACE);
        put_place(frame, out);
        output_style(out, color, STYLE_END);
    }
    if (frame->discriminator) {
        buffer_puts(out, " (discriminator ");
        buffer_decimal(out, frame->discriminator);
        buffer_char(out, ')');
    }
}

static const char *known_or_null(const char *text) {
    return strcmp(text, STRATA_UNKNOWN) == 0 ? NULL : text;
}

void frames_write_json(const strata_frame *frames, size_t depth, Buffer *out) {
    json_put_address(out, "address", frames->address);
    json_put_text_or_null(out, "library", known_or_null(frames->library));
    json_open(out, "frames", '[');
    for (const strata_frame *frame = frames; frame < frames + depth; frame++) {
        json_open(out, NULL, '{');
        json_put_text(out, "function", frame->function);
        json_put_text_or_null(out, "linkage_name", known_or_null(frame->linkage_name));
        json_put_text_or_null(out, "file", known_or_null(frame->file));
        json_put_number(out, "line", frame->line);
        json_put_number(out, "column", frame->column);
        json_put_number(out, "discriminator", frame->discriminator);
        json_put_bool(out, "inlined", frame->inlined);
        buffer_char(out, '}');
    }
    buffer_char(out, ']');
}
