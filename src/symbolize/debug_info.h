/* Feeds the DWARF reader from a module's files, and finds the further files that it asks for. */
#pragma once

#include "debuginfo/dwarf/dwarf.h"
#include "object/content.h"
#include "object/debug_files.h"
#include "symbolize/module.h"

typedef struct LoadedImage {
    DwarfImage image;
    SectionContent contents[DEBUG_SECTION_COUNT];
    ObjectFile *file;       /* if it is ours to close */
    const char *split_name; /* what the unit that it was found for calls it */
    struct LoadedImage *next;
} LoadedImage;

typedef struct {
    Module *module;
    Once once, supplement_once, package_once;
    DwarfHost host;
    Dwarf dwarf;
    LoadedImage *main, *supplement, *package;
    _Atomic(LoadedImage *) all, last_split;
} DebugInfo;

static inline void debug_info_init(DebugInfo *info, Module *module) {
    *info = (DebugInfo){.module = module};
}

void debug_info_deinit(DebugInfo *info);

/* With its listed units read. NULL if the module has no DWARF. */
Dwarf *debug_info_dwarf(DebugInfo *info, Workspace *workspace);

/* Inflating is the longest step, and a stream is hard to split. So before units are parsed, they
 * are announced, and each compressed section gets a job that runs ahead of the parsers. */
typedef struct {
    Inflater *inflater;
    uint64_t size;
} Prefetch;

typedef ARRAY(Prefetch) Prefetches;

/* Announces a unit. Returns how far into .debug_info it reaches, or 0 if nothing need be done. */
uint64_t debug_info_expect_unit(DebugInfo *info, UnitId unit);
/* Adds the jobs for units that reach as far as `reach`. False when memory runs out. */
bool debug_info_plan(DebugInfo *info, uint64_t reach, Prefetches *jobs);
