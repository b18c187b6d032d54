/* llvm-symbolizer's replies as JSON. Members are in alphabetical order, as LLVM sorts them. */
#include "base/text/escape.h"
#include "compat/llvm_reply.h"

#include <inttypes.h>

static void put_comma(Buffer *out) {
    if (out->size && !strchr("[{", out->data[out->size - 1])) buffer_char(out, ',');
}

static void put_key(const char *key, Buffer *out) {
    put_comma(out);
    buffer_char(out, '"');
    buffer_puts(out, key);
    buffer_puts(out, "\":");
}

static void open_member(const char *key, char bracket, Buffer *out) {
    put_key(key, out);
    buffer_char(out, bracket);
}

static void put_string(const char *key, Str text, Buffer *out) {
    put_key(key, out);
    escape_json(out, text);
}

static void put_number(const char *key, uint64_t number, Buffer *out) {
    put_key(key, out);
    buffer_decimal(out, number);
}

static void put_hex(const char *key, bool is_known, uint64_t number, Buffer *out) {
    put_key(key, out);
    buffer_puts(out, is_known ? "\"0x" : "\"");
    if (is_known) buffer_hex(out, number, 0);
    buffer_char(out, '"');
}

static void put_frame(const LlvmOptions *options, const ShownFrame *frame, Buffer *out) {
    put_comma(out);
    buffer_char(out, '{');
    if (frame->is_approximate) buffer_puts(out, "\"Approximate\":true");
    put_number("Column", frame->column, out);
    put_number("Discriminator", frame->discriminator, out);
    put_string("FileName", frame->file, out);
    put_string("FunctionName", frame->function, out);
    put_number("Line", frame->line, out);
    Buffer source = {0};
    reply_write_source(options, frame, &source);
    if (source.size) put_string("Source", buffer_view(&source), out);
    buffer_deinit(&source);
    put_hex("StartAddress", frame->start_address != 0, frame->start_address, out);
    put_string("StartFileName", frame->start_file, out);
    put_number("StartLine", frame->start_line, out);
    buffer_char(out, '}');
}

static void put_frames(const LlvmOptions *options, const char *key, const LlvmReply *reply,
                       Buffer *out) {
    open_member(key, '[', out);
    for (size_t i = 0; i < reply->frame_count; i++) put_frame(options, &reply->frames[i], out);
    if (reply->frame_count == 0 && !reply->symbol.size) put_frame(options, &(ShownFrame){0}, out);
    buffer_char(out, ']');
}

static void put_data(const LlvmReply *reply, Buffer *out) {
    open_member("Data", '{', out);
    put_string("Name", reply->data.name, out);
    put_hex("Size", true, reply->data.size, out);
    put_hex("Start", true, reply->data.start, out);
    buffer_char(out, '}');
}

static void put_locals(const Variables *locals, Buffer *out) {
    open_member("Frame", '[', out);
    for (size_t i = 0; i < locals->count; i++) {
        const Variable *local = &locals->items[i];
        put_comma(out);
        buffer_char(out, '{');
        put_string("DeclFile", str_of(local->file), out);
        put_number("DeclLine", local->line, out);
        if (local->has_frame_offset)
            buffer_printf(out, ",\"FrameOffset\":%" PRId64, local->frame_offset);
        put_string("FunctionName", str_of(local->function), out);
        put_string("Name", str_of(local->name), out);
        put_hex("Size", local->has_size, local->size, out);
        put_hex("TagOffset", local->has_tag_offset, local->tag_offset, out);
        buffer_char(out, '}');
    }
    buffer_char(out, ']');
}

void reply_write_json(const LlvmOptions *options, const LlvmReply *reply, Buffer *out) {
    bool has_frames = !reply->failure.size && reply->kind == REQUEST_CODE;
    buffer_char(out, '{');
    if (reply->has_address) put_hex("Address", true, reply->address, out);
    if (reply->failure.size) {
        open_member("Error", '{', out);
        put_string("Message", reply->failure, out);
        buffer_char(out, '}');
    } else if (reply->kind == REQUEST_DATA) {
        put_data(reply, out);
    } else if (reply->kind == REQUEST_FRAME) {
        put_locals(&reply->locals, out);
    }
    if (has_frames && reply->symbol.size) put_frames(options, "Loc", reply, out);
    put_string("ModuleName", reply->module, out);
    if (reply->symbol.size) put_string("SymName", reply->symbol, out);
    else if (has_frames) put_frames(options, "Symbol", reply, out);
    buffer_char(out, '}');
}

static void break_line(size_t depth, Buffer *out) {
    buffer_char(out, '\n');
    buffer_repeat(out, ' ', 2 * depth);
}

void json_indent(Str compact, Buffer *out) {
    size_t depth = 0;
    bool in_string = false;
    for (size_t i = 0; i < compact.size; i++) {
        char c = compact.data[i];
        if (!in_string && str_starts_with(str_skip(compact, i), "[]")) {
            buffer_bytes(out, &compact.data[i++], 2);
            continue;
        }
        if (!in_string && (c == ']' || c == '}')) break_line(--depth, out);
        buffer_char(out, c);
        if (c == '"') in_string = !in_string;
        else if (c == '\\' && i + 1 < compact.size) buffer_char(out, compact.data[++i]);
        else if (in_string) continue;
        else if (c == '[' || c == '{') break_line(++depth, out);
        else if (c == ',') break_line(depth, out);
        else if (c == ':') buffer_char(out, ' ');
    }
}
