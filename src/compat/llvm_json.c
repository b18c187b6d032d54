/* llvm-symbolizer's replies as JSON. Members are in alphabetical order, as LLVM sorts them. */
#include "base/text/json.h"
#include "compat/llvm_reply.h"

/* LLVM writes a number that it does not know as an empty string. */
static void put_hex(Buffer *out, const char *key, bool is_known, uint64_t number) {
    if (is_known) json_put_address(out, key, number);
    else json_put_str(out, key, (Str){0});
}

static void put_frame(const LlvmOptions *options, const ShownFrame *frame, Buffer *out) {
    json_open(out, NULL, '{');
    json_put_flag(out, "Approximate", frame->is_approximate);
    json_put_number(out, "Column", frame->column);
    json_put_number(out, "Discriminator", frame->discriminator);
    json_put_str(out, "FileName", frame->file);
    json_put_str(out, "FunctionName", frame->function);
    json_put_number(out, "Line", frame->line);
    Buffer source = {0};
    reply_write_source(options, frame, &source);
    if (source.size) json_put_str(out, "Source", buffer_view(&source));
    buffer_deinit(&source);
    put_hex(out, "StartAddress", frame->start_address != 0, frame->start_address);
    json_put_str(out, "StartFileName", frame->start_file);
    json_put_number(out, "StartLine", frame->start_line);
    buffer_char(out, '}');
}

static void put_frames(const LlvmOptions *options, const char *key, const LlvmReply *reply,
                       Buffer *out) {
    json_open(out, key, '[');
    for (size_t i = 0; i < reply->frame_count; i++) put_frame(options, &reply->frames[i], out);
    if (reply->frame_count == 0 && !reply->symbol.size) put_frame(options, &(ShownFrame){0}, out);
    buffer_char(out, ']');
}

static void put_data(const LlvmReply *reply, Buffer *out) {
    json_open(out, "Data", '{');
    json_put_str(out, "Name", reply->data.name);
    json_put_address(out, "Size", reply->data.size);
    json_put_address(out, "Start", reply->data.start);
    buffer_char(out, '}');
}

static void put_locals(const Variables *locals, Buffer *out) {
    json_open(out, "Frame", '[');
    for (size_t i = 0; i < locals->count; i++) {
        const Variable *local = &locals->items[i];
        json_open(out, NULL, '{');
        json_put_str(out, "DeclFile", str_of(local->file));
        json_put_number(out, "DeclLine", local->line);
        if (local->has_frame_offset) json_put_signed(out, "FrameOffset", local->frame_offset);
        json_put_str(out, "FunctionName", str_of(local->function));
        json_put_str(out, "Name", str_of(local->name));
        put_hex(out, "Size", local->has_size, local->size);
        put_hex(out, "TagOffset", local->has_tag_offset, local->tag_offset);
        buffer_char(out, '}');
    }
    buffer_char(out, ']');
}

void reply_write_json(const LlvmOptions *options, const LlvmReply *reply, Buffer *out) {
    bool has_frames = !reply->failure.size && reply->kind == REQUEST_CODE;
    buffer_char(out, '{');
    if (reply->has_address) json_put_address(out, "Address", reply->address);
    if (reply->failure.size) {
        json_open(out, "Error", '{');
        json_put_str(out, "Message", reply->failure);
        buffer_char(out, '}');
    } else if (reply->kind == REQUEST_DATA) {
        put_data(reply, out);
    } else if (reply->kind == REQUEST_FRAME) {
        put_locals(&reply->locals, out);
    }
    if (has_frames && reply->symbol.size) put_frames(options, "Loc", reply, out);
    json_put_str(out, "ModuleName", reply->module);
    if (reply->symbol.size) json_put_str(out, "SymName", reply->symbol);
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
