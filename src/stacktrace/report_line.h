/* What a line of a crash report says in words: a frame's number, and its function and source if the
 * report has been symbolized already. This is text only: no file is opened. */
#pragma once

#include "base/str.h"

/* The slices point into the line, and are empty where it is silent. */
typedef struct {
    Str number, function, file;
    uint32_t line;
    uint64_t address; /* in the process, or 0 */
} ReportLine;

/*     #1 0x4005d6 in parse(char*) /src/a.cc:12:3           a sanitizer
 *     #1  0x4005d6 in parse (text=0x0) at a.c:12           gdb
 *     ==7==    by 0x4005D6: parse (a.c:12)                 Valgrind
 *     3: app::parse                                        Rust, on two lines
 *               at ./src/main.rs:12:3 */
ReportLine report_line_read(Str line);
