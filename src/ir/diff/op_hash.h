/* The hash of an operation's own text, less all that a diff ignores. Values and labels leave only a
 * placeholder, so two operations are the same if their hashes are equal and what they mention
 * corresponds. */
#pragma once

#include "base/buffer.h"
#include "ir/model/program.h"

/* What stands in a hash for a reference to something outside functions. MLIR's aliases always stand
 * for their definitions. */
typedef enum {
    /* For a whole program, whose globals and types are compared by themselves: their names. What
     * has only a number or a made-up name stands for its content. */
    IR_REFERENCES_IN_PLACE,
    /* For one function: the content of all that it leads to. */
    IR_REFERENCES_BY_CONTENT,
    /* For a dump that leaves the definitions out: names alone. */
    IR_REFERENCES_BY_NAME,
} IrReferenceMode;

/* Start from a zeroed one that has its first three members. */
typedef struct {
    const IrProgram *program;
    IrReferenceMode mode;
    bool ignores_blobs;  /* a resource stands as its key, since the other text has none */
    const Map *finished; /* set by content.c, which hashes definitions: those that it has done */
    Buffer text;
    bool owes_space;
    Map aliases;      /* a definition, to its text in the arena */
    size_t expansion; /* how much text has been copied for them */
    Map distincts;    /* MLIR's `distinct[N]`, numbered again in the order of their first mention */
    Arena arena;
    bool failed, is_too_deep;
} IrHasher;

uint64_t ir_hash_op(IrHasher *hasher, IrId id);
/* Hashes an operation's text from the offset `start` on. */
uint64_t ir_hash_op_from(IrHasher *hasher, IrId id, uint32_t start);
/* Says whether all went well. */
bool ir_hasher_deinit(IrHasher *hasher, Error *error);

/* The operation's first mark from `index` on that mentions something; else its `end_mark`. */
uint32_t ir_next_mention(const IrProgram *program, IrId id, uint32_t index);

static inline bool ir_mentions_value(const IrMark *mark) {
    return mark->kind == IR_MARK_USE || mark->kind == IR_MARK_DEFINE;
}

static inline bool ir_mentions_block(const IrMark *mark) {
    return mark->kind == IR_MARK_SUCCESSOR || mark->kind == IR_MARK_LABEL;
}

#define IR_EACH_MENTION(index, program, op)                                             \
    for (uint32_t index = ir_next_mention(program, op, ir_op(program, op)->first_mark); \
         (index) < ir_op(program, op)->end_mark;                                        \
         (index) = ir_next_mention(program, op, (index) + 1))
