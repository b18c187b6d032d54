#include "ir/diff/op_hash.h"

#include "base/hash.h"
#include "ir/diff/content.h"
#include "ir/model/lexical.h"

/* A longer alias stands as its hash, or a chain of them could double in size at each step. */
#define LONGEST_ALIAS (64 * KIB)
/* The text that all mentions of aliases expand to is limited to LEAST_EXPANSION, plus
 * EXPANSION_RATIO times the size of the program's text. */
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

static void append_op(IrHasher *hasher, IrId id, uint32_t at, unsigned depth);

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
    append_op(hasher, definition, ir_op(hasher->program, definition)->body, depth + 1);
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

static uint64_t content_of(IrHasher *hasher, IrId definition) {
    if (hasher->finished) {
        const MapValue *entry = map_find(hasher->finished, definition);
        return entry ? entry->number : 0;
    }
    uint64_t hash = ir_content_hash(hasher->program, definition, hasher->ignores_blobs);
    hasher->failed |= !hash;
    return hash;
}

/* LLVM numbers types that would have one name, as in `%struct.anon.3`, in the order of the file. */
static Str type_name_without_number(Str name) {
    Str stem = str_take(name, name.size - str_ends_with(name, "\""));
    size_t size = stem.size;
    while (size && is_digit(stem.data[size - 1])) size--;
    if (size == 1) return str_take(name, 1);
    return size && size < stem.size && stem.data[size - 1] == '.' ? str_take(name, size - 1) : stem;
}

static void append_data(IrHasher *hasher, const IrMark *mark, unsigned depth) {
    Str name = ir_mark_text(hasher->program, mark);
    unsigned flags =
        hasher->mode == IR_REFERENCES_BY_NAME ? 0 : ir_op(hasher->program, mark->target)->flags;
    if (flags & IR_RESOURCE && hasher->ignores_blobs) flags = 0;
    if (flags & IR_LITERAL) {
        append_alias(hasher, mark->target, depth);
        return;
    }
    /* A variable's content is part of the hash of a function that names it, but not of a table that
     * holds its address. */
    bool counts = flags & IR_DATA && !(flags & IR_VARIABLE && hasher->finished) &&
                  (flags & IR_RESOURCE || hasher->mode == IR_REFERENCES_BY_CONTENT);
    uint64_t content = counts ? content_of(hasher, mark->target) : 0;
    if (content && flags & (IR_RESOURCE | IR_ANONYMOUS)) name = STR("");
    if (content && mark->detail == IR_REFERS_TO_TYPE) name = type_name_without_number(name);
    if (name.size) settle_space(hasher, name.data[0]);
    buffer_str(&hasher->text, name);
    if (!content) return;
    buffer_char(&hasher->text, ALIAS_PLACEHOLDER);
    buffer_hex(&hasher->text, content, 16);
}

static void append_distinct(IrHasher *hasher, const IrMark *mark) {
    bool added;
    uint64_t chunk = ir_chunk_at(hasher->program, mark->offset);
    MapValue *entry = map_insert(&hasher->distincts, chunk << 32 | mark->target, &added);
    if (entry && added) entry->number = hasher->distincts.count;
    if (entry) buffer_decimal(&hasher->text, entry->number);
    hasher->failed |= !entry;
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
    } else if (mark->kind == IR_MARK_DISTINCT) {
        append_distinct(hasher, mark);
    } else if (mark->kind == IR_MARK_ALIAS && mark->detail != IR_REFERS_TO_ALIAS) {
        append_data(hasher, mark, depth);
    } else if (mark->kind == IR_MARK_ALIAS) {
        /* An alias may use only earlier ones, which rules out a cycle. */
        bool is_defined = mark->target && (depth == 0 || mark->target < op);
        if (program->form == STRATA_IR_LLVM &&
            (!is_defined || hasher->mode == IR_REFERENCES_BY_NAME))
            buffer_char(out, ALIAS_PLACEHOLDER);
        else if (is_defined) append_alias(hasher, mark->target, depth);
        else buffer_str(out, text);
    }
}

static void append_op(IrHasher *hasher, IrId id, uint32_t at, unsigned depth) {
    const IrProgram *program = hasher->program;
    const IrOp *op = ir_op(program, id);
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

uint64_t ir_hash_op_from(IrHasher *hasher, IrId id, uint32_t start) {
    const IrOp *op = ir_op(hasher->program, id);
    hasher->text.size = 0;
    append_op(hasher, id, start, 0);
    return hash_combine(hash_str(buffer_view(&hasher->text)),
                        (uint64_t)op->results.count << 8 | op->kind);
}

uint64_t ir_hash_op(IrHasher *hasher, IrId id) {
    const Map *given = &hasher->program->op_hashes;
    const MapValue *known = given->count && !hasher->ignores_blobs ? map_find(given, id) : NULL;
    return known ? known->number : ir_hash_op_from(hasher, id, ir_op(hasher->program, id)->body);
}

bool ir_hasher_deinit(IrHasher *hasher, Error *error) {
    bool failed = hasher->failed || hasher->text.failed || hasher->arena.failed;
    buffer_deinit(&hasher->text);
    map_deinit(&hasher->aliases);
    map_deinit(&hasher->distincts);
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
