#include "ir/diff/excerpt.h"

#include "base/hash.h"
#include "ir/diff/comparison.h"
#include "ir/diff/content.h"

typedef struct {
    const IrProgram *from;
    Str text; /* that of `from` */
    IrProgram *to;
    bool hides_debug;
    Map ops, regions, blocks, implied; /* from the program's numbers to the excerpt's */
    Map node_hashes;                   /* of metadata, by its number */
} ExcerptBuilder;

/* 0 for what the excerpt lacks. */
static IrId copy_of(const Map *copies, IrId id) {
    const MapValue *entry = id ? map_find(copies, id) : NULL;
    return entry ? (IrId)entry->number : 0;
}

static IrId remember(ExcerptBuilder *builder, Map *copies, IrId id, IrId copy) {
    MapValue *entry = map_insert(copies, id, NULL);
    if (!entry) return ir_fail_no_memory(builder->to);
    entry->number = copy;
    return copy;
}

static Str text_between(const ExcerptBuilder *builder, uint32_t start, uint32_t end) {
    return str_skip(str_take(builder->text, end), start);
}

static uint32_t text_size(const ExcerptBuilder *builder) {
    return (uint32_t)builder->to->input.size;
}

/* Structure */

static IrId add_block(ExcerptBuilder *builder, IrId id, IrId region) {
    IrId copy = ir_add_block(builder->to, region);
    for (uint32_t i = 0; i < ir_block(builder->from, id)->arguments.count; i++)
        ir_add_value(builder->to, IR_ARGUMENT, copy, 0);
    return remember(builder, &builder->blocks, id, copy);
}

/* What lies in a region that was not copied, as a function does in its module, goes to the top. */
static IrId find_or_add_block(ExcerptBuilder *builder, IrId id) {
    IrId copy = copy_of(&builder->blocks, id);
    if (copy) return copy;
    const IrBlock *block = ir_block(builder->from, id);
    IrId region = copy_of(&builder->regions, block->region);
    if (!region && block->index == 0) return IR_ROOT;
    return add_block(builder, id, region ? region : IR_ROOT);
}

static void add_region(ExcerptBuilder *builder, IrId op, IrMark mark) {
    IrId copy = remember(builder, &builder->regions, mark.target, ir_add_region(builder->to, op));
    IrId entry = ir_region(builder->from, mark.target)->first_block;
    if (entry) add_block(builder, entry, copy);
    mark.offset = text_size(builder);
    mark.target = copy;
    IR_ADD(builder->to, marks, mark);
}

/* Metadata is found by the number in its text, so it keeps that. */
static void index_metadata(ExcerptBuilder *builder, IrId id, IrId copy) {
    const IrOp *op = ir_op(builder->from, id);
    Str text = text_between(builder, op->start, op->end);
    uint64_t number;
    if (!str_consume(&text, "!") || !str_consume_decimal(&text, &number) ||
        ir_metadata(builder->from, number) != id)
        return;
    IrProgram *to = builder->to;
    while (to->metadata.count <= number && to->status == STRATA_OK) IR_ADD(to, metadata, 0);
    if (number < to->metadata.count) to->metadata.items[number] = copy;
}

/* Adds an operation to the excerpt, with no text yet. */
static IrId begin_op(ExcerptBuilder *builder, IrId block, IrOpKind kind, uint32_t line) {
    IrId id = ir_add_op(builder->to, block, kind);
    IrOp *op = ir_op(builder->to, id);
    op->line = line;
    op->start = op->body = text_size(builder);
    op->first_mark = (uint32_t)builder->to->marks.count;
    return id;
}

static IrId add_op(ExcerptBuilder *builder, IrId id, uint32_t line) {
    const IrOp *op = ir_op(builder->from, id);
    IrProgram *to = builder->to;
    IrId block = find_or_add_block(builder, op->block);
    IrId copy = begin_op(builder, block, op->kind, line);
    IrId name = op->name ? ir_intern_name(to, ir_op_name(builder->from, id)) : 0;
    ir_op(to, copy)->name = name;
    ir_op(to, copy)->flags = op->flags;
    ir_op(to, copy)->indent = op->indent;
    for (uint32_t i = 0; i < op->results.count; i++) ir_add_value(to, IR_RESULT, copy, 0);
    if (ir_block(builder->from, op->block)->label == id) ir_block(to, block)->label = copy;
    if (op->kind == IR_DEFINITION || op->kind == IR_DEBUG) index_metadata(builder, id, copy);
    return remember(builder, &builder->ops, id, copy);
}

/* Returns the operation that goes on after the region. */
static IrId close_region(ExcerptBuilder *builder, IrId id, uint32_t line) {
    IrId copy = copy_of(&builder->regions, id);
    /* A closing brace is all that there is of a module that began before the excerpt. */
    if (!copy) return begin_op(builder, IR_ROOT, IR_UNREAD, line);
    IrRegion *region = ir_region(builder->to, copy);
    region->end = text_size(builder);
    region->end_mark = (uint32_t)builder->to->marks.count;
    region->end_line = line;
    return region->op;
}

/* Text */

/* Copies text of the operation `id`, and notes where its body and its symbol come to lie. */
static void copy_text(ExcerptBuilder *builder, IrId id, IrId copy, uint32_t start, uint32_t end) {
    const IrOp *op = ir_op(builder->from, id);
    IrOp *copied = ir_op(builder->to, copy);
    uint32_t shift = text_size(builder) - start;
    if (op->body >= start && op->body <= end) copied->body = op->body + shift;
    if (op->symbol.end && op->symbol.start >= start && op->symbol.end <= end)
        copied->symbol = (IrSpan){op->symbol.start + shift, op->symbol.end + shift};
    buffer_str(&builder->to->input, text_between(builder, start, end));
}

/* A resource may hold all of a model's weights, so its hash stands for its data. */
static void copy_resource(ExcerptBuilder *builder, IrId id, IrId copy) {
    const IrOp *op = ir_op(builder->from, id);
    Str data = text_between(builder, op->body, op->end);
    copy_text(builder, id, copy, op->start, op->body);
    data = str_trim_right(str_take(data, data.size - str_ends_with(data, ",")));
    buffer_hex(&builder->to->input, hash_str(data), 16);
}

static void copy_marked_text(ExcerptBuilder *builder, const IrPrintedPiece *piece, IrId copy) {
    IrPieceExtent extent = ir_piece_extent(builder->from, piece->op, piece->region);
    uint32_t at = extent.text.start;
    for (uint32_t i = extent.first_mark; i < extent.end_mark; i++) {
        IrMark mark = *ir_mark(builder->from, i);
        if (mark.offset < at) continue;
        if (builder->hides_debug && ir_mark_is_debug(&mark)) {
            copy_text(builder, piece->op, copy, at, mark.offset);
            at = mark.offset + mark.size;
        } else {
            mark.offset += text_size(builder) - at;
            IR_ADD(builder->to, marks, mark);
        }
    }
    copy_text(builder, piece->op, copy, at, extent.text.end);
    if (extent.end_mark < ir_op(builder->from, piece->op)->end_mark)
        add_region(builder, copy, *ir_mark(builder->from, extent.end_mark));
}

static void copy_piece(ExcerptBuilder *builder, const IrPrintedPiece *piece, uint32_t line) {
    IrId copy = piece->region ? close_region(builder, piece->region, line)
                              : add_op(builder, piece->op, line);
    unsigned flags = ir_op(builder->from, piece->op)->flags;
    if (flags & IR_RESOURCE && flags & IR_DATA) copy_resource(builder, piece->op, copy);
    else copy_marked_text(builder, piece, copy);
    ir_op(builder->to, copy)->end = text_size(builder);
    ir_op(builder->to, copy)->end_mark = (uint32_t)builder->to->marks.count;
    if (piece->has_text) buffer_char(&builder->to->input, '\n');
}

/* Finishing */

/* A region whose closing brace lies past the excerpt ends with it. */
static void close_open_regions(ExcerptBuilder *builder) {
    IrProgram *to = builder->to;
    for (IrId id = IR_ROOT + 1; id < to->regions.count; id++) {
        IrRegion *region = ir_region(to, id);
        IrOp *op = ir_op(to, region->op);
        if (region->end_line) continue;
        op->end = region->end = text_size(builder);
        op->end_mark = region->end_mark = (uint32_t)to->marks.count;
    }
}

static IrRange values_of(const IrProgram *program, IrValueKind kind, IrId owner) {
    return kind == IR_RESULT ? ir_op(program, owner)->results : ir_block(program, owner)->arguments;
}

static IrId copy_of_value(ExcerptBuilder *builder, IrId id) {
    const IrValue *value = ir_value(builder->from, id);
    if (value->kind == IR_UNDEFINED) return 0;
    IrId owner = copy_of(value->kind == IR_RESULT ? &builder->ops : &builder->blocks, value->owner);
    if (!owner) return 0;
    IrRange old = values_of(builder->from, value->kind, value->owner);
    if (id - old.first < old.count)
        return id - old.first + values_of(builder->to, value->kind, owner).first;
    /* An argument that an MLIR dialect's own syntax only implies is not in its block's list. */
    IrId copy = copy_of(&builder->implied, id);
    return copy ? copy
                : remember(builder, &builder->implied, id,
                           IR_ADD(builder->to, values, (IrValue){value->kind, 1, .owner = owner}));
}

/* A mark may name what comes later, so this waits until all is there. What lies outside the
 * excerpt becomes undefined, and is then compared by its name. */
static void retarget_marks(ExcerptBuilder *builder) {
    for (uint32_t i = 1; i < builder->to->marks.count; i++) {
        IrMark *mark = ir_mark(builder->to, i);
        if (mark->kind == IR_MARK_USE) mark->detail = 0;
        if (mark->kind == IR_MARK_DEFINE || mark->kind == IR_MARK_USE)
            mark->target = copy_of_value(builder, mark->target);
        else if (mark->kind == IR_MARK_SUCCESSOR || mark->kind == IR_MARK_LABEL)
            mark->target = copy_of(&builder->blocks, mark->target);
        else if (mark->kind == IR_MARK_ALIAS) mark->target = copy_of(&builder->ops, mark->target);
    }
}

/* What lies outside */

static bool refers_outside(const IrProgram *program, IrId op) {
    IR_EACH_MARK (index, program, op) {
        IrMarkKind kind = ir_mark(program, index)->kind;
        if (kind == IR_MARK_ALIAS || kind == IR_MARK_METADATA || kind == IR_MARK_ATTACHMENT ||
            kind == IR_MARK_DISTINCT)
            return true;
    }
    return false;
}

/* Combines `hash` with those of the metadata nodes that `op` mentions. Each node gets a hasher of
 * its own, so that a change to one operation leaves the others' hashes alone. */
static uint64_t add_metadata(ExcerptBuilder *builder, const IrProgram *program, IrId op,
                             uint64_t hash) {
    IR_EACH_MENTION (index, program, op) {
        const IrMark *mark = ir_mark(program, index);
        if (mark->kind != IR_MARK_METADATA && mark->kind != IR_MARK_ATTACHMENT) continue;
        bool added;
        MapValue *node = map_insert(&builder->node_hashes, mark->target, &added);
        IrMetadataHasher hasher = {.program = program};
        if (node && added) node->number = ir_hash_metadata(&hasher, mark->target);
        if (!ir_metadata_hasher_deinit(&hasher) || !node) return ir_fail_no_memory(builder->to);
        hash = hash_combine(hash, node->number);
    }
    return hash;
}

/* A listing leaves out types, attribute groups, metadata and most globals. So an operation that
 * refers to any takes along the hash that it has in the whole program. */
static void keep_hashes(ExcerptBuilder *builder, const IrPrintedPart *part) {
    /* A shallow copy of the members that hashing reads. It uses `part->text`, since the program's
     * own text may be gone. */
    const IrProgram *from = part->program;
    IrProgram program = {.form = from->form,
                         .name = from->name,
                         .text = part->text,
                         .ops = from->ops,
                         .marks = from->marks,
                         .regions = from->regions,
                         .blocks = from->blocks,
                         .values = from->values,
                         .metadata = from->metadata,
                         .chunks = from->chunks,
                         .content_hashes = from->content_hashes};
    IrHasher hasher = {&program, .mode = IR_REFERENCES_BY_CONTENT};
    for (size_t i = part->first; i < part->end && builder->to->status == STRATA_OK; i++) {
        IrId op = part->pieces[i].op;
        if (part->pieces[i].region || ir_op(&program, op)->kind > IR_LABEL ||
            !refers_outside(&program, op))
            continue;
        uint64_t hash = add_metadata(builder, &program, op, ir_hash_op(&hasher, op));
        if (ir_op(&program, op)->flags & IR_ANONYMOUS &&
            !(hash = ir_content_hash(&program, op, false)))
            ir_fail_no_memory(builder->to);
        MapValue *entry = map_insert(&builder->to->op_hashes, copy_of(&builder->ops, op), NULL);
        if (entry) entry->number = hash;
        else ir_fail_no_memory(builder->to);
    }
    Error error = {0};
    if (ir_hasher_deinit(&hasher, &error)) return;
    if (error.status == STRATA_NO_MEMORY) ir_fail_no_memory(builder->to);
    /* The aliases passed a limit of the hasher's. The excerpt can still be listed, and with no
     * hashes it is compared as it was printed. */
    map_clear(&builder->to->op_hashes);
}

static bool fill(ExcerptBuilder *builder, const IrPrintedPart *part) {
    IrProgram *to = builder->to;
    to->form = part->program->form;
    to->has_blobs = part->program->has_blobs;
    to->lacks_blobs = part->program->lacks_blobs;
    to->name = arena_text(&to->arena, str_of(part->program->name));
    for (size_t i = part->first; i < part->end && to->status == STRATA_OK; i++)
        copy_piece(builder, &part->pieces[i], part->pieces[i].line - part->first_line + 1);
    buffer_text(&to->input);
    if (to->status != STRATA_OK || to->input.failed || !to->name) return false;
    to->text = to->original = buffer_view(&to->input);
    close_open_regions(builder);
    retarget_marks(builder);
    keep_hashes(builder, part);
    return to->status == STRATA_OK;
}

IrProgram *ir_excerpt_create(const IrPrintedPart *part) {
    ExcerptBuilder builder = {part->program, part->text, ir_program_create(NULL),
                              .hides_debug = part->hides_debug};
    bool filled = builder.to && fill(&builder, part);
    map_deinit(&builder.ops);
    map_deinit(&builder.regions);
    map_deinit(&builder.blocks);
    map_deinit(&builder.implied);
    map_deinit(&builder.node_hashes);
    if (filled) return builder.to;
    strata_ir_program_destroy(builder.to);
    return NULL;
}
