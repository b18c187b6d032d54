/* The lines that `perf script` and `perf buildid-list` print, one at a time. */
#pragma once

#include "base/str.h"

/* The process ID under which perf lists the kernel's mappings. */
#define KERNEL_PID UINT32_MAX

typedef enum {
    SCRIPT_UNKNOWN,
    SCRIPT_BLANK,
    SCRIPT_IGNORED,  /* a comment, or a record that says nothing of code */
    SCRIPT_RULE,     /* above and below the header */
    SCRIPT_EVENT,    /* name: one of the header's list */
    SCRIPT_BUILD_ID, /* build_id, file */
    SCRIPT_MAPPING,  /* pid, address, size, offset, file, and perhaps build_id */
    SCRIPT_NAME,     /* pid, tid, name */
    SCRIPT_FORK,     /* pid, tid, parent_pid, parent_tid */
    SCRIPT_LOST,     /* count */
    SCRIPT_SAMPLE,   /* tid, name of the event, count (its period); perhaps pid, address and file */
    SCRIPT_FRAME,    /* address, and perhaps file: a step in the last sample's call chain */
} ScriptKind;

/* Its slices point into the line. */
typedef struct {
    ScriptKind kind;
    bool has_pid, has_address;
    bool is_inlined; /* perf added the frame, and gave it no file */
    uint32_t pid, tid, parent_pid, parent_tid;
    uint64_t address, size, offset, count;
    Str name, file, build_id;
} ScriptLine;

/* `in_chain` says that the line before was a frame, or a sample with no address. */
ScriptLine script_read_line(Str text, bool in_chain);
