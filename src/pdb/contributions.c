/* From an address to its module. Linkers sort the table of section contributions, so it is searched
 * where it lies. */
#include "pdb/pdb.h"

/* Empty sections share their address with the contribution that matters, and may follow it. */
#define MAX_EMPTY_CONTRIBUTIONS 256

/* entry = section padding offset size flags module ... */
static uint64_t start_of(const Pdb *pdb, size_t index) {
    uint64_t at = (uint64_t)index * pdb->contribution_size;
    uint16_t section = msf_u16(&pdb->contributions, at);
    return section ? pdb_address(pdb, section, msf_u32(&pdb->contributions, at + 4)) : 0;
}

static PdbContribution contribution(const Pdb *pdb, size_t index) {
    uint64_t at = (uint64_t)index * pdb->contribution_size, start = start_of(pdb, index);
    uint32_t module = msf_u16(&pdb->contributions, at + 16);
    return (PdbContribution){start, start ? start + msf_u32(&pdb->contributions, at + 8) : 0,
                             .module = module < pdb->module_count ? module : PDB_NO_MODULE};
}

/* How many start at or below `address`. */
static size_t count_passed(const Pdb *pdb, size_t count, uint64_t address, size_t hint) {
    if (hint && hint < count && start_of(pdb, hint - 1) <= address && address < start_of(pdb, hint))
        return hint;
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (start_of(pdb, middle) <= address) low = middle + 1;
        else high = middle;
    }
    return low;
}

PdbContribution pdb_contribution_at(const Pdb *pdb, uint64_t address, size_t *hint) {
    size_t count = pdb->contributions.size / pdb->contribution_size;
    size_t passed = *hint = count_passed(pdb, count, address, *hint);
    uint64_t next = passed < count ? start_of(pdb, passed) : UINT64_MAX;
    for (size_t back = 1; back <= MIN(passed, MAX_EMPTY_CONTRIBUTIONS); back++) {
        PdbContribution found = contribution(pdb, passed - back);
        if (found.start == found.end) continue;
        if (address < found.start) break;
        if (address >= found.end) return (PdbContribution){address, next, found.module, true};
        found.end = MIN(found.end, next);
        return found;
    }
    return (PdbContribution){address, next, PDB_NO_MODULE, true};
}
