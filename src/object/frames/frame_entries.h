/* The entries of .eh_frame and .debug_frame. Each section is a list of frame description entries
 * (FDEs), one for each function, and of the common entries (CIEs) that those point to. See DWARF 5
 * section 6.4, and the Linux Standard Base, "Exception Frames". */
#pragma once

#include "object/object.h"

typedef struct {
    const ObjectFile *file;
    Str bytes;
    uint64_t address; /* of those bytes, which some addresses in them count from */
    bool is_debug_frame;
} FrameSection;

/* In place of a DW_EH_PE_ value; and two of the bits of one. */
#define ENCODING_NONE 0xff
#define ENCODING_FROM_PLACE 0x10
#define ENCODING_INDIRECT 0x80

typedef struct {
    uint8_t function_encoding, table_encoding; /* the first is ENCODING_NONE if it can't be read */
    bool has_augmentation;
    uint64_t code_alignment;
    int64_t data_alignment;
    Cursor instructions;
} CommonEntry;

typedef struct {
    const FrameSection *section;
    uint64_t offset, next_offset;
    uint64_t address, size;
    uint64_t exception_table; /* or 0 */
    Cursor instructions;
    CommonEntry common;
    uint64_t common_offset; /* plus 1 */
} FrameEntry;

/* Reads the first FDE from `next_offset` on. Set that and `section`, and zero the rest. */
bool frame_entry_next(FrameEntry *entry);

/* A number in one of the DW_EH_PE_ encodings, which exception tables use too. */
uint64_t frame_read_number(const ObjectFile *file, Cursor *cursor, uint8_t encoding);
/* An address in one of the DW_EH_PE_ encodings. The cursor must be in `section`. 0 if the address
 * is relative to a base that is not known. */
uint64_t frame_read_address(const FrameSection *section, Cursor *cursor, uint8_t encoding);
