/* Definitions may refer to each other in cycles, as a linked list's nodes do. So they are hashed a
 * strongly connected component at a time, each after those that it refers to. The components are
 * found by Gabow's path-based search, with no recursion, since a chain may be any length. */
#include "ir/diff/content.h"

#include "base/hash.h"
#include "ir/diff/op_hash.h"
#include "ir/model/lexical.h"

typedef struct {
    IrId op;
    uint32_t next_mark;
} ContentFrame;

typedef struct {
    const IrProgram *program;
    bool ignores_blobs;
    Map *hashes;
    Map places;           /* each definition that was reached, to its index in `open` */
    ARRAY(IrId) open;     /* those whose component is not complete yet */
    ARRAY(size_t) starts; /* where, in `open`, each of those components starts */
    ARRAY(ContentFrame) path;
    bool failed;
} ContentSearch;

/* Who can see an LLVM global is no part of its content, and passes change that freely. */
static uint64_t hash_llvm_definition(IrHasher *hasher, IrId id) {
    const IrOp *op = ir_op(hasher->program, id);
    Str rest = ir_text(hasher->program, op->symbol.end, op->end);
    str_cut(&rest, '=');
    uint64_t hash = 0;
    for (Str after = rest = str_trim_left(rest); rest.size; rest = after) {
        Str word = str_cut(&after, ' ');
        if (str_starts_with(word, "thread_local")) hash = hash_str(word);
        else if (!word_matches(word,
                               "private internal available_externally linkonce linkonce_odr weak "
                               "weak_odr common dso_local hidden protected unnamed_addr "
                               "local_unnamed_addr"))
            break;
    }
    /* The block of a `blockaddress` is known by its place in its function. */
    IR_EACH_MENTION (index, hasher->program, id) {
        const IrMark *mark = ir_mark(hasher->program, index);
        if (ir_mentions_block(mark))
            hash = hash_combine(hash, ir_block(hasher->program, mark->target)->index);
    }
    return hash_combine(hash, ir_hash_op_from(hasher, id, op->end - (uint32_t)rest.size));
}

/* Inside an initializer's region, a value or block is known by how far its definition is from the
 * start of the global. */
static uint64_t hash_operands(const IrProgram *program, IrId op, IrId global) {
    uint64_t hash = hash_combine(0, ir_parent(program, op) - global);
    IR_EACH_MENTION (index, program, op) {
        const IrMark *mark = ir_mark(program, index);
        IrId definition = ir_mentions_block(mark) ? ir_block(program, mark->target)->label : global;
        const IrValue *value = ir_value(program, ir_mentions_value(mark) ? mark->target : 0);
        if (value->kind == IR_RESULT) {
            definition = value->owner;
            hash = hash_combine(hash, mark->target - ir_op(program, definition)->results.first);
        } else if (value->kind == IR_ARGUMENT) {
            hash = hash_combine(hash, hash_str(ir_mark_text(program, mark)));
        }
        hash = hash_combine(hash, definition - global);
    }
    return hash;
}

static uint64_t hash_definition(IrHasher *hasher, IrId id) {
    const IrProgram *program = hasher->program;
    if (ir_op(program, id)->flags & IR_RESOURCE) return hash_str(ir_resource_value(program, id));
    if (program->form == STRATA_IR_LLVM) return hash_llvm_definition(hasher, id);
    uint64_t hash = ir_hash_op(hasher, id);
    if (!ir_op(program, id)->first_region) return hash;
    IrRange inside = ir_ops_within(program, id);
    for (IrId op = id + 1; op < inside.first + inside.count; op++)
        if (ir_op(program, op)->kind <= IR_UNREAD)
            hash = hash_combine(hash_combine(hash, ir_hash_op(hasher, op)),
                                hash_operands(program, op, id));
    return hash;
}

/* Hashes the definitions of a complete component, which are those in `open` from `start` on.
 * References among them count by name, and each one's hash covers them all. */
static void finish_component(ContentSearch *search, size_t start) {
    const IrProgram *program = search->program;
    IrHasher hasher = {program, IR_REFERENCES_BY_CONTENT, search->ignores_blobs,
                       .finished = search->hashes};
    uint64_t sum = 0;
    for (size_t i = start; i < search->open.count; i++) {
        IrId op = search->open.items[i];
        uint64_t hash = ir_op(program, op)->flags & IR_DATA ? hash_definition(&hasher, op) : 0;
        map_find(&search->places, op)->number = hash;
        sum += hash;
    }
    search->failed |= !ir_hasher_deinit(&hasher, NULL);
    for (size_t i = start; i < search->open.count && !search->failed; i++) {
        MapValue *place = map_find(&search->places, search->open.items[i]);
        MapValue *entry = map_insert(search->hashes, search->open.items[i], NULL);
        if (entry) entry->number = hash_combine(place->number, sum) | 1;
        search->failed = !entry;
    }
    search->open.count = start;
}

static void visit(ContentSearch *search, IrId op) {
    if (map_find(search->hashes, op)) return;
    bool added;
    MapValue *place = map_insert(&search->places, op, &added);
    if (place && !added) {
        while (*array_last(&search->starts) > place->number) search->starts.count--;
        return;
    }
    if (place) place->number = search->open.count;
    search->failed |=
        !place || !array_push(&search->starts, search->open.count) ||
        !array_push(&search->open, op) ||
        !array_push(&search->path, (ContentFrame){op, ir_op(search->program, op)->first_mark});
}

static void search_from(ContentSearch *search, IrId root) {
    const IrProgram *program = search->program;
    for (visit(search, root); search->path.count && !search->failed;) {
        ContentFrame *frame = array_last(&search->path);
        if (frame->next_mark < ir_op(program, frame->op)->end_mark) {
            const IrMark *mark = ir_mark(program, frame->next_mark++);
            if (mark->kind == IR_MARK_ALIAS && mark->target &&
                !(ir_op(program, mark->target)->flags & IR_VARIABLE))
                visit(search, mark->target);
            continue;
        }
        search->path.count--;
        size_t start = *array_last(&search->starts);
        if (search->open.items[start] != frame->op) continue;
        search->starts.count--;
        finish_component(search, start);
    }
}

uint64_t ir_content_hash(const IrProgram *program, IrId definition, bool ignores_blobs) {
    IrContentHashes *known = program->content_hashes;
    pthread_mutex_lock(&known->lock);
    ContentSearch search = {program, ignores_blobs, .hashes = &known->maps[ignores_blobs]};
    search_from(&search, definition);
    const MapValue *entry = map_find(search.hashes, definition);
    uint64_t hash = entry ? entry->number : 0;
    pthread_mutex_unlock(&known->lock);
    map_deinit(&search.places);
    array_deinit(&search.open);
    array_deinit(&search.starts);
    array_deinit(&search.path);
    return hash;
}
