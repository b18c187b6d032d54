/* From a program to text. One that was read is printed from its own text, indented afresh. */
#pragma once

#include "ir/model/program.h"

/* Text on its way to a strata_writer; with no `write`, it all stays in `text`. */
typedef struct {
    Buffer text;
    strata_writer *write;
    void *context;
    Error *error;
    bool stopped;
} IrSink;

/* Hands the text on if there is enough of it. */
void ir_sink_drain(IrSink *sink);
/* Hands on the rest, frees the buffer, and says whether all went well. */
bool ir_sink_finish(IrSink *sink);

/* Where a mark was printed: a line's index, and the offset in that line. */
typedef struct {
    uint32_t mark, line, column;
} IrPrintedMark;

/* One call of ir_print_piece, and the index of its first line. */
typedef struct {
    IrId op, region;
    uint32_t line;
    bool has_text;
} IrPrintedPiece;

typedef struct {
    ARRAY(IrPrintedPiece) pieces;
    ARRAY(IrId) lines;          /* the operation of each; 0 for a blank one */
    ARRAY(IrPrintedMark) marks; /* of values, blocks and aliases */
    bool failed;
} IrLayout;

void ir_layout_deinit(IrLayout *layout);

/* Appends a new name for the value or block that is marked, or returns false to keep the old. */
typedef bool IrRenamer(void *context, const IrMark *mark, Buffer *out);

typedef struct {
    const IrProgram *program;
    IrSink *sink;
    /* The rest may be zero. */
    const bool *kept; /* for each operation, whether to print it */
    bool hides_debug; /* leaves out debug information, and all other metadata too */
    bool hides_entry_label;
    bool prints_whole_blobs; /* of MLIR's resources, rather than their start and a hash */
    IrRenamer *rename;
    void *rename_context;
    IrLayout *layout;
    size_t line_start;
} IrPrinter;

/* Whether `hides_debug` leaves a mark out. */
static inline bool ir_mark_is_debug(const IrMark *mark) {
    return mark->kind == IR_MARK_LOCATION || mark->kind == IR_MARK_DEBUG ||
           mark->kind == IR_MARK_ATTACHMENT;
}

/* The text and the marks of what ir_print_piece prints. */
typedef struct {
    IrSpan text;
    uint32_t first_mark, end_mark; /* the latter opens the next region, if there is one */
} IrPieceExtent;

IrPieceExtent ir_piece_extent(const IrProgram *program, IrId id, IrId region);

/* An operation with all that is inside it, or the whole program for 0. */
void ir_print_op(IrPrinter *printer, IrId op, unsigned depth);
/* The operation's own lines up to its first region; or, given a region, those from that region's
 * closing brace to the next region. */
void ir_print_piece(IrPrinter *printer, IrId id, IrId region, unsigned depth);
/* Appends an operation's text up to its first region, on one line, for a message. */
void ir_append_headline(const IrProgram *program, IrId op, Buffer *out);

/* Prints `op` of a program that was read, or all of it for 0. Unless `slice` is NULL, it names a
 * value, and only what that depends on is printed. */
bool ir_print_read(const IrProgram *program, IrId op, const char *slice, bool renumber,
                   IrSink *sink);
bool ir_print_built(const IrProgram *program, IrId op, IrForm form, IrSink *sink);
