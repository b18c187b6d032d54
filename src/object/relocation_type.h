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
    RELOCATION_INDIRECT,  /* something of the linker's making that stands for S */
    RELOCATION_PAIRED,    /* the low part of what the relocation at S gives */
    RELOCATION_CALL_PAIR, /* both parts of a call, in this instruction and the next */
    RELOCATION_SUBTRACT,  /* takes S + A from what the relocation before it gave */
    /* The loader applies these. */
    RELOCATION_REBASE,        /* A, moved by as much as the file was */
    RELOCATION_RESOLVER,      /* what the function at A returns */
    RELOCATION_THREAD_OFFSET, /* the offset of a thread's variable from the thread pointer */
} RelocationKind;

typedef struct {
    uint16_t number; /* the format's own */
    RelocationKind kind;
    Spelling spelling;
} RelocationType;
