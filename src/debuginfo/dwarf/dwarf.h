/* One file's DWARF, and the way from an address or an offset to its unit.
 *
 * Everything is parsed on first use, once, by whichever thread gets there first. Damage costs only
 * the unit that it is in: the host hears of it, and look-ups give what is left. */
#pragma once

#include "base/once.h"
#include "debuginfo/dwarf/section.h"
#include "debuginfo/dwarf/workspace.h"

typedef struct Dwarf Dwarf;
typedef struct Unit Unit;

typedef bool SplitImageCheck(void *context, const DwarfImage *image);

/* What the reader needs from outside, since it does no I/O. Images live as long as the host. */
typedef struct {
    void *context;
    void (*warn)(void *context, const char *message);
    /* Where code is. Ranges that start elsewhere describe code that the linker discarded. */
    RangeMap code;
    /* Linkers move discarded code to 0. Where real code starts there, is [0, end) real? */
    bool (*is_code_from_zero)(void *context, uint64_t end);
    /* These return NULL if there is no such file. */
    const DwarfImage *(*open_supplement)(void *context);
    const DwarfImage *(*open_package)(void *context);
    /* Offers the files that may be a unit's .dwo until `check` accepts one. */
    bool (*open_split)(void *context, const char *folder, const char *name, SplitImageCheck *check,
                       void *check_context);
} DwarfHost;

/* A unit that .debug_aranges lists, and the unlisted ones between it and the next. */
typedef struct {
    Once once;
    bool is_listed;
    Unit *units;
    size_t count;
} UnitRun;

struct Dwarf {
    DwarfImage image;
    const DwarfHost *host;
    Unit *skeleton; /* in split DWARF, the unit that this file completes */
    bool is_supplement;

    Once runs_once;
    UnitRun *runs;
    const uint64_t *run_offsets;
    size_t run_count;
    const struct AddressSet *sets;
    size_t set_count;

    atomic_size_t scans; /* of the sets, for want of `listed` */
    Once listed_once;
    RangeMap listed; /* to runs */

    Once unlisted_once;
    Unit **unlisted_units;
    size_t unlisted_count;
    RangeMap unlisted;

    Once supplement_once;
    Dwarf *supplement;
};

/* A Dwarf owns nothing: what it builds is in the workspaces. */
static inline void dwarf_init(Dwarf *dwarf, const DwarfImage *image, const DwarfHost *host) {
    *dwarf = (Dwarf){.image = *image, .host = host};
}

/* Units with code are numbered: first the runs, then the unlisted units. */
typedef uint32_t UnitId;
#define NO_UNIT RANGE_NONE

/* Reads .debug_aranges, and sets `runs`. */
void dwarf_read_listed_units(Dwarf *dwarf, Workspace *workspace);
/* Sets `listed` too. */
void dwarf_map_listed_units(Dwarf *dwarf, Workspace *workspace);
/* Does as much of that as `count` more look-ups are worth. */
void dwarf_expect_lookups(Dwarf *dwarf, size_t count, Workspace *workspace);
/* Reads the root of every other unit, and sets `unlisted`. clang and rustc leave units out of
 * .debug_aranges, so a miss there proves nothing; but this is slow, so it waits for one. */
void dwarf_read_unlisted_units(Dwarf *dwarf, Workspace *workspace);

/* Each needs its units to have been read. */
UnitId dwarf_listed_unit_at(const Dwarf *dwarf, uint64_t address);

static inline UnitId dwarf_unlisted_unit_at(const Dwarf *dwarf, uint64_t address) {
    uint32_t index = range_map_find(&dwarf->unlisted, address);
    return index == RANGE_NONE ? NO_UNIT : (UnitId)dwarf->run_count + index;
}

/* The part of .debug_info that a run covers. */
static inline uint64_t dwarf_run_end(const Dwarf *dwarf, size_t run) {
    return run + 1 < dwarf->run_count ? dwarf->run_offsets[run + 1]
                                      : dwarf->image.sections[DEBUG_INFO].size;
}

/* These return an opened unit, or NULL if there is none or it is broken. */
Unit *dwarf_unit(Dwarf *dwarf, UnitId id, Workspace *workspace);
Unit *dwarf_unit_at(Dwarf *dwarf, uint64_t address, Workspace *workspace);
Unit *dwarf_unit_holding(Dwarf *dwarf, uint64_t info_offset, Workspace *workspace);

/* The file that dwz moved shared entries to, or NULL. */
Dwarf *dwarf_supplement(Dwarf *dwarf, Workspace *workspace);

/* Whether a range is real code, not what a linker left of discarded code. */
bool dwarf_is_live(const Dwarf *dwarf, uint64_t start, uint64_t end);
/* A range's rank among overlapping ones: the first described wins, as the linker keeps the first
 * copy; one from address 0 comes last, since it may be discarded code. */
static inline uint32_t dwarf_rank(uint64_t start, size_t order) {
    return start == 0 ? 0 : UINT32_MAX - (uint32_t)order;
}

/* Tells the host "PATH: SECTION+0xOFFSET: MESSAGE". */
void dwarf_warn(const Dwarf *dwarf, DwarfSectionId section, uint64_t offset, const char *message);
