/* Import stubs: code that the linker writes to jump to a function through a slot, as in ELF's
 * procedure linkage table. They have no symbols, so their names are worked out. */
#pragma once

#include "base/array.h"
#include "object/object.h"

typedef struct {
    uint64_t address, size;
    uint64_t slot;     /* holds the address that it jumps to */
    const char *name;  /* of that function; NULL if nothing names it */
    uint64_t resolver; /* if the callee is one of the file's own indirect functions, or 0 */
    uint64_t target;   /* if it jumps straight to one of the file's own functions, or 0 */
} ImportStub;

typedef ARRAY(ImportStub) ImportStubs;

/* Fills an empty array, in order of address. A stub of a shape that is not known is left out. False
 * when memory runs out. */
bool object_find_stubs(const ObjectFile *file, ImportStubs *stubs);

/* The stub that holds `address`, or NULL. */
const ImportStub *import_stub_at(const ImportStubs *stubs, uint64_t address);
