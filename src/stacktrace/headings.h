/* What a log's other lines say of its frames. A heading may tell that the next frame is where the
 * thread stopped, or who wrote the bare addresses that follow. */
#pragma once

#include "stacktrace/logged_frame.h"

#include <limits.h>

/* Start it zeroed. */
typedef struct {
    LogFormat interrupted; /* a frame of this format, on this line, is where a thread stopped */
    LogFormat next_interrupted; /* the same for the next line */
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
