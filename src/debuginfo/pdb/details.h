/* The members of the format that debuginfo/details.h describes. */
#pragma once

#include "debuginfo/details.h"

UnitSource pdb_unit_source(DebugUnit *debug_unit, uint64_t address, void *parser);
bool pdb_unit_file(DebugUnit *debug_unit, size_t index, void *parser, UnitFile *file);
const uint8_t *pdb_file_md5(DebugUnit *debug_unit, const char *path, void *parser);
void pdb_visit_places(DebugUnit *debug_unit, const char *path, void *parser,
                      SourcePlaceVisitor *visit, void *context);
bool pdb_declares_noreturn(DebugUnit *debug_unit, uint64_t address, Str callee, void *parser);
void pdb_frame_details(DebugUnit *debug_unit, uint64_t address, void *parser, FrameDetail *details,
                       size_t count);
bool pdb_add_locals(DebugUnit *debug_unit, uint64_t address, void *parser, Variables *locals);
