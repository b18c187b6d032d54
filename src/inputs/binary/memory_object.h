/* An object that is in no file of its own, such as one fresh from a compiler or an archive's
 * member, opened as a binary. A zeroed one is empty. */
#pragma once

#include "inputs/binary/binary.h"

typedef struct {
    Binary *binary;
    int descriptor; /* of a file that is only in memory; open if there is a binary */
} MemoryObject;

/* Copies `bytes`. `name` stands for the object in messages. */
bool memory_object_init(MemoryObject *object, Str bytes, const char *name, Error *error);
void memory_object_deinit(MemoryObject *object);
