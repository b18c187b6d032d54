#include "analysis/variables/members.h"

#include "base/text/path.h"
#include "debuginfo/declarations/fingerprint.h"

/* Unions can put any number of members under one access. */
#define MOST_FINGERPRINTS 4096

/* A struct or member that an access goes into, as each of the structs around it knows it. */
typedef struct {
    uint64_t fingerprints[MOST_STEPS + 1];
    size_t count;
} Enclosure;

typedef struct {
    NamedFunction *function;
    const MemberPath *path;
    ARRAY(uint64_t) touched;
} TouchWalk;

static void touch(TouchWalk *walk, uint64_t fingerprint) {
    function_check(walk->function, array_push(&walk->touched, fingerprint));
}

static void enter_struct(TouchWalk *walk, Enclosure *enclosure, const DataType *declared) {
    uint64_t fingerprint = type_fingerprint(walk->function->reader, declared);
    enclosure->fingerprints[enclosure->count++] = fingerprint;
    touch(walk, fingerprint);
}

static void enter_member(TouchWalk *walk, Enclosure *enclosure, size_t index) {
    for (uint64_t *at = enclosure->fingerprints; at < enclosure->fingerprints + enclosure->count;
         at++)
        touch(walk, *at = member_fingerprint(*at, index));
}

static int64_t offset_in_element(DeclarationReader *reader, const DataType *element,
                                 int64_t offset) {
    int64_t size = (int64_t)type_size(reader, element);
    return size > 0 ? offset % size + (offset % size < 0 ? size : 0) : 0;
}

/* Where a path ends at a whole struct, or at several members, it touches all that its bytes cover.
 */
static void touch_covered(TouchWalk *walk, Enclosure enclosure, const DataType *declared,
                          int64_t offset) {
    DeclarationReader *reader = walk->function->reader;
    while (type_strip(declared)->kind == TYPE_ARRAY) {
        declared = type_strip(declared)->target;
        if (offset > 0) offset = offset_in_element(reader, declared, offset);
    }
    if (!type_has_members(type_strip(declared)) || enclosure.count > MOST_STEPS) return;
    enter_struct(walk, &enclosure, declared);
    const DataType *type = type_complete(reader, declared);
    for (uint32_t i = 0; i < type->member_count && walk->touched.count < MOST_FINGERPRINTS; i++) {
        const TypeMember *member = &type->members[i];
        if (!member_path_touches(reader, walk->path, type, member, offset)) continue;
        Enclosure inner = enclosure;
        enter_member(walk, &inner, i);
        touch_covered(walk, inner, member->type, offset - (int64_t)member->offset);
    }
}

static void touch_path(TouchWalk *walk, const DataType *declared, int64_t offset) {
    Enclosure enclosure = {0};
    const MemberPath *path = walk->path;
    for (const PathStep *step = path->steps; step < path->steps + path->count; step++) {
        if (step->kind == STEP_ELEMENT) {
            if (step->owner) declared = step->owner->target;
            offset = offset_in_element(walk->function->reader, declared, offset);
        } else if (step->kind == STEP_MEMBER) {
            enter_struct(walk, &enclosure, declared);
            enter_member(walk, &enclosure, (size_t)(step->member - step->owner->members));
            declared = step->member->type;
            offset = step->offset - (int64_t)step->member->offset;
        } else {
            offset = step->offset;
        }
    }
    touch_covered(walk, enclosure, declared, offset);
}

static bool is_library_type(DeclarationReader *reader, const DataType *type) {
    return path_is_system_source(str_of(type_source(reader, type).file));
}

/* Writes the steps from `step` on, and returns the offset of what they lead to. A member of the
 * user's stands for all of a library's class, such as a std::vector, that is inside it. */
static uint64_t append_path(DeclarationReader *reader, const MemberPath *path, const PathStep *step,
                            Buffer *out) {
    bool is_users = !is_library_type(reader, step->owner);
    uint64_t offset = 0;
    for (; step < path->steps + path->count; step++) {
        if (step->kind == STEP_ELEMENT) {
            buffer_puts(out, "[]");
            continue;
        }
        if (out->size && is_users && is_library_type(reader, step->owner)) break;
        if (out->size && (!step->member || step->member->name)) buffer_char(out, '.');
        if (!step->member) member_path_append_several(reader, path, step, out);
        else buffer_str(out, str_of(step->member->name));
        offset += step->member ? step->member->offset : (uint64_t)MAX(step->offset, 0);
    }
    return offset;
}

static const char *keep_text(NamedFunction *function) {
    const char *copy = arena_text(&function->listing->arena, buffer_view(&function->text));
    function->text.size = 0;
    return copy;
}

static void describe(NamedFunction *function, const ResolvedAccess *access, MemberAccess *added) {
    const DataType *outermost = access->pointer.object;
    const PathStep *step = access->path.steps, *end = step + access->path.count;
    for (; step < end && step->kind == STEP_ELEMENT; step++)
        if (step->owner) outermost = step->owner->target;
    while (type_strip(outermost)->kind == TYPE_ARRAY) outermost = type_strip(outermost)->target;
    added->fingerprint = type_fingerprint(function->reader, outermost);
    type_append_name(function->reader, outermost, &function->text);
    added->type = keep_text(function);
    if (step < end)
        added->offset = append_path(function->reader, &access->path, step, &function->text);
    added->member = keep_text(function);
}

void add_member_access(NamedFunction *function, uint32_t line, const ResolvedAccess *access) {
    TouchWalk walk = {function, .path = &access->path};
    touch_path(&walk, access->pointer.object, access->pointer.displacement.offset);
    if (walk.touched.count) {
        Listing *listing = function->listing;
        MemberAccess added = {
            line, .touched = arena_copy(&listing->arena, walk.touched.items, walk.touched.count),
            .touched_count = walk.touched.count};
        describe(function, access, &added);
        function_check(function, array_push(&listing->member_accesses, added));
    }
    array_deinit(&walk.touched);
}
