#include "cli/frames.h"

#include "base/escape.h"

#define STYLE_FUNCTION "\033[1;33m"
#define STYLE_PLACE "\033[32m"

static void set_style(bool color, const char *style, Buffer *out) {
    if (color) buffer_puts(out, style);
}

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
    set_style(color, STYLE_FUNCTION, out);
    escape_terminal(out, str_of(frame->function));
    set_style(color, STYLE_END, out);
    if (frame->line == 0 && frame->function_address && frame->address > frame->function_address) {
        buffer_puts(out, "+0x");
        buffer_hex(out, frame->address - frame->function_address, 0);
    }
    if (strcmp(frame->file, STRATA_UNKNOWN) != 0) {
        buffer_puts(out, " at ");
        set_style(color, STYLE_PLACE, out);
        put_place(frame, out);
        set_style(color, STYLE_END, out);
    }
    if (frame->discriminator) {
        buffer_puts(out, " (discriminator ");
        buffer_decimal(out, frame->discriminator);
        buffer_char(out, ')');
    }
}

static void put_json_text(const char *key, const char *text, Buffer *out) {
    buffer_puts(out, key);
    escape_json_or_null(out, strcmp(text, STRATA_UNKNOWN) == 0 ? NULL : text);
}

static void put_json_number(const char *key, uint64_t number, Buffer *out) {
    buffer_puts(out, key);
    buffer_decimal(out, number);
}

void frames_write_json(const strata_frame *frames, size_t depth, Buffer *out) {
    /* A string, since JSON's numbers don't hold 64 bits everywhere. */
    buffer_puts(out, "\"address\":\"0x");
    buffer_hex(out, frames->address, 0);
    put_json_text("\",\"library\":", frames->library, out);
    buffer_puts(out, ",\"frames\":[");
    for (const strata_frame *frame = frames; frame < frames + depth; frame++) {
        buffer_puts(out, frame > frames ? ",{\"function\":" : "{\"function\":");
        escape_json(out, str_of(frame->function));
        put_json_text(",\"linkage_name\":", frame->linkage_name, out);
        put_json_text(",\"file\":", frame->file, out);
        put_json_number(",\"line\":", frame->line, out);
        put_json_number(",\"column\":", frame->column, out);
        put_json_number(",\"discriminator\":", frame->discriminator, out);
        buffer_puts(out, frame->inlined ? ",\"inlined\":true}" : ",\"inlined\":false}");
    }
    buffer_char(out, ']');
}
