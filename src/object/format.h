/* What an object format implements. A new one is a folder, and a row in formats.def.
 *
 * Tables are read many entries to a call, so that no loop pays for an indirect call on each. */
#pragma once

#include "object/debug_files.h"
#include "object/functions.h"
#include "object/relocations.h"
#include "object/stubs.h"

typedef struct ObjectFormat {
    const char *name;
    const char *magic;        /* what its files start with */
    const char *label_prefix; /* starts the names of a compiler's own labels */
    size_t file_size;         /* of its struct for a file, which starts with an ObjectFile */

    /* Fills in `file`, which is zeroed but for its format, path, image and mapping. */
    bool (*parse)(ObjectFile *file, Error *error);
    CopyPlanner *plan_sparse_copy; /* optional */

    /* These two are asked only for entries that the table has. */
    void (*read_symbols)(const ObjectSymbolTable *table, size_t first, size_t count,
                         ObjectSymbol *symbols);
    void (*read_relocations)(const RelocationTable *table, size_t first, size_t count,
                             ObjectRelocation *relocations);
    const RelocationType *(*relocation_type)(const ObjectFile *file, uint32_t type);
    /* Patches `content`, a copy of a debug section that has relocations. */
    bool (*relocate)(const ObjectFile *file, const ObjectSection *section, uint8_t *content,
                     Error *error);
    /* Adds them in any order. False when memory runs out. */
    bool (*find_stubs)(const ObjectFile *file, ImportStubs *stubs);
    /* As in functions.h. They are asked only of a linked file. */
    bool (*find_functions)(const ObjectFile *file, DeclaredFunctions *functions);
    bool (*find_entry_points)(const ObjectFile *file, Addresses *addresses);

    /* As in debug_files.h. The last two are optional. */
    ObjectFile *(*find_debug_file)(const ObjectFile *binary, const DebugSearch *search);
    ObjectFile *(*find_supplement)(const ObjectFile *debug, const DebugSearch *search);
    ObjectFile *(*find_embedded_symbols)(const ObjectFile *binary, const DebugSearch *search);
} ObjectFormat;

#define OBJECT_FORMAT(name) extern const ObjectFormat name##_format;
#include "object/formats.def"
#undef OBJECT_FORMAT
