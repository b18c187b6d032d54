/* The ways that programs write a place in their code. This is text only: no file is opened. */
#pragma once

#include "stacktrace/formats/families.h"

#include <limits.h>

/* Steps through the frames of one line. Set `line`, and zero the rest. */
typedef struct {
    Str line;
    size_t from;
    FrameFinder *find; /* the first format that finds a frame in the line is used for all of it */
} FrameScanner;

bool frame_scanner_next(FrameScanner *scanner, LoggedFrame *logged);

/* What the lines that are no frames say of those that are. Start it zeroed. */
typedef struct {
    /* The format, if any, whose frame is where the thread stopped: on this line, and on the next.
     */
    const char *interrupted, *next_interrupted;
    bool is_seastar;
    bool names_modules; /* the log's frames do, so its bare numbers are registers and data */
    char faulting_module[NAME_MAX + 1]; /* from Windows' event log */
} LogHeadings;

/* Call this for each line, and then headings_apply for each of its frames. */
void headings_read(LogHeadings *headings, Str line);
/* False if it is no frame after all. */
bool headings_apply(LogHeadings *headings, LoggedFrame *logged);

/* Whether `text` has the start of a report whose later lines help to read its earlier ones. */
bool has_report_start(Str text);
