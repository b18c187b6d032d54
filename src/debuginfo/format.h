/* What a format of debug information implements. A new one is a folder, and a row in formats.def.
 *
 * Each function is the one of its name in debug_info.h or details.h, and `parser` is the format's
 * own struct. A call covers a whole address or unit, so no entry or row costs an indirect call. */
#pragma once

#include "debuginfo/declarations/reader.h"
#include "debuginfo/details.h"

struct DebugFormat {
    const char *main_section; /* a file that has this is of the format */

    size_t parser_size;
    void (*parser_init)(void *parser, ArenaPool *pool); /* on zeroed storage */
    void (*parser_deinit)(void *parser);

    DebugInfo *(*open)(const DebugHost *host, DebugFile *file, void *parser);
    size_t (*read_units)(DebugInfo *info, UnitSet set, size_t lookups, void *parser);
    UnitId (*find_unit)(const DebugInfo *info, UnitSet set, uint64_t address, size_t *hint,
                        uint64_t *until);
    DebugUnit *(*unit)(DebugInfo *info, UnitId id, void *parser);
    DebugLocation (*locate)(DebugUnit *unit, uint64_t address, void *parser, uint64_t *until);

    /* The rest are optional. */
    SectionRange (*unit_range)(const DebugInfo *info, UnitId id);
    size_t (*needed_ranges)(const DebugInfo *info, uint64_t reach, SectionRange *ranges);
    UnitSource (*source)(DebugUnit *unit, uint64_t address, void *parser);
    bool (*file)(DebugUnit *unit, size_t index, void *parser, UnitFile *file);
    const uint8_t *(*file_md5)(DebugUnit *unit, const char *path, void *parser);
    void (*visit_places)(DebugUnit *unit, const char *path, void *parser, SourcePlaceVisitor *visit,
                         void *context);
    bool (*declares_noreturn)(DebugUnit *unit, uint64_t address, Str callee, void *parser);
    void (*frame_details)(DebugUnit *unit, uint64_t address, void *parser, FrameDetail *details,
                          size_t count);
    bool (*add_locals)(DebugUnit *unit, uint64_t address, void *parser, Variables *locals);
    bool (*find_static)(DebugInfo *info, uint64_t least, uint64_t address, void *parser,
                        Variable *variable);
    /* Zeroed but for its `format`. NULL when memory runs out. */
    DeclarationReader *(*create_declarations)(void *parser);
};

#define DEBUG_FORMAT(name) extern const DebugFormat name##_format;
#include "debuginfo/formats.def"
#undef DEBUG_FORMAT
