/* The options that name a profile, for `hot`, `show` and `open`. */
#pragma once

#include "cli/command.h"

#include <strata/profile.h>

/* For a command's list of options: --event alone, and --profile with it. */
extern const Option event_options[];
extern const Option profile_options[];

/* Reads a profile, with the --event and --debug-dir given. */
strata_profile *profile_open(const char *path, const Arguments *arguments, bool copy_files,
                             Error *error);
/* The same for --profile. Without that option, `*profile` is NULL. */
bool profile_from_arguments(const Arguments *arguments, bool copy_files, strata_profile **profile,
                            Error *error);
