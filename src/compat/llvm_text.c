/* llvm-symbolizer's replies as text, in its own style and in GNU's. */
#include "base/text/source.h"
#include "compat/llvm_reply.h"

#include <inttypes.h>

static void put_known(const LlvmOptions *options, Str text, Buffer *out) {
    put_text(options->to_terminal, text.size ? text : STR(STRATA_UNKNOWN), out);
}

static void put_number(const char *before, uint64_t number, Buffer *out) {
    buffer_puts(out, before);
    buffer_decimal(out, number);
}

void reply_write_source(const LlvmOptions *options, const ShownFrame *frame, Buffer *out) {
    if (options->context_lines == 0 || frame->line == 0) return;
    uint64_t count = MIN(options->context_lines, UINT32_MAX);
    uint64_t first = frame->line - MIN(count / 2, frame->line - 1U);
    uint64_t last = MIN(first + count - 1, UINT32_MAX);
    int width = 0; /* LLVM's is the logarithm rounded up, so 10 gets one column */
    for (uint64_t power = 1; power < last; power *= 10) width++;
    SourceFiles sources = {0};
    Str text;
    for (uint64_t number = first;
         number <= last && source_line(&sources, frame->source, (uint32_t)number, &text);
         number++) {
        buffer_printf(out, "%*" PRIu64 " %c: ", width, number, number == frame->line ? '>' : ' ');
        if (options->to_terminal) source_append_shown(out, text, 0);
        else buffer_str(out, text);
        buffer_char(out, '\n');
    }
    source_files_deinit(&sources);
}

static void put_verbose_place(const LlvmOptions *options, const ShownFrame *frame, Buffer *out) {
    buffer_puts(out, "  Filename: ");
    put_known(options, frame->file, out);
    if (frame->start_line) {
        buffer_puts(out, "\n  Function start filename: ");
        put_known(options, frame->start_file, out);
        put_number("\n  Function start line: ", frame->start_line, out);
    }
    if (frame->start_address && options->style == STYLE_LLVM)
        buffer_printf(out, "\n  Function start address: 0x%" PRIx64, frame->start_address);
    put_number("\n  Line: ", frame->line, out);
    put_number("\n  Column: ", frame->column, out);
    if (frame->discriminator) put_number("\n  Discriminator: ", frame->discriminator, out);
    if (frame->is_approximate) buffer_puts(out, "\n  Approximate: true");
    buffer_char(out, '\n');
}

static void put_place(const LlvmOptions *options, const ShownFrame *frame, Buffer *out) {
    put_known(options, frame->file, out);
    put_number(":", frame->line, out);
    if (options->style == STYLE_LLVM) put_number(":", frame->column, out);
    if (frame->is_approximate) buffer_puts(out, " (approximate)");
    if (options->style == STYLE_GNU) put_discriminator(frame->discriminator, out);
    buffer_char(out, '\n');
    reply_write_source(options, frame, out);
}

static void put_frames(const LlvmOptions *options, const LlvmReply *reply, Buffer *out) {
    static const ShownFrame unknown = {0};
    for (size_t i = 0; i < MAX(reply->frame_count, 1); i++) {
        const ShownFrame *frame = reply->frame_count ? &reply->frames[i] : &unknown;
        if (options->names != NAMES_NONE) {
            if (i && options->pretty && reply->has_address) buffer_puts(out, " (inlined by) ");
            put_known(options, frame->function, out);
            buffer_puts(out, options->pretty ? " at " : "\n");
        }
        (options->verbose ? put_verbose_place : put_place)(options, frame, out);
    }
}

static void put_data(const LlvmOptions *options, const LlvmReply *reply, Buffer *out) {
    put_known(options, reply->data.name, out);
    put_number("\n", reply->data.start, out);
    put_number(" ", reply->data.size, out);
    buffer_char(out, '\n');
    put_known(options, reply->data.file, out);
    if (reply->data.file.size) put_number(":", reply->data.line, out);
    else buffer_puts(out, ":?");
    buffer_char(out, '\n');
}

static void put_local(const LlvmOptions *options, const Variable *local, Buffer *out) {
    put_known(options, str_of(local->function), out);
    buffer_char(out, '\n');
    put_known(options, str_of(local->name), out);
    buffer_char(out, '\n');
    put_known(options, str_of(local->file), out);
    put_number(":", local->line, out);
    if (local->has_frame_offset) buffer_printf(out, "\n%" PRId64, local->frame_offset);
    else buffer_puts(out, "\n" STRATA_UNKNOWN);
    if (local->has_size) put_number(" ", local->size, out);
    else buffer_puts(out, " " STRATA_UNKNOWN);
    if (local->has_tag_offset) put_number(" ", local->tag_offset, out);
    else buffer_puts(out, " " STRATA_UNKNOWN);
    buffer_char(out, '\n');
}

void reply_write_text(const LlvmOptions *options, const LlvmReply *reply, Buffer *out) {
    if (options->addresses && reply->has_address) {
        buffer_puts(out, "0x");
        buffer_hex(out, reply->address, 0);
        buffer_puts(out, options->pretty ? ": " : "\n");
    }
    if (reply->kind == REQUEST_CODE) put_frames(options, reply, out);
    else if (reply->kind == REQUEST_DATA) put_data(options, reply, out);
    else if (reply->locals.count == 0) buffer_puts(out, STRATA_UNKNOWN "\n");
    for (size_t i = 0; i < reply->locals.count; i++)
        put_local(options, &reply->locals.items[i], out);
    if (options->style == STYLE_LLVM) buffer_char(out, '\n');
}
