/* Tools such as Microsoft's BBT rearrange a program after it is linked. The PDB's records keep the
 * linker's addresses, and two OMAP tables translate between those and the image's. In any other PDB
 * the two are the same. */
#pragma once

#include "pdb/pdb.h"

/* Where an address went, or came from. The `size` bytes from there on moved together. */
typedef struct {
    uint64_t address; /* PDB_NO_ADDRESS for what the tool added or dropped */
    uint64_t size;
} PdbStretch;

static inline bool pdb_is_rearranged(const Pdb *pdb) {
    return pdb->to_linked.size != 0;
}

PdbStretch pdb_translate(const Pdb *pdb, const MsfStream *table, uint64_t address);

static inline PdbStretch pdb_to_linked(const Pdb *pdb, uint64_t address) {
    return pdb_is_rearranged(pdb) ? pdb_translate(pdb, &pdb->to_linked, address)
                                  : (PdbStretch){address, UINT64_MAX - address};
}

static inline uint64_t pdb_to_image(const Pdb *pdb, uint64_t address) {
    return pdb_is_rearranged(pdb) ? pdb_translate(pdb, &pdb->to_image, address).address : address;
}

/* Lowers `*until` to where the stretch of the image at `address` ends, or reaches `linked_end`. */
static inline void pdb_limit(uint64_t address, PdbStretch linked, uint64_t linked_end,
                             uint64_t *until) {
    if (linked.address < linked_end) linked.size = MIN(linked.size, linked_end - linked.address);
    *until = MIN(*until, address + linked.size);
}

/* Gives each of `image_sections` the extent of all that came from the linker's section of its
 * number, for a PDB that has only the linker's headers. */
void pdb_infer_image_sections(Pdb *pdb);
