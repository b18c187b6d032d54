#include "ir/diff/op_hash.h"

#include "base/hash.h"
#include "ir/model/lexical.h"

/* A longer alias stands as its hash, or a chain of them could double in size at each step. */
#define LONGEST_ALIAS (64 * KIB)
/* What all the mentions of aliases may stand for: so much, and so many times the text's size. */
#define LEAST_EXPANSION (128 * MIB)
#define EXPANSION_RATIO 32

enum { VALUE_PLACEHOLDER = 1, LABEL_PLACEHOLDER, REGION_PLACEHOLDER, ALIAS_PLACEHOLDER };

/* Writes the space that was passed over, if it separates two words. */
static void settle_space(IrHasher *hasher, char next) {
    Buffer *out = &hasher->text;
    if (hasher->owes_space && is_word_char(next) && out->size &&
        is_word_char(out->data[out->size - 1]))
        buffer_char(out, ' ');
    hasher->owes_space = false;
}

/* Keeps strings as they are, and elsewhere only the spaces that separate words. */
static void append_squeezed(IrHasher *hasher, uint32_t at, uint32_t end) {
    const IrProgram *program = hasher->program;
    const char *text = program->text.data;
    while (at < end) {
        uint32_t start = at;
        if (is_space(text[at++])) {
            hasher->owes_space = true;
            continue;
        }
        if (text[start] == '"')
            at = start +
                 (uint32_t)MAX(ir_string_size(str_skip(program->text, start), program->form), 1);
        while (at < end && text[at] != '"' && !is_space(text[at])) at++;
        settle_space(hasher, text[start]);
        buffer_str(&hasher->text, ir_text(program, start, MIN(at, end)));
    }
}

static bool has_expanded_too_far(const IrHasher *hasher) {
    return hasher->expansion > LEAST_EXPANSION &&
           hasher->expansion - LEAST_EXPANSION > EXPANSION_RATIO * hasher->program->text.size;
}

static void append_op(IrHasher *hasher, IrId id, unsigned depth);

static void append_alias(IrHasher *hasher, IrId definition, unsigned depth) {
    Buffer *out = &hasher->text;
    if (has_expanded_too_far(hasher)) return;
    const MapValue *known = map_find(&hasher->aliases, definition);
    if (known) {
        Str text = *(const Str *)known->pointer;
        if (text.size) settle_space(hasher, text.data[0]);
        buffer_str(out, text);
        hasher->expansion += text.size;
        return;
    }
    hasher->is_too_deep |= depth == STRATA_IR_MAX_NESTING;
    if (hasher->is_too_deep) return;
    size_t start = out->size;
    append_op(hasher, definition, depth + 1);
    if (out->size - start > LONGEST_ALIAS) {
        uint64_t hash = hash_str(str_trim_left(str_skip(buffer_view(out), start)));
        out->size = start;
        buffer_char(out, ALIAS_PLACEHOLDER);
        buffer_hex(out, hash, 16);
    }
    Str *text = arena_new(&hasher->arena, Str, 1);
    MapValue *entry = text ? map_insert(&hasher->aliases, definition, NULL) : NULL;
    hasher->failed |= !entry;
    if (!entry) return;
    *text = arena_str(&hasher->arena, str_trim_left(str_skip(buffer_view(out), start)));
    entry->pointer = text;
    hasher->expansion += text->size;
}

static void append_mark(IrHasher *hasher, IrId op, const IrMark *mark, unsigned depth) {
    const IrProgram *program = hasher->program;
    Buffer *out = &hasher->text;
    Str text = ir_mark_text(program, mark);
    if (ir_mentions_value(mark)) {
        buffer_char(out, VALUE_PLACEHOLDER);
        if (ir_is_keyword_argument(program, mark)) buffer_str(out, text);
    } else if (ir_mentions_block(mark)) {
        buffer_char(out, LABEL_PLACEHOLDER);
    } else if (mark->kind == IR_MARK_REGION) {
        buffer_char(out, REGION_PLACEHOLDER);
    } else if (mark->kind == IR_MARK_METADATA || mark->kind == IR_MARK_ATTACHMENT) {
        append_squeezed(hasher, mark->offset,
                        mark->offset + (uint32_t)str_find_last_char(text, '!') + 1);
    } else if (mark->kind == IR_MARK_ALIAS && text.data[0] == '@') {
        bool is_literal = ir_op(program, mark->target)->flags & IR_LITERAL;
        if (is_literal && !hasher->ignores_aliases) append_alias(hasher, mark->target, depth);
        else buffer_str(out, text);
    } else if (mark->kind == IR_MARK_ALIAS) {
        /* One alias may use only earlier ones, which rules out a cycle. */
        bool is_defined = mark->target && (depth == 0 || mark->target < op);
        if (hasher->ignores_aliases || (!is_defined && program->form == STRATA_IR_LLVM))
            buffer_char(out, ALIAS_PLACEHOLDER);
        else if (is_defined) append_alias(hasher, mark->target, depth);
        else buffer_str(out, text);
    }
}

static void append_op(IrHasher *hasher, IrId id, unsigned depth) {
    const IrProgram *program = hasher->program;
    const IrOp *op = ir_op(program, id);
    uint32_t at = op->body;
    IR_EACH_MARK (index, program, id) {
        const IrMark *mark = ir_mark(program, index);
        if (mark->offset < at) continue;
        append_squeezed(hasher, at, mark->offset);
        if (mark->kind == IR_MARK_COMMENT) return;
        append_mark(hasher, id, mark, depth);
        at = mark->kind == IR_MARK_REGION ? ir_region(program, mark->target)->end
                                          : mark->offset + mark->size;
    }
    append_squeezed(hasher, at, op->end);
}

uint64_t ir_hash_op(IrHasher *hasher, IrId id) {
    const IrOp *op = ir_op(hasher->program, id);
    hasher->text.size = 0;
    append_op(hasher, id, 0);
    return hash_combine(hash_str(buffer_view(&hasher->text)),
                        (uint64_t)op->results.count << 8 | op->kind);
}

bool ir_hasher_deinit(IrHasher *hasher, Error *error) {
    bool failed = hasher->failed || hasher->text.failed || hasher->arena.failed;
    buffer_deinit(&hasher->text);
    map_deinit(&hasher->aliases);
    arena_deinit(&hasher->arena);
    if (hasher->is_too_deep)
        return FAIL(error, STRATA_OVER_LIMIT, "%s: aliases nest deeper than the limit of %d levels",
                    hasher->program->name, STRATA_IR_MAX_NESTING);
    if (has_expanded_too_far(hasher))
        return FAIL(
            error, STRATA_OVER_LIMIT,
            "%s: its aliases stand for more than the limit of %zu MiB and %d times its size",
            hasher->program->name, LEAST_EXPANSION / MIB, EXPANSION_RATIO);
    return !failed || FAIL_NO_MEMORY(error);
}

uint32_t ir_next_mention(const IrProgram *program, IrId id, uint32_t index) {
    const IrOp *op = ir_op(program, id);
    for (; index < op->end_mark; index = ir_next_mark(program, index)) {
        const IrMark *mark = ir_mark(program, index);
        if (mark->kind == IR_MARK_COMMENT) break;
        if (mark->offset >= op->body && mark->kind != IR_MARK_REGION &&
            mark->kind <= IR_MARK_ATTACHMENT)
            return index;
    }
    return op->end_mark;
}
