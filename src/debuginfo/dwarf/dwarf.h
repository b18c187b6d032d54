/* One file's DWARF, and the way from an address or an offset to its unit. Section numbers in this
 * folder are those of the DWARF 5 standard. */
#pragma once

#include "base/system/once.h"
#include "debuginfo/debug_info.h"
#include "debuginfo/dwarf/parser.h"
#include "debuginfo/dwarf/section.h"

typedef struct Dwarf Dwarf;
typedef struct DwarfUnit DwarfUnit;

/* A unit that .debug_aranges lists, and the unlisted ones between it and the next. */
typedef struct {
    Once once;
    bool is_listed;
    DwarfUnit *units;
    size_t count;
} UnitRun;

struct Dwarf {
    DwarfImage image;
    struct DwarfInfo *info;
    DwarfUnit *skeleton;   /* in split DWARF, the unit that this file completes */
    bool holds_only_types; /* it is a .debug_types section, in the place of .debug_info */

    Once types_once;
    Dwarf *types;

    Once runs_once;
    UnitRun *runs;
    const uint64_t *run_offsets;
    size_t run_count;
    const struct AddressSet *sets;
    size_t set_count;

    atomic_size_t scans; /* look-ups that scan `sets`, until `listed` is built */
    Once listed_once;
    RangeMap listed; /* to runs */

    Once unlisted_once;
    DwarfUnit **unlisted_units;
    size_t unlisted_count;
    RangeMap unlisted;
};

/* A module's DWARF: its main file, and the others that it leads to. */
typedef struct DwarfInfo {
    DebugInfo base;
    Dwarf main;

    Once supplement_once;
    Dwarf *supplement;
    Once package_once;
    DwarfImage package;
    _Atomic(struct SplitFile *) last_split_file;

    Once statics_once;
    const struct StaticTable *statics;
} DwarfInfo;

/* Reads .debug_aranges, and builds `listed` if `count` more look-ups make that worthwhile. */
void dwarf_expect_lookups(Dwarf *dwarf, size_t count, DwarfParser *parser);
/* Reads the root of every other unit, and sets `unlisted`. */
void dwarf_read_unlisted_units(Dwarf *dwarf, DwarfParser *parser);

/* The offset in .debug_info at which a run ends. */
static inline uint64_t dwarf_run_end(const Dwarf *dwarf, size_t run) {
    return run + 1 < dwarf->run_count ? dwarf->run_offsets[run + 1]
                                      : dwarf->image.sections[DEBUG_INFO].size;
}

/* These return an opened unit, or NULL if there is none or it is broken. A listed unit's ID is the
 * index of its run. */
DwarfUnit *dwarf_unit(Dwarf *dwarf, UnitId id, DwarfParser *parser);
DwarfUnit *dwarf_unit_holding(Dwarf *dwarf, uint64_t info_offset, DwarfParser *parser);
/* Steps through a file's units from NULL, and passes over those that are empty or broken. */
DwarfUnit *dwarf_next_unit(Dwarf *dwarf, const DwarfUnit *previous, DwarfParser *parser);

/* The file that dwz moved shared entries to, or NULL. */
Dwarf *dwarf_supplement(Dwarf *dwarf, DwarfParser *parser);
/* DWARF 4's type units, as a file of their own, or NULL. */
Dwarf *dwarf_type_file(Dwarf *dwarf, DwarfParser *parser);

/* Whether a range is real code, not what a linker left of discarded code. */
bool dwarf_is_live(const Dwarf *dwarf, uint64_t start, uint64_t end);
/* A range's rank among overlapping ones: the first described wins, as the linker keeps the first
 * copy; one from address 0 comes last, since it may be discarded code. */
static inline uint32_t dwarf_rank(uint64_t start, size_t order) {
    return start == 0 ? 0 : UINT32_MAX - (uint32_t)order;
}

/* Tells the host "PATH: SECTION+0xOFFSET: MESSAGE". */
void dwarf_warn(const Dwarf *dwarf, DwarfSectionId section, uint64_t offset, const char *message);
void dwarf_warn_no_memory(const Dwarf *dwarf);
