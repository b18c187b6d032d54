/* Writes an access as the source would. `[…]` is an index that has no name, and `{a, b}` are
 * members that one instruction touches together. */
#include "analysis/variables/accesses.h"
#include "names/short.h"

#include <inttypes.h>

/* An index that was loaded is written out only if that is this short. */
#define MAX_INDEX_TEXT 24
#define MAX_NESTING 4

/* What writing a path takes besides its steps. */
typedef struct {
    NamedFunction *function;
    const MemberPath *path;
    const Displacement *displacement; /* NULL if the path has no variable index */
    uint32_t naming;
} PathWording;

/* What is done with a value that was loaded. */
typedef enum { USED_AS_INDEX, USED_AS_POINTER, USED_AS_ARRAY } LoadUse;

/* Rust indexes a slice itself, which rustc describes as a struct of a pointer and a length. */
static void drop_slice_pointer(MemberPath *path) {
    const PathStep *last = path->count ? &path->steps[path->count - 1] : NULL;
    if (last && last->kind == STEP_MEMBER && str_is(str_of(last->member->name), "data_ptr") &&
        str_starts_with(str_of(last->owner->name), "&"))
        path->count--;
}

static bool append_loaded(NamedFunction *function, ValueId loaded, LoadUse use, uint32_t naming,
                          Buffer *out) {
    if (function->wording_depth == MAX_NESTING) return false;
    ResolvedAccess *source = malloc(sizeof *source);
    bool is_named = function_check(function, source) &&
                    access_resolve_load(function, loaded, naming, use != USED_AS_INDEX, source) &&
                    source->is_named && source->path.fit == FIT_EXACT;
    if (is_named && use == USED_AS_ARRAY) drop_slice_pointer(&source->path);
    function->wording_depth++;
    if (is_named) access_append_text(function, source, naming, out);
    function->wording_depth--;
    free(source);
    return is_named;
}

/* A byte or a short is widened before it is an index, and is then another value. */
static const Binding *index_variable(const NamedFunction *function, ValueId value,
                                     uint32_t naming) {
    const Binding *variable = integer_variable_of(function, value, naming);
    const MachineOperation *copy = value_definition(function, value);
    if (variable || !copy || copy->computation.action != ACTION_COPY) return variable;
    variable = integer_variable_of(function, copy->base, naming);
    return variable && type_strip(variable->type)->size == copy->computation.size ? variable : NULL;
}

static bool append_index(const PathWording *wording, const PathStep *step, Buffer *out) {
    NamedFunction *function = wording->function;
    IndexTerm term = wording->displacement->terms[step->index];
    if (!term.value || term.scale < 0) return false;
    const Binding *variable = index_variable(function, term.value, wording->naming);
    const MachineOperation *load = value_definition(function, term.value);
    size_t start = out->size;
    if (variable) {
        location_append_name(function, variable->location, out);
    } else if (!load || load->plus ||
               !append_loaded(function, term.value, USED_AS_INDEX, wording->naming, out) ||
               out->size - start > MAX_INDEX_TEXT) {
        out->size = start;
        return false;
    }
    int64_t first_index = wrapping_sum(term.start, variable ? variable->delta : 0);
    int64_t added = wrapping_sum(step->offset, wrapping_product(first_index, -1));
    if (added) buffer_printf(out, " %c %" PRIu64, added < 0 ? '-' : '+', magnitude(added));
    return true;
}

static void append_element(const PathWording *wording, const PathStep *step, Buffer *out) {
    buffer_char(out, '[');
    if (step->index == INDEX_NONE) buffer_printf(out, "%" PRId64, step->offset);
    else if (step->index == INDEX_UNKNOWN || !append_index(wording, step, out))
        buffer_puts(out, "…");
    buffer_char(out, ']');
}

/* Rust's library wraps a pointer in structs that its users never name. */
static bool is_wrapped_pointer(const PathStep *step) {
    Str owner = str_of(step->owner->name);
    return str_is(str_of(step->member->name), "pointer") && step->owner->is_bare &&
           (str_starts_with(owner, "NonNull<") || str_starts_with(owner, "Unique<"));
}

/* `separator` goes before the first member, unless an element comes first. */
static void append_steps(const PathWording *wording, size_t first, const char *separator,
                         Buffer *out) {
    const MemberPath *path = wording->path;
    for (const PathStep *step = path->steps + first; step < path->steps + path->count; step++) {
        if (step->kind == STEP_MEMBER &&
            (!step->member->name || (*separator == '.' && is_wrapped_pointer(step))))
            continue;
        if (step->kind != STEP_ELEMENT) buffer_puts(out, separator);
        if (step->kind == STEP_ELEMENT) append_element(wording, step, out);
        else if (step->kind == STEP_MEMBER) buffer_puts(out, step->member->name);
        else member_path_append_several(wording->function->reader, path, step, out);
        separator = ".";
    }
}

void location_append_name(NamedFunction *function, const VariableLocation *location, Buffer *out) {
    const LocalVariable *variable = variable_at(function, location);
    buffer_puts(out, variable->name);
    const DataType *type = type_strip(variable->type);
    if (!location->piece_size || location->piece_size >= type->size) return;
    MemberPath path;
    piece_find_path(function, location, &path);
    if (path.fit && path.count) append_steps(&(PathWording){function, &path, NULL, 0}, 0, ".", out);
    else
        buffer_printf(out, " (bytes %u to %u)", location->piece_offset,
                      location->piece_offset + location->piece_size - 1);
}

/* A struct of one pointer may be in a register as a whole. */
static void append_pointer_variable(NamedFunction *function, const VariableLocation *location,
                                    LoadUse use, Buffer *out) {
    buffer_puts(out, variable_at(function, location)->name);
    if (!type_has_members(type_strip(variable_at(function, location)->type))) return;
    MemberPath path;
    piece_find_path(function, location, &path);
    if (use == USED_AS_ARRAY) drop_slice_pointer(&path);
    append_steps(&(PathWording){function, &path, NULL, 0}, 0, ".", out);
}

void type_append_short_name(NamedFunction *function, const DataType *type, Buffer *out) {
    Buffer *name = &function->scratch;
    name->size = 0;
    type_append_name(function->reader, type, name);
    short_name_append_without_arguments(out, buffer_view(name));
}

static void append_loaded_pointer(NamedFunction *function, ValueId loaded, LoadUse use,
                                  uint32_t naming, Buffer *out) {
    size_t start = out->size;
    buffer_char(out, '(');
    append_loaded(function, loaded, use, naming, out);
    if (out->failed) return;
    if (out->size > start + 1 && out->data[start + 1] == '*') buffer_char(out, ')');
    else memmove(out->data + start, out->data + start + 1, --out->size - start);
    const char *step = load_step(function, loaded, naming);
    if (step) buffer_puts(out, step);
}

static void append_root(NamedFunction *function, const ResolvedAccess *access, LoadUse use,
                        uint32_t naming, Buffer *out) {
    const Pointer *pointer = &access->pointer;
    if (!access->is_named ||
        (pointer->root == ROOT_LOADED && function->wording_depth == MAX_NESTING)) {
        buffer_char(out, '(');
        type_append_short_name(function, pointer->object, out);
        buffer_puts(out, " *)");
    } else if (pointer->root == ROOT_LOADED) {
        append_loaded_pointer(function, pointer->loaded, use, naming, out);
    } else if (pointer->root == ROOT_POINTER) {
        append_pointer_variable(function, pointer->location, use, out);
    } else {
        buffer_puts(out, pointer->global ? pointer->global
                                         : variable_at(function, pointer->location)->name);
    }
}

/* Says which bytes of a member are meant, if its class is only declared. */
static void append_undescribed_part(NamedFunction *function, const MemberPath *path, Buffer *out) {
    const PathStep *last = path->count ? &path->steps[path->count - 1] : NULL;
    if (path->fit != FIT_PARTIAL || !path->size || !last || last->kind != STEP_MEMBER ||
        !type_complete(function->reader, last->member->type)->is_declaration)
        return;
    uint64_t first = (uint64_t)last->offset - last->member->offset;
    buffer_printf(out, " (bytes %" PRIu64 " to %" PRIu64 ")", first, first + path->size - 1);
}

void access_append_text(NamedFunction *function, const ResolvedAccess *access, uint32_t naming,
                        Buffer *out) {
    const Pointer *pointer = &access->pointer;
    const MemberPath *path = &access->path;
    const PathStep *first = path->count ? path->steps : NULL;
    bool is_pointee = pointer->root != ROOT_LOCAL && pointer->root != ROOT_GLOBAL;
    bool has_star = is_pointee && !(pointer->is_reference && access->is_named);
    /* `p[0]` is written `*p`, and which of many unnamed structs it is says nothing. */
    size_t skipped = first && !first->owner &&
                     (!access->is_named || (first->index == INDEX_NONE && first->offset == 0 &&
                                            (path->count == 1 || !has_star)));
    if (has_star && skipped == path->count) buffer_char(out, '*');
    bool is_indexed = first && !first->owner && !skipped;
    append_root(function, access, is_indexed ? USED_AS_ARRAY : USED_AS_POINTER, naming, out);
    append_steps(&(PathWording){function, path, &pointer->displacement, naming}, skipped,
                 has_star ? "->" : ".", out);
    append_undescribed_part(function, path, out);
}

const DataType *access_append_member(NamedFunction *function, const ResolvedAccess *access,
                                     uint32_t naming, Buffer *out) {
    const MemberPath *path = &access->path;
    if (!member_path_last_member(path)) return NULL;
    const DataType *owner = access->pointer.object;
    size_t first = 0;
    for (; path->steps[first].kind == STEP_ELEMENT; first++)
        if (path->steps[first].owner) owner = path->steps[first].owner->target;
    append_steps(&(PathWording){function, path, &access->pointer.displacement, naming}, first, "",
                 out);
    return owner;
}
