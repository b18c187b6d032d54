/* What each pass in a log changed. */
#pragma once

#include "base/task.h"
#include "ir/passes/log.h"

typedef struct {
    /* Its `function` is only for messages: `wants` decides. */
    strata_ir_log_options options;
    /* Says whether to follow a function, and is asked once for each. If it is NULL, all functions
     * are followed, and so is what lies outside them. */
    bool (*wants)(void *context, Str symbol);
    void *wants_context;
} IrLogQuery;

bool ir_follow_passes(IrLog *log, const IrLogQuery *query, strata_ir_log_summary *summary,
                      const Task *task, Error *error);
