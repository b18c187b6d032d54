/* A program database, in which Windows' linkers leave a program's debug information. This folder
 * reads its streams for both object/pdb, which wants symbols, and debuginfo/pdb, which wants lines
 * and inlined calls. It follows LLVM's "The PDB File Format" and Microsoft's cvinfo.h.
 *
 * Opening reads only headers and the list of modules. A reader that takes an arena may copy into it
 * what is not stored in one piece, and leaves it `failed` when memory runs out. */
#pragma once

#include "pdb/records.h"

#define PDB_BUILD_ID_SIZE 20
/* A PDB has no sections of debug information, so the whole of it stands as one, with this name. */
#define PDB_SECTION ".pdb"

/* A section of the program. */
typedef struct {
    char name[9];
    uint32_t rva, size;
    bool is_code, is_writable;
} PdbSection;

/* What one object file gave to the program. The PDB calls it a module. */
typedef struct {
    const char *name;
    MsfStream symbols;
    MsfStream subsections; /* lines, files and inlined functions */
} PdbModule;

/* The TPI stream has the types. The IPI stream has, in the same form, names of functions and other
 * IDs. */
typedef struct {
    MsfStream records;
    MsfStream landmarks; /* pairs of an index and its record's offset, some kilobytes apart */
    uint32_t first, end; /* of the indexes */
} PdbTypeStream;

typedef struct Pdb {
    char build_id[PDB_BUILD_ID_SIZE]; /* the GUID and the age, as the program has them */
    uint16_t machine;
    uint64_t image_base; /* only the program has this; while it is 0, addresses are RVAs */

    PdbSection *sections; /* as the linker laid them out, and as records count them */
    size_t section_count;
    PdbSection *image_sections; /* the same, unless the program was rearranged: see omap.h */
    size_t image_section_count;
    MsfStream to_linked, to_image;

    PdbModule *modules;
    size_t module_count;

    MsfStream contributions;
    uint32_t contribution_size;
    MsfStream globals;    /* the records of public symbols, and of variables outside functions */
    MsfStream public_map; /* the offsets of the public ones, in order of address */
    struct {
        uint16_t section; /* 0 if there is none */
        uint32_t offset;
    } thunk_table; /* of an incremental link, which calls each function through a jump in it */
    MsfStream strings;
    PdbTypeStream types, ids;
} Pdb;

/* Whether a file that starts so is a PDB, even of a kind that pdb_init refuses. */
bool pdb_has_magic(Str head);
bool pdb_init(Pdb *pdb, Str image, Arena *arena, Error *error);

#define PDB_NO_ADDRESS UINT64_MAX

/* Sections count from 1. What the linker discarded is in section 0. */
static inline uint64_t pdb_address(const Pdb *pdb, uint16_t section, uint32_t offset) {
    if (section == 0 || section > pdb->section_count) return PDB_NO_ADDRESS;
    return pdb->image_base + pdb->sections[section - 1].rva + offset;
}

/* The linker's section that holds an address, or NULL. */
const PdbSection *pdb_section_at(const Pdb *pdb, uint64_t address);

/* Reads an offset and then a section, which is how records give an address. */
static inline uint64_t pdb_take_address(const Pdb *pdb, Cursor *cursor) {
    uint32_t offset = cursor_u32(cursor);
    return pdb_address(pdb, cursor_u16(cursor), offset);
}

#define PDB_NO_MODULE UINT32_MAX

/* A stretch of the program that came from one section of one module, or a gap between two. */
typedef struct {
    uint64_t start, end;
    uint32_t module; /* for a gap, the one before it; or PDB_NO_MODULE */
    bool is_gap;
} PdbContribution;

/* The one that holds `address`. `*hint` may start with any value, and makes it quick to ask for the
 * same one again. */
PdbContribution pdb_contribution_at(const Pdb *pdb, uint64_t address, size_t *hint);
