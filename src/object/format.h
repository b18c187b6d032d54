/* What an object format implements. A new one is a folder, and a row in formats.def.
 *
 * Tables are read many entries to a call, so that no loop pays for an indirect call on each. */
#pragma once

#include "object/debug_files/candidates.h"
#include "object/functions.h"
#include "object/parsing.h"
#include "object/relocations.h"
#include "object/slices.h"
#include "object/stubs.h"

typedef struct ObjectFormat {
    const char *name;
    const char *label_prefix; /* starts the names of a compiler's own labels; may be NULL */
    size_t file_size;         /* of its struct for a file, which starts with an ObjectFile */

    /* Whether a file that starts so is of this format. */
    bool (*claims)(Str head);
    /* Optional: if `path` is a folder that stands for one file, makes it that file's. */
    bool (*find_in_folder)(char path[PATH_MAX]);
    /* Optional: the files that `image` holds, one for each processor. */
    bool (*list_slices)(Str image, ObjectSlices *slices, Error *error);
    /* Fills in `file`, which is zeroed but for its format, path, image and mapping. */
    bool (*parse)(ObjectFile *file, Error *error);
    CopyPlanner *plan_sparse_copy; /* optional */

    /* Optional: fills in a linked file's relocation tables, if parsing left that for later. False
     * when memory runs out. */
    bool (*load_relocations)(ObjectFile *file);
    /* Optional: gives a table of symbols that is too costly to make while parsing, in place of the
     * file's `symbols`. False when memory runs out. */
    bool (*load_symbols)(ObjectFile *file, ObjectSymbolTable *table);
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
    /* Optional, and asked of any file. */
    void (*find_data_in_code)(const ObjectFile *file, RangeMapBuilder *ranges, Range like);

    /* As in debug_files.h. All are optional. */
    ObjectFile *(*find_debug_file)(const ObjectFile *binary, const DebugSearch *search);
    void (*add_paths_by_build_id)(CandidatePaths *candidates, Str build_id);
    ObjectFile *(*find_supplement)(const ObjectFile *debug, const DebugSearch *search);
    ObjectFile *(*find_embedded_symbols)(const ObjectFile *binary, const DebugSearch *search);
} ObjectFormat;

#define OBJECT_FORMAT(name) extern const ObjectFormat name##_format;
#include "object/formats.def"
#undef OBJECT_FORMAT

/* All of them, and then NULL. */
extern const ObjectFormat *const object_formats[];
/* The one that claims `content`, or NULL. */
const ObjectFormat *object_format_of(Str content);
