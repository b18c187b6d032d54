/* The source's data types, whatever format describes them. A DeclarationReader owns them, and each
 * is made once, so that equal pointers mean the same type. */
#pragma once

#include "base/buffer.h"

typedef struct DeclarationReader DeclarationReader;

typedef enum {
    TYPE_VOID,    /* also one that can't be read */
    TYPE_INTEGER, /* also a character, a boolean, or an enum that holds no data */
    TYPE_REAL,
    TYPE_POINTER,
    TYPE_REFERENCE,
    TYPE_ARRAY,
    TYPE_STRUCT, /* also a class, and a Rust tuple, slice or enum */
    TYPE_UNION,
    TYPE_FUNCTION,
    TYPE_TYPEDEF,
    TYPE_QUALIFIED, /* `name` is the qualifier, such as "const" */
} DataTypeKind;

typedef struct DataType DataType;

typedef enum {
    MEMBER_FIELD,
    MEMBER_BASE,         /* a base class */
    MEMBER_VIRTUAL_BASE, /* one whose offset is known only at run time */
    MEMBER_VTABLE,       /* the pointer to the virtual functions */
    MEMBER_DISCRIMINANT, /* says which variant a Rust enum holds */
    MEMBER_VARIANT,      /* a struct as large as the enum, with that variant's fields */
} MemberKind;

typedef struct {
    MemberKind kind;
    const char *name; /* NULL for a base class, and for an anonymous struct or union */
    const DataType *type;
    uint64_t offset;
    /* A bit-field starts `bit_offset` bits into the byte at `offset`. `bit_size` is 0 otherwise. */
    uint32_t bit_offset, bit_size;
} TypeMember;

typedef struct {
    const char *name;
    uint32_t slot; /* in the table of virtual functions */
} VirtualMethod;

struct DataType {
    DataTypeKind kind;
    const char *name; /* without its scopes; NULL if it has none */
    uint64_t size;    /* 0 if it is not known, as for a struct that is only declared */
    uint64_t length;  /* of an array; 0 if it is not known */
    /* What it points to, is an array of, returns or stands for. Never NULL for those kinds. */
    const DataType *target;
    bool is_declaration;
    bool is_bare; /* its name needs no `struct` or `union` before it, as in C++ */

    /* These are set once type_complete has returned it. A function's members are its parameters. */
    const TypeMember *members;
    const VirtualMethod *methods; /* those that the class itself declares */
    uint32_t member_count, method_count;
};

/* The type under any typedefs and qualifiers. */
static inline const DataType *type_strip(const DataType *type) {
    while (type->kind >= TYPE_TYPEDEF) type = type->target;
    return type;
}

static inline bool type_has_members(const DataType *type) {
    return type->kind == TYPE_STRUCT || type->kind == TYPE_UNION;
}

/* What a pointer or reference points to, or NULL for any other type. */
static inline const DataType *type_pointee(const DataType *type) {
    type = type_strip(type);
    return type->kind == TYPE_POINTER || type->kind == TYPE_REFERENCE ? type->target : NULL;
}

/* As type_strip, and a struct, union or function gets its members. If it is only declared, this may
 * search all the debug information for its definition. */
const DataType *type_complete(DeclarationReader *reader, const DataType *type);
/* 0 if it is not known. */
uint64_t type_size(DeclarationReader *reader, const DataType *type);
/* Whether two types are the same but for typedefs and qualifiers, though other units describe them.
 */
bool type_is_same(DeclarationReader *reader, const DataType *a, const DataType *b);

/* Appends a declaration as C has it: `const char *names[4]`. `name` may be empty. */
void type_append_declaration(DeclarationReader *reader, const DataType *type, Str name,
                             Buffer *out);
/* Appends what a struct is called: its qualified name, or else that of a typedef of it. */
void type_append_name(DeclarationReader *reader, const DataType *type, Buffer *out);

/* The name of the virtual function in a slot of a class's table, or NULL. `owner` gets the most
 * derived class that declares it. */
const char *type_virtual_method(DeclarationReader *reader, const DataType *type, uint32_t slot,
                                const DataType **owner);
