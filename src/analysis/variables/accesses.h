/* Which object an instruction touches, and which part of it. */
#pragma once

#include "analysis/variables/pointers.h"

/* Each operation has two, since it may load or store a pair. */
typedef struct KnownAccess {
    bool is_begun;
    const DataType *leaf;      /* the type of what is there, if the access is to exactly that */
    const DataType *vtable_of; /* the class, if that is its pointer to its virtual functions */
    const void *key, *owner; /* stand for the member or variable, and for the struct that has it */
} KnownAccess;

typedef struct {
    Pointer pointer;
    MemberPath path;
    bool is_named;   /* the object has a name; if not, only its type is known */
    bool is_library; /* that name is from a system header */
    unsigned loads;  /* how many pointers that name goes through */
} ResolvedAccess;

/* Which bytes of an operation's memory operand are meant. */
typedef enum { PART_FIRST, PART_SECOND, PART_ALL } AccessPart;

/* False if nothing is known of the access, or if what is known disagrees. Names are those that hold
 * at the operation `naming`. For an operation that touches no memory, it resolves the address. */
bool access_resolve(NamedFunction *function, uint32_t operation, AccessPart part, uint32_t naming,
                    ResolvedAccess *resolved);
/* The same for the load that a value came from. False too if the memory may have been written
 * since, unless `may_step` and load_step says how. */
bool access_resolve_load(NamedFunction *function, ValueId loaded, uint32_t naming, bool may_step,
                         ResolvedAccess *resolved);

/* "++" or "--" if the one store to a loaded pointer's place since then has stepped it by an
 * element, as `*s->p++` does. Otherwise NULL. */
const char *load_step(NamedFunction *function, ValueId loaded, uint32_t naming);

const KnownAccess *access_of_load(NamedFunction *function, ValueId loaded);
/* Call this before naming anything. */
void accesses_find_stores(NamedFunction *function);

/* wording.c */

/* Appends an access as an expression, such as `s->io.read` or `(Reader *)->io.read`. */
void access_append_text(NamedFunction *function, const ResolvedAccess *access, uint32_t naming,
                        Buffer *out);
/* Appends the part of it from its first member on. Returns the struct that has that, or NULL. */
const DataType *access_append_member(NamedFunction *function, const ResolvedAccess *access,
                                     uint32_t naming, Buffer *out);
/* Appends a variable's name, and the member if the location has only a piece of it. */
void location_append_name(NamedFunction *function, const VariableLocation *location, Buffer *out);
/* Appends a type's name without its template arguments. */
void type_append_short_name(NamedFunction *function, const DataType *type, Buffer *out);
