/* What ninja notes of each output that it makes: in .ninja_log, when and by which command, and in
 * .ninja_deps, from which headers. Both only grow, so an output's last entry is the one that
 * counts. ninja's build_log.cc and deps_log.h define them. */
#pragma once

#include "base/cursor.h"
#include "base/map.h"
#include "inputs/toolchains/command/words.h"

/* Outputs are spelt as the manifest has them. A zeroed one is empty. */
typedef struct {
    Buffer log, deps; /* the files' content, which the caller reads */
    unsigned version; /* of the log; 0 if it is not one that we know */
    StrMap runs;      /* to where an output's line starts */
    StrMap path_ids;
    ARRAY(Str) paths;
    Map headers; /* by an output's ID, where its record starts */
} NinjaLogs;

/* Indexes `log` and `deps`, as far as they are whole. False when memory runs out. */
bool ninja_logs_index(NinjaLogs *logs);
void ninja_logs_deinit(NinjaLogs *logs);

typedef struct {
    /* In version 5, the time of the output. In later ones, that of the command's start. */
    uint64_t time_ns;
    uint64_t duration_ns, command_hash;
} NinjaRun;

bool ninja_logs_find_run(const NinjaLogs *logs, Str output, NinjaRun *run);

/* Adds the files that the compiler read, joined to `folder`, and gives the time that the output had
 * then. False if there is no record. */
bool ninja_logs_add_headers(const NinjaLogs *logs, Str output, const char *folder, Words *headers,
                            uint64_t *output_ns, Arena *arena);
