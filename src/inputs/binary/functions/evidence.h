/* The code that no symbol or table accounts for, and the signs that a function starts in it. */
#pragma once

#include "inputs/binary/functions/functions.h"

typedef struct {
    uint64_t address;
    Str code;
} CodeGap;

/* Bits, for one address. */
enum {
    EVIDENCE_ENTRY = 1,     /* the file says that a function starts here */
    EVIDENCE_CALLED = 2,    /* by a direct call */
    EVIDENCE_RELOCATED = 4, /* the loader makes a pointer to it */
    EVIDENCE_POINTED = 8,   /* code takes the address, or a word of data equals it */
    EVIDENCE_JUMPED = 16,   /* another function jumps here */
    EVIDENCE_ARM = 32,
    EVIDENCE_THUMB = 64,
};

typedef struct {
    const Image *image;
    ARRAY(CodeGap) gaps; /* by address; none is only padding */
    Map by_address;      /* EVIDENCE_ bits */
    /* A bit for each address, modulo its size, which is set if that may be in `by_address`. A sweep
     * reads this in order, where a search of the map would miss the cache. */
    uint8_t *filter;
    size_t filter_size;    /* a power of two */
    Map last_landing_pads; /* by the address of their function */
    Map literals;          /* as in CodeSweep */
    bool failed;           /* memory ran out */
} StartEvidence;

/* The image must have an architecture. */
void start_evidence_init(StartEvidence *evidence, const Image *image, const FunctionTable *known);
void start_evidence_deinit(StartEvidence *evidence);

void start_evidence_add(StartEvidence *evidence, uint64_t address, unsigned bits);

static inline unsigned start_evidence_at(const StartEvidence *evidence, uint64_t address) {
    if (!evidence->filter ||
        !(evidence->filter[address / 8 & (evidence->filter_size - 1)] >> address % 8 & 1))
        return 0;
    const MapValue *bits = map_find(&evidence->by_address, address);
    return bits ? (unsigned)bits->number : 0;
}
