#include "syntax/wasm.h"

const Description wasm_descriptions[] = {
    {"nop", "Does nothing."},
    {0},
};
