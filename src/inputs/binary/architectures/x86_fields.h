/* Where in an instruction of x86-64 the numbers are that may be addresses. x86_length.c finds them.
 */
#pragma once

#include "base/str.h"

typedef struct {
    uint8_t size;
    uint8_t displacement; /* the offset of one of 4 bytes; 0 if there is none */
    bool is_from_pc;      /* the displacement counts from the instruction's end */
    /* The most bytes that it may read or write at the displacement. 0 if it only takes the address,
     * or adds a register to it. */
    uint8_t access_size;
    uint8_t immediate_size; /* the immediate ends the instruction */
    bool is_branch;         /* the immediate counts from the instruction's end */
} X86Fields;

/* For the instruction that starts `code`, which is not empty. False if that is cut short. */
bool x86_64_find_fields(Str code, X86Fields *fields);
