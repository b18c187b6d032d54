/* llvm-symbolizer's replies, and its ways of printing them. */
#pragma once

#include "compat/llvm_request.h"
#include "symbolize/details.h"

/* A frame, with its names and paths in the form that the options ask for. Unknown text is empty. */
typedef struct {
    Str function, file, start_file;
    const char *source; /* the file's full path */
    uint32_t line, column, discriminator, start_line;
    uint64_t start_address;
    bool is_approximate; /* the line is that of an earlier instruction */
} ShownFrame;

typedef struct {
    RequestKind kind;
    Str module;
    Str symbol; /* if the request gave one, in place of an address */
    bool has_address;
    uint64_t address;
    Str failure; /* why the module can't be read */

    const ShownFrame *frames; /* for a symbol, one for each place that has the name; perhaps none */
    size_t frame_count;
    struct {
        Str name, file;
        uint32_t line;
        uint64_t start, size;
    } data;
    Variables locals;
} LlvmReply;

/* LLVM's style, or GNU's. */
void reply_write_text(const LlvmOptions *options, const LlvmReply *reply, Buffer *out);
/* One object, compact, with no newline. */
void reply_write_json(const LlvmOptions *options, const LlvmReply *reply, Buffer *out);

/* The lines of --print-source-context-lines. */
void reply_write_source(const LlvmOptions *options, const ShownFrame *frame, Buffer *out);
/* Lays compact JSON out with a line for each member, for --pretty-print. */
void json_indent(Str compact, Buffer *out);
