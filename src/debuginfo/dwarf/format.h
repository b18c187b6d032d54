/* The members of dwarf_format that files other than format.c implement. */
#pragma once

#include "debuginfo/dwarf/unit.h"
#include "debuginfo/format.h"

DebugLocation dwarf_locate(DebugUnit *debug_unit, uint64_t address, void *parser, uint64_t *until);
UnitSource dwarf_unit_source(DebugUnit *debug_unit, uint64_t address, void *parser);
bool dwarf_file(DebugUnit *debug_unit, size_t index, void *parser, UnitFile *file);
const uint8_t *dwarf_file_md5(DebugUnit *debug_unit, const char *path, void *parser);
void dwarf_visit_places(DebugUnit *debug_unit, const char *path, void *parser,
                        SourcePlaceVisitor *visit, void *context);
void dwarf_frame_details(DebugUnit *debug_unit, uint64_t address, void *parser,
                         FrameDetail *details, size_t count);
bool dwarf_declares_noreturn(DebugUnit *debug_unit, uint64_t address, Str callee, void *parser);
bool dwarf_add_locals(DebugUnit *debug_unit, uint64_t address, void *parser, Variables *locals);
bool dwarf_find_static(DebugInfo *debug_info, uint64_t least, uint64_t address, void *parser,
                       Variable *variable);
DeclarationReader *dwarf_create_declarations(void *parser);
