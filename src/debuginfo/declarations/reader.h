/* What the source declared: types, variables and the signatures of functions.
 *
 * A DeclarationReader reads them on demand, and owns all that it returns. It is for one thread.
 * When memory runs out it gives less, and `arena.failed` is set. */
#pragma once

#include "base/arena.h"
#include "base/range_map.h"
#include "debuginfo/debug_info.h"
#include "debuginfo/declarations/type.h"

#include <strata/common.h>

/* A register's name, by the number that the processor's ABI gives it; NULL if it is not known. */
typedef const char *RegisterNamer(unsigned number);

/* Each format's own struct starts with this. */
struct DeclarationReader {
    const struct DeclarationFormat *format;
    DebugInfo *info;
    DebugParser *parser;
    RegisterNamer *register_name;
    Arena arena;
};

/* The reader uses `parser` until it is destroyed. NULL if the format has no declarations, or with
 * a warning if memory ran out. */
DeclarationReader *declaration_reader_create(DebugInfo *info, DebugParser *parser,
                                             RegisterNamer *register_name);
void declaration_reader_destroy(DeclarationReader *reader);

/* A function's body, a block in it, or a call inlined into it. Numbered parents first. */
typedef struct {
    uint32_t end;          /* the scopes inside this one are those from it up to here */
    uint32_t inline_depth; /* how many inlined calls it is inside */
} VariableScope;

typedef struct {
    const char *name, *file; /* NULL where unknown */
    const DataType *type;
    uint32_t scope;
    bool is_computed; /* somewhere it has a location of a kind that is not read */
    uint32_t line;    /* of its declaration, or 0 */
} LocalVariable;

typedef enum {
    STORAGE_REGISTER,    /* `base` holds it */
    STORAGE_SUM,         /* it is stored nowhere, but equals base + offset */
    STORAGE_ENTRY_VALUE, /* the same, with what `base` held when the function was entered */
    STORAGE_CONSTANT,    /* it equals `offset` */
    STORAGE_MEMORY,      /* it is at base + offset */
    STORAGE_INDIRECT,    /* its address is at base + offset */
} StorageKind;

/* Where a variable, or a piece of one, is while the code from `start` up to `end` is about to run.
 */
typedef struct {
    uint64_t start, end;
    uint32_t variable;
    StorageKind kind;
    const char *base; /* a register's name; NULL for the canonical frame address */
    int64_t offset;
    uint32_t piece_offset, piece_size; /* in bytes; the size is 0 for the whole variable */
    bool is_home;                      /* it is there throughout its scope */
} VariableLocation;

/* A zeroed one is empty, and one may be filled many times. */
typedef struct {
    ARRAY(VariableScope) scopes;
    ARRAY(LocalVariable) variables;
    ARRAY(VariableLocation) locations;
    RangeMap scope_at;    /* to the innermost */
    bool has_temporaries; /* the language puts objects that have no name on the stack */
    bool is_cut_short;    /* it has more locations than are read */
    void *units[2];       /* the format's own: where the function's symbols are declared */
    Arena arena;
} FunctionVariables;

/* Reads the function that holds `address`, with all that is inlined into it. False if the debug
 * information has no such function. */
bool function_variables_read(FunctionVariables *function, DeclarationReader *reader,
                             uint64_t address);
void function_variables_deinit(FunctionVariables *function);

static inline bool scope_holds(const FunctionVariables *function, uint32_t outer, uint32_t inner) {
    return inner >= outer && inner < function->scopes.items[outer].end;
}

/* A function, or a variable at a fixed address. `type` is NULL if none was found. */
typedef struct {
    const char *name; /* without its scopes */
    const DataType *type;
    uint64_t address; /* of a variable that the unit defines; else 0 */
    bool is_external; /* other units can refer to it */
} GlobalDeclaration;

/* These look only at what `function`'s own source file declares. */
GlobalDeclaration declaration_of_symbol(DeclarationReader *reader,
                                        const FunctionVariables *function, Str symbol);
GlobalDeclaration declaration_at(DeclarationReader *reader, const FunctionVariables *function,
                                 uint64_t address);

/* A struct, class, union or enum that a unit defines, or a typedef. */
typedef struct {
    Str name; /* with its scopes */
    void *unit;
    uint64_t offset;
} NamedType;

/* Return false to stop. `type` lasts only for the call. */
typedef bool NamedTypeVisitor(void *context, const NamedType *type);

/* A type that is defined inside a function is named as FUNCTION::TYPE. */
typedef enum { TYPES_OUTSIDE_FUNCTIONS, TYPES_INSIDE_FUNCTIONS } TypeScope;

/* Visits those of every unit, so a header's come once for each unit that includes it. */
void declarations_visit_types(DeclarationReader *reader, TypeScope scope, NamedTypeVisitor *visit,
                              void *context);
const DataType *declarations_read_type(DeclarationReader *reader, const NamedType *type);

typedef struct {
    const char *file; /* NULL if it is not known */
    uint32_t line;
} TypeSource;

TypeSource type_source(DeclarationReader *reader, const DataType *type);

/* What a format implements: each is the function above or in type.h that has its name. */
typedef struct DeclarationFormat {
    void (*destroy)(DeclarationReader *reader);
    bool (*read_function)(FunctionVariables *function, DeclarationReader *reader, uint64_t address);
    GlobalDeclaration (*of_symbol)(DeclarationReader *reader, const FunctionVariables *function,
                                   Str symbol);
    GlobalDeclaration (*at)(DeclarationReader *reader, const FunctionVariables *function,
                            uint64_t address);
    void (*visit_types)(DeclarationReader *reader, TypeScope scope, NamedTypeVisitor *visit,
                        void *context);
    const DataType *(*read_type)(DeclarationReader *reader, const NamedType *type);
    /* These take a type that has been stripped. */
    const DataType *(*complete)(DeclarationReader *reader, const DataType *type);
    /* These take any that has a name. */
    const char *(*qualified_name)(DeclarationReader *reader, const DataType *type);
    TypeSource (*source)(DeclarationReader *reader, const DataType *type);
} DeclarationFormat;
