/* The options that name a profile, for `hot`, `show` and `open`. */
#pragma once

#include "cli/command.h"

#include <strata/profile.h>

/* For a command's list of options: --event alone, and --profile with it. */
extern const Option event_options[];
extern const Option profile_options[];

/* The --event and --debug-dir given. */
bool profile_read_options(const Arguments *arguments, Arena *arena, strata_profile_options *options,
                          Error *error);
/* Fails for --event without --profile. */
bool profile_check_arguments(const Arguments *arguments, Error *error);

/* Reads a profile, with those options. */
strata_profile *profile_open(const char *path, const Arguments *arguments, Error *error);
/* The same for --profile. Without that option, `*profile` is NULL. */
bool profile_from_arguments(const Arguments *arguments, strata_profile **profile, Error *error);
