/* How much stack a function takes, from what its instructions do to the stack pointer. */
#pragma once

#include "listing/listing.h"

typedef enum {
    FRAME_EXACT,
    FRAME_REALIGNED, /* `bytes` is the most that it can be */
    FRAME_DYNAMIC,   /* `line` moves the stack pointer by an amount that is not a constant */
    FRAME_UNKNOWN,   /* the processor's instructions are not decoded, or there are too many */
} FrameCertainty;

/* The bytes below the caller's stack pointer: x86's return address, saved registers, variables,
 * arguments for calls, and what a leaf keeps in the red zone. */
typedef struct {
    FrameCertainty certainty;
    uint64_t bytes;
    uint32_t line; /* the instruction that goes deepest, or STRATA_NONE */
} StackFrame;

/* `section` is a function's, in an analysed listing. False when memory runs out. */
bool stack_frame_measure(const Listing *listing, uint32_t section, StackFrame *frame);
