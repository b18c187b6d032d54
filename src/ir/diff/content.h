/* What a function refers to outside itself is part of it: a change to a global's initializer, a
 * named type or a resource changes each function that leads to it. */
#pragma once

#include "ir/model/program.h"

/* A hash of an IR_DATA definition, and of all the others that it leads to. Its own name and linkage
 * are left out. The program remembers the result, so each is hashed once. Safe on any thread. 0 if
 * memory runs out. `ignores_blobs` is IrHasher's. */
uint64_t ir_content_hash(const IrProgram *program, IrId definition, bool ignores_blobs);
