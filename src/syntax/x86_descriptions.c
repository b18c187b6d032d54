#include "syntax/x86.h"

const Description x86_descriptions[] = {
    {"nop", "Does nothing."},
    {0},
};
