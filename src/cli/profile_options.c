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

strata_profile *profile_open(const char *path, const Arguments *arguments, bool copy_files,
                             Error *error) {
    Arena arena = {0};
    const char **folders = arguments_values(arguments, "debug-dir", &arena);
    if (!folders) error_set_no_memory(error);
    strata_profile_options options = {sizeof options, arguments_value(arguments, "event"), folders,
                                      copy_files};
    strata_profile *profile =
        folders ? strata_profile_create(path, &options, report_interruptible_task(), error) : NULL;
    arena_deinit(&arena);
    return profile;
}

bool profile_from_arguments(const Arguments *arguments, bool copy_files, strata_profile **profile,
                            Error *error) {
    const char *path = arguments_value(arguments, "profile");
    *profile = path ? profile_open(path, arguments, copy_files, error) : NULL;
    if (!path && arguments_has(arguments, "event"))
        return FAIL(error, STRATA_BAD_INPUT, "--event needs --profile");
    return !path || *profile;
}
