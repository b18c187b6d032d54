#include "cli/profile_options.h"

#include "cli/report.h"

#define EVENT_OPTION \
    {"event", "NAME", "which event, of a recording of several (default: the first)"}

const Option event_options[] = {EVENT_OPTION, {0}};

const Option profile_options[] = {
    {"profile", "FILE", "show each line's share of the samples that perf recorded"},
    EVENT_OPTION,
    {0},
};

bool profile_read_options(const Arguments *arguments, Arena *arena, strata_profile_options *options,
                          Error *error) {
    *options =
        (strata_profile_options){sizeof *options, arguments_value(arguments, "event"),
                                 .debug_folders = arguments_values(arguments, "debug-dir", arena)};
    return options->debug_folders || FAIL_NO_MEMORY(error);
}

strata_profile *profile_open(const char *path, const Arguments *arguments, Error *error) {
    Arena arena = {0};
    strata_profile_options options;
    strata_profile *profile =
        profile_read_options(arguments, &arena, &options, error)
            ? strata_profile_create(path, &options, report_interruptible_task(), error)
            : NULL;
    arena_deinit(&arena);
    return profile;
}

bool profile_check_arguments(const Arguments *arguments, Error *error) {
    return arguments_has(arguments, "profile") || !arguments_has(arguments, "event") ||
           FAIL(error, STRATA_BAD_INPUT, "--event needs --profile");
}

bool profile_from_arguments(const Arguments *arguments, strata_profile **profile, Error *error) {
    const char *path = arguments_value(arguments, "profile");
    *profile = path ? profile_open(path, arguments, error) : NULL;
    return profile_check_arguments(arguments, error) && (!path || *profile);
}
