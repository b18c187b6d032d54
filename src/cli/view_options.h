/* The options that `list`, `show` and their kin share: what to open, and how to look at it. */
#pragma once

#include "base/arena.h"
#include "cli/command.h"

#include <strata/inspect.h>

/* For a command's list of options: which layer to show and how, and how to get the code. */
extern const Option view_options[];
extern const Option build_options[];
extern const Option built_options[]; /* whether to use a project's own objects */
/* --names, for a command that prints the names of functions. */
#define NAMES_OPTION \
    {"names", "FORM", "short (default), or full for names as the demangler spells them"}

typedef struct {
    strata_view_options options;
    ARRAY(const char *) flags; /* what `options.flags` points to */
} ViewRequest;

/* Reads whichever of those options were given, and the flags after `--`. Deinit it either way. */
bool view_request_init(ViewRequest *request, const Arguments *arguments, Error *error);
void view_request_deinit(ViewRequest *request);

/* Reads --names into the `details` of a renderer's options. */
bool view_read_details(const Arguments *arguments, uint64_t *details, Error *error);

/* Reads --timeout and --debug-dir. The list of folders is kept in `arena`. */
bool view_read_input_options(const Arguments *arguments, Arena *arena,
                             strata_input_options *options, Error *error);

/* Opens an input, and from then on Ctrl-C cancels report_interruptible_task. */
strata_input *view_open_input(const char *path, const Arguments *arguments, Error *error);
