/* Prints a program that was read, by copying its text between marks. */
#include "ir/print/print.h"

#include "base/hash.h"
#include "ir/print/renumber.h"
#include "ir/print/slice.h"

/* Where LLVM puts the comment after a label. */
#define LLVM_COMMENT_COLUMN 50
/* A listing or a diff shows this much of a resource. */
#define SHOWN_BLOB_SIZE 100

void ir_layout_deinit(IrLayout *layout) {
    array_deinit(&layout->lines);
    array_deinit(&layout->marks);
    array_deinit(&layout->pieces);
}

static size_t indentation(const IrProgram *program, const IrOp *op, unsigned depth) {
    switch (program->form) {
    case STRATA_IR_PIR_2023: return 1 + 4 * depth;
    case STRATA_IR_PIR: return 4 * depth;
    case STRATA_IR_LLVM:
        if (op->kind == IR_COMMENT) return 0;
        if (op->kind == IR_DEBUG && program->text.data[op->start] == '#') return 4;
        break;
    default: break;
    }
    return 2 * (size_t)(depth + op->indent - (op->kind == IR_LABEL && depth));
}

/* What a later line of an operation adds to the indentation of its first. */
static size_t hanging_indentation(const IrProgram *program, Str line) {
    if (strchr(")]}{#", line.data[0])) return 0;
    bool is_clause = str_starts_with(line, "to ") || str_starts_with(line, "catch ") ||
                     str_starts_with(line, "cleanup") || str_starts_with(line, "filter ");
    return program->form == STRATA_IR_LLVM && is_clause ? 8 : 2;
}

static void start_line(IrPrinter *printer, IrId op, size_t indent) {
    printer->line_start = printer->sink->text.size;
    buffer_repeat(&printer->sink->text, ' ', indent);
    if (printer->layout && !array_push(&printer->layout->lines, op)) printer->layout->failed = true;
}

static void end_line(IrPrinter *printer) {
    Buffer *out = &printer->sink->text;
    while (out->size > printer->line_start && is_space(out->data[out->size - 1])) out->size--;
    /* Paddle prints a space after `->` even if no type follows. */
    if (ir_is_paddle(printer->program->form) && str_ends_with(buffer_view(out), " ->"))
        buffer_char(out, ' ');
    buffer_char(out, '\n');
}

/* Copies the text between two marks. `rest` is all that follows in the piece. */
static void copy_text(IrPrinter *printer, IrId op, size_t indent, Str rest, size_t size) {
    Buffer *out = &printer->sink->text;
    for (size_t end; (end = str_find_char(str_take(rest, size), '\n')) != STR_NONE;) {
        buffer_str(out, str_take(rest, end));
        end_line(printer);
        while (end < size && is_space(rest.data[end])) end++;
        rest = str_skip(rest, end);
        size -= end;
        start_line(printer, op,
                   indent + (rest.size ? hanging_indentation(printer->program, rest) : 0));
    }
    buffer_str(out, str_take(rest, size));
}

static void print_name(IrPrinter *printer, uint32_t index) {
    const IrMark *mark = ir_mark(printer->program, index);
    Buffer *out = &printer->sink->text;
    IrLayout *layout = printer->layout;
    if (layout &&
        !array_push(&layout->marks, (IrPrintedMark){index, (uint32_t)layout->lines.count - 1,
                                                    (uint32_t)(out->size - printer->line_start)}))
        layout->failed = true;
    if (!printer->rename || mark->kind == IR_MARK_ALIAS ||
        !printer->rename(printer->rename_context, mark, out))
        buffer_str(out, ir_mark_text(printer->program, mark));
}

static bool is_name(const IrMark *mark) {
    return mark->kind <= IR_MARK_LABEL || mark->kind == IR_MARK_ALIAS;
}

/* Whether a mark is printed as anything but its text. */
static bool needs_care(const IrPrinter *printer, const IrMark *mark) {
    if (is_name(mark)) return printer->rename || printer->layout;
    if (mark->kind == IR_MARK_COMMENT) return printer->program->form == STRATA_IR_LLVM;
    return printer->hides_debug && ir_mark_is_debug(mark);
}

/* Prints a resource. A long one is cut short, and followed by its size and a hash, which shows that
 * two differ even if they start alike. */
static void print_abridged_resource(IrPrinter *printer, IrId op) {
    Str value = ir_resource_value(printer->program, op);
    Buffer *out = &printer->sink->text;
    buffer_printf(out, "%.*s: ", STR_ARG(ir_symbol(printer->program, op)));
    buffer_str(out, str_take(value, SHOWN_BLOB_SIZE));
    if (value.size <= SHOWN_BLOB_SIZE) return;
    buffer_printf(out, "...\" // %zu characters, hash ", value.size - 2);
    buffer_hex(out, hash_str(value), 16);
}

IrPieceExtent ir_piece_extent(const IrProgram *program, IrId id, IrId region) {
    const IrOp *op = ir_op(program, id);
    uint32_t at = region ? ir_region(program, region)->end : op->start;
    uint32_t first = region ? ir_region(program, region)->end_mark : op->first_mark, last = first;
    while (last < op->end_mark && ir_mark(program, last)->kind != IR_MARK_REGION) last++;
    uint32_t end = last < op->end_mark ? ir_mark(program, last)->offset : op->end;
    return (IrPieceExtent){{at, MAX(at, end)}, first, last};
}

static void print_piece_text(IrPrinter *printer, IrId id, IrPieceExtent extent, unsigned depth) {
    const IrProgram *program = printer->program;
    uint32_t at = extent.text.start, end = extent.text.end;
    Buffer *out = &printer->sink->text;
    const IrOp *op = ir_op(program, id);
    size_t indent = indentation(program, op, depth);
    if (op->flags & IR_RESOURCE && op->flags & IR_DATA && !printer->prints_whole_blobs) {
        start_line(printer, id, 0);
        print_abridged_resource(printer, id);
        end_line(printer);
        return;
    }
    start_line(printer, id, indent);
    for (uint32_t index = extent.first_mark; index < extent.end_mark; index++) {
        const IrMark *mark = ir_mark(program, index);
        if (!needs_care(printer, mark) || mark->offset < at) continue;
        copy_text(printer, id, indent, ir_text(program, at, end), mark->offset - at);
        at = mark->offset + mark->size;
        size_t column = out->size - printer->line_start;
        if (is_name(mark)) print_name(printer, index);
        else if (mark->kind == IR_MARK_COMMENT)
            buffer_repeat(out, ' ', LLVM_COMMENT_COLUMN - MIN(column, LLVM_COMMENT_COLUMN - 1));
    }
    Str tail = ir_text(program, at, end);
    copy_text(printer, id, indent, tail, tail.size);
    end_line(printer);
}

void ir_print_piece(IrPrinter *printer, IrId id, IrId region, unsigned depth) {
    IrPieceExtent extent = ir_piece_extent(printer->program, id, region);
    bool has_text = extent.text.start < extent.text.end;
    IrLayout *layout = printer->layout;
    if (layout)
        layout->failed |= !array_push(
            &layout->pieces, (IrPrintedPiece){id, region, (uint32_t)layout->lines.count, has_text});
    if (has_text) print_piece_text(printer, id, extent, depth);
}

void ir_append_headline(const IrProgram *program, IrId op, Buffer *out) {
    IrSink sink = {0};
    ir_print_piece(&(IrPrinter){.program = program, .sink = &sink, .hides_debug = true}, op, 0, 0);
    Str rest = buffer_view(&sink.text);
    for (Str line; str_next_line(&rest, &line);) {
        buffer_str(out, str_trim(line));
        if (rest.size) buffer_char(out, ' ');
    }
    out->failed |= sink.text.failed;
    buffer_deinit(&sink.text);
}

static bool is_hidden(const IrPrinter *printer, IrId id) {
    const IrProgram *program = printer->program;
    const IrOp *op = ir_op(program, id);
    if (printer->kept && !printer->kept[id]) return true;
    if (op->kind == IR_LABEL)
        return printer->hides_entry_label && ir_block(program, op->block)->index == 0 &&
               !(ir_op(program, ir_parent(program, id))->flags & IR_FRAGMENT);
    if (!printer->hides_debug) return false;
    return op->kind == IR_DEBUG || (op->start < op->end && program->form == STRATA_IR_LLVM &&
                                    program->text.data[op->start] == '!');
}

static void print_region(IrPrinter *printer, IrId region, unsigned depth) {
    const IrProgram *program = printer->program;
    bool is_first = true, wants_blank = false;
    IR_EACH_BLOCK (block, program, region) {
        IR_EACH_OP (op, program, block) {
            if (printer->sink->stopped) return;
            bool hidden = is_hidden(printer, op);
            wants_blank |= ir_op(program, op)->flags & IR_AFTER_BLANK && !(hidden && printer->kept);
            if (hidden) continue;
            if (wants_blank && !is_first) {
                start_line(printer, 0, 0);
                end_line(printer);
            }
            is_first = wants_blank = false;
            ir_print_op(printer, op, depth);
            ir_sink_drain(printer->sink);
        }
    }
}

void ir_print_op(IrPrinter *printer, IrId op, unsigned depth) {
    if (!op) {
        print_region(printer, IR_ROOT, depth);
        return;
    }
    ir_print_piece(printer, op, 0, depth);
    IR_EACH_REGION (region, printer->program, op) {
        print_region(printer, region, depth + 1);
        ir_print_piece(printer, op, region, depth);
    }
}

static void print_aliases(IrPrinter *printer, const bool *needed) {
    const IrProgram *program = printer->program;
    IR_EACH_OP (op, program, IR_ROOT)
        if (needed[op] && !(ir_op(program, op)->flags & IR_DATA)) ir_print_op(printer, op, 0);
}

/* Each dialect's resources are in a group of their own. */
static void print_resources(IrPrinter *printer, const bool *needed) {
    const IrProgram *program = printer->program;
    Buffer *out = &printer->sink->text;
    IrId group = 0, open_group = 0;
    IR_EACH_OP (id, program, IR_ROOT) {
        const IrOp *op = ir_op(program, id);
        if (op->indent == 2) group = id;
        if (!needed[id] || !(op->flags & IR_RESOURCE)) continue;
        if (!open_group) buffer_puts(out, "\n{-#\n  dialect_resources: {\n");
        else buffer_puts(out, group == open_group ? ",\n" : "\n    },\n");
        if (group != open_group) ir_print_op(printer, open_group = group, 0);
        buffer_printf(out, "      %.*s: ", STR_ARG(ir_symbol(program, id)));
        buffer_str(out, ir_resource_value(program, id));
    }
    if (open_group) buffer_puts(out, "\n    }\n  }\n#-}\n");
}

/* Without the aliases and resources that it refers to, a part of an MLIR file could not be read. */
static void print_mlir_part(IrPrinter *printer, IrId op) {
    bool *needed = calloc(printer->program->ops.count, sizeof *needed);
    printer->sink->text.failed |= !needed;
    if (!needed) return;
    ir_keep_aliases(printer->program, op, printer->kept, needed);
    print_aliases(printer, needed);
    ir_print_op(printer, op, 0);
    print_resources(printer, needed);
    free(needed);
}

bool ir_print_read(const IrProgram *program, IrId op, const char *slice, bool renumber,
                   IrSink *sink) {
    IrPrinter printer = {.program = program, .sink = sink, .prints_whole_blobs = true};
    IrNumbering numbering = {0};
    bool *kept = slice ? ir_slice(program, op, str_of(slice), sink->error) : NULL;
    bool is_ready =
        (!slice || kept) && (!renumber || ir_numbering_init(&numbering, program, sink->error));
    if (is_ready) {
        printer.kept = kept;
        printer.rename = renumber ? ir_renumber : NULL;
        printer.rename_context = &numbering;
        printer.hides_entry_label = renumber && program->form == STRATA_IR_LLVM;
        if (program->form == STRATA_IR_MLIR && (op || kept)) print_mlir_part(&printer, op);
        else ir_print_op(&printer, op, 0);
    }
    ir_numbering_deinit(&numbering);
    free(kept);
    return ir_sink_finish(sink) && is_ready;
}
