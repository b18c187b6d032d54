/* Call-frame information: where the canonical frame address (CFA) is at each instruction. That is
 * the stack pointer's value before the call, and what debug information counts locals from. */
#pragma once

#include "base/range_map.h"
#include "object/content.h"
#include "object/frames/frame_entries.h"

/* From `address` on, the CFA is a register plus `offset`. */
typedef struct {
    uint64_t address;
    int64_t offset;
    uint32_t base; /* the register's number in DWARF; UINT32_MAX if the rule is not of that kind */
} FrameRow;

/* For one thread. */
typedef struct {
    SectionContent content;
    FrameSection section;
    RangeMap entries; /* to offsets; good for the addresses from `first` to `last` */
    uint64_t first, last;
    unsigned scans;   /* of the whole section, each to fill `entries` */
    uint32_t current; /* the entry that `rows` are of */
    ARRAY(FrameRow) rows;
    Arena arena; /* `failed` says that memory ran out */
} CallFrames;

/* Reads .eh_frame, or with `is_debug_frame` .debug_frame. One that is absent or damaged is empty.
 */
void call_frames_init(CallFrames *frames, const ObjectFile *file, bool is_debug_frame);
void call_frames_deinit(CallFrames *frames);

/* NULL if no entry covers the address. It lasts until the next call. */
const FrameRow *call_frames_find(CallFrames *frames, uint64_t address);

/* The name that assembly has for a register, by its number in DWARF; NULL if it has none. */
typedef const char *DwarfRegisterNamer(unsigned number);
/* NULL for a processor whose registers are not known. */
DwarfRegisterNamer *dwarf_registers_of(ObjectMachine machine);
