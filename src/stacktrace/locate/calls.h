/* Tells from the code itself whether an address can be a return address. */
#pragma once

#include "object/object.h"

typedef enum {
    CALL_UNKNOWN, /* the file has no code there, or its processor's calls are not known here */
    CALL_ABSENT,
    CALL_PRESENT,
} CallEvidence;

/* Whether the instruction that ends at `address` is a call. */
CallEvidence call_before(const ObjectFile *file, uint64_t address);

/* How much a call before an address tells: other addresses have one about once in 2^bits. 0 for a
 * processor whose calls are not known. */
unsigned call_evidence_bits(const ObjectFile *file);

bool is_code_address(const ObjectFile *file, uint64_t address);
