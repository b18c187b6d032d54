/* Works out where a file was loaded, for logs that give only addresses in the process.
 *
 * A file is loaded at a whole page, and each return address follows a call. With a few of them,
 * only one page fits. */
#pragma once

#include "object/object.h"
#include "stacktrace/logged_frame.h"

/* Files are loaded at whole pages, so these bits of an address are the same as in the file. */
#define PAGE_OFFSET_MASK 0xfff

typedef struct {
    uint64_t address;
    uint64_t module; /* a hash of the name that the log gives it, or 0 */
    FrameKind kind;
} LoggedAddress;

/* The distinct addresses of a stack. */
typedef ARRAY(LoggedAddress) LoggedAddresses;

/* What the stack has of one module: the addresses with that `module`. If it is 0, they may be in
 * other files as well. */
typedef struct {
    const ObjectFile *file;
    const LoggedAddresses *stack;
    uint64_t module;
} BiasEvidence;

/* Finds what was added to the file's addresses. False unless one answer is far beyond chance. */
bool infer_load_bias(const BiasEvidence *evidence, uint64_t *bias);
/* Whether the stack has addresses in the file at that bias, and nothing speaks against it. */
bool load_bias_fits(const BiasEvidence *evidence, uint64_t bias);
