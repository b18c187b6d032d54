/* Questions about types that need no knowledge of their format. */
#include "debuginfo/declarations/reader.h"

/* Damage can make a class its own base. */
#define MAX_BASE_DEPTH 64

const DataType *type_complete(DeclarationReader *reader, const DataType *type) {
    type = type_strip(type);
    bool has_members = type_has_members(type) || type->kind == TYPE_FUNCTION;
    return has_members ? reader->format->complete(reader, type) : type;
}

uint64_t type_size(DeclarationReader *reader, const DataType *type) {
    type = type_strip(type);
    if (type->size) return type->size;
    if (type->kind == TYPE_ARRAY) return type->length * type_size(reader, type->target);
    return type->is_declaration ? type_complete(reader, type)->size : 0;
}

static bool names_are_equal(const char *a, const char *b) {
    return a && b ? strcmp(a, b) == 0 : a == b;
}

bool type_is_same(DeclarationReader *reader, const DataType *a, const DataType *b) {
    a = type_strip(a);
    b = type_strip(b);
    if (a == b) return true;
    if (a->kind != b->kind || (a->size && b->size && a->size != b->size)) return false;
    if (!type_has_members(a))
        return a->target ? type_is_same(reader, a->target, b->target)
                         : names_are_equal(a->name, b->name);
    return a->name && names_are_equal(a->name, b->name) &&
           names_are_equal(reader->format->qualified_name(reader, a),
                           reader->format->qualified_name(reader, b));
}

/* Without a name of its own, the nearest typedef's will do. */
static const DataType *named_type(const DataType *type) {
    const DataType *named = NULL;
    for (;; type = type->target) {
        if (type->name && type->kind != TYPE_QUALIFIED) named = type;
        if (type->kind < TYPE_TYPEDEF) return named;
    }
}

static void append_own_name(DeclarationReader *reader, const DataType *type, Buffer *out) {
    const char *name = type->name ? reader->format->qualified_name(reader, type) : NULL;
    if (name) buffer_puts(out, name);
    else if (type_has_members(type)) buffer_puts(out, "{…}");
    else buffer_puts(out, type->kind == TYPE_VOID ? "void" : "enum {…}");
}

void type_append_name(DeclarationReader *reader, const DataType *type, Buffer *out) {
    const DataType *named = named_type(type);
    if (named && type_has_members(type_strip(type))) append_own_name(reader, named, out);
    else type_append_declaration(reader, type, (Str){0}, out);
}

/* A C declaration has a part before its name and a part after it: `int (*` and `)[4]`. */

static bool is_derived(const DataType *type) {
    return type->target && type->kind < TYPE_TYPEDEF && !type->name;
}

static bool needs_parentheses(const DataType *pointer) {
    return pointer->target->kind == TYPE_ARRAY || pointer->target->kind == TYPE_FUNCTION;
}

static void separate(Buffer *out) {
    char last = out->size ? out->data[out->size - 1] : ' ';
    if (!strchr(" *&(", last)) buffer_char(out, ' ');
}

static void append_prefix(DeclarationReader *reader, const DataType *type, Buffer *out) {
    if (type->kind == TYPE_QUALIFIED) {
        bool follows = is_derived(type->target) && type_pointee(type->target);
        if (!follows) buffer_printf(out, "%s ", type->name);
        append_prefix(reader, type->target, out);
        if (follows) buffer_puts(out, type->name);
    } else if (is_derived(type)) {
        append_prefix(reader, type->target, out);
        if (!type_pointee(type)) return;
        separate(out);
        if (needs_parentheses(type)) buffer_char(out, '(');
        buffer_char(out, type->kind == TYPE_POINTER ? '*' : '&');
    } else {
        if (type_has_members(type) && (!type->is_bare || !type->name))
            buffer_puts(out, type->kind == TYPE_UNION ? "union " : "struct ");
        append_own_name(reader, type, out);
    }
}

static void append_suffix(const DataType *type, Buffer *out) {
    for (; is_derived(type) || type->kind == TYPE_QUALIFIED; type = type->target) {
        if (type->kind == TYPE_FUNCTION) buffer_puts(out, "(…)");
        else if (type->kind == TYPE_ARRAY && !type->length) buffer_puts(out, "[]");
        else if (type->kind == TYPE_ARRAY) buffer_printf(out, "[%zu]", (size_t)type->length);
        else if (type->kind != TYPE_QUALIFIED && needs_parentheses(type)) buffer_char(out, ')');
    }
}

void type_append_declaration(DeclarationReader *reader, const DataType *type, Str name,
                             Buffer *out) {
    append_prefix(reader, type, out);
    if (name.size) separate(out);
    buffer_str(out, name);
    append_suffix(type, out);
}

/* A class shares its table with the base class at its start, and extends it. */
const char *type_virtual_method(DeclarationReader *reader, const DataType *type, uint32_t slot,
                                const DataType **owner) {
    for (int depth = 0; type && depth < MAX_BASE_DEPTH; depth++) {
        const DataType *class = *owner = type_complete(reader, type);
        for (uint32_t i = 0; i < class->method_count; i++)
            if (class->methods[i].slot == slot) return class->methods[i].name;
        type = NULL;
        for (uint32_t i = 0; i < class->member_count && !type; i++) {
            const TypeMember *member = &class->members[i];
            /* An empty base is at the start too. */
            if (member->kind == MEMBER_BASE && member->offset == 0 &&
                type_size(reader, member->type) > 1)
                type = member->type;
        }
    }
    return NULL;
}
