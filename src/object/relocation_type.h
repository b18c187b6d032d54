/* What a type of relocation computes, in terms that every object format shares. */
#pragma once

#include "base/common.h"

/* What an assembler writes around a name: `%hi(` and `)`. NULL is nothing. */
typedef struct {
    const char *before, *after;
} Spelling;

/* What a relocation puts in its place, from a symbol S, an addend A and the place P. */
typedef enum {
    RELOCATION_ABSOLUTE,  /* S + A, or some of its bits */
    RELOCATION_RELATIVE,  /* S + A - P */
    RELOCATION_HIGH,      /* the high part of either, which another instruction completes */
    RELOCATION_FROM_BASE, /* S + A - GOT */
    RELOCATION_BASE,      /* the GOT's own address */
    RELOCATION_OFFSET,    /* S + A, counted from something else, such as the thread pointer */
    RELOCATION_INDIRECT,  /* something that the linker makes for S, such as a slot of the GOT */
    RELOCATION_PAIRED,    /* the low part of what the relocation at S gives */
    RELOCATION_CALL_PAIR, /* both parts of a call, in this instruction and the next */
    RELOCATION_SUBTRACT,  /* takes S + A from what the relocation before it gave */
    RELOCATION_MARKER,    /* nothing: it marks an instruction that the linker may rewrite */

    /* The loader applies these. */
    RELOCATION_SLOT,              /* S, in a slot of the GOT */
    RELOCATION_IMPORT,            /* S, in a slot that Windows code names __imp_S */
    RELOCATION_COPY,              /* the content of S, from the library that has it */
    RELOCATION_REBASE,            /* A, moved by as much as the file was */
    RELOCATION_RESOLVER,          /* what the function at A returns */
    RELOCATION_THREAD_OFFSET,     /* a thread-local variable's offset from the thread pointer */
    RELOCATION_THREAD_MODULE,     /* the number of its module; the next word has its offset there */
    RELOCATION_THREAD_DESCRIPTOR, /* a function that finds it, and that function's argument */
} RelocationKind;

typedef struct {
    uint16_t number; /* the format's own */
    RelocationKind kind;
    uint8_t size; /* of the bytes that it fills; 0 for some bits of an instruction, or a pointer */
    Spelling spelling;
} RelocationType;
