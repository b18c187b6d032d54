/* Symbols of code that is in no file: the kernel's, the vDSO's and a JIT compiler's. A zeroed list
 * is empty. */
#pragma once

#include "base/buffer.h"
#include "base/range_map.h"
#include "base/task.h"

typedef struct {
    Str name;
    uint64_t address;
} ListedName;

typedef struct {
    ARRAY(ListedName) names;
    RangeMap by_address;
    Buffer text;
    Arena arena;
} NameList;

void name_list_deinit(NameList *list);

/* A file that can't be read leaves the list empty, with a warning unless it is missing. These are
 * false only when memory runs out. */

/* ADDRESS TYPE NAME, as in /proc/kallsyms. */
bool name_list_read_kernel(NameList *list, const char *path, const Task *task);
/* ADDRESS SIZE NAME, as in /tmp/perf-PID.map. */
bool name_list_read_generated(NameList *list, const char *path, const Task *task);
/* Reads the symbols of this process's own vDSO. Their addresses are offsets in it. */
bool name_list_read_vdso(NameList *list);

/* NULL if there is none. */
const ListedName *name_list_at(const NameList *list, uint64_t address);
const ListedName *name_list_find(const NameList *list, const char *name);
