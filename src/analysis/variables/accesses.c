/* Ranks the objects that an address may point into, and finds what overwrites a loaded pointer. */
#include "analysis/variables/accesses.h"

#include "base/text/path.h"

/* A name that goes through more pointers than this is harder to read than the type's. */
#define MAX_LOADS 3

static bool is_vector_of_scalars(const Pointer *pointer, const MemberPath *path) {
    uint64_t element = type_strip(pointer->object)->size;
    return element && path->size % element == 0 && (element > 1 || path->size >= 16);
}

/* A compiler folds the -1 of `b[n - 1]` into the address, which is then at the end of whatever
 * comes before `b`. If that is an array too, nothing tells it from `a[n + 63]`. */
static bool may_be_of_next_array(const Pointer *pointer, const MemberPath *path) {
    const IndexTerm *terms = pointer->displacement.terms;
    uint64_t stride = 0;
    for (size_t i = 0; i < pointer->displacement.count; i++)
        if (terms[i].value && terms[i].scale > 0) stride = MAX(stride, (uint64_t)terms[i].scale);
    /* A global's symbol tells which is meant. */
    for (size_t i = pointer->root == ROOT_GLOBAL; stride && i < path->count; i++) {
        const PathStep *step = &path->steps[i];
        const DataType *array = step->kind == STEP_ELEMENT ? step->owner : NULL;
        if (!array || step->index == INDEX_NONE) continue;
        int64_t start = step->index == INDEX_UNKNOWN ? 0 : MAX(terms[step->index].start, 0);
        uint64_t element = (uint64_t)(step->offset - start), left = array->length - element;
        if (element < array->length && left <= element &&
            left * (array->size / array->length) / stride <= MOST_ELEMENTS_BACK)
            return true;
    }
    return false;
}

/* A pointer to a plain number says little, since it may walk over anything. It counts only if it is
 * used as its type says. */
static bool find_path(NamedFunction *function, const Pointer *pointer, uint64_t size, uint64_t bits,
                      MemberPath *path) {
    const Displacement *displacement = &pointer->displacement;
    PathQuery query = {pointer->object,
                       pointer->root != ROOT_LOCAL && pointer->root != ROOT_GLOBAL,
                       displacement->offset,
                       size,
                       bits,
                       .stride_count = displacement->count};
    for (size_t i = 0; i < displacement->count; i++)
        query.strides[i] = magnitude(displacement->terms[i].scale);
    member_path_find(function->reader, &query, path);
    if (path->fit == FIT_NONE || may_be_of_next_array(pointer, path)) return false;
    return !query.is_pointee || path->fit == FIT_EXACT || member_path_last_member(path) ||
           type_has_members(type_strip(pointer->object)) || is_vector_of_scalars(pointer, path);
}

/* A candidate, with how it ranks. */
typedef struct {
    ResolvedAccess access;
    int fit, name_rank;
    bool is_declared_here; /* a variable that is in scope says so */
} AccessCandidate;

static void name_root(NamedFunction *function, ResolvedAccess *access, uint32_t naming) {
    const Pointer *pointer = &access->pointer;
    access->loads = 0;
    access->is_library = pointer->location && is_library_variable(function, pointer->location);
    access->is_named =
        pointer->root == ROOT_LOCAL || pointer->root == ROOT_GLOBAL ||
        (pointer->root == ROOT_POINTER && binding_names(function, pointer->binding, naming));
    /* An inlined library function's pointers mean nothing to a reader outside it. */
    if (access->is_library && inline_depth_of(function, pointer->location) &&
        pointer->root == ROOT_POINTER && naming != STRATA_NONE &&
        (!is_in_scope(function, pointer->location, naming) ||
         is_library_receiver(function, pointer->location)))
        access->is_named = false;
    if (pointer->root != ROOT_LOADED || naming == STRATA_NONE || function->name_depth == MAX_LOADS)
        return;
    ResolvedAccess *source = malloc(sizeof *source);
    if (!function_check(function, source)) return;
    function->name_depth++;
    access->is_named = access_resolve_load(function, pointer->loaded, naming, true, source) &&
                       source->is_named && source->path.fit == FIT_EXACT;
    function->name_depth--;
    if (access->is_named) access->loads = source->loads + 1;
    access->is_library = access->is_named && source->is_library;
    free(source);
}

static bool has_unknown_index(const MemberPath *path) {
    for (size_t i = 0; i < path->count; i++)
        if (path->steps[i].kind == STEP_ELEMENT && path->steps[i].index == INDEX_UNKNOWN)
            return true;
    return false;
}

/* The user's own names beat a library's. Then the one that the source line itself would use wins.
 */
static int rank_name(NamedFunction *function, const ResolvedAccess *access, uint32_t operation,
                     uint32_t naming) {
    const Pointer *pointer = &access->pointer;
    if (naming == STRATA_NONE) return 0;
    const VariableLocation *location = pointer->location;
    bool is_library = access->is_named
                          ? access->is_library
                          : path_is_system_source(str_of(
                                type_source(function->reader, type_strip(pointer->object)).file));
    const MachineOperation *used = &function->operations.items[operation];
    bool criteria[] = {
        access->is_named,
        !is_library,
        !location || is_in_scope(function, location, naming),
        !has_unknown_index(&access->path),
        access->loads == 0,
        access->loads <= 1,
        !pointer->binding || binding_holds(pointer->binding, naming),
        pointer->binding && pointer->binding->in_register == used->computation.base,
    };
    int rank = 0;
    for (size_t i = 0; i < COUNT_OF(criteria); i++) rank = 2 * rank + criteria[i];
    return rank * 64 + (int)(location ? MIN(inline_depth_of(function, location), 63U) : 0);
}

/* A member beats a bare element, unless it is only the bytes that something else is stored in. It
 * also beats a variable that is only said to be there for a while, as a copy of a member is. What
 * is known from a callee's parameter alone comes last. */
static int rank_fit(const ResolvedAccess *access) {
    const MemberPath *path = &access->path;
    bool is_object = member_path_last_member(path) ||
                     (access->pointer.root == ROOT_LOCAL && access->pointer.location->is_home) ||
                     access->pointer.root == ROOT_GLOBAL;
    int rank = path->fit == FIT_BYTES   ? 1
               : is_object              ? 2 + (int)path->fit
               : path->fit == FIT_EXACT ? 3
                                        : 2;
    return access->pointer.root == ROOT_ARGUMENT ? rank : rank + 8;
}

/* Views through a struct and through one of its members end in the same member. */
static bool is_same_member(const MemberPath *a, const MemberPath *b) {
    const PathStep *left = member_path_last_member(a), *right = member_path_last_member(b);
    if (!left || !right || left->kind == STEP_SEVERAL || right->kind == STEP_SEVERAL) return true;
    for (size_t side = 0; side < 2; side++) {
        const MemberPath *path = side ? a : b;
        const char *name = (side ? right : left)->member->name;
        for (size_t i = 0; i < path->count; i++)
            if (path->steps[i].kind == STEP_MEMBER &&
                str_is(str_of(path->steps[i].member->name), name))
                return true;
    }
    return false;
}

typedef struct {
    Pointers pointers;
    AccessCandidate best, next;
    bool is_disputed;
} AccessChoice;

/* Of two that fit as well and disagree, a variable in scope is the cast that the source made. */
static void consider(AccessChoice *choice) {
    AccessCandidate *best = &choice->best;
    const AccessCandidate *next = &choice->next;
    if (next->fit < best->fit) return;
    bool disagrees =
        next->fit == best->fit && !is_same_member(&next->access.path, &best->access.path);
    if (disagrees && next->is_declared_here == best->is_declared_here) {
        choice->is_disputed = true;
    } else if (next->fit > best->fit || (disagrees && next->is_declared_here)) {
        *best = *next;
        choice->is_disputed = false;
    } else if (!disagrees) {
        bool is_declared_here = best->is_declared_here || next->is_declared_here;
        if (next->name_rank > best->name_rank) *best = *next;
        best->is_declared_here = is_declared_here;
    }
}

static bool choose(NamedFunction *function, AccessChoice *choice, uint32_t index, AccessPart part,
                   uint32_t naming) {
    const MachineOperation *operation = &function->operations.items[index];
    const Computation *computation = &operation->computation;
    uint64_t size = operation->memory_access ? MAX(computation->size, 1) : 0;
    if (part != PART_ALL && computation->second) size /= 2;
    pointers_of_operation(function, index, part == PART_SECOND ? (int64_t)size : 0,
                          &choice->pointers);
    choice->best.fit = 0;
    choice->is_disputed = false;
    for (size_t i = 0; i < choice->pointers.count; i++) {
        AccessCandidate *next = &choice->next;
        const Pointer *pointer = &choice->pointers.items[i];
        next->access.pointer = *pointer;
        if (pointer->root == ROOT_VTABLE) {
            choice->best.access = (ResolvedAccess){.pointer = *pointer};
            return true;
        }
        if (!find_path(function, pointer, size, computation->bits, &next->access.path)) continue;
        next->fit = rank_fit(&next->access);
        if (next->fit < choice->best.fit) continue;
        name_root(function, &next->access, naming);
        next->name_rank = rank_name(function, &next->access, index, naming);
        next->is_declared_here = pointer->root == ROOT_POINTER &&
                                 binding_holds(pointer->binding, index) &&
                                 is_in_scope(function, pointer->location, index);
        consider(choice);
    }
    return choice->best.fit && !choice->is_disputed;
}

bool access_resolve(NamedFunction *function, uint32_t operation, AccessPart part, uint32_t naming,
                    ResolvedAccess *resolved) {
    /* This recurses through loads, and is too large for a thread's stack. */
    AccessChoice *choice = malloc(sizeof *choice);
    bool is_resolved =
        function_check(function, choice) && choose(function, choice, operation, part, naming);
    if (is_resolved) *resolved = choice->best.access;
    free(choice);
    return is_resolved && function->work_left;
}

/* The most derived class that starts with this pointer to virtual functions. */
static const DataType *class_of_vtable(const MemberPath *path) {
    if (!path->count) return NULL;
    const PathStep *step = &path->steps[path->count - 1];
    if (step->kind != STEP_MEMBER || step->member->kind != MEMBER_VTABLE) return NULL;
    while (step > path->steps && step[-1].kind == STEP_MEMBER &&
           step[-1].member->kind == MEMBER_BASE && step[-1].member->offset == 0)
        step--;
    return step->owner;
}

static const KnownAccess *known_access(NamedFunction *function, uint32_t operation,
                                       AccessPart part) {
    KnownAccess *known = &function->accesses[2 * operation + part];
    if (known->is_begun) return known;
    known->is_begun = true;
    ResolvedAccess *access = malloc(sizeof *access);
    if (function_check(function, access) &&
        access_resolve(function, operation, part, STRATA_NONE, access) &&
        access->pointer.root != ROOT_VTABLE) {
        const Pointer *pointer = &access->pointer;
        const PathStep *last = member_path_last_member(&access->path);
        known->leaf = access->path.fit == FIT_EXACT ? access->path.leaf : NULL;
        known->vtable_of = class_of_vtable(&access->path);
        known->owner = last ? last->owner : type_strip(pointer->object);
        known->key = last ? (const void *)last->member
                     : pointer->root == ROOT_LOCAL
                         ? (const void *)variable_at(function, pointer->location)
                         : pointer->global;
        /* A whole struct is stored over the members that it owns. */
        const DataType *whole = access->path.leaf ? type_strip(access->path.leaf) : NULL;
        if (whole && type_has_members(whole)) known->key = type_complete(function->reader, whole);
    }
    free(access);
    return known;
}

static AccessPart part_of(const NamedFunction *function, ValueId loaded) {
    return value_location(loaded) == value_definition(function, loaded)->computation.to
               ? PART_FIRST
               : PART_SECOND;
}

const KnownAccess *access_of_load(NamedFunction *function, ValueId loaded) {
    return known_access(function, value_origin(loaded), part_of(function, loaded));
}

/* A store to several members, or to a whole struct, has no key, and stands for all of its owner's.
 */
static const void *store_key(const KnownAccess *store) {
    return store->key ? store->key : store->owner;
}

void accesses_find_stores(NamedFunction *function) {
    for (uint32_t i = 0; i < function->operations.count; i++) {
        const MachineOperation *operation = &function->operations.items[i];
        if (!operation->memory_access) continue;
        for (AccessPart part = PART_FIRST;
             part <= (operation->computation.second ? PART_SECOND : PART_FIRST); part++) {
            const void *key = store_key(known_access(function, i, part));
            if (key && operation->memory_access & ACCESS_WRITE)
                function_check(function, map_insert(&function->stored, (uintptr_t)key, NULL));
        }
    }
}

/* In place of the operation that overwrites what was loaded. */
enum { NO_STORE = STRATA_NONE, UNKNOWN_STORES = STRATA_NONE - 1 };

/* What a callee may write is left aside: the name still says where the pointer was read from. */
static uint32_t find_overwriting(NamedFunction *function, ValueId loaded, uint32_t naming) {
    const KnownAccess *load = access_of_load(function, loaded);
    if (!map_find(&function->stored, (uintptr_t)store_key(load)) &&
        !map_find(&function->stored, (uintptr_t)load->owner))
        return NO_STORE;
    const MachineOperation *operations = function->operations.items;
    uint32_t first = value_origin(loaded), found = NO_STORE;
    if (operations[first].block != operations[naming].block || naming < first ||
        !function_spend_scan(function, naming - first))
        return UNKNOWN_STORES;
    for (uint32_t i = 2 * first; i < 2 * naming; i++) {
        const void *key = store_key(&function->accesses[i]);
        if (!(operations[i / 2].memory_access & ACCESS_WRITE) || !key ||
            (key != load->key && key != load->owner))
            continue;
        if (found != NO_STORE) return UNKNOWN_STORES;
        found = i / 2;
    }
    return found;
}

static bool have_same_address(const MachineOperation *a, const MachineOperation *b) {
    const Computation *left = &a->computation, *right = &b->computation;
    return a->base == b->base && a->index == b->index && left->shift == right->shift &&
           left->offset == right->offset && left->size == right->size &&
           str_equal(left->symbol, right->symbol);
}

const char *load_step(NamedFunction *function, ValueId loaded, uint32_t naming) {
    uint32_t index = find_overwriting(function, loaded, naming);
    const DataType *leaf = access_of_load(function, loaded)->leaf;
    if (index >= UNKNOWN_STORES || !leaf || !type_pointee(leaf)) return NULL;
    const MachineOperation *store = &function->operations.items[index];
    int64_t step = 0;
    if (store->computation.is_conditional || store->computation.second ||
        !have_same_address(store, value_definition(function, loaded)) ||
        value_less_constant(function, store->stored[0], &step) != loaded || step == 0 ||
        magnitude(step) != type_size(function->reader, type_pointee(leaf)))
        return NULL;
    return step > 0 ? "++" : "--";
}

/* A variable that has left its place on the stack may have been assigned on the way. */
static bool has_moved(const NamedFunction *function, const Pointer *pointer, uint32_t naming) {
    uint64_t address = function->operations.items[naming].address;
    return pointer->root == ROOT_LOCAL && !pointer->location->is_home &&
           (address < pointer->location->start || address >= pointer->location->end);
}

bool access_resolve_load(NamedFunction *function, ValueId loaded, uint32_t naming, bool may_step,
                         ResolvedAccess *resolved) {
    const MachineOperation *load = value_definition(function, loaded);
    if (!load || load->computation.action != ACTION_LOAD || load->is_call ||
        load->computation.is_conditional ||
        (value_location(loaded) != load->computation.to &&
         value_location(loaded) != load->computation.second))
        return false;
    return (find_overwriting(function, loaded, naming) == NO_STORE ||
            (may_step && load_step(function, loaded, naming))) &&
           access_resolve(function, value_origin(loaded), part_of(function, loaded), naming,
                          resolved) &&
           resolved->pointer.root != ROOT_VTABLE &&
           !has_moved(function, &resolved->pointer, naming);
}
