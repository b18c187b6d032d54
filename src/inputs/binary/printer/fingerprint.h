/* Shows that functions of two binaries are the same without disassembling them.
 *
 * A fingerprint is a hash of a function's bytes, with each address in them replaced by what a
 * listing would say of it: its name, and the content of a constant. Two functions with one
 * fingerprint have the same listing. The reverse does not hold, since a fingerprint also sees
 * padding, and a function has none if only the tracer can tell how much of a constant it reads.
 * Only linked code for x86-64 has them. */
#pragma once

#include "base/system/parallel.h"
#include "inputs/binary/binary.h"

typedef struct {
    uint64_t hash; /* 0 if the function has none */
    /* The addresses with no name that it refers to, in order. The hash leaves them out. */
    const uint64_t *targets;
    uint32_t target_count;
} CodeFingerprint;

typedef struct {
    CodeFingerprint *items;
    Arena arenas[MAX_WORKERS];
} CodeFingerprints;

/* One for each of these functions, which binary_list gave. It works on all cores. Deinit it either
 * way. */
bool code_fingerprints_init(CodeFingerprints *fingerprints, Binary *binary,
                            const Function *const *functions, size_t count, const Task *task,
                            Error *error);
void code_fingerprints_deinit(CodeFingerprints *fingerprints);
