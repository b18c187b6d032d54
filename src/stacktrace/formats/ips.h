/* Apple's .ips crash reports: a line of JSON, and then a JSON document with every thread's frames.
 * A frame has no line of its own there, so all of them are kept for the document's last line. */
#pragma once

#include "base/arena.h"
#include "base/array.h"
#include "stacktrace/logged_frame.h"

typedef struct {
    LoggedFrame logged;
    const char *heading; /* "Thread 0 Crashed:" on a thread's first frame; else NULL */
    const char *label;   /* "1   Game + 0x43f4" */
} IpsFrame;

typedef struct {
    ARRAY(IpsFrame) frames;
    uint64_t last_line; /* the number of the line that the document ends on */
    Arena arena;        /* `failed` says that memory ran out */
} IpsReport;

void ips_report_deinit(IpsReport *report);

/* Fills in the report if one starts at `line`, which has that number and which `following`
 * follows. Returns why it could not be read, or NULL. */
const char *ips_report_read(IpsReport *report, Str line, uint64_t number, Str following);
