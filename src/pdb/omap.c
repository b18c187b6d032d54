#include "pdb/omap.h"

/* table = (from to)..., which are RVAs, in order of `from`. Each entry holds up to the next. */
enum { ENTRY_SIZE = 8 };

/* Microsoft's tools write 0 for what has no counterpart, and Google's Syzygy the top bit. */
static bool is_rva(uint32_t to) {
    return to != 0 && to <= INT32_MAX;
}

PdbStretch pdb_translate(const Pdb *pdb, const MsfStream *table, uint64_t address) {
    if (address < pdb->image_base) return (PdbStretch){PDB_NO_ADDRESS, pdb->image_base - address};
    uint64_t rva = address - pdb->image_base, passed = 0, count = table->size / ENTRY_SIZE;
    for (uint64_t high = count; passed < high;) {
        uint64_t middle = (passed + high) / 2;
        if (msf_u32(table, ENTRY_SIZE * middle) <= rva) passed = middle + 1;
        else high = middle;
    }
    PdbStretch found = {PDB_NO_ADDRESS, UINT64_MAX - address};
    if (passed < count) found.size = MIN(found.size, msf_u32(table, ENTRY_SIZE * passed) - rva);
    uint32_t to = passed ? msf_u32(table, ENTRY_SIZE * passed - 4) : 0;
    if (is_rva(to)) found.address = address - msf_u32(table, ENTRY_SIZE * (passed - 1)) + to;
    return found;
}

void pdb_infer_image_sections(Pdb *pdb) {
    for (size_t i = 0; i < pdb->section_count; i++) pdb->image_sections[i].size = 0;
    const MsfStream *table = &pdb->to_linked;
    for (uint64_t at = 0; at + 2 * (uint64_t)ENTRY_SIZE <= table->size; at += ENTRY_SIZE) {
        const PdbSection *linked = pdb_section_at(pdb, msf_u32(table, at + 4));
        if (!linked) continue;
        PdbSection *section = &pdb->image_sections[linked - pdb->sections];
        if (section->size == 0) section->rva = msf_u32(table, at);
        section->size = msf_u32(table, at + ENTRY_SIZE) - section->rva;
    }
}
