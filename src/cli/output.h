/* What a command writes on standard output: whether it is coloured, and whether it is paged. */
#pragma once

#include "cli/command.h"
#include "frontend/style.h"

/* --color, for a command's list of options. */
extern const Option color_options[];

/* Decides from --color, NO_COLOR, TERM and whether the output is a terminal. */
bool output_wants_color(const Arguments *arguments, bool *color, Error *error);

/* A strata_writer, which takes no context. */
bool output_write(void *context, const char *data, size_t size, Error *error);
/* Writes the text, and empties it for reuse. Fails if the text is not whole or can't be written. */
bool output_flush(Buffer *text, Error *error);
/* The same, once enough has gathered to be worth a write. */
bool output_flush_if_full(Buffer *text, Error *error);
/* A command's last step: flushes and frees the text, and returns `status` if that worked. */
int output_finish(Buffer *text, int status);
