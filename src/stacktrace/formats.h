/* The ways that programs write a place in their code. This is text only: no file is opened. */
#pragma once

#include "stacktrace/formats/families.h"

/* Steps through the frames of one line. Set `line`, and zero the rest. */
typedef struct {
    Str line;
    size_t from;
    FrameFinder *find; /* the first format that finds a frame in the line is used for all of it */
} FrameScanner;

bool frame_scanner_next(FrameScanner *scanner, LoggedFrame *logged);

/* As the public API has it, such as "glibc". */
const char *log_format_name(LogFormat format);
