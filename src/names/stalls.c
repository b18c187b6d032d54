#include "names/stalls.h"

#include <libiberty/demangle.h>
#include <stdlib.h>

#define MAX_COMPONENTS 250000
/* A name with no more back-references than this is not checked, since each can at most double the
 * tree. */
#define HARMLESS_REFERENCES 16
/* A Rust binder's count is harmless if it has at most this many base-62 digits. */
#define HARMLESS_BINDER_DIGITS 2

typedef struct demangle_component Component;

typedef struct {
    uintptr_t start, size; /* of the array that holds the components */
    size_t count;
} Tree;

static bool is_leaf(const Component *component) {
    switch (component->type) {
    case DEMANGLE_COMPONENT_NAME:
    case DEMANGLE_COMPONENT_OPERATOR:
    case DEMANGLE_COMPONENT_EXTENDED_OPERATOR:
    case DEMANGLE_COMPONENT_FIXED_TYPE:
    case DEMANGLE_COMPONENT_CTOR:
    case DEMANGLE_COMPONENT_DTOR:
    case DEMANGLE_COMPONENT_BUILTIN_TYPE:
    case DEMANGLE_COMPONENT_EXTENDED_BUILTIN_TYPE:
    case DEMANGLE_COMPONENT_SUB_STD:
    case DEMANGLE_COMPONENT_TEMPLATE_PARAM:
    case DEMANGLE_COMPONENT_FUNCTION_PARAM:
    case DEMANGLE_COMPONENT_CHARACTER:
    case DEMANGLE_COMPONENT_NUMBER:
    case DEMANGLE_COMPONENT_UNNAMED_TYPE: return true;
    default: return false;
    }
}

/* A pointer that is not into the array is NULL, or belongs to a later libiberty's new leaf. */
static void count_components(Tree *tree, const Component *component) {
    while ((uintptr_t)component - tree->start < tree->size && ++tree->count <= MAX_COMPONENTS &&
           !is_leaf(component)) {
        if (component->type == DEMANGLE_COMPONENT_LAMBDA ||
            component->type == DEMANGLE_COMPONENT_DEFAULT_ARG) {
            component = component->u.s_unary_num.sub;
        } else {
            count_components(tree, component->u.s_binary.left);
            component = component->u.s_binary.right;
        }
    }
}

/* Itanium C++ ABI 5.1.10: S, a number in base 36, and an underscore. */
static size_t count_references(const char *name) {
    size_t count = 0;
    while ((name = strchr(name, 'S'))) {
        while (is_digit(*name) || (*name >= 'A' && *name <= 'Z')) name++;
        count += *name == '_';
    }
    return count;
}

/* Dp and sp expand a pack, and sZ counts one. */
static bool may_have_endless_pack(const char *name) {
    return count_references(name) > HARMLESS_REFERENCES &&
           (strstr(name, "Dp") || strstr(name, "sp") || strstr(name, "sZ"));
}

bool has_endless_pack(Str name, int options) {
    /* Asked for a tree, libiberty reads `sr` by a flag that it has not initialised. */
    if (!may_have_endless_pack(name.data) || strstr(name.data, "sr")) return false;
    /* A static constructor's name holds another, and is demangled with its parameters. */
    const char *start = strstr(name.data, "_Z");
    if (start != name.data) options |= DMGL_PARAMS;
    void *components = NULL;
    const Component *root =
        start ? cplus_demangle_v3_components(start, options, &components) : NULL;
    if (!root) return false;
    Tree tree = {(uintptr_t)components, 2 * strlen(start) * sizeof *root, 0};
    count_components(&tree, root);
    free(components);
    return tree.count > MAX_COMPONENTS;
}

/* Rust's RFC 2603: a binder is G and a number, after the F of a function type or the D of a `dyn`.
 * Nothing that may follow those starts with Z. */
bool disarm_rust_binders(Str name, char *copy) {
    if (!str_starts_with(name, "_R")) return false;
    bool is_changed = false;
    memcpy(copy, name.data, name.size + 1);
    for (char *binder = copy; (binder = strchr(binder + 1, 'G'));) {
        if (binder[-1] != 'F' && binder[-1] != 'D') continue;
        size_t digits = 0;
        while (is_letter(binder[1 + digits]) || is_digit(binder[1 + digits])) digits++;
        if (digits <= HARMLESS_BINDER_DIGITS || binder[1 + digits] != '_') continue;
        *binder = 'Z';
        is_changed = true;
    }
    return is_changed;
}
