/* A module's debug information, in any format: from an address to its unit, and from there to its
 * function, inlined calls and line. details.h has what is asked more rarely.
 *
 * Everything is parsed on first use, once, by whichever thread gets there first. Damage costs only
 * the unit that it is in: the host hears of it, and look-ups give what is left. */
#pragma once

#include "debuginfo/host.h"
#include "debuginfo/scope.h"

#include <stdatomic.h>

typedef struct DebugFormat DebugFormat;

/* The first format of which `file` has the main section, or NULL. */
const DebugFormat *debug_format_of(const void *file,
                                   bool (*has_section)(const void *file, const char *name));

/* What one thread needs in order to parse: scratch space, and an arena for the tables that it
 * builds. Other threads go on to read those, so it must outlive all that it has worked on. */
typedef struct DebugParser DebugParser;

/* NULL when memory runs out. */
DebugParser *debug_parser_create(ArenaPool *pool);
void debug_parser_destroy(DebugParser *parser);

/* Each format's own struct starts with this. It owns nothing: it and its tables are in parsers. */
typedef struct {
    const DebugFormat *format;
    const DebugHost *host;
} DebugInfo;

/* NULL, with a warning, when memory runs out. */
DebugInfo *debug_info_open(const DebugFormat *format, const DebugHost *host, DebugFile *file,
                           DebugParser *parser);

/* What one run of a compiler described. Each format's own struct starts with this. */
typedef struct {
    DebugInfo *info;
    atomic_bool is_damaged; /* some of it could not be read, here or in a file that it needs */
    /* Until this is set, a look-up scans for its line and builds no table. The first one sets it.
     */
    atomic_bool is_asked_often;
} DebugUnit;

/* A file has an index from addresses to units, such as .debug_aranges. clang and rustc leave units
 * out of it, so a miss there proves nothing. Finding the unlisted units is slow, so that is done
 * only after a miss. */
typedef enum { UNITS_LISTED, UNITS_UNLISTED } UnitSet;

/* Units are numbered in the order of the file: first the listed ones, then the others. */
typedef uint32_t UnitId;
#define NO_UNIT RANGE_NONE

/* Makes a set ready for about `lookups` more look-ups. Returns a bound on its IDs. */
size_t debug_info_read_units(DebugInfo *info, UnitSet set, size_t lookups, DebugParser *parser);
#define EVERY_ADDRESS UINT32_MAX

/* Which unit of a set that has been read covers `address`. `hint` is range_map_find_near's. If the
 * set was read for EVERY_ADDRESS, `until` may be given, and is lowered to where that changes. */
UnitId debug_info_find_unit(const DebugInfo *info, UnitSet set, uint64_t address, size_t *hint,
                            uint64_t *until);
/* NULL for NO_UNIT, and for a unit that is broken. */
DebugUnit *debug_info_unit(DebugInfo *info, UnitId id, DebugParser *parser);
/* The unit that covers one address, or NULL. It reads and searches the listed units, and then, if
 * need be, the unlisted. */
DebugUnit *debug_info_unit_at(DebugInfo *info, uint64_t address, DebugParser *parser);

/* Each member is NULL or 0 where the unit does not say. */
typedef struct {
    const Scope *scope; /* the innermost */
    const char *file;
    uint32_t line, column, discriminator;
    bool is_padding; /* it is between functions, so the symbol table need not be asked */
} DebugLocation;

/* The innermost scope and the source position of an address. Unless `until` is NULL, `*until` is
 * lowered to the first address at which the answer may differ. */
DebugLocation debug_unit_locate(DebugUnit *unit, uint64_t address, DebugParser *parser,
                                uint64_t *until);

/* These two let the host inflate what will be read before a parser has to wait for it. */

typedef struct {
    const DebugSection *section;
    uint64_t offset, size;
} SectionRange;

/* Where a unit is stored. The size is 0 if it has been read already. */
SectionRange debug_info_unit_range(const DebugInfo *info, UnitId id);

#define MAX_NEEDED_RANGES 8
/* What reading units as far as the offset `reach` will take of all sections, in the order in which
 * it is wanted. Returns how many ranges. */
size_t debug_info_needed_ranges(const DebugInfo *info, uint64_t reach,
                                SectionRange ranges[MAX_NEEDED_RANGES]);
