/* Lists a struct's members by offset, with the gaps between them. Positions here are in bits, from
 * the start of the outermost struct. */
#include "base/text/path.h"
#include "debuginfo/declarations/fingerprint.h"
#include "reports/layout/layout.h"

/* Only damage, which can make a class its own base, reaches these. */
#define MAX_DEPTH 256
#define MOST_MEMBERS 100000

typedef struct {
    uint64_t start, end;
} BitSpan;

typedef struct {
    DeclarationReader *reader;
    strata_layout *layout;
    Buffer text;
    bool has_virtual_bases, is_too_large;
    bool follows_unknown_size; /* so the next gap may be part of the last member */
} LayoutBuilder;

/* A struct whose members are being listed: the outermost, or one that is spelt out inside it. */
typedef struct {
    const DataType *type;
    uint64_t start, fingerprint;
    uint32_t depth;
    bool is_counted;      /* its gaps are the outermost struct's own */
    BitSpan discriminant; /* of the enum that it is a variant of */
} LayoutLevel;

static void add_member(LayoutBuilder *builder, strata_member member, uint64_t fingerprint) {
    strata_layout *layout = builder->layout;
    layout->arena.failed |= !array_push(&layout->members, (LaidOutMember){member, fingerprint});
    builder->is_too_large |= layout->members.count > MOST_MEMBERS;
}

/* Odd bits at either end of a gap are listed apart from its whole bytes. */
static void add_gap_pieces(LayoutBuilder *builder, strata_member_kind kind, uint32_t depth,
                           BitSpan gap) {
    for (uint64_t at = gap.start, size; at < gap.end; at += size) {
        uint64_t left = gap.end - at;
        size = at % 8 || left < 8 ? MIN(left, 8 - at % 8) : left / 8 * 8;
        add_member(builder,
                   (strata_member){kind, .depth = depth, .offset = at / 8, .size = size / 8,
                                   .bit_offset = (uint32_t)(at % 8),
                                   .bit_size = (uint32_t)(size % 8)},
                   0);
    }
}

static void add_gap(LayoutBuilder *builder, const LayoutLevel *level, strata_member_kind kind,
                    BitSpan gap) {
    /* A class's first bytes are its primary base's, which may be a virtual one. */
    if (builder->follows_unknown_size || (builder->has_virtual_bases && level->is_counted &&
                                          (kind == STRATA_MEMBER_PADDING || !gap.start)))
        kind = STRATA_MEMBER_UNKNOWN;
    if (gap.start >= gap.end) return;
    BitSpan used = level->discriminant;
    add_gap_pieces(
        builder, used.start < gap.end && kind == STRATA_MEMBER_PADDING ? STRATA_MEMBER_HOLE : kind,
        level->depth, (BitSpan){gap.start, MIN(gap.end, used.start)});
    add_gap_pieces(builder, kind, level->depth, (BitSpan){MAX(gap.start, used.end), gap.end});

    strata_struct *whole = &builder->layout->whole;
    if (!level->is_counted) return;
    if (kind == STRATA_MEMBER_PADDING) whole->padding_bits += gap.end - gap.start;
    if (kind != STRATA_MEMBER_HOLE) return;
    whole->holes++;
    whole->hole_bits += gap.end - gap.start;
}

static const char *take_text(LayoutBuilder *builder) {
    const char *copy = arena_text(&builder->layout->arena, buffer_view(&builder->text));
    builder->text.size = 0;
    return copy;
}

static bool has_unknown_size(DeclarationReader *reader, const DataType *type) {
    while (type_strip(type)->kind == TYPE_ARRAY) type = type_strip(type)->target;
    type = type_strip(type);
    if (type->size) return false;
    return !type_has_members(type) || type_complete(reader, type)->is_declaration;
}

static strata_member describe(LayoutBuilder *builder, const LayoutLevel *level,
                              const TypeMember *member) {
    static const strata_member_kind kinds[] = {
        [MEMBER_FIELD] = STRATA_MEMBER_FIELD,
        [MEMBER_BASE] = STRATA_MEMBER_BASE,
        [MEMBER_VIRTUAL_BASE] = STRATA_MEMBER_VIRTUAL_BASE,
        [MEMBER_VTABLE] = STRATA_MEMBER_VPTR,
        [MEMBER_DISCRIMINANT] = STRATA_MEMBER_DISCRIMINANT,
        [MEMBER_VARIANT] = STRATA_MEMBER_VARIANT,
    };
    const DataType *type = type_strip(member->type);
    strata_member described = {
        kinds[member->kind],
        .depth = level->depth,
        .offset = member->kind == MEMBER_VIRTUAL_BASE ? 0 : level->start / 8 + member->offset,
        .size = member->bit_size ? 0 : type_size(builder->reader, type),
        .bit_offset = member->bit_offset,
        .bit_size = member->bit_size,
        .has_unknown_size = !member->bit_size && has_unknown_size(builder->reader, type),
        .is_flexible = type->kind == TYPE_ARRAY && !type->length &&
                       (member + 1 == level->type->members + level->type->member_count ||
                        level->type->kind == TYPE_UNION),
    };
    if (member->name) described.name = arena_text(&builder->layout->arena, str_of(member->name));
    if (member->kind == MEMBER_VTABLE || member->kind == MEMBER_VARIANT) return described;
    type_append_declaration(builder->reader, member->type, (Str){0}, &builder->text);
    described.type = take_text(builder);
    return described;
}

/* The members of a type that has a name can be asked for by that name. */
static bool is_spelt_out(const TypeMember *member) {
    const DataType *type = member->type;
    while (type->kind == TYPE_QUALIFIED) type = type->target;
    return type_has_members(type_strip(type)) && member->kind != MEMBER_VIRTUAL_BASE &&
           (member->kind == MEMBER_VARIANT || !member->name || !type->name);
}

static uint64_t add_members(LayoutBuilder *builder, const LayoutLevel *level);

static void add_padded_members(LayoutBuilder *builder, const LayoutLevel *level) {
    uint64_t end = add_members(builder, level);
    add_gap(builder, level, STRATA_MEMBER_PADDING,
            (BitSpan){end, level->start + 8 * level->type->size});
    builder->follows_unknown_size = false;
}

/* Returns where the member ends. A base class ends with its last member, since a derived class may
 * put its own in the padding after that. */
static uint64_t add_with_contents(LayoutBuilder *builder, const LayoutLevel *level,
                                  const TypeMember *member, BitSpan discriminant) {
    strata_member described = describe(builder, level, member);
    uint64_t start = 8 * described.offset + described.bit_offset;
    uint64_t fingerprint =
        member_fingerprint(level->fingerprint, (size_t)(member - level->type->members));
    add_member(builder, described, fingerprint);
    if (member->kind == MEMBER_VIRTUAL_BASE) return 0;
    builder->follows_unknown_size = described.has_unknown_size;
    if (is_spelt_out(member) && !described.has_unknown_size) {
        LayoutLevel inner = {type_complete(builder->reader, member->type),
                             start,
                             fingerprint,
                             level->depth + 1,
                             level->is_counted && member->kind == MEMBER_BASE,
                             discriminant};
        if (member->kind == MEMBER_BASE) return add_members(builder, &inner);
        add_padded_members(builder, &inner);
    }
    return start + 8 * described.size + described.bit_size;
}

/* Rust reorders fields, and C++ puts a vptr before base classes that have none. */
static int compare_members(const void *left, const void *right) {
    const TypeMember *a = *(const TypeMember *const *)left, *b = *(const TypeMember *const *)right;
    int order = (a->kind == MEMBER_VIRTUAL_BASE) - (b->kind == MEMBER_VIRTUAL_BASE);
    if (!order) order = (a->kind == MEMBER_VARIANT) - (b->kind == MEMBER_VARIANT);
    if (!order) order = (a->offset > b->offset) - (a->offset < b->offset);
    if (!order) order = (a->bit_offset > b->bit_offset) - (a->bit_offset < b->bit_offset);
    return order ? order : (a > b) - (a < b);
}

/* Returns where the last of them ends. */
static uint64_t add_members(LayoutBuilder *builder, const LayoutLevel *level) {
    const DataType *type = level->type;
    builder->is_too_large |= level->depth == MAX_DEPTH;
    const TypeMember **sorted =
        arena_new(&builder->layout->arena, const TypeMember *, type->member_count);
    if (!sorted) return level->start;
    for (uint32_t i = 0; i < type->member_count; i++) {
        sorted[i] = &type->members[i];
        builder->has_virtual_bases |= sorted[i]->kind == MEMBER_VIRTUAL_BASE;
    }
    qsort((void *)sorted, type->member_count, sizeof *sorted, compare_members);

    uint64_t end = level->start;
    BitSpan discriminant = {0};
    for (uint32_t i = 0; i < type->member_count && !builder->is_too_large; i++) {
        const TypeMember *member = sorted[i];
        uint64_t start = level->start + 8 * member->offset + member->bit_offset;
        if (member->kind != MEMBER_DISCRIMINANT && member->kind != MEMBER_VIRTUAL_BASE)
            add_gap(builder, level, STRATA_MEMBER_HOLE, (BitSpan){end, start});
        uint64_t member_end = add_with_contents(builder, level, member, discriminant);
        if (member->kind == MEMBER_DISCRIMINANT) discriminant = (BitSpan){start, member_end};
        end = MAX(end, member_end);
    }
    return end;
}

static const char *keyword_of(const DataType *type) {
    for (uint32_t i = 0; i < type->member_count; i++)
        if (type->members[i].kind == MEMBER_VARIANT) return "enum";
    return type->kind == TYPE_UNION ? "union" : "struct";
}

static void lay_out(LayoutBuilder *builder, const DataType *declared) {
    strata_layout *layout = builder->layout;
    const DataType *type = type_complete(builder->reader, declared);
    TypeSource source = type_source(builder->reader, type);
    char *file = source.file ? arena_text(&layout->arena, str_of(source.file)) : NULL;
    if (file) path_normalize(file);
    type_append_name(builder->reader, declared, &builder->text);
    layout->whole = (strata_struct){take_text(builder), keyword_of(type), file, source.line,
                                    .size = type->size};
    layout->fingerprint = type_fingerprint(builder->reader, declared);
    add_padded_members(
        builder, &(LayoutLevel){type, .fingerprint = layout->fingerprint, .is_counted = true});
}

strata_layout *layout_of_type(DeclarationReader *reader, const DataType *type, Error *error) {
    strata_layout *layout = calloc(1, sizeof *layout);
    LayoutBuilder builder = {reader, .layout = layout};
    if (layout) lay_out(&builder, type);
    bool has_memory = layout && !layout->arena.failed && !builder.text.failed;
    buffer_deinit(&builder.text);
    if (has_memory && !builder.is_too_large) return layout;
    if (!has_memory) error_set_no_memory(error);
    else
        error_set(error, STRATA_OVER_LIMIT,
                  "%s has more than %d members or %d levels; is its debug information damaged?",
                  layout->whole.name, MOST_MEMBERS, MAX_DEPTH);
    strata_layout_destroy(layout);
    return NULL;
}
