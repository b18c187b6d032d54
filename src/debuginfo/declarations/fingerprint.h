/* Numbers that stand for a struct and for its members, whichever unit or file describes them. */
#pragma once

#include "base/hash.h"
#include "debuginfo/declarations/type.h"

/* A hash of a struct's name and size, and of its members' names and places. Pass the type as it
 * was declared, since a struct that has no name goes by its typedef's. */
uint64_t type_fingerprint(DeclarationReader *reader, const DataType *type);

/* `owner` is the fingerprint of a struct, or of a member that is one. */
static inline uint64_t member_fingerprint(uint64_t owner, size_t index) {
    return hash_combine(owner, index);
}
