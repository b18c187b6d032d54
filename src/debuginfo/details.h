/* What debug information says beyond an address's frames: units, variables, and which functions
 * never return. Names and files are NULL where unknown. */
#pragma once

#include "base/array.h"
#include "base/str.h"
#include "debuginfo/debug_info.h"

typedef struct {
    const char *name;     /* of the main source file, as the compiler was given it */
    const char *folder;   /* where the compiler ran */
    const char *producer; /* the compiler, and with gcc the flags that shape code */
} UnitSource;

/* What the function at `address` was compiled from. */
UnitSource debug_unit_source(DebugUnit *unit, uint64_t address, DebugParser *parser);

#define MD5_SIZE 16

typedef struct {
    const char *path;   /* NULL for an entry that names none */
    const uint8_t *md5; /* or NULL */
} UnitFile;

/* An entry of the unit's table of source files. False past the last. */
bool debug_unit_file(DebugUnit *unit, size_t index, DebugParser *parser, UnitFile *file);

/* These two take a path as the unit's locations give it. */

/* The MD5 of a source file as the compiler read it, or NULL if that was not recorded. */
const uint8_t *debug_unit_file_md5(DebugUnit *unit, const char *path, DebugParser *parser);
/* Returns false to stop. `column` is 0 if it is not known. */
typedef bool SourcePlaceVisitor(void *context, uint32_t line, uint32_t column);
/* Visits each place in a source file that some of the unit's code came from, perhaps many times. */
void debug_unit_visit_places(DebugUnit *unit, const char *path, DebugParser *parser,
                             SourcePlaceVisitor *visit, void *context);

/* Whether the code at `address` was compiled knowing that the function with the symbol `callee`
 * never returns. That function may be defined in the unit, or only declared. */
bool debug_unit_declares_noreturn(DebugUnit *unit, uint64_t address, Str callee,
                                  DebugParser *parser);

typedef struct {
    const char *plain_name; /* with no scopes and no parameters */
    const char *compile_folder;
    uint64_t low_address; /* where its code starts, or 0 if that is in several pieces */
} FrameDetail;

/* Fills in a zeroed detail for each of the address's first `count` frames. */
void debug_unit_frame_details(DebugUnit *unit, uint64_t address, DebugParser *parser,
                              FrameDetail *details, size_t count);

typedef struct {
    const char *name, *file;
    const char *function; /* of a local: the plain name of the function that declares it */
    uint32_t line;
    bool has_size, has_frame_offset, has_tag_offset;
    uint64_t size;
    int64_t frame_offset;
    uint64_t tag_offset; /* for the hardware-assisted AddressSanitizer */
} Variable;

typedef ARRAY(Variable) Variables;

/* Adds the variables and parameters of the innermost function or inlined call at `address`, with
 * those of the calls inlined there. False when memory runs out. */
bool debug_unit_add_locals(DebugUnit *unit, uint64_t address, DebugParser *parser,
                           Variables *locals);

/* The static variable that holds `address` and starts no lower than `least`. No index says which
 * unit has which data, so the first call reads them all. */
bool debug_info_find_static(DebugInfo *info, uint64_t least, uint64_t address, DebugParser *parser,
                            Variable *variable);
