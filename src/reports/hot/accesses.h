/* Gives a profile's samples to the accesses to structs that they were taken in. */
#pragma once

#include "inputs/binary/profiled.h"
#include "render/terminal.h"

/* It lasts only for the visit. */
typedef struct {
    const strata_hot_function *function;
    const MemberAccess *access;
    uint64_t address;
    bool writes;
    double share;
} SampledAccess;

typedef struct {
    const Profile *profile;
    const strata_hot_module *module; /* NULL for all */
    /* Each function takes a disassembly, so only the hottest are examined. */
    size_t most_functions;
    double least_share;
    bool (*visit)(void *context, const SampledAccess *sampled); /* false if memory ran out */
    void *context;
    ProfiledCode *code; /* what has been disassembled already, or NULL */
} AccessSampler;

/* Visits each access that has samples. */
bool sample_accesses(const AccessSampler *sampler, strata_member_coverage *coverage,
                     const Task *task, Error *error);

/* These say how samples were given to instructions, and what became of them. */
void member_coverage_write_text(const strata_member_coverage *coverage, Terminal *terminal);
void member_coverage_write_json(const strata_member_coverage *coverage, Buffer *out);
