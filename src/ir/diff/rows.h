/* A comparison laid out as rows, in the order in which to read them. Every form of an IR diff is
 * made from these: the hunks of a unified diff (hunks.c), and the two sides of a listing's. */
#pragma once

#include "ir/diff/comparison.h"

/* An operation's own text up to its first region, or that from the end of `region` to the next. */
typedef struct {
    IrId op, region; /* `op` is 0 on a side that the row lacks */
} IrPiece;

typedef enum { IR_ROW_SAME, IR_ROW_CHANGED, IR_ROW_REMOVED, IR_ROW_ADDED } IrDiffRowKind;

typedef struct {
    uint8_t kind;   /* an IrDiffRowKind */
    uint16_t depth; /* how many regions it lies within */
    IrPiece before, after;
} IrDiffRow;

/* What the comparison ignores, such as a comment, is in no row. */
typedef struct {
    ARRAY(IrDiffRow) rows;
    /* The rows from here on are of the aliases and metadata that made operations differ. */
    size_t first_definition;
} IrDiffRows;

/* False when memory runs out. Deinit them either way. */
bool ir_diff_rows_init(IrDiffRows *rows, const IrComparison *comparison);
void ir_diff_rows_deinit(IrDiffRows *rows);

/* The line at which a piece starts in its program's text, from 1; 0 for no piece. */
uint32_t ir_piece_line(const IrProgram *program, IrPiece piece);
/* How many lines it takes when it is printed. */
uint32_t ir_piece_line_count(const IrProgram *program, IrPiece piece);
