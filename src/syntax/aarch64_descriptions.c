#include "syntax/aarch64.h"

const Description aarch64_descriptions[] = {
    {"nop", "Does nothing."},
    {0},
};
