/* Reads a log as it arrives, and keeps in view the text that follows what is being read. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

/* Set `input` and `name`, and zero the rest. Free `text` at the end. */
typedef struct {
    int input;
    const char *name;
    Buffer text;
    size_t ready; /* how much of `text` is to be dealt with now; the rest will come again */
    bool has_begun, has_ended;
} LogWindow;

/* Drops what was ready, and waits for more. */
bool log_window_advance(LogWindow *window, Error *error);
