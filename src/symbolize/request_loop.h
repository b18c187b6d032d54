/* The loop of every symbolizing program: it reads one request from each line, and writes the
 * replies in order. Whatever has already arrived is answered as one batch, and nothing waits for
 * more. So a client that sends a request and waits gets its reply, and a file of requests gets
 * every core. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

#include <strata/symbolize.h>

#define MAX_REQUEST_LINE MIB

typedef struct {
    strata_symbolizer *symbolizer;
    void *context;
    /* Called in order. Leave the request zeroed for a line that needs no look-up. */
    void (*parse)(void *context, Str line, strata_request *request);
    /* Called on any thread. `depth` is 0 for a line that needed no look-up. */
    void (*reply)(void *context, Str line, const strata_frame *frames, size_t depth, Buffer *out);
    /* Gets each of the symbolizer's warnings once. Those of a look-up come before its reply. */
    void (*warn)(const char *message);
    int output; /* a file descriptor */
    size_t warnings_given;
    size_t file_size; /* set by request_loop_check_file */
} RequestLoop;

/* For requests about one file: fails if it can't be opened, or lacks `section` (or NULL). */
bool request_loop_check_file(RequestLoop *loop, const char *path, const char *section,
                             Error *error);

/* Answers the lines of a file descriptor until it ends. */
bool request_loop_serve(RequestLoop *loop, int input, Error *error);
/* Answers words of the command line, each as a line. */
bool request_loop_answer_words(RequestLoop *loop, const char *const *words, size_t count,
                               Error *error);
