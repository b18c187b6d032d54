#include "debuginfo/declarations/path.h"

#include "base/str.h"

/* Unions are tried member by member, which could take exponential time if they nest deeply, or if
 * damage puts a struct inside itself. */
#define MAX_VISITS 4096
#define MAX_ELEMENT_SIZE ((uint64_t)1 << 48)
#define MOST_NAMES 4

typedef struct {
    DeclarationReader *reader;
    const PathQuery *query;
    uint64_t bits;
    size_t visits;
} PathSearch;

/* The bytes from `start` up to `end` of some object. Either may lie outside it. */
typedef struct {
    int64_t start, end;
} ByteSpan;

static ByteSpan span_within(ByteSpan span, uint64_t offset) {
    return (ByteSpan){span.start - (int64_t)offset, span.end - (int64_t)offset};
}

/* C has spelt the array at the end of a growing struct as [], [0] and [1]. */
static bool is_open_ended(const DataType *owner, const TypeMember *member) {
    const DataType *type = type_strip(member->type);
    return type->kind == TYPE_ARRAY && type->length <= 1 &&
           (owner->kind == TYPE_UNION || member == &owner->members[owner->member_count - 1]);
}

/* Completing a class that is only declared is slow, so the next member's offset is tried first. */
static bool ends_before(const DataType *owner, const TypeMember *member, int64_t offset) {
    const TypeMember *next = member + 1;
    return type_strip(member->type)->is_declaration &&
           next < owner->members + owner->member_count && next->offset > member->offset &&
           (int64_t)next->offset <= offset;
}

/* `span` counts from the field's first byte. */
static bool touches_bit_field(const PathSearch *search, const TypeMember *field, ByteSpan span) {
    int64_t first = field->bit_offset - 8 * span.start, end = first + field->bit_size;
    if (end <= 0 || !search->bits) return end > 0;
    uint64_t below_end = end < 64 ? ((uint64_t)1 << end) - 1 : UINT64_MAX;
    return first < 64 && (search->bits & below_end) >> MAX(first, 0);
}

static bool touches(PathSearch *search, const DataType *owner, const TypeMember *member,
                    ByteSpan span, size_t depth);

/* False for padding, and for a class with no data, which may share its byte with a neighbour. */
static bool has_data(PathSearch *search, const DataType *type, ByteSpan span, size_t depth) {
    type = type_strip(type);
    if (!type_has_members(type)) return span.start < (int64_t)type_size(search->reader, type);
    if (type->size && span.start >= (int64_t)type->size) return false;
    if (++search->visits > MAX_VISITS) return false;
    type = type_complete(search->reader, type);
    if (type->is_declaration) return true;
    for (uint32_t i = 0; i < type->member_count; i++)
        if (touches(search, type, &type->members[i], span, depth + 1)) return true;
    return false;
}

static bool touches(PathSearch *search, const DataType *owner, const TypeMember *member,
                    ByteSpan span, size_t depth) {
    if (member->offset > INT32_MAX || span.end <= (int64_t)member->offset ||
        member->kind == MEMBER_VIRTUAL_BASE || ends_before(owner, member, span.start))
        return false;
    span = span_within(span, member->offset);
    if (member->bit_size) return touches_bit_field(search, member, span);
    if (is_open_ended(owner, member)) return true;
    return depth < MOST_STEPS && has_data(search, member->type, span, depth);
}

static bool push_step(MemberPath *path, PathStep step) {
    if (path->count == MOST_STEPS) return false;
    path->steps[path->count++] = step;
    return true;
}

static PathFit descend(PathSearch *search, const DataType *type, ByteSpan span, unsigned pending,
                       MemberPath *path);

/* A stride that no array on the way took for its own is an index that was computed in a way that
 * was not followed. It must belong to some array, and nothing says which. */
static PathFit arrive(const PathSearch *search, PathFit fit, unsigned pending, MemberPath *path) {
    for (unsigned i = 0; i < search->query->stride_count; i++) {
        if (!(pending & 1U << i)) continue;
        bool is_taken = false;
        for (PathStep *step = path->steps; step < path->steps + path->count; step++) {
            if (step->kind != STEP_ELEMENT) continue;
            const DataType *array = step->owner;
            bool may_take = !array ? path->count == 1 && !type_has_members(type_strip(path->leaf))
                                   : array->length <= 1 || search->query->strides[i] < array->size;
            if (may_take) step->index = INDEX_UNKNOWN;
            is_taken |= may_take;
        }
        if (!is_taken) return FIT_NONE;
    }
    return fit;
}

static PathFit enter_element(PathSearch *search, const DataType *array, const DataType *element,
                             ByteSpan span, unsigned pending, MemberPath *path) {
    uint64_t element_size = type_size(search->reader, element);
    if (element_size == 0 || element_size > MAX_ELEMENT_SIZE) return FIT_NONE;
    int64_t size = (int64_t)element_size;
    PathStep step = {STEP_ELEMENT, array, NULL, span.start / size - (span.start % size < 0),
                     INDEX_NONE};
    for (uint8_t i = 0; i < search->query->stride_count; i++) {
        uint64_t stride = search->query->strides[i];
        if (!(pending & 1U << i) || stride % (uint64_t)size) continue;
        if (array && array->length > 1 && stride >= array->length * (uint64_t)size) continue;
        step.index = step.index == INDEX_NONE && stride == (uint64_t)size ? i : INDEX_UNKNOWN;
        pending &= ~(1U << i);
    }
    bool is_outside =
        step.offset < 0 || (array && array->length > 1 && (uint64_t)step.offset >= array->length);
    if (array && is_outside && step.index == INDEX_NONE) return FIT_NONE;
    if (!push_step(path, step)) return FIT_NONE;
    span.end -= step.offset * size;
    span.start -= step.offset * size;
    return descend(search, element, span, pending, path);
}

static PathFit enter_member(PathSearch *search, const DataType *owner, const TypeMember *member,
                            ByteSpan span, unsigned pending, MemberPath *path) {
    if (!push_step(path, (PathStep){STEP_MEMBER, owner, member, span.start, INDEX_NONE}))
        return FIT_NONE;
    path->leaf = member->type;
    if (member->bit_size) return arrive(search, FIT_PARTIAL, pending, path);
    if (span.start < (int64_t)member->offset) return FIT_NONE;
    return descend(search, member->type, span_within(span, member->offset), pending, path);
}

static bool has_name(const MemberPath *path) {
    const PathStep *last = path->count ? &path->steps[path->count - 1] : NULL;
    return !last || last->kind == STEP_ELEMENT || last->member->name;
}

/* The access is to `owner` as a whole if that has a name, and else to a list of its members. */
static PathFit stop_at(PathSearch *search, const DataType *owner, ByteSpan span, unsigned pending,
                       bool is_whole, MemberPath *path) {
    path->leaf = owner;
    bool is_exact = span.start == 0 && span.end == (int64_t)owner->size;
    if (!is_whole || !has_name(path)) {
        if (!push_step(path, (PathStep){STEP_SEVERAL, owner, NULL, span.start, INDEX_NONE}))
            return FIT_NONE;
        path->leaf = NULL;
    }
    return arrive(search, is_exact && owner->kind == TYPE_STRUCT ? FIT_EXACT : FIT_PARTIAL, pending,
                  path);
}

/* Of members that overlap, one is chosen only if it fits better than all the others. An enum's
 * discriminant gives way to a variant, since it then has no bytes of its own. */
static PathFit choose_member(PathSearch *search, const DataType *owner, ByteSpan span,
                             unsigned pending, MemberPath *path) {
    MemberPath best = {0};
    size_t ties = 0;
    for (uint32_t i = 0; i < owner->member_count && search->visits++ < MAX_VISITS; i++) {
        const TypeMember *member = &owner->members[i];
        if (member->kind == MEMBER_DISCRIMINANT || !touches(search, owner, member, span, 0))
            continue;
        MemberPath trial = *path;
        trial.fit = enter_member(search, owner, member, span, pending, &trial);
        ties = trial.fit == best.fit ? ties + 1 : trial.fit > best.fit ? 0 : ties;
        if (trial.fit > best.fit) best = trial;
    }
    if (search->visits >= MAX_VISITS || best.fit == FIT_NONE) return FIT_NONE;
    if (ties) return stop_at(search, owner, span, pending, true, path);
    *path = best;
    return best.fit;
}

static PathFit enter_struct(PathSearch *search, const DataType *type, ByteSpan span,
                            unsigned pending, MemberPath *path) {
    const TypeMember *first = NULL;
    size_t count = 0;
    bool overlaps = type->kind == TYPE_UNION;
    for (uint32_t i = 0; i < type->member_count; i++) {
        const TypeMember *member = &type->members[i];
        if (!touches(search, type, member, span, 0)) continue;
        if (count++ == 0) first = member;
        overlaps |= member->kind == MEMBER_VARIANT;
    }
    if (count == 0) return FIT_NONE;
    if (count == 1) return enter_member(search, type, first, span, pending, path);
    if (overlaps) return choose_member(search, type, span, pending, path);
    bool is_whole = span.start == 0 && span.end >= (int64_t)type->size;
    return stop_at(search, type, span, pending, is_whole, path);
}

static PathFit descend(PathSearch *search, const DataType *type, ByteSpan span, unsigned pending,
                       MemberPath *path) {
    path->leaf = type;
    /* An address is that of the outermost thing that starts there. */
    if (search->query->size == 0 && span.start == 0 && !pending && has_name(path)) return FIT_EXACT;
    type = type_complete(search->reader, type);
    if (type->kind == TYPE_ARRAY) {
        bool is_whole = span.start == 0 && span.end == (int64_t)type->size && type->length > 1;
        if (is_whole && !pending) return type->size == type->length ? FIT_BYTES : FIT_PARTIAL;
        return enter_element(search, type, type->target, span, pending, path);
    }
    /* What a class that is only declared holds is not known, but it is the member that is meant. */
    if (type->is_declaration)
        return path->count && has_name(path) ? arrive(search, FIT_PARTIAL, pending, path)
                                             : FIT_NONE;
    if (type_has_members(type)) return enter_struct(search, type, span, pending, path);
    if (span.start >= (int64_t)type->size) return FIT_NONE;
    int64_t size = span.end - span.start;
    PathFit fit = size == (int64_t)type->size || search->query->size == 0 ? FIT_EXACT
                  : type->size == 1                                       ? FIT_BYTES
                                                                          : FIT_PARTIAL;
    return arrive(search, span.start ? FIT_PARTIAL : fit, pending, path);
}

/* Past a struct's end lies another only if the pointer is seen to step by its size. Otherwise it is
 * more likely a derived class, or data that follows a header. */
static bool may_be_element(PathSearch *search, const DataType *object) {
    if (!search->query->is_pointee) return false;
    if (!type_has_members(type_strip(object))) return true;
    uint64_t size = search->query->stride_count ? type_size(search->reader, object) : 0;
    for (size_t i = 0; i < search->query->stride_count; i++)
        if (size && search->query->strides[i] % size == 0) return true;
    return false;
}

void member_path_find(DeclarationReader *reader, const PathQuery *query, MemberPath *path) {
    PathSearch search = {reader, query, query->bits, 0};
    path->bits = query->bits;
    path->count = 0;
    path->size = query->size;
    path->fit = FIT_NONE;
    if (query->offset < INT32_MIN || query->offset > INT32_MAX) return;
    ByteSpan span = {query->offset, query->offset + (int64_t)MAX(query->size, 1)};
    unsigned pending = (1U << query->stride_count) - 1;
    if (may_be_element(&search, query->object))
        path->fit = enter_element(&search, NULL, query->object, span, pending, path);
    else if (span.start >= 0 || type_strip(query->object)->kind == TYPE_ARRAY)
        path->fit = descend(&search, query->object, span, pending, path);
    /* A member that was not tried might have fitted as well. */
    if (search.visits >= MAX_VISITS) path->fit = FIT_NONE;
}

const PathStep *member_path_last_member(const MemberPath *path) {
    for (size_t i = path->count; i-- > 0;) {
        const PathStep *step = &path->steps[i];
        if (step->kind == STEP_SEVERAL || (step->kind == STEP_MEMBER && step->member->name))
            return step;
    }
    return NULL;
}

bool member_path_touches(DeclarationReader *reader, const MemberPath *path, const DataType *owner,
                         const TypeMember *member, int64_t offset) {
    PathSearch search = {.reader = reader, .bits = path->bits};
    return touches(&search, owner, member, (ByteSpan){offset, offset + (int64_t)MAX(path->size, 1)},
                   0);
}

typedef struct {
    const char *names[MOST_NAMES]; /* the first few, and the last */
    size_t count;
    bool has_alternatives;
} MemberNames;

static void list_names(PathSearch *search, const DataType *type, ByteSpan span, size_t depth,
                       MemberNames *list) {
    size_t touched = 0;
    for (uint32_t i = 0; i < type->member_count && depth < MOST_STEPS; i++) {
        const TypeMember *member = &type->members[i];
        if (!touches(search, type, member, span, 0)) continue;
        list->has_alternatives |=
            touched++ && (type->kind == TYPE_UNION || member->kind == MEMBER_VARIANT);
        if (member->name) {
            list->names[MIN(list->count, MOST_NAMES - 1)] = member->name;
            list->count++;
        } else if (++search->visits < MAX_VISITS) {
            list_names(search, type_complete(search->reader, member->type),
                       span_within(span, member->offset), depth + 1, list);
        }
    }
}

void member_path_append_several(DeclarationReader *reader, const MemberPath *path,
                                const PathStep *step, Buffer *out) {
    PathSearch search = {.reader = reader, .bits = path->bits};
    MemberNames list = {0};
    ByteSpan span = {step->offset, step->offset + (int64_t)MAX(path->size, 1)};
    list_names(&search, step->owner, span, 0, &list);
    const char *separator = list.has_alternatives ? "|" : ", ";
    buffer_char(out, '{');
    for (size_t i = 0; i < MIN(list.count, MOST_NAMES); i++) {
        if (i) buffer_puts(out, separator);
        if (i == MOST_NAMES - 1 && list.count > MOST_NAMES) buffer_printf(out, "…%s", separator);
        buffer_puts(out, list.names[i]);
    }
    buffer_char(out, '}');
}
