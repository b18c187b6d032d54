/* The lines of a log that tell of its modules, which frames then call by name or by address. */
#pragma once

#include "stacktrace/logged_frame.h"

typedef struct {
    LoggedModule module;
    uint64_t start, end; /* where it was loaded, if the line says */
} ModuleNote;

/* A note that comes before the frames, and stands among other lines. */
bool find_module_note(Str line, ModuleNote *note);

/* A list of modules that ends a report. */
typedef struct {
    LogFormat format;         /* of the frames that need it */
    const char *report_start; /* comes before the frames of each report */
    const char *heading;
    bool (*read)(Str line, ModuleNote *note);
} ModuleList;

/* NULL if reports of that format have none. */
const ModuleList *module_list_of(LogFormat format);
