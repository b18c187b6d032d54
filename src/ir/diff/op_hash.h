/* An operation's shape is a hash of its own text, less all that a diff ignores. Values and labels
 * leave only a placeholder, so two operations are the same if their shapes are equal and what they
 * mention corresponds. */
#pragma once

#include "base/buffer.h"
#include "ir/model/program.h"

/* Start from a zeroed one that has its first two members. */
typedef struct {
    const IrProgram *program;
    bool ignores_aliases; /* rather than match them for their definitions */
    Buffer text;
    bool owes_space;
    Map aliases;      /* a definition, to its text in the arena */
    size_t expansion; /* how much text has been copied for them */
    Arena arena;
    bool failed, is_too_deep;
} IrHasher;

uint64_t ir_hash_op(IrHasher *hasher, IrId id);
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
