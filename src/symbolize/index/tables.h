/* The texts, files and functions of an index being written. Each is stored once, whichever worker
 * meets it first. */
#pragma once

#include "base/arena.h"
#include "base/map.h"
#include "debuginfo/scope.h"
#include "symbolize/index/format.h"

#include <pthread.h>

typedef struct {
    pthread_mutex_t lock;
    Buffer texts, files, functions; /* the parts, as they will be written */
    StrMap text_offsets, function_numbers;
    Map file_numbers; /* by text */
    Arena keys;
    bool failed;
} IndexTables;

void index_tables_init(IndexTables *tables);
void index_tables_deinit(IndexTables *tables);

/* These give 0 for NULL, and when memory runs out. Texts must stay in place meanwhile. */
uint32_t index_tables_text(IndexTables *tables, const char *text);
uint32_t index_tables_file(IndexTables *tables, const char *path);
/* `file` is the number of the scope's declaration file. */
uint32_t index_tables_function(IndexTables *tables, const Scope *scope, uint32_t file);
