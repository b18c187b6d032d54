/* A binary as it would lie in memory: its bytes, what its relocations put in them, and which of its
 * code is ARM, Thumb or data. Addresses are placed ones (see ObjectSection). */
#pragma once

#include "base/map.h"
#include "inputs/binary/architectures/architecture.h"
#include "object/stubs.h"
#include "symbolize/module.h"

typedef struct {
    const ObjectFile *file;
    const Architecture *architecture; /* NULL if it is not known */
    uint64_t base;                    /* what FORM_FROM_BASE counts from, or 0 */
    RangeMap modes;
    bool lacks_mapping_symbols; /* a stripped ARM file: nothing marks the data in its code */
    Map relocations;            /* by place: a table's number above the number of the first entry */
    Map alignments;             /* by address: the size of padding that the linker is yet to trim */
    Map resolvers;              /* by address: the name of the indirect function that it resolves */
    Map thread_locals;          /* by offset: the name of a thread's variable */
    ImportStubs stubs;
    Arena arena;
} Image;

/* False when memory runs out. */
bool image_init(Image *image, Module *module);
void image_deinit(Image *image);

/* From an address to the end of its section. Empty if the file does not hold those bytes. */
Str image_bytes(const Image *image, uint64_t address);
/* The address as objdump prints it. */
uint64_t image_shown_address(const Image *image, uint64_t address);

static inline uint64_t image_wrap(const Image *image, uint64_t address) {
    return image->file->is_64_bit ? address : (uint32_t)address;
}

/* Where a pointer to code points: Thumb's have their low bit set. */
static inline uint64_t image_code_address(const Image *image, uint64_t pointer) {
    return image->file->machine == MACHINE_ARM ? pointer & ~1ULL : pointer;
}

static inline size_t image_pointer_size(const Image *image) {
    return image->file->is_64_bit ? 8 : 4;
}

/* Whether it has code, other than the linker's stubs. */
static inline bool section_has_functions(const ObjectSection *section) {
    return section->is_code && section->role != SECTION_STUBS && !section->is_omitted;
}

/* The size of all such sections. */
uint64_t image_code_size(const Image *image);

/* Whether a word there may be an address, though no relocation says so. */
static inline bool image_may_hold_addresses(const ObjectFile *file, const ObjectSection *section) {
    return file->has_fixed_address || (section->is_writable && file->has_packed_relocations);
}

/* Whether an address holds the usual code, Thumb or data. Lowers `until` to where that changes. */
Mode image_mode(const Image *image, uint64_t address, uint64_t *until);

typedef struct {
    uint32_t number;
    const RelocationType *type; /* NULL if the number is not known */
    ObjectSymbol symbol;
    int64_t addend;
    bool has_addend; /* or else that is in the bytes */
} Relocation;

static inline bool relocation_is(const Relocation *relocation, RelocationKind kind) {
    return relocation->type && relocation->type->kind == kind;
}

/* Gets the first relocation at a place if `which` is 0, or the second if it is 1. False if there is
 * none. */
bool image_relocation(const Image *image, uint64_t place, size_t which, Relocation *relocation);

/* Reads a number of 1 to 8 bytes, with no relocation applied. False if the file does not hold those
 * bytes. */
bool image_read_raw(const Image *image, uint64_t address, size_t size, uint64_t *value);
/* As image_read_raw, with any relocation applied. False if only the linker or the loader can tell
 * the value. */
bool image_read(const Image *image, uint64_t address, size_t size, uint64_t *value);

void addresses_sort(Addresses *addresses);

static inline int64_t sign_extend(uint64_t value, size_t size) {
    unsigned unused = 64 - 8 * (unsigned)size;
    return (int64_t)(value << unused) >> unused;
}
