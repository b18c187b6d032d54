/* Finds functions in the code that no symbol or table accounts for. What is left is unidentified
 * code, which is kept too, so that comparisons and rules see every instruction. */
#pragma once

#include "inputs/binary/functions/functions.h"

typedef struct {
    ARRAY(BinaryFunction) all; /* by address */
    Arena arena;
} InferredFunctions;

/* It may read all the file's code. False when memory runs out; deinitialise it either way. */
bool inferred_functions_init(InferredFunctions *inferred, const Image *image,
                             const FunctionTable *known);
void inferred_functions_deinit(InferredFunctions *inferred);

/* The function or the unidentified code that holds an address, or NULL. */
const BinaryFunction *inferred_function_at(const InferredFunctions *inferred, uint64_t address);
