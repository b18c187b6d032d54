/* Feeds the reader of debug information from a module's files, and finds the further files that it
 * asks for. */
#pragma once

#include "base/system/once.h"
#include "debuginfo/debug_info.h"
#include "object/content.h"
#include "symbolize/module.h"

typedef struct {
    Once once;
    DebugHost host;
    DebugInfo *info;
    _Atomic(struct HostedFile *) files; /* a list */
} ModuleDebugInfo;

void module_debug_info_deinit(ModuleDebugInfo *debug_info);

/* NULL if the module has none. */
DebugInfo *module_debug_info(Module *module, DebugParser *parser);

/* Inflating is the longest step, and a stream can't be split. So before units are parsed, they are
 * announced, and each compressed section gets a job that runs ahead of the parsers. */
typedef struct {
    Inflater *inflater;
    uint64_t size;
} Prefetch;

typedef ARRAY(Prefetch) Prefetches;

/* Announces a unit. Returns how far into its section it reaches, or 0 if nothing need be done. */
uint64_t prefetch_expect_unit(const DebugInfo *info, UnitId unit);
/* Adds the jobs for units that reach as far as `reach`. False when memory runs out. */
bool prefetch_plan(const DebugInfo *info, uint64_t reach, Prefetches *jobs);
